package navigator

import (
	"math"
	"slices"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/nodes/navigator/internal/navfield"
	"github.com/milou-robot/milou/nodes/navigator/internal/staticmap"
)

const (
	// The field is rebuilt once the robot has moved fieldDrift metres, and every fieldCycles
	// cycles if the sensed obstacles have changed. The braking check never waits for it.
	fieldCycles = 5
	fieldDrift  = 0.7

	// cellsPerCycle is how much of the next field one cycle builds. A fast robot builds more.
	cellsPerCycle = 3000
)

// descend returns the path down the field. The robot keeps to that field while the next is built.
func (n *Node) descend(g *activeGoal, at geom.Point) (descent navfield.Descent) {
	due := g.fieldAge%fieldCycles == 0
	if due {
		g.walls = n.sensors.perception.Walls.Find()
	}
	g.fieldAge++
	if g.fieldAge > 1 {
		descent = n.field.Descend(at)
	}

	speed := max(1, n.costmap.Model.Speed.Linear)
	cells := int(cellsPerCycle * speed * speed * speed)
	switch {
	case len(descent.Points) == 0:
		n.beginField(g, at)
		cells = math.MaxInt
	case g.growing:
	case at.Distance(n.field.Centre()) > fieldDrift || due && n.fieldOutdated(g, descent):
		n.beginField(g, at)
		cells -= cellsPerCycle / 2
	default:
		return descent
	}

	if g.growing = !n.nextField.Grow(cells); g.growing {
		return descent
	}
	n.field, n.nextField = n.nextField, n.field
	return n.field.Descend(at)
}

func (n *Node) beginField(g *activeGoal, at geom.Point) {
	g.fieldAge = 1
	n.fieldObstacles = append(n.fieldObstacles[:0], n.unmapped(g, n.field.Window(at).Box())...)
	n.nextField.Reset(at, n.fieldObstacles)
	n.nextField.SeedFromRoute(g.route, g.index)
}

// fieldOutdated reports whether the sensed obstacles differ from those in the field. A
// change that is well off an open way can wait a while.
func (n *Node) fieldOutdated(g *activeGoal, descent navfield.Descent) bool {
	const patience, same = 3 * fieldCycles, grid.Pitch / 2 // cycles, m

	points := n.unmapped(g, n.field.Clearance.Box())
	if slices.Equal(points, n.fieldObstacles) {
		return false
	}

	near := n.costmap.Margins.Reach + staticmap.ComfortableGap/2
	return g.fieldAge > patience || descent.Pinched || len(points) < len(n.fieldObstacles)*3/4 ||
		slices.ContainsFunc(points, func(point geom.Point) bool {
			return n.field.Clearance.At(point) > same && descent.Passes(point, near)
		})
}

// unmapped fills n.points with the obstacles that a field must avoid besides those on the map.
func (n *Node) unmapped(g *activeGoal, box geom.Box) []geom.Point {
	n.points = append(n.sensors.perception.AppendUnmapped(n.points[:0], box), g.virtualObstacles...)
	n.points = n.appendFenceMargins(n.team.appendPeers(n.points, box), box)
	for door, seen := range n.sensors.perception.Doors.Shut {
		if seen >= g.barredSince {
			n.points = slices.AppendSeq(n.points, n.costmap.Site.Doors[door].Points(grid.Pitch))
		}
	}
	return n.points
}
