// Package upkeep is what the serial drivers share: the record of their sonars'
// readings, and of the faults that they ride through. It knows no protocol.
package upkeep

import (
	"fmt"
	"math"
	"time"

	"github.com/milou-robot/milou/hardware"
)

const (
	// A sonar is stuck if it repeats a range exactly, though the robot has moved
	// stuckTravel metres along every ray of its beam.
	stuckTravel = 0.06

	// beamSlack is how far outside its cone a sonar may still hear, in radians.
	beamSlack = 0.25
)

// Sonars holds the latest readings of an array.
type Sonars struct {
	config hardware.Config
	echoes []hardware.Echo
	closed []float64 // by sonar: how far it has moved along its beam since its range last changed
	stuck  []bool
}

// NewSonars returns an array that has not been heard.
func NewSonars(config hardware.Config) *Sonars {
	count := len(config.Sonars)
	s := &Sonars{config, make([]hardware.Echo, count), make([]float64, count), make([]bool, count)}
	for i := range s.echoes {
		s.echoes[i] = hardware.Echo{Stamp: -time.Hour, Range: math.NaN()}
	}
	return s
}

// Roll says that the robot has driven so far.
func (s *Sonars) Roll(distance float64) {
	for i, mount := range s.config.Sonars {
		offAxis := math.Acos(math.Abs(math.Cos(mount.Yaw))) + s.config.Cone/2 + beamSlack
		s.closed[i] += distance * max(math.Cos(offAxis), 0)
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

	if measured != s.echoes[index].Range || math.IsInf(measured, 0) {
		s.closed[index] = 0
	}
	s.stuck[index] = math.Abs(s.closed[index]) >= stuckTravel
	s.echoes[index] = hardware.Echo{Stamp: s.config.Now(), Range: measured}
}

// Echoes returns the latest readings, or an error if a sonar is stuck.
func (s *Sonars) Echoes() ([]hardware.Echo, error) {
	for i, stuck := range s.stuck {
		if stuck {
			return nil, fmt.Errorf("sonar %d is stuck at %.2f m, though the robot has moved", i, s.echoes[i].Range)
		}
	}
	return s.echoes, nil
}
