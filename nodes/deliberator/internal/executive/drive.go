package executive

import (
	"cmp"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/planning/schedule"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/clock"
	"github.com/milou-robot/milou/nodes/deliberator/internal/events"
	"github.com/milou-robot/milou/nodes/deliberator/internal/missions"
	"github.com/milou-robot/milou/nodes/deliberator/internal/travel"
)

// lease is how long an intention outlives the deliberator. It is renewed every cycle, so this rides
// through one lost renewal.
const lease = 250 * time.Millisecond

// journey is the drive to a step's place.
type journey struct {
	goal     msgs.Place
	from     int      // the number of the place where it began, or travel.Robot
	estimate float64  // s; 0 if there is none
	outlier  bool     // something went wrong on the way, so its time says nothing of the next journey's
	avoid    []string // the doors that were outside their hours when it began
	watch    adequacyWatch
	asking   asking
}

// MustDrive reports whether the robot must drive somewhere for a step.
func (e *Executive) MustDrive(s missions.Step) bool {
	place, matters := s.Place()
	return matters && (s.IsGoto() || e.Beliefs.At() != e.Beliefs.Travel.Number(place))
}

// Tracking reports whether the robot is driving, and the navigator's latest status is about that journey.
func (e *Executive) Tracking() bool {
	return e.intention.In(Driving) && e.Beliefs.Status.IntentionID == e.sent.ID
}

func (e *Executive) setOff(i *Intention) {
	e.untie()
	b, now := e.Beliefs, e.Beliefs.Now()
	place, _ := i.Place()
	way := b.Travel.EstimateTo(place)

	goodness := 1.0
	if way.Direct.Possible {
		goodness = min(way.Direct.Goodness, 1-travel.StillShut(way, now.Seconds()))
	}
	i.journey = journey{goal: place, from: b.At(), watch: newAdequacyWatch(goodness)}
	if way.Obstruction == "" {
		i.journey.estimate = way.Direct.Time
	}

	i.enter(Driving, now, clock.Never)
	b.Depart()
	i.journey.avoid = b.Hours.ShutDoors(now)
	avoid := slices.Concat(e.Source.Avoid(i.Step), i.journey.avoid)
	if i.Mission.OnOwnFloor {
		avoid = slices.Concat(i.journey.avoid, b.Site.LiftNames())
	}
	intention := msgs.Intention{Goal: place, Avoid: avoid, Lease: lease, Reason: i.reason}
	if tree := i.Mission.Tree; i.Task().Via {
		if next, found := tree.NextGoto(i.Mission.State, i.Node); found {
			intention.Via, intention.Onward = true, tree.Nodes[next].Place
		}
	}
	e.send(intention)
}

// send gives the navigator a new intention, with an ID that it has not seen, even before a restart.
func (e *Executive) send(intention msgs.Intention) {
	intention.ID = max(e.sent.ID, e.Beliefs.Status.IntentionID) + 1
	if intention.Stay { // the robot may still have to get out of a lift
		intention.Avoid = e.Beliefs.Hours.Closed()
	}
	e.sent = intention
	e.Intend(intention)
}

// Renew renews the leases on the navigator's intention and on the skills' switch. It is called every cycle.
func (e *Executive) Renew() {
	if e.intention.In(Driving) {
		e.Intend(e.sent)
	}
	e.switchSkills()
}

// OnStatus acts on the navigator's latest status, if that is about the present journey.
func (e *Executive) OnStatus() {
	if s := &e.Beliefs.Status; e.intention == nil && s.Lift != "" && s.IntentionID > e.sent.ID {
		e.send(msgs.Intention{Stay: true}) // an intention from before a restart would keep the robot in the lift
	}
	if !e.Tracking() {
		return
	}
	i, now, status, patience := e.intention, e.Beliefs.Worked(), &e.Beliefs.Status, *e.Beliefs.GiveUpAfter
	if e.Beliefs.Halted() && status.Satisfaction < 1 { // a halt says nothing about the goal
		i.journey.outlier = true
		e.watchJourney(i)
		return
	}

	attempt := i.Attempt()
	attempt.Observe(now, status)
	if e.MateWorking(status.Awaits) || e.MateHalted(status.Awaits) { // this robot's turn will come
		attempt.Excuse()
	}
	if status.Competence < lowAdequacy && status.Cause != msgs.CauseLate {
		i.journey.outlier = true
	}
	stuck, unreachable := cmp.Or(e.leavesOut(i), attempt.Stuck(now, status, patience)),
		status.State == msgs.StateUnreachable

	switch {
	case status.Satisfaction >= 1:
		attempt.Unblock()
		e.endJourney(i)
	case e.Source.Driving(i.Step, stuck != "" || unreachable):
	case unreachable:
		e.GiveUp(i.Step, "adequacy is 0", "it is unreachable: "+status.Reason)
	case stuck != "":
		e.GiveUp(i.Step, "adequacy is 0", stuck)
	default:
		e.askForTheWay(i)
		e.watchJourney(i)
	}
}

// endJourney learns from a journey that has reached its place, and goes on with the step.
func (e *Executive) endJourney(i *Intention) {
	b, j, took := e.Beliefs, &i.journey, (e.Beliefs.Now() - i.since).Seconds()
	b.SetAt(b.Travel.Number(j.goal))
	b.Travel.ObserveJourney(j.from, b.At(), j.estimate, took, j.outlier)
	if j.estimate > 0 {
		e.Meta.Slip(took - j.estimate)
	}
	e.arrive(i)
}

// watchJourney calls for a review if adequacy has dropped, or if the robot has fallen behind.
func (e *Executive) watchJourney(i *Intention) {
	now, status := e.Beliefs.Now(), &e.Beliefs.Status
	if trigger := i.journey.watch.observe(now, status); trigger != "" {
		e.Meta.Hear(events.Event{Text: trigger, Worth: i.Mission.Job.Worth, News: events.Adequacy})
	} else if status.State == msgs.StateDriving && status.TimeToGo < schedule.Never {
		e.expectBy(now.Seconds()+status.TimeToGo, "the robot has fallen behind the timetable")
	}
}

// expectBy calls for one review, if a time is later than the timetable allows.
func (e *Executive) expectBy(seconds float64, event string) {
	if seconds > e.arriveBy {
		e.arriveBy = schedule.Never
		e.Events.Remind(event)
	}
}

// MakeWay lets the navigator of an idle robot step aside for other robots, if it is allowed to move at all.
// It is called every cycle in a team.
func (e *Executive) MakeWay(allowed bool) {
	const idleAfter = time.Second

	b := e.Beliefs
	idle := allowed && e.Free() && b.Now()-e.busyAt >= idleAfter && !b.Docked
	switch {
	case idle && e.sent.MakeWay:
		e.Intend(e.sent)
	case idle:
		e.send(msgs.Intention{Stay: true, MakeWay: true, Lease: lease})
	case e.sent.MakeWay:
		e.send(msgs.Intention{Stay: true})
	}

	place := b.Travel.Place(b.At())
	if idle && b.At() != travel.Robot && !b.Site.IsAt(b.Status.Floor, b.Position(), place) {
		e.untie()
		b.SetAt(travel.Robot)
	}
}
