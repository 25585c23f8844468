package deliberator

import (
	"cmp"
	"fmt"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/msgs"
)

// endRound ends a mission, or if that repeats, goes on to its next round.
func (d *Node) endRound(m *mission, status, reason string) {
	p, goal := &m.Progress, &m.goal
	if m.Withdrawn && goal.Every > 0 && p.Rounds+1 != goal.Times && status == msgs.MissionAchieved {
		status, reason = msgs.MissionCancelled, fmt.Sprint("after round ", p.Rounds+1)
	}
	if goal.Every == 0 || m.Withdrawn || m.cargo.Loads > 0 && status == msgs.MissionFailed {
		d.end(m, status, reason)
		return
	}

	d.port.Log().Info("round "+status,
		zap.String("mission", m.name), zap.Uint32("round", p.Rounds+1), zap.String("reason", reason))
	d.tellMove(m, msgs.Move{Kind: msgs.MoveEnd, Text: status, Reason: reason, Round: p.Rounds + 1})
	d.release(m, fmt.Sprintf("round %d of mission %s has ended (%s)", p.Rounds+1, m.name, status))
	if p.Rounds++; status != msgs.MissionAchieved {
		p.Missed, p.LastMiss = p.Missed+1, fmt.Sprintf("round %d: %s", p.Rounds, reason)
	}
	d.skipLapsedRounds(m)

	m.startRound()
	p.Done, p.Failed, p.Begun, p.Qualities = nil, nil, nil, nil
	m.Served, m.Tardy, m.outlook = nil, false, outlook{finish: inSeconds(m.release()), rough: true}
	if m.Due = later(m.release(), allowance(goal)); m.reasoner != nil {
		m.restartRules()
	}
	d.ledger.note(m)
	d.feedBack(m)

	switch {
	case goal.Times == 0 || p.Rounds < goal.Times:
		d.lapseAt = min(d.lapseAt, d.lapseOf(m))
		d.tellMove(m, msgs.Move{Kind: msgs.MoveTake})
	case p.Missed == 0:
		d.end(m, msgs.MissionAchieved, "")
	default:
		d.end(m, msgs.MissionFailed, task.Missed(*p))
	}
}

// skipLapsedRounds counts as missed the rounds that fell due before their turn came.
func (d *Node) skipLapsedRounds(m *mission) {
	p, goal := &m.Progress, &m.goal
	overdue := d.clock.now() - later(m.release(), allowance(goal))
	if overdue <= 0 || goal.Times > 0 && p.Rounds >= goal.Times {
		return
	}

	skipped := min(uint32(overdue/goal.Every)+1, cmp.Or(goal.Times, ^uint32(0))-p.Rounds)
	p.Rounds, p.Missed = p.Rounds+skipped, p.Missed+skipped
	p.LastMiss = fmt.Sprintf("round %d: its deadline passed before it could begin", p.Rounds)
}
