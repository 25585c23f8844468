package executive

import (
	"time"

	"github.com/milou-robot/milou/msgs"
)

// The robot asks for the way once people have held it for askAfter, and again after each askPause. It asks
// maxAsks times at most, until it has come on.
const askAfter, askPause, maxAsks = 4 * time.Second, 15 * time.Second, 3

// asking is the state of asking people to let the robot by, on one journey.
type asking struct {
	count  int
	lastAt time.Duration
}

// askForTheWay calls the site's skill for that, if it is due. Someone who has stood still all along cannot be
// told from a box, so the robot also asks when an obstacle leaves it no way.
func (e *Executive) askForTheWay(i *Intention) {
	a, b, stalled := &i.journey.asking, e.Beliefs, i.Attempt().Stalled()
	if stalled < askAfter && b.Status.State == msgs.StateDriving && b.Now()-a.lastAt > maxAsks*askPause {
		a.count = 0
	}

	skill, named := b.Site.Skill(b.Site.AskForWay)
	held := b.Status.Cause == msgs.CausePeople && stalled >= askAfter ||
		b.Status.Cause == msgs.CauseObstacle && b.Status.State == msgs.StateBlocked
	if !named || !held || a.count == maxAsks || a.count > 0 && b.Now()-a.lastAt < askPause {
		return
	}

	a.count, a.lastAt = a.count+1, b.Now()
	e.Reporter.Decide(msgs.Decision{
		Outcome: msgs.DecisionKeep, Trigger: b.Status.Reason, Reason: "skill " + skill.Name + " asks for the way",
	}, i.Step)
	e.CallSkill(msgs.SkillGoal{
		Skill: skill.Name, Arguments: skill.Arguments, Takes: min(skill.Takes, askPause), Timeout: askPause,
		Mission: i.Mission.Name,
	}, func(msgs.SkillFeedback) {}, func(msgs.SkillResult) {})
}
