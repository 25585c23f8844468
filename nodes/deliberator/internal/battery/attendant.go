package battery

import (
	"time"

	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/docks"
	"github.com/milou-robot/milou/nodes/deliberator/internal/executive"
	"github.com/milou-robot/milou/nodes/deliberator/internal/missions"
)

const (
	// attendPeriod is how often the attendant looks at the docks.
	attendPeriod = 500 * time.Millisecond

	// waitReview is how often a robot that waits for a dock reviews its timetable.
	waitReview = 15 * time.Second
)

// Attendant acts between reviews on what happens at the docks: a turn that has come, a dock that is blocked
// or lost to another robot, and a robot that needs room.
type Attendant struct {
	Battery   *Monitor
	Executive *executive.Executive

	// Adopt publishes a decision, and starts on a step.
	Adopt func(msgs.Decision, missions.Step)

	attendAt, reviewedAt time.Duration
	approach             approach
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
	case room != "" && i.In(executive.Staying, executive.Early) && !i.Uninterruptible():
		a.Executive.PutOff(room, "it goes on once the robot has made room")
		a.leave(room)
	case m.Going() && i.In(executive.Driving):
		a.watchApproach(i)
	case m.retryPending() && !m.Beliefs.Docked && a.approach.cleared(m):
		m.failedAt -= docks.RetryPause
		m.Events.Remind("the way to the dock may be clear")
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
		decision := msgs.Decision{Outcome: msgs.DecisionAdopt, Trigger: why, Reason: "the robot makes room"}
		a.Adopt(decision, undocking)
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
	} else if a.Executive.Tracking() && a.approach.blocked(m, i) {
		a.Executive.GiveUp(i.Step, "the dock is blocked", a.approach.reason(m))
	}
}
