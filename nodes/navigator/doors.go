package navigator

import (
	"math"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/planning/facilities"
	"github.com/milou-robot/milou/internal/planning/planner"
)

// doorFreshness is how long after a sight of a shut automatic door the robot still waits for it.
const doorFreshness = 700 * time.Millisecond

// shutDoors yields each door that was shut when last seen and should not have been, and when that was.
func (n *Node) shutDoors(yield func(door int, seen time.Duration) bool) {
	for door, seen := range n.sensors.perception.Doors.Shut {
		if !n.building.doors.Excused(&n.costmap.Site.Doors[door], n.port.Now()) && !yield(door, seen) {
			return
		}
	}
}

// awaitDoors asks for the automatic doors ahead. It returns the metres that the robot may drive before it
// must stop for one that it senses shut, which may be infinite.
func (n *Node) awaitDoors(g *activeGoal) (free float64) {
	const sight = 2.5 // m; a door further off will have opened in time

	free, now := math.Inf(1), n.port.Now()
	if n.building.doors.Requests == nil {
		return free
	}
	n.building.doors.Ahead(n.costmap, g.route, g.index, now)
	for door, seen := range n.sensors.perception.Doors.Shut {
		for _, crossing := range g.route.Doors {
			if crossing.Door == door && crossing.Index >= g.index && now-seen < doorFreshness &&
				n.costmap.Site.Doors[door].Automatic {
				ahead := g.route.Points[g.index].Distance - g.route.Points[crossing.Index].Distance
				free = min(free, ahead-facilities.StandOff(n.costmap))
			}
		}
	}
	if free > sight*max(1, n.costmap.Model.Speed.Linear) {
		return math.Inf(1)
	}
	return free
}

// withoutDoors drops the points of the automatic doors that have yet to open when asked. The planner and the
// field lead through those, and the braking check still sees them. Given a route, it drops only the doors
// that the route passes, since no others are asked.
func (n *Node) withoutDoors(points []geom.Point, box geom.Box, route *planner.Route) []geom.Point {
	const depth = 0.25 // m to either side

	for i := 0; n.building.doors.Requests != nil && i < len(n.costmap.Site.Doors); i++ {
		door := &n.costmap.Site.Doors[i]
		if door.Automatic && box.Grow(door.Length()).Contains(door.From) && (route == nil || route.Crosses(i)) &&
			n.building.doors.Excused(door, n.port.Now()) {
			points = slices.DeleteFunc(points, func(p geom.Point) bool { return door.Distance(p) < depth })
		}
	}
	return points
}

// appendZones adds the borders of the zones that the field must not cut through: those that are closed, and
// one-way zones that the route does not enter near by. A robot that is in one may drive out.
func (n *Node) appendZones(points []geom.Point, box geom.Box, g *activeGoal) []geom.Point {
	const behind, ahead = 5, 30 // points of the route

	at := n.sensors.pose().Point
	for _, zone := range n.costmap.Site.Zones {
		oneWay := zone.OneWay != (geom.Point{}) && !n.team.isYielding() && !n.building.clearing()
		if !oneWay && !slices.Contains(g.intention.Avoid, zone.Name) || zone.Polygon.Contains(at) ||
			g.route.Enters(zone.Polygon, max(0, g.index-behind), g.index+ahead) {
			continue
		}
		for _, edge := range zone.Polygon.Edges() {
			border, some := box.Clip(edge)
			if !some {
				continue
			}
			for p := range border.Points(grid.Pitch) {
				if !g.route.Passes(p, n.costmap.Margins.MinClearance()+2*grid.Pitch, g.index, g.index+ahead) {
					points = append(points, p)
				}
			}
		}
	}
	return points
}
