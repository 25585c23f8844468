// Package structure tells the walls of a map from its furniture, since walls last and furniture moves. It
// also holds the likelihood fields that readings are matched with. A structure map never changes, and
// knows nothing that the sensors say.
package structure

import (
	"math"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/model/site"
)

// Pitch is the side of a cell, in metres.
const Pitch = 0.1

// Far is the greatest distance to a surface that a structure map holds, in metres.
const Far = 0.45

// Cell names the square that reaches from (X, Y) times Pitch to (X+1, Y+1) times Pitch.
type Cell struct{ X, Y int }

// CellAt returns the cell under a point.
func CellAt(p geom.Point) Cell {
	return Cell{int(math.Floor(p.X * (1 / Pitch))), int(math.Floor(p.Y * (1 / Pitch)))}
}

// Centre returns the middle of the cell.
func (c Cell) Centre() geom.Point {
	return geom.Point{X: (float64(c.X) + 0.5) * Pitch, Y: (float64(c.Y) + 0.5) * Pitch}
}

// Shift returns the cell that lies dx to the right and dy up.
func (c Cell) Shift(dx, dy int) Cell { return Cell{c.X + dx, c.Y + dy} }

// Kind is what the map has in a cell.
type Kind uint8

// The kinds of cell.
const (
	Floor      Kind = iota // nothing but free floor
	Unexplored             // some unknown space, and nothing occupied
	Fixed                  // a wall, or what cannot be told from one
	Movable                // furniture, or the unknown space within its outline
)

// Surface describes the mapped surface that is nearest to a cell.
type Surface struct {
	centimetres uint8
	permanence  uint8 // in 255ths
	orientation uint8 // an index into directions

	// MidWall is set if the surface is a wall that runs on to both sides.
	MidWall bool

	// Crowded is set on a wall with furniture just before it, which a sonar cannot tell from it.
	Crowded bool

	porous bool // rays pass through it here and there
}

// NoSurface stands for no surface within Far.
var NoSurface = Surface{centimetres: Far * 100}

// Distance returns the metres to the surface, up to Far.
func (s Surface) Distance() float64 { return float64(s.centimetres) * 0.01 }

// Permanence is the truth that the surface is a wall, and not furniture.
func (s Surface) Permanence() float64 { return float64(s.permanence) * (1.0 / math.MaxUint8) }

// IsWall reports whether the surface is more likely a wall than furniture.
func (s Surface) IsWall() bool { return s.permanence > math.MaxUint8/2 }

// Normal returns the unit normal of the straight run that the surface is part of, with either sign.
func (s Surface) Normal() geom.Point { return directions[s.orientation].Left() }

// Map is the structure of one site.
type Map struct {
	first         Cell
	width, height int
	kinds         []Kind
	surfaces      []Surface
	drawn         bool

	// Coarse is the likelihood field for searching wide areas.
	Coarse Coarse
}

// New finds the structure of a site's map and walls.
func New(s *site.Site) *Map {
	box := extent(s)
	first, last := CellAt(box.Min), CellAt(box.Max)
	m := &Map{first: first, width: last.X - first.X + 1, height: last.Y - first.Y + 1, drawn: s.Map == nil}
	m.kinds, m.surfaces = make([]Kind, m.width*m.height), make([]Surface, m.width*m.height)

	var points []geom.Point
	if s.Map != nil {
		m.paintMap(s.Map)
		points = s.Map.Boundary(grid.Occupied, grid.Pitch)
	}
	onMap := len(points)
	for _, wall := range s.Walls {
		if within, some := box.Clip(wall); some {
			for p := range within.Points(grid.Pitch) {
				m.paint(p, Fixed)
				points = append(points, p)
			}
		}
	}

	own := m.classify()
	if s.Map != nil {
		m.markPorous(s.Map, own)
	}
	for _, p := range points[onMap:] {
		if i, ok := m.Index(CellAt(p)); ok {
			own[i].porous = false
		}
	}
	grid.Fill(m.surfaces, NoSurface)
	for _, p := range points {
		m.spread(p, own)
	}
	m.Coarse = newCoarse(m)
	return m
}

// extent returns a box round the bounds, and round what is mapped within sight of them.
func extent(s *site.Site) geom.Box {
	const sight = 15 // m

	corners := []geom.Point{s.Bounds.Min, s.Bounds.Max}
	if s.Map != nil {
		explored := s.Map.Explored()
		corners = append(corners, explored.Min, explored.Max)
	}
	for _, wall := range s.Walls {
		corners = append(corners, wall.From, wall.To)
	}

	all, limit := geom.BoxAround(corners...), s.Bounds.Grow(sight)
	return geom.Box{
		Min: geom.Point{X: max(all.Min.X, limit.Min.X), Y: max(all.Min.Y, limit.Min.Y)},
		Max: geom.Point{X: min(all.Max.X, limit.Max.X), Y: min(all.Max.Y, limit.Max.Y)},
	}.Grow(Far + Pitch)
}

// paintMap gives each cell the most solid state that the map has in it.
func (m *Map) paintMap(o *grid.Occupancy) {
	pieces := int(math.Ceil(o.Resolution/grid.Pitch - 0.1))
	right := o.Origin.Heading().Scale(o.Resolution / float64(pieces))
	kinds := [...]Kind{grid.Free: Floor, grid.Unknown: Unexplored, grid.Occupied: Fixed}

	mapped := make([]bool, len(m.kinds))
	for y := range o.Height * pieces {
		start := o.Origin.Add(right.Left().Scale(float64(y) + 0.5))
		for x := range o.Width * pieces {
			if i, ok := m.Index(CellAt(start.Add(right.Scale(float64(x) + 0.5)))); ok {
				m.kinds[i], mapped[i] = max(m.kinds[i], kinds[o.At(x/pieces, y/pieces)]), true
			}
		}
	}
	for i := range mapped {
		if !mapped[i] {
			m.kinds[i] = Unexplored
		}
	}
}

func (m *Map) paint(p geom.Point, kind Kind) {
	if i, ok := m.Index(CellAt(p)); ok {
		m.kinds[i] = kind
	}
}

// spread makes a point the nearest surface of the cells round it that have none nearer. The point takes the
// properties of an occupied cell that it touches.
func (m *Map) spread(p geom.Point, own []Surface) {
	const touch, reach = 0.3 * Pitch, 4 // m, and cells

	var surface Surface
	for _, corner := range [...]geom.Point{{X: -1, Y: -1}, {X: 1, Y: -1}, {X: -1, Y: 1}, {X: 1, Y: 1}} {
		i, ok := m.Index(CellAt(p.Add(corner.Scale(touch))))
		if ok && m.kinds[i] >= Fixed && own[i].permanence >= surface.permanence {
			surface = own[i]
		}
	}

	centre := CellAt(p)
	for y := -reach; y <= reach; y++ {
		for x := -reach; x <= reach; x++ {
			cell := centre.Shift(x, y)
			surface.centimetres = uint8(100*cell.Centre().Distance(p) + 0.5)
			if i, ok := m.Index(cell); ok && surface.centimetres < m.surfaces[i].centimetres {
				m.surfaces[i] = surface
			}
		}
	}
}

// Drawn reports whether the site has only walls that are drawn as lines, and no occupancy map.
func (m *Map) Drawn() bool { return m.drawn }

// Len returns the number of cells.
func (m *Map) Len() int { return len(m.kinds) }

// Index returns a cell's index, and whether the map covers the cell.
func (m *Map) Index(c Cell) (int, bool) {
	x, y := c.X-m.first.X, c.Y-m.first.Y
	return y*m.width + x, uint(x) < uint(m.width) && uint(y) < uint(m.height)
}

// Cell returns the cell that has an index.
func (m *Map) Cell(index int) Cell { return m.first.Shift(index%m.width, index/m.width) }

// Kind returns what the map has in a cell.
func (m *Map) Kind(c Cell) Kind {
	if i, ok := m.Index(c); ok {
		return m.kinds[i]
	}
	return Unexplored
}

// Nearest returns the mapped surface that is nearest to a point.
func (m *Map) Nearest(p geom.Point) Surface {
	if i, ok := m.Index(CellAt(p)); ok {
		return m.surfaces[i]
	}
	return NoSurface
}

// Meeting is where a ray meets a mapped surface.
type Meeting struct {
	Surface
	Range float64 // m; +Inf if the ray meets none
}

// Follow follows a ray for some metres. It returns the first wall that the ray meets, and the first furniture
// before that.
func (m *Map) Follow(from, ray geom.Point, length float64) (wall, furniture Meeting) {
	const within = 0.6 * Pitch

	wall.Range, furniture.Range = math.Inf(1), math.Inf(1)
	for gone := 0.0; gone < length; {
		s := m.Nearest(from.Add(ray.Scale(gone)))
		switch {
		case s.Distance() > within || s.porous:
		case s.IsWall():
			return Meeting{s, gone}, furniture
		case gone < furniture.Range:
			furniture = Meeting{s, gone}
		}
		gone += max(s.Distance()-within, 0.8*Pitch)
	}
	return wall, furniture
}
