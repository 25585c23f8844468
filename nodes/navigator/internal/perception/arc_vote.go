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

// arc is where a sonar's echo may have come from. The zero arc is no echo.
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
	m.votes += share
	if !m.exact {
		m.at = m.at.Towards(p, float64(share/m.votes))
	}
}

// resolveArcVote gives an echo to the cell of its arc that has most votes. Where the votes
// say little, that is the cell in the middle.
func (o *obstacleGrid) resolveArcVote(echo arc) {
	const edgeLoss = 0.25 // the share of the votes that is discounted at an end of the arc

	var winner *mark
	var most float32
	for i, ray := range echo.rays {
		var best *mark
		var votes float32
		for _, beyond := range rangeErrors {
			if c := o.cell(grid.CellAt(echo.along(ray, beyond))); c != nil && c.weight > 0 {
				m := &o.marks[c.mark-1]
				votes += m.votes
				if best == nil || m.votes > best.votes {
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

// recountArcVotes resolves a share of the echoes again, since later echoes have voted.
func (o *obstacleGrid) recountArcVotes(cycle int) {
	const cycles = 5 // every echo is recounted once in this many cycles

	for i := cycle % cycles; i < len(o.marks); i += cycles {
		if echo := o.marks[i].echo; echo.points > 0 {
			o.marks[i].echo = arc{}
			o.resolveArcVote(echo)
		}
	}
}

// isObstacle reports whether a mark counts as an obstacle, given enough evidence.
func (m *mark) isObstacle() bool { return m.exact || m.echo.points > 0 }
