package planner

import (
	"math"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/msgs"
)

const (
	// stepsPerSpot is what it costs to score a node as a passing place, in steps of the budget.
	stepsPerSpot = 4

	// maxPassingEffort is the effort at which the search for a passing place gives up, in metres
	// of open floor.
	maxPassingEffort = 120

	// passingPlaceRadius is the radius of the goal at a passing place, in metres.
	passingPlaceRadius = 0.15
)

// TrafficPlanner searches for detours round other robots, and for passing places. It has its
// own search, so the Planner's is not disturbed.
type TrafficPlanner struct {
	search search

	goal  Goal                     // the goal of a detour
	cost  func(geom.Point) float64 // the cost of waiting at a point; nil for a detour
	best  int                      // the node of the best passing place so far
	least float64                  // the total cost of that place
}

// NewTrafficPlanner returns an idle planner.
func NewTrafficPlanner(l *Lattice) *TrafficPlanner {
	return &TrafficPlanner{search: search{lattice: l}}
}

// BeginDetour starts a search for a route to a goal.
func (s *TrafficPlanner) BeginDetour(from geom.Point, goal Goal, closures *Closures) {
	s.goal, s.cost = goal, nil
	s.search.begin(from, true, closures)
}

// BeginPassingPlace starts a Dijkstra search for the spot with the least sum of the effort of
// getting there and a cost. The cost must not be negative, and is infinite where a spot will not do.
func (s *TrafficPlanner) BeginPassingPlace(
	from geom.Point, closures *Closures, cost func(geom.Point) float64,
) {
	s.cost, s.best, s.least = cost, nowhere, maxPassingEffort
	s.search.begin(from, false, closures)
}

// Work continues the search within a budget. Once done, it returns the route or nil.
func (s *TrafficPlanner) Work(budget *Budget) (_ *Route, done bool) {
	if s.cost == nil {
		return s.search.reach(s.goal, budget)
	}

	search, l := &s.search, s.search.lattice
	for search.queue.Len() > 0 {
		if *budget <= 0 {
			return nil, false
		}
		i, effort := search.queue.Pop()
		if float64(effort) >= s.least {
			break
		}
		if search.visits[i].settled {
			continue
		}

		*budget -= 1 + stepsPerSpot
		search.expand(i)
		if total := float64(effort) + s.cost(l.point(i)); total < s.least {
			s.best, s.least = i, total
		}
	}

	if s.best == nowhere {
		return nil, true
	}
	spot := l.point(s.best)
	goal := Goal{Place: msgs.Place{X: spot.X, Y: spot.Y, Radius: passingPlaceRadius}, Target: spot, Fits: true}
	return l.newRoute(search.from, search.trail(s.best), goal, search.closures), true
}

// WithToll returns the closures with a further toll on each metre through a point. An infinite toll bars the
// point.
func (c Closures) WithToll(toll func(geom.Point) float64) *Closures {
	before := c.toll
	c.toll = toll
	if before != nil {
		c.toll = func(p geom.Point) float64 { return before(p) + toll(p) }
	}
	return &c
}

// tollAt returns the penalty of a link to a point.
func (c *Closures) tollAt(p geom.Point) float32 { return float32(math.Min(c.toll(p)*pitch, barred)) }
