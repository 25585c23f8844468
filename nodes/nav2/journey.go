package nav2

import (
	"cmp"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/internal/planning/monitor"
	"github.com/milou-robot/milou/internal/planning/planner"
	"github.com/milou-robot/milou/internal/planning/sightings"
	"github.com/milou-robot/milou/internal/rosmsg/nav2msgs"
	"github.com/milou-robot/milou/msgs"
)

const (
	// retryAfter is how long the robot waits when it has no way, before it tries again.
	retryAfter = 10 * time.Second

	// outOfSight is how long a shut door must go unseen to be in doubt. Nav2 publishes a costmap each second.
	outOfSight = 4 * time.Second

	// carryOn is how long Nav2 keeps its last goal while the next is planned, so that the robot need not stop.
	carryOn = 500 * time.Millisecond
)

// journey is the state of the work on one intention.
type journey struct {
	intention msgs.Intention
	renewed   time.Duration // when the intention last came
	goal      planner.Goal
	malformed bool // the goal names no place, or has no valid position

	searching bool // the planner is at work on a route for this journey

	state string        // one of the states of msgs.NavigatorStatus
	since time.Duration // when that state began

	// Whatever is found shut after barredSince stays barred, so that the robot does not swing between two ways.
	barredSince time.Duration

	setback monitor.Trouble // why there is no plan, or why there had to be a new one
	reason  string          // why there is a new plan, if the last one did not fail
	news    string          // what has opened, if that is yet to be acted on

	leg
	progress
	steering     steering
	fences       fences  // it has no costmap until the first search
	corrections  int     // how often Nav2 has been sent a little further, at the goal
	lastDistance float64 // m from the goal's centre, in the last cycle
}

// leg is the state of following one route. It is reset with each new route.
type leg struct {
	route        *planner.Route // Milou's own
	index        int            // the point of it that the robot is nearest to
	alternatives []*planner.Route
	followed     *planner.Route // Nav2's latest plan, or nil
	sent         int            // the point of the route that Nav2 was last sent to, or -1
	pastDoors    bool           // the route is driven through any door that may still be shut
	aimed        bool           // Nav2's goal is in line with the robot and the centre of the journey's
}

func (j *journey) enter(state string, now time.Duration) { j.state, j.since = state, now }

// begin makes an intention the active journey, and starts planning for it.
func (n *Node) begin(intention msgs.Intention) {
	now, place := n.port.Now(), intention.Goal
	err := task.Resolve(&place, n.costmap.Site)
	j := &journey{
		intention: intention, renewed: now, goal: n.lattice.Goal(place), barredSince: now - sightings.Life,
		state: msgs.StatePlanning, since: now, malformed: err != nil,
	}
	n.active, n.nav2.unheard = j, false
	if err != nil {
		n.port.Log().Warn("refused an intention", zap.Error(err))
		n.block(j, msgs.StateUnreachable, monitor.Malformed(err))
	}
}

// replan drops the route for a reason that is no failure.
func (n *Node) replan(j *journey, reason string) {
	n.plan(j, monitor.Trouble{})
	j.reason = reason
}

// plan drops the route. The search for another begins in the next cycle that has a pose.
func (n *Node) plan(j *journey, setback monitor.Trouble) {
	j.enter(msgs.StatePlanning, n.port.Now())
	j.leg, j.setback, j.reason, j.searching = leg{}, setback, "", false
}

// block stops the robot for want of a way.
func (n *Node) block(j *journey, state string, why monitor.Trouble) {
	n.nav2.cancel()
	j.enter(state, n.port.Now())
	j.leg, j.setback, j.reason, j.corrections = leg{}, why, "", 0
	j.troubled = true
	n.publishPlan(j, nil)
}

// advance does a cycle's work on a journey.
func (n *Node) advance(j *journey, budget *planner.Budget) {
	now := n.port.Now()
	switch {
	case j.state == msgs.StateArrived && j.intention.Via && now-j.since < carryOn:
		return
	case j.state == msgs.StateArrived || j.state == msgs.StateUnreachable:
		n.nav2.cancel()
		return
	case n.arrivedOnTheWay(j):
		n.arrive(j)
		return
	case j.news != "":
		n.replan(j, j.news)
	case j.state == msgs.StateBlocked && now-j.since >= retryAfter:
		n.nav2.forgetObstacles()
		j.barredSince = now - outOfSight
		n.plan(j, j.setback)
		j.reason = "the way may have cleared"
	}
	j.news = ""

	if j.state == msgs.StatePlanning {
		n.search(j, budget)
	}
	if j.state == msgs.StateDriving {
		n.follow(j)
	}
}

// search works on the route, and takes it once it is found.
func (n *Node) search(j *journey, budget *planner.Budget) {
	now, memory := n.port.Now(), n.sightings.Memory
	if j.fences.costmap != n.costmap {
		j.fences = newFences(n.costmap, n.pose.Point)
	}
	if !j.searching {
		n.planner.Begin(n.pose.Point, j.goal, memory.Avoiding(now, j.barredSince, j.intention.Avoid))
		j.searching = true
	}

	switch routes, done := n.planner.Work(budget); {
	case !done && now-j.since > carryOn:
		n.nav2.cancel()
	case !done:
	case len(routes) == 0:
		state, why := monitor.NoRoute(memory, n.pose.Point, j.goal, j.barredSince)
		n.block(j, state, why)
	default:
		j.enter(msgs.StateDriving, now)
		j.leg = leg{route: routes[0], alternatives: routes[1:], sent: -1}
		j.promise(j.route, n.pose.Pose, n.pace, j.setback)
		n.publishPlan(j, routes)
	}
}

// follow sees how Nav2 is getting on, and sends it the goal that it should have.
func (n *Node) follow(j *journey) {
	if j.fences.entered(n.pose.Point) {
		n.block(j, msgs.StateBlocked, monitor.Trouble{
			Cause: msgs.CauseMap, Reason: "Nav2 has brought the robot to a keep-out zone",
			Remedy: "give Nav2's costmaps the zone too, as a keep-out filter",
		})
		return
	}

	j.index, _ = j.route.Nearest(n.pose.Point)
	for door := range n.sightings.Memory.ShutDoors(j.route, max(j.index-1, 0)) {
		if door.Seen >= j.barredSince {
			j.troubled = true
			n.plan(j, monitor.ShutDoor(door.What, "is shut"))
			return
		}
	}

	if j.sent >= 0 {
		plan, recoveries := n.nav2.takeNews()
		if n.nav2.trouble().Reason == "" {
			j.observe(n.pose.Point, recoveries)
		}
		if !n.reviewPlan(j, plan) || !n.reviewOutcome(j) {
			return
		}
	}
	n.steer(j)
}

// reviewOutcome acts on the end of Nav2's goal. It reports whether Nav2 is still to be steered along the
// route.
func (n *Node) reviewOutcome(j *journey) bool {
	switch outcome, result := n.nav2.poll(n.pose.Point); {
	case outcome == failed:
		n.onFailure(j, result)
		return false
	case outcome == reached && j.sent == len(j.route.Points)-1:
		n.finish(j)
		return false
	case outcome == reached:
		j.pastDoors = j.pastDoors || n.lastAllowed(j) <= j.sent
		j.sent = -1
	case outcome == noGoal:
		j.sent = -1
	}
	return true
}

func (n *Node) onFailure(j *journey, result nav2msgs.Result) {
	why := failure(result)
	if at, found := n.recordBlockage(j); found {
		reason := why.Reason
		why = monitor.Blockage(planner.Passage(at))
		why.Reason += ", and " + reason
	}
	n.block(j, msgs.StateBlocked, why)
}

// publishPlan publishes the ways of a journey, for displays. Nav2 publishes the path.
func (n *Node) publishPlan(j *journey, routes []*planner.Route) {
	message := msgs.BPlan{
		Header: n.header(), IntentionID: j.intention.ID, Cause: cmp.Or(j.reason, j.setback.Reason),
		Failed: j.reason == "" && j.setback.Reason != "",
	}
	for _, r := range routes {
		message.Ways = append(message.Ways, r.Summary())
	}
	n.out.bplan(message)
}
