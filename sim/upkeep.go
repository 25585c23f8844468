package sim

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/msgs"
)

const (
	batteryPeriod = time.Second

	// restMotion is the most that a robot moves in a second, in metres and radians, while it counts as
	// standing.
	restMotion = 0.01

	// dockReach is how far beyond the dock's radius the robot still charges, in metres.
	dockReach = 0.1
)

// upkeep follows the true pose in any world. It simulates the battery, and reports each maintenance
// goal that is broken.
type upkeep struct {
	site    *site.Site
	battery site.Battery
	level   float64 // the charge, from 0 to 1
	inside  string  // the forbidden area that the robot is in
	last    Truth   // the pose at the last reading of the battery

	publishEvent   func(msgs.WorldEvent)
	publishBattery func(msgs.BatteryState)
	publishStop    func(msgs.Bool)
}

// Upkeep simulates the battery of a scenario's robot, and checks its maintenance goals. It returns the
// function that changes to a newer site, which must have a reserve if the first has.
func Upkeep(port bus.Port, s *scenario.Scenario) (setSite func(*site.Site)) {
	u := &upkeep{
		site: s.Site, battery: s.World.Battery, level: 1 - s.World.Discharged,
		last:         Truth{Header: msgs.Header{Stamp: -time.Hour}},
		publishEvent: EventTopic.Publisher(port),
	}
	if s.Site.Reserve != nil {
		u.publishBattery = msgs.BatteryTopic.Publisher(port)
		u.publishStop = msgs.EmergencyStopTopic.Publisher(port)
	}

	PoseTopic.Subscribe(port, func(truth Truth) {
		u.checkKeepOut(truth)
		if u.publishBattery != nil && (truth.Header.Stamp-u.last.Header.Stamp).Abs() >= batteryPeriod {
			u.updateBattery(truth)
		}
	})
	return func(next *site.Site) { u.site = next }
}

func (u *upkeep) breach(truth Truth, text string) {
	u.publishEvent(msgs.WorldEvent{Header: truth.Header, Breach: true, Text: text})
}

func (u *upkeep) checkKeepOut(truth Truth) {
	name, forbidden := u.site.On(truth.Floor(u.site)).Forbids(geom.NewPose(truth.Pose.Planar()).Point)
	if forbidden && name != u.inside {
		u.breach(truth, "the robot enters "+name+", which it is to keep out of")
	}
	u.inside = name
}

func (u *upkeep) atDock(floor string, p geom.Point) bool {
	return slices.ContainsFunc(u.site.Reserve.Docks(), func(name string) bool {
		dock, _ := u.site.Place(name)
		return dock.Floor == floor && u.site.On(floor).AtPlace(p, dock.At, dock.Radius+dockReach)
	})
}

// updateBattery drains the battery, or charges it while the robot stands at one of its docks, and
// publishes its state.
func (u *upkeep) updateBattery(truth Truth) {
	pose, before := geom.NewPose(truth.Pose.Planar()), geom.NewPose(u.last.Pose.Planar())
	span := (truth.Header.Stamp - u.last.Header.Stamp).Seconds()
	if span < 0 || span > 10*batteryPeriod.Seconds() { // the first reading, or a jump of the clock
		span, before = 0, pose
	}
	u.last = truth

	reserve := u.site.Reserve
	was := u.level
	status := uint8(msgs.BatteryDischarging)

	switch {
	case pose.Distance(before.Point) > restMotion || math.Abs(geom.Wrap(pose.Yaw-before.Yaw)) > restMotion:
		u.level -= span / u.battery.Driving.Seconds()
	case u.atDock(truth.Floor(u.site), pose.Point):
		u.level += span / u.battery.Charging.Seconds()
		status = msgs.BatteryCharging
	default:
		u.level -= span / u.battery.Standing.Seconds()
	}
	u.level = geom.Clamp(u.level, 0, 1)

	if was >= reserve.Share && u.level < reserve.Share {
		u.breach(truth, fmt.Sprintf("the battery falls below its reserve of %.0f%%", 100*reserve.Share))
	}
	if was > 0 && u.level == 0 {
		u.breach(truth, "the battery is flat")
	}
	if u.level == 0 && status != msgs.BatteryCharging {
		u.publishStop(msgs.Bool{Data: true})
	}

	unmeasured := float32(math.NaN())
	u.publishBattery(msgs.BatteryState{
		Header: truth.Header, Percentage: float32(u.level), PowerSupplyStatus: status, Present: true,
		Voltage: unmeasured, Temperature: unmeasured, Current: unmeasured,
		Charge: unmeasured, Capacity: unmeasured, DesignCapacity: unmeasured,
	})
}
