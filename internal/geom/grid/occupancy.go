// Package grid holds the rasters that Milou computes on: occupancy maps,
// windows of square cells, and the distance to the nearest obstacle. It knows
// no robot and no file format.
package grid

import (
	"math"

	"github.com/milou-robot/milou/internal/geom"
)

// State is what a map says of one cell.
type State uint8

// The states of a cell.
const (
	Unknown State = iota
	Free
	Occupied
)

// Occupancy is an occupancy grid, laid out as nav_msgs/OccupancyGrid is: rows from the bottom up, with
// the outer corner of the first cell at Origin, which may be rotated.
type Occupancy struct {
	Width, Height int
	Resolution    float64 // m, the side of a cell
	Origin        geom.Pose
	Cells         []State
}

// At returns the state of a cell. Beyond the edge all is unknown.
func (o *Occupancy) At(x, y int) State {
	if x < 0 || y < 0 || x >= o.Width || y >= o.Height {
		return Unknown
	}
	return o.Cells[y*o.Width+x]
}

// Locate converts a point in the world to units of cells.
func (o *Occupancy) Locate(p geom.Point) geom.Point {
	return o.Origin.ToLocal(p).Scale(1 / o.Resolution)
}

// Corner returns where the lowest corner of a cell is in the world.
func (o *Occupancy) Corner(x, y int) geom.Point {
	return o.Origin.FromLocal(geom.Point{X: float64(x), Y: float64(y)}.Scale(o.Resolution))
}

// StateAt returns the state of the cell under a point in the world.
func (o *Occupancy) StateAt(p geom.Point) State {
	cell := o.Locate(p)
	return o.At(int(math.Floor(cell.X)), int(math.Floor(cell.Y)))
}

// Extent returns the box around the whole map.
func (o *Occupancy) Extent() geom.Box { return o.boxAround(0, 0, o.Width, o.Height) }

// Explored returns the box around the cells that are not unknown. SLAM tools
// save maps with wide unknown borders.
func (o *Occupancy) Explored() geom.Box {
	left, bottom, right, top := o.Width, o.Height, 0, 0
	for y := range o.Height {
		for x := range o.Width {
			if o.At(x, y) != Unknown {
				left, right = min(left, x), max(right, x+1)
				bottom, top = min(bottom, y), max(top, y+1)
			}
		}
	}
	return o.boxAround(left, bottom, right, top)
}

func (o *Occupancy) boxAround(left, bottom, right, top int) geom.Box {
	return geom.BoxAround(
		o.Corner(left, bottom), o.Corner(right, bottom),
		o.Corner(left, top), o.Corner(right, top))
}

// Count returns how many cells are in the given state.
func (o *Occupancy) Count(state State) int {
	count := 0
	for _, cell := range o.Cells {
		if cell == state {
			count++
		}
	}
	return count
}

// Boundary returns points along the boundary of the cells that are in a state, at most spacing metres apart.
func (o *Occupancy) Boundary(of State, spacing float64) []geom.Point {
	var points []geom.Point
	addBetween := func(from, to geom.Point) {
		pieces := math.Ceil(o.Resolution/spacing - 0.1)
		for i := 1.0; i < pieces; i++ {
			points = append(points, from.Towards(to, i/pieces))
		}
	}

	for y := range o.Height + 1 {
		for x := range o.Width + 1 {
			here := o.At(x, y) == of
			left := o.At(x-1, y) == of
			below := o.At(x, y-1) == of
			across := o.At(x-1, y-1) == of
			if [3]bool{left, below, across} == [3]bool{here, here, here} {
				continue
			}

			corner := o.Corner(x, y)
			points = append(points, corner)
			if here != left {
				addBetween(corner, o.Corner(x, y+1))
			}
			if here != below {
				addBetween(corner, o.Corner(x+1, y))
			}
		}
	}
	return points
}

// Holding returns the grid itself if it holds some points. Otherwise it returns a copy that has been widened
// to hold them, with unknown cells.
func (o *Occupancy) Holding(points []geom.Point) *Occupancy {
	left, bottom, right, top := 0, 0, o.Width, o.Height
	for _, p := range points {
		at := o.Locate(p)
		left, bottom = min(left, int(math.Floor(at.X))), min(bottom, int(math.Floor(at.Y)))
		right, top = max(right, int(math.Ceil(at.X))), max(top, int(math.Ceil(at.Y)))
	}
	if right-left == o.Width && top-bottom == o.Height {
		return o
	}

	wider := &Occupancy{Width: right - left, Height: top - bottom, Resolution: o.Resolution, Origin: o.Origin}
	wider.Origin.Point = o.Corner(left, bottom)
	for y := bottom; y < top; y++ {
		for x := left; x < right; x++ {
			wider.Cells = append(wider.Cells, o.At(x, y))
		}
	}
	return wider
}
