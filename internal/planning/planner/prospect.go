package planner

import (
	"slices"

	"github.com/milou-robot/milou/internal/geom"
)

const (
	// furnitureEffort is the effort of a metre through mapped furniture, in metres of open floor.
	furnitureEffort = 15

	// stepsPerBlock is what asking the map about a block costs, in steps of the budget.
	stepsPerBlock = 6

	// Furniture that was found in place rules out a way within inPlaceRadius metres of where it was looked at.
	inPlaceRadius = 0.45

	// viewingDistance is how far short of furniture the robot stops to look at it, in metres.
	viewingDistance = 0.2
)

// Prospect searches for a way that would be open if some mapped furniture were gone. Such a way keeps off
// walls, keep-out zones, shut doors and all that has been sensed. The robot never drives it. It only goes to
// look at the first furniture on it.
type Prospect struct {
	search  search
	blocked *Closures // what bars the map as it is
	inPlace []geom.Point
}

// Sight is a spot that mapped furniture bars, and a point from which the robot can look at it.
type Sight struct{ Spot, From geom.Point }

// NewProspect returns an idle prospect.
func NewProspect(l *Lattice) *Prospect { return &Prospect{search: search{lattice: l}} }

// Begin starts a search. Blocked is what has been found to bar the way, and filled is the part of that which
// is no fault of the map's. The furniture at the points of inPlace has been looked at, and is still there.
func (p *Prospect) Begin(from geom.Point, goal Goal, blocked, filled *Closures, inPlace []geom.Point) {
	p.blocked, p.inPlace = blocked, inPlace
	p.search.begin(from, true, filled)
	p.search.end = p.search.lattice.at(goal.Target)
}

// Work searches within a budget. If the budget runs out first, neither found nor over is set.
func (p *Prospect) Work(budget *Budget) (sight Sight, found, over bool) {
	s := &p.search
	for *budget > 0 {
		if s.queue.Len() == 0 {
			return sight, false, true
		}
		i, _ := s.queue.Pop()
		if i == s.end {
			sight, found = p.firstSight(s.trail(i))
			return sight, found, !found
		}
		if !s.visits[i].settled {
			p.expand(i, budget)
		}
	}
	return sight, false, false
}

// isOpen reports whether the robot can take a link of the lattice as it is.
func (p *Prospect) isOpen(i, direction int) bool {
	l := p.search.lattice
	return l.nodes[i].links&(1<<direction) != 0 && p.blocked.nodes[i+l.offsets[direction]] != barred
}

func (p *Prospect) expand(i int, budget *Budget) {
	s, l := &p.search, p.search.lattice
	s.visits[i].settled = true
	*budget--

	for direction, offset := range l.offsets {
		j := i + offset
		next := &s.visits[j]
		if next.round == s.round && next.settled {
			continue
		}
		effort := l.nodes[j].effort
		if !p.isOpen(i, direction) {
			*budget -= stepsPerBlock
			if !p.mayBeFree(l.point(j)) {
				continue
			}
			effort = furnitureEffort
		}

		cost := s.visits[i].cost + effort*float32(l.middle(i).Distance(l.middle(j))) + s.penalty(i, j)
		if cost < barred && (next.round != s.round || cost < next.cost) {
			*next = visit{round: s.round, cost: cost, via: int8(direction)}
			s.queue.Push(j, cost+float32(l.middle(j).Distance(l.middle(s.end))))
		}
	}
}

// mayBeFree reports whether mapped furniture alone may be what keeps the robot from a point.
func (p *Prospect) mayBeFree(at geom.Point) bool {
	lookedAt := func(spot geom.Point) bool { return spot.Distance(at) < inPlaceRadius }
	return p.search.lattice.costmap.OnlyFurnitureBars(at) && !slices.ContainsFunc(p.inPlace, lookedAt)
}

// firstSight returns the first spot of a trail that is not open, if there is one.
func (p *Prospect) firstSight(trail []int) (Sight, bool) {
	s, l := &p.search, p.search.lattice
	for k := 1; k < len(trail); k++ {
		if p.isOpen(trail[k-1], int(s.visits[trail[k]].via)) {
			continue
		}
		spot := l.point(trail[k])
		for k > 0 && l.point(trail[k]).Distance(spot) < viewingDistance {
			k--
		}
		return Sight{Spot: spot, From: l.point(trail[k])}, true
	}
	return Sight{}, false
}
