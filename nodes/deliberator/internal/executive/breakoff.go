package executive

import (
	"time"

	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/missions"
)

// BreakOff drops the intention for a reason, even a service, a prompt or a call. The step keeps its progress,
// and is taken up again later. A call is cancelled, and its outcome is awaited.
func (e *Executive) BreakOff(trigger, reason string) {
	i := e.intention
	if i == nil {
		return
	}

	e.Reporter.Decide(msgs.Decision{Outcome: msgs.DecisionPutOff, Trigger: trigger, Reason: reason}, i.Step)
	running := i.In(Calling) && i.call.cancel != nil
	if running && !i.Mission.Internal() {
		e.brokenOff = i
	}
	if i.IsGoto() { // what held the robot up may be the very emergency
		i.Attempt().Unblock()
	}
	e.Drop()
	e.untie()
	if !running {
		e.rewind(i.Step)
	}
	e.Events.Remind(trigger)
}

// rewind has a step that was broken off wait its turn like any other. A load that it may have taken on stays
// on the books.
func (e *Executive) rewind(s missions.Step) {
	m := s.Mission
	e.Missions.Invalidate(m)
	if s.Begun() && s.Task().Loads {
		s.Serve(time.Millisecond)
	}
	m.Progress.Begun = nil
	e.Missions.Save(m)
	e.Reporter.FeedBack(m)
}

// Settled reports whether the outcome of any call that was broken off is known.
func (e *Executive) Settled() bool { return e.brokenOff == nil }

// awaitBrokenOff stops waiting for a call that was broken off, once its time-out has passed.
func (e *Executive) awaitBrokenOff() {
	if i := e.brokenOff; i != nil && e.Beliefs.Now() > i.since+i.Task().Timeout+cancelTimeout {
		e.settle(i, msgs.SkillResult{})
	}
}

// settle takes in the outcome of a call that was broken off. One that was cancelled is made again later.
func (e *Executive) settle(i *Intention, result msgs.SkillResult) {
	e.brokenOff = nil
	e.Events.Remind("skill " + i.Task().Skill + " has stopped")
	switch {
	case i.Mission.Ended() || !i.Begun():
	case result.Success:
		e.account(i, result)
		e.Missions.Invalidate(i.Mission)
		e.Missions.Finish(i.Step)
		e.Missions.Proceed(i.Mission)
	case result.Reason != "" || e.repeatable(i.Step):
		e.rewind(i.Step)
	default:
		e.loseCall(i.Step, "gave no answer when it was broken off")
	}
}
