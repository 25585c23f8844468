package executive

import (
	"cmp"
	"fmt"
	"time"

	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/beliefs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/clock"
	"github.com/milou-robot/milou/nodes/deliberator/internal/missions"
	"github.com/milou-robot/milou/nodes/deliberator/internal/travel"
)

const (
	// retryPause is the pause between two calls of a skill.
	retryPause = time.Second

	// cancelTimeout is how long a skill has to answer once it is cancelled.
	cancelTimeout = 10 * time.Second
)

// call is the state of a do.
type call struct {
	tries    int32
	cancel   func()        // nil unless the skill is running
	retryAt  time.Duration // 0 unless the skill is to be called again
	timedOut bool
	halted   bool // the emergency stop has cancelled it
}

// caller is the actor that calls one of the user's skills.
type caller struct{}

func (caller) estimate(experience *travel.Table, s missions.Step) (seconds, variance float64) {
	seconds, variance = experience.ExpectCall(s.Task().Skill, s.Task().Takes)
	if stated := s.Task().Durations; len(stated) > 0 {
		variance = task.Variance(stated)
	}
	return seconds, variance
}

// perform puts the call in the journal before it makes it. It makes none while the emergency stop is latched.
func (a caller) perform(e *Executive, i *Intention) {
	b, now := e.Beliefs, e.Beliefs.Now()
	seconds, _ := a.estimate(b.Travel, i.Step)
	i.enter(Calling, now, now+clock.Duration(seconds))
	if b.EmergencyStop {
		i.call = call{tries: i.call.tries, retryAt: now + retryPause}
		return
	}

	i.call = call{tries: i.call.tries + 1}
	if i.Drives(b.Site) && !i.Mission.Internal() {
		b.Depart()
	}
	e.Missions.Begin(i.Step)

	callSkill := func() {
		if e.intention != i {
			return
		}
		i.since = b.Now()
		t := i.Task()
		goal := msgs.SkillGoal{
			Skill: t.Skill, Arguments: t.Arguments, Takes: t.Takes, Timeout: t.Timeout,
			Mission: i.Mission.Name, Qualities: t.Qualities, Durations: t.Durations, Costs: t.Costs,
		}
		i.call.cancel = e.CallSkill(goal, func(msgs.SkillFeedback) {}, func(result msgs.SkillResult) {
			e.onSkillResult(i, result)
		})
		e.switchSkills()
	}
	if i.Mission.Internal() { // docking twice does no harm, and must not wait for a disk
		callSkill()
	} else {
		e.Ledger.After(callSkill)
	}
}

// AwaitsJournal reports whether the intention is a call that has yet to be written to the journal.
func (e *Executive) AwaitsJournal() bool {
	return e.intention.In(Calling) && e.intention.call.cancel == nil && e.intention.call.retryAt == 0
}

// superviseCall retries a call when that is due, and cancels one that times out or must not go on.
func (e *Executive) superviseCall(i *Intention) {
	c, timeout, now := &i.call, i.Task().Timeout, e.Beliefs.Now()
	switch {
	case c.retryAt > 0 && now >= c.retryAt:
		caller{}.perform(e, i)
	case c.cancel == nil:
	case now > i.since+timeout+cancelTimeout:
		e.loseCall(i.Step, fmt.Sprintf("gave no answer within %s, nor when it was cancelled", text.Span(timeout)))
	case e.Beliefs.EmergencyStop && i.Drives(e.Beliefs.Site) && !c.halted:
		c.halted = true
		c.cancel()
	case now > i.since+timeout && !c.timedOut:
		c.timedOut = true
		c.cancel()
	default:
		e.overrun(i, i.since+timeout, "skill "+i.Task().Skill+" is taking longer than was expected")
		e.expectBy(now.Seconds(), "skill "+i.Task().Skill+" is taking longer than the timetable allows")
	}
}

// cancelSkill cancels a call. The robot is not free until the skill has stopped.
func (e *Executive) cancelSkill(i *Intention) {
	if i.call.cancel != nil {
		i.call.cancel()
		e.cancelled, e.cancelledAt = i, e.Beliefs.Now()
	}
}

func (e *Executive) onSkillResult(i *Intention, result msgs.SkillResult) {
	i.call.cancel = nil
	if e.cancelled == i {
		e.cancelled = nil
	}
	if e.brokenOff == i {
		e.settle(i, result)
	}
	if e.intention != i {
		return
	}

	e.account(i, result)
	now, t := e.Beliefs.Now(), i.Task()
	cause := cmp.Or(result.Reason, "the skills node did not answer")
	trigger, failure := fmt.Sprintf("skill %s did not succeed", t.Skill), "it failed: "+cause
	if i.call.timedOut {
		failure = fmt.Sprintf("it timed out after %s (%s)", text.Span(t.Timeout), cause)
	}

	switch {
	case result.Success:
		e.Beliefs.Travel.ObserveCall(t.Skill, t.Takes, now-i.since)
		e.Achieve()
	case i.call.halted && (result.Reason != "" || e.repeatable(i.Step)):
		e.announceRetry(i.Step, "the emergency stop has cancelled skill "+t.Skill,
			"it is called again once the stop is released")
		i.call.tries, i.call.retryAt = i.call.tries-1, now+retryPause
	case result.Reason == "" && !e.repeatable(i.Step):
		e.loseCall(i.Step, "got no answer from the skills node")
	case i.call.tries <= t.Retries:
		e.announceRetry(i.Step, trigger,
			fmt.Sprintf("%s; this is try %d of %d", failure, i.call.tries+1, t.Retries+1))
		i.call.retryAt, i.until = now+retryPause, now+retryPause+t.Takes
		e.Events.Remind("a skill is being tried again")
	default:
		if i.call.tries > 1 {
			failure += fmt.Sprintf(", on the last of %d tries", i.call.tries)
		}
		e.GiveUp(i.Step, trigger, failure)
	}
}

func (e *Executive) announceRetry(s missions.Step, trigger, reason string) {
	e.Reporter.Decide(msgs.Decision{Outcome: msgs.DecisionRetry, Trigger: trigger, Reason: reason}, s)
}

// account notes a call's time, cost and quality. If the task states no distribution of qualities, the skill's
// figure is a share of the task's quality.
func (e *Executive) account(i *Intention, result msgs.SkillResult) {
	progress, t := &i.Mission.Progress, i.Task()
	e.Meta.Slip((e.Beliefs.Now() - i.expected).Seconds())
	if result.Cost > 0 {
		progress.Cost += min(result.Cost, task.MaxCost)
	} else {
		progress.Cost += task.Mean(t.Costs)
	}

	if quality := min(1, result.Quality); result.Success && quality > 0 {
		if len(t.Qualities) == 0 {
			quality *= t.Quality
		}
		i.SetQuality(quality)
	}
}

func (e *Executive) repeatable(s missions.Step) bool {
	skill, _ := e.Beliefs.Site.Skill(s.Task().Skill)
	return skill.Repeatable
}

// RecoverCall deals with any call of a mission that a restart has cut off.
func (e *Executive) RecoverCall(m *missions.Mission) {
	if len(m.Progress.Begun) == 0 || m.Ended() {
		return
	}

	s := m.Step(int(m.Progress.Begun[0]))
	if s.Task().Kind == msgs.TaskAsk {
		return // the prompt is shown again
	}
	if e.repeatable(s) {
		m.Progress.Begun = nil
		e.announceRetry(s, "the deliberator has restarted",
			"it was under way when the deliberator stopped, and its skill is repeatable")
	} else {
		e.loseCall(s, "was under way when the deliberator stopped")
	}
}

// loseCall ends a round whose call may or may not have done its work. No other method is tried, since that
// could do the work twice.
func (e *Executive) loseCall(s missions.Step, what string) {
	reason := fmt.Sprintf("%s %s, so its outcome is not known, and it was not repeated", s, what)
	e.Reporter.Decide(msgs.Decision{
		Outcome: msgs.DecisionGiveUp, Trigger: "a call was cut off", Reason: reason,
	}, s)
	e.Missions.EndRound(s.Mission, msgs.MissionFailed, reason)
}

// switchSkills keeps off the skills that the present step does without, and lends the wheels to a skill that
// drives. Between two steps, skills that are off stay off.
func (e *Executive) switchSkills() {
	var message msgs.SkillSwitch
	switch i := e.intention; {
	case i != nil:
		message.Off = i.Task().Without
		running := i.call.cancel != nil && !i.call.timedOut && !i.call.halted
		message.LendWheels = running && i.Drives(e.Beliefs.Site)
	case !e.Events.Empty() || e.Timetable.Reviewing():
		message.Off = e.switched.Off
	}

	if len(message.Off) > 0 || message.LendWheels || len(e.switched.Off) > 0 || e.switched.LendWheels {
		message.Lease = beliefs.MaxSilence
		if message.LendWheels {
			message.Lease = lease
		}
		e.SwitchSkills(message)
	}
	e.switched = message
}
