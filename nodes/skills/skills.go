// Package skills is the node that works the robot's devices: the reactive layer. The sonar, lidar,
// bumper and battery skills run side by side and publish what they sense, and tasks switch them
// off and on. The wheel skill publishes odometry, and drives the commands that its guard allows
// for as long as every reading is fresh, unless it has lent the wheels to one of the user's
// skills. The package knows no map, no goal and no other node.
package skills

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/hardware"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
)

// period is how often the skills run. It is the most that they delay a reading
// or a command.
const period = 20 * time.Millisecond

// sensorSkill is a skill that publishes what one device reads.
type sensorSkill struct {
	name   string
	device any // switched with the skill, if it is a hardware.Switch
	off    bool

	// poll publishes any new readings. An error says why the device cannot be
	// trusted now.
	poll func(now time.Duration) error
}

// Node is the running skills.
type Node struct {
	port    bus.Port
	model   *robot.Model
	link    hardware.Link // may be nil
	dock    hardware.Dock // may be nil
	sensors []*sensorSkill
	battery batterySkill
	wheels  *wheelSkill

	lastSwitch msgs.SkillSwitch
	switchedAt time.Duration
	blind      error // set while no skill that is on looks ahead

	on, off []string          // the names of the skills that are on, and off
	status  msgs.SkillsStatus // the status that was last published
	publish func(msgs.SkillsStatus)
}

// Start runs the skills for a robot's devices.
func Start(port bus.Port, model *robot.Model, devices hardware.Devices) (*Node, error) {
	switch {
	case devices.Wheels == nil:
		return nil, fmt.Errorf("the driver of robot %s has no wheels", model.Name)
	case model.Sonar != nil && devices.Sonar == nil:
		return nil, fmt.Errorf("robot %s has sonars, and its driver has none", model.Name)
	case model.Lidar != nil && devices.Lidar == nil:
		return nil, fmt.Errorf("robot %s has a lidar, and its driver has none; on ROS 2 it is read from scan",
			model.Name)
	case len(devices.MoreLidars) != len(model.MoreLidars):
		return nil, fmt.Errorf("robot %s has %d lidars, and its driver %d; only ROS 2 can bring the rest",
			model.Name, len(model.Lidars()), len(devices.MoreLidars)+1)
	}

	n := &Node{
		port: port, model: model, link: devices.Link, dock: devices.Dock,
		publish: msgs.SkillsStatusTopic.Publisher(port),
	}
	n.wheels = newWheelSkill(port, model, devices.Wheels)
	add := func(name string, device any, poll func(time.Duration) error) {
		n.sensors = append(n.sensors, &sensorSkill{name: name, device: device, poll: poll})
	}

	guard := n.wheels.guard
	if model.Sonar != nil {
		add(msgs.SonarSkill, devices.Sonar, newSonarSkill(port, model.Sonar, devices.Sonar, guard).poll)
	}
	if model.Lidar != nil {
		lidars := newLidarSkill(port, model, append([]hardware.Lidar{devices.Lidar}, devices.MoreLidars...),
			guard)
		add(msgs.LidarSkill, lidars, lidars.poll)
	}
	if devices.Bumpers != nil {
		add(msgs.BumperSkill, nil, newBumperSkill(port, devices.Bumpers, guard).poll)
	}
	if devices.Battery != nil {
		n.battery = newBatterySkill(port, devices.Battery)
		add(msgs.BatterySkill, nil, n.battery.poll)
	}

	n.switchOff(nil)
	msgs.SkillSwitchTopic.Subscribe(port, n.onSwitch)
	port.Every(period, n.tick)
	return n, nil
}

// Stop stops the wheels for good, and lets go of the robot.
func (n *Node) Stop() error {
	err := n.wheels.shutDown()
	if n.link != nil {
		err = errors.Join(err, n.link.Close())
	}
	return err
}

// Status says what the skills are doing.
func (n *Node) Status() msgs.SkillsStatus { return n.status }

// Latch engages the emergency stop.
func (n *Node) Latch() { n.wheels.mux.latched = true }

// Latched reports whether the emergency stop is engaged.
func (n *Node) Latched() bool { return n.wheels.mux.latched }

func (n *Node) tick() {
	now := n.port.Now()
	if lease := n.lastSwitch.Lease; lease != 0 && stale(now, n.switchedAt, lease) {
		n.onSwitch(msgs.SkillSwitch{})
	}
	if n.link != nil {
		n.link.Exchange()
	}

	faults := []error{n.wheels.poll(now), n.blind}
	for _, s := range n.sensors {
		if !s.off {
			faults = append(faults, s.poll(now))
		}
	}

	lend := n.lastSwitch.LendWheels && n.lastSwitch.Lease != 0
	n.report(now, n.wheels.drive(now, errors.Join(faults...), lend))
}

func (n *Node) onSwitch(message msgs.SkillSwitch) {
	if !slices.Equal(message.Off, n.lastSwitch.Off) {
		for _, name := range message.Off {
			if !slices.Contains(msgs.Skills(), name) {
				n.port.Log().Warn(text.Unknown("skill", name, msgs.Skills()))
			}
		}
		n.switchOff(message.Off)
	}
	if message.LendWheels && message.Lease == 0 && !n.lastSwitch.LendWheels {
		n.port.Log().Warn("the wheels are not lent, since the switch has no lease; give it one")
	}
	n.lastSwitch, n.switchedAt = message, n.port.Now()
}

// switchOff switches the named skills off, and the others on.
func (n *Node) switchOff(names []string) {
	n.on, n.off = []string{"wheels"}, nil
	for _, s := range n.sensors {
		off := slices.Contains(names, s.name)
		if device, ok := s.device.(hardware.Switch); ok && off != s.off {
			device.Switch(!off)
		}
		s.off = off
		if off {
			n.off = append(n.off, s.name)
		} else {
			n.on = append(n.on, s.name)
		}
	}

	active := n.model.Without(slices.Contains(n.off, msgs.SonarSkill), slices.Contains(n.off, msgs.LidarSkill))
	n.wheels.guard.setSensors(active)
	n.blind = nil
	if !active.Sees(0) {
		n.blind = errors.New("every skill that looks ahead is switched off")
	}
}

// report publishes and logs each change in the status.
func (n *Node) report(now time.Duration, hold error) {
	before := n.status
	status := msgs.SkillsStatus{
		Header: before.Header, On: n.on, Off: n.off,
		Hold: distinctCauses(hold), EmergencyStop: n.wheels.mux.latched,
		Guard: n.wheels.guard.recentRefusal(now), Lent: n.wheels.lent, Dock: n.dockState(),
	}
	if n.link != nil {
		status.Warning, _ = n.link.Health()
	}
	if status.Warning == "" && !slices.Contains(n.off, msgs.BatterySkill) {
		status.Warning = n.battery.warning
	}
	if slices.Equal(status.On, before.On) && slices.Equal(status.Off, before.Off) &&
		status.Hold == before.Hold && status.EmergencyStop == before.EmergencyStop &&
		status.Guard == before.Guard && status.Warning == before.Warning &&
		status.Lent == before.Lent && status.Dock == before.Dock {
		return
	}

	log := n.port.Log()
	switch {
	case status.Hold == "" && before.Hold != "":
		log.Info("wheels released")
	case status.Hold != before.Hold:
		log.Warn("wheels held", zap.String("reason", status.Hold))
	}
	if status.Warning != "" && status.Warning != before.Warning {
		log.Warn(status.Warning)
	}

	status.Header.Stamp = now
	n.status = status
	n.publish(status)
}

func (n *Node) dockState() string {
	if n.dock == nil {
		return ""
	}
	switch docked, known := n.dock.Docked(); {
	case !known:
		return ""
	case docked:
		return msgs.Docked
	default:
		return msgs.Undocked
	}
}

// distinctCauses joins the lines of an error, each only once, since one broken link fails every
// device on it.
func distinctCauses(err error) string {
	if err == nil {
		return ""
	}
	var distinct []string
	for cause := range strings.SplitSeq(err.Error(), "\n") {
		if !slices.Contains(distinct, cause) {
			distinct = append(distinct, cause)
		}
	}
	return strings.Join(distinct, "; ")
}

// never is a stamp that is stale at any time.
const never = -time.Hour

// stale reports whether a stamp is too old, or so far ahead that the clock
// must have jumped back.
func stale(now, stamp, life time.Duration) bool { return (now - stamp).Abs() > life }
