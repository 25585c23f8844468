package missions

import (
	"fmt"
	"time"

	"github.com/milou-robot/milou/internal/model/calendar"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/clock"
)

// Expire ends the rounds whose deadlines have passed. It calls windowClosed for each step that can no longer
// start within its window, and that function must give the step up.
func (s *Store) Expire(windowClosed func(step Step, why string)) {
	now := s.Beliefs.Now()
	if now <= s.lapseAt {
		return
	}

	s.lapseAt = clock.Never
	for _, m := range s.list {
		for now > s.lapseOf(m) {
			if _, closing := m.lapse(); closing != nil {
				closes, progress := closing.Closing(), s.Reporter.ProgressClause(m)
				windowClosed(*closing, fmt.Sprintf("its window closed at %s %s", closes, progress))
			} else {
				s.ExpireRound(m)
			}
		}
		s.watchLapse(m)
	}
}

// ExpireRound ends a mission's round because its deadline has passed.
func (s *Store) ExpireRound(m *Mission) {
	s.EndRound(m, msgs.MissionExpired, m.lateness()+" "+s.Reporter.ProgressClause(m))
}

func (m *Mission) lateness() string {
	if t := &m.timing; m.Goal.DueAt != "" {
		return fmt.Sprintf("its deadline of %s passed", calendar.Describe(t.day.Time(m.Due), t.day.Now()))
	}
	return fmt.Sprintf("its deadline of %s passed", text.Span(m.Due-m.Release()))
}

// lapseOf returns when a mission runs out of time. It never does while it has a load aboard, or a step that
// cannot be interrupted.
func (s *Store) lapseOf(m *Mission) time.Duration {
	if m.ended || m.internal || m.Unplaced || s.Loaded(m) || s.Uninterruptible().Mission == m {
		return clock.Never
	}
	at, _ := m.lapse()
	return at
}

// watchLapse has Expire look at a mission in time.
func (s *Store) watchLapse(m *Mission) { s.lapseAt = min(s.lapseAt, s.lapseOf(m)) }

// CloseBeforeDeadline ends the sums and maxes of a mission that is in its last cycle before the deadline, if
// it has any quality to show.
func (s *Store) CloseBeforeDeadline(m *Mission) {
	now := s.Beliefs.Now()
	if now+msgs.Cycle <= m.Due || now > m.Due || s.Loaded(m) || m.Secured(0) == 0 {
		return
	}

	for node := len(m.State) - 1; node >= 0; node-- {
		if m.Tree.Live(m.State, node) && m.Tree.Endable(m.State, node) {
			s.Finish(m.Step(node))
		}
	}
	s.Proceed(m)
}
