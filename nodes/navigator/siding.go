package navigator

import (
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator/internal/bplan"
	"github.com/milou-robot/milou/nodes/navigator/internal/controller"
	"github.com/milou-robot/milou/nodes/navigator/internal/monitor"
	"github.com/milou-robot/milou/nodes/navigator/internal/planner"
	"github.com/milou-robot/milou/nodes/navigator/internal/traffic"
)

const (
	// searchPause is the least time between two searches for a refuge.
	searchPause = time.Second

	// A robot is cornered after so many have found none. By then any who were behind it
	// have begun to make way too.
	corneredAfter = 3

	// A robot that waits for another to clear the way to its refuge seeks a new one after so long.
	sidingPatience = 6 * time.Second

	// It is in its refuge within snug metres.
	snug = 0.08
)

// siding is the work of getting out of another robot's way.
type siding struct {
	peer string
	need traffic.Need

	searching bool
	searched  time.Duration // ago
	failures  int
	shunned   []geom.Point  // refuges that it could not reach
	needless  time.Duration // for which it has been in nobody's way

	trip   *pursuit // to the refuge; nil until there is one
	driven bool     // the field is no longer that of the robot's own goal
}

// stepAside starts to make way for a peer.
func (n *Node) stepAside(p *pursuit, peer *traffic.Peer) {
	t := n.team
	t.siding = &siding{peer: peer.Name}
	if t.awaited > awaitedLong {
		t.siding.need = traffic.Clear
	}
	t.awaited, t.detouring, t.sheltered = 0, false, false
	n.seekRefuge(p)
}

func (n *Node) seekRefuge(p *pursuit) {
	t, at, now := n.team, n.senses.pose().Point, n.port.Now()
	since := now - stillTrue
	if p != nil {
		since = p.since
	}

	box := n.senses.perception.Extent()
	n.points = n.senses.perception.AppendUnmapped(n.points[:0], box)
	t.sensed.Overlay(n.chart.Clearance, grid.Covering(box), n.points)

	refuges := t.Refuges(at, t.siding.need, &t.sensed, t.siding.shunned)
	t.scout.Refuge(at, n.memory.Closures(now, since).Tolled(refuges.Toll), refuges.Cost)
	t.siding.searching, t.siding.searched = true, 0
}

// makeWay does a cycle's work on the siding, and returns the rules to drive by.
func (n *Node) makeWay(p *pursuit, s *controller.Situation, budget *planner.Budget) []controller.Rule {
	const moment = 500 * time.Millisecond // for which a peer's claim may lapse as it plans again

	t, side := n.team, n.team.siding
	t.stance, side.searched = msgs.StanceAside, side.searched+msgs.Cycle
	if side.searching {
		if r, done := t.scout.Work(budget); done {
			n.takeRefuge(p, r)
		}
	}

	if side.needless += msgs.Cycle; side.need >= traffic.Pushing && side.trip != nil ||
		t.Threatened(s.Pose.Point) {
		side.needless = 0
	}
	switch {
	case t.siding == nil:
	case side.needless > moment:
		n.endSiding(p)
	case side.trip != nil:
		return n.driveAside(p, s)
	case !side.searching && side.searched >= searchPause:
		n.seekRefuge(p)
	}
	t.heldBy, t.stopped, t.waited = side.peer, true, t.waited+msgs.Cycle
	return bplan.Waiting
}

// takeRefuge takes the scout's answer. A robot that finds none is cornered, and the others
// must make way for it instead.
func (n *Node) takeRefuge(p *pursuit, r *planner.Route) {
	t, side, now := n.team, n.team.siding, n.port.Now()
	side.searching, side.trip = false, nil

	switch {
	case r != nil:
		if t.Concede(); side.need >= traffic.Pushing {
			t.Insist()
		}
		side.failures, side.driven = 0, true
		side.trip = &pursuit{
			since: now - stillTrue, progress: monitor.NewProgress(n.chart.Model, now),
			leg: leg{route: r, rules: append(bplan.Derive(n.chart, r), n.own.Rules...)},
		}
	case side.failures < corneredAfter-1:
		side.failures++
	case p != nil && p.route != nil && t.Way.Claimed > 0:
		t.Insist()
		n.endSiding(p)
	default:
		side.need, side.shunned = min(max(side.need+1, traffic.Pushing), traffic.Fleeing), nil
	}
}

// driveAside follows the way to the refuge.
func (n *Node) driveAside(p *pursuit, s *controller.Situation) []controller.Rule {
	t, side, trip, at := n.team, n.team.siding, n.team.siding.trip, s.Pose.Point
	refuge := trip.route.Goal.Berth

	off := at.Distance(refuge)
	if off < snug || off < 2*snug && trip.progress.Stalled() > awaitedLong {
		t.sheltered, t.refuge, t.heldBy = true, at, side.peer
		n.endSiding(p)
		return bplan.Waiting
	}

	trip.index, _ = trip.route.Nearest(at)
	descent := n.descend(trip, at)
	n.observe(trip, at, descent)
	n.situate(trip, s, descent)
	t.Lay(n.pathAhead(trip, s))

	verdict := n.bodies(s)
	rules := t.obey(verdict, s, n.chart.Model.Acceleration.Linear, n.lookOut(trip, s))
	t.stance = msgs.StanceAside

	switch {
	case side.searching || side.searched < searchPause:
	case trip.progress.Passable() == 0 || trip.progress.Advancing() < 0.5:
		side.shunned = append(side.shunned, refuge)
		n.seekRefuge(p)
	case !t.Shelters(refuge), t.stopped && (t.Bars(verdict.For) || side.searched > sidingPatience):
		n.seekRefuge(p)
	}
	return rules
}

// endSiding takes up the robot's own goal again, from where it now is.
func (n *Node) endSiding(p *pursuit) {
	t := n.team
	if t.siding.driven && p != nil && p.state == msgs.StateDriving {
		n.plan(p, monitor.Trouble{})
		p.progress, p.timeliness = monitor.NewProgress(n.chart.Model, n.port.Now()), monitor.Timeliness{}
		p.chance = "it has made way for robot " + t.siding.peer
	}
	t.siding, t.stance = nil, msgs.StanceWaiting
}
