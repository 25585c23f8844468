package executive

import (
	"fmt"
	"time"

	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/missions"
	"github.com/milou-robot/milou/nodes/deliberator/internal/travel"
)

// actor is one of AMSIA's knowledge sources that achieve a step. There is one for each kind of step.
type actor interface {
	// estimate returns the seconds that the step is expected to take once the robot is in place,
	// and their variance.
	estimate(experience *travel.Table, s missions.Step) (seconds, variance float64)

	// perform starts on the step, with the robot in place and the window open. Executive.Act carries it on.
	perform(e *Executive, i *Intention)
}

func actorFor(s missions.Step) actor {
	switch {
	case s.Task().Kind == msgs.TaskDo:
		return caller{}
	case s.Task().Kind == msgs.TaskAsk:
		return prompter{}
	case s.IsHold():
		return holder{}
	default:
		return stayer{}
	}
}

// Estimate returns the seconds that a step is expected to take once the robot is in place,
// and their variance.
func Estimate(experience *travel.Table, s missions.Step) (seconds, variance float64) {
	return actorFor(s).estimate(experience, s)
}

// stayer is the actor that stands still, for a goto's service time or for a wait. It also gets every kind of
// step that actorFor does not know.
type stayer struct{}

func (stayer) timeLeft(s missions.Step) time.Duration {
	return max(0, s.Task().Service+s.Task().Wait-s.Mission.Served[s.Node])
}

func (a stayer) estimate(_ *travel.Table, s missions.Step) (seconds, variance float64) {
	return a.timeLeft(s).Seconds(), 0
}

func (a stayer) perform(e *Executive, i *Intention) {
	now, left := e.Beliefs.Now(), a.timeLeft(i.Step)
	i.enter(Staying, now, now+left)
	if left == 0 {
		e.Achieve()
	}
}

// holder is the actor that keeps the robot where another robot, the lead, needs it.
type holder struct{ stayer }

func (holder) perform(e *Executive, i *Intention) {
	now := e.Beliefs.Now()
	i.enter(Holding, now, now+i.Task().Wait)
	e.Missions.Begin(i.Step)
}

// hold waits for the lead to come, and then for it to let go.
func (e *Executive) hold(i *Intention) {
	switch m, now := i.Mission, e.Beliefs.Now(); {
	case m.Help.Engaged:
		i.until = max(i.until, now)
	case now <= m.Due && (e.Beliefs.Halted() || e.MateHalted(m.Help.Lead)):
		i.since += msgs.Cycle
		i.until = now + i.Task().Wait
	case now > m.Due || now-i.since > *e.Beliefs.GiveUpAfter:
		reason := fmt.Sprintf("%s did not come within %s", m.Help.Lead, text.Span(now-i.since))
		e.Missions.End(m, msgs.MissionFailed, reason)
	default:
		i.until = now + i.Task().Wait
		e.Meta.Slip(msgs.Cycle.Seconds())
	}
}
