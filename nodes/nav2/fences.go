package nav2

import (
	"math"
	"slices"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/planning/planner"
	"github.com/milou-robot/milou/internal/planning/staticmap"
)

// fences holds one journey clear of the site's keep-out zones, which Nav2 may not know.
type fences struct {
	costmap *staticmap.Costmap

	// nearest is the least room that the robot has had, or half its width if that is less. A robot that is
	// already too near to a zone may leave it.
	nearest float64
}

func newFences(c *staticmap.Costmap, at geom.Point) fences {
	f := fences{costmap: c}
	f.nearest = min(c.Margins.HalfWidth, f.room(at))
	return f
}

// room returns the metres from a point to a keep-out zone. They are negative within one.
func (f *fences) room(p geom.Point) float64 {
	c := f.costmap
	if c.FenceClearance == nil || !c.Site.Bounds.Contains(p) {
		return math.Inf(1)
	}
	return c.FenceClearance.At(p) - 2*c.KeepOutDepth(p)
}

// entered reports whether the robot's body has come further into a zone than it has been.
func (f *fences) entered(at geom.Point) bool {
	const jitter = 0.03 // m

	room := f.room(at)
	if room >= f.nearest-jitter {
		return false
	}
	f.nearest = room
	return true
}

// crossedBy reports whether a route would take the robot's body further into a zone than it has been.
func (f *fences) crossedBy(r *planner.Route) bool {
	need := min(f.nearest, f.room(r.Points[0].Point)-grid.Pitch/2)
	return slices.ContainsFunc(r.Points, func(w planner.Waypoint) bool { return f.room(w.Point) < need })
}

// inTheWay reports whether the straight way from the robot to a point passes a keep-out zone much nearer than
// either is to one. It also reports whether the way has poorer floor than that point, and than the robot's
// route has beside the robot.
func (f *fences) inTheWay(from, beside, to geom.Point) bool {
	need := min(f.costmap.Margins.Reach+staticmap.ComfortableGap/2, f.room(from), f.room(to)) - grid.Pitch
	floor := func(p geom.Point) float64 { return f.costmap.Traversability(grid.CellAt(p)) }
	for p := range (geom.Segment{From: from, To: to}).Points(2 * grid.Pitch) {
		if f.room(p) < need || floor(p) < min(floor(beside), floor(to)) {
			return true
		}
	}
	return false
}
