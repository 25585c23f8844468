package site

import (
	"iter"
	"math"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
)

const (
	// A place that is within onWall metres of a drawn wall lies on it, and is served from either side.
	onWall = 0.001

	// maxHollow is the largest enclosed patch of free cells that counts as the inside of a piece of
	// furniture, in m². It is about the size of a single bed.
	maxHollow = 2.0
)

// mapCell is the column and the row of a cell of the site's map.
type mapCell struct{ X, Y int }

// AtPlace reports whether a point is at the place that has a centre and a radius. The point must be within
// the radius, and not behind a wall from the centre.
func (s *Site) AtPlace(p, centre geom.Point, radius float64) bool {
	return p.Distance(centre) <= radius && !s.BehindWall(p, centre)
}

// BehindWall reports whether a drawn wall or an occupied cell lies on the straight line from a place's
// centre to a point. Whatever stands on the centre itself, such as a desk, does not count. Nor does a door.
func (s *Site) BehindWall(p, centre geom.Point) bool {
	line := geom.Segment{From: centre, To: p}
	for _, wall := range s.Walls {
		if wall.Crosses(line) && wall.Distance(centre) > onWall && !s.outlines(wall, centre) {
			return true
		}
	}
	return s.Map != nil && geom.Finite(p.X, p.Y, centre.X, centre.Y) && mapBlocks(s.Map, line)
}

// outlines reports whether a drawn wall is a side of a piece of furniture that stands on a point. The
// walls must close round the point within maxHollow, and this one must not run on beyond that patch.
func (s *Site) outlines(side geom.Segment, inside geom.Point) bool {
	const (
		rays     = 64
		rayRange = 3.0 // m; longer than a piece of furniture
		overhang = 0.3 // m by which the rays may miss a corner
	)

	patch, reach := make(geom.Polygon, rays), 0.0
	for i := range patch {
		direction, nearest := geom.Direction(2*math.Pi*float64(i)/rays), rayRange
		ray := geom.Segment{From: inside, To: inside.Add(direction.Scale(rayRange))}
		for _, wall := range s.Walls {
			along := wall.To.Sub(wall.From)
			if slant := direction.Cross(along); slant != 0 && wall.Crosses(ray) {
				nearest = min(nearest, wall.From.Sub(inside).Cross(along)/slant)
			}
		}
		if nearest == rayRange {
			return false
		}
		patch[i], reach = direction.Scale(nearest), max(reach, nearest)
	}
	return math.Abs(patch.Area()) <= maxHollow &&
		max(side.From.Distance(inside), side.To.Distance(inside)) <= reach+overhang
}

// mapBlocks reports whether a line meets an occupied cell after it has reached open floor.
func mapBlocks(m *grid.Occupancy, line geom.Segment) bool {
	line, onMap := m.Extent().Clip(line)
	if !onMap {
		return false
	}

	var lastFree mapCell
	crossedFree := false
	for cell := range cellsAlong(m.Locate(line.From), m.Locate(line.To)) {
		switch state := m.At(cell.X, cell.Y); {
		case state == grid.Free:
			lastFree, crossedFree = cell, true
		case state == grid.Occupied && crossedFree:
			if !isHollow(m, lastFree) {
				return true
			}
			crossedFree = false
		}
	}
	return false
}

// cellsAlong yields the cells on a line whose ends are in units of cells. Each cell shares a side with the
// one before, so the line cannot slip between two cells of a diagonal wall.
func cellsAlong(from, to geom.Point) iter.Seq[mapCell] {
	return func(yield func(mapCell) bool) {
		cell := mapCell{int(math.Floor(from.X)), int(math.Floor(from.Y))}
		last := mapCell{int(math.Floor(to.X)), int(math.Floor(to.Y))}

		for yield(cell) && cell != last {
			stepX, shareX := nextBorder(cell.X, last.X, from.X, to.X)
			stepY, shareY := nextBorder(cell.Y, last.Y, from.Y, to.Y)
			if shareX < shareY {
				cell.X += stepX
			} else {
				cell.Y += stepY
			}
		}
	}
}

// nextBorder returns, for one axis, the step to the next cell and the share of the line at which that cell
// begins. The share is infinite in the last cell.
func nextBorder(cell, last int, from, to float64) (step int, share float64) {
	switch {
	case cell < last:
		return 1, (float64(cell+1) - from) / (to - from)
	case cell > last:
		return -1, (float64(cell) - from) / (to - from)
	default:
		return 0, math.Inf(1)
	}
}

// isHollow reports whether a free cell belongs to an enclosed patch of at most maxHollow.
func isHollow(m *grid.Occupancy, start mapCell) bool {
	maxCells := int(maxHollow / (m.Resolution * m.Resolution))
	patch, seen := []mapCell{start}, map[mapCell]bool{start: true}

	for next := 0; next < len(patch) && len(patch) <= maxCells; next++ {
		for _, step := range [...]mapCell{{X: 1}, {Y: 1}, {X: -1}, {Y: -1}} {
			cell := mapCell{patch[next].X + step.X, patch[next].Y + step.Y}
			if m.At(cell.X, cell.Y) == grid.Free && !seen[cell] {
				patch, seen[cell] = append(patch, cell), true
			}
		}
	}
	return len(patch) <= maxCells
}
