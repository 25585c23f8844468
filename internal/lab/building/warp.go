package building

import (
	"math"
	"math/rand/v2"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
)

const (
	// A warp's largest shift is from half of maxWarp to maxWarp metres, which is usual for a map from SLAM.
	maxWarp = 0.1

	// A warp's waves are minWavelength to maxWavelength metres long, so that a room keeps its shape.
	minWavelength, maxWavelength = 15.0, 40.0

	// maxWarpedCell is the largest cell that can show a warp, in metres. Larger cells are divided.
	maxWarpedCell = 0.06
)

// warp is a smooth field of shifts: the sum of two sine waves that shift at right angles to each other.
type warp [2]wave

type wave struct {
	peak   geom.Point // m; the shift at a crest
	number geom.Point // rad/m; the wave vector
	phase  float64
}

func newWarp(random *rand.Rand) (w warp) {
	anyAngle := func() float64 { return uniform(random, -math.Pi, math.Pi) }

	peak := geom.Direction(anyAngle()).Scale(uniform(random, maxWarp/2, maxWarp) / math.Sqrt2)
	for i := range w {
		number := geom.Direction(anyAngle()).Scale(2 * math.Pi / uniform(random, minWavelength, maxWavelength))
		w[i] = wave{peak, number, anyAngle()}
		peak = peak.Left()
	}
	return w
}

// shift returns how far the truth is from the map at a point.
func (w warp) shift(p geom.Point) (shift geom.Point) {
	for _, wave := range w {
		shift = shift.Add(wave.peak.Scale(math.Sin(wave.number.Dot(p) + wave.phase)))
	}
	return shift
}

// walls returns some walls with their ends shifted.
func (w warp) walls(walls []geom.Segment) []geom.Segment {
	warped := make([]geom.Segment, len(walls))
	for i, wall := range walls {
		warped[i] = geom.Segment{From: wall.From.Add(w.shift(wall.From)), To: wall.To.Add(w.shift(wall.To))}
	}
	return warped
}

// raster returns a map with its cells shifted. Each cell takes the state of the cell that is shifted onto
// it, and each occupied cell is also copied forwards, so that no thin wall is lost where the map shrinks.
func (w warp) raster(m *grid.Occupancy) *grid.Occupancy {
	const tile = 4 // the side of the squares of cells that share one shift

	parts := int(math.Ceil(min(m.Resolution, maxWarp) / maxWarpedCell))
	warped := filled(m.Width*parts, m.Height*parts, grid.Unknown)
	warped.Resolution, warped.Origin = m.Resolution/float64(parts), m.Origin
	inside := func(x, y int) bool { return x >= 0 && y >= 0 && x < warped.Width && y < warped.Height }

	for bottom := 0; bottom < warped.Height; bottom += tile {
		for left := 0; left < warped.Width; left += tile {
			dx, dy := w.cellShift(warped, left, bottom)
			for k := range tile * tile {
				x, y := left+k%tile, bottom+k/tile
				if !inside(x, y) {
					continue
				}

				// A wall on the edge of the map stays on it.
				fromX, fromY := min(max(x-dx, 0), warped.Width-1), min(max(y-dy, 0), warped.Height-1)
				toX, toY := min(max(x+dx, 0), warped.Width-1), min(max(y+dy, 0), warped.Height-1)
				if here := &warped.Cells[y*warped.Width+x]; *here != grid.Occupied {
					*here = m.At(fromX/parts, fromY/parts)
				}
				if m.At(x/parts, y/parts) == grid.Occupied {
					warped.Cells[toY*warped.Width+toX] = grid.Occupied
				}
			}
		}
	}
	return warped
}

// cellShift returns the shift at a cell in whole cells. Rounding never takes it beyond maxWarp.
func (w warp) cellShift(m *grid.Occupancy, x, y int) (dx, dy int) {
	exact := w.shift(m.Corner(x, y)).Unturn(m.Origin.Heading()).Scale(1 / m.Resolution)
	whole := geom.Point{X: math.Round(exact.X), Y: math.Round(exact.Y)}
	if whole.Length()*m.Resolution > maxWarp {
		return int(exact.X), int(exact.Y)
	}
	return int(whole.X), int(whole.Y)
}
