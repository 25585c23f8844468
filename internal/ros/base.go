//go:build ros2

package ros

import (
	"slices"
	"time"

	"github.com/milou-robot/milou/bus/ros2"
	"github.com/milou-robot/milou/hardware"
	"github.com/milou-robot/milou/hardware/rosbase"
	"github.com/milou-robot/milou/internal/device/drivers"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/msgs"
)

// clearpathTopics are the names that Clearpath's drivers have for the usual topics.
var clearpathTopics = map[string]string{
	msgs.OdometryTopic.Name: "platform/odom/filtered",
	msgs.ScanTopic.Name:     "sensors/lidar2d_0/scan",
	msgs.BatteryTopic.Name:  "platform/bms/state",
}

// aliasTopics has a node listen to the topics of a robot's make too. The robot may be nil.
func aliasTopics(n *ros2.Node, model *robot.Model) {
	if model != nil && model.Base == robot.Clearpath {
		for topic, alias := range clearpathTopics {
			n.Alias(topic, alias)
		}
	}
}

// isCreate3 reports whether a robot may be a Create 3 whose messages can be read.
func isCreate3(model *robot.Model) bool {
	return model != nil && model.Base == robot.Create3 && drivers.Name(model) == drivers.ROS &&
		ros2.Installed(rosbase.DockTopic.Type)
}

// addDockSkills gives the site the actions with which a Create 3 docks and undocks.
func addDockSkills(s *Setup) {
	if !isCreate3(s.Robot.Model) {
		return
	}
	for _, skill := range []site.Skill{
		{Name: site.BaseDocking, Action: "dock", Type: "irobot_create_msgs/action/Dock", Takes: 30 * time.Second},
		{Name: site.BaseUndocking, Action: "undock", Type: "irobot_create_msgs/action/Undock",
			Takes: 10 * time.Second},
	} {
		skill.Repeatable, skill.Drives = true, true
		if _, listed := s.Site.Skill(skill.Name); !listed {
			s.Site.Skills = append(s.Site.Skills, skill)
		}
	}
}

type baseOptions struct {
	sonarTopics []string
	stamped     bool // cmd_vel is TwistStamped, whatever subscribes to it
	watchdog    bool
}

// connectBase takes from topics whatever devices a robot's driver lacks. Call release after the last stop.
func connectBase(
	n *ros2.Node, model *robot.Model, have hardware.Devices, options baseOptions,
) (_ *rosbase.Base, release func()) {
	config := rosbase.Config{Wheels: have.Wheels == nil, SonarTopics: options.sonarTopics,
		Create3: isCreate3(model)}
	for i := len(config.SonarTopics); i < model.Sonars() && have.Sonar == nil; i++ {
		config.SonarTopics = append(config.SonarTopics, msgs.BaseSonarName(i))
	}
	for i, lidar := range model.Lidars() {
		if have.Lidar == nil || i > len(have.MoreLidars) {
			config.ScanTopics = append(config.ScanTopics, msgs.LidarTopic(i, lidar.Topic).Name)
		}
	}

	release = func() {}
	if config.Wheels {
		command := &commandType{node: n, stamped: options.stamped, known: options.stamped, since: n.Wall().Now()}
		config.Stamped = command.get
		n.Examine(command.examine)
		n.NeedSubscriber(msgs.VelocityTopic.Name,
			"start the base before the skills, and leave cmd_vel_stamped false")
		examineCreate3(n, model)
		if options.watchdog {
			guard := startWatchdog(n, func() (Guarded, bool) {
				stamped, known := command.get()
				return Guarded{Name: msgs.VelocityTopic.Name, Stamped: stamped}, known
			}, func() bool { return true })
			config.Unguarded, release = guard.unguarded, guard.release
		}
	}
	return rosbase.Start(n, n.Wall(), config), release
}

// commandType finds the type of cmd_vel from its subscribers.
type commandType struct {
	node           *ros2.Node
	stamped, known bool
	since          time.Duration
}

func (c *commandType) get() (stamped, known bool) {
	if !c.known {
		_, types := c.node.Peers(msgs.VelocityTopic.Name)
		plain := slices.Contains(types, msgs.VelocityTopic.Type)
		c.stamped = !plain && slices.Contains(types, msgs.StampedVelocityTopic.Type)
		c.known = plain || c.stamped
	}
	return c.stamped, c.known
}

func (c *commandType) examine() ros2.Finding {
	const discovery = 3 * time.Second

	if c.known || c.node.Wall().Now()-c.since < discovery {
		return ros2.Finding{}
	}
	name, _ := c.node.Resolve(msgs.VelocityTopic.Name)
	return ros2.Finding{
		Level: ros2.Error, Text: name + ": nothing subscribes; start the node that should, or remap the topic",
	}
}

// examineCreate3 warns if a real Create 3 is there, and its cliffs or its dock cannot be read.
func examineCreate3(n *ros2.Node, model *robot.Model) {
	if model.Base != robot.Create3 {
		return
	}
	finding := ros2.Finding{Level: ros2.Warning}
	n.Examine(func() ros2.Finding { return finding })
	n.Wall().Every(time.Second, func() {
		docks, _ := n.Peers(rosbase.DockTopic.Name)
		hazards, _ := n.Peers(rosbase.HazardTopic.Name)
		switch {
		case len(docks) > 0 && !isCreate3(model):
			finding.Text = "the dock and the cliff sensors cannot be read; install irobot_create_msgs"
		case len(docks) > 0 && len(hazards) == 0:
			finding.Text = "nothing publishes hazard_detection, so cliffs are not remembered;" +
				" have create3_republisher relay it"
		default:
			finding.Text = ""
		}
	})
}
