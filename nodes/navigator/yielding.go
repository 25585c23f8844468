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

	// A robot that has not got away from one spot in longestYield is cornered too, as by people.
	longestYield = time.Minute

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
	stood     monitor.Standstill

	trip   *activeGoal // the drive to the passing place; nil until one is found
	driven bool        // the field has been rebuilt for the trip, so the robot's own goal needs a new plan
}

// beginYielding starts to make way for a peer.
func (k turnTaker) beginYielding(g *activeGoal, peer *traffic.Peer) {
	t := k.team
	t.yielding = &yielding{peer: peer.Name}
	if t.awaited > awaitedLong {
		t.yielding.need = traffic.Clear
	}
	t.awaited = 0
	t.detouring, t.inPassingPlace = false, false
	k.seekPassingPlace(g)
}

func (k turnTaker) seekPassingPlace(g *activeGoal) {
	t, at, now := k.team, k.pose.Point, k.now
	since := now - sightings.Life
	if g != nil {
		since = g.barredSince
	}

	box := k.perception.Extent()
	t.unmapped = k.perception.AppendUnmapped(t.unmapped[:0], box)
	t.sensed.Overlay(k.costmap.Clearance, grid.Covering(box), t.unmapped)

	places := t.PassingPlaces(at, t.yielding.need, &t.sensed, t.yielding.unreached)
	closures := k.memory.Closures(now, since).BothWays()
	t.planner.BeginPassingPlace(at, closures.WithToll(places.Toll), places.Cost)
	t.yielding.searching, t.yielding.searched = true, 0
}

// continueYielding does a cycle's work of yielding, and returns the B-plan to drive by.
func (k turnTaker) continueYielding(
	g *activeGoal, s *controller.Situation, budget *planner.Budget,
) []controller.Rule {
	const moment = 500 * time.Millisecond // how long a peer's claim may lapse while it plans again

	t, y := k.team, k.team.yielding
	t.stance = msgs.StanceAside
	y.searched += msgs.Cycle
	if y.searching {
		if r, done := t.planner.Work(budget); done {
			k.adoptPassingPlace(g, r)
		}
	}

	y.stood.Observe(s.Pose.Point, 1)
	if g != nil && len(k.bystanders.people) > 0 {
		g.standstill.Observe(s.Pose.Point, 1)
	}
	y.needless += msgs.Cycle
	if y.need >= traffic.Pushing && y.trip != nil ||
		t.InPeersWay(s.Pose.Point) {
		y.needless = 0
	}
	switch {
	case t.yielding == nil:
	case y.needless > moment:
		k.endYielding(g)
	case y.trip != nil && g != nil && y.stood.Lasted() > longestYield:
		t.RaiseUrgency()
		k.endYielding(g)
	case y.trip != nil:
		return k.driveToPassingPlace(g, s)
	case !y.searching && y.searched >= searchPause:
		k.seekPassingPlace(g)
	}
	t.heldBy, t.stopped = y.peer, true
	t.waited += msgs.Cycle
	return bplan.Waiting
}

// adoptPassingPlace takes the result of a search for a passing place. A robot that finds
// none is cornered, and the others must make way for it instead.
func (k turnTaker) adoptPassingPlace(g *activeGoal, r *planner.Route) {
	t, y, now := k.team, k.team.yielding, k.now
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
			barredSince: now - sightings.Life, progress: monitor.NewProgress(k.costmap.Model, now),
			routeState: routeState{route: r, rules: k.driver.rulesFor(r)},
		}
	case y.failures < corneredAfter-1:
		y.failures++
	case g != nil && g.route != nil && t.Way.Claimed > 0:
		t.RaiseUrgency()
		k.endYielding(g)
	default:
		y.need = min(max(y.need+1, traffic.Pushing), traffic.Fleeing)
		y.unreached = nil
	}
}

// driveToPassingPlace follows the route to the passing place.
func (k turnTaker) driveToPassingPlace(g *activeGoal, s *controller.Situation) []controller.Rule {
	t, y, trip, at := k.team, k.team.yielding, k.team.yielding.trip, s.Pose.Point
	passingPlace := trip.route.Goal.Target

	off := at.Distance(passingPlace)
	if off < placeTolerance || off < 2*placeTolerance && trip.progress.Stalled() > awaitedLong {
		t.inPassingPlace, t.passingPlace = true, at
		t.heldBy = y.peer
		k.endYielding(g)
		return bplan.Waiting
	}

	k.driver.followTrip(trip, s)
	t.SetWay(k.pathAhead(trip, s))

	verdict := t.shortOfPeers(s)
	rules := t.obey(verdict, s, k.costmap.Model.Acceleration.Linear, k.driver.rulesOnRoute(trip, s))
	t.stance = msgs.StanceAside

	switch {
	case y.searching || y.searched < searchPause:
	case trip.progress.Passable() == 0 || trip.progress.Advancing() < 0.5:
		y.unreached = append(y.unreached, passingPlace)
		k.seekPassingPlace(g)
	case !t.LetsPass(passingPlace), t.stopped && (t.WillNotYield(verdict.For) || y.searched > yieldPatience):
		k.seekPassingPlace(g)
	}
	return rules
}

// endYielding resumes the robot's own goal, from where it now is.
func (k turnTaker) endYielding(g *activeGoal) {
	t := k.team
	if t.yielding.driven && g != nil && g.state == msgs.StateDriving {
		k.driver.plan(g, monitor.Trouble{})
		g.progress, g.timeliness = monitor.NewProgress(k.costmap.Model, k.now), monitor.Timeliness{}
		g.replanReason = "it has made way for robot " + t.yielding.peer
	}
	t.yielding, t.stance = nil, msgs.StanceWaiting
}
