package navigator

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator/internal/bplan"
	"github.com/milou-robot/milou/nodes/navigator/internal/controller"
	"github.com/milou-robot/milou/nodes/navigator/internal/experience"
	"github.com/milou-robot/milou/nodes/navigator/internal/monitor"
	"github.com/milou-robot/milou/nodes/navigator/internal/navfield"
	"github.com/milou-robot/milou/nodes/navigator/internal/planner"
)

const (
	// The planner hears of unmapped obstacles that add longestDetour metres to
	// the way, at most once in learningPause.
	longestDetour = 1.5
	learningPause = 3 * time.Second

	// plugAhead is how far down the way a stuck robot blames, in metres.
	plugAhead = 0.45
)

// drive fills in the situation, and returns the rules for it. If the plan is no longer
// adequate it starts on another instead.
func (n *Node) drive(p *pursuit, s *controller.Situation) []controller.Rule {
	switch {
	case p.state != msgs.StateDriving:
	case p.finish.begun && p.finish.turn != 0:
		s.Turn = p.finish.turn
		n.surround(s)
		return bplan.Turning
	case !p.finish.begun && n.follow(p, s):
		return n.lookOut(p, s)
	}
	return bplan.Still
}

// lookOut completes the situation of a robot that has a way, and returns the rules for it.
func (n *Node) lookOut(p *pursuit, s *controller.Situation) []controller.Rule {
	n.surround(s)
	if s.Turn = n.senses.perception.Glance(s.Course); s.Turn != 0 && !s.Stuck {
		return bplan.Looking
	}
	return p.rules
}

// follow puts the way into a situation, and reports whether the plan still holds.
func (n *Node) follow(p *pursuit, s *controller.Situation) bool {
	index, inSight := p.route.Nearest(s.Pose.Point)
	if !inSight {
		n.plan(p, monitor.Strayed)
		return false
	}
	p.index = index

	for found := range n.memory.ShutDoors(p.route, max(index-1, 0)) {
		if found.Seen >= p.since {
			n.plan(p, monitor.ShutDoor(found.What, "is shut"))
			return false
		}
	}

	descent := n.descend(p, s.Pose.Point)
	n.observe(p, s.Pose.Point, descent)
	if p.progress.Passable() == 0 || p.progress.Advancing() == 0 {
		n.block(p, descent)
		return false
	}
	if n.outgrown(p, descent) {
		n.plan(p, monitor.Trouble{})
		p.chance = "unmapped obstacles are in the way"
		return false
	}

	n.situate(p, s, descent)
	return true
}

// observe has the monitor take in a cycle. Waiting for another robot is not being stuck or blocked.
func (n *Node) observe(p *pursuit, at geom.Point, descent navfield.Descent) {
	if n.team.holds() {
		p.progress.Pause()
		return
	}
	sensed := descent.Pinched && n.senses.perception.Senses(descent.Points[descent.Pinch])
	p.progress.Observe(at, p.toGo(at), descent, sensed && n.pincher(descent) == nil)
}

// situate puts a descent, and what goes with it, into a situation.
func (n *Node) situate(p *pursuit, s *controller.Situation, descent navfield.Descent) {
	s.Clearance, s.Walls, s.Limit = &n.field.Clearance, p.walls, n.speedLimit(s, descent)
	s.Descent, s.ToGo = descent, p.toGo(s.Pose.Point)
	s.Course, s.Stuck = p.route.Heading(p.index), p.progress.Escaping()
	s.Cornered = n.cornered(p, s)
	if zone := n.chart.Zone(grid.CellAt(s.Pose.Point)); zone != nil {
		s.Zone = zone.Name
	}
}

// surround puts into a situation all that the robot could touch.
func (n *Node) surround(s *controller.Situation) {
	perception := n.senses.perception
	near := geom.BoxAround(s.Pose.Point).Grow(n.controller.Horizon(s.Velocity))
	n.points = n.chart.AppendEdges(n.points[:0], near)
	n.points = perception.AppendLatest(perception.AppendUnmapped(n.points, near), near)
	n.tooClose = perception.AppendTooClose(n.tooClose[:0])

	n.people = n.people[:0]
	for _, mover := range perception.Movers() {
		if n.chart.Unfenced.Sees(s.Pose.Point, s.Pose.Towards(mover.At, 0.8)) {
			n.people = append(n.people, controller.Person(mover))
		}
	}
	s.Obstacles, s.TooClose, s.People = n.points, n.tooClose, n.people
}

// speedLimit returns the speed from which the robot can slow in time for the speed mask,
// both down the way and straight on. It is 0 if the site has none.
func (n *Node) speedLimit(s *controller.Situation, descent navfield.Descent) float64 {
	const lead = 0.3 // s before a limit by which the robot is down to it

	if n.chart.Site.Speed == nil {
		return 0
	}
	limit, speed, heading := n.chart.Model.Speed.Linear, math.Abs(s.Velocity.Linear), s.Pose.Heading()
	for i, point := range descent.Points {
		along := float64(i) * navfield.Spacing
		allowed := min(n.chart.SpeedLimit(point), n.chart.SpeedLimit(s.Pose.Add(heading.Scale(along))))
		room := max(0, along-lead*speed-2*navfield.Spacing)
		limit = min(limit, math.Sqrt(allowed*allowed+n.chart.Model.Acceleration.Linear*room))
	}
	return min(limit, n.chart.SpeedLimit(s.Pose.Point))
}

// cornered reports whether the robot must back out: the way lies behind it, a sensor looks
// there, and it has no room to turn. It then backs until it has that and some to spare.
func (n *Node) cornered(p *pursuit, s *controller.Situation) bool {
	const (
		spare  = 0.04 // m
		behind = -0.3 // the cosine of 107°
	)

	need := n.chart.Room.Reach + n.chart.Room.Margin
	if p.cornered {
		need += spare
	}
	model := n.chart.Model
	p.cornered = len(s.Descent.Points) > 1 && !model.Body.Round() && model.Sees(math.Pi) &&
		s.Clearance.At(s.Pose.Point) < need &&
		s.Descent.Ahead(plugAhead).Sub(s.Pose.Point).Unit().Dot(s.Pose.Heading()) < behind
	return p.cornered
}

// review takes in what a cycle's choice says of the journey.
func (n *Node) review(p *pursuit, choice controller.Choice) {
	if p.state != msgs.StateDriving && p.state != msgs.StatePlanning {
		return
	}
	if n.team.holds() || n.team.makesWay() { // that says nothing of the plan, or of the floor
		p.timeLeft = 0
		return
	}
	if n.situation.Turn == 0 || p.finish.begun { // no estimate allows for the first glance
		p.timeliness.Observe(choice.Wary)
	}
	if p.route == nil || p.finish.begun {
		return
	}
	if choice.Wary {
		p.progress.Wait()
	}

	at, lost := n.situation.Pose.Point, 0.0
	timeLeft := p.route.Points[p.index].ClearTime
	if p.timeLeft > 0 && (choice.Wary || n.senses.perception.Crowds(at)) {
		lost = msgs.Cycle.Seconds() - (p.timeLeft - timeLeft)
	}
	p.timeLeft = timeLeft
	n.experience.Drive(at, lost)
}

// toGo returns the distance that remains from a point near the route.
func (l *leg) toGo(at geom.Point) float64 {
	const lead = 4 // points; the way from beside the route joins it gradually

	next := l.route.Points[min(l.index+lead, len(l.route.Points)-1)]
	return at.Distance(next.Point) + next.Distance
}

// outgrown reports whether the way round unmapped obstacles is too long to be
// left to the field, which sees only so far. The planner is then told of them.
func (n *Node) outgrown(p *pursuit, descent navfield.Descent) bool {
	planned := p.route.Points[p.index].Distance - p.route.Points[n.field.Exit].Distance
	if p.detour = 0; !descent.Pinched && len(n.known) > 0 {
		p.detour = max(0, descent.Length()-planned)
	}
	if p.detour < longestDetour || n.port.Now()-p.learnedAt < learningPause {
		return false
	}

	// The field found no way through where the route is tightest.
	covered := p.route.Points[p.index : max(n.field.Exit, p.index)+1]
	tightest := slices.MinFunc(covered, func(a, b planner.Waypoint) int {
		return cmp.Compare(n.field.Clearance.At(a.Point), n.field.Clearance.At(b.Point))
	})
	if n.field.Clearance.At(tightest.Point) >= n.chart.Room.Need() || n.peerAt(tightest.Point) != nil {
		return false
	}
	return n.learn(p, tightest.Point)
}

// learn tells the planner's memory of a pinch and of all that is in the local
// grid, and reports whether any of it is news.
func (n *Node) learn(p *pursuit, pinch geom.Point) bool {
	box := n.senses.perception.Extent()
	n.points = n.senses.perception.AppendUnmapped(n.points[:0], box)
	n.sensed.Overlay(n.chart.Clearance, grid.Covering(box), n.points)

	p.learnedAt = n.port.Now()
	return n.memory.Learn(p.learnedAt, p.since, pinch, &n.sensed)
}

// block remembers that the way ahead is blocked, and plans another.
func (n *Node) block(p *pursuit, descent navfield.Descent) {
	where := p.route.Points[min(p.index+3, len(p.route.Points)-1)].Point
	switch {
	case descent.Pinched:
		where = descent.Points[descent.Pinch]
	case len(descent.Points) > 0:
		where = descent.Ahead(plugAhead)
		p.plugs = append(p.plugs, where)
	}

	same := func(b geom.Point) bool { return b.Distance(where) < experience.SpotRadius }
	if !slices.ContainsFunc(p.blockages, same) {
		p.blockages = append(p.blockages, where)
		n.experience.Blocked(where)
	}
	if n.learn(p, where) {
		n.plan(p, monitor.Blockage(planner.Passage(where)))
	} else {
		n.adopt(p, nil)
	}
}
