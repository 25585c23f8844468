package deliberator

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/fxamacker/cbor/v2"
	"go.uber.org/zap"

	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/team"
)

// maxRemembered missions that have ended are known by their ids.
const maxRemembered = 20_000

// past is a mission that has ended.
type past struct {
	Order  uint64             `cbor:"Order"` // of ending
	Name   string             `cbor:"Name"`
	Print  [8]byte            `cbor:"Print"`
	Result msgs.MissionResult `cbor:"Result"`
}

type history struct {
	byID      map[string]*past
	ids       []string          // in the order of ending
	lastNamed map[string]string // the id of the last to come with a name, pending or not
}

// remember replaces a mission's entries by its result. One that was rejected
// leaves nothing, so that it can be sent again.
func (d *Node) remember(m *mission, result msgs.MissionResult) {
	h := &d.history
	d.ledger.put(goalKey+m.id, nil)
	d.ledger.put(standingKey+m.id, nil)
	if result.Status == msgs.MissionRejected {
		h.unname(m.name, m.id)
		return
	}

	d.order++
	h.byID[m.id], h.ids = &past{d.order, m.name, fingerprint(m.goal), result}, append(h.ids, m.id)
	d.ledger.put(pastKey+m.id, h.byID[m.id])

	if len(h.ids) > maxRemembered {
		oldest := h.ids[0]
		h.unname(h.byID[oldest].Name, oldest)
		delete(h.byID, oldest)
		d.ledger.put(pastKey+oldest, nil)
		h.ids = h.ids[1:]
	}
}

// forget has a mission that has ended be unknown again.
func (d *Node) forget(id string) {
	h := &d.history
	delete(h.byID, id)
	h.ids = slices.DeleteFunc(h.ids, func(other string) bool { return other == id })
	d.ledger.put(pastKey+id, nil)
}

func (h *history) unname(name, id string) {
	if h.lastNamed[name] == id {
		delete(h.lastNamed, name)
	}
}

// Saved is what a journal held.
type Saved struct {
	head      head
	goals     map[string]*msgs.MissionGoal
	standings map[string]*standing
	pasts     map[string]*past
	team      map[string]*team.Kept
}

// Pending returns the goals of the missions that had not ended, in the order of arrival.
func (s *Saved) Pending() (goals []msgs.MissionGoal) {
	for _, goal := range s.goals {
		goals = append(goals, *goal)
	}
	slices.SortFunc(goals, func(a, b msgs.MissionGoal) int {
		return cmp.Compare(s.standings[a.ID].Order, s.standings[b.ID].Order)
	})
	return goals
}

// Knows reports whether it holds a mission, pending or not.
func (s *Saved) Knows(id string) bool { return s != nil && (s.goals[id] != nil || s.pasts[id] != nil) }

// Read decodes a journal's entries.
func Read(entries map[string][]byte) (*Saved, error) {
	s := &Saved{goals: map[string]*msgs.MissionGoal{}, standings: map[string]*standing{},
		pasts: map[string]*past{}, team: map[string]*team.Kept{}}
	for key, value := range entries {
		var into any = &s.head
		switch _, id, _ := strings.Cut(key, "/"); strings.TrimSuffix(key, id) {
		case headKey:
		case goalKey:
			s.goals[id] = &msgs.MissionGoal{}
			into = s.goals[id]
		case standingKey:
			s.standings[id] = &standing{}
			into = s.standings[id]
		case pastKey:
			s.pasts[id] = &past{}
			into = s.pasts[id]
		case teamKey:
			s.team[id] = &team.Kept{}
			into = s.team[id]
		default:
			return nil, fmt.Errorf("entry %q is of no known kind", key)
		}
		if err := decoder.Unmarshal(value, into); err != nil {
			return nil, fmt.Errorf("entry %q cannot be read: %w", key, err)
		}
	}

	for id := range s.goals {
		if s.standings[id] == nil {
			return nil, fmt.Errorf("mission %q lacks its progress", id)
		}
	}
	return s, nil
}

// decoder takes any text that a goal could hold.
var decoder, _ = cbor.DecOptions{UTF8: cbor.UTF8DecodeInvalid}.DecMode()

// resume takes up what a journal held.
func (d *Node) resume(s *Saved) {
	h := &d.history
	d.power.docked = s.head.Docked

	h.byID = s.pasts
	h.ids = slices.SortedFunc(maps.Keys(s.pasts), func(a, b string) int {
		return cmp.Compare(s.pasts[a].Order, s.pasts[b].Order)
	})
	for _, id := range h.ids {
		h.lastNamed[s.pasts[id].Name], d.order = id, s.pasts[id].Order
	}

	pending := s.Pending()
	if len(pending) > 0 {
		d.order = max(d.order, s.standings[pending[len(pending)-1].ID].Order)
		d.port.Log().Info("resuming from the journal", zap.Int("missions", len(pending)))
	}

	for _, goal := range pending {
		m, err := d.build(goal, d.Name, *s.standings[goal.ID])
		if err == nil && s.head.Site != d.SiteName {
			err = fmt.Errorf("it was accepted for the site %s, and this is %s", s.head.Site, d.SiteName)
		}
		if err == nil {
			m.acknowledged = true
			d.enter(m)
			continue
		}

		m = &mission{id: goal.ID, name: goal.Name, goal: goal}
		reason := "it cannot be resumed: " + err.Error()
		d.port.Log().Warn(msgs.MissionFailed, zap.String("mission", m.name), zap.String("reason", reason))
		h.lastNamed[m.name] = goal.ID
		d.remember(m, msgs.MissionResult{Status: msgs.MissionFailed, Reason: reason})
	}
}
