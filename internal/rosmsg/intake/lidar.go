package intake

import (
	"math"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/msgs"
)

// Lidar takes in the scans of one lidar.
type Lidar struct {
	Clock
	spec  *robot.Lidar
	self  selfMask
	sight sight
}

// NewLidar returns the intake of a lidar on a body.
func NewLidar(spec *robot.Lidar, body robot.Body) *Lidar {
	return &Lidar{spec: spec, self: selfMask{body: body}}
}

// End takes in a scan that has just come, and returns the time of its last ray by the node's clock.
func (l *Lidar) End(scan msgs.LaserScan, now time.Duration) time.Duration {
	return l.Take(scan.Header.Stamp+scan.Sweep(), now)
}

// Clean returns an anticlockwise scan with +Inf for each ray that has failed, however the driver writes that,
// and NaN for each that has hit the robot. The scan was made from a mount, with the robot at a pose in the
// odometry's frame.
func (l *Lidar) Clean(scan msgs.LaserScan, mount, robot geom.Pose) msgs.LaserScan {
	l.self.begin(mount, robot.Yaw)
	given, copied := scan.Ranges, false
	bearing, step := float64(scan.AngleMin), float64(scan.AngleIncrement)
	for i, r := range given {
		measured := float64(r)
		switch {
		case !(measured > 0 && r >= scan.RangeMin) && !math.IsInf(measured, -1):
			measured = math.Inf(1)
		case measured < l.self.reach && l.self.owns(bearing+step*float64(i), measured, scan.RangeMin):
			measured = math.NaN()
		default:
			continue
		}
		if !copied {
			scan.Ranges, copied = slices.Clone(given), true
		}
		scan.Ranges[i] = float32(measured)
	}
	l.self.end()

	l.sight.observe(scan, robot.Then(mount), l.SureRange(scan))
	return scan
}

// SureRange returns the metres within which the lidar does not miss a wall. Some declare far more than they
// have.
func (l *Lidar) SureRange(scan msgs.LaserScan) float64 {
	const share = 0.7
	return share * min(float64(scan.RangeMax), l.spec.MaxRange)
}

// Empty reports whether the last scan had next to no return.
func (l *Lidar) Empty() bool { return l.sight.empty }

// Blind reports whether the last scan was empty, though much of what the lidar saw before is still in range.
func (l *Lidar) Blind() bool { return l.sight.blind }
