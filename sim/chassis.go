package sim

import (
	"math"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/hardware"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/msgs"
)

// Chassis is the simulator as the motors and sensors behind an emulated firmware.
// The scenario's time begins when the robot first moves.
type Chassis struct {
	*Simulator
	begun     bool          // the robot has moved
	age       time.Duration // the scenario's time
	touchedAt time.Duration // when the robot last pushed against something
	touch     robot.Motion  // the robot's velocity at touchedAt
}

// StartChassis runs a chassis by the port's clock.
func StartChassis(port bus.Port, s *scenario.Scenario, seed uint64) *Chassis {
	c := &Chassis{Simulator: newSimulator(port, s, newBuilding(s, seed), seed)}
	port.Every(step, func() {
		now := port.Now()
		c.advance(now, c.age)
		c.begun = c.begun || !c.AtRest()
		if c.begun {
			c.age += step
		}
		if c.pushing != (robot.Motion{}) {
			c.touch, c.touchedAt = c.pushing, now
		}

		c.sensors.count(now)
		if now%msgs.Cycle == 0 {
			c.measure(now)
		}
	})
	return c
}

// Drive sets the velocity to hold.
func (c *Chassis) Drive(v hardware.Velocity) { c.command = robot.Motion(v) }

// Odometry returns what the wheels have counted by now.
func (c *Chassis) Odometry() hardware.Odometry { return c.sensors.odometry }

// Ping fires one sonar now, and returns the range in metres. It returns NaN for a sonar that the robot lacks.
func (c *Chassis) Ping(index int) float64 {
	if index < 0 || index >= len(c.sensors.echoes) {
		return math.NaN()
	}
	return c.sensors.ping(&c.world.solids, index)
}

// Contact reports whether the robot has pushed against something within the last cycle.
func (c *Chassis) Contact() hardware.Contact {
	now := c.port.Now()
	if c.touch == (robot.Motion{}) || now-c.touchedAt > msgs.Cycle {
		return hardware.Contact{Stamp: now}
	}
	return hardware.Contact{Stamp: now, Front: c.touch.Linear > 0, Rear: c.touch.Linear < 0, Stalled: true}
}

// Pose returns where the robot really is.
func (c *Chassis) Pose() geom.Pose { return c.pose }
