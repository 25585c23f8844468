//go:build ros2

package rosnodes

import (
	"fmt"

	"github.com/milou-robot/milou/bus/ros2"
	"github.com/milou-robot/milou/hardware/rosbase"
	"github.com/milou-robot/milou/internal/describe"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/skills"
)

func (p *process) skills() error {
	var config rosbase.Config
	n, err := p.node("skills", stampedParameter(&config.Stamped), ros2.Parameter{
		Name: "sonar_topics", Value: &config.SonarTopics,
		Description: "The base's Range topics, in the order of the robot file. Empty is base/sonar/s0 and so on.",
	})
	if err != nil {
		return err
	}
	model, err := n.Model()
	if err != nil {
		return err
	}

	sonars := 0
	if model.Sonar != nil {
		sonars = len(model.Sonar.Mounts)
	}
	if given := len(config.SonarTopics); given > 0 && given != sonars {
		return fmt.Errorf("parameter sonar_topics lists %d topics, and robot %s has %d sonars", given,
			model.Name, sonars)
	}
	for i := len(config.SonarTopics); i < sonars; i++ {
		config.SonarTopics = append(config.SonarTopics, msgs.BaseSonarName(i))
	}
	config.Lidar = model.Lidar != nil

	n.NeedSubscriber(msgs.VelocityTopic.Name, fmt.Sprint("set cmd_vel_stamped to ", !config.Stamped))
	n.keeper.Recall(n.key, n.recallTime, func([]byte) {})
	n.WhenClocked(func() {
		base := rosbase.Start(n, n.Wall(), config)
		running, err := skills.Start(base.Port(), model, base.Devices())
		if p.bus.Fail(err); err != nil {
			return
		}

		p.stops = append(p.stops, func() { p.bus.Fail(running.Stop()) })
		n.examine(running.Fault)
		describe.Start(n.Wall(), model, base)
	})
	return nil
}
