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
	// The local grid reaches gridReach metres from its centre. It is moved once the robot is
	// gridDrift metres from the centre.
	gridReach = 7.0
	gridDrift = 0.9

	// Evidence is counted in sonar hits. A cell with obstacleEvidence holds an obstacle.
	obstacleEvidence = 1.5 // one false echo is no obstacle, and two are
	maxEvidence      = 5
	minEvidence      = -3

	// decayRate is how much evidence fades in a second. The firmest mark is forgotten in 70 s,
	// time enough to drive round what made it.
	decayRate = 0.05

	// marksCapacity is the initial capacity of the list of marks: enough for a cluttered floor.
	marksCapacity = 4096
)

// obstacleGrid is the local obstacle grid, a rolling window like the obstacle layer of a
// local costmap. It holds what the sensors say that the map does not.
type obstacleGrid struct {
	grid.Window
	cells []cell
	marks []mark // one for each cell with evidence of an obstacle, and a few that have just lost it

	now, fadedAt time.Duration
}

type cell struct {
	weight float32 // above 0 for an obstacle, below 0 for free space
	mark   int32   // 1 + the index of its mark, or 0
}

// mark is where in a cell an obstacle was sensed, and when.
type mark struct {
	cell            grid.Cell
	at              geom.Point
	firstHit, stamp time.Duration // the times of the first and the last hit
	hits            int

	// The nearest look at the mark was from nearest metres away, in the direction looking. For a
	// flat surface that the robot has passed, that is square on.
	nearest float64
	looking geom.Point

	exact    bool // a lidar saw the obstacle
	byCamera bool // a depth camera was the last to see it

	// votes is the cell's share of the sonar echoes that may have come from it. If the cell is
	// the likeliest source of any echoes, echo is the one with the shortest arc.
	votes float32
	echo  arc
}

func newObstacleGrid(now time.Duration, centre geom.Point) *obstacleGrid {
	window := grid.Around(centre, gridReach)
	return &obstacleGrid{
		Window:  window,
		cells:   make([]cell, window.Len()),
		marks:   make([]mark, 0, marksCapacity),
		now:     now,
		fadedAt: now,
	}
}

// recentre keeps the grid around the robot.
func (o *obstacleGrid) recentre(robot geom.Point) {
	if box := o.Box(); robot.Distance(box.Min.Towards(box.Max, 0.5)) < gridDrift {
		return
	}

	moved := grid.Around(robot, gridReach)
	for y := range moved.Height {
		if moved.First.Y < o.First.Y || moved.First.Y == o.First.Y && moved.First.X < o.First.X {
			y = moved.Height - 1 - y // so that no row is overwritten before it is read
		}

		first, row := o.row(moved.First.Shift(0, y), moved.Width)
		into, before := o.cells[y*moved.Width:][:moved.Width], min(first.X-moved.First.X, moved.Width)
		clear(into[before+copy(into[before:], row):])
		clear(into[:before])
	}
	o.Window = moved
}

// decay lets the evidence fade. Evidence of obstacles fades once a second. Evidence of free
// space, of which there is far more, fades a few rows at a time. Votes fade much sooner,
// since the pose from which they were cast drifts.
func (o *obstacleGrid) decay(cycle int) {
	const (
		votesKept = 0.85
		sweep     = 5 * time.Second // every row fades once in this time
		turns     = int(sweep / msgs.Cycle)
	)

	for y := range o.Height {
		if (o.First.Y+y-cycle)%turns != 0 {
			continue
		}
		for i := y * o.Width; i < (y+1)*o.Width; i++ {
			if weight := &o.cells[i].weight; *weight < 0 {
				*weight = min(*weight+float32(decayRate*sweep.Seconds()), 0)
			}
		}
	}

	if o.now-o.fadedAt < time.Second {
		return
	}
	faded := float32(decayRate * (o.now - o.fadedAt).Seconds())
	o.fadedAt = o.now
	for i := range o.marks {
		if c := o.cell(o.marks[i].cell); c != nil && c.weight > 0 {
			c.weight = max(c.weight-faded, 0)
		}
		o.marks[i].votes *= votesKept
	}
}

// prune drops the marks that have no evidence left, or are off the grid.
func (o *obstacleGrid) prune() {
	for i := len(o.marks) - 1; i >= 0; i-- {
		c := o.cell(o.marks[i].cell)
		if c != nil && c.weight > 0 {
			continue
		}
		if c != nil {
			o.resolveArcVote(o.marks[i].echo)
			c.mark = 0
		}

		last := len(o.marks) - 1
		if i < last {
			o.cell(o.marks[last].cell).mark = int32(i + 1)
		}
		o.marks[i], o.marks = o.marks[last], o.marks[:last]
	}
}

// row returns the part of a run of cells that lies on the grid, and the first cell of that part.
func (o *obstacleGrid) row(from grid.Cell, length int) (grid.Cell, []cell) {
	end := min(from.X+length, o.First.X+o.Width)
	from.X = max(from.X, o.First.X)

	if i, ok := o.Index(from); ok && end > from.X {
		return from, o.cells[i : i+end-from.X]
	}
	return from, nil
}

// cell returns nil off the grid.
func (o *obstacleGrid) cell(at grid.Cell) *cell {
	if i, ok := o.Index(at); ok {
		return &o.cells[i]
	}
	return nil
}

func (o *obstacleGrid) weight(at grid.Cell) float32 {
	if c := o.cell(at); c != nil {
		return c.weight
	}
	return 0
}

// erase takes away any evidence of an obstacle at a mark.
func (o *obstacleGrid) erase(m *mark) {
	if c := o.cell(m.cell); c != nil {
		c.weight, m.votes, m.hits, m.echo = min(c.weight, 0), 0, 0, arc{}
	}
}

// raise adds evidence of an obstacle at a point that was sensed from another. The cell's evidence is
// first lifted to floor. It returns the cell's mark, or nil if the evidence is still against an obstacle.
func (o *obstacleGrid) raise(p, from geom.Point, by, floor float32) *mark {
	at := grid.CellAt(p)
	c := o.cell(at)
	if c == nil {
		return nil
	}
	if c.weight = min(max(c.weight, floor)+by, maxEvidence); c.weight <= 0 {
		return nil
	}

	if c.mark == 0 {
		o.marks = append(o.marks, mark{cell: at, at: p, firstHit: o.now, nearest: grid.Far})
		c.mark = int32(len(o.marks))
	}
	m := &o.marks[c.mark-1]
	m.stamp = o.now
	m.hits++
	if p.Distance(from) < m.nearest {
		m.nearest, m.looking = p.Distance(from), p.Sub(from).Unit()
	}
	return m
}

// lower adds a sonar's evidence of free space to a row of cells, down to a floor.
//
// A smooth surface is heard only from about square on. So a mark is cleared in
// full only from the direction in which it was heard, or from much nearer, and
// hardly at all from the side.
func (o *obstacleGrid) lower(from grid.Cell, length int, sensor geom.Point, by, floor float32) {
	const (
		alike, aside = 0.95, 0.8 // the cosines of 18° and 37°
		minShare     = 0.01
	)

	_, cells := o.row(from, length)
	for i := range cells {
		c, drop := &cells[i], by
		if c.weight <= floor {
			continue
		}
		if c.weight > 0 {
			m := &o.marks[c.mark-1]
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
func (o *obstacleGrid) within(box geom.Box, least float32) func(func(*mark) bool) {
	return func(yield func(*mark) bool) {
		for i := range o.marks {
			if m := &o.marks[i]; box.Contains(m.at) && o.weight(m.cell) >= least && !yield(m) {
				return
			}
		}
	}
}

// anyEvidence is the least evidence that counts as any at all.
const anyEvidence = 1e-3

// justHit reports whether a mark was hit in the last moment.
func (o *obstacleGrid) justHit(m *mark) bool {
	const moment = 500 * time.Millisecond
	return o.now-m.stamp < moment
}
