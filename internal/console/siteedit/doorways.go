package siteedit

import (
	"cmp"
	"math"
	"slices"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
)

// A doorway's dimensions, in metres.
const (
	minWidth, maxWidth = 0.6, 1.9

	// Before and behind a doorway, the floor must widen by widening on each side, within depth.
	widening, depth = 0.15, 1.0

	// wallLength is how far a wall must go on from a door post. It rules out the legs of furniture.
	wallLength = 0.5

	// wallClearance is the clearance below which a point counts as on a wall.
	wallClearance = 0.06
)

// maxDoorways is the most doorways that are suggested.
const maxDoorways = 500

// doorways returns the gaps in walls where the floor narrows and widens again, each from post to post.
func (s *survey) doorways() (doorways []geom.Segment) {
	var found []geom.Segment
	for i, cell := range s.clearance.Cells {
		half := float64(s.clearance.Metres[i])
		if half < minWidth/2 || half > maxWidth/2 || !s.onRidge(cell) {
			continue
		}
		if gap, is := s.gapAt(cell.Centre()); is && s.widens(gap, 1) && s.widens(gap, -1) && s.inWall(gap) {
			found = append(found, gap)
		}
	}

	slices.SortStableFunc(found, func(a, b geom.Segment) int { return cmp.Compare(a.Length(), b.Length()) })
	var tried []geom.Segment
	for _, gap := range found {
		near := func(others []geom.Segment, apart float64) bool {
			return slices.ContainsFunc(others, func(other geom.Segment) bool {
				return other.Distance(gap.Middle()) < apart
			})
		}
		if len(doorways) == maxDoorways || near(tried, minWidth/2) || near(doorways, depth) {
			continue
		}
		tried = append(tried, gap)
		if s.opensOnRoom(gap, 1) && s.opensOnRoom(gap, -1) {
			doorways = append(doorways, centred(gap, found))
		}
	}
	return doorways
}

// centred moves a gap in a thick wall to the middle of the wall.
func centred(gap geom.Segment, found []geom.Segment) geom.Segment {
	across := gap.Along().Left()
	var low, high float64
	for _, other := range found {
		apart := other.Middle().Sub(gap.Middle())
		if apart.Length() < wallLength && other.Length() < gap.Length()+grid.Pitch/2 {
			low, high = min(low, apart.Dot(across)), max(high, apart.Dot(across))
		}
	}
	shift := across.Scale((low + high) / 2)
	return geom.Segment{From: gap.From.Add(shift), To: gap.To.Add(shift)}
}

// opensOnRoom flood-fills one side of a gap. It reports whether that side has a room's worth of floor,
// and no short way round to the other side. A gap between pieces of furniture has such a way.
func (s *survey) opensOnRoom(gap geom.Segment, side float64) bool {
	const (
		stride   = 2    // cells
		passable = 0.22 // m of clearance
		radius   = 4.0  // m, within which a way round is short
		minRoom  = 2.5  // m²
	)

	beside := func(side float64) grid.Cell {
		cell := grid.CellAt(gap.Middle().Add(gap.Along().Left().Scale(side * minWidth / 2)))
		return grid.Cell{X: cell.X &^ 1, Y: cell.Y &^ 1}
	}
	queue := []grid.Cell{beside(side)}
	seen := map[grid.Cell]bool{beside(side): true}
	roomiest := 0.0
	for i := 0; i < len(queue); i++ {
		roomiest = max(roomiest, s.clearance.Of(queue[i]))
		for _, step := range neighbours {
			next := queue[i].Shift(stride*step[0], stride*step[1])
			if at := next.Centre(); !seen[next] && s.clearance.Of(next) >= passable &&
				at.Distance(gap.Middle()) < radius && gap.Distance(at) > stride*grid.Pitch {
				seen[next] = true
				queue = append(queue, next)
			}
		}
	}

	area := float64(len(queue)) * (stride * grid.Pitch) * (stride * grid.Pitch)
	return !seen[beside(-side)] && area >= minRoom && roomiest > gap.Length()/2+widening
}

// onRidge reports whether a cell is further from the walls than its neighbours on two opposite sides.
func (s *survey) onRidge(cell grid.Cell) bool {
	here := s.clearance.Of(cell)
	return slices.ContainsFunc([][2]int{{1, 0}, {0, 1}, {1, 1}, {1, -1}}, func(step [2]int) bool {
		a, b := s.clearance.Of(cell.Shift(step[0], step[1])), s.clearance.Of(cell.Shift(-step[0], -step[1]))
		return here >= max(a, b) && 2*here-a-b > grid.Pitch/2
	})
}

// gapAt returns the segment centred on a point whose two ends are both on the nearest walls, if there
// is such a segment.
func (s *survey) gapAt(middle geom.Point) (gap geom.Segment, is bool) {
	const directions = 36

	half := s.clearance.At(middle)
	bestMiss := math.Inf(1)
	for i := range directions {
		arm := geom.Direction(math.Pi * float64(i) / directions).Scale(half + grid.Pitch/2)
		if miss := max(s.clearance.At(middle.Add(arm)), s.clearance.At(middle.Sub(arm))); miss < bestMiss {
			gap, bestMiss = geom.Segment{From: middle.Sub(arm), To: middle.Add(arm)}, miss
		}
	}
	return gap, bestMiss < wallClearance
}

// widens reports whether the floor is wider on one side of a gap, with nothing in the way.
func (s *survey) widens(gap geom.Segment, side float64) bool {
	ahead := gap.Along().Left().Scale(side)
	half := gap.Length() / 2
	for distance := 2 * grid.Pitch; distance <= depth; distance += 2 * grid.Pitch {
		at := gap.Middle().Add(ahead.Scale(distance))
		if s.clearance.At(at) < min(half-wallClearance, minWidth/2) {
			return false
		}

		width := s.clearance.Run(at, gap.Along(), wallClearance, maxWidth) +
			s.clearance.Run(at, gap.Along().Scale(-1), wallClearance, maxWidth)
		if width > 2*(half+widening) && s.clearance.At(at) > minWidth/2 {
			return true
		}
	}
	return false
}

// inWall reports whether a wall goes on from one post in line with the gap, and from the other post in
// any direction.
func (s *survey) inWall(gap geom.Segment) bool {
	runs := func(post, outwards geom.Point, spread float64) bool {
		const directions = 9
		for i := -directions; i <= directions; i++ {
			along := outwards.Turn(geom.Direction(spread * float64(i) / directions))
			solid := true
			for distance := grid.Pitch; distance <= wallLength && solid; distance += grid.Pitch {
				solid = s.clearance.At(post.Add(along.Scale(distance))) < wallClearance
			}
			if solid {
				return true
			}
		}
		return false
	}

	const inLine, anyWay = 0.25, math.Pi / 2 // rad
	forth, back := gap.Along(), gap.Along().Scale(-1)
	return runs(gap.To, forth, inLine) && runs(gap.From, back, anyWay) ||
		runs(gap.From, back, inLine) && runs(gap.To, forth, anyWay)
}
