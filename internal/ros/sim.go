//go:build ros2

package ros

import (
	"errors"
	"fmt"
	"path"

	"github.com/milou-robot/milou/bus/ros2"
	"github.com/milou-robot/milou/internal/device/drivers"
	"github.com/milou-robot/milou/internal/ros/rviz"
	"github.com/milou-robot/milou/internal/run/reload"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/sim"
)

func stampedParameter(value *bool) ros2.Parameter {
	return ros2.Parameter{
		Name: "cmd_vel_stamped", Value: value,
		Description: "The base takes TwistStamped on cmd_vel, and not Twist.",
	}
}

func missionsParameter(value *bool) ros2.Parameter {
	return ros2.Parameter{
		Name: "missions", Value: value, Description: "Send the scenario's missions, each at its release.",
	}
}

func staffParameter(value *bool) ros2.Parameter {
	return ros2.Parameter{
		Name: "simulate_staff", Value: value,
		Description: "Answer each prompt in its expected time. The default is false beside the console.",
	}
}

func seedParameter(value *int64) ros2.Parameter {
	return ros2.Parameter{Name: "seed", Value: value, Description: "Seed of the noise."}
}

// world returns the scenario for a simulator that the given driver reaches, starts the simulated
// battery and people, and logs the world's events.
func (n *node) world(driver string, missions, staff bool) (*scenario.Scenario, error) {
	whole, err := n.Simulatable()
	if err != nil {
		return nil, err
	}
	if named := drivers.Name(whole.Robot.Model); named != driver {
		return nil, fmt.Errorf(`the skills would not reach this simulator through the robot's driver, %s;`+
			` give parameter robot a file with "driver: %s"`, named, driver)
	}

	sim.EventTopic.Subscribe(n, func(event msgs.WorldEvent) {
		if event.Collision || event.Breach {
			n.Log().Error(event.Text)
		} else {
			n.Log().Info(event.Text)
		}
	})

	setSite := sim.Upkeep(n, whole)
	n.onReload("sim", func(next *Setup) (func() error, error) {
		take := func() error { return n.do(func() error { setSite(next.Site); return nil }) }
		return take, reload.CheckSimulated(whole.Site, next.Site)
	})
	sim.Operate(n, whole)
	if staff {
		sim.Staff(n, whole.World)
	}
	world := *whole
	if !missions {
		world.Missions = nil
	}
	return &world, nil
}

func (p *process) sim() error {
	const minSpeedup, maxSpeedup = 0.1, 1e6

	var n *node
	seed := int64(1)
	speedup := 1.0
	missions, staff := true, !p.hasConsole
	config := sim.BaseConfig{Speedup: &speedup}
	checkSpeedup := func() error {
		switch {
		case speedup < minSpeedup || speedup > maxSpeedup:
			return errors.New("it must be from 0.1 to 1000000")
		case n != nil && !n.Simulated() && speedup != 1:
			return errors.New("a speed-up needs use_sim_time to be true from the start")
		default:
			return nil
		}
	}

	n, err := p.node("sim", stampedParameter(&config.Stamped), ros2.Parameter{
		Name: "speedup", Value: &speedup, Live: true, Check: checkSpeedup,
		Description: "Simulated seconds in a real one, as far as the nodes keep up.",
	}, ros2.Parameter{
		Name: "frames", Value: &config.Frames, Description: "Publish tf as a real base does, for Nav2.",
	}, missionsParameter(&missions), staffParameter(&staff), seedParameter(&seed))
	if err != nil {
		return err
	}
	if err := checkSpeedup(); err != nil {
		return err
	}
	if n.Member != "" && n.Simulated() {
		return errors.New("a team's several sims cannot share /clock; set use_sim_time to false")
	}
	world, err := n.world(drivers.ROS, missions, staff)
	if err != nil {
		return err
	}

	config.Seed, config.Simulated, config.Missions = uint64(seed), n.Simulated(), world.Missions
	config.FollowsLifts = n.Follower
	resume(n, p.bus.Post, func(saved *sim.Checkpoint) func() sim.Checkpoint {
		config.Saved = saved
		base := sim.Serve(n.Wall(), world, config)
		base.Meet(world.Mates, path.Dir(n.common.Namespace))
		rviz.World(n.Wall(), base.Unmapped)
		return base.Save
	})
	return nil
}
