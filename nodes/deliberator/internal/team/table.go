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
	// The table is compared in so many buckets.
	buckets = 32

	// A mission that has ended is compared for remembrance, and known until maxEnded more have.
	remembrance = time.Hour
	maxEnded    = 20_000

	// MaxPending is the limit of a team's missions.
	MaxPending = 10_000

	// maxDuplicates are listed in the status.
	maxDuplicates = 20
)

// table holds the missions.
type table struct {
	byID    map[string]*entry
	named   map[string]*entry // the last to come with each name
	pending []*entry          // in the order of coming; with some that have just ended
	ended   []*entry          // in the order of ending
	stale   int               // so many of those are no longer compared

	compared [buckets][]*entry
	digest   [buckets]uint32
	changed  [buckets]time.Duration
	differs  [buckets]bool // from a mate's, so it is to be sent in full

	news       []*entry // to be sent
	stirred    []*entry // to be acted on
	kept       []Kept   // what the journal held
	duplicates []string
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
		if e := t.enter(&k.Mission); e != nil {
			e.shared, e.outdated, e.doubled = true, true, task.Duplicate(e.Work) != ""
			t.index(e, false)
		}
	}
}

// enter adds a mission that is not in the table. It returns nil for one that cannot be read.
func (t *Member) enter(m *msgs.TeamMission) *entry {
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

// index brings the digest up to date with an entry, and reports whether that had changed.
func (t *Member) index(e *entry, wasPending bool) (changed bool) {
	if wasPending && e.over() {
		e.Order, e.endedAt, t.ended = nil, t.host.Now(), append(t.ended, e)
	}

	sum := e.checksum()
	if changed = sum != e.sum; changed && e.bucket >= 0 {
		t.digest[e.bucket] ^= e.sum ^ sum
		t.changed[e.bucket] = t.host.Now()
	}
	e.sum = sum
	return changed
}

// change makes a change to an entry, and reports whether it was one. All but a new report is kept.
func (t *Member) change(e *entry, do func()) (changed bool) {
	before, fresh := e.TeamMission, e.sum == 0
	if do(); !t.index(e, before.Result.Status == "") {
		return false
	}

	t.stirred = append(t.stirred, e)
	if fresh || before.Epoch != e.Epoch || before.Owner != e.Owner || before.Amendment != e.Amendment ||
		before.Result != e.Result || !slices.Equal(before.Work, e.Work) ||
		before.Report.Progress.Rounds != e.Report.Progress.Rounds {
		t.host.Keep(e.ID, &Kept{e.TeamMission, e.released, e.endedAt})
	}

	if text := task.Duplicate(e.Work); text != "" && !e.doubled {
		e.doubled = true
		t.duplicates = append(slices.Clone(t.duplicates[max(0, len(t.duplicates)+1-maxDuplicates):]),
			"of mission "+e.Name+", "+text)
		t.host.Log().Warn("work was done twice", zap.String("mission", e.Name), zap.String("by", text))
	}
	return true
}

// update makes a change of this robot's own, for the others to hear of.
func (t *Member) update(e *entry, do func()) {
	if t.change(e, do) {
		t.announce(e)
	}
}

func (t *Member) announce(e *entry) {
	if !e.isNews {
		e.isNews, t.news = true, append(t.news, e)
	}
}

// age lets go of the missions that have ended.
func (t *Member) age(now time.Duration) {
	t.pending = slices.DeleteFunc(t.pending, (*entry).over)

	for ; t.stale < len(t.ended); t.stale++ {
		e := t.ended[t.stale]
		if now-e.endedAt < remembrance && len(t.ended)-t.stale <= maxEnded {
			break
		}
		t.digest[e.bucket] ^= e.sum
		t.compared[e.bucket] = slices.DeleteFunc(t.compared[e.bucket], func(other *entry) bool {
			return other == e
		})
		e.bucket, e.order = -1, Order{}
	}

	for ; len(t.ended) > maxEnded; t.ended, t.stale = t.ended[1:], t.stale-1 {
		e := t.ended[0]
		if delete(t.byID, e.ID); t.named[e.Name] == e {
			delete(t.named, e.Name)
		}
		t.host.Keep(e.ID, nil)
	}
}
