package perception

import (
	"math"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
)

// An echo came from one point of its arc. If all of each arc counted as an obstacle,
// the arcs from two posts would close the gap between them. So each echo shares a vote
// among the cells of its arc, where the votes of many cross at the true source. An
// echo is then put down to the cell of its arc with most votes, and only those cells
// are obstacles.

// rangeErrors are how far beyond an arc its source is looked for.
var rangeErrors = [...]float64{-grid.Pitch, 0, grid.Pitch}

// arc is where an echo may have come from. The zero arc is no echo.
type arc struct {
	from        geom.Point
	first, step geom.Point // unit vectors: to its first point, and the turn to the next
	radius      float64
	points      int
}

func newArc(sensor geom.Pose, cone, radius float64) arc {
	const spacing = 0.7 * grid.Pitch // so that no cell is stepped over

	pieces := 2 * math.Ceil(radius*cone/spacing/2)
	return arc{
		from: sensor.Point, radius: radius, points: int(pieces) + 1,
		first: geom.Direction(sensor.Yaw - cone/2), step: geom.Direction(cone / max(pieces, 1)),
	}
}

// rays yields the direction of each point.
func (a arc) rays(yield func(int, geom.Point) bool) {
	for i, ray := 0, a.first; i < a.points && yield(i, ray); i++ {
		ray = ray.Turn(a.step)
	}
}

func (a arc) along(ray geom.Point, beyond float64) geom.Point {
	return a.from.Add(ray.Scale(a.radius + beyond))
}

// vote gives a mark its share of an echo, which came from near a point.
func (m *mark) vote(p geom.Point, share float32) {
	if m.votes += share; !m.exact {
		m.at = m.at.Towards(p, float64(share/m.votes))
	}
}

// elect gives an echo to the likeliest of the cells that it may have come from. Where
// the votes say little, that is the one in the middle.
func (e *evidence) elect(echo arc) {
	const edgeLoss = 0.25 // of the votes at an end of the arc

	var winner *mark
	var most float32
	for i, ray := range echo.rays {
		var best *mark
		var votes float32
		for _, beyond := range rangeErrors {
			if c := e.cell(grid.CellAt(echo.along(ray, beyond))); c != nil && c.weight > 0 {
				m := &e.marks[c.mark-1]
				if votes += m.votes; best == nil || m.votes > best.votes {
					best = m
				}
			}
		}

		off := float32(2*i+1)/float32(echo.points) - 1
		if votes *= 1 - edgeLoss*off*off; votes > most {
			winner, most = best, votes
		}
	}

	if winner != nil && (winner.echo.points == 0 || echo.radius <= winner.echo.radius) {
		winner.echo = echo
	}
}

// recount holds the elections of a share of the echoes again, as later ones have voted.
func (e *evidence) recount(cycle int) {
	const cycles = 5 // in which all have their turn

	for i := cycle % cycles; i < len(e.marks); i += cycles {
		if echo := e.marks[i].echo; echo.points > 0 {
			e.marks[i].echo = arc{}
			e.elect(echo)
		}
	}
}

// stands reports whether a mark is taken for an obstacle, given enough evidence.
func (m *mark) stands() bool { return m.exact || m.echo.points > 0 }
