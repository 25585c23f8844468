package nextstep

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/model/apl"
	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/ledger"
	"github.com/milou-robot/milou/nodes/deliberator/internal/missions"
)

// The task of a mission of goals is a sequence that is written afresh after each action. It has the
// last goto, which is done; the present action; and a forecast of what follows, for the timetable.
// These are their nodes.
const (
	lastGoto      = 1
	presentAction = 2
)

// Teammates is what the rules learn from the other robots of a team.
type Teammates interface {
	// Told returns the facts that other missions' rules have told since a mission's release.
	Told(m *missions.Mission) []string

	// Acting reports whether any mission's rules have an action under way.
	Acting() bool
}

// Rules is the source that runs the user's planning rules. Each mission of goals has an agent, whose
// next action becomes the mission's next step. The embedded source orders the missions, and sees to
// those that have tasks.
type Rules struct {
	missions.Source
	Deps
	Team Teammates

	// Ready reports whether the robot may start on anything.
	Ready func() bool
}

// reasoner is the state of the rules for one mission.
type reasoner struct {
	goals uint64     // a set of the program's goals
	agent *apl.Agent // nil until the round has begun

	idleSince time.Duration // when the agent last had an action, or good reason to wait
	stuck     bool          // no rule applies, and no action is under way
	setback   string        // why the last action failed
	outdated  bool          // the forecast has a goto that is known to fail
}

// reasonerOf returns the reasoner of a mission of goals, or nil for a mission that has a task.
func reasonerOf(m *missions.Mission) *reasoner {
	r, _ := m.SourceState.(*reasoner)
	return r
}

// reasoning reports whether a mission of goals has nothing for the robot to do until its agent has reasoned.
func reasoning(m *missions.Mission) bool {
	r := reasonerOf(m)
	return r.agent == nil || r.agent.Doing == apl.None || m.State.Over(presentAction)
}

// NewGoalMission returns a mission of goals: a new one, or one with the agent's state that
// its progress holds.
func (s Rules) NewGoalMission(goal msgs.MissionGoal, state ledger.MissionState) (*missions.Mission, error) {
	if len(goal.Task) > 0 || len(goal.Goals) > apl.MaxGoals {
		return nil, fmt.Errorf("a mission has a task or up to %d goals, and not both", apl.MaxGoals)
	}
	program, p := s.Beliefs.Site.Rules, &state.Progress
	goals, err := program.GoalSet(goal.Goals)
	r := &reasoner{
		goals: goals, idleSince: s.Beliefs.Worked(), setback: "its action was given up before a restart",
	}
	if err == nil && p.Mind.Rules != 0 {
		r.agent, err = program.Restore(goal.Name, &p.Mind)
	}
	if err != nil {
		return nil, err
	}

	tree, err := s.forecast(r, goal.Name)
	if err != nil {
		return nil, err
	}
	beyond := func(node int32) bool { return node > presentAction }
	if slices.ContainsFunc(slices.Concat(p.Done, p.Failed, p.Begun), beyond) {
		return nil, errors.New("its progress goes beyond the action in hand")
	}
	if len(p.Done) == 0 {
		p.Done = []int32{lastGoto}
	}

	m := missions.New(goal, tree, state)
	m.SourceState = r
	return m, nil
}

// forecast returns the task that an agent expects to have.
func (s Rules) forecast(r *reasoner, name string) (*task.Tree, error) {
	agent := r.agent
	if agent == nil {
		agent = s.newAgent(r, name, nil)
	}

	nothing := msgs.TaskNode{Kind: msgs.TaskWait}
	nodes := []msgs.TaskNode{{Kind: msgs.TaskSequence}, nothing}
	if agent.Place != "" {
		nodes[lastGoto] = msgs.TaskNode{Kind: msgs.TaskGoto, Place: msgs.Place{Name: agent.Place}}
	}

	// The task ends before a goto that is known to fail, since what follows that is not known.
	for _, node := range agent.Forecast(apl.Foresight) {
		place := node.Place
		if len(nodes) > presentAction && node.Kind == msgs.TaskGoto &&
			task.Resolve(&place, s.Beliefs.Site) == nil && s.Beliefs.Travel.RuledOut(place) != "" {
			break
		}
		nodes = append(nodes, node)
	}
	if len(nodes) == presentAction {
		nodes = append(nodes, nothing)
	}
	return task.New(nodes, s.Beliefs.Site)
}

func (s Rules) newAgent(r *reasoner, name string, heard []string) *apl.Agent {
	program := s.Beliefs.Site.Rules
	return &apl.Agent{Program: program, Mind: program.Start(r.goals, s.percepts(heard)), Mission: name}
}

// Undecided implements missions.Source.
func (s Rules) Undecided(m *missions.Mission) (clause string, stuck bool) {
	switch r := reasonerOf(m); {
	case r == nil || !reasoning(m):
		return s.Source.Undecided(m)
	case r.agent == nil:
		return "before its rules began", false
	case r.stuck:
		return "while " + r.agent.WhyStuck(&r.agent.Mind), true
	default:
		return "while its rules ran", false
	}
}

// RuledOut implements missions.Source. A step that is only forecast is not given up; the
// forecast is made afresh.
func (s Rules) RuledOut(step missions.Step) (handled bool) {
	if r := reasonerOf(step.Mission); r != nil && step.Node != presentAction {
		r.outdated = true
		return true
	}
	return s.Source.RuledOut(step)
}

// GaveUp implements missions.Source. The agent learns of the failure in its next cycle, and may
// have a rule for it.
func (s Rules) GaveUp(m *missions.Mission, status, reason string) {
	if r := reasonerOf(m); r != nil {
		r.setback = reason
	} else {
		s.Source.GaveUp(m, status, reason)
	}
}

// Conclude implements missions.Source. Only its agent or its deadline ends the round of a mission of goals.
func (s Rules) Conclude(m *missions.Mission) {
	if reasonerOf(m) == nil {
		s.Source.Conclude(m)
	} else if s.Beliefs.Now() > m.Due {
		s.Missions.ExpireRound(m)
	}
}

// NewRound implements missions.Source. Each round of a mission of goals has a new agent.
func (s Rules) NewRound(m *missions.Mission) {
	r := reasonerOf(m)
	if r == nil {
		s.Source.NewRound(m)
		return
	}
	r.agent, r.stuck = nil, false
	m.Progress.Mind = msgs.Mind{}
	m.SkipTo(lastGoto)
}
