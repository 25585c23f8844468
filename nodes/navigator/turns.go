package navigator

import (
	"cmp"
	"iter"
	"math"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator/internal/bplan"
	"github.com/milou-robot/milou/nodes/navigator/internal/controller"
	"github.com/milou-robot/milou/nodes/navigator/internal/monitor"
	"github.com/milou-robot/milou/nodes/navigator/internal/navfield"
	"github.com/milou-robot/milou/nodes/navigator/internal/planner"
	"github.com/milou-robot/milou/nodes/navigator/internal/traffic"
)

const (
	// A robot stops with less than stopWithin metres free, and sets off again with startFrom.
	stopWithin, startFrom = 0.1, 0.3

	// Within heldWithin metres of where it must stop, it is not expected to get on.
	heldWithin = 1.0

	// A robot that another has stopped for is in its way after so long, whatever the map says.
	awaitedLong = 3 * time.Second

	// A robot that waits for one who does not move seeks a way round it so often.
	detourPause = 5 * time.Second
)

// takeTurns does for a robot of a team what drive does for one that is alone.
func (n *Node) takeTurns(p *pursuit, s *controller.Situation, budget *planner.Budget) []controller.Rule {
	t, rules := n.team, bplan.Still
	switch {
	case n.fixed(p):
		t.standFast()
		if p != nil && n.halt.Reason == "" {
			rules = n.drive(p, s)
		}
		return rules
	case t.siding != nil:
		return n.makeWay(p, s, budget)
	case p != nil:
		rules = n.drive(p, s)
	}

	switch {
	case p != nil && p.state == msgs.StatePlanning: // its claim stands meanwhile
		return rules
	case p != nil && p.state == msgs.StateDriving:
		t.Lay(n.pathAhead(p, s))
	default:
		t.Way.Clear()
	}

	verdict := n.judge(s)
	t.Queue(verdict.For == nil || !t.Outranks(verdict.For))
	if verdict.Aside {
		n.stepAside(p, verdict.For)
		return n.makeWay(p, s, budget)
	}

	if rules = t.obey(verdict, s, n.chart.Model.Acceleration.Linear, rules); t.Way.Claimed == 0 && !t.stopped {
		t.stance = msgs.StanceWaiting
	}
	n.seekDetour(p, budget)
	return rules
}

// fixed reports whether the robot may not make way.
func (n *Node) fixed(p *pursuit) bool {
	switch t := n.team; {
	case n.halt.Reason != "":
		return true
	case p == nil:
		return !t.leave.MakeWay || t.leave.Lease != 0 && (n.port.Now()-t.leaveAt).Abs() > t.leave.Lease
	default:
		return p.state == msgs.StateArrived || p.finish.begun || p.malformed
	}
}

// pathAhead yields the way down the field, and then the rest of the route.
func (n *Node) pathAhead(p *pursuit, s *controller.Situation) iter.Seq[geom.Point] {
	return func(yield func(geom.Point) bool) {
		if !yield(s.Pose.Point) {
			return
		}
		for _, point := range s.Descent.Points {
			if !yield(point) {
				return
			}
		}

		rest := p.route.Points[p.index+1:]
		if len(s.Descent.Points) > 0 {
			rest = p.route.Points[min(n.field.Exit+1, len(p.route.Points)):]
		}
		for _, w := range rest {
			if !yield(w.Point) {
				return
			}
		}
	}
}

// judge says how far the robot may drive towards its goal.
func (n *Node) judge(s *controller.Situation) traffic.Verdict {
	t, at := n.team, s.Pose.Point

	// Behind one who will not move it claims nothing, so that others can get by.
	verdict := n.bodies(s)
	if verdict.Free < startFrom && verdict.For.Stance == msgs.StanceFixed {
		t.Way.Clear()
	}

	t.sheltered = t.sheltered && at.Distance(t.refuge) < n.chart.Room.Reach
	verdict = verdict.And(t.Claims(at, t.sheltered))

	waiter := t.Awaited()
	if t.awaited += msgs.Cycle; waiter == nil || t.stance != msgs.StanceWaiting {
		t.awaited = 0
	}
	if t.awaited > awaitedLong {
		return traffic.Verdict{For: waiter, Aside: true}
	}
	return verdict
}

// bodies holds the robot short of the peers that are on its way, or that leave it no gap.
func (n *Node) bodies(s *controller.Situation) traffic.Verdict {
	verdict := n.team.Bodies()
	if peer := n.pincher(s.Descent); peer != nil {
		verdict = verdict.And(traffic.ShortOf(peer, float64(s.Descent.Pinch)*navfield.Spacing))
	}
	return verdict
}

// obey slows the robot in time for where it must stop, and returns the rules to drive by.
func (t *team) obey(
	v traffic.Verdict, s *controller.Situation, braking float64, rules []controller.Rule,
) []controller.Rule {
	t.stopped = v.Free < stopWithin || t.stopped && v.Free < startFrom
	if t.heldBy = ""; v.Free < heldWithin {
		t.heldBy = v.For.Name
	}

	if t.stopped {
		t.stance, t.waited = msgs.StanceWaiting, t.waited+msgs.Cycle
		return bplan.Waiting
	}
	t.stance, t.waited = msgs.StanceGoing, 0
	if v.For != nil {
		s.Limit = min(cmp.Or(s.Limit, math.Inf(1)), math.Sqrt(braking*v.Free))
	}
	return rules
}

// seekDetour looks for a way round the robots that stand, while one of them holds this one
// up. It takes one that costs less than twice what waiting has so far.
func (n *Node) seekDetour(p *pursuit, budget *planner.Budget) {
	t, at := n.team, n.senses.pose().Point
	if peer := t.Peer(t.heldBy); !t.stopped || peer == nil || !peer.Settled() || p == nil || p.route == nil {
		t.detouring = false
		return
	}

	if t.waited%detourPause == 0 && !t.detouring {
		closures := n.closures(p).Tolled(t.Obstacles(at))
		t.scout.Detour(at, p.goal, closures)
		t.detouring = true
	}
	if !t.detouring {
		return
	}

	r, done := t.scout.Work(budget)
	t.detouring = !done
	if r != nil && r.Points[0].Time-p.route.Points[p.index].Time < 2*t.waited.Seconds() {
		p.setback, p.timeliness = monitor.Trouble{}, monitor.Timeliness{}
		p.chance = "robot " + t.heldBy + " stands in the way"
		n.adopt(p, []*planner.Route{r})
	}
}
