package grid

import (
	"math"
	"slices"

	"github.com/milou-robot/milou/internal/geom"
)

// Far is the clearance of a cell with no obstacle anywhere near, in metres.
const Far = 1000

// Clearance holds the distance from each cell's centre to the nearest of a set
// of points. The points keep their exact positions, so a gap is measured much
// more finely than Pitch.
type Clearance struct {
	Window
	Metres []float32

	nearest []offset // scratch space, kept for the next Measure
}

// offset leads from a cell's centre to its nearest point, in cells.
type offset struct{ x, y float32 }

func (o offset) length2() float32 { return o.x*o.x + o.y*o.y }

// Measure fills in the clearance of a window from obstacle points. Points
// outside the window are ignored. It reuses the receiver's memory.
func (c *Clearance) Measure(window Window, points []geom.Point) {
	c.Window = window
	c.Metres = slices.Grow(c.Metres[:0], window.Len())[:window.Len()]
	c.nearest = slices.Grow(c.nearest[:0], window.Len())[:window.Len()]
	for i := range c.nearest {
		c.nearest[i] = offset{Far / Pitch, Far / Pitch}
	}

	for _, p := range points {
		c.plant(p)
	}
	for y := range c.Height {
		c.spread(y, -1)
	}
	for y := c.Height - 1; y >= 0; y-- {
		c.spread(y, +1)
	}

	for i, o := range c.nearest {
		c.Metres[i] = float32(math.Sqrt(float64(o.length2())) * Pitch)
	}
}

// Trim frees the scratch space of a clearance that is not measured again.
func (c *Clearance) Trim() { c.nearest = nil }

// plant offers a point to the four cells around it.
func (c *Clearance) plant(p geom.Point) {
	i, shareX, shareY, ok := c.Straddle(p)
	if !ok {
		return
	}
	x, y := float32(shareX), float32(shareY)
	keepNearer(&c.nearest[i], offset{x, y})
	keepNearer(&c.nearest[i+1], offset{x - 1, y})
	keepNearer(&c.nearest[i+c.Width], offset{x, y - 1})
	keepNearer(&c.nearest[i+c.Width+1], offset{x - 1, y - 1})
}

// spread passes nearest points into row y from the row dy away, and then
// along the row both ways (Danielsson's method).
func (c *Clearance) spread(y, dy int) {
	row := c.nearest[y*c.Width:][:c.Width]
	if from := y + dy; from >= 0 && from < c.Height {
		for x, o := range c.nearest[from*c.Width:][:c.Width] {
			keepNearer(&row[x], offset{o.x, o.y + float32(dy)})
		}
	}
	for x := 1; x < len(row); x++ {
		keepNearer(&row[x], offset{row[x-1].x - 1, row[x-1].y})
	}
	for x := len(row) - 2; x >= 0; x-- {
		keepNearer(&row[x], offset{row[x+1].x + 1, row[x+1].y})
	}
}

func keepNearer(kept *offset, other offset) {
	if other.length2() < kept.length2() {
		*kept = other
	}
}

// Of returns the clearance of a cell, which is 0 outside the window.
func (c *Clearance) Of(cell Cell) float64 {
	if i, ok := c.Index(cell); ok {
		return float64(c.Metres[i])
	}
	return 0
}

// At interpolates the clearance at a point. It is 0 outside the window.
func (c *Clearance) At(p geom.Point) float64 {
	i, x, y, ok := c.Straddle(p)
	if !ok {
		return 0
	}
	lower := float64(c.Metres[i])*(1-x) + float64(c.Metres[i+1])*x
	upper := float64(c.Metres[i+c.Width])*(1-x) + float64(c.Metres[i+c.Width+1])*x
	return lower*(1-y) + upper*y
}

// Run returns how far one can go from a point in a direction, up to limit,
// while keeping the given clearance.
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
