package nav2

import (
	"slices"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/planning/monitor"
	"github.com/milou-robot/milou/internal/planning/planner"
	"github.com/milou-robot/milou/msgs"
)

const (
	// A stage of the route is longestStage metres long. It is halved, down to shortestStage, while Nav2's plan
	// for it is forbidden.
	longestStage, shortestStage = 4.0, 0.5

	// doorStop is how far before a door that may still be shut Nav2 is sent to look at it, in metres.
	doorStop = 1.2

	// Where some ways are forbidden, Nav2 may drive with no plan that this node has heard for replanTime
	// seconds and unwatched metres more. It plans once a second, and its recoveries back up by 0.3 m.
	replanTime, unwatched = 2.0, 0.3
)

// steering is how closely Nav2 is held to Milou's route. Nav2 knows neither the site's zones nor the doors to
// avoid. It gets the goal itself until it plans a way that they rule out, and from then on the route in
// stages.
type steering struct {
	stage  float64    // m that a stage may be long; 0 while Nav2 is left to choose the way
	length float64    // m of the stage that Nav2 has
	from   geom.Point // where the robot was when Nav2 was last sent a goal, or its plan was last heard
}

// steer sends Nav2 a goal if it has none, or if the next stage is due.
func (n *Node) steer(j *journey) {
	points, s := j.route.Points, &j.steering
	if s.stage == 0 && j.sent < 0 && j.fences.room(n.pose.Point) < longestStage/4 {
		s.stage = longestStage // there is no room to find out what Nav2 would do
	}

	next, last := n.stage(j), len(points)-1
	if j.sent >= 0 {
		left := points[j.index].Distance - points[j.sent].Distance
		reaim := j.sent == last && !j.aimed && n.canAim(j)
		if !reaim && j.sent <= n.lastAllowed(j) && (next <= j.sent || left > s.length/2 && s.stage > 0) {
			return
		}
	}

	target := geom.Pose{Point: points[next].Point, Yaw: j.route.Heading(next).Angle()}
	if next == last {
		target = n.finalTarget(j)
	}
	if j.sent < 0 {
		s.from = n.pose.Point
	}
	if n.nav2.drive(target) {
		if j.sent >= 0 && s.stage > 0 {
			s.stage = min(2*s.stage, longestStage) // the last stage went well
		}
		j.sent, j.followed, s.length = next, nil, points[j.index].Distance-points[next].Distance
	}
}

// stage returns the point of the route that Nav2 should be sent to now.
func (n *Node) stage(j *journey) int {
	points, last := j.route.Points, n.lastAllowed(j)
	if j.steering.stage == 0 {
		return last
	}

	end := min(j.index, last)
	for ; end < last; end++ {
		length := points[j.index].Distance - points[end].Distance
		if length >= j.steering.stage ||
			length >= shortestStage && j.fences.inTheWay(n.pose.Point, points[j.index].Point, points[end+1].Point) {
			break
		}
	}
	return end
}

// lastAllowed returns the end of the route, or else a point short of a door that was shut when last seen.
// Nav2's costmap has such a door shut until the robot is near.
func (n *Node) lastAllowed(j *journey) int {
	points := j.route.Points
	for door := range n.sightings.Memory.ShutDoors(j.route, j.index) {
		if toGo := points[door.Index].Distance + doorStop; !j.pastDoors {
			return slices.IndexFunc(points, func(w planner.Waypoint) bool { return w.Distance <= toGo })
		}
	}
	return len(points) - 1
}

// reviewPlan takes Nav2's latest plan, which is nil if there is no new one. It reports whether the journey
// goes on by the same route.
func (n *Node) reviewPlan(j *journey, plan []geom.Point) bool {
	const slightly = 0.1 // goodness

	s := &j.steering
	if plan == nil {
		allowed := unwatched + replanTime*n.costmap.Model.Speed.Linear
		if n.pose.Distance(s.from) > allowed && j.followed == nil &&
			(len(j.intention.Avoid) > 0 || n.costmap.FenceClearance != nil) {
			n.nav2.unheard = !n.nav2.heard && n.nav2.planned
			n.block(j, msgs.StateBlocked, recovering)
			return false
		}
		return true
	}

	end := planner.Goal{Target: plan[len(plan)-1]}
	j.followed, s.from = n.lattice.Trace(plan, end), n.pose.Point
	forbidden, theirs := n.forbidden(j, j.followed), j.followed.Points[0]
	poorer := theirs.LimitingZone() != nil && theirs.Goodness() < j.route.Points[j.index].Goodness()-slightly
	for _, crossing := range j.followed.Doors {
		_, shut := n.sightings.Memory.Doors[crossing.Door]
		poorer = poorer || shut && !j.route.Crosses(crossing.Door)
	}
	if forbidden != "" {
		n.nav2.cancel() // Nav2 would follow this plan for up to a second under a new goal
	}
	switch {
	case forbidden == "" && !poorer:
	case s.stage == 0:
		s.stage = longestStage
		n.replan(j, "Nav2 has chosen another way than the site's")
		return false
	case s.length > 1.5*shortestStage && s.stage > shortestStage:
		s.stage = max(min(s.stage, s.length)/2, shortestStage)
		j.sent = -1
	case forbidden != "":
		n.block(j, msgs.StateBlocked, monitor.Trouble{
			Cause: msgs.CauseObstacle, Reason: "Nav2's only way leads through " + forbidden,
			Remedy: "clear the way round " + forbidden,
		})
		return false
	}
	return true
}

// forbidden names something on a route that the robot must keep out of, if there is anything.
func (n *Node) forbidden(j *journey, r *planner.Route) string {
	for _, crossing := range r.Doors {
		if slices.Contains(j.intention.Avoid, n.costmap.Site.Doors[crossing.Door].Name) {
			return n.sightings.Memory.DoorName(crossing.Door)
		}
	}
	for _, zone := range n.costmap.Site.Zones {
		if slices.Contains(j.intention.Avoid, zone.Name) && !zone.Polygon.Contains(r.Points[0].Point) &&
			r.Enters(zone.Polygon, 0, len(r.Points)) {
			return "zone " + zone.Name
		}
	}
	if j.fences.crossedBy(r) {
		return "a keep-out zone"
	}
	return ""
}
