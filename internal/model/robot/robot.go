// Package robot describes a differential-drive robot: its body, its limits
// and its sensors. All that Milou does for a robot is derived from this. It
// knows no building and no file format.
package robot

import (
	"math"
	"slices"

	"github.com/milou-robot/milou/internal/geom"
)

// Model is one kind of robot. Positions are in the robot's own frame (base_link), whose origin is midway
// between the wheels.
type Model struct {
	Name         string
	Body         Body
	Speed        Motion   // the top speed, in m/s and rad/s
	Acceleration Motion   // the limit for speeding up and for braking, in m/s² and rad/s²
	Sonar        *Sonar   // nil if the robot has no sonar
	Lidar        *Lidar   // nil if the robot has no lidar
	MoreLidars   []*Lidar // any beside Lidar; they find obstacles and people
	Driver       *Driver  // nil if the robot's file names no driver
	Skid         *Skid    // nil if the robot has two wheels and casters

	BlindReverse BlindReverse
	Base         Base

	Capacity float64 // the room for loads; 0 is no limit
}

// Base names a maker's ROS 2 driver whose habits Milou knows. It is empty for any other.
type Base string

// The bases.
const (
	// Create3 has a dock, bumpers and cliff sensors, and refuses to reverse more than a little.
	Create3 Base = "create3"

	// TurtleBot3 gives its battery's charge from 0 to 100.
	TurtleBot3 Base = "turtlebot3"

	// Clearpath has topics of its own for odometry, scans and the battery.
	Clearpath Base = "clearpath"
)

// Reverses reports whether the base drives backwards when it is told to.
func (m *Model) Reverses() bool { return m.Base != Create3 }

// BlindReverse is how a robot with no sensor behind may back out over floor that it has just driven.
type BlindReverse struct {
	Distance float64 // m; 0 forbids it
	Speed    float64 // m/s
}

// DefaultBlindReverse lets a robot back out of an aisle at a pace at which a touch does no harm.
var DefaultBlindReverse = BlindReverse{Distance: 10, Speed: 0.12}

// Skid describes a skid-steer base: four fixed wheels, which slide as the robot turns. Only Gazebo uses
// it. Its measures are in metres.
type Skid struct{ Wheelbase, Track, Radius float64 }

// Driver is a robot file's choice of driver. Only the driver can check it.
type Driver struct {
	Name    string
	Options map[string][]string

	// Blame returns an error that points to an option in the file, or else to the choice of driver.
	Blame func(option, complaint string) error
}

// Motion is a linear rate along the heading with an angular rate: a planar twist, or its derivative.
type Motion struct{ Linear, Angular float64 }

// Sonar is an array of identical transducers.
type Sonar struct {
	Mounts             []geom.Pose
	Cone               float64 // rad, the full width
	MinRange, MaxRange float64 // m
}

// Sonars returns the number of sonar transducers.
func (m *Model) Sonars() int {
	if m.Sonar == nil {
		return 0
	}
	return len(m.Sonar.Mounts)
}

// Without returns a copy of the model with its sonar, its lidar or both removed.
func (m *Model) Without(sonar, lidar bool) *Model {
	less := *m
	if sonar {
		less.Sonar = nil
	}
	if lidar {
		less.Lidar, less.MoreLidars = nil, nil
	}
	return &less
}

// Approach returns the velocity after dt seconds of accelerating towards a target velocity, within the
// robot's limits.
func (m *Model) Approach(from, target Motion, dt float64) Motion {
	return Motion{
		approach(from.Linear, target.Linear, m.Speed.Linear, m.Acceleration.Linear*dt),
		approach(from.Angular, target.Angular, m.Speed.Angular, m.Acceleration.Angular*dt),
	}
}

// StoppingTime returns the seconds that the robot needs to stop from top speed.
func (m *Model) StoppingTime() float64 {
	return max(m.Speed.Linear/m.Acceleration.Linear, m.Speed.Angular/m.Acceleration.Angular)
}

func approach(from, target, top, change float64) float64 {
	return geom.Clamp(geom.Clamp(target, -top, top), from-change, from+change)
}

// Sees reports whether a sensor covers a bearing, or comes within 10° of it. The slack lets a pair of
// sonars that look to either side of a bearing count as covering it.
func (m *Model) Sees(bearing float64) bool {
	const slack = 10 * math.Pi / 180

	covers := func(mount geom.Pose, width float64) bool {
		return math.Abs(geom.Wrap(mount.Yaw-bearing)) <= width/2+slack
	}
	scans := func(l *Lidar) bool { return l != nil && covers(l.Mount, l.Span) }
	if scans(m.Lidar) || slices.ContainsFunc(m.MoreLidars, scans) {
		return true
	}
	return m.Sonar != nil && slices.ContainsFunc(m.Sonar.Mounts, func(mount geom.Pose) bool {
		return covers(mount, m.Sonar.Cone)
	})
}
