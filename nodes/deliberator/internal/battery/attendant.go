package battery

import (
	"cmp"
	"time"

	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/executive"
	"github.com/milou-robot/milou/nodes/deliberator/internal/missions"
)

const (
	// attendPeriod is how often the attendant looks at the docks.
	attendPeriod = 500 * time.Millisecond

	// waitReview is how often a robot that waits for a dock reviews its timetable.
	waitReview = 15 * time.Second

	// A dock is blocked once the robot has had no way to it for blockedAfter, or has made no headway near it
	// for stalledAfter. To go on trying would use the charge that the robot needs for waiting.
	blockedAfter, stalledAfter = 2 * time.Second, 8 * time.Second

	// nearDock is the distance within which trouble is put down to the dock, in metres.
	nearDock = 2.5

	// heldAfter is how long the robot bears any other hold-up, if it has another dock to go to.
	heldAfter = 45 * time.Second
)

// Attendant acts between reviews on what happens at the docks: a turn that has come, a dock that is blocked
// or lost to another robot, and a robot that needs room.
type Attendant struct {
	Battery   *Monitor
	Executive *executive.Executive

	// Adopt publishes a decision, and starts on a step.
	Adopt func(msgs.Decision, missions.Step)

	attendAt, reviewedAt time.Duration
}

// Attend is called every cycle in which the robot may drive.
func (a *Attendant) Attend() {
	m, now := a.Battery, a.Battery.Beliefs.Now()
	if m.Beliefs.Site.Reserve == nil || now < a.attendAt {
		return
	}
	a.attendAt = now + attendPeriod

	switch room, i := m.Docks.MakeRoom(), a.Executive.Intention(); {
	case room != "" && a.Executive.Free():
		a.leave(room)
	case m.Going() && i.In(executive.Driving):
		a.watchApproach(i)
	case m.Docks.Waiting() && !m.retryPending():
		_, why := m.Docks.Offer()
		if since := now - a.reviewedAt; why == "" && since >= time.Second || since >= waitReview {
			a.reviewedAt = now
			m.Events.Remind("the robot is waiting for a dock")
		}
	}
}

// leave takes the robot off its dock. It then parks, or makes way, as any idle robot does.
func (a *Attendant) leave(why string) {
	m := a.Battery
	if m.WaitForDock() {
		return
	}
	if undocking := m.Undocking(); undocking.Exists() {
		a.Adopt(msgs.Decision{Outcome: msgs.DecisionAdopt, Trigger: why, Reason: "the robot makes room"}, undocking)
		return
	}
	m.Log.Info("the robot gives up its dock: " + why)
	m.Beliefs.Docked = false
	m.Ledger.PutHead()
	m.Events.Remind(why)
}

func (a *Attendant) watchApproach(i *executive.Intention) {
	m, b := a.Battery, a.Battery.Beliefs
	if b.Status.Lift != "" || b.Halted() {
		return
	}
	if why := m.Docks.TurnBack(); why != "" {
		a.Executive.PutOff(why, "the robot waits its turn, or takes another dock")
	} else if a.Executive.Tracking() && a.blocked(i) {
		a.Executive.GiveUp(i.Step, "the dock is blocked", cmp.Or(b.Status.Reason, "the robot makes no headway"))
	}
}

// blocked reports whether the journey to a dock is not worth its charge.
func (a *Attendant) blocked(i *executive.Intention) bool {
	m, b, attempt := a.Battery, a.Battery.Beliefs, i.Attempt()
	status, dock := &b.Status, m.Docks.Target()
	noWay := status.State == msgs.StateBlocked && attempt.BlockedFor(b.Worked()) >= blockedAfter
	near := b.OnFloorOf(dock) && b.DistanceTo(dock) < nearDock

	switch status.Cause {
	case msgs.CauseDoor, msgs.CauseLift, msgs.CausePeople, msgs.CauseRobot: // the robot stands, which costs little
		return attempt.Stalled() >= heldAfter && m.hasOtherDock(dock)
	default:
		return noWay && (near || m.hasOtherDock(dock)) || near && attempt.Stalled() >= stalledAfter
	}
}
