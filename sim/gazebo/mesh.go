package gazebo

import (
	"encoding/binary"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
)

// triangle has the layout of a facet in a binary STL file.
type triangle struct {
	Normal  [3]float32
	Corners [3][3]float32
	_       uint16
}

// extrude returns a map's occupied cells as an STL mesh, or nil if there are none.
// Gazebo loads one mesh far faster than thousands of boxes. Faces that lie in a
// row are joined.
func extrude(m *grid.Occupancy) []byte {
	var mesh []triangle
	solid := func(x, y int) bool { return m.At(x, y) == grid.Occupied }

	for y := range m.Height + 1 {
		runs(m.Width, func(x int) bool { return solid(x, y) }, func(from, to int) {
			mesh = quad(mesh, [3]float32{0, 0, 1},
				top(m.Corner(from, y)), top(m.Corner(to, y)), top(m.Corner(to, y+1)), top(m.Corner(from, y+1)))
		})
		runs(m.Width, func(x int) bool { return solid(x, y) && !solid(x, y-1) }, func(from, to int) {
			mesh = side(mesh, m.Corner(from, y), m.Corner(to, y))
		})
		runs(m.Width, func(x int) bool { return !solid(x, y) && solid(x, y-1) }, func(from, to int) {
			mesh = side(mesh, m.Corner(to, y), m.Corner(from, y))
		})
	}
	for x := range m.Width + 1 {
		runs(m.Height, func(y int) bool { return solid(x, y) && !solid(x-1, y) }, func(from, to int) {
			mesh = side(mesh, m.Corner(x, to), m.Corner(x, from))
		})
		runs(m.Height, func(y int) bool { return !solid(x, y) && solid(x-1, y) }, func(from, to int) {
			mesh = side(mesh, m.Corner(x, from), m.Corner(x, to))
		})
	}
	if len(mesh) == 0 {
		return nil
	}

	file := binary.LittleEndian.AppendUint32(make([]byte, 80), uint32(len(mesh)))
	file, _ = binary.Append(file, binary.LittleEndian, mesh) // fixed sizes cannot fail
	return file
}

// runs calls take with the ends of each run of consecutive indices for which holds is true.
func runs(length int, holds func(int) bool, take func(from, to int)) {
	for from := 0; from < length; from++ {
		to := from
		for to < length && holds(to) {
			to++
		}
		if to > from {
			take(from, to)
			from = to
		}
	}
}

func top(p geom.Point) [3]float32 { return [3]float32{float32(p.X), float32(p.Y), wallHeight} }

func foot(p geom.Point) [3]float32 { return [3]float32{float32(p.X), float32(p.Y), 0} }

// side adds an upright face that has the solid on its left.
func side(mesh []triangle, from, to geom.Point) []triangle {
	outwards := from.Sub(to).Left().Unit()
	return quad(mesh, foot(outwards), foot(from), foot(to), top(to), top(from))
}

func quad(mesh []triangle, normal, a, b, c, d [3]float32) []triangle {
	return append(mesh,
		triangle{Normal: normal, Corners: [3][3]float32{a, b, c}},
		triangle{Normal: normal, Corners: [3][3]float32{a, c, d}})
}
