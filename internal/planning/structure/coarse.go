package structure

import (
	"math"

	"github.com/milou-robot/milou/behaviour/fuzzy"
	"github.com/milou-robot/milou/internal/geom"
)

const (
	// CoarsePitch is the side of a cell of the coarse field, in metres.
	CoarsePitch = 2 * Pitch

	// CoarseReach is the furthest from a cell of the map that the coarse field may be read, in metres.
	CoarseReach = 9.0

	// CoarseMax is the value of the coarse field on a surface.
	CoarseMax = 5

	// border is the empty cells round the coarse field. It allows for reading eight cells at once.
	border = int(CoarseReach/CoarsePitch) + 10
)

// Coarse is a likelihood field of small whole numbers, for correlative scan matching.
type Coarse struct {
	Values        []uint8 // by row, from the bottom up
	Width, Height int

	origin geom.Point // the centre of the first cell
}

func newCoarse(m *Map) Coarse {
	const sure, none = 0.08, 0.38 // m from a surface

	c := Coarse{Width: (m.width+1)/2 + 2*border, Height: (m.height+1)/2 + 2*border}
	c.origin = m.first.Shift(-2*border, -2*border).Centre().Add(geom.Point{X: Pitch / 2, Y: Pitch / 2})
	c.Values = make([]uint8, c.Width*c.Height)
	for i, s := range m.surfaces {
		if s != NoSurface {
			value := &c.Values[(i/m.width/2+border)*c.Width+i%m.width/2+border]
			*value = max(*value, uint8(math.Round(CoarseMax*fuzzy.Falling(s.Distance(), sure, none))))
		}
	}
	return c
}

// Centre returns the middle of a cell.
func (c *Coarse) Centre(x, y int) geom.Point {
	return c.origin.Add(geom.Point{X: float64(x), Y: float64(y)}.Scale(CoarsePitch))
}

// Locate returns the cell of the map that is nearest to a point.
func (c *Coarse) Locate(p geom.Point) (x, y int) {
	at := p.Sub(c.origin).Scale(1 / CoarsePitch)
	return int(geom.Clamp(math.Round(at.X), float64(border), float64(c.Width-border-1))),
		int(geom.Clamp(math.Round(at.Y), float64(border), float64(c.Height-border-1)))
}
