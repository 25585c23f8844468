package perception

import (
	"math"
	"time"

	"github.com/milou-robot/milou/behaviour/fuzzy"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/msgs"
)

const (
	// The local grid reaches so far from its centre, and is moved once the robot
	// has drifted so far from there, in metres.
	gridReach = 7.0
	gridDrift = 0.9

	// Evidence is counted in sonar hits.
	believed   = 1.5 // so one false echo is no obstacle, and two are
	maxFor     = 5
	maxAgainst = -3

	// fading is how much evidence is lost in a second. The firmest mark is
	// forgotten in 70 s, time enough to drive round what made it.
	fading = 0.05

	// defaultMarks is room for the marks of a cluttered floor. There may be more.
	defaultMarks = 4096
)

// evidence is the local grid: what the sensors say that the map does not.
type evidence struct {
	grid.Window
	cells []cell
	marks []mark // of the cells with evidence of an obstacle, and a few that have just lost it

	now, fadedAt time.Duration
}

type cell struct {
	weight float32 // above 0 for an obstacle, below 0 for free space
	mark   int32   // 1 + the index of its mark, or 0
}

// mark is where in a cell an obstacle was sensed, and when first and last.
type mark struct {
	cell        grid.Cell
	at          geom.Point
	born, stamp time.Duration
	hits        int

	// The nearest look at it was so far, and in this direction. For a flat surface
	// that the robot has passed, that is square on.
	nearest float64
	looking geom.Point

	exact bool // a lidar saw it

	// votes are the cell's share of the sonar echoes that may have come from it.
	// If it is the likeliest source of any, it holds the sharpest of those.
	votes float32
	echo  arc
}

func newEvidence(now time.Duration, centre geom.Point) *evidence {
	window := grid.Around(centre, gridReach)
	return &evidence{
		Window:  window,
		cells:   make([]cell, window.Len()),
		marks:   make([]mark, 0, defaultMarks),
		now:     now,
		fadedAt: now,
	}
}

// follow keeps the grid around the robot.
func (e *evidence) follow(robot geom.Point) {
	if box := e.Box(); robot.Distance(box.Min.Towards(box.Max, 0.5)) < gridDrift {
		return
	}

	moved := grid.Around(robot, gridReach)
	for y := range moved.Height {
		if moved.First.Y < e.First.Y || moved.First.Y == e.First.Y && moved.First.X < e.First.X {
			y = moved.Height - 1 - y // so that no row is overwritten before it is read
		}

		first, row := e.row(moved.First.Shift(0, y), moved.Width)
		into, before := e.cells[y*moved.Width:][:moved.Width], min(first.X-moved.First.X, moved.Width)
		clear(into[before+copy(into[before:], row):])
		clear(into[:before])
	}
	e.Window = moved
}

// age lets the evidence fade: that of obstacles once a second, and that of free space, of
// which there is far more, a few rows at a time. Votes fade much sooner, since the pose from
// which they were cast drifts.
func (e *evidence) age(cycle int) {
	const (
		votesKept = 0.85
		sweep     = 5 * time.Second // in which each row has its turn
		turns     = int(sweep / msgs.Cycle)
	)

	for y := range e.Height {
		if (e.First.Y+y-cycle)%turns != 0 {
			continue
		}
		for i := y * e.Width; i < (y+1)*e.Width; i++ {
			if weight := &e.cells[i].weight; *weight < 0 {
				*weight = min(*weight+float32(fading*sweep.Seconds()), 0)
			}
		}
	}

	if e.now-e.fadedAt < time.Second {
		return
	}
	faded := float32(fading * (e.now - e.fadedAt).Seconds())
	e.fadedAt = e.now
	for i := range e.marks {
		if c := e.cell(e.marks[i].cell); c != nil && c.weight > 0 {
			c.weight = max(c.weight-faded, 0)
		}
		e.marks[i].votes *= votesKept
	}
}

// prune drops the marks that have no evidence left, or are off the grid.
func (e *evidence) prune() {
	for i := len(e.marks) - 1; i >= 0; i-- {
		c := e.cell(e.marks[i].cell)
		if c != nil && c.weight > 0 {
			continue
		}
		if c != nil {
			e.elect(e.marks[i].echo)
			c.mark = 0
		}

		last := len(e.marks) - 1
		if i < last {
			e.cell(e.marks[last].cell).mark = int32(i + 1)
		}
		e.marks[i], e.marks = e.marks[last], e.marks[:last]
	}
}

// row returns so many cells from one, as far as the grid holds them, and the first.
func (e *evidence) row(from grid.Cell, length int) (grid.Cell, []cell) {
	end := min(from.X+length, e.First.X+e.Width)
	from.X = max(from.X, e.First.X)

	if i, ok := e.Index(from); ok && end > from.X {
		return from, e.cells[i : i+end-from.X]
	}
	return from, nil
}

// cell returns nil off the grid.
func (e *evidence) cell(at grid.Cell) *cell {
	if i, ok := e.Index(at); ok {
		return &e.cells[i]
	}
	return nil
}

func (e *evidence) weight(at grid.Cell) float32 {
	if c := e.cell(at); c != nil {
		return c.weight
	}
	return 0
}

// erase takes away any evidence of an obstacle at a mark.
func (e *evidence) erase(m *mark) {
	if c := e.cell(m.cell); c != nil {
		c.weight, m.votes, m.hits, m.echo = min(c.weight, 0), 0, 0, arc{}
	}
}

// raise adds evidence of an obstacle at a point, sensed from another, counting from at least floor. It
// returns the cell's mark, or nil if the evidence is still against one.
func (e *evidence) raise(p, from geom.Point, by, floor float32) *mark {
	at := grid.CellAt(p)
	c := e.cell(at)
	if c == nil {
		return nil
	}
	if c.weight = min(max(c.weight, floor)+by, maxFor); c.weight <= 0 {
		return nil
	}

	if c.mark == 0 {
		e.marks = append(e.marks, mark{cell: at, at: p, born: e.now, nearest: grid.Far})
		c.mark = int32(len(e.marks))
	}
	m := &e.marks[c.mark-1]
	if m.stamp, m.hits = e.now, m.hits+1; p.Distance(from) < m.nearest {
		m.nearest, m.looking = p.Distance(from), p.Sub(from).Unit()
	}
	return m
}

// lower adds a sonar's evidence of free space to a row of cells, down to a floor.
//
// A smooth surface is heard only from about square on. So a mark is cleared in
// full only from the direction in which it was heard, or from much nearer, and
// hardly at all from the side.
func (e *evidence) lower(from grid.Cell, length int, sensor geom.Point, by, floor float32) {
	const (
		alike, aside = 0.95, 0.8 // the cosines of 18° and 37°
		minShare     = 0.01
	)

	_, cells := e.row(from, length)
	for i := range cells {
		c, drop := &cells[i], by
		if c.weight <= floor {
			continue
		}
		if c.weight > 0 {
			m := &e.marks[c.mark-1]
			look := m.at.Sub(sensor)
			drop *= float32(max(minShare,
				fuzzy.Rising(math.Abs(m.looking.Dot(look.Unit())), aside, alike),
				fuzzy.Falling(look.Length(), m.nearest/2, m.nearest)))
			m.votes *= max(1-drop/c.weight, 0)
		}

		if c.weight -= drop; c.weight < floor {
			c.weight = floor
		}
	}
}

// within yields the marks in a box that have at least the given evidence.
func (e *evidence) within(box geom.Box, least float32) func(func(*mark) bool) {
	return func(yield func(*mark) bool) {
		for i := range e.marks {
			if m := &e.marks[i]; box.Contains(m.at) && e.weight(m.cell) >= least && !yield(m) {
				return
			}
		}
	}
}

// trace is the least evidence that is any at all.
const trace = 1e-3

// justHit reports whether a mark was hit in the last moment.
func (e *evidence) justHit(m *mark) bool {
	const moment = 500 * time.Millisecond
	return e.now-m.stamp < moment
}
