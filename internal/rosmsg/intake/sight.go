package intake

import (
	"math"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/msgs"
)

const (
	// A scan is empty if under emptyShare of its rays have a return.
	emptyShare = 0.02

	// What was seen is remembered by sightSamples rays. The lidar is blind if leastMissed of those should
	// still be seen, and span more than the leastSpan metres that a person who has left could account for.
	sightSamples, leastMissed, leastSpan = 48, 5, 1.2
)

// sight tells a blind lidar from one in an empty hall. Both give no return, but the walls of a hall go out of
// range one by one.
type sight struct {
	seen         []geom.Point // of the last scan that was not empty, in the odometry's frame
	empty, blind bool
}

func (s *sight) observe(scan msgs.LaserScan, lidar geom.Pose, sureRange float64) {
	returns, enough := 0, int(math.Ceil(emptyShare*float64(len(scan.Ranges))))
	for i := 0; i < len(scan.Ranges) && returns < enough; i++ {
		if scan.Returns(i) || math.IsInf(float64(scan.Ranges[i]), -1) {
			returns++
		}
	}
	s.empty = returns < enough || returns == 0
	s.blind = s.empty && s.misses(scan, lidar, sureRange)
	if s.empty {
		return
	}

	s.seen = s.seen[:0]
	for i := 0; i < len(scan.Ranges); i += len(scan.Ranges)/sightSamples + 1 {
		if scan.Returns(i) {
			s.seen = append(s.seen, lidar.FromLocal(point(scan, i, 0)))
		}
	}
}

// misses reports whether the lidar should see much of what it saw before.
func (s *sight) misses(scan msgs.LaserScan, lidar geom.Pose, sureRange float64) bool {
	var missed []geom.Point
	for _, p := range s.seen {
		at := lidar.ToLocal(p)
		if _, covered := scan.RayAt(at.Angle()); covered && at.Length() < sureRange {
			missed = append(missed, p)
		}
	}
	return len(missed) >= leastMissed && geom.BoxAround(missed...).Size().Length() > leastSpan
}

// point returns where a ray ends in the lidar's frame, if it is turned by some radians.
func point(scan msgs.LaserScan, ray int, turn float64) geom.Point {
	bearing := float64(scan.AngleMin) + float64(scan.AngleIncrement)*float64(ray)
	return geom.Direction(bearing + turn).Scale(float64(scan.Ranges[ray]))
}
