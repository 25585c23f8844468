package missions

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/ledger"
)

// startRound forgets all steps.
func (m *Mission) startRound() {
	m.State, m.cargo = m.Tree.Start(), task.Cargo{}
	m.attempts, m.qualities = nil, nil
	m.loads = slices.ContainsFunc(m.Tree.Nodes, func(node msgs.TaskNode) bool { return node.Loads })
	m.objectives = make([]*Objective, len(m.Tree.Nodes))
	m.objectives[0] = &Objective{Step: m.Step(0)}
	m.planStale, m.restarted, m.Recheck = true, true, true

	m.Parts = nil
	for _, node := range m.Tree.Parts() {
		m.Parts = append(m.Parts, &Part{Step: m.Step(node)})
	}
}

// Snapshot returns the mission's progress for a message. Later steps do not change it.
func (m *Mission) Snapshot() msgs.Progress { return clipped(m.Progress) }

func clipped(p msgs.Progress) msgs.Progress {
	p.Done, p.Failed, p.Qualities = slices.Clip(p.Done), slices.Clip(p.Failed), slices.Clip(p.Qualities)
	p.Receipts = slices.Clip(p.Receipts)
	return p
}

// Secured returns the quality that a node has come to so far.
func (m *Mission) Secured(node int) float64 { return m.Tree.Secured(m.State, m.qualities, node) }

// Best returns the quality that a node can still come to.
func (m *Mission) Best(node int) float64 { return m.Tree.Best(m.State, m.qualities, node) }

// Cargo returns what the robot carries for the mission.
func (m *Mission) Cargo() task.Cargo { return m.cargo }

// QualityOf returns the quality that a node of a task has come to, by another robot's progress.
func QualityOf(tree *task.Tree, p msgs.Progress, node int) float64 {
	m := New(msgs.MissionGoal{}, tree, ledger.MissionState{Progress: p})
	_ = m.replay() // what cannot be replayed counts for nothing
	return m.Secured(node)
}

// AddReceipt keeps the record of an answer. A mission that repeats for ever keeps only the latest.
func (m *Mission) AddReceipt(r msgs.Receipt) {
	const maxReceipts = 20
	kept := m.Progress.Receipts
	m.Progress.Receipts = append(slices.Clip(kept[max(0, len(kept)+1-maxReceipts):]), r)
}

// SkipTo starts the list of steps that are done with a node that stands for earlier work.
func (m *Mission) SkipTo(node int) {
	m.Progress.Done = []int32{int32(node)}
	m.mark(node, task.Done)
}

// mark ends a step in State. It leaves the lists in Progress to the caller.
func (m *Mission) mark(node int, outcome task.State) {
	m.Tree.Finish(m.State, node, outcome)
	m.Reach(node)
	m.planStale, m.Recheck = true, true

	if outcome == task.Done {
		m.cargo = m.Tree.Carry(m.cargo, node)
	}
	if outcome == task.Done && m.Tree.Plain {
		quality, reported := m.qualities[node]
		if !reported {
			quality = m.Tree.Nodes[node].Quality
		}
		m.Quality = min(m.Quality, quality)
	}
	if m.State[0] == task.Done {
		m.Quality = min(m.Quality, m.Secured(0))
	}
}

func (m *Mission) setQuality(node int, quality float64) {
	if m.qualities == nil {
		m.qualities = task.Outcomes{}
	}
	m.qualities[node] = quality
}

// replay marks the steps that Progress lists.
func (m *Mission) replay() error {
	p := &m.Progress
	if len(p.Qualities) > len(p.Done) || !(p.Cost >= 0) {
		return errors.New("progress has at most one quality for each step that is done, and a cost of 0 or more")
	}
	for _, node := range slices.Concat(p.Failed, p.Begun) {
		if node < 0 || int(node) >= len(m.State) || !m.Tree.IsStep(int(node)) || slices.Contains(p.Done, node) {
			return fmt.Errorf("node %d is given as failed or begun, but is not a step that is left", node)
		}
	}

	for i, node := range p.Done {
		if !m.Tree.Allows(m.State, int(node)) { // a failure may have ended a sum
			m.replayFailures(func(failed int) bool { return m.Tree.Allows(m.State, failed) })
		}
		if !m.Tree.Allows(m.State, int(node)) {
			return fmt.Errorf("node %d is given as done, but is not a step that could come then", node)
		}
		if i < len(p.Qualities) && p.Qualities[i] > 0 {
			m.setQuality(int(node), min(1, p.Qualities[i]))
		}
		m.mark(int(node), task.Done)
	}
	m.replayFailures(func(failed int) bool { return !m.State.Over(failed) })
	return nil
}

func (m *Mission) replayFailures(due func(node int) bool) {
	for _, node := range m.Progress.Failed {
		if due(int(node)) {
			m.mark(int(node), task.Failed)
			m.objectives[node].unreachable = "it was given up before a restart"
		}
	}
}

// stranded reports whether the mission has a load aboard, and no step left that unloads it.
func (m *Mission) stranded() bool { return m.Tree.Stranded(m.State, m.cargo) }

// whyStranded says how a mission came to its end with a load aboard.
func (m *Mission) whyStranded() string {
	return cmp.Or(m.Progress.Setback, "it was finished by a way that does not unload")
}

// whyFailed says why a task has failed, and what any recovery then did.
func (m *Mission) whyFailed() string {
	p := &m.Progress
	reason := cmp.Or(p.Setback, "a step was given up before a restart")
	if len(p.Done) == 0 || !m.Tree.InRecovery(int(p.Done[len(p.Done)-1])) {
		return reason
	}
	last := m.Step(int(p.Done[len(p.Done)-1]))
	if place, matters := last.Place(); matters && last.Task().Unloads {
		return reason + "; the load was taken off at " + place.String()
	}
	return reason + "; the recovery was done"
}
