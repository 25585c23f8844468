package robot

import (
	"math"
	"time"

	"github.com/milou-robot/milou/internal/geom"
)

// Lidar is a scanner whose fan is centred on its mount's heading.
type Lidar struct {
	Mount              geom.Pose
	Rays               int
	Span               float64 // rad, the field of view
	MinRange, MaxRange float64 // m
	Topic              string  // on ROS 2; empty for the usual one

	Quirks Quirks
}

// Step returns the angle between rays, in radians. If the lidar sees all round, its last ray stops one
// step short of its first.
func (l *Lidar) Step() float64 {
	return min(l.Span/float64(l.Rays-1), 2*math.Pi/float64(l.Rays))
}

// Quirks is how a make of lidar and its driver depart from the message's definition. Only the simulator reads
// it, since the nodes find all that out from the scans. The zero value is a 10 Hz lidar that has none.
type Quirks struct {
	Period time.Duration // of one turn

	// Failed is what a ray reads that has no return, or has one from too near. It is nil where REP 117 holds.
	Failed *float64

	// StampsEnd is set if the stamp is from when the sweep was over, up to StampJitter later.
	StampsEnd   bool
	StampJitter time.Duration

	Backwards bool // the first ray is the newest, though the scan says otherwise
	RaySpread int  // how many more or fewer rays a scan may have

	// Posts are parts of the robot that the lidar sees, in the robot's frame.
	Posts []geom.Circle
}

// IsCamera reports whether the fan is so narrow that it is taken for a depth camera's. Such a sensor sees
// things above and below a lidar's plane.
func (l *Lidar) IsCamera() bool { return l.Span < 2*math.Pi/3 }

// Lidars returns all of the robot's lidars. The robot localises by the first.
func (m *Model) Lidars() []*Lidar {
	if m.Lidar == nil {
		return nil
	}
	return append([]*Lidar{m.Lidar}, m.MoreLidars...)
}
