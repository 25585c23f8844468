package deliberator

import (
	"cmp"
	"fmt"
	"time"

	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/travel"
)

const (
	// retryPause comes between two calls of a skill.
	retryPause = time.Second

	// stopping is how long a skill has to answer, once it is cancelled.
	stopping = 10 * time.Second
)

// call is the state of a do.
type call struct {
	tries    int32
	cancel   func()        // nil unless the skill is running
	retryAt  time.Duration // 0 unless it is to be called again
	timedOut bool
	halted   bool // by the emergency stop
}

// caller is the knowledge source that calls one of the user's skills.
type caller struct{}

func (caller) specify(d *Node, s step) (r resources) {
	r.time, r.doubt = d.travel.Call(s.task().Skill, s.task().Takes)
	if stated := s.task().Durations; len(stated) > 0 {
		r.doubt = task.Variance(stated)
	}
	return r
}

// perform puts the call in the journal before it makes it. It makes none while the
// emergency stop is latched.
func (a caller) perform(d *Node, i *intention, now time.Duration) {
	i.enter(calling, now, now+travel.Span(a.specify(d, i.step).time))
	if d.stopped {
		i.call = call{tries: i.call.tries, retryAt: now + retryPause}
		return
	}

	i.call = call{tries: i.call.tries + 1}
	if d.skill(i.step).Drives && !i.mission.chore {
		d.depart()
	}
	i.mission.Progress.Begun = []int32{int32(i.node)}
	d.ledger.note(i.mission)
	d.feedBack(i.mission)

	d.ledger.after(func() {
		if d.intention != i {
			return
		}
		i.since = d.clock.now()
		t := i.task()
		goal := msgs.SkillGoal{
			Skill: t.Skill, Arguments: t.Arguments, Takes: t.Takes, Timeout: t.Timeout,
			Mission: i.mission.name, Qualities: t.Qualities, Durations: t.Durations, Costs: t.Costs,
		}
		i.call.cancel = d.callSkill(goal, func(msgs.SkillFeedback) {}, func(result msgs.SkillResult) {
			d.answered(i, result)
			d.flush()
		})
		d.spare()
	})
}

// tend watches over a call.
func (d *Node) tend(i *intention, now time.Duration) {
	c, timeout := &i.call, i.task().Timeout
	switch running := c.cancel != nil; {
	case c.retryAt > 0 && now >= c.retryAt:
		caller{}.perform(d, i, now)
	case running && now > i.since+timeout+stopping:
		d.lose(i.step, fmt.Sprintf("gave no answer within %s, nor when it was cancelled", text.Span(timeout)))
	case running && d.stopped && d.skill(i.step).Drives && !c.halted:
		c.halted = true
		c.cancel()
	case running && now > i.since+timeout && !c.timedOut:
		c.timedOut = true
		c.cancel()
	case running && inSeconds(now) > d.arriveBy:
		d.arriveBy = inSeconds(never)
		d.remind(fmt.Sprintf("skill %s is taking longer than the timetable allows", i.task().Skill))
	}
}

// hangUp cancels a call. The robot starts nothing else until the skill has stopped.
func (d *Node) hangUp(i *intention) {
	if i.call.cancel != nil {
		i.call.cancel()
		d.hungUp, d.hungUpAt = i, d.clock.now()
	}
}

func (d *Node) answered(i *intention, result msgs.SkillResult) {
	now, t := d.clock.now(), i.task()
	if i.call.cancel = nil; d.hungUp == i {
		d.hungUp = nil
	}
	if d.intention != i {
		return
	}

	d.account(i, result)
	cause := cmp.Or(result.Reason, "the skills node did not answer")
	failure := "it failed: " + cause
	if i.call.timedOut {
		failure = fmt.Sprintf("it timed out after %s (%s)", text.Span(t.Timeout), cause)
	}

	switch {
	case result.Success:
		d.travel.Called(t.Skill, t.Takes, now-i.since)
		d.achieve(i.step)
	case i.call.halted && d.skill(i.step).Repeatable:
		d.decide(msgs.Decision{
			Outcome: msgs.DecisionRetry, Trigger: "the emergency stop has cancelled skill " + t.Skill,
			Reason: "it is called again once the stop is released",
		}, i.step)
		i.call.tries, i.call.retryAt = i.call.tries-1, now+retryPause
	case result.Reason == "" && !d.skill(i.step).Repeatable:
		d.lose(i.step, "got no answer from the skills node")
	case i.call.tries <= t.Retries:
		d.decide(msgs.Decision{
			Outcome: msgs.DecisionRetry, Trigger: fmt.Sprintf("skill %s did not succeed", t.Skill),
			Reason: fmt.Sprintf("%s; this is try %d of %d", failure, i.call.tries+1, t.Retries+1),
		}, i.step)
		i.call.retryAt, i.until = now+retryPause, now+retryPause+t.Takes
		d.remind("a skill is being tried again")
	default:
		if i.call.tries > 1 {
			failure += fmt.Sprintf(", on the last of %d tries", i.call.tries)
		}
		d.giveUp(i.step, fmt.Sprintf("skill %s did not succeed", t.Skill), failure, msgs.MissionFailed)
	}
}

// account notes what a call came to. The quality of one with no distribution is a share of what was expected.
func (d *Node) account(i *intention, result msgs.SkillResult) {
	m, t := i.mission, i.task()
	d.meta.slip += (d.clock.now() - i.until).Seconds()
	if result.Cost > 0 {
		m.Progress.Cost += min(result.Cost, task.MaxCost)
	} else {
		m.Progress.Cost += task.Mean(t.Costs)
	}

	if quality := min(1, result.Quality); result.Success && quality > 0 && len(t.Qualities) > 0 {
		m.realise(i.node, quality)
	} else if result.Success && quality > 0 {
		m.realise(i.node, quality*t.Quality)
	}
}

func (d *Node) skill(s step) site.Skill {
	skill, _ := d.Site.Skill(s.task().Skill)
	return skill
}

// doubt deals with any call of a mission that a restart has cut off.
func (d *Node) doubt(m *mission) {
	begun := m.Progress.Begun
	if len(begun) == 0 || m.ended {
		return
	}

	s := step{m, int(begun[0])}
	if m.Progress.Begun = nil; d.skill(s).Repeatable {
		d.decide(msgs.Decision{
			Outcome: msgs.DecisionRetry, Trigger: "the deliberator has restarted",
			Reason: "it was under way when the deliberator stopped, and its skill is repeatable",
		}, s)
	} else {
		d.lose(s, "was under way when the deliberator stopped")
	}
}

// lose ends a round whose call may or may not have done its work. No other method
// is tried, since that could do the work twice.
func (d *Node) lose(s step, what string) {
	reason := fmt.Sprintf("%s %s, so its outcome is not known, and it was not repeated", s, what)
	d.decide(msgs.Decision{Outcome: msgs.DecisionGiveUp, Trigger: "a call was cut off", Reason: reason}, s)
	d.endRound(s.mission, msgs.MissionFailed, reason)
}

// spare keeps off the skills that the present step does without, and lends the
// wheels to a skill that drives. It leaves the first as they are for a moment
// between steps.
func (d *Node) spare() {
	var message msgs.SkillSwitch
	switch i := d.intention; {
	case i != nil:
		message.Off = i.task().Without
		message.LendWheels = i.call.cancel != nil && !i.call.timedOut && !i.call.halted && d.skill(i.step).Drives
	case len(d.events) > 0 || d.review != nil:
		message.Off = d.spared.Off
	}

	if len(message.Off) > 0 || message.LendWheels || len(d.spared.Off) > 0 || d.spared.LendWheels {
		if message.Lease = silence; message.LendWheels {
			message.Lease = lease
		}
		d.switchSkills(message)
	}
	d.spared = message
}
