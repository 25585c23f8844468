package team

import (
	"cmp"
	"slices"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/msgs"
)

const (
	// buckets is how many parts the table is compared in. The digest has a checksum for each.
	buckets = 32

	// A mission that has ended stays in the digest for tombstoneLife, and in the table until
	// maxEnded more have ended.
	tombstoneLife = time.Hour
	maxEnded      = 20_000

	// MaxPending is how many missions a team may have pending.
	MaxPending = 10_000

	// maxDuplicates is how many cases of work done twice are listed in the status.
	maxDuplicates = 20
)

// table holds the missions.
type table struct {
	byID    map[string]*entry
	named   map[string]*entry // by name, the last mission to come with it
	pending []*entry          // in the order of arrival; it may hold some that have just ended
	ended   []*entry          // in the order of ending
	retired int               // how many of the ended missions have left the digest

	compared [buckets][]*entry      // the entries in each bucket
	digest   [buckets]uint32        // the exclusive or of the checksums in each bucket
	changed  [buckets]time.Duration // when each bucket last changed
	differs  [buckets]bool          // the bucket differs from a mate's, and is to be sent in full

	outbox     []*entry // the entries that are to be sent
	dirty      []*entry // the entries that are to be acted on
	kept       []Kept   // what the journal held
	duplicates []string // descriptions of the latest work that was done twice
}

// Kept is a mission as a journal has it.
type Kept struct {
	Mission  msgs.TeamMission `cbor:"Mission"`
	Released time.Duration    `cbor:"Released"`
	EndedAt  time.Duration    `cbor:"EndedAt"`
}

func (t *Member) restore(kept []Kept) {
	t.kept = slices.SortedFunc(slices.Values(kept), func(a, b Kept) int {
		return cmp.Or(cmp.Compare(a.EndedAt, b.EndedAt), cmp.Compare(a.Released, b.Released),
			cmp.Compare(a.Mission.ID, b.Mission.ID))
	})
	for _, k := range t.kept {
		k.Mission.Age, k.Mission.Ended = t.began-k.Released, t.began-k.EndedAt
		if e := t.insert(&k.Mission); e != nil {
			e.replicated, e.outdated, e.duplicated = true, true, task.Duplicate(e.Work) != ""
			t.index(e, false)
		}
	}
}

// CountDowntime ages the missions from the journal by a time for which this robot was down. It leaves those
// that another robot has since told of.
func (t *Member) CountDowntime(down time.Duration) {
	for _, k := range t.kept {
		if e := t.byID[k.Mission.ID]; e != nil && !e.over() {
			if e.outdated {
				e.released -= down
			}
			t.host.Persist(e.ID, &Kept{e.TeamMission, e.released, e.endedAt})
		}
	}
}

// insert adds a mission that is not in the table. It returns nil for a mission that cannot be read.
func (t *Member) insert(m *msgs.TeamMission) *entry {
	now := t.host.Now()
	e := &entry{
		TeamMission: *m, released: now - m.Age, endedAt: now - m.Ended, bucket: int(checksum(m.ID) % buckets),
	}
	switch {
	case e.over():
		t.ended = append(t.ended, e)
	case decoder.Unmarshal(m.Order, &e.order) != nil:
		return nil
	default:
		t.pending = append(t.pending, e)
	}

	t.byID[e.ID], t.compared[e.bucket] = e, append(t.compared[e.bucket], e)
	if e.order.Help == nil && e.Name != "" {
		t.named[e.Name] = e
	}
	return e
}

// index brings the digest up to date with an entry, and reports whether the entry had changed.
func (t *Member) index(e *entry, wasPending bool) (changed bool) {
	if wasPending && e.over() {
		e.Order, e.endedAt, t.ended = nil, t.host.Now(), append(t.ended, e)
	}

	sum := e.checksum()
	changed = sum != e.sum
	if changed && e.bucket >= 0 {
		t.digest[e.bucket] ^= e.sum ^ sum
		t.changed[e.bucket] = t.host.Now()
	}
	e.sum = sum
	return changed
}

// change applies a function to an entry, and reports whether the entry changed. Every change goes into the
// journal, except a new report within a round.
func (t *Member) change(e *entry, do func()) (changed bool) {
	before, fresh := e.TeamMission, e.sum == 0
	do()
	if !t.index(e, before.Result.Status == "") {
		return false
	}

	if before.Amendment.SetDue != e.Amendment.SetDue || before.Amendment.Due != e.Amendment.Due {
		e.dueRound = e.Report.Progress.Rounds
	}
	t.dirty = append(t.dirty, e)
	t.host.Changed(e.ID)
	if fresh || before.Epoch != e.Epoch || before.Owner != e.Owner || before.Amendment != e.Amendment ||
		before.Result.Status != e.Result.Status || before.Result.Robot != e.Result.Robot ||
		!slices.Equal(before.Work, e.Work) || before.Report.Load != e.Report.Load ||
		before.Report.Progress.Rounds != e.Report.Progress.Rounds ||
		before.Report.Progress.Released != e.Report.Progress.Released {
		t.host.Persist(e.ID, &Kept{e.TeamMission, e.released, e.endedAt})
	}

	if text := task.Duplicate(e.Work); text != "" && !e.duplicated {
		e.duplicated = true
		t.duplicates = append(slices.Clone(t.duplicates[max(0, len(t.duplicates)+1-maxDuplicates):]),
			"of mission "+e.Name+", "+text)
		t.host.Log().Warn("work was done twice", zap.String("mission", e.Name), zap.String("by", text))
	}
	return true
}

// update makes a change of this robot's own, and has it sent to the others.
func (t *Member) update(e *entry, do func()) {
	if t.change(e, do) {
		t.announce(e)
	}
}

func (t *Member) announce(e *entry) {
	if !e.queued {
		e.queued, t.outbox = true, append(t.outbox, e)
	}
}

// collectGarbage takes missions that ended long ago out of the digest, and then out of the table.
func (t *Member) collectGarbage(now time.Duration) {
	t.pending = slices.DeleteFunc(t.pending, (*entry).over)

	for ; t.retired < len(t.ended); t.retired++ {
		e := t.ended[t.retired]
		if now-e.endedAt < tombstoneLife && len(t.ended)-t.retired <= maxEnded {
			break
		}
		t.digest[e.bucket] ^= e.sum
		t.compared[e.bucket] = slices.DeleteFunc(t.compared[e.bucket], func(other *entry) bool {
			return other == e
		})
		e.bucket, e.order = -1, Order{}
	}

	for ; len(t.ended) > maxEnded; t.ended, t.retired = t.ended[1:], t.retired-1 {
		e := t.ended[0]
		delete(t.byID, e.ID)
		if t.named[e.Name] == e {
			delete(t.named, e.Name)
		}
		t.host.Persist(e.ID, nil)
	}
}
