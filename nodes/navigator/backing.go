package navigator

import (
	"math"
	"slices"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/planning/monitor"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator/internal/bplan"
	"github.com/milou-robot/milou/nodes/navigator/internal/controller"
	"github.com/milou-robot/milou/nodes/navigator/internal/manoeuvre"
)

// beginBacking has the robot reverse to a goal that lies straight behind it, and that has its present
// heading. It does nothing for any other goal, or if the robot may not reverse so far.
func (v *manoeuvres) beginBacking(a surroundings, g *activeGoal) {
	const aside, askew, shortest = 0.03, 0.05, 0.02 // m, rad and m

	pose := a.pose
	at := pose.ToLocal(g.goal.Centre())
	if g.goal.YawTolerance == 0 || math.Abs(geom.Wrap(g.goal.Yaw-pose.Yaw)) > askew ||
		math.Abs(at.Y) > aside || -at.X < shortest || -at.X > msgs.MaxBackUp+aside ||
		!mayBackThrough(a, g, pose.Point, g.goal.Centre()) {
		return
	}
	if path := manoeuvre.StraightBack(pose, -at.X, v.mayReverse); path != nil {
		g.state, g.arrival = msgs.StateDriving, arrival{begun: true, backing: path}
	}
}

// mayBackThrough reports whether the straight way between two points leads through no wall, no keep-out zone,
// and no door that is shut or to be avoided.
func mayBackThrough(a surroundings, g *activeGoal, from, to geom.Point) bool {
	for i, door := range a.costmap.Site.Doors {
		_, shut := a.memory.Doors[i]
		if (shut || slices.Contains(g.intention.Avoid, door.Name)) &&
			door.Gap(geom.Segment{From: from, To: to}) == 0 {
			return false
		}
	}
	return a.costmap.Clearance.Sees(from, to)
}

// back does a cycle of reversing. Once that is over, the goal is pursued as any other.
func (n *Node) back(g *activeGoal, s *controller.Situation) []controller.Rule {
	steer, outcome := g.arrival.backing.Follow(s.Pose)
	if outcome != manoeuvre.Following {
		n.plan(g, monitor.Trouble{})
		return bplan.Still
	}
	s.Steer, s.Manoeuvring, s.Limit = steer, true, n.speedAllowed(s.Pose.Point)
	if n.manoeuvres.waitsToReverse(n.around(), s) {
		g.arrival.backing.Wait()
	}
	n.describeObstacles(s)
	return bplan.Manoeuvring
}
