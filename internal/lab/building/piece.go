package building

import (
	"iter"
	"math"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
)

// piece is one piece of furniture where it stands.
type piece struct {
	middle  geom.Point
	shape   *grid.Occupancy // its occupied cells are the piece
	outline geom.Polygon    // nil for a piece that was found on a map
}

// newBox returns the piece that fills a box, which is given in a frame.
func newBox(frame geom.Pose, box geom.Box) piece {
	const pitch = 0.01 // m; fine enough that the shape agrees with the outline

	size := box.Size().Scale(1 / pitch)
	shape := filled(int(math.Round(size.X)), int(math.Round(size.Y)), grid.Occupied)
	shape.Resolution, shape.Origin = pitch, frame.Then(geom.Pose{Point: box.Min})

	p := piece{middle: frame.FromLocal(box.Min.Towards(box.Max, 0.5)), shape: shape}
	for _, corner := range box.Outline() {
		p.outline = append(p.outline, frame.FromLocal(corner))
	}
	return p
}

// pieceOf returns the piece that is made of some cells of a map.
func pieceOf(m *grid.Occupancy, cells []int) piece {
	span := spanOf(m, cells)
	shape := filled(span.Dx(), span.Dy(), grid.Free)
	shape.Resolution = m.Resolution
	shape.Origin = geom.Pose{Point: m.Corner(span.Min.X, span.Min.Y), Yaw: m.Origin.Yaw}

	var sum geom.Point
	for _, i := range cells {
		x, y := i%m.Width, i/m.Width
		shape.Cells[(y-span.Min.Y)*shape.Width+x-span.Min.X] = grid.Occupied
		sum = sum.Add(centreOf(m, x, y))
	}
	return piece{middle: sum.Scale(1 / float64(len(cells))), shape: shape}
}

// moved returns the piece after it has been shifted, and turned about its middle.
func (p piece) moved(shift geom.Point, turn float64) piece {
	to := geom.Pose{Point: p.middle.Add(shift), Yaw: turn}
	carry := func(point geom.Point) geom.Point { return to.FromLocal(point.Sub(p.middle)) }

	shape := *p.shape
	shape.Origin = geom.Pose{Point: carry(shape.Origin.Point), Yaw: shape.Origin.Yaw + turn}
	moved := piece{middle: to.Point, shape: &shape}
	for _, corner := range p.outline {
		moved.outline = append(moved.outline, carry(corner))
	}
	return moved
}

// cells yields the index and the centre of each cell of a floor that the piece covers.
func (p piece) cells(floor *grid.Occupancy) iter.Seq2[int, geom.Point] {
	return func(yield func(int, geom.Point) bool) {
		for i, centre := range cellsNear(floor, p.shape.Extent()) {
			if p.shape.StateAt(centre) == grid.Occupied && !yield(i, centre) {
				return
			}
		}
	}
}

func (p piece) paint(floor *grid.Occupancy) {
	for i := range p.cells(floor) {
		floor.Cells[i] = grid.Occupied
	}
}

// without returns a copy of a floor with some pieces taken away. Unknown cells that they hid become wall.
func without(floor *grid.Occupancy, pieces []piece) *grid.Occupancy {
	cleared := clone(floor)
	var freed []int
	for _, p := range pieces {
		for i := range p.cells(floor) {
			cleared.Cells[i] = grid.Free
			freed = append(freed, i)
		}
	}

	for _, i := range freed {
		for j := range neighbours(floor, i) {
			if cleared.Cells[j] == grid.Unknown {
				cleared.Cells[j] = grid.Occupied
			}
		}
	}
	return cleared
}

// sides returns the outlines of some pieces, as drawn walls.
func sides(pieces []piece) (walls []geom.Segment) {
	for _, p := range pieces {
		walls = append(walls, p.outline.Edges()...)
	}
	return walls
}
