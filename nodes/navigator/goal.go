package navigator

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/behaviour/fuzzy"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/internal/planning/monitor"
	"github.com/milou-robot/milou/internal/planning/planner"
	"github.com/milou-robot/milou/internal/planning/sightings"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator/internal/controller"
)

const (
	// retryAfter is how long the robot waits when every way is shut, before it goes to look
	// again at the ways that it cannot see.
	retryAfter = 20 * time.Second

	// A sonar that finds every way blocked by unmapped things looks again after secondLook, up to
	// maxSecondLooks times for a goal. From afar its cones close gaps that are there.
	secondLook, maxSecondLooks = 2 * time.Second, 2

	// outOfSight is how long a shut door must go unsensed to be in doubt.
	outOfSight = 2 * time.Second
)

// activeGoal is the state of the work on one intention.
type activeGoal struct {
	intention msgs.Intention
	renewed   time.Duration // when the intention last came
	errand    planner.Goal  // the intention's goal
	goal      planner.Goal  // where the robot is going: the errand, or a lookout
	looking   bool          // the goal is a lookout
	state     string        // one of the states of msgs.NavigatorStatus
	malformed bool          // the goal names no place, or has no valid position

	// Whatever is found shut after barredSince stays barred, so that the robot does not swing
	// between two ways.
	barredSince time.Duration

	// setback is why there is no plan, or why there had to be a new one.
	setback           monitor.Trouble
	interimCompetence float64 // the competence to report while there is no plan
	blockedAt         time.Duration
	secondLooks       int           // how many the robot has taken
	replanReason      string        // why there is a new plan, if the last one did not fail
	recordedAt        time.Duration // when the planner was last told of a blockage
	opened            []int         // doors that were seen to open, and are yet to be acted on
	cleared           string        // the news that a passage is clear again, if that is yet to be acted on

	routeState
	arrival              arrival
	bendSpeed            float64 // m/s, while the robot rounds the bend at a goal that it has driven through
	passing              passing
	aside                standingClear
	standstill           monitor.Standstill
	doorWait             time.Duration // how long the robot has waited at the next doorway
	standsUntil          time.Duration // the robot does not give up its place to people before then
	byPeople             bool          // the way was last blocked by people
	busy                 planner.Busy  // the floor to keep off, once people have held the robot up
	wentRoundAt          time.Duration // when that was last set
	inspection           inspection
	approaches           int // how often the robot has tried again to get nearer
	progress             monitor.Progress
	timeliness           monitor.Timeliness
	goodness, competence monitor.Degree
	conflict             monitor.Conflict

	fenced   bool        // the way was last blocked by the margin from a keep-out zone
	fencedAt *geom.Point // where that last happened, if it has

	stuckAt *geom.Point // where the robot last got no further, if it has

	// virtualObstacles are points where the robot could not get through, whatever the sensors say.
	virtualObstacles []geom.Point

	// blockages are the blocked points that the experience has been told of.
	blockages []geom.Point
}

// routeState is the state of following one route. It is reset with each new route.
type routeState struct {
	route *planner.Route
	rules []controller.Rule // the B-plan
	index int               // the point of the route that the robot is at

	alternatives []alternative
	bypassing    bool // the planner is seeking an alternative round the narrowest passage

	manoeuvring manoeuvring
	courtesy    courtesy
	cornered    bool    // the robot is backing out
	toDoor      float64 // m until the robot must stop for an automatic door, which may be infinite
	detour      float64 // m that unmapped obstacles add, as far as the field sees
	timeLeft    float64 // s to go on a clear floor, as of the last cycle; 0 before the first

	walls       []geom.Segment // the walls that were last sensed
	laneChanged bool           // the field has to be built again, since the lane is another
	growing     bool           // the next field is being built
	exit        int            // the point of the route at which the latest field ends
	fieldAge    int            // cycles since the latest field was begun
}

type alternative struct {
	route *planner.Route
	way   msgs.WaySummary
}

func (g *activeGoal) leaseExpired(now time.Duration) bool {
	return g.state != msgs.StateArrived && g.intention.Lapsed(now-g.renewed)
}

// block makes the goal wait, with no competence, until it is worth retrying.
func (g *activeGoal) block(now time.Duration) {
	g.state, g.blockedAt = msgs.StateBlocked, now
	g.interimCompetence = 0
}

// closures returns the doors and passages that a goal's routes must avoid.
func (n *Node) closures(g *activeGoal) *planner.Closures {
	closures := n.memory.Avoiding(n.port.Now(), g.barredSince, g.intention.Avoid).Shun(g.busy)
	if n.building.clearing() {
		closures = closures.BothWays()
	}
	return n.fences.avoid(closures)
}

// startGoal makes an intention the active goal, and starts planning for it.
func (n *Node) startGoal(intention msgs.Intention) {
	place := intention.Goal
	err := task.Resolve(&place, n.costmap.Site)
	g := n.newGoal(intention, n.lattice.Goal(place))
	n.active = g
	if err != nil {
		n.port.Log().Warn("refused an intention", zap.Error(err))
		g.state, g.malformed = msgs.StateUnreachable, true
		g.setback = monitor.Malformed(err)
		n.out.bplan(msgs.BPlan{Header: n.header(), IntentionID: intention.ID, Cause: err.Error(), Failed: true})
	} else {
		n.plan(g, monitor.Trouble{})
		n.planOnward(g)
		n.manoeuvres.beginBacking(n.around(), g)
	}
}

func (n *Node) newGoal(intention msgs.Intention, goal planner.Goal) *activeGoal {
	now := n.port.Now()
	return &activeGoal{
		intention:   intention,
		recordedAt:  now - recordPause,
		renewed:     now,
		errand:      goal,
		goal:        goal,
		progress:    monitor.NewProgress(n.costmap.Model, now),
		barredSince: now - sightings.Life,
		goodness:    monitor.Full,
		competence:  monitor.Full,
	}
}

// plan drops the present route, and starts the search for another. Some competence remains
// meanwhile, unless the alternatives are known to be poor or there was no route.
func (n *Node) plan(g *activeGoal, setback monitor.Trouble) {
	const fair = 0.5 // goodness

	isFair := func(a alternative) bool { return a.way.Goodness >= fair }
	hopeful := g.route != nil && (len(g.alternatives) == 0 || slices.ContainsFunc(g.alternatives, isFair))
	g.interimCompetence = monitor.ReplanCompetence * fuzzy.Crisp(hopeful)
	g.state, g.setback, g.replanReason = msgs.StatePlanning, setback, ""
	g.routeState, g.arrival = routeState{}, arrival{}
	if setback.Reason != "" {
		g.progress = monitor.NewProgress(n.costmap.Model, n.port.Now())
	}
	n.planner.Begin(n.sensors.pose().Point, g.goal, n.closures(g))
}

// advance does a cycle's work on the goal apart from driving: arriving, reacting to news, and planning.
func (n *Node) advance(g *activeGoal, budget *planner.Budget) {
	now := n.port.Now()
	switch {
	case g.state == msgs.StateArrived || g.malformed || g.arrival.backing != nil:
		return
	case n.inquiry.seeking:
		n.seekLookout(g, budget)
		return
	case g.inspection.phase != notInspecting:
		if n.inspect(g, budget) {
			return
		}
	case g.aside.underWay():
		if n.standClear(g, budget) {
			return
		}
	case g.looking && n.followInquiry(g), !g.looking && n.finishAtGoal(g):
		return
	case g.state == msgs.StateBlocked && n.doubtsPose(g), n.standClear(g, budget):
		return
	}

	for _, door := range g.opened {
		if g.state != msgs.StateUnreachable && !g.route.Crosses(door) {
			n.plan(g, monitor.Trouble{})
			g.standstill = monitor.Standstill{}
			g.replanReason = "door " + n.costmap.Site.Doors[door].Name + " is open again"
		}
	}
	if g.cleared != "" && g.state != msgs.StateUnreachable {
		g.virtualObstacles = nil
		n.plan(g, monitor.Trouble{})
		g.replanReason = g.cleared
	}
	g.opened, g.cleared = nil, ""
	if g.state == msgs.StateBlocked &&
		(g.worthRetrying(n.shutDoors, now) || n.costmap.Model.Lidar == nil && g.takesSecondLook(now)) {
		g.barredSince, g.virtualObstacles = now-outOfSight, nil
		n.plan(g, g.setback)
		if g.setback.Cause == msgs.CausePeople {
			g.replanReason = "the people may have moved on"
		} else if g.setback.Cause != msgs.CauseLost && g.setback.Cause != msgs.CauseStuck {
			g.replanReason = "what was shut may have opened"
		}
	}

	if g.state == msgs.StatePlanning {
		if routes, done := n.planner.Work(budget); done {
			n.adoptRoutes(g, routes)
		}
	} else if g.bypassing {
		g.seekBypass(n.planner)
	}
}

// seekBypass searches for an alternative route. It uses a small budget, since nothing waits for it.
func (g *activeGoal) seekBypass(p *planner.Planner) {
	budget := cycleBudget / 10
	if r, done := p.WorkOnBypass(&budget); done {
		g.bypassing = false
		if r != nil {
			g.alternatives = append(g.alternatives, alternative{r, r.Summary()})
		}
	}
}

// worthRetrying reports whether a blocked robot has waited long enough, or no longer senses
// a shut door that it was watching.
func (g *activeGoal) worthRetrying(shutDoors iter.Seq2[int, time.Duration], now time.Duration) bool {
	for _, seen := range shutDoors {
		if seen > g.blockedAt-outOfSight && seen < now-outOfSight {
			return true
		}
	}
	return now >= g.blockedAt+retryAfter || g.setback.Cause == msgs.CausePeople &&
		now >= g.blockedAt+peoplePause
}

// takesSecondLook reports whether a blocked sonar robot is now to look again, and counts the look if so.
func (g *activeGoal) takesSecondLook(now time.Duration) bool {
	if g.setback.Cause != msgs.CauseObstacle || g.secondLooks == maxSecondLooks ||
		now < g.blockedAt+secondLook {
		return false
	}
	g.secondLooks++
	return true
}

// adoptRoutes takes the planner's answer, best route first.
func (n *Node) adoptRoutes(g *activeGoal, routes []*planner.Route) {
	if len(routes) == 0 {
		n.stopWithoutRoute(g)
		g.replanReason = ""
		n.publishPlan(g, nil)
		return
	}

	g.state = msgs.StateDriving
	g.routeState = routeState{
		route:     routes[0],
		rules:     n.rulesFor(routes[0]),
		bypassing: len(routes) == 1 && !g.passing.coasting && n.planner.BeginBypass(routes[0]),
	}
	for _, r := range routes[1:] {
		g.alternatives = append(g.alternatives, alternative{r, r.Summary()})
	}
	g.progress.Rerouted(n.port.Now())
	aside := g.route.Heading(0).Unturn(n.sensors.pose().Heading()).Angle()
	if g.setback.Reason != "" && g.interimCompetence == 0 { // the setback has been reported in full
		g.timeliness = monitor.Timeliness{}
	}
	g.timeliness.Promise(g.route.TimeFrom(aside), g.setback)
	if !g.passing.coasting {
		n.publishPlan(g, routes)
	}
}

// publishPlan publishes a goal's B-plan and its path.
func (n *Node) publishPlan(g *activeGoal, routes []*planner.Route) {
	message := msgs.BPlan{
		Header:      n.header(),
		IntentionID: g.intention.ID,
		Cause:       cmp.Or(g.replanReason, g.setback.Reason),
		Failed:      g.replanReason == "" && g.setback.Reason != "",
	}
	for _, r := range routes {
		message.Ways = append(message.Ways, r.Summary())
	}
	for _, rule := range g.rules {
		message.Rules = append(message.Rules, msgs.Rule{Context: rule.When, Behaviour: rule.Behaviour.Name})
	}

	message.Rules = append(message.Rules, n.building.rules()...)

	n.out.bplan(message)
	n.out.path(g.route.Path(message.Header))
}

// stopWithoutRoute stops the robot for want of a route, and works out why there is none.
func (n *Node) stopWithoutRoute(g *activeGoal) {
	at := n.sensors.pose().Point
	g.block(n.port.Now())
	g.routeState = routeState{}

	switch {
	case g.aside.going:
	case g.inspection.phase != notInspecting:
		g.setback = g.inspection.blocked
	case n.sensors.belief.Ambiguous() || g.looking:
		g.setback = monitor.Unsure
	case n.sensors.comparesWithMap() && !n.sensors.belief.Fits() && n.misfitMatters(g):
		g.setback = misfitTrouble
	default:
		g.state, g.setback = monitor.NoRoute(n.memory, at, g.goal, g.barredSince)
		switch {
		case g.setback.Cause != msgs.CauseObstacle:
		case len(g.intention.Avoid) > 0 && !n.memory.FoundShut(g.barredSince):
			g.setback = monitor.Closed(g.intention.Avoid)
		case g.byPeople:
			g.setback = monitor.PeopleInTheWay
		default:
			n.beginInspection(g, g.setback)
		}
	}
}

// misfitMatters reports whether a wrong pose could be why there is no route. It could not if the goal has no
// room for the robot, or the way is shut by a door that the robot has seen.
func (n *Node) misfitMatters(g *activeGoal) bool {
	_, _, doorsAlone := n.memory.Describe(g.barredSince, g.goal)
	return g.goal.Fits && !doorsAlone
}
