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
	begun     bool
	age       time.Duration
	touchedAt time.Duration
	touch     robot.Motion
}

// StartChassis runs a chassis by the port's clock.
func StartChassis(port bus.Port, s *scenario.Scenario, seed uint64) *Chassis {
	c := &Chassis{Simulator: newSimulator(port, s, newWorld(s), seed)}
	port.Every(step, func() {
		now := port.Now()
		c.advance(now, c.age)
		if c.begun = c.begun || !c.AtRest(); c.begun {
			c.age += step
		}
		if c.pushing != (robot.Motion{}) {
			c.touch, c.touchedAt = c.pushing, now
		}

		if c.sensors.count(now, c.velocity); now%msgs.Cycle == 0 {
			c.measure(now)
		}
	})
	return c
}

// Drive sets the velocity to hold.
func (c *Chassis) Drive(v hardware.Velocity) { c.command = robot.Motion(v) }

// Odometry returns what the wheels have counted by now.
func (c *Chassis) Odometry() hardware.Odometry { return c.sensors.odometry }

// Ping fires one sonar now. One that the robot lacks gives NaN.
func (c *Chassis) Ping(index int) float64 {
	if index < 0 || index >= len(c.sensors.echoes) {
		return math.NaN()
	}
	return c.sensors.ping(&c.world.solids, c.pose.Then(c.model.Sonar.Mounts[index]))
}

// Contact says whether the robot has pushed against something within a cycle.
func (c *Chassis) Contact() hardware.Contact {
	now := c.port.Now()
	if c.touch == (robot.Motion{}) || now-c.touchedAt > msgs.Cycle {
		return hardware.Contact{Stamp: now}
	}
	return hardware.Contact{Stamp: now, Front: c.touch.Linear > 0, Rear: c.touch.Linear < 0, Stalled: true}
}

// Pose returns where the robot really is.
func (c *Chassis) Pose() geom.Pose { return c.pose }
