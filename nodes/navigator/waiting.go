package navigator

import (
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/planning/monitor"
	"github.com/milou-robot/milou/internal/planning/planner"
	"github.com/milou-robot/milou/msgs"
)

// A robot that has to wait does not do so in a doorway or a crossing, if it can reach a better spot near by.
const (
	// The spot is within an effort of furthestAside metres, and is reached to within asideRadius metres.
	furthestAside, asideRadius = 8.0, 0.3

	// The robot waits wherever it has got to in longestAside.
	longestAside = 20 * time.Second

	// A robot that has stood face to face with someone for standOff makes room, and tries again after
	// peoplePause.
	standOff, peoplePause = 9 * time.Second, 5 * time.Second

	// stepsPerSpot is what judging one spot costs, in steps of the cycle's budget.
	stepsPerSpot = 1500
)

// standingClear is the state of getting out of the way, to wait.
type standingClear struct {
	seeking, going bool
	since          time.Duration   // when the robot began to go
	judged         bool            // the robot has done what it can about where it waits
	blocked        monitor.Trouble // why it waits
	barred         geom.Point      // the direction in which people bar the way, if they do
}

func (c *standingClear) underWay() bool { return c.seeking || c.going }

// standClear does a cycle's work of getting a robot that is blocked out of the way. It reports whether that
// is all that the cycle has to do.
func (n *Node) standClear(g *activeGoal, budget *planner.Budget) bool {
	c, at := &g.aside, n.sensors.pose().Point
	switch {
	case c.going && (g.state == msgs.StateBlocked || at.Distance(g.goal.Centre()) < asideRadius ||
		n.port.Now()-c.since > longestAside):
		*c = standingClear{judged: true, blocked: c.blocked}
		g.goal, g.routeState, g.setback = g.errand, routeState{}, c.blocked
		g.block(n.port.Now())
		n.out.path(msgs.Path{Header: n.header()})
		return true
	case c.going:
		return false
	case c.seeking:
		n.seekSpot(g, budget)
		return true
	case g.state == msgs.StateDriving:
		c.judged, c.barred = false, geom.Point{}
	case g.state == msgs.StateBlocked && !c.judged && !g.arrival.begun && g.setback.Cause != msgs.CauseLost &&
		g.setback.Cause != msgs.CauseStuck:
		c.judged, c.blocked, c.seeking = true, g.setback, n.costmap.InTheWay(at)
		if c.seeking {
			n.flood().Begin(at, n.closures(g), furthestAside)
		}
	}
	return c.seeking
}

func (n *Node) seekSpot(g *activeGoal, budget *planner.Budget) {
	for c := &g.aside; c.seeking && *budget > 0; {
		at, found, over := n.flood().Next(budget)
		c.seeking = !over
		if found && at.Sub(n.sensors.pose().Point).Dot(c.barred) <= 0 && n.suitsWaiting(at, budget) {
			c.seeking, c.going, c.since = false, true, n.port.Now()
			n.headFor(g, n.lattice.Goal(msgs.Place{X: at.X, Y: at.Y, Radius: asideRadius}),
				"the robot moves out of the way while it waits")
		}
	}
}

func (n *Node) suitsWaiting(at geom.Point, budget *planner.Budget) bool {
	*budget -= stepsPerSpot
	return !n.costmap.InTheWay(at) && !n.sensors.perception.ObstacleNear(at) &&
		!n.sensors.perception.PersonNear(at)
}

// flood returns the search for spots near by, which lookouts and waiting share.
func (n *Node) flood() *planner.Flood {
	if n.inquiry.flood == nil {
		n.inquiry.flood = planner.NewFlood(n.lattice)
	}
	return n.inquiry.flood
}

// makesRoom reports whether a robot that people have held in a doorway or a crossing gives up its place. It
// is then blocked, and so stands clear. One that stays pinned by someone in front steps back instead.
func (n *Node) makesRoom(g *activeGoal) bool {
	now := n.port.Now()
	if g.aside.going || !g.progress.Waiting() || g.standstill.Lasted() < standOff || now < g.standsUntil ||
		g.courtesy.doorways.drawnUp && g.standstill.Lasted() < 3*standOff {
		return false
	}
	g.standsUntil = now + standOff
	inTheWay := n.costmap.InTheWay(n.sensors.pose().Point)
	if g.standstill.Lasted() >= 2*standOff && n.manoeuvres.stepBack(n.around(), g, inTheWay) {
		g.standsUntil, g.doorWait = now+longestAside, 0
		return false
	}
	if !inTheWay {
		return false
	}
	g.standsUntil += longestAside + peoplePause
	g.aside.judged, g.doorWait = false, 0
	n.blockByPeople(g)
	return true
}

// blockByPeople has the robot wait for people who keep it back, and leave no blockage to go round.
func (n *Node) blockByPeople(g *activeGoal) {
	g.aside.barred = g.route.Heading(g.index)
	g.routeState, g.virtualObstacles = routeState{}, nil
	n.blockAtGoal(g, monitor.PeopleInTheWay)
}
