package sim

import (
	"fmt"
	"math"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/msgs"
)

const (
	gaugePeriod = time.Second

	// A robot that moves less than creep in a second, in metres and radians, is standing.
	creep = 0.01

	// dockReach is how far beyond the dock's radius the robot still charges, in metres.
	dockReach = 0.1
)

// upkeep follows the true pose in any world. It plays the battery, and tells of
// each maintenance goal that is broken.
type upkeep struct {
	site    *site.Site
	battery site.Battery
	level   float64
	inside  string // the forbidden area that the robot is in
	last    Truth  // at the last reading of the battery

	report func(msgs.WorldEvent)
	gauge  func(msgs.BatteryState)
	stop   func(msgs.Bool)
}

// Upkeep gives a scenario's robot its battery, and holds it to its maintenance goals.
func Upkeep(port bus.Port, s *scenario.Scenario) {
	u := &upkeep{
		site: s.Site, battery: s.World.Battery, level: 1 - s.World.Spent,
		last:   Truth{Header: msgs.Header{Stamp: -time.Hour}},
		report: EventTopic.Publisher(port),
	}
	if s.Site.Reserve != nil {
		u.gauge, u.stop = msgs.BatteryTopic.Publisher(port), msgs.EmergencyStopTopic.Publisher(port)
	}

	PoseTopic.Subscribe(port, func(truth Truth) {
		u.trespass(truth)
		if u.gauge != nil && (truth.Header.Stamp-u.last.Header.Stamp).Abs() >= gaugePeriod {
			u.drain(truth)
		}
	})
}

func (u *upkeep) breach(truth Truth, text string) {
	u.report(msgs.WorldEvent{Header: truth.Header, Breach: true, Text: text})
}

func (u *upkeep) trespass(truth Truth) {
	name, forbidden := u.site.Forbids(geom.NewPose(truth.Pose.Planar()).Point)
	if forbidden && name != u.inside {
		u.breach(truth, "the robot enters "+name+", which it is to keep out of")
	}
	u.inside = name
}

// drain moves the battery on. It charges while the robot stands at its dock.
func (u *upkeep) drain(truth Truth) {
	pose, before := geom.NewPose(truth.Pose.Planar()), geom.NewPose(u.last.Pose.Planar())
	span := (truth.Header.Stamp - u.last.Header.Stamp).Seconds()
	if span < 0 || span > 10*gaugePeriod.Seconds() { // the first reading, or a jump of the clock
		span, before = 0, pose
	}
	u.last = truth

	reserve := u.site.Reserve
	dock, _ := u.site.Place(reserve.Dock)
	was, status := u.level, uint8(msgs.BatteryDischarging)

	switch {
	case pose.Distance(before.Point) > creep || math.Abs(geom.Wrap(pose.Yaw-before.Yaw)) > creep:
		u.level -= span / u.battery.Driving.Seconds()
	case pose.Distance(dock.At) <= dock.Radius+dockReach:
		u.level, status = u.level+span/u.battery.Charging.Seconds(), msgs.BatteryCharging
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
		u.stop(msgs.Bool{Data: true})
	}

	unmeasured := float32(math.NaN())
	u.gauge(msgs.BatteryState{
		Header: truth.Header, Percentage: float32(u.level), PowerSupplyStatus: status, Present: true,
		Voltage: unmeasured, Temperature: unmeasured, Current: unmeasured,
		Charge: unmeasured, Capacity: unmeasured, DesignCapacity: unmeasured,
	})
}
