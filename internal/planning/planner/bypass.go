package planner

import (
	"cmp"
	"slices"

	"github.com/milou-robot/milou/internal/geom"
)

const (
	// A passage with less than narrowsGap metres to spare on a side could be blocked by one box or
	// one person. A passage within narrowsLead metres of either end of a route is not bypassed.
	narrowsGap  = 0.6
	narrowsLead = 1.0

	// A bypass is sought up to an effort of furthestShare times the route's length, and
	// furthestExtra metres more.
	furthestShare, furthestExtra = 2, 10
)

// BeginBypass starts a search for a way round the narrowest passage of a route, which gives an
// alternative where the site names no door. It reports whether the route has such a passage.
func (p *Planner) BeginBypass(r *Route) bool {
	c := r.costmap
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
	if clearance > c.Margins.HalfWidth+narrowsGap {
		return false
	}

	closures := *p.base
	closures.disc = geom.Circle{Centre: narrows.Point, Radius: clearance + blockageRadius}
	p.search.begin(r.Points[0].Point, true, &closures)
	p.search.furthest = float32(furthestShare*r.Points[0].Distance + furthestExtra)
	return true
}

// WorkOnBypass continues the search for a bypass within a budget. Once done, it returns the route or nil.
func (p *Planner) WorkOnBypass(budget *Budget) (_ *Route, done bool) {
	return p.search.reach(p.goal, budget)
}
