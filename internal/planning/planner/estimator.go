package planner

import (
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/msgs"
)

// maxCachedPoints bounds the cache of routes between places, and maxCachedCauses that of why there are none.
const maxCachedPoints, maxCachedCauses = 100_000, 1000

// Estimator says what journeys would be like. Legs that share a start and
// follow each other in a request share a search.
type Estimator struct {
	memory         *Memory
	direct, detour legSearch

	cache         map[msgs.Leg]*Route // the routes between places, with every door open
	ruledOut      map[msgs.Leg]string // why there is no route, for legs that start before a lift
	cachedPoints  int
	delayRevision int // the memory's delayRevision when the cached routes were found

	legs      []msgs.Leg
	robot     geom.Point
	now       time.Duration
	closures  *Closures // what a detour avoids
	asked     *Closures // what a direct route avoids
	avoids    bool      // the request names a door or a zone
	estimates []msgs.LegEstimate
	route     *Route // the direct route of the current leg, while its detour is sought
}

// legSearch is a search, with the index of the leg that it was begun for.
type legSearch struct {
	search
	leg int
}

// NewEstimator returns an idle estimator.
func NewEstimator(memory *Memory) *Estimator {
	return &Estimator{
		memory: memory,
		direct: legSearch{search: search{lattice: memory.lattice}},
		detour: legSearch{search: search{lattice: memory.lattice}},
		cache:  map[msgs.Leg]*Route{}, ruledOut: map[msgs.Leg]string{},
	}
}

// Begin starts on a request, whose routes may use none of the named doors and zones.
func (e *Estimator) Begin(now time.Duration, robot geom.Point, legs []msgs.Leg, avoid ...string) {
	e.legs, e.robot, e.now = legs, robot, now
	l := e.memory.lattice
	closed := Closable(l.costmap.Site, avoid)
	e.closures, e.avoids = l.bar(e.memory.likelyClosures(now), closed), len(closed) > 0
	e.asked = l.bar(&Closures{doors: map[int]float32{}, delays: e.memory.delays}, closed)
	e.estimates, e.route = make([]msgs.LegEstimate, 0, len(legs)), nil
	e.direct.closures, e.detour.closures = nil, nil

	if e.delayRevision != e.memory.delayRevision {
		clear(e.cache)
		clear(e.ruledOut)
		e.cachedPoints, e.delayRevision = 0, e.memory.delayRevision
	}
}

// Work estimates within a budget. Once done, it returns an estimate for each leg.
func (e *Estimator) Work(budget *Budget) (estimates []msgs.LegEstimate, done bool) {
	for len(e.estimates) < len(e.legs) {
		if *budget <= 0 {
			return nil, false
		}
		estimate, done := e.estimate(e.legs[len(e.estimates)], budget)
		if !done {
			return nil, false
		}
		if estimate.RuledOut != "" && e.memory.lattice.hasBans() {
			*budget = 0 // the search for the cause may have crossed the floor, so the next leg waits a cycle
		}
		e.estimates, e.route = append(e.estimates, estimate), nil
	}
	return e.estimates, true
}

func (e *Estimator) estimate(leg msgs.Leg, budget *Budget) (estimate msgs.LegEstimate, done bool) {
	if e.route == nil {
		if e.route, done = e.directRoute(leg, budget); e.route == nil {
			if done && !e.avoids {
				estimate.RuledOut = e.whyNoRoute(leg)
			}
			return estimate, done
		}
	}

	*budget -= Budget(len(e.route.Points))
	estimate.Direct = e.route.Summary()
	found, obstructed := e.memory.latest(e.route, e.now)
	if !obstructed {
		return estimate, true
	}
	estimate.Obstruction, estimate.SeenAt, estimate.StaysShut = found.What, found.Seen, found.StaysShut
	estimate.TimeToReach = e.route.Points[0].Time - e.route.Points[found.Index].Time

	detour, done := e.travel(&e.detour, leg, e.closures, budget)
	estimate.Detour = detour.Summary()
	return estimate, done
}

// whyNoRoute says why the map has no way for a leg, if that starts at the robot or before a lift.
func (e *Estimator) whyNoRoute(leg msgs.Leg) string {
	const landing = 1.0 // m from a lift's door, beyond the robot's reach

	l, start := e.memory.lattice, geom.Point{X: leg.Start.X, Y: leg.Start.Y}
	if leg.FromRobot {
		return l.RuledOut(e.robot, l.Goal(leg.End))
	}
	isNearLift := func(d site.Door) bool {
		return d.Lift != "" && d.Distance(start) < l.costmap.Margins.Reach+landing
	}
	why, known := e.ruledOut[leg]
	if known || !slices.ContainsFunc(l.costmap.Site.Doors, isNearLift) {
		return why
	}

	if from := l.Goal(leg.Start); from.Fits {
		why = l.RuledOut(from.Target, l.Goal(leg.End))
	} else {
		why = l.RuledOut(start, from)
	}
	if len(e.ruledOut) == maxCachedCauses {
		clear(e.ruledOut)
	}
	e.ruledOut[leg] = why
	return why
}

func (e *Estimator) directRoute(leg msgs.Leg, budget *Budget) (*Route, bool) {
	cached := !leg.FromRobot && !e.avoids
	if route, ok := e.cache[leg]; ok && cached {
		return route, true
	}

	route, done := e.travel(&e.direct, leg, e.asked, budget)
	if route != nil && cached {
		if e.cachedPoints += len(route.Points); e.cachedPoints > maxCachedPoints {
			clear(e.cache)
			e.cachedPoints = len(route.Points)
		}
		e.cache[leg] = route
	}
	return route, done
}

// travel searches for a leg's route. It continues the last search if that has the same start.
func (e *Estimator) travel(s *legSearch, leg msgs.Leg, closures *Closures, budget *Budget) (*Route, bool) {
	from := e.robot
	if !leg.FromRobot {
		start := s.lattice.Goal(leg.Start)
		if !start.Fits {
			return nil, true
		}
		from = start.Target
	}

	if index := len(e.estimates); s.closures == nil || s.from != from || s.aStar && s.leg != index {
		s.begin(from, !e.sharesStart(index), closures)
		s.leg = index
	}
	return s.reach(s.lattice.Goal(leg.End), budget)
}

// sharesStart reports whether enough legs share a leg's start that one Dijkstra search beats A* for each.
func (e *Estimator) sharesStart(index int) bool {
	const several = 4

	first, last := e.legs[index], e.legs[min(index+several, len(e.legs))-1]
	return index+several <= len(e.legs) && first.FromRobot == last.FromRobot && first.Start == last.Start
}
