package missions

import (
	"fmt"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/clock"
)

// EndRound ends a mission, or if the mission repeats, goes on to its next round.
func (s *Store) EndRound(m *Mission, status, reason string) {
	p, goal := &m.Progress, &m.Goal
	round := p.Rounds + 1
	if m.Withdrawn && goal.Repeats() && round != goal.Times && status == msgs.MissionAchieved {
		status, reason = msgs.MissionCancelled, fmt.Sprint("after round ", round)
	}
	if !goal.Repeats() || m.Withdrawn {
		s.End(m, status, reason)
		return
	}

	reason, m.lastLeftOut = s.strand(m, status, reason), m.leftOut()
	s.Log.Info("round "+status, zap.String("mission", m.Name), zap.Uint32("round", round),
		zap.String("reason", reason), zap.String("left_out", m.lastLeftOut))
	s.Reporter.Move(m, msgs.Move{Kind: msgs.MoveEnd, Text: status, Reason: reason, Round: round})
	s.stopWork(m, fmt.Sprintf("round %d of mission %s has ended (%s)", round, m.Name, status))
	if m.timing.ByCalendar() && m.begun() {
		m.LastServed = p.Released
	}
	m.advance()
	if m.timing.ByCalendar() && s.Beliefs.Day.Parse(m.LastServed).Sub(s.Beliefs.Day.Now()) > farAhead &&
		m.begun() {
		m.restartCalendar()
		m.VoidStandIns()
	}
	if status != msgs.MissionAchieved {
		p.Missed, p.LastMiss = p.Missed+1, fmt.Sprintf("round %d: %s", round, reason)
	}
	m.skipLapsedRounds(s.Beliefs.Now())

	m.endStandIns(p.Rounds)
	m.startRound()
	p.Done, p.Failed, p.Begun, p.Qualities = nil, nil, nil, nil
	m.Served, m.PutOff, m.UnloadBy = nil, nil, nil
	m.Tardy, m.Overstay, p.Setback = false, 0, ""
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
