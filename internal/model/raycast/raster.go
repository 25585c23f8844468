package raycast

import (
	"iter"
	"math"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
)

// raster is an occupancy map that is prepared for casting rays.
type raster struct {
	*grid.Occupancy

	// freeCells is the Chebyshev distance, in cells, from each cell to the nearest occupied cell. A ray can
	// skip that far at once.
	freeCells []uint8

	// facing is the surface normal at each occupied cell, as an index into normals.
	facing []uint8
}

// normals holds the zero vector at the index rough, and then unit vectors over half a turn.
var normals = func() (table [256]geom.Point) {
	for i := range facings {
		table[i+1] = geom.Direction(float64(i) * math.Pi / facings)
	}
	return table
}()

const (
	rough   = 0
	facings = 180

	// smoothCoherence is how well the gradients around a cell must agree for it to be part of a flat
	// surface rather than a corner or a post.
	smoothCoherence = 0.5
)

func newRaster(o *grid.Occupancy) *raster {
	r := &raster{o, make([]uint8, len(o.Cells)), make([]uint8, len(o.Cells))}
	for i, state := range o.Cells {
		if state != grid.Occupied {
			r.freeCells[i] = math.MaxUint8 - 1
		}
	}

	for y := range o.Height {
		r.propagate(y, y-1)
	}
	for y := o.Height - 1; y >= 0; y-- {
		r.propagate(y, y+1)
	}

	for i, state := range o.Cells {
		if x, y := i%o.Width, i/o.Width; state == grid.Occupied && r.onSurface(x, y) {
			r.facing[i] = r.facingAt(x, y)
		}
	}
	return r
}

// propagate is one row of the two-pass distance transform. It lowers freeCells in row y from the row next
// to it, and then along row y both ways.
func (r *raster) propagate(y, from int) {
	row := r.freeCells[y*r.Width:][:r.Width]
	if from >= 0 && from < r.Height {
		other := r.freeCells[from*r.Width:][:r.Width]
		for x := range row {
			row[x] = min(row[x], 1+min(other[max(x-1, 0)], other[x], other[min(x+1, len(row)-1)]))
		}
	}
	for x := 1; x < len(row); x++ {
		row[x] = min(row[x], row[x-1]+1)
	}
	for x := len(row) - 2; x >= 0; x-- {
		row[x] = min(row[x], row[x+1]+1)
	}
}

func (r *raster) solid(x, y int) float64 {
	if r.At(x, y) == grid.Occupied {
		return 1
	}
	return 0
}

func (r *raster) onSurface(x, y int) bool {
	return r.solid(x-1, y)+r.solid(x+1, y)+r.solid(x, y-1)+r.solid(x, y+1) < 4
}

// facingAt estimates the normal of the smooth surface that a staircase of cells stands for. It uses the
// structure tensor of Sobel gradients, which works for thin walls and for thick.
func (r *raster) facingAt(x, y int) uint8 {
	var xx, yy, xy float64
	for v := y - 2; v <= y+2; v++ {
		for u := x - 2; u <= x+2; u++ {
			rising := r.solid(u+1, v+1) - r.solid(u-1, v-1)
			falling := r.solid(u+1, v-1) - r.solid(u-1, v+1)
			dx := rising + falling + 2*(r.solid(u+1, v)-r.solid(u-1, v))
			dy := rising - falling + 2*(r.solid(u, v+1)-r.solid(u, v-1))
			xx, yy, xy = xx+dx*dx, yy+dy*dy, xy+dx*dy
		}
	}

	if math.Hypot(xx-yy, 2*xy) <= smoothCoherence*(xx+yy) {
		return rough
	}
	angle := math.Atan2(2*xy, xx-yy)/2 + math.Pi
	if r.endsAt(x, y, geom.Direction(angle).Left()) {
		return rough
	}
	return uint8(1 + int(math.Round(angle*facings/math.Pi))%facings)
}

// endsAt reports whether a cell is the end of a thin wall that runs along a direction. That scatters sound,
// as the end of a drawn wall does.
func (r *raster) endsAt(x, y int, along geom.Point) bool {
	const beyond = 0.9 // cells

	forth, back := false, false
	for v := -2; v <= 2; v++ {
		for u := -2; u <= 2; u++ {
			if r.solid(x+u, y+v) == 1 {
				offset := along.Dot(geom.Point{X: float64(u), Y: float64(v)})
				forth, back = forth || offset > beyond, back || offset < -beyond
			}
		}
	}
	return !forth || !back
}

func (r *raster) cast(fan Fan, hits []Hit) {
	from := r.Locate(fan.From)
	turn := r.Origin.Heading()

	// The outer rays are cast first: one of them often has the nearest echo, which shortens the others.
	for turns := range hits {
		hit := &hits[turns/2]
		if turns%2 == 1 {
			hit = &hits[len(hits)-1-turns/2]
		}

		limit := min(fan.Range, hit.Range)
		if fan.Skip != nil {
			limit = min(limit, hit.skip+fan.Depth)
		}
		first := hit.skip / r.Resolution
		cells, index := r.trace(from, hit.Ray.Unturn(turn), first, limit/r.Resolution)
		if index >= 0 && (cells > first || first == 0) { // a ray that starts within a solid has no surface to hit
			fan.offer(hit, cells*r.Resolution, normals[r.facing[index]].Turn(turn))
		}
		if fan.Audible > 0 && hit.Range < fan.Range && hit.Squareness() >= fan.Audible {
			fan.Range = hit.Range
		}
	}
}

// trace marches a ray, in units of cells, to the first occupied cell. The index is negative if there is
// none.
func (r *raster) trace(from, ray geom.Point, first, limit float64) (gone float64, index int) {
	const nudge = 1e-7 // cells; carries a ray over the border that it has reached

	perX, perY := 1/math.Abs(ray.X), 1/math.Abs(ray.Y)
	for gone = first; gone <= limit; {
		p := from.Add(ray.Scale(gone))
		x, y := math.Floor(p.X), math.Floor(p.Y)

		room := 1.0
		if x >= 0 && y >= 0 && x < float64(r.Width) && y < float64(r.Height) {
			index = int(y)*r.Width + int(x)
			room = float64(r.freeCells[index])
			if room == 0 {
				return gone, index
			}
		} else if leaving(x, ray.X, r.Width) || leaving(y, ray.Y, r.Height) {
			break
		}

		leapX := (toBorder(p.X-x, ray.X) + room - 1 + nudge) * perX
		leapY := (toBorder(p.Y-y, ray.Y) + room - 1 + nudge) * perY
		if leapX < leapY {
			gone += leapX
		} else {
			gone += leapY
		}
	}
	return 0, -1
}

func leaving(at, heading float64, size int) bool {
	return at < 0 && heading <= 0 || at >= float64(size) && heading >= 0
}

func toBorder(within, heading float64) float64 {
	if heading > 0 {
		return 1 - within
	}
	return within
}

// occupiedNear yields the occupied cells that may be within reach of a point.
func (r *raster) occupiedNear(centre geom.Point, reach float64) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		at, cells := r.Locate(centre), reach/r.Resolution+1
		x, y, span := int(math.Floor(at.X)), int(math.Floor(at.Y)), int(cells)
		if r.At(x, y) == grid.Free && int(r.freeCells[y*r.Width+x]) > span {
			return
		}

		for v := y - span; v <= y+span; v++ {
			for u := x - span; u <= x+span; u++ {
				middle := geom.Point{X: float64(u) + 0.5, Y: float64(v) + 0.5}
				if r.At(u, v) == grid.Occupied && middle.Distance(at) <= cells && !yield(u, v) {
					return
				}
			}
		}
	}
}
