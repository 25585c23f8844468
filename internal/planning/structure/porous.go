package structure

import (
	"math"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
)

// markPorous finds the surfaces of a map that have gaps at or beside them, as a railing or a faint wall has.
// A reading that passes through one of those contradicts nothing.
func (m *Map) markPorous(o *grid.Occupancy, own []Surface) {
	const aside, depth = 2, 5 // halves of a cell of the structure

	heading := o.Origin.Heading()
	toMap := func(v geom.Point) geom.Point { return v.Unturn(heading).Scale(1 / o.Resolution) }
	pieces := max(1, int(math.Ceil(Pitch/o.Resolution)))

	for i, kind := range m.kinds {
		if kind < Fixed || !own[i].IsWall() {
			continue
		}
		centre := toMap(m.Cell(i).Centre().Sub(o.Origin.Point))
		across := toMap(own[i].Normal().Scale(Pitch / 2))
		for k := -aside; k <= aside && !own[i].porous; k++ {
			line, blocked := centre.Add(across.Left().Scale(float64(k))), false
			for step := -depth * pieces; step <= depth*pieces && !blocked; step++ {
				at := line.Add(across.Scale(float64(step) / float64(pieces)))
				blocked = o.At(int(math.Floor(at.X)), int(math.Floor(at.Y))) == grid.Occupied
			}
			own[i].porous = !blocked
		}
	}
}
