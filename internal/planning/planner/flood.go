package planner

import (
	"math"

	"github.com/milou-robot/milou/internal/geom"
)

const (
	// floodSpacing is about how far apart the points of a flood are, in metres.
	floodSpacing = 0.75

	// turningRoom is the gap that a point of a flood leaves round a robot that turns, in metres.
	turningRoom = 0.15
)

// Flood lists points that the robot can reach and turn at, the nearest first, by Dijkstra's algorithm.
type Flood struct {
	search search
	listed map[[2]int]bool // the squares of floor that have had a point
}

// NewFlood returns an idle flood.
func NewFlood(l *Lattice) *Flood {
	return &Flood{search: search{lattice: l}, listed: map[[2]int]bool{}}
}

// Begin starts from a point. The flood ends at the given effort, in metres of open floor.
func (f *Flood) Begin(from geom.Point, closures *Closures, furthest float64) {
	f.search.begin(from, false, closures)
	f.search.furthest = float32(furthest)
	clear(f.listed)
}

// Next returns the next point. If the budget runs out first, neither found nor over is set.
func (f *Flood) Next(budget *Budget) (at geom.Point, found, over bool) {
	s := &f.search
	costmap := s.lattice.costmap
	for ; *budget > 0; *budget-- {
		if s.queue.Len() == 0 {
			return at, false, true
		}
		i, effort := s.queue.Pop()
		if effort > s.furthest {
			return at, false, true
		}
		if s.visits[i].settled {
			continue
		}
		s.expand(i)

		at = s.lattice.point(i)
		square := [2]int{int(math.Floor(at.X / floodSpacing)), int(math.Floor(at.Y / floodSpacing))}
		if costmap.Clearance.At(at) >= costmap.Margins.Reach+turningRoom && !f.listed[square] {
			f.listed[square] = true
			return at, true, false
		}
	}
	return at, false, false
}
