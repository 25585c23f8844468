package navigator

import (
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/planning/monitor"
	"github.com/milou-robot/milou/internal/planning/planner"
	"github.com/milou-robot/milou/internal/planning/sightings"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator/internal/bplan"
	"github.com/milou-robot/milou/nodes/navigator/internal/controller"
	"github.com/milou-robot/milou/nodes/navigator/internal/traffic"
)

const (
	// searchPause is the least time between two searches for a passing place.
	searchPause = time.Second

	// A robot is cornered after corneredAfter searches have found no passing place. By then any
	// robots behind it have begun to yield too.
	corneredAfter = 3

	// yieldPatience is how long a robot waits for another to clear the way to its passing place,
	// before it seeks a new one.
	yieldPatience = 6 * time.Second

	// placeTolerance is the distance within which a robot has reached its passing place, in metres.
	placeTolerance = 0.08
)

// yielding is the state of getting out of another robot's way, by driving to a passing place.
type yielding struct {
	peer string // the robot to make way for
	need traffic.Need

	searching bool
	searched  time.Duration // the time since the last search began
	failures  int           // searches in a row that found nothing
	unreached []geom.Point  // passing places that the robot could not reach
	needless  time.Duration // how long the robot has been in nobody's way

	trip   *activeGoal // the drive to the passing place; nil until one is found
	driven bool        // the field has been rebuilt for the trip, so the robot's own goal needs a new plan
}

// beginYielding starts to make way for a peer.
func (n *Node) beginYielding(g *activeGoal, peer *traffic.Peer) {
	t := n.team
	t.yielding = &yielding{peer: peer.Name}
	if t.awaited > awaitedLong {
		t.yielding.need = traffic.Clear
	}
	t.awaited = 0
	t.detouring, t.inPassingPlace = false, false
	n.seekPassingPlace(g)
}

func (n *Node) seekPassingPlace(g *activeGoal) {
	t, at, now := n.team, n.sensors.pose().Point, n.port.Now()
	since := now - sightings.Life
	if g != nil {
		since = g.barredSince
	}

	box := n.sensors.perception.Extent()
	n.points = n.sensors.perception.AppendUnmapped(n.points[:0], box)
	t.sensed.Overlay(n.costmap.Clearance, grid.Covering(box), n.points)

	places := t.PassingPlaces(at, t.yielding.need, &t.sensed, t.yielding.unreached)
	closures := n.memory.Closures(now, since).BothWays()
	t.planner.BeginPassingPlace(at, closures.WithToll(places.Toll), places.Cost)
	t.yielding.searching, t.yielding.searched = true, 0
}

// continueYielding does a cycle's work of yielding, and returns the B-plan to drive by.
func (n *Node) continueYielding(
	g *activeGoal, s *controller.Situation, budget *planner.Budget,
) []controller.Rule {
	const moment = 500 * time.Millisecond // how long a peer's claim may lapse while it plans again

	t, y := n.team, n.team.yielding
	t.stance = msgs.StanceAside
	y.searched += msgs.Cycle
	if y.searching {
		if r, done := t.planner.Work(budget); done {
			n.adoptPassingPlace(g, r)
		}
	}

	y.needless += msgs.Cycle
	if y.need >= traffic.Pushing && y.trip != nil ||
		t.InPeersWay(s.Pose.Point) {
		y.needless = 0
	}
	switch {
	case t.yielding == nil:
	case y.needless > moment:
		n.endYielding(g)
	case y.trip != nil:
		return n.driveToPassingPlace(g, s)
	case !y.searching && y.searched >= searchPause:
		n.seekPassingPlace(g)
	}
	t.heldBy, t.stopped = y.peer, true
	t.waited += msgs.Cycle
	return bplan.Waiting
}

// adoptPassingPlace takes the result of a search for a passing place. A robot that finds
// none is cornered, and the others must make way for it instead.
func (n *Node) adoptPassingPlace(g *activeGoal, r *planner.Route) {
	t, y, now := n.team, n.team.yielding, n.port.Now()
	y.searching, y.trip = false, nil

	switch {
	case r != nil:
		t.DropUrgency()
		if y.need >= traffic.Pushing {
			t.RaiseUrgency()
		}
		y.failures = 0
		y.driven = true
		y.trip = &activeGoal{
			barredSince: now - sightings.Life, progress: monitor.NewProgress(n.costmap.Model, now),
			routeState: routeState{route: r, rules: append(bplan.Derive(n.costmap, r), n.user.Rules...)},
		}
	case y.failures < corneredAfter-1:
		y.failures++
	case g != nil && g.route != nil && t.Way.Claimed > 0:
		t.RaiseUrgency()
		n.endYielding(g)
	default:
		y.need = min(max(y.need+1, traffic.Pushing), traffic.Fleeing)
		y.unreached = nil
	}
}

// driveToPassingPlace follows the route to the passing place.
func (n *Node) driveToPassingPlace(g *activeGoal, s *controller.Situation) []controller.Rule {
	t, y, trip, at := n.team, n.team.yielding, n.team.yielding.trip, s.Pose.Point
	passingPlace := trip.route.Goal.Target

	off := at.Distance(passingPlace)
	if off < placeTolerance || off < 2*placeTolerance && trip.progress.Stalled() > awaitedLong {
		t.inPassingPlace, t.passingPlace = true, at
		t.heldBy = y.peer
		n.endYielding(g)
		return bplan.Waiting
	}

	trip.index, _ = trip.route.Nearest(at)
	descent := n.field.descend(trip, at)
	n.observeProgress(trip, at, descent)
	n.describeRoute(trip, s, descent)
	t.SetWay(n.pathAhead(trip, s))

	verdict := t.shortOfPeers(s)
	rules := t.obey(verdict, s, n.costmap.Model.Acceleration.Linear, n.rulesOnRoute(trip, s))
	t.stance = msgs.StanceAside

	switch {
	case y.searching || y.searched < searchPause:
	case trip.progress.Passable() == 0 || trip.progress.Advancing() < 0.5:
		y.unreached = append(y.unreached, passingPlace)
		n.seekPassingPlace(g)
	case !t.LetsPass(passingPlace), t.stopped && (t.WillNotYield(verdict.For) || y.searched > yieldPatience):
		n.seekPassingPlace(g)
	}
	return rules
}

// endYielding resumes the robot's own goal, from where it now is.
func (n *Node) endYielding(g *activeGoal) {
	t := n.team
	if t.yielding.driven && g != nil && g.state == msgs.StateDriving {
		n.plan(g, monitor.Trouble{})
		g.progress, g.timeliness = monitor.NewProgress(n.costmap.Model, n.port.Now()), monitor.Timeliness{}
		g.replanReason = "it has made way for robot " + t.yielding.peer
	}
	t.yielding, t.stance = nil, msgs.StanceWaiting
}
