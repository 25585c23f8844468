package executive

import (
	"fmt"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/model/calendar"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/missions"
)

// Achieve ends the intention as done.
func (e *Executive) Achieve() { e.achieve(doneEvent(e.intention.Step)) }

func (e *Executive) achieve(event string) {
	s := e.intention.Step
	e.intention, e.last = nil, Done{Step: s, Event: event}
	e.Reporter.Changed()
	e.Missions.Finish(s)
	e.Events.Notice(event, s.Mission.Job.Worth)
	e.retryIfCheap(s)
	e.Missions.Proceed(s.Mission)
}

func doneEvent(s missions.Step) string {
	switch {
	case s.Task().Kind == msgs.TaskDo:
		return fmt.Sprintf("skill %s is done", s.Task().Skill)
	case s.IsClosing():
		return "the " + s.Task().Kind + " is over"
	case s.IsGoto() && s.Task().Service == 0:
		return "satisfaction rose to 1 at " + s.Name()
	case s.IsGoto():
		return fmt.Sprintf("the service at %s is over", s.Name())
	default:
		return "the wait is over"
	}
}

// GiveUp marks a step as unreachable, whether or not it is intended. If its mission has no
// other way, that fails.
func (e *Executive) GiveUp(s missions.Step, trigger, why string) {
	e.giveUp(s, trigger, why, msgs.MissionFailed)
}

// Expire gives up the steps whose windows have closed, and ends the rounds whose deadlines have passed.
func (e *Executive) Expire() {
	e.Missions.Expire(func(s missions.Step, why string) {
		e.giveUp(s, "a window closed", why, msgs.MissionExpired)
	})
	if e.Beliefs.Now()%time.Second < msgs.Cycle {
		for _, m := range e.Missions.Laden() {
			e.takeBackIfClosed(m)
		}
	}
}

// takeBackIfClosed gives up a delivery whose place does not open again in time, if the task says where else
// the load can go.
func (e *Executive) takeBackIfClosed(m *missions.Mission) {
	b := e.Beliefs
	for _, s := range m.Steps(m.Next()) {
		place, matters := s.Place()
		if !matters || !b.Hours.Kept(place.Name) || !m.Tree.Recoverable(s.Node) || e.intention.Binds(m) ||
			!s.IsGoto() && e.last.Mission == m {
			continue
		}
		limit := m.Due
		for _, by := range m.UnloadBy {
			limit = min(limit, by)
		}
		if opens := b.Hours.NextOpen(place.Name, b.Now()); opens > max(limit, b.Now()+*b.GiveUpAfter) {
			e.GiveUp(s, "a place is closed", fmt.Sprintf("%s is closed until %s, which is too late for the load",
				place, calendar.Describe(b.Day.Time(opens), b.Day.Now())))
			return
		}
	}
}

func (e *Executive) giveUp(s missions.Step, trigger, why, status string) {
	m := s.Mission
	e.Reporter.Decide(msgs.Decision{Outcome: msgs.DecisionGiveUp, Trigger: trigger, Reason: why}, s)
	e.Events.Notice("gave up "+s.String(), m.Job.Worth)
	e.Meta.Upset()

	if e.intention.Is(s) {
		e.Drop()
	}
	s.Attempt().LeftAt = e.Beliefs.Now()
	e.Missions.Fail(s, why)
	if e.intention.For(m) && !slices.Contains(m.Remaining(), e.intention.Node) {
		e.Drop()
	}
	e.Source.GaveUp(m, status, fmt.Sprintf("gave up %s because %s", s, why))
}

// Release stops any work on a mission whose round has ended, and posts the event.
func (e *Executive) Release(m *missions.Mission, event string) {
	if e.last.Mission == m {
		e.last.Step = missions.Step{}
	}
	if e.intention.For(m) {
		e.Drop()
		e.Events.Notice(event, m.Job.Worth)
	} else {
		e.Events.Remind(event)
	}
}

// StopDriving drops the intention if the robot is driving for it.
func (e *Executive) StopDriving() {
	if e.intention.In(Driving) {
		e.Drop()
	}
}

// Stop stops the robot and any skill, and saves the progress, for a deliberator that is about to end.
func (e *Executive) Stop() {
	if i := e.intention; i != nil {
		e.Drop()
		e.Missions.Save(i.Mission)
	}
	e.switchSkills()
}
