package missions

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
)

// Finish marks a step as done.
func (s *Store) Finish(step Step) { s.endStep(step, task.Done) }

// Fail marks a step as unreachable, and with it each objective that has no other way.
func (s *Store) Fail(step Step, why string) {
	m := step.Mission
	if _, optional := m.Tree.Optional(step.Node); !optional && !m.Tree.InRecovery(step.Node) {
		m.Progress.Setback = fmt.Sprintf("gave up %s because %s", step, why)
	}
	s.endStep(step, task.Failed)
	for o := m.objectives[step.Node]; o != nil && m.State[o.Node] == task.Failed; o = o.parent {
		o.unreachable = why
	}
}

// Retry takes up an optional task again that was left out at a step.
func (s *Store) Retry(step Step) {
	m, p := step.Mission, &step.Mission.Progress
	s.BeforeChange()
	m.Tree.Retry(m.State, step.Node)
	p.Failed = slices.DeleteFunc(slices.Clone(p.Failed),
		func(node int32) bool { return int(node) == step.Node })
	for o := m.objectives[step.Node]; o != nil; o = o.parent {
		o.unreachable = ""
	}
	delete(m.attempts, step.Node)
	step.Attempt().Retried = true
	m.planStale, m.Recheck = true, true
	s.Save(m)
}

// leftOut says which optional tasks of the round have been left out, and why.
func (m *Mission) leftOut() string {
	var all []string
	for _, node := range m.Progress.Failed {
		if stop, optional := m.Tree.Optional(int(node)); optional && m.State[stop] == task.Failed {
			o := m.objectives[node]
			all = append(all, fmt.Sprintf("%s, because %s", o.Step, strings.TrimPrefix(o.unreachable, Optional)))
		}
	}
	return strings.Join(all, "; ")
}

// Optional starts the reason for which a stop is left out while it might yet open.
const Optional = "it is optional, and "

func (s *Store) endStep(step Step, outcome task.State) {
	m, p := step.Mission, &step.Mission.Progress
	s.BeforeChange()
	m.mark(step.Node, outcome)
	delete(m.Served, step.Node)
	delete(m.PutOff, step.Node)

	move := msgs.Move{
		Kind: msgs.MoveDone, Index: int32(step.Node), Text: step.String(), Task: []msgs.TaskNode{*step.Task()},
	}
	if slices.Contains(p.Begun, move.Index) {
		p.Begun = nil
	}
	if outcome == task.Done {
		p.Done = append(p.Done, move.Index)
		m.limitTimeAboard(step, s.Beliefs.Now())
	} else {
		p.Failed, move.Kind = append(p.Failed, move.Index), msgs.MoveFailed
	}
	s.Reporter.Move(m, move)
	s.Source.StepEnded(step, outcome)
	s.Save(m)
	s.watchLapse(m)
}

// Proceed follows the end of a step. It tells the mission's senders, and ends the round if that is over.
func (s *Store) Proceed(m *Mission) {
	s.Reporter.FeedBack(m)
	s.Source.Conclude(m)
}

// ConcludeTask ends a mission's round if its task is over, or ends the mission if it was only kept going to
// deliver its load.
func (s *Store) ConcludeTask(m *Mission) {
	late := s.Beliefs.Now() - m.Due
	switch over := m.State.Over(0); {
	case m.State[0] == task.Failed:
		s.EndRound(m, msgs.MissionFailed, m.whyFailed())
	case over && m.stranded():
		s.EndRound(m, msgs.MissionFailed, m.whyStranded())
	case over && late > 0:
		s.EndRound(m, msgs.MissionExpired, m.lateness()+"; it was finished "+text.Span(late)+" late")
	case over && m.Overstay > 0:
		s.EndRound(m, msgs.MissionExpired, "its load was aboard "+text.Span(m.Overstay)+" longer than it may be")
	case over && m.Tardy:
		s.EndRound(m, msgs.MissionExpired, "a window closed while it carried a load; it was finished late")
	case over:
		s.EndRound(m, msgs.MissionAchieved, "")
	case m.Withdrawn && !s.Loaded(m):
		s.End(m, msgs.MissionCancelled, "after its load was off")
	}
}

// End gives a mission its result, and fails the missions that need it unless it was achieved.
func (s *Store) End(m *Mission, status, reason string) {
	if m.ended {
		return
	}
	result := msgs.MissionResult{
		Status: status, Reason: s.strand(m, status, reason), Cost: m.Progress.Cost, Receipts: m.Progress.Receipts,
		LeftOut: cmp.Or(m.leftOut(), m.lastLeftOut),
	}
	result.Aboard = s.aboard(m.ID)
	if result.Succeeded() {
		result.Quality = m.Quality
	}

	s.stopWork(m, fmt.Sprintf("mission %s has ended (%s)", m.Name, status))
	m.ended = true
	m.VoidStandIns()
	if m.internal {
		if m.onEnd != nil {
			m.onEnd(result)
		}
		return
	}

	s.Reporter.Move(m, msgs.Move{Kind: msgs.MoveEnd, Text: status, Reason: result.Reason})
	delete(s.byID, m.ID)
	s.nodes -= len(m.State)
	s.archive(m.Goal, &m.Progress, result)
	s.Ledger.After(func() { s.deliver(m, result) })

	dependants := missionsOf(m.Root().neededBy)
	m.Root().unlink()
	m.Job.Unlink()
	if !result.Succeeded() {
		for _, dependant := range dependants {
			s.End(dependant, msgs.MissionFailed, unmetNeed(m.Name, status))
		}
	}
}

// deliver logs a mission's result, and gives it to the senders.
func (s *Store) deliver(m *Mission, result msgs.MissionResult) {
	fields := []zap.Field{zap.String("mission", m.Name)}
	if result.Reason != "" {
		fields = append(fields, zap.String("reason", result.Reason))
	}
	if result.LeftOut != "" {
		fields = append(fields, zap.String("left_out", result.LeftOut))
	}
	s.Log.Info(result.Status, fields...)
	for _, f := range m.followers {
		f.Finish(result)
	}
}

func (s *Store) stopWork(m *Mission, event string) {
	s.BeforeChange()
	s.Reporter.Changed()
	s.OnRoundEnd(m, event)
}

func unmetNeed(name, status string) string {
	return fmt.Sprintf("it needs mission %s, which ended as %s", name, status)
}
