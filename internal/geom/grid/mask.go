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
