package navigator

import (
	"math"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator/internal/monitor"
)

const (
	// A turn that has made no progress for turnPatience is tried the other way round.
	turnPatience = 2 * time.Second

	// A robot at its goal that cannot confirm its pose for proofPatience reports that it is lost.
	proofPatience = 5 * time.Second
)

// arrival is the last stage of a goal: the robot is in place, and has yet to turn to the
// goal's heading or to confirm its pose.
type arrival struct {
	begun   bool          // the robot is in place
	turn    float64       // rad to go, anticlockwise
	longWay float64       // +1 or -1 once the shorter turn has been found blocked
	nearest float64       // rad; the smallest turn to go so far
	stalled time.Duration // how long nearest has not improved
}

// finishAtGoal does a cycle's work at the goal, and reports whether the robot is there.
func (n *Node) finishAtGoal(g *activeGoal) bool {
	pose, a := n.sensors.pose(), &g.arrival
	distance := pose.Distance(g.goal.Centre())
	uncertainty, _ := n.sensors.uncertainty()

	switch {
	case a.begun && distance > g.goal.Radius:
		n.plan(g, monitor.Trouble{})
		return false
	case !a.begun && !monitor.Arrived(g.goal, distance, uncertainty, g.progress.Stalled()):
		return false
	case g.state == msgs.StateBlocked && a.begun:
		return false
	case !a.begun:
		*a = arrival{begun: true, nearest: math.Inf(1)}
	}

	g.state = msgs.StateDriving
	switch facing := a.updateTurn(g.goal.Place, pose.Yaw, n.sensors.velocity.Angular); {
	case facing && n.poseConfirmed(g):
		g.state, g.routeState = msgs.StateArrived, routeState{}
		n.out.path(msgs.Path{Header: n.header()})
	case facing && a.stalled > proofPatience:
		n.blockAtGoal(g, monitor.Trouble{
			Cause: msgs.CauseLost, Reason: "the robot cannot tell whether it is at " + g.goal.String(),
			Remedy: monitor.TellPose,
		})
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

// poseConfirmed reports whether the pose is good enough to claim an arrival. With no map to
// localise by, a goal is where the odometry says, unless the odometry has drifted far.
func (n *Node) poseConfirmed(g *activeGoal) bool {
	const maxDrift = 1.0 // m

	uncertainty, _ := n.sensors.uncertainty()
	if n.costmap.Blank() {
		return uncertainty <= max(g.goal.Radius, maxDrift)
	}
	return uncertainty <= max(g.goal.Radius, 2*grid.Pitch) && n.sensors.kidnap.Confirms()
}

// blockAtGoal makes the robot wait at its goal, and publishes why it has not arrived.
func (n *Node) blockAtGoal(g *activeGoal, trouble monitor.Trouble) {
	g.block(n.port.Now())
	g.setback = trouble
	n.out.bplan(msgs.BPlan{
		Header: n.header(), IntentionID: g.intention.ID, Cause: trouble.Reason, Failed: true,
	})
}
