package building

import (
	"image"
	"iter"
	"math"
	"slices"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
)

// filled returns a raster with every cell in one state. The caller sets its resolution and origin.
func filled(width, height int, state grid.State) *grid.Occupancy {
	m := &grid.Occupancy{Width: width, Height: height, Cells: make([]grid.State, width*height)}
	grid.Fill(m.Cells, state)
	return m
}

// covering returns a raster of free cells over a box, which is given in a frame.
func covering(frame geom.Pose, box geom.Box, resolution float64) *grid.Occupancy {
	size := box.Size().Scale(1 / resolution)
	m := filled(int(math.Ceil(size.X)), int(math.Ceil(size.Y)), grid.Free)
	m.Resolution, m.Origin = resolution, frame.Then(geom.Pose{Point: box.Min})
	return m
}

func clone(m *grid.Occupancy) *grid.Occupancy {
	copied := *m
	copied.Cells = slices.Clone(m.Cells)
	return &copied
}

func centreOf(m *grid.Occupancy, x, y int) geom.Point {
	return m.Origin.FromLocal(geom.Point{X: float64(x) + 0.5, Y: float64(y) + 0.5}.Scale(m.Resolution))
}

// cellsNear yields the index and the centre of each cell in a box, and of some cells round it.
func cellsNear(m *grid.Occupancy, box geom.Box) iter.Seq2[int, geom.Point] {
	corners := box.Outline()
	for i, corner := range corners {
		corners[i] = m.Locate(corner)
	}
	span := geom.BoxAround(corners...)

	return func(yield func(int, geom.Point) bool) {
		for y := max(int(span.Min.Y), 0); y <= min(int(span.Max.Y), m.Height-1); y++ {
			for x := max(int(span.Min.X), 0); x <= min(int(span.Max.X), m.Width-1); x++ {
				if !yield(y*m.Width+x, centreOf(m, x, y)) {
					return
				}
			}
		}
	}
}

// neighbours yields the indices of the up to eight cells that touch a cell.
func neighbours(m *grid.Occupancy, i int) iter.Seq[int] {
	return func(yield func(int) bool) {
		column, row := i%m.Width, i/m.Width
		for y := max(row-1, 0); y <= min(row+1, m.Height-1); y++ {
			for x := max(column-1, 0); x <= min(column+1, m.Width-1); x++ {
				if j := y*m.Width + x; j != i && !yield(j) {
					return
				}
			}
		}
	}
}

// components yields the cells of each connected group of the cells that belong.
func components(m *grid.Occupancy, belongs func(i int) bool) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		seen := make([]bool, len(m.Cells))
		for first := range seen {
			if seen[first] || !belongs(first) {
				continue
			}

			cells := []int{first}
			seen[first] = true
			for next := 0; next < len(cells); next++ {
				for j := range neighbours(m, cells[next]) {
					if !seen[j] && belongs(j) {
						seen[j] = true
						cells = append(cells, j)
					}
				}
			}
			if !yield(cells) {
				return
			}
		}
	}
}

// spanOf returns the columns and rows that hold some cells.
func spanOf(m *grid.Occupancy, cells []int) (span image.Rectangle) {
	for _, i := range cells {
		x, y := i%m.Width, i/m.Width
		span = span.Union(image.Rect(x, y, x+1, y+1))
	}
	return span
}

// freeRun returns how many metres are free from a point along a unit vector, up to limit.
func freeRun(m *grid.Occupancy, from, direction geom.Point, limit float64) float64 {
	for gone := 0.0; gone < limit; gone += m.Resolution / 2 {
		if m.StateAt(from.Add(direction.Scale(gone))) != grid.Free {
			return gone
		}
	}
	return limit
}

func paintWall(m *grid.Occupancy, wall geom.Segment) {
	half := max(wallThickness/2, m.Resolution/math.Sqrt2) // a thinner wall would have gaps
	for i, centre := range cellsNear(m, geom.BoxAround(wall.From, wall.To).Grow(half)) {
		if wall.Distance(centre) <= half {
			m.Cells[i] = grid.Occupied
		}
	}
}
