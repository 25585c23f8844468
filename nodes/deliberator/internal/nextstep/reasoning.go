package nextstep

import (
	"slices"

	"github.com/milou-robot/milou/internal/model/apl"
	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/missions"
)

// maxCycles is how many cycles of reasoning one mission gets in a control cycle.
const maxCycles = 20

// Think implements missions.Source. It gives each mission of goals a control cycle's reasoning.
func (s Rules) Think() {
	s.Source.Think()
	if s.Beliefs.Site.Rules == nil {
		return
	}

	var agents []*missions.Mission
	for _, m := range s.Missions.All() {
		if reasonerOf(m) != nil && !m.Ended() {
			agents = append(agents, m)
		}
	}
	for _, m := range agents {
		s.listen(m, agents)
	}
	for _, m := range agents {
		switch {
		case m.Ended() || !s.Ready():
		case reasoning(m):
			s.reason(m, agents)
		case reasonerOf(m).outdated && !s.Executive.Intention().For(m):
			s.replan(m)
		}
	}
}

// reason runs a mission's agent until that has an action for the robot, or is stuck, or has used its time.
func (s Rules) reason(m *missions.Mission, agents []*missions.Mission) {
	r, before := reasonerOf(m), m.Progress.Mind.Cycles
	if r.agent == nil && (m.Release() > s.Beliefs.Now() || m.Linked()) {
		return
	}

	sensed := s.sense(m)
	for r.agent.Cycles-before < maxCycles {
		choice, some := r.agent.Choose()
		r.stuck = !some && r.agent.Doing == apl.None
		if !some {
			break
		}
		description := r.agent.Describe(&r.agent.Mind, choice)
		r.agent.Take(choice)
		s.record(m, msgs.Move{Kind: msgs.MoveCycle, Index: int32(choice), Text: description})
	}

	if sensed || r.agent.Cycles != before {
		s.replan(m)
		for _, listener := range agents {
			s.overhear(listener, m)
		}
	}
	if reasoning(m) {
		s.endIfIdle(m, agents)
	}
}

// sense starts an agent, or tells it how its action went, or what has changed while it was stuck.
func (s Rules) sense(m *missions.Mission) (sensed bool) {
	r, heard := reasonerOf(m), m.Progress.Mind.Heard
	switch {
	case r.agent == nil:
		r.agent, r.idleSince = s.newAgent(r, m.Name, heard), s.Beliefs.Worked()
	case r.agent.Doing != apl.None:
		r.agent.Report(m.State[presentAction] == task.Done, s.percepts(heard))
		r.idleSince = s.Beliefs.Worked()
	case r.stuck && s.percepts(heard) != r.agent.Mind.Beliefs.Among(r.agent.Sensed):
		r.agent.Mind = r.agent.Sense(r.agent.Mind, s.percepts(heard))
	default:
		return false
	}

	s.record(m, msgs.Move{Kind: msgs.MoveSense})
	return true
}

// record copies an agent's state into its mission's progress, and publishes the move that led to it.
func (s Rules) record(m *missions.Mission, move msgs.Move) {
	mind := reasonerOf(m).agent.Save()
	mind.Heard = m.Progress.Mind.Heard
	m.Progress.Mind = mind
	s.Reporter.Move(m, move)
}

// replan gives a mission the task that its agent now expects.
func (s Rules) replan(m *missions.Mission) {
	r := reasonerOf(m)
	tree, _ := s.forecast(r, m.Name) // the rules have been checked against the site
	s.Missions.Replan(m, tree, lastGoto)
	r.outdated = false
	if last := s.Executive.Last(); last.Mission == m {
		last.Node = lastGoto
	}

	s.Agenda.Refresh()
	s.Reporter.FeedBack(m)
	if !reasoning(m) {
		s.Events.Notice("the rules of "+m.Name+" call for "+m.Step(presentAction).String(), m.Job.Worth)
	}
}

// endIfIdle ends the round of an agent that has nothing more to do, or has waited or reasoned for too long.
func (s Rules) endIfIdle(m *missions.Mission, agents []*missions.Mission) {
	r, now, patience := reasonerOf(m), s.Beliefs.Worked(), *s.Beliefs.GiveUpAfter
	if r.stuck && s.mayBeFreed(r.agent, agents) {
		r.idleSince = now
	}

	switch mind := &r.agent.Mind; {
	case now-r.idleSince < patience && (!r.stuck || r.agent.Waits(mind)):
	case mind.Goals == 0:
		s.Missions.EndRound(m, msgs.MissionAchieved, "")
	case mind.Broken:
		s.Missions.EndRound(m, msgs.MissionFailed, r.setback)
	case !r.stuck:
		s.Missions.EndRound(m, msgs.MissionFailed, "its rules ran for "+text.Span(patience)+" without an action")
	default:
		s.Missions.EndRound(m, msgs.MissionFailed, "its rules are stuck: "+r.agent.WhyStuck(mind))
	}
}

// mayBeFreed reports whether work is under way that could change what a stuck agent reads: a charge, or the
// action of an agent that may tell it something.
func (s Rules) mayBeFreed(stuck *apl.Agent, agents []*missions.Mission) bool {
	i := s.Executive.Intention()
	charging := s.Battery.ToppingUp() || i != nil && i.Mission.Internal()
	acting := func(m *missions.Mission) bool { return !m.Ended() && !reasoning(m) }
	return charging && stuck.Reads(apl.Battery) ||
		stuck.Reads(apl.Told) && (slices.ContainsFunc(agents, acting) || s.Team.Acting())
}
