// Package linkhealth is what the serial drivers share: the record of their sonars'
// readings, and of the faults that they ride through. It knows no protocol.
package linkhealth

import (
	"fmt"
	"math"
	"time"

	"github.com/milou-robot/milou/hardware"
)

const (
	// A sonar is stuck if it repeats a range exactly, though the robot has moved
	// stuckTravel metres along its beam. Only one that looks the way that the robot
	// drives can tell: any other may keep its range to a wall that it passes.
	stuckTravel = 0.06

	// acquittal is how long a sonar is taken for stuck the first time. One that
	// looks ahead can keep its range too, by a wall that is exactly parallel.
	acquittal = 3 * time.Second
)

// Sonars holds the latest readings of an array.
type Sonars struct {
	config   hardware.Config
	echoes   []hardware.Echo
	closed   []float64 // by sonar: how far it has moved along its beam since its range last changed
	strikes  []int     // by sonar: how often it has been found stuck at its range
	struckAt []time.Duration
}

// NewSonars returns an array that has not been heard.
func NewSonars(config hardware.Config) *Sonars {
	count := len(config.Sonars)
	s := &Sonars{
		config: config, echoes: make([]hardware.Echo, count),
		closed: make([]float64, count), strikes: make([]int, count), struckAt: make([]time.Duration, count),
	}
	for i := range s.echoes {
		s.echoes[i] = hardware.Echo{Stamp: -time.Hour, Range: math.NaN()}
	}
	return s
}

// Roll says that the robot has driven so far.
func (s *Sonars) Roll(distance float64) {
	for i, mount := range s.config.Sonars {
		if math.Abs(math.Cos(mount.Yaw)) >= math.Cos(s.config.Cone/2) {
			s.closed[i] += distance
		}
	}
}

// Hear takes in a range in metres. It ignores a sonar that the robot file lacks.
func (s *Sonars) Hear(index int, measured float64) {
	switch {
	case index >= len(s.echoes):
		return
	case measured < s.config.MinRange:
		measured = math.Inf(-1)
	case measured >= s.config.MaxRange:
		measured = math.Inf(1)
	}

	if measured != s.echoes[index].Range || math.IsInf(measured, 0) || s.alongWall(index) {
		s.closed[index], s.strikes[index] = 0, 0
	}
	if math.Abs(s.closed[index]) >= stuckTravel && !s.stuck(index) {
		s.strikes[index]++
		s.struckAt[index] = s.config.Now()
	}
	if s.stuck(index) {
		s.closed[index] = 0 // the braking does not count again
	}
	s.echoes[index] = hardware.Echo{Stamp: s.config.Now(), Range: measured}
}

// alongWall reports whether the edge of a sonar's cone ends as far to one side as another
// sonar hears something, as it does on a wall that the robot drives along.
func (s *Sonars) alongWall(index int) bool {
	const alike = 0.03 // m

	aside := func(i int, side float64) float64 {
		mount := s.config.Sonars[i]
		turn := max(0, math.Abs(math.Remainder(side*math.Pi/2-mount.Yaw, 2*math.Pi))-s.config.Cone/2)
		return side*mount.Y + s.echoes[i].Range*math.Cos(turn)
	}
	for other := range s.echoes {
		for _, side := range [...]float64{-1, 1} {
			if other != index && aside(other, side) > 0 && math.Abs(aside(other, side)-aside(index, side)) < alike {
				return true
			}
		}
	}
	return false
}

func (s *Sonars) stuck(index int) bool {
	return s.strikes[index] > 1 || s.strikes[index] == 1 && s.config.Now()-s.struckAt[index] < acquittal
}

// Echoes returns the latest readings, or an error if a sonar is stuck.
func (s *Sonars) Echoes() ([]hardware.Echo, error) {
	for i := range s.echoes {
		if s.stuck(i) {
			return nil, fmt.Errorf("sonar %d is stuck at %.2f m, though the robot has moved;"+
				" a hand before it frees the robot if it is sound", i, s.echoes[i].Range)
		}
	}
	return s.echoes, nil
}
