package grid

import (
	"math"
	"slices"

	"github.com/milou-robot/milou/internal/geom"
)

// Far is the clearance of a cell with no obstacle anywhere near, in metres.
const Far = 1000

// Clearance is a Euclidean distance transform: it holds the distance from each cell's centre to the
// nearest obstacle point. The points keep their exact positions, so a gap is measured much more finely
// than Pitch.
type Clearance struct {
	Window
	Metres []float32 // the distance of each cell, by its index in the window

	// Scratch space, kept for the next Measure.
	nearest []source // the nearest obstacle point of each cell
	sourced []span   // for each row, the columns outside which no cell has a source
}

// source is an obstacle point, in metres from the centre of the window's first cell.
type source struct{ x, y float32 }

type span struct{ first, end int }

// Measure fills in the clearance of a window from obstacle points. Points
// outside the window are ignored. It reuses the receiver's memory.
func (c *Clearance) Measure(window Window, points []geom.Point) {
	c.Overlay(&Clearance{}, window, points)
}

// Overlay is like Measure, but also counts the obstacles of a base clearance. Its work is in proportion
// to the area that is nearer to the new points than to the base's obstacles.
func (c *Clearance) Overlay(base *Clearance, window Window, points []geom.Point) {
	c.Window = window
	c.Metres = slices.Grow(c.Metres[:0], window.Len())[:window.Len()]
	c.nearest = slices.Grow(c.nearest[:0], window.Len())[:window.Len()]
	c.sourced = slices.Grow(c.sourced[:0], window.Height)[:window.Height]
	Fill(c.Metres, Far)
	Fill(c.nearest, source{-2 * Far, -2 * Far})
	Fill(c.sourced, span{first: window.Width})

	left := max(window.First.X, base.First.X)
	shared := min(window.First.X+window.Width, base.First.X+base.Width) - left
	for y := range c.Height {
		cell := Cell{left, window.First.Y + y}
		if from, ok := base.Index(cell); ok && shared > 0 {
			to, _ := c.Index(cell)
			copy(c.Metres[to:], base.Metres[from:][:shared])
		}
	}

	for _, p := range points {
		c.seed(p)
	}
	for y := range c.Height {
		c.propagate(y, max(y-1, 0))
	}
	for y := c.Height - 2; y >= 0; y-- {
		c.propagate(y, y+1)
	}
}

// Fill sets every element of a slice to a value. It copies, which is several times quicker than a loop.
func Fill[T any](all []T, value T) {
	for done := copy(all, []T{value}); done < len(all); done *= 2 {
		copy(all[done:], all[:done])
	}
}

// Trim frees the scratch space of a clearance that is not measured again.
func (c *Clearance) Trim() { c.nearest, c.sourced = nil, nil }

// row is one row of a clearance that is being measured.
type row struct {
	metres  []float32
	nearest []source
	y       float32
}

func (c *Clearance) row(y int) row {
	return row{c.Metres[y*c.Width:][:c.Width], c.nearest[y*c.Width:][:c.Width], float32(y) * Pitch}
}

// relax gives cell x a source, if the source is nearer than any obstacle that the cell has so far.
func (r *row) relax(x int, s source) (taken bool) {
	dx, dy := s.x-float32(x)*Pitch, s.y-r.y
	distance := float32(math.Sqrt(float64(dx*dx + dy*dy)))
	taken = distance < r.metres[x]
	if taken {
		r.metres[x], r.nearest[x] = distance, s
	}
	return taken
}

// seed gives an obstacle point to the four cells around it, where it is their nearest.
func (c *Clearance) seed(p geom.Point) {
	i, _, _, ok := c.Straddle(p)
	if !ok {
		return
	}

	x := i % c.Width
	from := p.Sub(c.First.Centre())
	for y := i / c.Width; y <= i/c.Width+1; y++ {
		r := c.row(y)
		s := source{float32(from.X), float32(from.Y)}
		r.relax(x, s)
		r.relax(x+1, s)
		c.sourced[y] = span{min(c.sourced[y].first, x), max(c.sourced[y].end, x+2)}
	}
}

// propagate passes sources into row y from the row next to it, and then along row y both ways
// (Danielsson's distance transform).
func (c *Clearance) propagate(y, from int) {
	r := c.row(y)
	sourced := c.sourced[y]
	other := c.row(from).nearest
	for x := c.sourced[from].first; x < c.sourced[from].end; x++ {
		if r.relax(x, other[x]) {
			sourced = span{min(sourced.first, x), max(sourced.end, x+1)}
		}
	}

	for x := sourced.first + 1; x <= sourced.end && x < c.Width; x++ {
		if s := r.nearest[x-1]; s != r.nearest[x] && r.relax(x, s) {
			sourced.end = max(sourced.end, x+1)
		}
	}
	for x := sourced.end - 2; x >= sourced.first-1 && x >= 0; x-- {
		if s := r.nearest[x+1]; s != r.nearest[x] && r.relax(x, s) {
			sourced.first = min(sourced.first, x)
		}
	}
	c.sourced[y] = sourced
}

// Of returns the clearance of a cell, which is 0 outside the window.
func (c *Clearance) Of(cell Cell) float64 {
	if i, ok := c.Index(cell); ok {
		return float64(c.Metres[i])
	}
	return 0
}

// At returns the clearance at a point, by bilinear interpolation. It is 0 outside the window.
func (c *Clearance) At(p geom.Point) float64 {
	i, x, y, ok := c.Straddle(p)
	if !ok {
		return 0
	}
	below, above := c.Metres[i:i+2], c.Metres[i+c.Width:i+c.Width+2]
	lower := below[0] + (below[1]-below[0])*float32(x)
	upper := above[0] + (above[1]-above[0])*float32(x)
	return float64(lower + (upper-lower)*float32(y))
}

// MinAt returns the minimum of At over the points of a footprint, when the robot is at a position and
// faces along a unit vector. It is the control cycle's innermost loop.
func (c *Clearance) MinAt(at, heading geom.Point, points []geom.Point) float64 {
	at, heading = at.Sub(c.First.Centre()).Scale(perMetre), heading.Scale(perMetre)
	least, metres, width := float32(Far), c.Metres, c.Width
	for _, p := range points {
		p = at.Add(p.Turn(heading))
		column, row := int(p.X), int(p.Y)
		if uint(column) >= uint(width-1) || uint(row) >= uint(c.Height-1) {
			return 0
		}

		x, y, i := float32(p.X-float64(column)), float32(p.Y-float64(row)), row*width+column
		below, above := metres[i:i+2], metres[i+width:i+width+2]
		lower, upper := below[0]+(below[1]-below[0])*x, above[0]+(above[1]-above[0])*x
		least = min(least, lower+(upper-lower)*y)
	}
	return float64(least)
}

// Run returns how many metres are free from a point along a unit vector, up to limit. The way is free
// while its clearance is at least keep. Run advances by sphere tracing.
func (c *Clearance) Run(from, direction geom.Point, keep, limit float64) float64 {
	for gone := 0.0; gone < limit; {
		spare := c.At(from.Add(direction.Scale(gone))) - keep
		if spare < 0 {
			return gone
		}
		gone += max(spare, Pitch/2)
	}
	return limit
}

// Sees reports whether no obstacle lies on the line between two points.
func (c *Clearance) Sees(from, to geom.Point) bool {
	length := from.Distance(to)
	return c.Run(from, to.Sub(from).Unit(), Pitch, length) >= length
}
