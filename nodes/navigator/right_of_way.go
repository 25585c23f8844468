package navigator

import (
	"iter"
	"math"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/planning/monitor"
	"github.com/milou-robot/milou/internal/planning/planner"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator/internal/bplan"
	"github.com/milou-robot/milou/nodes/navigator/internal/controller"
	"github.com/milou-robot/milou/nodes/navigator/internal/navfield"
	"github.com/milou-robot/milou/nodes/navigator/internal/traffic"
)

const (
	// A robot stops with less than stopWithin metres free, and sets off again with startFrom metres.
	stopWithin, startFrom = 0.1, 0.3

	// Within heldWithin metres of where it must stop, a robot is not expected to make progress.
	heldWithin = 1.0

	// A robot that another has waited awaitedLong for is in its way, whatever the map says.
	awaitedLong = 3 * time.Second

	// detourPause is the time between searches for a way round a peer that does not move.
	detourPause = 5 * time.Second
)

// driver is what taking turns needs of the rest of the navigator.
type driver interface {
	drive(*activeGoal, *controller.Situation) []controller.Rule
	followTrip(*activeGoal, *controller.Situation)
	rulesOnRoute(*activeGoal, *controller.Situation) []controller.Rule
	rulesFor(*planner.Route) []controller.Rule

	plan(*activeGoal, monitor.Trouble)
	closures(*activeGoal) *planner.Closures
	adoptRoutes(*activeGoal, []*planner.Route)
}

// turnTaker shares the floor with the other robots of a team, for one cycle. The team holds its state.
type turnTaker struct {
	surroundings
	driver driver
	halted bool // the robot must stand still
}

// driveInTeam is drive for a robot of a team: it also stops for other robots, and yields to them.
func (k turnTaker) driveInTeam(
	g *activeGoal, s *controller.Situation, budget *planner.Budget,
) []controller.Rule {
	rules := k.takeTurns(g, s, budget)
	if speed := k.team.SpeedBeside(s.Pose.Point); speed < k.costmap.Model.Speed.Linear {
		limit(s, speed)
	}
	return rules
}

func (k turnTaker) takeTurns(
	g *activeGoal, s *controller.Situation, budget *planner.Budget,
) []controller.Rule {
	t, rules := k.team, bplan.Still
	switch {
	case k.mayNotYield(g):
		t.holdPosition()
		if g != nil && !k.halted {
			rules = k.driver.drive(g, s)
		}
		return rules
	case t.yielding != nil:
		return k.continueYielding(g, s, budget)
	case g != nil:
		rules = k.driver.drive(g, s)
	}

	switch {
	case g != nil && g.state == msgs.StatePlanning: // its claim stands meanwhile
		return rules
	case g != nil && g.state == msgs.StateDriving:
		t.SetWay(k.pathAhead(g, s))
	default:
		t.Way.Clear()
	}

	verdict := t.rightOfWay(s)
	t.UpdateRank(verdict.For == nil || !t.OutrankedBy(verdict.For))
	if verdict.Aside {
		k.beginYielding(g, verdict.For)
		return k.continueYielding(g, s, budget)
	}

	rules = t.obey(verdict, s, k.costmap.Model.Acceleration.Linear, rules)
	if t.Way.Claimed == 0 && !t.stopped {
		t.stance = msgs.StanceWaiting
	}
	k.seekDetour(g, budget)
	return rules
}

// mayNotYield reports whether the robot must stay where it is, even if it is in another's way.
func (k turnTaker) mayNotYield(g *activeGoal) bool {
	switch t := k.team; {
	case k.halted:
		return true
	case g == nil:
		return !t.stay.MakeWay || t.stay.Lease != 0 && (k.now-t.stayAt).Abs() > t.stay.Lease
	default:
		return g.state == msgs.StateArrived || g.arrival.begun || g.malformed
	}
}

// pathAhead returns the points down the field, and then those of the rest of the route.
func (k turnTaker) pathAhead(g *activeGoal, s *controller.Situation) iter.Seq[geom.Point] {
	return func(yield func(geom.Point) bool) {
		if !yield(s.Pose.Point) {
			return
		}
		for _, point := range s.Descent.Points {
			if !yield(point) {
				return
			}
		}

		rest := g.route.Points[g.index+1:]
		if len(s.Descent.Points) > 0 {
			rest = g.route.Points[min(k.field.Exit+1, len(g.route.Points)):]
		}
		for _, w := range rest {
			if !yield(w.Point) {
				return
			}
		}
	}
}

// rightOfWay says how far the other robots let this one drive towards its goal.
func (t *team) rightOfWay(s *controller.Situation) traffic.Verdict {
	at := s.Pose.Point

	// Behind a peer that will not move the robot claims nothing, so that others can get by.
	verdict := t.shortOfPeers(s)
	if verdict.Free < startFrom && verdict.For.Stance == msgs.StanceFixed {
		t.Way.Clear()
	}

	t.inPassingPlace = t.inPassingPlace && at.Distance(t.passingPlace) < t.Costmap.Margins.Reach
	verdict = verdict.And(t.CheckClaims(at, t.inPassingPlace))

	waiter := t.WaitingPeer()
	t.awaited += msgs.Cycle
	if waiter == nil || t.stance != msgs.StanceWaiting {
		t.awaited = 0
	}
	if t.awaited > awaitedLong {
		return traffic.Verdict{For: waiter, Aside: true}
	}
	return verdict
}

// shortOfPeers holds the robot short of the peers that are on its way, or that leave it no gap.
func (t *team) shortOfPeers(s *controller.Situation) traffic.Verdict {
	verdict := t.CheckBodies()
	if peer := t.peerAtPinch(s.Descent); peer != nil {
		verdict = verdict.And(traffic.ShortOf(peer, float64(s.Descent.Pinch)*navfield.Spacing))
	}
	return verdict
}

// obey slows the robot in time for where it must stop, and returns the B-plan to drive by.
// Braking is in m/s².
func (t *team) obey(
	v traffic.Verdict, s *controller.Situation, braking float64, rules []controller.Rule,
) []controller.Rule {
	t.stopped = v.Free < stopWithin || t.stopped && v.Free < startFrom
	t.heldBy = ""
	if v.Free < heldWithin {
		t.heldBy = v.For.Name
	}

	if t.stopped {
		t.stance, t.waited = msgs.StanceWaiting, t.waited+msgs.Cycle
		return bplan.Waiting
	}
	t.stance, t.waited = msgs.StanceGoing, 0
	if v.For != nil {
		limit(s, math.Sqrt(braking*v.Free))
	}
	return rules
}

// seekDetour looks for a way round the standing robots, while one of them holds this robot
// up. It takes a detour that adds less than twice the time waited so far.
func (k turnTaker) seekDetour(g *activeGoal, budget *planner.Budget) {
	t, at := k.team, k.pose.Point
	if peer := t.Peer(t.heldBy); !t.stopped || peer == nil || !peer.Settled() || g == nil || g.route == nil {
		t.detouring = false
		return
	}

	if t.waited%detourPause == 0 && !t.detouring {
		closures := k.driver.closures(g).WithToll(t.DetourToll(at))
		t.planner.BeginDetour(at, g.goal, closures)
		t.detouring = true
	}
	if !t.detouring {
		return
	}

	r, done := t.planner.Work(budget)
	t.detouring = !done
	if r != nil && r.Points[0].Time-g.route.Points[g.index].Time < 2*t.waited.Seconds() {
		g.setback, g.timeliness = monitor.Trouble{}, monitor.Timeliness{}
		g.replanReason = "robot " + t.heldBy + " stands in the way"
		k.driver.adoptRoutes(g, []*planner.Route{r})
	}
}
