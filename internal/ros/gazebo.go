//go:build ros2

package ros

import (
	"errors"

	"github.com/milou-robot/milou/bus/ros2"
	driver "github.com/milou-robot/milou/hardware/gazebo"
	"github.com/milou-robot/milou/sim/gazebo"
)

func (p *process) gazebo() error {
	seed := int64(1)
	missions := true
	options := gazebo.Options{Speedup: 1}
	staff := !p.hasConsole
	n, err := p.node("gazebo", missionsParameter(&missions), staffParameter(&staff), seedParameter(&seed),
		ros2.Parameter{
			Name: "window", Value: &options.Window, Description: "Show Gazebo's window.",
		}, ros2.Parameter{
			Name: "speedup", Value: &options.Speedup, Description: "Simulated seconds in a real one, at most.",
			Check: func() error {
				if options.Speedup < 0.1 || options.Speedup > 5 {
					return errors.New("it must be from 0.1 to 5, since Gazebo does not wait for the nodes")
				}
				return nil
			},
		})
	if err != nil {
		return err
	}
	if n.Member != "" {
		return errors.New("the Gazebo world has one robot; run a team with the node sim, or on real robots")
	}
	world, err := n.world(driver.Driver.Name, missions, staff)
	if err != nil {
		return err
	}
	if err := gazebo.Check(world); err != nil {
		return err
	}
	_, config, err := p.extensions.Drivers.Check(world.Robot.Model)
	if err != nil {
		return err
	}

	options.Seed = uint64(seed)
	p.bus.Post(func() {
		stop, err := gazebo.Serve(n.Wall(), world, options, config.Text("partition"), p.bus.Fail)
		p.bus.Fail(err)
		if err == nil {
			p.stops = append(p.stops, stop)
		}
	})
	return nil
}
