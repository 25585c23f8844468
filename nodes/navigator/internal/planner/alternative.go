package planner

import (
	"cmp"
	"slices"

	"github.com/milou-robot/milou/internal/geom"
)

const (
	// A passage with less than narrowsGap metres to spare on a side could be blocked by one
	// box or one person. One within narrowsLead metres of either end of a route is left alone.
	narrowsGap  = 0.6
	narrowsLead = 1.0

	// An alternative is sought up to so many times the effort of the way, and so many metres more.
	furthestShare, furthestExtra = 2, 10
)

// Bypass starts a search for a way round the narrowest passage of a route, which gives an
// alternative where the site names no door. It reports whether the route has such a passage.
func (p *Planner) Bypass(r *Route) bool {
	c := r.chart
	inner := slices.DeleteFunc(slices.Clone(r.Points), func(w Waypoint) bool {
		return min(w.Distance, r.Points[0].Distance-w.Distance) < narrowsLead
	})
	if len(inner) == 0 {
		return false
	}

	narrows := slices.MinFunc(inner, func(a, b Waypoint) int {
		return cmp.Compare(c.Clearance.At(a.Point), c.Clearance.At(b.Point))
	})
	clearance := c.Clearance.At(narrows.Point)
	if clearance > c.Room.HalfWidth+narrowsGap {
		return false
	}

	closures := *p.base
	closures.plug = geom.Circle{Centre: narrows.Point, Radius: clearance + plugRadius}
	p.search.begin(r.Points[0].Point, true, &closures)
	p.search.furthest = float32(furthestShare*r.Points[0].Distance + furthestExtra)
	return true
}

// Bypassed goes on with that search within a budget. Once done, it returns the way or nil.
func (p *Planner) Bypassed(budget *Budget) (_ *Route, done bool) {
	return p.search.reach(p.goal, budget)
}
