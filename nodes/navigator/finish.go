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
	// A turn that has got nowhere for turnPatience is tried the other way round.
	turnPatience = 2 * time.Second

	// A robot that is at its goal, and cannot be sure of that for proofPatience, says so.
	proofPatience = 5 * time.Second
)

// finish is the end of a pursuit: the robot is in place, and has yet to take the goal's
// heading or to be sure of its pose.
type finish struct {
	begun   bool
	turn    float64       // rad to go, anticlockwise
	longWay float64       // +1 or -1 once the shorter turn has been found blocked
	nearest float64       // the least turn to go so far
	stalled time.Duration // since then
}

// conclude does a cycle's work at the goal, if the robot is there, and reports whether it is.
func (n *Node) conclude(p *pursuit) bool {
	pose, f := n.senses.pose(), &p.finish
	distance := pose.Distance(p.goal.Centre())
	uncertainty, _ := n.senses.uncertainty()

	switch {
	case f.begun && distance > p.goal.Radius:
		n.plan(p, monitor.Trouble{})
		return false
	case !f.begun && !monitor.Arrived(p.goal, distance, uncertainty, p.progress.Stalled()):
		return false
	case p.state == msgs.StateBlocked && f.begun:
		return false
	case !f.begun:
		*f = finish{begun: true, nearest: math.Inf(1)}
	}

	p.state = msgs.StateDriving
	switch facing := f.face(p.goal.Place, pose.Yaw, n.senses.velocity.Angular); {
	case facing && n.sure(p):
		p.state, p.leg = msgs.StateArrived, leg{}
		n.out.path(msgs.Path{Header: n.header()})
	case facing && f.stalled > proofPatience:
		n.stopAt(p, monitor.Trouble{
			Cause: msgs.CauseLost, Reason: "the robot cannot tell whether it is at " + p.goal.String(),
			Remedy: monitor.TellPose,
		})
	case !facing && f.stalled > turnPatience && f.longWay == 0:
		f.longWay, f.nearest = -math.Copysign(1, f.turn), math.Inf(1)
	case !facing && f.stalled > turnPatience:
		n.stopAt(p, monitor.Trouble{
			Cause: msgs.CauseObstacle, Reason: "there is no room to turn to the heading of " + p.goal.String(),
			Remedy: "clear the floor round it, or give it more room or no yaw",
		})
	}
	return true
}

// face works out the turn to go, and reports whether the robot has the heading, well
// inside its tolerance, and will not swing out of it.
func (f *finish) face(goal msgs.Place, yaw, rate float64) bool {
	const (
		gain     = 0.02 // rad that count as getting on
		coasting = 0.4  // s of the present rate that may yet be turned
	)

	f.turn = geom.Wrap(goal.Yaw - yaw)
	facing := goal.YawTolerance == 0 ||
		max(math.Abs(f.turn), math.Abs(rate)*coasting) <= max(goal.YawTolerance/3, gain/2)
	switch {
	case facing:
		f.turn, f.longWay = 0, 0
	case f.turn*f.longWay < 0 && math.Abs(f.turn) > goal.YawTolerance:
		f.turn += 2 * math.Pi * f.longWay
	}

	if f.stalled += msgs.Cycle; math.Abs(f.turn) < f.nearest-gain {
		f.nearest, f.stalled = math.Abs(f.turn), 0
	}
	return facing
}

// sure reports whether the pose is good enough to claim an arrival by. With nothing to
// localise by, a goal is where the odometry says, unless that has drifted far.
func (n *Node) sure(p *pursuit) bool {
	const maxDrift = 1.0 // m

	uncertainty, _ := n.senses.uncertainty()
	if n.chart.Blank() {
		return uncertainty <= max(p.goal.Radius, maxDrift)
	}
	return uncertainty <= max(p.goal.Radius, 2*grid.Pitch) && n.senses.vigil.Vouches()
}

// stopAt has the robot wait at its goal, and say why it has not arrived.
func (n *Node) stopAt(p *pursuit, trouble monitor.Trouble) {
	p.state, p.blockedAt, p.hope, p.setback = msgs.StateBlocked, n.port.Now(), 0, trouble
	n.out.bplan(msgs.BPlan{
		Header: n.header(), IntentionID: p.intention.ID, Cause: trouble.Reason, Failed: true,
	})
}
