package perceive

import (
	"math"
	"time"

	"github.com/milou-robot/milou/internal/fuzzy"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/grid"
)

const (
	// The local grid reaches so far from its centre, and is moved once the robot
	// has drifted so far from there, in metres.
	gridReach = 7.0
	gridDrift = 0.9

	// Evidence is counted in sonar hits.
	believed    = 1.5 // so one false echo is no obstacle, and two are
	mostFor     = 5
	mostAgainst = -3

	// fading is how much evidence is lost in a second. The firmest mark is
	// forgotten in 70 s, time enough to drive round what made it.
	fading = 0.05
)

// evidence is the local grid: what the sensors say that the map does not.
type evidence struct {
	grid.Window
	weights []float32 // above 0 for an obstacle, below 0 for free space
	hits    map[grid.Cell]hit

	now, fadedAt time.Duration
	spare        []float32
}

// hit is where in a cell an obstacle was last sensed, looking which way, and when.
type hit struct {
	at, looking geom.Point
	stamp       time.Duration
}

func newEvidence(now time.Duration, centre geom.Point) *evidence {
	window := grid.Around(centre, gridReach)
	return &evidence{
		Window:  window,
		weights: make([]float32, window.Len()),
		spare:   make([]float32, window.Len()),
		hits:    map[grid.Cell]hit{},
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
	clear(e.spare)
	for y := range moved.Height {
		if first, row := e.row(moved.First.Shift(0, y), moved.Width); len(row) > 0 {
			i, _ := moved.Index(first)
			copy(e.spare[i:], row)
		}
	}
	e.Window, e.weights, e.spare = moved, e.spare, e.weights
}

// age lets the evidence fade, once a second.
func (e *evidence) age() {
	if e.now-e.fadedAt < time.Second {
		return
	}
	faded := float32(fading * (e.now - e.fadedAt).Seconds())
	e.fadedAt = e.now

	for i, weight := range e.weights {
		switch {
		case weight > faded:
			e.weights[i] -= faded
		case weight < -faded:
			e.weights[i] += faded
		default:
			e.weights[i] = 0
		}
	}
	for cell := range e.hits {
		if e.weight(cell) <= 0 {
			delete(e.hits, cell)
		}
	}
}

// row returns the weights of so many cells from one, as far as the grid holds
// them, and the cell of the first.
func (e *evidence) row(from grid.Cell, length int) (grid.Cell, []float32) {
	end := min(from.X+length, e.First.X+e.Width)
	from.X = max(from.X, e.First.X)

	if i, ok := e.Index(from); ok && end > from.X {
		return from, e.weights[i : i+end-from.X]
	}
	return from, nil
}

func (e *evidence) weight(cell grid.Cell) float32 {
	if i, ok := e.Index(cell); ok {
		return e.weights[i]
	}
	return 0
}

func (e *evidence) set(cell grid.Cell, weight float32) {
	if i, ok := e.Index(cell); ok {
		e.weights[i] = weight
	}
}

// raise adds evidence of an obstacle at a point, counting from at least floor.
func (e *evidence) raise(p, looking geom.Point, by, floor float32) {
	cell := grid.CellAt(p)
	e.set(cell, min(max(e.weight(cell), floor)+by, mostFor))
	e.hits[cell] = hit{p, looking, e.now}
}

// lower adds a sonar's evidence of free space to a row of cells, down to a floor.
//
// A smooth surface is heard only from about square on. So a mark is cleared in
// full only from the direction in which it was heard, and hardly at all from
// the side.
func (e *evidence) lower(from grid.Cell, length int, looking geom.Point, by, floor float32) {
	const (
		alike, aside = 0.9, 0.6 // the cosines of 26° and 53°
		leastShare   = 0.03
	)

	first, weights := e.row(from, length)
	for i, weight := range weights {
		drop := by
		if weight > 0 {
			likeness := math.Abs(e.hits[first.Shift(i, 0)].looking.Dot(looking))
			drop *= float32(max(fuzzy.Rising(likeness, aside, alike), leastShare))
		}

		if weight-drop > floor {
			weights[i] = weight - drop
		} else if weight > floor {
			weights[i] = floor
		}
	}
}

// marks yields the cells of a window that have at least the given evidence of
// an obstacle, and where each was hit.
func (e *evidence) marks(window grid.Window, least float32) func(func(grid.Cell, geom.Point) bool) {
	return func(yield func(grid.Cell, geom.Point) bool) {
		for y := range window.Height {
			first, row := e.row(window.First.Shift(0, y), window.Width)
			for x, weight := range row {
				if weight >= least && !yield(first.Shift(x, 0), e.hits[first.Shift(x, 0)].at) {
					return
				}
			}
		}
	}
}

// trace is the least evidence that is any at all.
const trace = 1e-3

// justHit reports whether a cell was hit in the last moment.
func (e *evidence) justHit(cell grid.Cell) bool {
	const moment = 500 * time.Millisecond
	return e.now-e.hits[cell].stamp < moment
}
