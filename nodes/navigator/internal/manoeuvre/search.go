package manoeuvre

import (
	"math"
	"slices"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/model/robot"
)

const (
	// Range is how far from its start a manoeuvre may lead, in metres.
	Range = 1.3

	// A move is of stride metres, and a turn on the spot of swing radians. Poses within a cell of binSide
	// metres and binTurn radians count as one.
	stride, swing    = 0.06, 0.1
	binSide, binTurn = 0.04, 0.08

	// These are costs, in metres of driving forwards.
	reverseCost, shunnedCost, gearChangeCost = 1.4, 4.0, 0.15

	// greed weighs the heuristic. The path need not be the shortest.
	greed = 2.5

	// A search gives up after maxExpansions, each of which costs stepsPerExpansion of the budget.
	maxExpansions, stepsPerExpansion = 3000, 150

	// The manoeuvre has rejoined the way once it is ahead metres down it, within onWay metres of it, and within
	// alongWay radians of its direction.
	ahead, onWay, alongWay = 0.5, 0.08, 0.35
)

// bends are the curvatures of the moves, in rad/m. The slightest lets a robot leave a wall that it stands
// along, without its tail swinging into it.
var bends = [...]float64{0, -0.15, 0.15, -1.2, 1.2}

// Problem is what a manoeuvre must do. Positions are in the map frame.
type Problem struct {
	Start     geom.Pose
	Way       []geom.Point // the way to rejoin, from the robot on
	Berth     *geom.Point  // if not nil, the point to park on at any heading, in place of a way to rejoin
	Obstacles []geom.Point // all that the body could touch within Range
	Gap       float64      // m to keep from them; less from one that is already nearer

	// MayReverse reports whether the robot may reverse to a pose.
	MayReverse func(geom.Pose) bool

	// ShunsReverse makes reversing dear, as for a robot that cannot see whether someone is behind it.
	ShunsReverse bool
}

// Search is a resumable hybrid A* over the poses round the robot.
type Search struct {
	body    robot.Body
	reach   float64
	problem Problem
	hazards []hazard
	aims    []geom.Pose // the poses on the way that end the search
	berths  []geom.Pose // where to park, while the aims are the poses to swing in from

	nodes    []node
	seen     map[[3]int16]bool
	queue    grid.Queue
	expanded int
	roomy    int // the first node with room to turn, or 0
}

// hazard is an obstacle point, with the gap to keep from it.
type hazard struct {
	geom.Point
	keep float64
}

type node struct {
	Step
	parent int
	cost   float64
}

// NewSearch returns an idle search for a body.
func NewSearch(body robot.Body) *Search {
	return &Search{body: body, reach: body.Reach(), seen: map[[3]int16]bool{}}
}

// Begin starts on a problem. The search keeps none of its slices.
func (s *Search) Begin(p Problem) {
	const phantomDepth, rounding = 0.05, 1e-6 // m; a point that deep within the body is not real

	s.problem, s.hazards, s.expanded, s.roomy = p, s.hazards[:0], 0, 0
	for _, point := range p.Obstacles {
		if gap := s.body.Gap(p.Start.ToLocal(point)); gap > -phantomDepth {
			s.hazards = append(s.hazards, hazard{point, min(gap, p.Gap) - rounding})
		}
	}
	s.aims, s.berths = s.aims[:0], s.berths[:0]
	if p.Berth != nil {
		s.aimToPark(*p.Berth)
	}
	if len(s.aims) == 0 {
		s.aimAt(p.Way)
	}

	clear(s.seen)
	s.queue.Clear()
	s.nodes = append(s.nodes[:0], node{Step: Step{Pose: p.Start}})
	s.queue.Push(0, 0)
}

// aimAt sets the aims. If the way ends sooner than a manoeuvre would rejoin it, its end is the aim.
func (s *Search) aimAt(way []geom.Point) {
	const span = 3 // points either way, over which the direction is measured

	for i, gone := 1, 0.0; i < len(way) && gone < Range; i++ {
		gone += way[i].Distance(way[i-1])
		if gone >= ahead || i == len(way)-1 {
			along := way[min(i+span, len(way)-1)].Sub(way[max(i-span, 0)])
			s.aims = append(s.aims, geom.Pose{Point: way[i], Yaw: along.Angle()})
		}
	}
}

// Work searches within a budget. If the way cannot be rejoined, the path leads to where the robot has room to
// turn. If there is no such place either, it is nil.
func (s *Search) Work(budget *int) (path *Path, done bool) {
	for ; *budget > 0; *budget -= stepsPerExpansion {
		if s.queue.Len() == 0 || s.expanded == maxExpansions || len(s.aims) == 0 {
			return s.pathTo(s.roomy), true
		}
		i, _ := s.queue.Pop()
		if len(s.berths) > 0 {
			s.swingInFrom(s.nodes[i].Point)
		} else if _, rejoined := s.estimate(s.nodes[i].Pose); rejoined && i > 0 {
			return s.pathTo(i), true
		}
		s.expanded++
		for _, bend := range bends {
			s.try(i, Forward, stride, stride*bend)
			s.try(i, Reverse, -stride, stride*bend)
		}
		s.try(i, OnTheSpot, 0, swing)
		s.try(i, OnTheSpot, 0, -swing)
	}
	return nil, false
}

// estimate returns about what it costs to rejoin the way from a pose, and whether the pose is on it.
func (s *Search) estimate(pose geom.Pose) (cost float64, rejoined bool) {
	cost = math.Inf(1)
	for _, aim := range s.aims {
		off, askew := pose.Distance(aim.Point), math.Abs(geom.Wrap(pose.Yaw-aim.Yaw))
		if len(s.berths) > 0 { // it can turn there, and so may come from any side
			askew = math.Abs(pose.ToLocal(aim.Point).Angle()) * min(1, off/s.reach)
		}
		cost = min(cost, off+askew*s.reach)
		rejoined = rejoined || off < onWay && askew < alongWay
	}
	return cost, rejoined
}

func (s *Search) try(from int, gear Gear, distance, turn float64) {
	before := s.nodes[from]
	pose := before.Roll(distance, turn)
	off := s.problem.Start.MoveTo(pose)
	bin := binOf(off)
	if s.seen[bin] || off.Length() > Range ||
		gear == Reverse && !s.problem.MayReverse(pose) {
		return
	}
	fits, roomy := s.measure(pose)
	if !fits {
		return
	}

	cost := before.cost + math.Abs(distance) + math.Abs(turn)*s.reach
	if gear == Reverse && s.problem.ShunsReverse {
		cost += (shunnedCost - 1) * stride
	} else if gear == Reverse {
		cost += (reverseCost - 1) * stride
	}
	if gear != before.Gear && from > 0 {
		cost += gearChangeCost
	}
	if roomy && s.roomy == 0 {
		s.roomy = len(s.nodes)
	}
	remaining, _ := s.estimate(pose)
	s.seen[bin] = true
	s.queue.Push(len(s.nodes), float32(cost+greed*remaining))
	s.nodes = append(s.nodes, node{Step{pose, gear}, from, cost})
}

// binOf returns the cell of a pose that is given relative to the start. The cells are finer near the first
// heading, where the slightest bends must be told apart.
func binOf(off geom.Pose) [3]int16 {
	const fineBins, fineWithin = 8, 0.06 // and rad

	turn := off.Yaw/binTurn + fineBins*math.Tanh(off.Yaw/fineWithin)
	return [3]int16{int16(math.Round(off.X / binSide)), int16(math.Round(off.Y / binSide)),
		int16(math.Round(turn))}
}

// measure reports whether the body keeps its gaps at a pose, and whether it could turn all round there.
func (s *Search) measure(pose geom.Pose) (fits, roomy bool) {
	heading, near := pose.Heading(), s.reach+s.problem.Gap
	roomy = true
	for _, h := range s.hazards {
		if spoke := h.Sub(pose.Point); spoke.Dot(spoke) < near*near {
			if s.body.Gap(spoke.Unturn(heading)) < h.keep {
				return false, false
			}
			roomy = false
		}
	}
	return true, roomy
}

// pathTo returns the path to a node, or nil for the start.
func (s *Search) pathTo(i int) *Path {
	if i == 0 {
		return nil
	}
	path := &Path{}
	for ; i > 0; i = s.nodes[i].parent {
		path.steps = append(path.steps, s.nodes[i].Step)
	}
	path.steps = append(path.steps, s.nodes[0].Step)
	slices.Reverse(path.steps)
	return path
}
