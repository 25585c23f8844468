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

	// minKeptSearches are kept on a lattice of any size: both ends of two legs.
	minKeptSearches = 4
)

// Router finds routes on the map alone. It keeps its latest searches, so a further route from the same point
// continues a search instead of repeating it. A router has no budget, so it is not for a control cycle.
// It is not safe for concurrent use.
type Router struct {
	lattice  *Lattice
	capacity int           // how many searches it keeps
	searches []*keptSearch // the most recently used last
}

// keptSearch is a search, with the doors and zones that it avoids.
type keptSearch struct {
	search
	avoid []int
}

// NewRouter returns a router for a lattice that will not change.
func NewRouter(l *Lattice) *Router {
	fitting := maxKeptVisits / max(1, len(l.nodes))
	return &Router{lattice: l, capacity: min(max(fitting, minKeptSearches), maxKeptSearches)}
}

// Routes returns the route from a point to each place, or nil where there is none. The routes pass any door
// but those to avoid. They do not depend on what was asked before.
func (r *Router) Routes(from geom.Point, places []msgs.Place, avoid []int) []*Route {
	s, budget := r.searchFrom(r.lattice.start(from, r.barring(avoid)), avoid), Budget(math.MaxInt)
	s.from = from
	routes := make([]*Route, len(places))
	for i, place := range places {
		routes[i], _ = s.reach(r.lattice.Goal(place), &budget)
	}
	return routes
}

// FromEitherEnd returns the route from a point to a place with every door open, or nil if there is none. It
// continues a search from whichever end has one, which is sound because a link takes the same effort both
// ways, unless the site has one-way zones. So the routes from many points to one place share a search,
// however few searches can be kept. Which of several equally good routes it returns depends on what was asked
// before.
func (r *Router) FromEitherEnd(from geom.Point, place msgs.Place) *Route {
	if r.lattice.oneWay != nil {
		return r.Routes(from, []msgs.Place{place}, nil)[0]
	}
	goal, open := r.lattice.Goal(place), &Closures{}
	start, end := r.lattice.ends(from, goal, open)
	if end == nowhere {
		return nil
	}

	atStart, atEnd := r.find(start, nil), r.find(end, nil)
	if atStart < 0 && atEnd < 0 {
		r.searchFrom(end, nil) // the next request may share either end, and a search costs little to begin
	}
	root, far := start, end
	if atEnd > atStart {
		root, far = end, start
	}

	s, budget := r.searchFrom(root, nil), Budget(math.MaxInt)
	if found, _ := s.settle(far, &budget); !found {
		return nil
	}
	trail := s.trail(far)
	if root != start {
		slices.Reverse(trail)
	}
	return r.lattice.newRoute(from, trail, goal, open)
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

// find returns the index of the kept search from a node that avoids some doors, or -1.
func (r *Router) find(root int, avoid []int) int {
	for i, s := range slices.Backward(r.searches) {
		if s.root == root && slices.Equal(s.avoid, avoid) {
			return i
		}
	}
	return -1
}

// searchFrom returns the search from a node that avoids some doors, and marks it as the most recently used.
func (r *Router) searchFrom(root int, avoid []int) *keptSearch {
	if i := r.find(root, avoid); i >= 0 {
		s := r.searches[i]
		r.searches = append(slices.Delete(r.searches, i, i+1), s)
		return s
	}

	s := &keptSearch{search: search{lattice: r.lattice}}
	if len(r.searches) >= r.capacity {
		s = r.searches[0] // its memory is used again
		r.searches = slices.Delete(r.searches, 0, 1)
	}
	r.searches = append(r.searches, s)

	s.avoid = slices.Clone(avoid)
	s.beginAt(root, false, r.barring(avoid))
	return s
}

// barring returns the closures that bar some doors and zones, by the numbers that Closable gives.
func (r *Router) barring(numbers []int) *Closures {
	return r.lattice.bar(&Closures{doors: map[int]float32{}}, numbers)
}
