package navigator

import (
	"math"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/planning/monitor"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator/internal/localise"
	"github.com/milou-robot/milou/nodes/navigator/internal/manoeuvre"
)

// A turn that has made no progress for turnPatience is tried the other way round.
const turnPatience = 2 * time.Second

// arrival is the last stage of a goal: the robot is in place, and has yet to turn to the
// goal's heading or to confirm its pose.
type arrival struct {
	begun   bool          // the robot is in place
	turn    float64       // rad to go, anticlockwise
	longWay float64       // +1 or -1 once the shorter turn has been found blocked
	nearest float64       // rad; the smallest turn to go so far
	stalled time.Duration // how long nearest has not improved

	backing *manoeuvre.Path // nil unless the robot is reversing into place
}

// finishAtGoal does a cycle's work at the goal, and reports whether the robot is there.
func (n *Node) finishAtGoal(g *activeGoal) bool {
	a, distance := &g.arrival, n.sensors.pose().Distance(g.goal.Centre())
	near := monitor.Arrived(g.goal, distance, n.sensors.aimSigma(), g.progress.Stalled())
	switch {
	case a.begun && distance > g.goal.Radius:
		n.plan(g, monitor.Trouble{})
		return false
	case !a.begun && (!near || !n.sensors.isAt(g.goal)):
		return false
	case g.state == msgs.StateBlocked && a.begun:
		return false
	case !a.begun:
		*a = arrival{begun: true, nearest: math.Inf(1)}
	}

	g.state = msgs.StateDriving
	switch facing := a.updateTurn(g.goal.Place, n.situation.Pose.Yaw, n.situation.Velocity.Angular); {
	case facing:
		n.claimArrival(g, distance)
	case !facing && a.stalled > turnPatience && a.longWay == 0:
		a.longWay, a.nearest = -math.Copysign(1, a.turn), math.Inf(1)
	case !facing && a.stalled > turnPatience:
		n.blockAtGoal(g, monitor.Trouble{
			Cause: msgs.CauseObstacle, Reason: "there is no room to turn to the heading of " + g.goal.String(),
			Remedy: "clear the floor round it, or give it more room or no yaw",
		})
	}
	return true
}

// updateTurn works out the turn to go. It reports whether the robot's heading is well inside
// the goal's tolerance, and will not swing out of it.
func (a *arrival) updateTurn(goal msgs.Place, yaw, rate float64) bool {
	const (
		gain     = 0.02 // rad that count as progress
		coasting = 0.4  // s of the present rate that may yet be turned
	)

	a.turn = geom.Wrap(goal.Yaw - yaw)
	facing := goal.YawTolerance == 0 ||
		max(math.Abs(a.turn), math.Abs(rate)*coasting) <= max(goal.YawTolerance/3, gain/2)
	switch {
	case facing:
		a.turn, a.longWay = 0, 0
	case a.turn*a.longWay < 0 && math.Abs(a.turn) > goal.YawTolerance:
		a.turn += 2 * math.Pi * a.longWay
	}

	a.stalled += msgs.Cycle
	if math.Abs(a.turn) < a.nearest-gain {
		a.nearest, a.stalled = math.Abs(a.turn), 0
	}
	return facing
}

// claimArrival is the one place where the robot claims to have arrived. It does so only if it is sure to be
// within the radius, whichever pose it may have. Otherwise it finds out, or says why it cannot.
func (n *Node) claimArrival(g *activeGoal, distance float64) {
	const maxDrift = 1.0 // m that the odometry may have drifted, on a site with no map

	proof, margin := localise.Proven, monitor.Margin(g.goal, n.sensors.sigma())
	if n.sensors.comparesWithMap() {
		proof = n.sensors.belief.Prove()
	}
	uncertainty, _ := n.sensors.uncertainty()

	switch {
	case proof == localise.Pending:
	case proof == localise.Ambiguous && !n.sensors.rivalsAt(g.goal):
		n.inquire(g, whichPose)
	case proof == localise.Contradicted, proof == localise.Unsupported && !n.inquiry.unsupportable:
		n.inquire(g, anySupport)
	case n.costmap.Blank() && uncertainty > max(g.goal.Radius, maxDrift):
		n.blockAtGoal(g, cannotTell(g.goal))
	case distance+margin <= g.goal.Radius:
		g.state, g.routeState = msgs.StateArrived, routeState{}
		n.out.path(msgs.Path{Header: n.header()})
	case n.sensors.claim.Yielded && margin+monitor.Closest(g.goal) > g.goal.Radius:
		n.blockAtGoal(g, monitor.TooUnsure(g.goal))
	case !n.sensors.claim.Yielded && n.sensors.sigma() > 2*measuredSigma &&
		(g.approaches > 1 || margin+monitor.Closest(g.goal) > g.goal.Radius):
		g.fenced, g.approaches = false, 0
		n.inquire(g, howFar)
	case g.approaches < maxApproaches:
		g.approaches++
		n.headFor(g, g.goal, "the robot must be nearer to be sure that it is there")
	default:
		n.blockAtGoal(g, monitor.Trouble{
			Cause: msgs.CauseObstacle, Reason: "the robot cannot get surely within " + g.goal.String(),
			Remedy: "clear the floor round it, or give it a larger radius",
		})
	}
}

// maxApproaches is how often the robot tries again to get nearer to a goal's centre.
const maxApproaches = 3

// blockAtGoal makes the robot wait at its goal, and publishes why it has not arrived.
func (n *Node) blockAtGoal(g *activeGoal, trouble monitor.Trouble) {
	g.block(n.port.Now())
	g.setback = trouble
	n.out.bplan(msgs.BPlan{
		Header: n.header(), IntentionID: g.intention.ID, Cause: trouble.Reason, Failed: true,
	})
}
