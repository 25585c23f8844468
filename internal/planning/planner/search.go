package planner

import (
	"math"
	"math/bits"
	"slices"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
)

// Budget is the steps of search that are left in this control cycle. A step is the expansion
// of one node, or work that takes about as long.
type Budget int

// heuristicWeight makes the search a weighted A*, which spares it the many routes that are about as good.
// A route may then take this many times the least effort, though on average it takes about 1% more.
const heuristicWeight = 1.08

// search finds the routes of least effort from one point: by A* to one goal, or by
// Dijkstra's algorithm to several in turn.
type search struct {
	lattice  *Lattice
	closures *Closures
	from     geom.Point
	root     int     // the node that the search began at
	aStar    bool    // the search is an A* for one goal
	end      int     // the node of the current goal
	furthest float32 // the effort at which the search gives up

	visits []visit
	round  uint16
	queue  grid.Queue

	lastTrail []int // kept to save allocating the next
}

type visit struct {
	cost    float32
	round   uint16 // the visit is from an earlier search unless this equals search.round
	via     int8   // the direction by which it was reached, or nowhere
	settled bool
}

func (s *search) begin(from geom.Point, aStar bool, closures *Closures) {
	s.from = from
	s.beginAt(s.lattice.start(from, closures), aStar, closures)
}

func (s *search) beginAt(start int, aStar bool, closures *Closures) {
	if s.visits == nil {
		s.visits = make([]visit, len(s.lattice.nodes))
	}
	s.root, s.aStar, s.closures, s.furthest = start, aStar, closures, barred
	if s.round++; s.round == 0 {
		clear(s.visits)
		s.round++
	}
	s.queue.Clear()

	if start != nowhere {
		s.visits[start] = visit{round: s.round, via: nowhere}
		s.queue.Push(start, 0)
	}
}

// reach continues the search for a goal. If the budget runs out first, done is false. If
// there is no way, the route is nil.
func (s *search) reach(goal Goal, budget *Budget) (route *Route, done bool) {
	const stepsToSnap = 50

	*budget -= stepsToSnap
	_, end := s.lattice.ends(s.from, goal, s.closures)
	s.end = end
	if end == nowhere {
		return nil, true
	}

	if found, over := s.settle(end, budget); !found {
		return nil, over
	}

	route = s.lattice.newRoute(s.from, s.trail(end), goal, s.closures)
	*budget -= Budget(stepsPerPoint * len(route.Points))
	if slices.ContainsFunc(route.Doors, func(c Crossing) bool { return s.closures.doors[c.Door] == barred }) {
		return nil, true
	}
	return route, true
}

// settle continues the search until it has the best way to a node. If the budget runs out first, done is
// false.
func (s *search) settle(end int, budget *Budget) (found, done bool) {
	for s.visits[end].round != s.round || !s.visits[end].settled {
		if s.queue.Len() == 0 {
			return false, true
		}
		if *budget <= 0 {
			return false, false
		}
		if i, least := s.queue.Pop(); least > s.furthest {
			return false, true
		} else if !s.visits[i].settled {
			*budget--
			s.expand(i)
		}
	}
	return true, true
}

// linkLengths holds the length of a link by how many cells it spans each way.
var linkLengths = func() (lengths [2 * stride][2 * stride]float32) {
	for x := range lengths {
		for y := range lengths[x] {
			lengths[x][y] = float32(math.Hypot(float64(x), float64(y)) * grid.Pitch)
		}
	}
	return lengths
}()

func (s *search) expand(i int) {
	l, closures := s.lattice, s.closures
	s.visits[i].settled = true
	here, sofar := &l.nodes[i], s.visits[i].cost
	plain := closures.poorest == 0 && closures.disc.Radius == 0 && len(closures.nodes) == 0 &&
		closures.toll == nil && !here.nearDoor && closures.zones == nil && l.oneWay == nil

	var toGoal geom.Point
	if s.aStar {
		toGoal = l.point(s.end).Sub(l.point(i))
	}

	for links := here.links; links != 0; links &= links - 1 {
		direction := bits.TrailingZeros8(links) % len(neighbours)
		j := i + l.offsets[direction]
		next := &s.visits[j]
		if next.round == s.round && next.settled {
			continue
		}

		there := &l.nodes[j]
		x := neighbours[direction][0]*stride + int(there.dx) - int(here.dx)
		y := neighbours[direction][1]*stride + int(there.dy) - int(here.dy)
		effort := (here.effort+there.effort)/2 + closures.delay(j)*float32(l.costmap.Model.Speed.Linear)
		cost := sofar + linkLengths[max(x, -x)][max(y, -y)]*effort
		if !plain {
			cost += s.penalty(i, j)
		}
		if cost >= barred || next.round == s.round && next.cost <= cost {
			continue
		}

		*next = visit{round: s.round, cost: cost, via: int8(direction)}
		if s.aStar {
			straight := toGoal.Distance(geom.Point{X: float64(x), Y: float64(y)}.Scale(grid.Pitch))
			byLandmarks := there.landmarkCosts.lowerBound(l.nodes[s.end].landmarkCosts)
			cost += heuristicWeight * max(float32(straight), l.unit*float32(byLandmarks)-l.shortcut)
		}
		s.queue.Push(j, cost)
	}
}

// penalty returns what the closures charge for a link.
func (s *search) penalty(i, j int) (penalty float32) {
	l, closures := s.lattice, s.closures

	if closures.poorest > 0 && l.costmap.Traversability(l.cell(j)) <= closures.poorest {
		return barred
	}
	if (l.oneWay != nil || closures.zones != nil) && s.breaksRule(i, j) {
		return barred
	}
	if disc := closures.disc; disc.Radius > 0 && l.point(j).Distance(disc.Centre) < disc.Radius {
		return barred
	}
	if len(closures.nodes) > 0 {
		if charge := closures.nodes[j]; charge == barred || closures.nodes[i] == 0 {
			penalty = charge
		}
	}
	if closures.toll != nil {
		penalty = max(penalty, closures.tollAt(l.point(j)))
	}
	if l.nodes[i].nearDoor && len(closures.doors) > 0 {
		link := geom.Segment{From: l.point(i), To: l.point(j)}
		if l.grazesDoor(link, closures) {
			return barred
		}
		for _, door := range l.doorsNear[i] {
			if l.costmap.Site.Doors[door].Crosses(link) {
				penalty = max(penalty, closures.doors[door])
			}
		}
	}
	return penalty
}

// trail returns the nodes from the start to a settled node. They are valid until the next call.
func (s *search) trail(end int) []int {
	s.lastTrail = append(s.lastTrail[:0], end)
	for i := end; s.visits[i].via != nowhere; {
		i -= s.lattice.offsets[s.visits[i].via]
		s.lastTrail = append(s.lastTrail, i)
	}
	slices.Reverse(s.lastTrail)
	return s.lastTrail
}
