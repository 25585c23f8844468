package navigator

import (
	"math"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/internal/planning/monitor"
	"github.com/milou-robot/milou/internal/planning/planner"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator/internal/controller"
	"github.com/milou-robot/milou/nodes/navigator/internal/navfield"
)

// An intention may say where the robot is to go next. The robot then plans that route on its way, drives
// through the goal, reports its arrival as it does so, and keeps going while the next intention comes.
const (
	// The robot keeps going for up to longestCoast, within the intention's lease.
	longestCoast = 500 * time.Millisecond

	// A bend of more than sharpestBend radians is taken on the spot.
	sharpestBend = 2.4

	// The way is lengthened by up to onwardLength metres, in the direction of its last lastStretch points.
	onwardLength, lastStretch = 3.0, 12
)

// passing is the state of driving through a goal.
type passing struct {
	planning bool
	onward   *planner.Route // nil until it is planned, and once the robot has missed the goal
	speed    float64        // m/s at which the bend is taken; 0 if on the spot
	nearest  float64        // m from the goal's centre, so far

	// coasting is set on the next goal, until its intention has come. The last goal was passed at passedAt.
	coasting bool
	passedAt time.Duration
}

// planOnward starts to plan the route after an intention's goal, if the intention names one.
func (n *Node) planOnward(g *activeGoal) {
	place := g.intention.Onward
	g.passing = passing{nearest: math.Inf(1)}
	if !g.intention.Via || !g.errand.Fits || task.Resolve(&place, n.costmap.Site) != nil {
		return
	}
	if n.onwardPlanner == nil {
		n.onwardPlanner = planner.NewPlanner(n.lattice)
	}
	n.onwardPlanner.Begin(g.errand.Target, n.lattice.Goal(place), n.closures(g))
	g.passing.planning = true
}

// pass does a cycle's work of driving through a goal. It reports whether the robot has just done so, and has
// another active goal.
func (n *Node) pass(g *activeGoal, budget *planner.Budget) bool {
	const overshoot = 0.1 // m

	p, distance := &g.passing, n.sensors.pose().Distance(g.errand.Centre())
	if p.planning && g.state == msgs.StateDriving {
		routes, done := n.onwardPlanner.Work(budget)
		p.planning = !done
		if len(routes) > 0 {
			p.onward = routes[0]
		}
	}
	if p.nearest = min(p.nearest, distance); p.nearest < 2*g.errand.Radius && distance > p.nearest+overshoot {
		p.onward = nil // it comes back, and stops there as at any goal
	}
	if p.onward == nil || g.goal != g.errand || distance > n.passingLeeway(g) || !n.sensors.isAt(g.errand) {
		return false
	}

	next := n.newGoal(g.intention, p.onward.Goal)
	next.renewed, next.passing = g.renewed, passing{coasting: true, passedAt: n.port.Now()}
	n.active, next.bendSpeed = next, p.speed
	n.adoptRoutes(next, []*planner.Route{p.onward})
	return true
}

// passingLeeway returns how far from a goal's centre the robot may pass, and be sure that it has. That is 0
// if the pose would have to be proved first.
func (n *Node) passingLeeway(g *activeGoal) float64 {
	if belief := n.sensors.belief; n.sensors.comparesWithMap() && (belief.Ambiguous() || !belief.Fits()) {
		return 0
	}
	return g.errand.Radius - monitor.Margin(g.errand, n.sensors.aimSigma())
}

// endCoast stops a robot that has driven through its goal, if no next intention has come in time.
func (n *Node) endCoast(g *activeGoal, now time.Duration) {
	if g != nil && g.passing.coasting && (g.leaseExpired(now) ||
		(now-g.passing.passedAt).Abs() > longestCoast) {
		g.state, g.routeState, g.passing = msgs.StateArrived, routeState{}, passing{}
		n.out.path(msgs.Path{Header: n.header()})
	}
}

// carriesOn reports whether an intention is for the goal that a robot is already coasting to.
func (g *activeGoal) carriesOn(intention *msgs.Intention) bool {
	return g.passing.coasting && g.route != nil && intention.Goal == g.intention.Onward &&
		slices.Equal(intention.Avoid, g.intention.Avoid)
}

// steerThrough lengthens the way to a goal straight on, so that the robot does not brake for its end. It
// slows the robot for the bend instead, and keeps it rolling round that.
func (n *Node) steerThrough(g *activeGoal, s *controller.Situation) {
	const tightest, share, rounded = 0.25, 0.7, 0.5 // m of radius, of the fastest turn, and rad still to turn

	p, points := &g.passing, s.Descent.Points
	if len(points) == 0 || s.Descent.Pinched {
		return
	}
	if g.bendSpeed > 0 && math.Abs(s.Pose.ToLocal(s.Descent.Ahead(tightest)).Angle()) > rounded &&
		g.progress.Stalled() < time.Second {
		s.Rounding = true
		limit(s, g.bendSpeed)
		return
	}
	g.bendSpeed = 0

	leeway := n.passingLeeway(g)
	if p.onward == nil || g.goal != g.errand || leeway < monitor.Closest(g.errand) ||
		n.field.Exit < len(g.route.Points)-1 {
		return
	}
	end := points[len(points)-1]
	along := end.Sub(points[max(0, len(points)-lastStretch)]).Unit()
	bend := math.Abs(p.onward.Heading(min(2, len(p.onward.Points)-1)).Unturn(along).Angle())
	if bend > sharpestBend {
		p.speed = 0
		return
	}

	p.speed = share * n.costmap.Margins.MaxTurnRate * max(tightest, leeway/math.Tan(bend/2))
	slowBy(s, n.costmap.Model, p.speed, s.ToGo-2*leeway)

	n.through = append(n.through[:0], points...)
	room := n.field.Clearance.Run(end, along, n.costmap.Margins.MinClearance(), onwardLength)
	for beyond := navfield.Spacing; beyond < room; beyond += navfield.Spacing {
		n.through = append(n.through, end.Add(along.Scale(beyond)))
	}
	s.Descent.Points = n.through
}
