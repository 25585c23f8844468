package tracker

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"

	v1 "github.com/milou-robot/milou/internal/api/v1"
)

// missionOf returns an entry's mission, which may have to be read from the log. It is nil once that has
// expired.
func (t *Tracker) missionOf(e entry) *v1.Mission {
	if e.Mission != nil || e.Last < t.config.Log.First() {
		return e.Mission
	}
	var event v1.Event
	entries, gap, _ := t.config.Log.Read(e.Last-1, 1) // with an error there is none
	if gap || len(entries) == 0 || json.Unmarshal(entries[0].JSON, &event) != nil {
		return nil
	}
	return event.Mission
}

// Mission returns a mission, or nil if it is not known.
func (t *Tracker) Mission(id string) *v1.Mission {
	var found entry
	t.mu.RLock()
	e := t.state.byID[id]
	if e != nil {
		found = *e
	}
	t.mu.RUnlock()
	if e == nil {
		return nil
	}
	return t.missionOf(found)
}

// Interrupted reports whether a prompt was open when the service last ended, and nothing has come of it
// since.
func (t *Tracker) Interrupted(prompt string) bool {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return slices.Contains(slices.Collect(maps.Values(t.state.interrupted)), prompt)
}

// Filter chooses missions.
type Filter struct {
	// Status is tried first, since it needs no read from the disk.
	Status func(status string, pending bool) bool
	Keep   func(*v1.Mission) bool
}

// Missions returns up to limit missions, the last to be ordered first. They are those before a cursor, or the
// latest if that is 0. next is the cursor of those that follow, or 0.
func (t *Tracker) Missions(
	ctx context.Context, filter Filter, cursor uint64, limit int,
) (missions []v1.Mission, next uint64) {
	for ctx.Err() == nil {
		candidates := t.candidates(filter, cursor)
		if len(candidates) == 0 {
			return missions, 0
		}
		for _, e := range candidates {
			if m := t.missionOf(e); m != nil && filter.Keep(m) {
				if len(missions) == limit {
					return missions, cursor
				}
				missions = append(missions, *m)
			}
			cursor = e.First
		}
	}
	return missions, cursor
}

// candidates returns the next few entries before a cursor that have a wanted status.
func (t *Tracker) candidates(filter Filter, cursor uint64) (some []entry) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	all := t.state.Entries
	if cursor > 0 {
		end, _ := slices.BinarySearchFunc(all, cursor, func(e *entry, n uint64) int {
			return cmp.Compare(e.First, n)
		})
		all = all[:end]
	}
	for _, e := range slices.Backward(all) {
		if len(some) == readBatch {
			break
		}
		if filter.Status(e.Status, e.pending()) {
			some = append(some, *e)
		}
	}
	return some
}

// Pending returns the pending missions, in the order of ordering. They must not be changed.
func (t *Tracker) Pending() []*v1.Mission {
	t.mu.RLock()
	open := make([]entry, 0, len(t.state.open))
	for _, e := range t.state.open {
		open = append(open, *e)
	}
	t.mu.RUnlock()

	slices.SortFunc(open, func(a, b entry) int { return cmp.Compare(a.First, b.First) })
	missions := make([]*v1.Mission, len(open))
	for i, e := range open {
		missions[i] = e.Mission
	}
	return missions
}

// Standing returns what holds for the team as a whole. It must not be changed.
func (t *Tracker) Standing() Standing {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.standing
}
