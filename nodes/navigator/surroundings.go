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
	// The field is made again once the robot has moved fieldDrift metres, and
	// every fieldCycles if what is sensed has changed. Safety never waits for it.
	fieldCycles = 5
	fieldDrift  = 0.7

	// A cycle grows the next field by growth cells, or by more for a robot that is fast.
	growth = 3000
)

// descend returns the way down the field. The robot keeps to that field while the next is made.
func (n *Node) descend(p *pursuit, at geom.Point) (descent navfield.Descent) {
	due := p.fieldAge%fieldCycles == 0
	if due {
		p.walls = n.senses.perception.Walls.Find()
	}
	if p.fieldAge++; p.fieldAge > 1 {
		descent = n.field.Descend(at)
	}

	speed := max(1, n.chart.Model.Speed.Linear)
	cells := int(growth * speed * speed * speed)
	switch {
	case len(descent.Points) == 0:
		n.beginField(p, at)
		cells = math.MaxInt
	case p.growing:
	case at.Distance(n.field.Centre()) > fieldDrift || due && n.outdated(p, descent):
		n.beginField(p, at)
		cells -= growth / 2
	default:
		return descent
	}

	if p.growing = !n.nextField.Grow(cells); p.growing {
		return descent
	}
	n.field, n.nextField = n.nextField, n.field
	return n.field.Descend(at)
}

func (n *Node) beginField(p *pursuit, at geom.Point) {
	p.fieldAge, n.known = 1, append(n.known[:0], n.unmapped(p, n.field.Window(at).Box())...)
	n.nextField.Reset(at, n.known)
	n.nextField.AimAlong(p.route, p.index)
}

// outdated reports whether what is sensed differs from what the field has. A change that is
// well off an open way can wait a while.
func (n *Node) outdated(p *pursuit, descent navfield.Descent) bool {
	const patience, same = 3 * fieldCycles, grid.Pitch / 2 // cycles, m

	points := n.unmapped(p, n.field.Clearance.Box())
	if slices.Equal(points, n.known) {
		return false
	}

	near := n.chart.Room.Reach + staticmap.ComfortableGap/2
	return p.fieldAge > patience || descent.Pinched || len(points) < len(n.known)*3/4 ||
		slices.ContainsFunc(points, func(point geom.Point) bool {
			return n.field.Clearance.At(point) > same && descent.Passes(point, near)
		})
}

// unmapped fills n.points with what a field is to avoid besides the map.
func (n *Node) unmapped(p *pursuit, box geom.Box) []geom.Point {
	n.points = append(n.senses.perception.AppendUnmapped(n.points[:0], box), p.plugs...)
	n.points = n.team.appendPeers(n.points, box)
	for door, seen := range n.senses.perception.Doors.Shut {
		if seen >= p.since {
			n.points = slices.AppendSeq(n.points, n.chart.Site.Doors[door].Points(grid.Pitch))
		}
	}
	return n.points
}
