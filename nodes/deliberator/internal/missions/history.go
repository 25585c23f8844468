package missions

import (
	"cmp"
	"maps"
	"slices"

	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/ledger"
)

// maxRemembered is how many ended missions are known by their ids.
const maxRemembered = 20_000

// history holds the results of ended missions, so that a goal which is sent again is not done twice.
type history struct {
	journal   *ledger.Ledger
	byID      map[string]*ledger.Past
	ids       []string          // in the order of ending
	lastNamed map[string]string // by name, the id of the last mission to come with it, pending or ended
}

func newHistory(journal *ledger.Ledger) history {
	return history{journal: journal, byID: map[string]*ledger.Past{}, lastNamed: map[string]string{}}
}

// restore takes up the results that a journal held, and returns their highest Order.
func (h *history) restore(pasts map[string]*ledger.Past) (order uint64) {
	maps.Copy(h.byID, pasts)
	h.ids = slices.SortedFunc(maps.Keys(pasts), func(a, b string) int {
		return cmp.Compare(pasts[a].Order, pasts[b].Order)
	})
	for _, id := range h.ids {
		h.lastNamed[pasts[id].Name], order = id, pasts[id].Order
	}
	return order
}

func (h *history) add(id string, past *ledger.Past) {
	h.byID[id], h.ids = past, append(h.ids, id)
	h.journal.PutPast(id, past)

	if len(h.ids) > maxRemembered {
		oldest := h.ids[0]
		h.unname(h.byID[oldest].Name, oldest)
		delete(h.byID, oldest)
		h.journal.DeletePast(oldest)
		h.ids = h.ids[1:]
	}
}

func (h *history) unname(name, id string) {
	if h.lastNamed[name] == id {
		delete(h.lastNamed, name)
	}
}

// archive replaces a mission's entries in the journal by its result. A mission that was rejected leaves
// nothing, so that it can be sent again.
func (s *Store) archive(goal msgs.MissionGoal, p *msgs.Progress, result msgs.MissionResult) {
	s.Ledger.DeleteMission(goal.ID)
	s.OnChange(goal.ID)
	if result.Status == msgs.MissionRejected {
		s.history.unname(goal.Name, goal.ID)
		return
	}
	s.order++
	s.history.add(goal.ID, &ledger.Past{
		Order: s.order, Name: goal.Name, Print: ledger.Fingerprint(goal), Result: result,
		By: goal.By, Ordered: goal.Ordered, Ended: s.Beliefs.Day.Seconds(),
		Rounds: p.Rounds, Missed: p.Missed, LastMiss: p.LastMiss,
	})
}

// Past returns a mission that has ended and is remembered, or nil.
func (s *Store) Past(id string) *ledger.Past { return s.history.byID[id] }

// Remembered returns the ids of the ended missions that are remembered, in the order of ending.
func (s *Store) Remembered() []string { return s.history.ids }

// Reinstate undoes the cancelling of a mission that was passed to another robot, and is coming back.
func (s *Store) Reinstate(id string) {
	h := &s.history
	if past := h.byID[id]; past != nil && past.Result.Status == msgs.MissionCancelled {
		delete(h.byID, id)
		h.ids = slices.DeleteFunc(h.ids, func(other string) bool { return other == id })
		s.Ledger.DeletePast(id)
	}
	if m := s.byID[id]; m != nil {
		m.Withdrawn = false
	}
}
