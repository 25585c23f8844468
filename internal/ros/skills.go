//go:build ros2

package ros

import (
	"errors"
	"fmt"

	"github.com/milou-robot/milou/bus/ros2"
	"github.com/milou-robot/milou/hardware"
	"github.com/milou-robot/milou/hardware/rosbase"
	"github.com/milou-robot/milou/internal/device/drivers"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/ros/statepublisher"
	"github.com/milou-robot/milou/nodes/skills"
)

// skillsCheckpoint keeps a restart from releasing the emergency stop.
type skillsCheckpoint struct{ Latched bool }

func (p *process) skills() error {
	options, simulate := baseOptions{watchdog: !p.hasWorld}, p.hasWorld
	var folder string
	n, err := p.node("skills", stateParameter(&folder, "the emergency stop's latch"), ros2.Parameter{
		Name: "cmd_vel_stamped", Value: &options.stamped,
		Description: "Publish TwistStamped on cmd_vel. False takes the type from the topic's subscriber.",
	}, ros2.Parameter{
		Name: "sonar_topics", Value: &options.sonarTopics,
		Description: "The base's Range topics, in the order of the robot file. Empty is base/sonar/s0 and so on.",
	}, simulateParameter(&simulate))
	if err != nil {
		return err
	}
	model, err := n.Model()
	if err != nil {
		return err
	}
	if _, _, err := p.extensions.Drivers.Check(model); err != nil {
		return err
	}
	if given := len(options.sonarTopics); given > 0 && given != model.Sonars() {
		return fmt.Errorf("parameter sonar_topics lists %d topics, and robot %s has %d sonars",
			given, model.Name, model.Sonars())
	}

	calls, err := n.bindSkills(simulate)
	if err != nil {
		return err
	}
	keepStop, err := n.openLatch(folder)
	if err != nil {
		return err
	}

	n.key = "" // the emergency stop outlasts a restart, even with other parameters
	resume(n, n.WhenClocked, func(saved *skillsCheckpoint) func() skillsCheckpoint {
		running, err := n.startSkills(model, options)
		p.bus.Fail(err)
		if err != nil {
			return func() skillsCheckpoint { return skillsCheckpoint{} }
		}
		keepStop(running, saved)

		calls.serve()
		n.onReload("skills", calls.prepare)
		return func() skillsCheckpoint { return skillsCheckpoint{running.Latched()} }
	})
	return nil
}

// startSkills opens the robot's driver, and takes from topics whatever devices the driver lacks.
func (n *node) startSkills(model *robot.Model, options baseOptions) (_ *skills.Node, err error) {
	var devices hardware.Devices
	if drivers.Name(model) != drivers.ROS {
		if devices, err = n.process.extensions.Drivers.Open(model, n.Now); err != nil {
			return nil, err
		}
	}
	base, release := connectBase(n.Node, model, devices, options)
	devices = base.Complete(devices)

	running, err := skills.Start(base.Port(), model, devices)
	if err != nil {
		return nil, errors.Join(err, devices.Close())
	}
	n.process.stops = append(n.process.stops, func() {
		if err := running.Stop(); err != nil {
			n.Log().Warn("the robot may not have heard the last stop: " + err.Error())
		}
		release()
	})

	statepublisher.Start(n.Wall(), model, sensors{devices.Sonar, base})
	n.examineSkills(running, devices.Link)
	return running, nil
}

type sensors struct {
	hardware.Sonar
	base *rosbase.Base
}

func (s sensors) LidarFrames(lidars int) []string { return s.base.LidarFrames(lidars) }

func (n *node) examineSkills(running *skills.Node, link hardware.Link) {
	n.examine(func() string { return running.Status().Hold })
	n.Examine(func() ros2.Finding { return ros2.Finding{Level: ros2.Warning, Text: running.Status().Warning} })
	n.Examine(func() (finding ros2.Finding) {
		if why := running.Status().Guard; why != "" {
			finding = ros2.Finding{Level: ros2.Warning, Text: "the wheel guard cut the speed: " + why}
		}
		return finding
	})
	if link != nil {
		n.Examine(func() (finding ros2.Finding) {
			_, finding.Text = link.Health()
			return finding
		})
	}
}
