package planner

import (
	"math"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/msgs"
)

const (
	// stepsPerSpot is what it costs to judge a node as somewhere to wait.
	stepsPerSpot = 4

	// furthestRefuge is the effort at which the search for one gives up, in metres of open floor.
	furthestRefuge = 120

	// refugeRadius is that of the goal that a refuge makes, in metres.
	refugeRadius = 0.15
)

// Scout makes the searches that other robots call for, and leaves the planner's alone.
type Scout struct {
	search search

	goal  Goal                     // of a detour
	cost  func(geom.Point) float64 // of a refuge; nil for a detour
	best  int
	least float64
}

// NewScout returns an idle scout.
func NewScout(l *Lattice) *Scout { return &Scout{search: search{lattice: l}} }

// Detour starts a search for a way to a goal.
func (s *Scout) Detour(from geom.Point, goal Goal, closures *Closures) {
	s.goal, s.cost = goal, nil
	s.search.begin(from, true, closures)
}

// Refuge starts a search for the spot at which the effort of getting there and a cost
// are least. The cost is not negative, and is infinite where a spot will not do.
func (s *Scout) Refuge(from geom.Point, closures *Closures, cost func(geom.Point) float64) {
	s.cost, s.best, s.least = cost, nowhere, furthestRefuge
	s.search.begin(from, false, closures)
}

// Work goes on searching within a budget. Once done, it returns the way or nil.
func (s *Scout) Work(budget *Budget) (_ *Route, done bool) {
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
	goal := Goal{Place: msgs.Place{X: spot.X, Y: spot.Y, Radius: refugeRadius}, Berth: spot, Fits: true}
	return l.newRoute(search.from, search.trail(s.best), goal, search.closures), true
}

// Tolled returns the closures with a toll on each metre through a point. An infinite one bars it.
func (c Closures) Tolled(toll func(geom.Point) float64) *Closures {
	c.toll = toll
	return &c
}

// tollAt returns the penalty of a link to a point.
func (c *Closures) tollAt(p geom.Point) float32 { return float32(math.Min(c.toll(p)*pitch, barred)) }
