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
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/skills"
)

// skillsCheckpoint keeps a restart from releasing the emergency stop.
type skillsCheckpoint struct{ Latched bool }

func (p *process) skills() error {
	var config rosbase.Config
	simulate := p.hasWorld
	n, err := p.node("skills", stampedParameter(&config.Stamped), ros2.Parameter{
		Name: "sonar_topics", Value: &config.SonarTopics,
		Description: "The base's Range topics, in the order of the robot file. Empty is base/sonar/s0 and so on.",
	}, ros2.Parameter{
		Name: "simulate_skills", Value: &simulate,
		Description: "Only pretend to call the site's skills. The default is true in a process with a simulator.",
	})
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
	if given := len(config.SonarTopics); given > 0 && given != model.Sonars() {
		return fmt.Errorf("parameter sonar_topics lists %d topics, and robot %s has %d sonars",
			given, model.Name, model.Sonars())
	}

	serveCalls, stopCalls, err := n.bindSkills(simulate)
	if err != nil {
		return err
	}

	n.key = "" // the emergency stop outlasts a restart, even with other parameters
	resume(n, n.WhenClocked, func(saved *skillsCheckpoint) func() skillsCheckpoint {
		running, err := n.startSkills(model, &config)
		p.bus.Fail(err)
		if err != nil {
			return func() skillsCheckpoint { return skillsCheckpoint{} }
		}
		if saved != nil && saved.Latched {
			running.Latch()
		}

		serveCalls()
		p.stops = append(p.stops, stopCalls) // after the wheels, since cancelling the calls may block
		return func() skillsCheckpoint { return skillsCheckpoint{running.Latched()} }
	})
	return nil
}

// startSkills opens the robot's driver, and takes from topics whatever devices the driver lacks.
func (n *node) startSkills(model *robot.Model, config *rosbase.Config) (_ *skills.Node, err error) {
	var devices hardware.Devices
	config.Wheels = drivers.Name(model) == drivers.ROS
	if config.Wheels {
		n.NeedSubscriber(msgs.VelocityTopic.Name, fmt.Sprint("set cmd_vel_stamped to ", !config.Stamped))
	} else if devices, err = n.process.extensions.Drivers.Open(model, n.Now); err != nil {
		return nil, err
	}

	config.Lidar = model.Lidar != nil && devices.Lidar == nil
	for i := len(config.SonarTopics); i < model.Sonars() && devices.Sonar == nil; i++ {
		config.SonarTopics = append(config.SonarTopics, msgs.BaseSonarName(i))
	}
	base := rosbase.Start(n, n.Wall(), *config)
	devices = base.Complete(devices)

	running, err := skills.Start(base.Port(), model, devices)
	if err != nil {
		return nil, errors.Join(err, devices.Close())
	}
	n.process.stops = append(n.process.stops, func() {
		if err := running.Stop(); err != nil {
			n.Log().Warn("the robot may not have heard the last stop: " + err.Error())
		}
	})

	statepublisher.Start(n.Wall(), model, sensors{devices.Sonar, base})
	n.examineSkills(running, devices.Link)
	return running, nil
}

type sensors struct {
	hardware.Sonar
	base *rosbase.Base
}

func (s sensors) LidarFrame() string { return s.base.LidarFrame() }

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
