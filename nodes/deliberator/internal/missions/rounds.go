package missions

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/clock"
)

// EndRound ends a mission, or if the mission repeats, goes on to its next round.
func (s *Store) EndRound(m *Mission, status, reason string) {
	p, goal := &m.Progress, &m.Goal
	round := p.Rounds + 1
	if m.Withdrawn && goal.Every > 0 && round != goal.Times && status == msgs.MissionAchieved {
		status, reason = msgs.MissionCancelled, fmt.Sprint("after round ", round)
	}
	if goal.Every == 0 || m.Withdrawn || m.cargo.Loads > 0 && status == msgs.MissionFailed {
		s.End(m, status, reason)
		return
	}

	m.lastLeftOut = m.leftOut()
	s.Log.Info("round "+status, zap.String("mission", m.Name), zap.Uint32("round", round),
		zap.String("reason", reason), zap.String("left_out", m.lastLeftOut))
	s.Reporter.Move(m, msgs.Move{Kind: msgs.MoveEnd, Text: status, Reason: reason, Round: round})
	s.stopWork(m, fmt.Sprintf("round %d of mission %s has ended (%s)", round, m.Name, status))
	p.Rounds = round
	if status != msgs.MissionAchieved {
		p.Missed, p.LastMiss = p.Missed+1, fmt.Sprintf("round %d: %s", round, reason)
	}
	m.skipLapsedRounds(s.Beliefs.Now())

	m.startRound()
	p.Done, p.Failed, p.Begun, p.Qualities = nil, nil, nil, nil
	m.Served, m.Tardy, m.Due = nil, false, m.deadline()
	m.Forecast = Forecast{Finish: clock.Seconds(m.Release()), Rough: true}
	s.Source.NewRound(m)
	s.Save(m)
	s.Reporter.FeedBack(m)

	switch {
	case goal.Times == 0 || p.Rounds < goal.Times:
		s.watchLapse(m)
		s.Reporter.Move(m, msgs.Move{Kind: msgs.MoveTake})
	case p.Missed == 0:
		s.End(m, msgs.MissionAchieved, "")
	default:
		s.End(m, msgs.MissionFailed, task.Missed(*p))
	}
}

// skipLapsedRounds counts as missed the rounds that fell due before their turn came.
func (m *Mission) skipLapsedRounds(now time.Duration) {
	p, goal := &m.Progress, &m.Goal
	overdue := now - m.deadline()
	if overdue <= 0 || goal.Times > 0 && p.Rounds >= goal.Times {
		return
	}

	skipped := min(uint32(overdue/goal.Every)+1, cmp.Or(goal.Times, math.MaxUint32)-p.Rounds)
	p.Rounds, p.Missed = p.Rounds+skipped, p.Missed+skipped
	p.LastMiss = fmt.Sprintf("round %d: its deadline passed before it could begin", p.Rounds)
}
