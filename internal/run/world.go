package run

import (
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/hardware"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/nodes/navigator"
	"github.com/milou-robot/milou/sim"
)

// World is where a run's robot is.
type World interface {
	// Start returns the robot's devices. From then on the world keeps step with
	// the port's clock, and publishes on sim.PoseTopic in each cycle.
	Start(port bus.Port) (hardware.Devices, error)

	// Lead returns how far the world has run ahead of the clock, or an error that
	// ends the run.
	Lead() (time.Duration, error)

	// AtRest reports whether the robot is standing still.
	AtRest() bool
}

// simulated is the World of the built-in simulator.
type simulated struct {
	*sim.Simulator
	scenario *scenario.Scenario
	seed     uint64
	first    *simulated // the simulator whose world this robot joins; nil for the first robot
}

func (s *simulated) Start(port bus.Port) (hardware.Devices, error) {
	if s.first == nil {
		s.Simulator = sim.Start(port, s.scenario, s.seed)
	} else {
		s.Simulator = s.first.Join(port, s.scenario, s.seed)
	}
	return s.Devices(), nil
}

func (*simulated) Lead() (time.Duration, error) { return 0, nil }

// Coarse returns the options for runs of a robot on a site in the coarse world, where sim.Coarse stands
// in for the navigator.
func Coarse(s *site.Site, model *robot.Model) Options {
	atlas := navigator.NewAtlas(s, model)
	return Options{Atlas: atlas, Roads: sim.NewRoads(atlas, s)}
}
