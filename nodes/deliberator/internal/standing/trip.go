package standing

import (
	"math"
	"time"

	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/beliefs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/berths"
	"github.com/milou-robot/milou/nodes/deliberator/internal/executive"
	"github.com/milou-robot/milou/nodes/deliberator/internal/missions"
)

const (
	// A trip is in trouble once it has had no way for blockedAfter, or has come no nearer for stalledAfter.
	// It has twice as long while it waits for a robot that it can hear.
	blockedAfter, stalledAfter = 2 * time.Second, 12 * time.Second

	// A trip whose way was thought to be shut from the start has shutInFor, in which the navigator tries it.
	shutInFor = 45 * time.Second

	// headway is how much nearer counts as coming nearer, in metres.
	headway = 0.2

	// strayed is how far beyond its place's radius a robot may be pushed and still be there, in metres.
	strayed = 0.15
)

// Deps is what a Parker and an Evacuator work with.
type Deps struct {
	Beliefs   *beliefs.Beliefs
	Berths    *berths.Register
	Executive *executive.Executive
	Estimate  Estimator

	// Adopt publishes a decision, and starts on a step. It has a docked robot undock instead.
	Adopt func(msgs.Decision, missions.Step)
}

// trip is the claim to a place, from when it is chosen for as long as the robot stands there.
type trip struct {
	option
	step missions.Step

	nearest  float64       // m; the least distance to go so far
	movedAt  time.Duration // when the robot last came nearer
	hadWayAt time.Duration
}

func (d *Deps) newTrip(mission string, to option) *trip {
	step := missions.NewInternal(d.Beliefs, mission, nil, msgs.TaskNode{Kind: msgs.TaskGoto, Place: to.place})
	step.Mission.OnOwnFloor = true
	now := d.Beliefs.Now()
	return &trip{option: to, step: step, nearest: math.Inf(1), movedAt: now, hadWayAt: now}
}

// underWay reports whether the robot is driving on a trip, which may be nil.
func (d *Deps) underWay(t *trip) bool { return t != nil && d.Executive.Intention().Is(t.step) }

// at reports whether the robot stands at a place.
func (d *Deps) at(place msgs.Place) bool {
	place.Radius += strayed
	return d.Beliefs.Site.IsAt(d.Beliefs.Status.Floor, d.Beliefs.Position(), place)
}

// troubled follows a trip that is under way, and reports whether it is getting nowhere.
func (d *Deps) troubled(t *trip) bool {
	b, now := d.Beliefs, d.Beliefs.Now()
	status, idle := &b.Status, !d.Executive.Tracking() || b.Disabled()
	if idle || status.DistanceToGo < t.nearest-headway {
		t.movedAt = now
	}
	if !idle && (status.DistanceToGo < t.nearest-headway || status.DistanceToGo > t.nearest+2*approach) &&
		!math.IsInf(status.DistanceToGo, 1) { // it is nearer, or on a longer way
		t.nearest = status.DistanceToGo
	}
	if idle || status.State != msgs.StateBlocked && status.State != msgs.StateUnreachable {
		t.hadWayAt = now
	}

	if t.shut {
		return now-t.movedAt >= shutInFor
	}
	patience := stalledAfter
	if d.Berths.Hears(status.Awaits) {
		patience *= 2
	}
	return now-t.hadWayAt >= blockedAfter || now-t.movedAt >= patience
}

// describe fills in the claim of a trip, which may be nil.
func (d *Deps) describe(t *trip, berth *msgs.Berth) {
	if t != nil {
		berth.Claims, berth.Place, berth.Rank = true, t.place, t.seconds
		berth.There = !d.underWay(t) && d.at(t.place)
	}
}

// stillness tells for how long the robot has stood.
type stillness struct {
	at    msgs.Place
	since time.Duration
}

func (s *stillness) observe(b *beliefs.Beliefs) time.Duration {
	const moved = 0.1 // m

	if p := b.Position(); b.DistanceTo(s.at) > moved {
		s.at, s.since = msgs.Place{X: p.X, Y: p.Y}, b.Now()
	}
	return b.Now() - s.since
}
