// Package mapexport draws a site's map with the changes that a navigator has learned, and encodes it as a
// ROS map for people to review. It writes no file.
package mapexport

import (
	"math"
	"slices"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/msgs"
)

// Revision is a site's map with its walls drawn in and its changes applied.
type Revision struct {
	*grid.Occupancy

	// Gone counts the cells that have become free, and Added those that have become occupied.
	Gone, Added int
}

// Revise applies changes to a copy of a site's map. The unknown inside of furniture that is gone becomes
// free, and other unknown cells stay so. A site with no map gets a grid that is free within its bounds.
func Revise(s *site.Site, changes msgs.MapChanges) Revision {
	base := s.Map
	if base == nil {
		base = blankMap(s)
	}
	before, after := clone(base), clone(base)
	gone, added := newCellSet(changes.Gone, changes.CellSize), newCellSet(changes.Added, changes.CellSize)

	for i, state := range before.Cells {
		switch {
		case state != grid.Free && gone.holds(centreOf(before, i)):
			after.Cells[i] = grid.Free
		case state == grid.Free && added.holds(centreOf(before, i)):
			after.Cells[i] = grid.Occupied
		}
	}

	// A map that is coarser than the changes may have no centre of a cell in an added thing.
	for cell := range added.cells {
		i, inside := indexAt(before, added.centre(cell))
		if inside && before.Cells[i] == grid.Free {
			after.Cells[i] = grid.Occupied
		}
	}

	for _, wall := range s.Walls {
		part, onMap := before.Extent().Clip(wall)
		if !onMap {
			continue
		}
		for p := range part.Points(before.Resolution / 2) {
			if i, inside := indexAt(before, p); inside {
				before.Cells[i] = grid.Occupied
				if !gone.holds(p) && !gone.holds(centreOf(before, i)) {
					after.Cells[i] = grid.Occupied
				}
			}
		}
	}
	return compare(before, after)
}

func clone(m *grid.Occupancy) *grid.Occupancy {
	copied := *m
	copied.Cells = slices.Clone(m.Cells)
	return &copied
}

func compare(before, after *grid.Occupancy) Revision {
	revision := Revision{Occupancy: after}
	for i, state := range after.Cells {
		switch state {
		case before.Cells[i]:
		case grid.Occupied:
			revision.Added++
		default:
			revision.Gone++
		}
	}
	return revision
}

// blankMap returns the grid for a site with no map, which covers the bounds and the walls near them.
func blankMap(s *site.Site) *grid.Occupancy {
	const wallReach = 5.0 // m beyond the bounds

	corners := []geom.Point{s.Bounds.Min, s.Bounds.Max}
	for _, wall := range s.Walls {
		if part, near := s.Bounds.Grow(wallReach).Clip(wall); near {
			corners = append(corners, part.From, part.To)
		}
	}

	window := grid.Covering(geom.BoxAround(corners...).Grow(2 * grid.Pitch))
	origin := geom.Point{X: float64(window.First.X), Y: float64(window.First.Y)}.Scale(grid.Pitch)
	m := &grid.Occupancy{
		Width: window.Width, Height: window.Height, Resolution: grid.Pitch, Origin: geom.Pose{Point: origin},
		Cells: make([]grid.State, window.Len()),
	}
	for i, cell := range window.Cells {
		if s.Bounds.Contains(cell.Centre()) {
			m.Cells[i] = grid.Free
		}
	}
	return m
}

func centreOf(m *grid.Occupancy, index int) geom.Point {
	inCells := geom.Point{X: float64(index%m.Width) + 0.5, Y: float64(index/m.Width) + 0.5}
	return m.Origin.FromLocal(inCells.Scale(m.Resolution))
}

func indexAt(m *grid.Occupancy, p geom.Point) (index int, inside bool) {
	at := m.Locate(p)
	x, y := int(math.Floor(at.X)), int(math.Floor(at.Y))
	return y*m.Width + x, x >= 0 && y >= 0 && x < m.Width && y < m.Height
}

// cellSet is one of the lists of msgs.MapChanges.
type cellSet struct {
	cells map[[2]int32]bool
	size  float64 // m, the side of a cell
}

func newCellSet(indices []int32, size float64) cellSet {
	set := cellSet{map[[2]int32]bool{}, size}
	for i := 1; i < len(indices); i += 2 {
		set.cells[[2]int32{indices[i-1], indices[i]}] = true
	}
	return set
}

func (s cellSet) holds(p geom.Point) bool {
	return s.cells[[2]int32{int32(math.Floor(p.X / s.size)), int32(math.Floor(p.Y / s.size))}]
}

func (s cellSet) centre(cell [2]int32) geom.Point {
	return geom.Point{X: float64(cell[0]) + 0.5, Y: float64(cell[1]) + 0.5}.Scale(s.size)
}
