package navigator

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/planning/experience"
	"github.com/milou-robot/milou/internal/planning/monitor"
	"github.com/milou-robot/milou/internal/planning/planner"
	"github.com/milou-robot/milou/internal/planning/staticmap"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator/internal/bplan"
	"github.com/milou-robot/milou/nodes/navigator/internal/controller"
	"github.com/milou-robot/milou/nodes/navigator/internal/navfield"
)

const (
	// The planner is told of unmapped obstacles that add longestDetour metres to the route, at
	// most once in recordPause.
	longestDetour = 1.5
	recordPause   = 3 * time.Second

	// Where the site allows less than slowPace m/s, the robot has that much longer to make headway.
	slowPace = 0.2

	// The robot waits peoplePatience for someone who stands in its way, before it seeks another.
	peoplePatience = 10 * time.Second

	// blockageAhead is how far ahead of a stuck robot the blockage is assumed to be, in metres.
	blockageAhead = 0.45
)

// drive fills in the situation, and returns the B-plan to apply to it. If the plan has
// failed, drive starts the search for another and holds the robot still.
func (n *Node) drive(g *activeGoal, s *controller.Situation) []controller.Rule {
	switch {
	case g.state != msgs.StateDriving:
	case g.arrival.backing != nil:
		return n.back(g, s)
	case g.arrival.begun && g.arrival.turn != 0:
		s.Turn = g.arrival.turn
		n.describeObstacles(s)
		return bplan.Turning
	case !g.arrival.begun && n.followRoute(g, s):
		return n.rulesOnRoute(g, s)
	}
	return bplan.Still
}

// rulesOnRoute completes the situation of a robot that has a route, and returns the B-plan to apply.
func (n *Node) rulesOnRoute(g *activeGoal, s *controller.Situation) []controller.Rule {
	a := n.around()
	manoeuvring := n.manoeuvres.work(a, g, s)
	n.describeObstacles(s)
	g.courtesy.apply(a, g, s)
	if manoeuvring {
		return bplan.Manoeuvring
	}
	s.Turn = n.sensors.perception.SweepTurn(s.Course)
	if s.Turn != 0 && !s.Stuck {
		return bplan.Sweeping
	}
	return g.rules
}

// followRoute puts the route into the situation, and reports whether the plan still holds.
func (n *Node) followRoute(g *activeGoal, s *controller.Situation) bool {
	index, inSight := g.route.Nearest(s.Pose.Point)
	if !inSight {
		n.plan(g, monitor.Strayed)
		return false
	}
	g.index = index

	for found := range n.memory.ShutDoors(g.route, max(index-1, 0)) {
		if found.Seen >= g.barredSince {
			n.plan(g, monitor.ShutDoor(found.What, "is shut"))
			return false
		}
	}

	descent := n.field.descend(g, s.Pose.Point)
	n.observeProgress(g, s.Pose.Point, descent)
	if n.goesRoundPeople(g) || n.makesRoom(g) {
		return false
	}
	if g.progress.Passable() == 0 || g.progress.Advancing() == 0 {
		n.onBlocked(g, descent)
		return false
	}
	if n.detourTooLong(g, descent) {
		n.plan(g, monitor.Trouble{})
		g.replanReason = "unmapped obstacles are in the way"
		return false
	}

	n.describeRoute(g, s, descent)
	n.steerThrough(g, s)
	return true
}

// observeProgress feeds a cycle to the progress monitor. Waiting for a door or another robot does not
// count as being stuck or blocked, and nor does a manoeuvre or a speed limit.
func (n *Node) observeProgress(g *activeGoal, at geom.Point, descent navfield.Descent) {
	if g.toDoor = n.awaitDoors(g); n.team.heldUp() || g.toDoor < heldWithin {
		g.progress.Pause()
		return
	}
	pace := min(n.speedAllowed(at)/slowPace, 1)
	g.standstill.Observe(at, pace)
	if g.manoeuvring.underWay() {
		pace = 0
	}
	g.progress.Excuse(1 - pace)
	if descent.Pinched && g.standstill.Lasted() < peoplePatience &&
		n.sensors.perception.PersonNear(descent.Points[descent.Pinch]) {
		g.progress.Await()
	}
	pinch, sensed := math.Inf(1), false
	if descent.Pinched {
		pinch = float64(descent.Pinch) * navfield.Spacing
		sensed = n.sensors.perception.SensesObstacle(descent.Points[descent.Pinch])
	}
	g.progress.Observe(at, g.toGo(at), pinch, sensed && n.team.peerAtPinch(descent) == nil)
}

// followTrip puts the route to a passing place into the situation.
func (n *Node) followTrip(trip *activeGoal, s *controller.Situation) {
	trip.index, _ = trip.route.Nearest(s.Pose.Point)
	descent := n.field.descend(trip, s.Pose.Point)
	n.observeProgress(trip, s.Pose.Point, descent)
	n.describeRoute(trip, s, descent)
}

// rulesFor returns the B-plan for a route.
func (n *Node) rulesFor(r *planner.Route) []controller.Rule {
	return append(bplan.Derive(n.costmap, r), n.user.Rules...)
}

// describeRoute fills in the parts of the situation that depend on the route and the field.
func (n *Node) describeRoute(g *activeGoal, s *controller.Situation, descent navfield.Descent) {
	if g.fieldAge%fieldCycles == 1 {
		g.walls = n.sensors.perception.Walls.Find()
	}
	s.Clearance, s.Walls, s.Limit = &n.field.Clearance, g.walls, speedLimit(n.costmap, s, descent)
	if n.speedLimit > 0 {
		s.Limit = min(cmp.Or(s.Limit, n.speedLimit), n.speedLimit)
	}
	if geom.Finite(g.toDoor) {
		slowBy(s, n.costmap.Model, 0, g.toDoor)
	}
	s.Descent, s.ToGo = descent, g.toGo(s.Pose.Point)
	s.InLane = len(n.field.Lane) > 0
	s.Course = g.route.Heading(g.index)
	s.Stuck, s.Held = g.progress.Escaping(), g.standstill.Lasted() > heldFor
	s.Heeded = g.standstill.Lasted() > standOff && n.bystanders.heedless == 0 && n.costmap.Model.Lidar != nil
	s.Cornered = g.updateCornered(n.costmap, s, n.bystanders.closeInFront(n.costmap.Model.Body, s.Pose))
	if zone := n.costmap.Zone(grid.CellAt(s.Pose.Point)); zone != nil {
		s.Zone = zone.Name
	}
}

// describeObstacles fills the situation with everything that the robot could touch.
func (n *Node) describeObstacles(s *controller.Situation) {
	a, box := n.around(), geom.BoxAround(s.Pose.Point).Grow(n.controller.Horizon(s.Velocity))
	n.points = a.appendObstacles(n.points[:0], box, s.Pose, true)
	n.tooClose = a.perception.AppendTooClose(n.tooClose[:0])
	s.Obstacles, s.TooClose, s.KeepOutDepth = n.points, n.tooClose, n.fences.depthIfOver(s.Pose)
	n.bystanders.describe(s, a.now, a.perception, a.costmap)
}

// speedAllowed returns how fast the robot may go at a point, in m/s.
func (n *Node) speedAllowed(at geom.Point) float64 {
	return min(n.costmap.SpeedLimit(at), cmp.Or(n.speedLimit, math.Inf(1)))
}

// speedLimit returns the speed, in m/s, from which the robot can slow in time for the site's
// limits, both along the descent and straight on. It returns 0 if the site has none.
func speedLimit(c *staticmap.Costmap, s *controller.Situation, descent navfield.Descent) float64 {
	const lead = 0.3 // s; the robot is down to a limit this long before it reaches it

	if !c.Site.LimitsSpeed() {
		return 0
	}
	limit, speed, heading := c.Model.Speed.Linear, math.Abs(s.Velocity.Linear), s.Pose.Heading()
	for i, point := range descent.Points {
		along := float64(i) * navfield.Spacing
		allowed := min(c.SpeedLimit(point), c.SpeedLimit(s.Pose.Add(heading.Scale(along))))
		room := max(0, along-lead*speed-2*navfield.Spacing)
		limit = min(limit, math.Sqrt(allowed*allowed+c.Model.Acceleration.Linear*room))
	}
	return min(limit, c.SpeedLimit(s.Pose.Point))
}

// updateCornered reports whether the robot must back out: the way lies behind it, and it has no
// room to turn. It then reverses until it has room to turn and some to spare.
func (l *routeState) updateCornered(c *staticmap.Costmap, s *controller.Situation, personClose bool) bool {
	const (
		spare  = 0.04 // m
		behind = -0.3 // the cosine of 107°
	)

	need := c.Margins.Reach + c.Margins.Margin
	if l.cornered {
		need += spare
	}
	l.cornered = len(s.Descent.Points) > 1 && !c.Model.Body.Round() &&
		(personClose || s.Clearance.At(s.Pose.Point) < need) &&
		s.Descent.Ahead(blockageAhead).Sub(s.Pose.Point).Unit().Dot(s.Pose.Heading()) < behind
	return l.cornered
}

// reviewChoice tells the monitors and the experience how much time the cycle lost, and to what.
func (n *Node) reviewChoice(g *activeGoal, choice controller.Choice) {
	if g.state != msgs.StateDriving && g.state != msgs.StatePlanning {
		return
	}
	if n.team.heldUp() || n.team.isYielding() { // waiting for a robot says nothing of the plan or the floor
		g.timeLeft = 0
		return
	}
	if n.situation.Turn == 0 || g.arrival.begun { // no estimate allows for the first sonar sweep
		g.timeliness.Observe(choice.SlowedByPeople || choice.Cautious)
	}
	if g.route == nil || g.arrival.begun {
		return
	}
	if choice.SlowedByPeople {
		g.progress.Wait()
	}

	at, timeLost := n.situation.Pose.Point, 0.0
	timeLeft := g.route.Points[g.index].ClearTime
	if g.timeLeft > 0 && (choice.SlowedByPeople || choice.Cautious || n.sensors.perception.ObstacleNear(at)) {
		timeLost = msgs.Cycle.Seconds() - (g.timeLeft - timeLeft)
	}
	g.timeLeft = timeLeft
	n.experience.RecordCycle(at, timeLost)
}

// toGo returns the metres that remain from a point near the route.
func (l *routeState) toGo(at geom.Point) float64 {
	const lead = 4 // points; the way from beside the route joins it gradually

	next := l.route.Points[min(l.index+lead, len(l.route.Points)-1)]
	return at.Distance(next.Point) + next.Distance
}

// detourTooLong reports whether the way round unmapped obstacles is too long to leave to the
// field, which covers only a few metres. If so, it tells the planner of the obstacles.
func (n *Node) detourTooLong(g *activeGoal, descent navfield.Descent) bool {
	planned := g.route.Points[g.index].Distance - g.route.Points[n.field.Exit].Distance
	g.detour = 0
	if !descent.Pinched && len(n.field.obstacles) > 0 {
		g.detour = max(0, descent.Length()-planned)
	}
	if g.detour < longestDetour || n.port.Now()-g.recordedAt < recordPause {
		return false
	}

	// The field found no way through where the route is tightest.
	covered := g.route.Points[g.index : max(n.field.Exit, g.index)+1]
	tightest := slices.MinFunc(covered, func(a, b planner.Waypoint) int {
		return cmp.Compare(n.field.Clearance.At(a.Point), n.field.Clearance.At(b.Point))
	})
	if n.field.Clearance.At(tightest.Point) >= n.costmap.Margins.WorthTrying ||
		n.team.peerAt(tightest.Point) != nil {
		return false
	}
	return n.recordBlockage(g, tightest.Point)
}

// recordBlockage tells the planner's memory of a pinch point and of every obstacle in the
// local grid. It reports whether any of that is new.
func (n *Node) recordBlockage(g *activeGoal, pinch geom.Point) bool {
	perception, box := n.sensors.perception, n.sensors.perception.Extent()
	g.recordedAt = n.port.Now()
	if n.costmap.Model.Lidar == nil {
		n.points = n.withoutDoors(perception.AppendUnmapped(n.points[:0], box), box, nil)
		n.sensed.Overlay(n.costmap.Clearance, grid.Covering(box), n.points)
		n.memory.Suspect(g.recordedAt, &n.sensed)
	}

	n.points = n.withoutDoors(perception.AppendCertain(n.points[:0], box), box, nil)
	n.sensed.Overlay(n.costmap.Clearance, grid.Covering(box), n.points)
	n.memory.RecordFilled(g.recordedAt, n.points)
	return n.memory.RecordBlockage(g.recordedAt, g.barredSince, pinch, &n.sensed)
}

// onBlocked records that the way ahead is blocked, and plans another.
func (n *Node) onBlocked(g *activeGoal, descent navfield.Descent) {
	where := g.route.Points[min(g.index+3, len(g.route.Points)-1)].Point
	switch {
	case descent.Pinched:
		where = descent.Points[descent.Pinch]
	case len(descent.Points) > 0:
		where = descent.Ahead(blockageAhead)
		g.virtualObstacles = append(g.virtualObstacles, where)
	}

	g.fenced = n.fences.block(where)
	if g.fenced {
		n.goRoundFence(g, where)
		return
	}

	people := g.progress.Waiting() || n.sensors.perception.PersonNear(where)
	if people && !descent.Pinched {
		n.blockByPeople(g)
		return
	}
	g.byPeople = people
	if trouble, trapped := n.manoeuvres.trapped(n.around(), g, n.situation.Gap); trapped && !descent.Pinched {
		g.routeState, g.virtualObstacles = routeState{}, nil
		n.blockAtGoal(g, trouble)
		return
	}

	same := func(b geom.Point) bool { return b.Distance(where) < experience.SpotRadius }
	if !slices.ContainsFunc(g.blockages, same) {
		g.blockages = append(g.blockages, where)
		n.experience.RecordBlockage(where)
	}
	if n.recordBlockage(g, where) {
		n.plan(g, monitor.Blockage(planner.Passage(where)))
	} else {
		n.adoptRoutes(g, nil)
	}
}
