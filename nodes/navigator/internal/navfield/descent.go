package navfield

import (
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
)

// Spacing is the distance between the points of a descent, in metres.
const Spacing = grid.Pitch

// maxPoints bounds a descent.
const maxPoints = 160

// Descent is the path down the field from the robot, by gradient descent.
type Descent struct {
	// Points start at the robot. They are valid until the next descent. There
	// are none if the field does not reach the robot.
	Points []geom.Point

	// Pinched is set if the robot fits no path down. The points then lead through the least
	// blocked spot, and Pinch is the index at which the path gets too tight.
	Pinched bool
	Pinch   int
}

// Length returns about how long the way is, in metres.
func (d Descent) Length() float64 { return float64(len(d.Points)) * Spacing }

// Open returns the points up to where the path gets too tight.
func (d Descent) Open() []geom.Point {
	if d.Pinched {
		return d.Points[:d.Pinch+1]
	}
	return d.Points
}

// Ahead returns the point at a distance down the path, or the path's end.
func (d Descent) Ahead(metres float64) geom.Point {
	return d.Points[min(int(metres/Spacing), len(d.Points)-1)]
}

// Passes reports whether the way comes within about a distance of a point.
func (d Descent) Passes(p geom.Point, within float64) bool {
	for i := 0; i < len(d.Points); i++ {
		spare := d.Points[i].Distance(p) - within
		if spare < 0 {
			return true
		}
		i += int(spare / Spacing)
	}
	return false
}

// Descend follows the field downhill from a point.
func (f *Field) Descend(from geom.Point) Descent {
	start, ok := f.nearest(from, func(i int) bool { return f.cells[i].access != 0 && !f.cells[i].tight })
	if !ok {
		if start, ok = f.nearest(from, func(i int) bool { return f.cells[i].access != 0 }); !ok {
			return Descent{}
		}
	}

	d := Descent{Pinched: f.cells[start].access == squeezed}
	f.path = append(f.path[:0], from)
	at, i := from, start

	if centre := f.Clearance.Cell(start).Centre(); grid.CellAt(from) != f.Clearance.Cell(start) {
		for at.Distance(centre) > Spacing {
			at = at.Add(centre.Sub(at).Unit().Scale(Spacing))
			f.path = append(f.path, at)
		}
		at = centre
	}

	for len(f.path) < maxPoints {
		if at, i, ok = f.stepDown(at, i); !ok {
			break
		}
		if f.cells[i].tight && d.Pinch == 0 {
			d.Pinch = len(f.path)
		}
		f.path = append(f.path, at)
	}

	// The cells end near the target, and a tight goal needs the target itself.
	if last := len(f.path) - 1; f.target != nil && f.path[last].Distance(*f.target) < 2*Spacing {
		f.path = append(f.path[:max(last, 1)], *f.target)
	}

	if d.Pinch == 0 || d.Pinch >= len(f.path) {
		d.Pinch = len(f.path) - 1
	}
	d.Points = f.path
	return d
}

// stepDown moves one step along the slope. If that does not lead lower, as on
// a ridge or in a gap one cell wide, it moves to the lowest neighbouring cell.
func (f *Field) stepDown(at geom.Point, i int) (geom.Point, int, bool) {
	here := f.cells[i]

	next := at.Add(f.slope(at, here.access).Scale(Spacing))
	j, ok := f.Clearance.Index(grid.CellAt(next))
	if ok && f.settled(j, here.access) < here.cost {
		return next, j, true
	}

	lowest, width := i, f.Clearance.Width
	for _, k := range [8]int{
		i - 1, i + 1, i - width, i + width, i - width - 1, i - width + 1, i + width - 1, i + width + 1,
	} {
		if f.settled(k, here.access) < f.cells[lowest].cost {
			lowest = k
		}
	}
	if j == i && next != at && lowest != i {
		return next, i, true // a diagonal step can stay within a cell
	}
	return f.Clearance.Cell(lowest).Centre(), lowest, lowest != i
}

// slope interpolates the unit direction downhill at a point.
func (f *Field) slope(p geom.Point, worst access) geom.Point {
	i, x, y, ok := f.Clearance.Straddle(p)
	if !ok {
		return geom.Point{}
	}

	width := f.Clearance.Width
	lower := f.downhill(i, worst).Towards(f.downhill(i+1, worst), x)
	upper := f.downhill(i+width, worst).Towards(f.downhill(i+width+1, worst), x)
	return lower.Towards(upper, y).Unit()
}

// downhill returns the direction from which the cost reached a cell.
func (f *Field) downhill(i int, worst access) geom.Point {
	cost := f.settled(i, worst)
	if cost == infinity {
		return geom.Point{}
	}

	fall := func(back, forth int) float64 {
		behind, ahead := f.settled(back, worst), f.settled(forth, worst)
		if behind < ahead {
			return -float64(max(cost-behind, 0))
		}
		return float64(max(cost-ahead, 0))
	}
	width := f.Clearance.Width
	return geom.Point{X: fall(i-1, i+1), Y: fall(i-width, i+width)}.Unit()
}
