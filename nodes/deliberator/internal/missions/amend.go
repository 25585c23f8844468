package missions

import (
	"cmp"
	"fmt"

	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/clock"
)

// Mentioned returns the pending mission of an id, or else the pending missions of a name.
func (s *Store) Mentioned(mention string) ([]*Mission, error) {
	if m := s.byID[mention]; m != nil {
		return []*Mission{m}, nil
	}
	if named := s.Named(mention); len(named) > 0 {
		return named, nil
	}

	if past := cmp.Or(s.history.byID[mention], s.history.byID[s.history.lastNamed[mention]]); past != nil {
		return nil, fmt.Errorf("mission %s has ended already, as %s", past.Name, past.Result.Status)
	}
	return nil, fmt.Errorf("no mission has the id or name %q", mention)
}

// Amend gives a mission the importance, deadline, calendar or pause that a request sets.
func (s *Store) Amend(m *Mission, request msgs.AmendRequest) {
	s.Invalidate(m)
	if request.SetImportance {
		m.Importance = request.Importance
	}
	if request.Calendar != "" {
		m.changeCalendar(request.Calendar, s.Beliefs.Now())
		defer s.Reporter.FeedBack(m) // a paused mission gets no new forecast, by which its team would hear of it
	}
	if request.SetDeadline {
		m.Due = clock.Deadline(max(s.Beliefs.Now(), m.Release()), request.Deadline)
	}

	if request.SetPaused {
		m.Paused = request.Paused
	}
	s.noteChange(m)
}

// Change names what a request does to a mission, as in "cancelled".
func Change(request msgs.AmendRequest) string {
	switch {
	case request.Cancel:
		return "cancelled"
	case !request.SetPaused:
		return "changed"
	case request.Paused:
		return "paused"
	default:
		return "resumed"
	}
}

// revise gives a mission the importance, deadline and times of a new version of its goal.
func (s *Store) revise(m *Mission, goal msgs.MissionGoal) error {
	if err := checkGoal(goal); err != nil {
		return err
	}
	s.Invalidate(m)
	own := &m.Goal
	if goal.Importance != own.Importance {
		m.Importance = goal.Importance
	}
	moved := goal.Deadline != own.Deadline
	own.Importance, own.Deadline, own.Times = goal.Importance, goal.Deadline, goal.Times
	_ = m.readTiming() // only its deadline is new
	if moved && !m.Unplaced {
		m.placeRound()
	}
	s.Ledger.PutGoal(own)
	s.noteChange(m)
	s.OnRevised(m)
	if own.Times > 0 && m.Progress.Rounds >= own.Times {
		s.Withdraw(m, false, "it has had all its rounds, and was stopped ")
	}
	return nil
}

func (s *Store) noteChange(m *Mission) {
	m.Recheck = true
	m.VoidStandIns()
	m.Forecast.Rough, m.told.Rough = true, true // so that the forecast is worked out and told afresh
	s.watchLapse(m)
	s.Reporter.Changed()
	s.Save(m)
}

// Withdraw cancels a mission, and reports whether it has ended. A mission with a load aboard delivers that
// first, unless forced. The cause opens the reason in the result; it is empty, or ends with a space.
func (s *Store) Withdraw(m *Mission, force bool, cause string) (ended bool) {
	switch {
	case m.ended:
	case s.Loaded(m) && !force:
		m.Withdrawn = true
		if m.Paused { // it must go on, to deliver its load
			s.Invalidate(m)
			m.Paused = false
			s.OnRevised(m)
		}
		s.Save(m)
		s.Reporter.FeedBack(m)
	default:
		s.End(m, msgs.MissionCancelled, cause+s.Reporter.ProgressClause(m))
	}
	return m.ended
}
