package building

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/model/site"
)

// maxSkew is how far the rows of a scanned map may be from the walls, in radians. SLAM takes its axes from
// wherever the robot first stood.
const maxSkew = 0.2

var halfTurn = geom.Pose{Yaw: math.Pi}

// Style says how a generated building is furnished and mapped.
type Style struct {
	// SameFurniture furnishes all rooms alike, if they are of one size.
	SameFurniture bool

	// Scanned gives the site a map as SLAM makes it, in place of drawn walls.
	Scanned bool
}

// Generate returns a random building of a kind.
func Generate(kind Kind, style Style, random *rand.Rand) *Building {
	const border = 0.5 // m round the outer walls

	var frame geom.Pose
	if style.Scanned {
		frame.Yaw = uniform(random, -maxSkew, maxSkew)
	}
	l := kind.layOut(frame, style.SameFurniture, random)

	var corners []geom.Point
	for _, wall := range l.walls {
		corners = append(corners, wall.From, wall.To)
	}
	bounds := geom.BoxAround(corners...)

	b := &Building{axis: frame.Heading(), furniture: l.furniture, doors: l.doors}
	b.bare = covering(geom.Pose{}, bounds.Grow(border), grid.Pitch)
	for _, wall := range l.walls {
		paintWall(b.bare, wall)
	}
	forgetBeyondReach(b.bare, frame.Point)

	b.furnished = clone(b.bare)
	for _, p := range l.furniture {
		p.paint(b.furnished)
	}

	if style.Scanned {
		m := scan(b.furnished, frame.Point)
		b.Site = &site.Site{Map: m, Bounds: m.Explored()}
	} else {
		b.walls = l.walls
		b.Site = &site.Site{Walls: slices.Concat(l.walls, sides(l.furniture)), Bounds: bounds}
	}
	return b
}

// forgetBeyondReach makes the free cells unknown that are not joined to a point.
func forgetBeyondReach(m *grid.Occupancy, from geom.Point) {
	at := m.Locate(from)
	start := int(at.Y)*m.Width + int(at.X)

	for cells := range components(m, func(i int) bool { return m.Cells[i] == grid.Free }) {
		if slices.Contains(cells, start) {
			continue
		}
		for _, i := range cells {
			m.Cells[i] = grid.Unknown
		}
	}
}

// scan returns the map that a robot would make of a floor, if it set out from a point. Only surfaces are
// occupied. So furniture is an outline with an unknown inside, and hides the wall behind it.
func scan(floor *grid.Occupancy, from geom.Point) *grid.Occupancy {
	m := clone(floor)
	forgetBeyondReach(m, from)

	for i, state := range m.Cells {
		if state != grid.Occupied {
			continue
		}
		m.Cells[i] = grid.Unknown
		for j := range neighbours(m, i) {
			if m.Cells[j] == grid.Free {
				m.Cells[i] = grid.Occupied
			}
		}
	}
	return m
}
