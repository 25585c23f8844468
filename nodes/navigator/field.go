package navigator

import (
	"math"
	"slices"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/planning/staticmap"
	"github.com/milou-robot/milou/nodes/navigator/internal/navfield"
)

const (
	// The field is rebuilt once the robot has moved fieldDrift metres, and every fieldCycles
	// cycles if the sensed obstacles have changed. The braking check never waits for it.
	fieldCycles = 5
	fieldDrift  = 0.7

	// cellsPerCycle is how much of the next field one cycle builds. A fast robot builds more.
	cellsPerCycle = 3000
)

// localField keeps the navigation field round the robot up to date.
type localField struct {
	*navfield.Field                 // the field that the robot is descending
	next            *navfield.Field // the field that is being built to replace it

	costmap   *staticmap.Costmap
	unmapped  func(*activeGoal, geom.Box) []geom.Point
	lane      func(*activeGoal) []geom.Segment
	obstacles []geom.Point // the unmapped obstacles, as the latest field has them
}

func (n *Node) newLocalField() *localField {
	return &localField{
		Field: navfield.New(n.costmap), next: navfield.New(n.costmap), costmap: n.costmap,
		unmapped:  n.unmapped,
		lane:      func(g *activeGoal) []geom.Segment { return g.courtesy.laneOn(n.around(), g.route) },
		obstacles: make([]geom.Point, 0, pointsCapacity),
	}
}

// descend returns the path down the field. The robot keeps to that field while the next is built.
func (f *localField) descend(g *activeGoal, at geom.Point) (descent navfield.Descent) {
	due := g.fieldAge%fieldCycles == 0
	g.fieldAge++
	if g.fieldAge > 1 {
		descent = f.Descend(at)
	}

	speed := max(1, f.costmap.Model.Speed.Linear)
	cells := int(cellsPerCycle * speed * speed * speed)
	switch {
	case len(descent.Points) == 0:
		f.begin(g, at)
		cells = math.MaxInt
	case g.growing:
	case g.laneChanged || at.Distance(f.Centre()) > fieldDrift || due && f.outdated(g, descent):
		f.begin(g, at)
		cells -= cellsPerCycle / 2
	default:
		return descent
	}

	g.growing = !f.next.Grow(cells)
	if g.growing {
		return descent
	}
	f.Field, f.next = f.next, f.Field
	return f.Descend(at)
}

func (f *localField) begin(g *activeGoal, at geom.Point) {
	g.fieldAge, g.laneChanged = 1, false
	f.obstacles = append(f.obstacles[:0], f.unmapped(g, f.Window(at).Box())...)
	f.next.Reset(at, f.obstacles)
	f.next.Lane, f.next.Busy = f.next.Lane[:0], g.busy
	f.next.StrictLane = g.courtesy.doorways.busy != nil
	for _, line := range f.lane(g) {
		if f.next.Clearance.Box().Contains(line.From) {
			f.next.Lane = append(f.next.Lane, line)
		}
	}
	f.next.SeedFromRoute(g.route, g.index, g.exit)
	g.exit = f.next.Exit
}

// outdated reports whether the sensed obstacles differ from those in the field. A
// change that is well off an open way can wait a while.
func (f *localField) outdated(g *activeGoal, descent navfield.Descent) bool {
	const patience, same = 3 * fieldCycles, grid.Pitch / 2 // cycles, m

	points := f.unmapped(g, f.Clearance.Box())
	if slices.Equal(points, f.obstacles) {
		return false
	}

	near := f.costmap.Margins.Reach + staticmap.ComfortableGap/2
	return g.fieldAge > patience || descent.Pinched || len(points) < len(f.obstacles)*3/4 ||
		slices.ContainsFunc(points, func(point geom.Point) bool {
			return f.Clearance.At(point) > same && descent.Passes(point, near)
		})
}

// unmapped fills n.points with the obstacles that a field must avoid besides those on the map.
func (n *Node) unmapped(g *activeGoal, box geom.Box) []geom.Point {
	n.points = n.withoutDoors(n.sensors.perception.AppendUnmapped(n.points[:0], box), box, g.route)
	n.points = n.appendZones(append(n.points, g.virtualObstacles...), box, g)
	n.points = n.fences.appendMargins(n.team.appendPeers(n.points, box), box)
	for door, seen := range n.shutDoors {
		if seen >= g.barredSince {
			n.points = slices.AppendSeq(n.points, n.costmap.Site.Doors[door].Points(grid.Pitch))
		}
	}
	for _, door := range n.costmap.Site.Doors {
		if slices.Contains(g.intention.Avoid, door.Name) || door.Lift != "" && door.Lift != n.memory.Admitted {
			n.points = slices.AppendSeq(n.points, door.Points(grid.Pitch))
		}
	}
	return n.points
}
