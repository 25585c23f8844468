package building

import (
	"image"
	"iter"
	"math"
	"slices"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/model/site"
)

// The sizes by which furniture and doors are told on a map, in metres.
const (
	maxPiece           = 2.5 // the longest side of a piece
	minWidth           = 0.4 // of a piece against a wall; anything narrower may be the end of a wall
	minDepth, maxDepth = 0.25, 2.2
	minDoor, maxDoor   = 0.65, 1.4
)

// Survey finds the furniture and the doors on a site's map. Furniture is each small island in the free
// floor, and each block that stands out from a straight wall. A pillar looks the same, and counts too.
func Survey(s *site.Site) *Building {
	b := &Building{Site: s, furnished: s.Map, axis: wallDirection(s.Map), furniture: islands(s.Map)}
	b.bare = without(s.Map, b.furniture)

	for _, axis := range []geom.Point{b.axis, b.axis.Left()} {
		view := alignedWith(b.bare, axis)
		blocks := blocksAgainstWalls(view, b.bare)
		b.furniture = append(b.furniture, blocks...)
		b.bare = without(b.bare, blocks)
		b.doors = append(b.doors, doorways(view)...)
	}
	return b
}

// islands returns the small groups of cells that have free floor all round them and an occupied cell.
func islands(m *grid.Occupancy) (pieces []piece) {
	interior := image.Rect(1, 1, m.Width-1, m.Height-1)
	occupied := func(i int) bool { return m.Cells[i] == grid.Occupied }

	for cells := range components(m, func(i int) bool { return m.Cells[i] != grid.Free }) {
		span := spanOf(m, cells)
		small := float64(max(span.Dx(), span.Dy()))*m.Resolution <= maxPiece
		if small && span.In(interior) && slices.ContainsFunc(cells, occupied) {
			pieces = append(pieces, pieceOf(m, cells))
		}
	}
	return pieces
}

// wallDirection returns the direction, to a degree, in which and across which the most occupied cells
// line up.
func wallDirection(m *grid.Occupancy) (best geom.Point) {
	var points []geom.Point // in cells
	for i, state := range m.Cells {
		if state == grid.Occupied {
			points = append(points, geom.Point{X: float64(i % m.Width), Y: float64(i / m.Width)})
		}
	}

	reach, bestPairs := m.Width+m.Height, -1
	for degrees := range 90 {
		direction, pairs := geom.Direction(float64(degrees)*math.Pi/180), 0
		for _, axis := range []geom.Point{direction, direction.Left()} {
			counts := make([]int, reach+1) // of the points on each line, which is two cells wide
			for _, p := range points {
				line := int(p.Dot(axis)+float64(reach)) / 2
				pairs += counts[line]
				counts[line]++
			}
		}
		if pairs > bestPairs {
			best, bestPairs = direction, pairs
		}
	}
	return best.Turn(m.Origin.Heading())
}

// alignedWith resamples the explored part of a map so that its rows run along an axis.
func alignedWith(m *grid.Occupancy, axis geom.Point) *grid.Occupancy {
	frame, corners := geom.Pose{Yaw: axis.Angle()}, m.Explored().Outline()
	for i, corner := range corners {
		corners[i] = frame.ToLocal(corner)
	}

	view := covering(frame, geom.BoxAround(corners...), m.Resolution)
	step := axis.Unturn(m.Origin.Heading()) // in the map's cells
	for y := range view.Height {
		first := m.Locate(centreOf(view, 0, y))
		for x := range view.Width {
			at := first.Add(step.Scale(float64(x)))
			view.Cells[y*view.Width+x] = m.At(int(math.Floor(at.X)), int(math.Floor(at.Y)))
		}
	}
	return view
}

// runs yields each stretch of a row that is all free, or all not free, if its length is within the given
// metres and it does not reach the edge of the map.
func runs(m *grid.Occupancy, free bool, minLength, maxLength float64) iter.Seq[image.Rectangle] {
	return func(yield func(image.Rectangle) bool) {
		for y := range m.Height {
			first := 0
			for x := range m.Width {
				if (m.At(x, y) == grid.Free) == free {
					continue
				}
				length := float64(x-first) * m.Resolution
				if first > 0 && length >= minLength && length <= maxLength && !yield(image.Rect(first, y, x, y+1)) {
					return
				}
				first = x + 1
			}
		}
	}
}

// blocksAgainstWalls returns the blocks that have free floor on three sides, and on the fourth a wall that
// runs along the rows of the view. The pieces are made of the cells of the map that the view shows.
func blocksAgainstWalls(view, m *grid.Occupancy) (pieces []piece) {
	const margin = 0.15 // m round a block in which the floor and the wall are checked

	narrow := make([]bool, len(view.Cells))
	for run := range runs(view, false, minWidth, maxPiece) {
		grid.Fill(narrow[run.Min.Y*view.Width:][run.Min.X:run.Max.X], true)
	}

	gap := int(math.Ceil(margin / view.Resolution))
	for cells := range components(view, func(i int) bool { return narrow[i] }) {
		span := spanOf(view, cells)
		rowIs := func(y int, free bool) bool {
			for x := span.Min.X - gap; x < span.Max.X+gap; x++ {
				if (view.At(x, y) == grid.Free) != free {
					return false
				}
			}
			return true
		}
		facesUp := rowIs(span.Max.Y+gap, true) && (rowIs(span.Min.Y-1, false) || rowIs(span.Min.Y-2, false))
		facesDown := rowIs(span.Min.Y-1-gap, true) && (rowIs(span.Max.Y, false) || rowIs(span.Max.Y+1, false))
		depth := float64(span.Dy()) * view.Resolution
		if depth < minDepth || depth > maxDepth || !facesUp && !facesDown {
			continue
		}

		// The block takes one more cell on its three free sides, which resampling may have missed.
		span = span.Inset(-1)
		if facesUp {
			span.Min.Y++
		} else {
			span.Max.Y--
		}
		if solid := solidCellsUnder(span, view, m); len(solid) > 0 {
			pieces = append(pieces, pieceOf(m, solid))
		}
	}
	return pieces
}

// solidCellsUnder returns the cells of a map that are not free, and lie under a span of a view's cells.
func solidCellsUnder(span image.Rectangle, view, m *grid.Occupancy) (cells []int) {
	box := geom.BoxAround(view.Corner(span.Min.X, span.Min.Y), view.Corner(span.Max.X, span.Min.Y),
		view.Corner(span.Min.X, span.Max.Y), view.Corner(span.Max.X, span.Max.Y))
	for i, centre := range cellsNear(m, box) {
		at := view.Locate(centre)
		if m.Cells[i] != grid.Free && image.Pt(int(at.X), int(at.Y)).In(span) {
			cells = append(cells, i)
		}
	}
	return cells
}

// doorways returns the gaps of a door's width, along the rows of a view, that open out on both sides.
func doorways(view *grid.Occupancy) (doors []geom.Segment) {
	const (
		threshold = 0.5 // m before and after a door, where the floor must be wider
		widening  = 0.5 // m by which it must be wider
	)

	along := view.Origin.Heading()
	for run := range runs(view, true, minDoor, maxDoor) {
		left, right, y := run.Min.X-1, run.Max.X, run.Min.Y
		door := geom.Segment{From: centreOf(view, left, y), To: centreOf(view, right, y)}
		wide := door.Length() + widening
		opensOut := func(through geom.Point) bool {
			beyond := door.Middle().Add(through.Scale(threshold))
			return freeRun(view, door.Middle(), through, threshold) >= threshold &&
				freeRun(view, beyond, along, wide)+freeRun(view, beyond, along.Scale(-1), wide) >= wide
		}
		same := func(other geom.Segment) bool { return other.Middle().Distance(door.Middle()) < maxDoor }

		hasPosts := view.At(left, y) == grid.Occupied && view.At(right, y) == grid.Occupied
		if hasPosts && opensOut(along.Left()) && opensOut(along.Left().Scale(-1)) &&
			!slices.ContainsFunc(doors, same) {
			doors = append(doors, door)
		}
	}
	return doors
}
