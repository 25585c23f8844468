// Package robot describes a differential-drive robot: its body, its limits
// and its sensors. All that Milou does for a robot is derived from this. It
// knows no building and no file format.
package robot

import (
	"math"
	"slices"

	"github.com/milou-robot/milou/internal/geom"
)

// Model is one kind of robot. Positions are in its own frame, whose origin is
// midway between the wheels.
type Model struct {
	Name         string
	Body         Body
	Speed        Motion  // m/s and rad/s, at most
	Acceleration Motion  // m/s² and rad/s², at most, speeding up or braking
	Sonar        *Sonar  // nil if it has none
	Lidar        *Lidar  // nil if it has none
	Driver       *Driver // nil if its file names none
	Skid         *Skid   // nil if it has two wheels and casters
}

// Skid is four fixed wheels, which slide as the robot turns. Only Gazebo needs to know. Its
// measures are in metres.
type Skid struct{ Wheelbase, Track, Radius float64 }

// Driver is a robot file's choice of driver. Only the driver can check it.
type Driver struct {
	Name    string
	Options map[string][]string

	// Blame returns an error that points to an option in the file, or else to the choice.
	Blame func(option, complaint string) error
}

// Motion is a rate along the heading with a rate of turn.
type Motion struct{ Linear, Angular float64 }

// Sonar is an array of like transducers.
type Sonar struct {
	Mounts             []geom.Pose
	Cone               float64 // rad, the full width
	MinRange, MaxRange float64
}

// Lidar is a scanner whose fan is centred on its mount's heading.
type Lidar struct {
	Mount              geom.Pose
	Rays               int
	Span               float64 // rad
	MinRange, MaxRange float64
}

// Step returns the angle between rays. All round, the last ray stops one step
// short of the first.
func (l *Lidar) Step() float64 {
	return min(l.Span/float64(l.Rays-1), 2*math.Pi/float64(l.Rays))
}

// Sonars returns how many it has.
func (m *Model) Sonars() int {
	if m.Sonar == nil {
		return 0
	}
	return len(m.Sonar.Mounts)
}

// Without returns the robot less some of its sensors.
func (m *Model) Without(sonar, lidar bool) *Model {
	less := *m
	if sonar {
		less.Sonar = nil
	}
	if lidar {
		less.Lidar = nil
	}
	return &less
}

// Approach returns the velocity after dt seconds of heading for a target
// within the robot's limits.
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

// Sees reports whether a sensor covers a bearing, or comes within 10° of it, as
// a pair of sonars does that looks to either side.
func (m *Model) Sees(bearing float64) bool {
	const slack = 10 * math.Pi / 180

	covers := func(mount geom.Pose, width float64) bool {
		return math.Abs(geom.Wrap(mount.Yaw-bearing)) <= width/2+slack
	}
	if m.Lidar != nil && covers(m.Lidar.Mount, m.Lidar.Span) {
		return true
	}
	return m.Sonar != nil && slices.ContainsFunc(m.Sonar.Mounts, func(mount geom.Pose) bool {
		return covers(mount, m.Sonar.Cone)
	})
}
