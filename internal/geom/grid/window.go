package grid

import (
	"math"

	"github.com/milou-robot/milou/internal/geom"
)

// Pitch is the resolution of every window: the side of a cell, in metres. It is fine enough for a doorway
// with a hand's width to spare, and most maps are saved at it.
const Pitch = 0.05

// perMetre is the number of cells in a metre. Multiplying by it saves a division.
const perMetre = 1 / Pitch

// Cell names one square of the endless lattice that all windows share.
type Cell struct{ X, Y int }

// CellAt returns the cell under a point.
func CellAt(p geom.Point) Cell {
	return Cell{int(math.Floor(p.X * perMetre)), int(math.Floor(p.Y * perMetre))}
}

// Centre returns the middle of the cell.
func (c Cell) Centre() geom.Point {
	return geom.Point{X: (float64(c.X) + 0.5) * Pitch, Y: (float64(c.Y) + 0.5) * Pitch}
}

// Shift returns the cell that lies dx to the right and dy up.
func (c Cell) Shift(dx, dy int) Cell { return Cell{c.X + dx, c.Y + dy} }

// Window is a rectangle of cells, indexed row by row from the bottom up.
type Window struct {
	First         Cell
	Width, Height int
}

// Covering returns the smallest window that holds a box.
func Covering(box geom.Box) Window {
	first, last := CellAt(box.Min), CellAt(box.Max)
	return Window{first, last.X - first.X + 1, last.Y - first.Y + 1}
}

// Around returns the square window that extends reach metres each way from a point. Its size depends on
// the reach alone.
func Around(centre geom.Point, reach float64) Window {
	half := int(math.Ceil(reach / Pitch))
	return Window{CellAt(centre).Shift(-half, -half), 2*half + 1, 2*half + 1}
}

// Len returns the number of cells.
func (w Window) Len() int { return w.Width * w.Height }

// Index returns a cell's index, and whether the window holds the cell.
func (w Window) Index(c Cell) (int, bool) {
	x, y := c.X-w.First.X, c.Y-w.First.Y
	return y*w.Width + x, x >= 0 && y >= 0 && x < w.Width && y < w.Height
}

// Cell returns the cell that has an index.
func (w Window) Cell(index int) Cell { return w.First.Shift(index%w.Width, index/w.Width) }

// Cells yields every cell in the order of its index.
func (w Window) Cells(yield func(int, Cell) bool) {
	for y := range w.Height {
		for x := range w.Width {
			if !yield(y*w.Width+x, w.First.Shift(x, y)) {
				return
			}
		}
	}
}

// Box returns the box around the centres of the cells.
func (w Window) Box() geom.Box {
	return geom.Box{Min: w.First.Centre(), Max: w.First.Shift(w.Width-1, w.Height-1).Centre()}
}

// Straddle finds the four cell centres around a point, for bilinear interpolation. It returns the index
// of the lower left cell, and the shares of the way from there to the next centre in x and in y.
func (w *Window) Straddle(p geom.Point) (index int, shareX, shareY float64, ok bool) {
	x := p.X*perMetre - 0.5 - float64(w.First.X)
	y := p.Y*perMetre - 0.5 - float64(w.First.Y)
	if x >= 0 && y >= 0 && x < float64(w.Width-1) && y < float64(w.Height-1) {
		column, row := int(x), int(y)
		return row*w.Width + column, x - float64(column), y - float64(row), true
	}
	return 0, 0, 0, false
}
