package ledger

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/fxamacker/cbor/v2"

	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/team"
)

// decoder accepts any text that a goal could hold, valid UTF-8 or not.
var decoder, _ = cbor.DecOptions{UTF8: cbor.UTF8DecodeInvalid}.DecMode()

// Saved is what a journal held when it was opened. The maps are by mission id.
type Saved struct {
	Head   Head
	Goals  map[string]*msgs.MissionGoal
	States map[string]*MissionState
	Pasts  map[string]*Past
	Team   map[string]*team.Kept

	Notices map[string]*msgs.Notice // by key
}

// Read decodes a journal's entries.
func Read(entries map[string][]byte) (*Saved, error) {
	s := &Saved{}
	for key, value := range entries {
		var into any
		_, id, _ := strings.Cut(key, "/")
		switch strings.TrimSuffix(key, id) {
		case headKey:
			into = &s.Head
		case goalKey:
			into = add(&s.Goals, id)
		case stateKey:
			into = add(&s.States, id)
		case pastKey:
			into = add(&s.Pasts, id)
		case teamKey:
			into = add(&s.Team, id)
		case noticeKey:
			into = add(&s.Notices, id)
		default:
			return nil, fmt.Errorf("entry %q is of no known kind", key)
		}
		if err := decoder.Unmarshal(value, into); err != nil {
			return nil, fmt.Errorf("entry %q cannot be read: %w", key, err)
		}
	}

	for id := range s.Goals {
		if s.States[id] == nil {
			return nil, fmt.Errorf("mission %q lacks its progress", id)
		}
	}
	return s, nil
}

// add puts a new value in a map that may be nil, and returns the value.
func add[T any](byID *map[string]*T, id string) *T {
	if *byID == nil {
		*byID = map[string]*T{}
	}
	(*byID)[id] = new(T)
	return (*byID)[id]
}

// Pending returns the goals of the missions that had not ended, in the order of arrival.
func (s *Saved) Pending() (goals []msgs.MissionGoal) {
	for _, goal := range s.Goals {
		goals = append(goals, *goal)
	}
	slices.SortFunc(goals, func(a, b msgs.MissionGoal) int {
		return cmp.Compare(s.States[a.ID].Order, s.States[b.ID].Order)
	})
	return goals
}

// Knows reports whether the journal held a mission, pending or ended. It may be called on nil.
func (s *Saved) Knows(id string) bool { return s != nil && (s.Goals[id] != nil || s.Pasts[id] != nil) }

// Holds reports whether a goal is the pending mission of its id, and whether it would then change that
// mission's importance, deadline or times.
func (s *Saved) Holds(goal msgs.MissionGoal) (pending, revised bool) {
	stored := s.Goals[goal.ID]
	pending = stored != nil && Revises(goal, *stored)
	return pending, pending && Fingerprint(goal) != Fingerprint(*stored)
}

// Ended reports whether a goal is the ended mission of its id.
func (s *Saved) Ended(goal msgs.MissionGoal) bool {
	past := s.Pasts[goal.ID]
	return past != nil && past.Matches(Fingerprint(goal))
}
