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

// Amend gives a mission the importance or deadline that a request sets.
func (s *Store) Amend(m *Mission, request msgs.AmendRequest) {
	s.Invalidate(m)
	if request.SetImportance {
		m.Importance = request.Importance
	}
	if request.SetDeadline {
		m.Due = clock.Deadline(max(s.Beliefs.Now(), m.Release()), request.Deadline)
	}

	m.Recheck = true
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
		s.Save(m)
		s.Reporter.FeedBack(m)
	default:
		s.End(m, msgs.MissionCancelled, cause+s.Reporter.ProgressClause(m))
	}
	return m.ended
}
