// Package linkhealth is what the serial drivers share: the record of their sonars' readings, and
// of the faults that they recover from. It knows no protocol.
package linkhealth

import (
	"fmt"
	"math"
	"time"

	"github.com/milou-robot/milou/hardware"
)

const (
	// A sonar is stuck if it repeats a range exactly, though the robot has moved stuckTravel metres
	// along its beam. Only a sonar that looks along the direction of travel is checked, since any
	// other may keep its range to a wall that it passes.
	stuckTravel = 0.06

	// firstStuckTime is how long a sonar counts as stuck when it is first found so. It then gets
	// another chance, since a sound sonar that looks ahead can keep its range too, beside a wall
	// that is exactly parallel.
	firstStuckTime = 3 * time.Second
)

// Sonars holds the latest readings of an array.
type Sonars struct {
	config     hardware.Config
	echoes     []hardware.Echo
	travelled  []float64       // by sonar: how far it has moved along its beam since its range last changed
	stuckCount []int           // by sonar: how often it has been found stuck at its range
	stuckAt    []time.Duration // by sonar: when it was last found stuck
}

// NewSonars returns an array with no readings yet.
func NewSonars(config hardware.Config) *Sonars {
	count := len(config.Sonars)
	s := &Sonars{
		config: config, echoes: make([]hardware.Echo, count),
		travelled: make([]float64, count), stuckCount: make([]int, count),
		stuckAt: make([]time.Duration, count),
	}
	for i := range s.echoes {
		s.echoes[i] = hardware.Echo{Stamp: -time.Hour, Range: math.NaN()}
	}
	return s
}

// Advance records that the robot has driven a distance, in metres.
func (s *Sonars) Advance(distance float64) {
	for i, mount := range s.config.Sonars {
		if math.Abs(math.Cos(mount.Yaw)) >= math.Cos(s.config.Cone/2) {
			s.travelled[i] += distance
		}
	}
}

// Record takes in a sonar's range, in metres. It ignores a sonar that the robot file lacks.
func (s *Sonars) Record(index int, measured float64) {
	switch {
	case index >= len(s.echoes):
		return
	case measured < s.config.MinRange:
		measured = math.Inf(-1)
	case measured >= s.config.MaxRange:
		measured = math.Inf(1)
	}

	if measured != s.echoes[index].Range || math.IsInf(measured, 0) || s.alongWall(index) {
		s.travelled[index], s.stuckCount[index] = 0, 0
	}
	if math.Abs(s.travelled[index]) >= stuckTravel && !s.stuck(index) {
		s.stuckCount[index]++
		s.stuckAt[index] = s.config.Now()
	}
	if s.stuck(index) {
		s.travelled[index] = 0 // the braking does not count again
	}
	s.echoes[index] = hardware.Echo{Stamp: s.config.Now(), Range: measured}
}

// alongWall reports whether a sonar's echo, taken to come from the edge of its cone, lies as far
// to one side as another sonar's echo. Both then come from a wall that the robot drives along.
func (s *Sonars) alongWall(index int) bool {
	const tolerance = 0.03 // m

	lateral := func(i int, side float64) float64 {
		mount := s.config.Sonars[i]
		turn := max(0, math.Abs(math.Remainder(side*math.Pi/2-mount.Yaw, 2*math.Pi))-s.config.Cone/2)
		return side*mount.Y + s.echoes[i].Range*math.Cos(turn)
	}
	for other := range s.echoes {
		for _, side := range [...]float64{-1, 1} {
			if other != index && lateral(other, side) > 0 &&
				math.Abs(lateral(other, side)-lateral(index, side)) < tolerance {
				return true
			}
		}
	}
	return false
}

func (s *Sonars) stuck(index int) bool {
	count := s.stuckCount[index]
	return count > 1 || count == 1 && s.config.Now()-s.stuckAt[index] < firstStuckTime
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
