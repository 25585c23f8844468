package nav2

import (
	"math"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/planning/monitor"
	"github.com/milou-robot/milou/msgs"
)

const (
	// As shipped, Nav2 stops 0.25 m short of a goal, and 0.25 rad short of its heading. So it is sent overshoot
	// metres too far, and its goal is cancelled as the robot gets there. It creeps on while it turns to a
	// heading, so a goal that has one is put only turningOvershoot metres further.
	overshoot, turningOvershoot = 0.35, 0.12

	// Within aimRange metres of a goal, Nav2's is put in line with the robot and the centre.
	aimRange = 1.3

	// nearEnough is how near to a goal's centre Nav2 can be expected to bring the robot, in metres.
	nearEnough = 0.08

	maxCorrections = 3
)

// finalTarget returns the pose that Nav2 is sent for the end of a journey.
func (n *Node) finalTarget(j *journey) geom.Pose {
	const lastMetre = 5 // points

	from := j.route.Points[max(0, len(j.route.Points)-1-lastMetre)].Point
	if j.aimed = n.canAim(j); j.aimed {
		from = n.pose.Point
	}
	way := j.goal.Target.Sub(from)
	if j.goal.YawTolerance > 0 && !j.intention.Via {
		return geom.Pose{Point: n.beyond(j.goal.Target, way, turningOvershoot), Yaw: j.goal.Yaw}
	}
	return geom.Pose{Point: n.beyond(j.goal.Target, way, overshoot), Yaw: way.Angle()}
}

// canAim reports whether the rest of the way is short and straight.
func (n *Node) canAim(j *journey) bool {
	return j.route.Points[j.index].Distance < aimRange && n.costmap.Clearance.Sees(n.pose.Point, j.goal.Target)
}

// beyond returns a point up to some metres past another in a direction, as far as the map has room.
func (n *Node) beyond(p, direction geom.Point, metres float64) geom.Point {
	c := n.costmap
	room := c.Clearance.Run(p, direction.Unit(), c.Margins.MinClearance()+nearEnough, metres)
	return p.Add(direction.Unit().Scale(min(room, metres)))
}

// margin returns how far inside a goal's radius the robot must think itself, to be sure that it is.
func (n *Node) margin(j *journey) float64 {
	return monitor.Margin(j.goal, monitor.OfParticles(n.pose.sigma))
}

// within reports whether the robot is within some metres of a goal's centre, and not behind a wall from it.
func (n *Node) within(j *journey, metres float64) bool {
	return metres >= 0 && n.costmap.Site.AtPlace(n.pose.Point, j.goal.Centre(), metres)
}

// turnToGo returns the turn to a goal's heading, or 0 if that is within a share of the goal's tolerance.
func (n *Node) turnToGo(j *journey, share float64) float64 {
	turn := geom.Wrap(j.goal.Yaw - n.pose.Yaw)
	if j.goal.YawTolerance == 0 || math.Abs(turn) <= share*j.goal.YawTolerance {
		return 0
	}
	return turn
}

// arrivedOnTheWay reports whether the robot is so well within its goal that Nav2 need not finish.
func (n *Node) arrivedOnTheWay(j *journey) bool {
	const facing, spare = 0.5, 0.05 // of the tolerance; m that the robot may yet roll

	sure, distance := j.goal.Radius-n.margin(j), n.pose.Distance(j.goal.Centre())
	receding := distance >= j.lastDistance
	j.lastDistance = distance
	switch {
	case j.intention.Via:
		return n.within(j, sure)
	case receding:
		return n.within(j, sure) && n.turnToGo(j, facing) == 0
	default:
		return n.within(j, sure-spare) && n.turnToGo(j, facing) == 0
	}
}

// finish acts on Nav2's word that the robot is there. It claims the arrival only if that is sure by the
// goal's own radius and heading, and else sends Nav2 a little further.
func (n *Node) finish(j *journey) {
	const facing = 0.8 // of the tolerance

	sure := j.goal.Radius - n.margin(j)
	near, turn := n.within(j, sure), n.turnToGo(j, facing)
	switch {
	case near && turn == 0:
		n.arrive(j)
	case sure < 0:
		n.block(j, msgs.StateBlocked, monitor.TooUnsure(j.goal))
	case j.corrections >= maxCorrections:
		n.block(j, msgs.StateBlocked, monitor.Trouble{
			Cause: msgs.CauseObstacle, Reason: "Nav2 does not bring the robot surely within " + j.goal.String(),
			Remedy: "give it a larger radius or yaw tolerance, or tighten Nav2's goal checker",
		})
	default:
		j.corrections++
		if !n.nav2.drive(n.correction(j, near, turn)) {
			j.sent = -1
		}
	}
}

// correction returns a goal that makes Nav2 move on, although the robot is within its tolerance of the true
// one.
func (n *Node) correction(j *journey, near bool, turn float64) geom.Pose {
	const overturn, leastTurn = 0.2, 0.35 // rad

	target := n.pose.Pose
	if way := j.goal.Target.Sub(n.pose.Point); !near {
		target = geom.Pose{Point: n.beyond(j.goal.Target, way, overshoot), Yaw: way.Angle()}
		if j.goal.YawTolerance > 0 {
			target.Yaw = j.goal.Yaw
		}
	} else {
		target.Yaw = n.pose.Yaw + math.Copysign(max(math.Abs(turn)+overturn, leastTurn), turn)
	}
	return target
}

// arrive is the one place where the robot claims to have arrived.
func (n *Node) arrive(j *journey) {
	n.pace = j.learnPace(n.pace)
	j.enter(msgs.StateArrived, n.port.Now())
	if !j.intention.Via {
		n.nav2.cancel()
	}
}
