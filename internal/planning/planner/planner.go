package planner

import (
	"cmp"
	"maps"
	"slices"

	"github.com/milou-robot/milou/internal/geom"
)

// maxDoorsVaried is how many of a route's last doors get an alternative that avoids them.
const maxDoorsVaried = 2

// Planner finds the route of least effort to a goal, and then its alternatives: a route that
// keeps out of the poorest zone, and a route without each of the last doors.
type Planner struct {
	search  search
	goal    Goal
	base    *Closures
	pending []*Closures // the closures of each search to come; the first is under way
	found   []*Route
}

// NewPlanner returns an idle planner.
func NewPlanner(l *Lattice) *Planner { return &Planner{search: search{lattice: l}} }

// Begin drops any work in hand, and starts on a goal.
func (p *Planner) Begin(from geom.Point, goal Goal, closures *Closures) {
	p.goal, p.base, p.pending, p.found = goal, closures, []*Closures{closures}, nil
	p.search.begin(from, true, closures)
}

// Work plans within a budget. Once done, it returns the routes, best first.
func (p *Planner) Work(budget *Budget) (routes []*Route, done bool) {
	for len(p.pending) > 0 {
		route, done := p.search.reach(p.goal, budget)
		if !done {
			return nil, false
		}

		if route != nil && p.found == nil {
			p.pending = append(p.pending, variations(route, p.base)...)
		}
		if route != nil && !slices.ContainsFunc(p.found, route.resembles) {
			p.found = append(p.found, route)
		}

		if p.pending = p.pending[1:]; len(p.pending) > 0 {
			p.search.begin(p.search.from, true, p.pending[0])
		}
	}

	slices.SortStableFunc(p.found, func(a, b *Route) int {
		return cmp.Compare(a.cost(p.base), b.cost(p.base))
	})
	return p.found, true
}

func variations(r *Route, base *Closures) []*Closures {
	var varied []*Closures
	if zone := r.Points[0].Poorest; zone != nil {
		closures := *base
		closures.poorest = zone.Traversability
		varied = append(varied, &closures)
	}

	for _, crossing := range r.Doors[max(0, len(r.Doors)-maxDoorsVaried):] {
		if r.costmap.Site.Doors[crossing.Door].Lift != "" {
			continue
		}
		closures := *base
		closures.doors = maps.Clone(base.doors)
		closures.doors[crossing.Door] = barred
		varied = append(varied, &closures)
	}
	return varied
}

func (r *Route) resembles(other *Route) bool {
	return slices.Equal(r.Summary().Via, other.Summary().Via)
}

// cost ranks routes: the time, worsened by low goodness, and the wait to
// expect at doors that were shut not long ago.
func (r *Route) cost(closures *Closures) float64 {
	cost := r.Summary().Cost()
	for _, crossing := range r.Doors {
		cost += float64(closures.doors[crossing.Door]) / r.costmap.Model.Speed.Linear
	}
	return cost
}
