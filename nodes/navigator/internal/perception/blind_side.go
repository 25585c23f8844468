package perception

import (
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/nodes/navigator/internal/pastscan"
)

// blindSide remembers where a lidar saw the mapped things that have since passed out of its span. The map
// alone would not keep the robot's tail off them, since the pose may be out by more than the gap.
type blindSide struct {
	unseen []sighted // beyond the span
	last   []sighted // the near points of the last scan
}

// sighted is a point of a scan.
type sighted struct {
	geom.Point
	stamp time.Duration
}

// update takes in the mapped points of a scan. It keeps those that lie within some metres of the robot.
func (b *blindSide) update(mapped []geom.Point, latest *pastscan.Scan, robot geom.Point, within float64) {
	const life, spacing = time.Minute, grid.Pitch / 2 // m

	now := latest.Header.Stamp
	b.unseen = slices.DeleteFunc(b.unseen, func(s sighted) bool {
		return (now-s.stamp).Abs() > life || s.Distance(robot) > within || latest.Covers(s.Point)
	})
	for _, s := range b.last {
		same := func(other sighted) bool { return other.Distance2(s.Point) < spacing*spacing }
		if !latest.Covers(s.Point) && !slices.ContainsFunc(b.unseen, same) {
			b.unseen = append(b.unseen, s)
		}
	}

	b.last = b.last[:0]
	for _, p := range mapped {
		if p.Distance2(robot) < within*within {
			b.last = append(b.last, sighted{p, now})
		}
	}
}

func (b *blindSide) appendPoints(points []geom.Point) []geom.Point {
	for _, s := range b.unseen {
		points = append(points, s.Point)
	}
	return points
}
