package planner

import (
	"math"
	"slices"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/msgs"
)

const (
	// maxKeptVisits bounds the lattice nodes of all the searches that a router keeps. At 8 bytes for each,
	// that is 80 MB.
	maxKeptVisits = 10_000_000

	// maxKeptSearches bounds the searches on a small lattice, where their queues take most of the memory. It
	// is a few times the number of places that a deliberator asks about at once.
	maxKeptSearches = 256
)

// Router finds routes on the map alone. It keeps its latest searches, so a further route from the same point
// continues a search instead of repeating it. A route does not depend on what was asked before. A router has
// no budget, so it is not for a control cycle. It is not safe for concurrent use.
type Router struct {
	lattice  *Lattice
	searches []*keptSearch // the most recently used last
}

// keptSearch is a search, with the doors that it avoids.
type keptSearch struct {
	search
	avoid []int
}

// NewRouter returns a router for a lattice that will not change.
func NewRouter(l *Lattice) *Router { return &Router{lattice: l} }

// Routes returns the route from a point to each place, or nil where there is none. The routes pass any door
// but those to avoid.
func (r *Router) Routes(from geom.Point, places []msgs.Place, avoid []int) []*Route {
	s, budget := r.searchFrom(from, avoid), Budget(math.MaxInt)
	routes := make([]*Route, len(places))
	for i, place := range places {
		routes[i], _ = s.reach(r.lattice.Goal(place), &budget)
	}
	return routes
}

// Ways is like Routes, but returns what a navigator would estimate for each route, and the route's points.
func (r *Router) Ways(from geom.Point, places []msgs.Place, avoid []int) ([]msgs.LegEstimate,
	[][]geom.Point) {
	estimates, paths := make([]msgs.LegEstimate, len(places)), make([][]geom.Point, len(places))
	for i, route := range r.Routes(from, places, avoid) {
		estimates[i] = r.Estimate(from, places[i], route)
		paths[i] = route.Positions()
	}
	return estimates, paths
}

// Estimate returns what a navigator would say of a route that Routes has returned, which may be nil.
func (r *Router) Estimate(from geom.Point, place msgs.Place, route *Route) msgs.LegEstimate {
	if route == nil {
		return msgs.LegEstimate{RuledOut: r.lattice.RuledOut(from, r.lattice.Goal(place))}
	}
	return msgs.LegEstimate{Direct: route.Summary()}
}

// searchFrom returns the search from a point that avoids some doors, and marks it as the most recently used.
func (r *Router) searchFrom(from geom.Point, avoid []int) *keptSearch {
	for i, s := range slices.Backward(r.searches) {
		if s.from == from && slices.Equal(s.avoid, avoid) {
			r.searches = append(slices.Delete(r.searches, i, i+1), s)
			return s
		}
	}

	s := &keptSearch{search: search{lattice: r.lattice}}
	if kept := len(r.searches); kept >= maxKeptSearches || kept*len(r.lattice.nodes) >= maxKeptVisits {
		s = r.searches[0] // its memory is used again
		r.searches = slices.Delete(r.searches, 0, 1)
	}
	r.searches = append(r.searches, s)

	closures := &Closures{doors: map[int]float32{}}
	for _, door := range avoid {
		closures.Bar(door)
	}
	s.avoid = slices.Clone(avoid)
	s.begin(from, false, closures)
	return s
}
