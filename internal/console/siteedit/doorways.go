package siteedit

import (
	"cmp"
	"math"
	"slices"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
)

// A doorway's measures, in metres.
const (
	narrowest, widest = 0.6, 1.9

	// The floor widens by so much on each side of it, within depth.
	widening, depth = 0.15, 1.0

	// wallLength is how far a wall goes on from a post. A chair's leg does not.
	wallLength = 0.5

	// touching is the clearance of a point on a wall.
	touching = 0.06
)

// maxDoorways are suggested.
const maxDoorways = 500

// Doorways returns the gaps in walls where the floor narrows and widens again, each from post to post.
func (s *Survey) Doorways() (doorways []geom.Segment) {
	var found []geom.Segment
	for i, cell := range s.clearance.Cells {
		if half := float64(s.clearance.Metres[i]); half < narrowest/2 || half > widest/2 || !s.onRidge(cell) {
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
		if len(doorways) == maxDoorways || near(tried, narrowest/2) || near(doorways, depth) {
			continue
		}
		if tried = append(tried, gap); s.opensOnRoom(gap, 1) && s.opensOnRoom(gap, -1) {
			doorways = append(doorways, centred(gap, found))
		}
	}
	return doorways
}

// centred moves a gap in a thick wall to the middle of that.
func centred(gap geom.Segment, found []geom.Segment) geom.Segment {
	across, least, most := gap.Along().Left(), 0.0, 0.0
	for _, other := range found {
		apart := other.Middle().Sub(gap.Middle())
		if apart.Length() < wallLength && other.Length() < gap.Length()+grid.Pitch/2 {
			least, most = min(least, apart.Dot(across)), max(most, apart.Dot(across))
		}
	}
	shift := across.Scale((least + most) / 2)
	return geom.Segment{From: gap.From.Add(shift), To: gap.To.Add(shift)}
}

// opensOnRoom reports whether one side of a gap has a room's worth of floor, from which no short way
// leads round to the other. A gap between pieces of furniture has one.
func (s *Survey) opensOnRoom(gap geom.Segment, side float64) bool {
	const (
		stride   = 2    // cells
		passable = 0.22 // m of clearance
		radius   = 4.0  // m, within which a way round is short
		minRoom  = 2.5  // m²
	)

	beside := func(side float64) grid.Cell {
		cell := grid.CellAt(gap.Middle().Add(gap.Along().Left().Scale(side * narrowest / 2)))
		return grid.Cell{X: cell.X &^ 1, Y: cell.Y &^ 1}
	}
	queue, seen, roomiest := []grid.Cell{beside(side)}, map[grid.Cell]bool{beside(side): true}, 0.0
	for i := 0; i < len(queue); i++ {
		roomiest = max(roomiest, s.clearance.Of(queue[i]))
		for _, step := range neighbours {
			next := queue[i].Shift(stride*step[0], stride*step[1])
			if at := next.Centre(); !seen[next] && s.clearance.Of(next) >= passable &&
				at.Distance(gap.Middle()) < radius && gap.Distance(at) > stride*grid.Pitch {
				seen[next], queue = true, append(queue, next)
			}
		}
	}

	area := float64(len(queue)) * (stride * grid.Pitch) * (stride * grid.Pitch)
	return !seen[beside(-side)] && area >= minRoom && roomiest > gap.Length()/2+widening
}

// onRidge reports whether a cell is further from the walls than its neighbours on two opposite sides.
func (s *Survey) onRidge(cell grid.Cell) bool {
	here := s.clearance.Of(cell)
	return slices.ContainsFunc([][2]int{{1, 0}, {0, 1}, {1, 1}, {1, -1}}, func(step [2]int) bool {
		a, b := s.clearance.Of(cell.Shift(step[0], step[1])), s.clearance.Of(cell.Shift(-step[0], -step[1]))
		return here >= max(a, b) && 2*here-a-b > grid.Pitch/2
	})
}

// gapAt returns the line through a point that has a wall at each end, as near as the nearest wall is.
func (s *Survey) gapAt(middle geom.Point) (gap geom.Segment, is bool) {
	const directions = 36

	half, least := s.clearance.At(middle), math.Inf(1)
	for i := range directions {
		arm := geom.Direction(math.Pi * float64(i) / directions).Scale(half + grid.Pitch/2)
		if miss := max(s.clearance.At(middle.Add(arm)), s.clearance.At(middle.Sub(arm))); miss < least {
			gap, least = geom.Segment{From: middle.Sub(arm), To: middle.Add(arm)}, miss
		}
	}
	return gap, least < touching
}

// widens reports whether there is more room on one side of a gap, with nothing in the way to that.
func (s *Survey) widens(gap geom.Segment, side float64) bool {
	ahead, half := gap.Along().Left().Scale(side), gap.Length()/2
	for gone := 2 * grid.Pitch; gone <= depth; gone += 2 * grid.Pitch {
		at := gap.Middle().Add(ahead.Scale(gone))
		if s.clearance.At(at) < min(half-touching, narrowest/2) {
			return false
		}

		width := s.clearance.Run(at, gap.Along(), touching, widest) +
			s.clearance.Run(at, gap.Along().Scale(-1), touching, widest)
		if width > 2*(half+widening) && s.clearance.At(at) > narrowest/2 {
			return true
		}
	}
	return false
}

// inWall reports whether a wall goes on from one post in line with the gap, and from the other in any way.
func (s *Survey) inWall(gap geom.Segment) bool {
	runs := func(post, outwards geom.Point, spread float64) bool {
		const directions = 9
		for i := -directions; i <= directions; i++ {
			along, solid := outwards.Turn(geom.Direction(spread*float64(i)/directions)), true
			for gone := grid.Pitch; gone <= wallLength && solid; gone += grid.Pitch {
				solid = s.clearance.At(post.Add(along.Scale(gone))) < touching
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
