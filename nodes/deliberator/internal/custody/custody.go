// Package custody keeps the books: which loads are aboard which robot. A load is on the books from its
// loading until someone says where it went. While its mission goes on, that holds it. A load that outlives
// its mission is stranded, and stands on the noticeboard until an operator clears it.
package custody

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/beliefs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/missions"
	"github.com/milou-robot/milou/nodes/deliberator/internal/notices"
)

// The keys of the notices, which go on with a load's id. They are apart so that no robot's word about a load
// can overwrite another's.
const (
	strandedKey = "stranded/" // its robot says so
	presumedKey = "presumed/" // its robot has fallen silent, and another says so
	clearedKey  = "cleared/"
)

const (
	// maxCleared is how many cleared loads are remembered, and maxShown how many of those are published.
	maxCleared, maxShown = 500, 20

	maxNoteBytes = 400
)

// Deps is what the Books work with.
type Deps struct {
	Robot    string
	Beliefs  *beliefs.Beliefs
	Board    *notices.Board
	Missions *missions.Store

	// Elsewhere returns the loads that the other robots of a team carry for pending missions.
	Elsewhere func() []msgs.Load

	// OnChange is called when the room aboard has changed by anything but a step.
	OnChange func(event string)
}

// Books implements missions.Books.
type Books struct {
	Deps

	stranded, cleared []msgs.Load // as the board has them
	revision          uint64      // the board's, when they were read
	reconciled        uint64      // the board's, when it was last acted on
}

// Strand implements missions.Books.
func (b *Books) Strand(load msgs.Load) { b.Board.Post(strandedKey+load.ID, load) }

// Presume puts on the books the load of a mission that has ended because its robot is silent.
func (b *Books) Presume(load msgs.Load) { b.Board.Post(presumedKey+load.ID, load) }

// Cleared reports whether someone has taken a load off the books.
func (b *Books) Cleared(id string) bool { return b.Board.Has(clearedKey + id) }

// read brings the lists up to date with the board.
func (b *Books) read() {
	if b.revision == b.Board.Revision() {
		return
	}
	b.revision, b.stranded, b.cleared = b.Board.Revision(), nil, nil
	for _, key := range slices.Concat(b.Board.Keys(strandedKey), b.Board.Keys(presumedKey)) {
		load, up := notices.Read[msgs.Load](b.Board, key)
		repeated := strings.HasPrefix(key, presumedKey) && b.Board.Has(strandedKey+load.ID)
		if up && !repeated && !b.Board.Has(clearedKey+load.ID) {
			b.stranded = append(b.stranded, load)
		}
	}
	for _, key := range slices.Backward(b.Board.Keys(clearedKey)) {
		if load, up := notices.Read[msgs.Load](b.Board, key); up && len(b.cleared) < maxShown {
			b.cleared = append(b.cleared, load)
		}
	}
}

// Stranded implements missions.Books.
func (b *Books) Stranded() (own []msgs.Load) {
	b.read()
	for _, load := range b.stranded {
		m, mine := b.Missions.ByID(load.MissionID), load.Robot == b.Robot || !b.Missions.InTeam // if renamed
		if mine && (m == nil || m.Load.ID != load.ID) {
			own = append(own, load)
		}
	}
	return own
}

// All returns every load that is aboard a robot, and the latest that were cleared.
func (b *Books) All() (aboard, cleared []msgs.Load) {
	b.read()
	for _, m := range b.Missions.Laden() {
		aboard = append(aboard, m.Load)
	}
	for _, load := range slices.Concat(b.Elsewhere(), b.stranded) {
		listed := slices.ContainsFunc(aboard, func(other msgs.Load) bool { return other.ID == load.ID })
		if !listed && !b.Board.Has(clearedKey+load.ID) {
			aboard = append(aboard, load)
		}
	}
	return aboard, b.cleared
}

// Clear takes a load off the books, and says what has been done.
func (b *Books) Clear(request msgs.ClearRequest) (outcome string, _ error) {
	aboard, _ := b.All()
	var meant, known []string
	var load msgs.Load
	for _, l := range aboard {
		known = append(known, l.Mission)
		if slices.Contains([]string{l.ID, l.MissionID, l.Mission}, request.Load) {
			meant, load = append(meant, l.ID), l
		}
	}
	switch {
	case max(len(request.By), len(request.Went)) > maxNoteBytes:
		return "", fmt.Errorf("a name or a note has at most %d bytes", maxNoteBytes)
	case len(aboard) == 0:
		return "", errors.New("no load is on the books")
	case len(meant) == 0:
		return "", errors.New(text.Unknown("load", fmt.Sprintf("%.100s", request.Load), known))
	case len(meant) > 1:
		return "", fmt.Errorf("several loads are meant; give one's id: %s", text.List(meant, "or"))
	}

	load.ClearedBy, load.ClearedAt, load.Went = cmp.Or(request.By,
		"an operator"), b.Beliefs.Day.Seconds(), request.Went
	b.Board.Post(clearedKey+load.ID, load)
	if keys := b.Board.Keys(clearedKey); len(keys) > maxCleared {
		b.Board.TakeDown(keys[0])
	}
	b.Reconcile()
	return fmt.Sprintf("the load of %s is off the books of %s", load.Mission, load.Robot), nil
}

// Reconcile acts on any new notices about this robot's loads. It is called every cycle.
func (b *Books) Reconcile() {
	if b.reconciled == b.Board.Revision() {
		return
	}
	for _, m := range b.Missions.Laden() {
		if load, up := notices.Read[msgs.Load](b.Board, clearedKey+m.Load.ID); up {
			b.Missions.Relieve(m, "after "+load.ClearedBy+" had taken its load off")
		}
	}
	for _, key := range slices.Concat(b.Board.Keys(strandedKey), b.Board.Keys(presumedKey)) {
		load, _ := notices.Read[msgs.Load](b.Board, key)

		// A robot that knows the mission keeps its own books of that.
		known := strings.HasPrefix(key, presumedKey) && load.Robot == b.Robot && b.Missions.Knows(load.MissionID)
		if known || b.Board.Has(clearedKey+load.ID) {
			b.Board.TakeDown(key)
		}
	}
	b.reconciled = b.Board.Revision()
	b.OnChange("the books have changed")
}
