package grid

import (
	"math"

	"github.com/milou-robot/milou/internal/geom"
)

// Full is the highest value of a mask.
const Full = 100

// Mask is a map in which each cell has a value from 0 to Full, as in a mask for Nav2's costmap filters.
type Mask struct {
	*Occupancy
	Values []uint8 // the value of each cell; 0 where the map says "unknown"
}

// ValueAt returns the value under a point in the world. Beyond the edge it is 0.
func (m *Mask) ValueAt(p geom.Point) int {
	cell := m.Locate(p)
	if !(cell.X >= 0 && cell.Y >= 0 && cell.X < float64(m.Width) && cell.Y < float64(m.Height)) {
		return 0
	}
	return int(m.Values[int(math.Floor(cell.Y))*m.Width+int(math.Floor(cell.X))])
}

// NewMask returns a mask of some values, laid out as a grid is. The grid's own cells are replaced.
func NewMask(layout Occupancy, values []uint8) *Mask {
	layout.Cells = make([]State, len(values))
	for i, value := range values {
		layout.Cells[i] = Free
		if value == Full {
			layout.Cells[i] = Occupied
		}
	}
	return &Mask{&layout, values}
}

// Union returns a mask that has the higher of two masks' values everywhere. The other may be nil.
func (m *Mask) Union(other *Mask) (*Mask, error) {
	if other == nil {
		return m, nil
	}
	a, b := m.Extent(), other.Extent()
	box := geom.BoxAround(a.Min, a.Max, b.Min, b.Max)
	if err := CheckExtent(box); err != nil {
		return nil, err
	}

	window := Covering(box)
	values := make([]uint8, window.Len())
	for i, cell := range window.Cells {
		values[i] = uint8(max(m.ValueAt(cell.Centre()), other.ValueAt(cell.Centre())))
	}
	corner := geom.Point{X: float64(window.First.X), Y: float64(window.First.Y)}.Scale(Pitch)
	return NewMask(Occupancy{
		Width: window.Width, Height: window.Height, Resolution: Pitch, Origin: geom.Pose{Point: corner},
	}, values), nil
}
