package perceive

import (
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/grid"
)

const (
	// side is the width of the local grid in cells: 12.8 m.
	side = 256

	// Evidence is counted in sonar hits.
	believed    = 1.5 // so one false echo is no obstacle, and two are
	mostFor     = 5
	mostAgainst = -3

	// fading is how much evidence is lost in a second. The firmest mark is
	// forgotten in 35 s, time enough to drive round what made it.
	fading = 0.1
)

// evidence is the local grid: what the sensors say that the map does not. It
// wraps round like a torus, so it follows the robot without moving any data.
type evidence struct {
	cells [side * side]mark
	now   float32 // s since epoch
	epoch time.Duration
}

type mark struct {
	x, y   int32   // the cell that this holds at present
	weight float32 // above 0 for an obstacle, below 0 for free space
	stamp  float32 // when weight was set
	hit    float32 // when it was last hit
	dx, dy float32 // where, from the cell's centre
}

func (e *evidence) setTime(now time.Duration) { e.now = float32((now - e.epoch).Seconds()) }

func (e *evidence) slot(cell grid.Cell) *mark {
	return &e.cells[(cell.Y&(side-1))*side+cell.X&(side-1)]
}

// weight returns a cell's evidence as it has faded by now.
func (e *evidence) weight(cell grid.Cell) float32 {
	m := e.slot(cell)
	if m.x != int32(cell.X) || m.y != int32(cell.Y) {
		return 0
	}

	faded := fading * (e.now - m.stamp)
	switch {
	case m.weight > faded:
		return m.weight - faded
	case m.weight < -faded:
		return m.weight + faded
	default:
		return 0
	}
}

func (e *evidence) set(cell grid.Cell, weight float32) *mark {
	m := e.slot(cell)
	m.x, m.y, m.weight, m.stamp = int32(cell.X), int32(cell.Y), weight, e.now
	return m
}

// raise adds evidence of an obstacle at a point.
func (e *evidence) raise(p geom.Point, by float32) {
	cell := grid.CellAt(p)
	m := e.set(cell, min(e.weight(cell)+by, mostFor))

	off := p.Sub(cell.Centre())
	m.hit, m.dx, m.dy = e.now, float32(off.X), float32(off.Y)
}

// lower adds evidence of free space, down to a floor.
func (e *evidence) lower(cell grid.Cell, by, floor float32) {
	if weight := e.weight(cell); weight > floor {
		if weight -= by; weight < floor {
			weight = floor
		}
		e.set(cell, weight)
	}
}

func (e *evidence) occupied(cell grid.Cell) bool {
	return e.slot(cell).weight >= believed && e.weight(cell) >= believed
}

// point returns where an occupied cell was last hit.
func (e *evidence) point(cell grid.Cell) geom.Point {
	m := e.slot(cell)
	return cell.Centre().Add(geom.Point{X: float64(m.dx), Y: float64(m.dy)})
}

// justHit reports whether an occupied cell was hit in the last moment.
func (e *evidence) justHit(cell grid.Cell) bool {
	const moment = 0.5 // s
	return e.now-e.slot(cell).hit < moment
}
