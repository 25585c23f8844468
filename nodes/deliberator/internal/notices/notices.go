// Package notices is the noticeboard: a few durable facts that every robot of a team holds, such as which
// loads are stranded and which robots are paused. It is a map of last-writer-wins registers, which gossip
// keeps alike. A robot that works alone has one too. The package knows nothing of what the notices mean.
package notices

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/fxamacker/cbor/v2"

	"github.com/milou-robot/milou/msgs"
)

const (
	// maxSent is how many notices go with one message, so that it fits a datagram.
	maxSent = 32

	// maxTombstones is how many notices that were taken down are remembered, so that a robot which was away
	// cannot put them up again.
	maxTombstones = 1000
)

var decoder, _ = cbor.DecOptions{UTF8: cbor.UTF8DecodeInvalid}.DecMode()

// Board holds the notices.
type Board struct {
	robot   string
	persist func(key string, notice *msgs.Notice) // nil deletes

	byKey    map[string]msgs.Notice
	version  uint64   // the highest so far: a Lamport clock
	sum      uint32   // the exclusive or of the notices' checksums
	outbox   []string // the keys that are to be sent
	unsent   bool
	revision uint64
}

// Init takes up the notices that a journal held.
func (b *Board) Init(robot string, kept map[string]*msgs.Notice, persist func(string, *msgs.Notice)) {
	*b = Board{robot: robot, persist: func(string, *msgs.Notice) {}, byKey: map[string]msgs.Notice{}}
	for _, n := range kept {
		b.store(*n)
	}
	b.persist = persist
}

// Revision changes whenever a notice does.
func (b *Board) Revision() uint64 { return b.revision }

// Post puts up a notice, in place of any with the same key.
func (b *Board) Post(key string, value any) {
	encoded, _ := cbor.Marshal(value) // it fails only for types that are not among ours
	b.write(key, encoded)
}

// NewKey returns a key that no notice has had, given a prefix that names this robot. The time tells it from
// the keys of a board that has been lost.
func (b *Board) NewKey(prefix string, now time.Duration) string {
	return fmt.Sprintf("%s%d.%d", prefix, b.version+1, now)
}

// Unsent reports whether this robot has posted or taken down a notice since its last message.
func (b *Board) Unsent() bool { return b.unsent }

// TakeDown removes a notice, if it is up.
func (b *Board) TakeDown(key string) {
	if b.Has(key) {
		b.write(key, nil)
	}
}

func (b *Board) write(key string, value []byte) {
	b.store(msgs.Notice{Key: key, Version: b.version + 1, Robot: b.robot, Value: value})
	b.outbox = slices.Insert(slices.DeleteFunc(b.outbox, func(other string) bool { return other == key }), 0,
		key)
	b.unsent = true
	b.collectGarbage()
}

// Has reports whether a notice is up.
func (b *Board) Has(key string) bool { return len(b.byKey[key].Value) > 0 }

// Read returns the value of a notice, and whether it is up.
func Read[T any](b *Board, key string) (value T, up bool) {
	return value, b.Has(key) && decoder.Unmarshal(b.byKey[key].Value, &value) == nil
}

// Keys returns the keys of the notices that are up and start with a prefix, the oldest first.
func (b *Board) Keys(prefix string) []string {
	return b.sorted(func(n msgs.Notice) bool { return len(n.Value) > 0 && strings.HasPrefix(n.Key, prefix) })
}

func (b *Board) sorted(wanted func(msgs.Notice) bool) []string {
	keys := slices.DeleteFunc(slices.Collect(maps.Keys(b.byKey)), func(key string) bool {
		return !wanted(b.byKey[key])
	})
	slices.SortFunc(keys, func(x, y string) int {
		return cmp.Or(cmp.Compare(b.byKey[x].Version, b.byKey[y].Version), strings.Compare(x, y))
	})
	return keys
}

func (b *Board) store(n msgs.Notice) {
	if before, held := b.byKey[n.Key]; held {
		b.sum ^= checksum(before)
	}
	b.byKey[n.Key], b.sum = n, b.sum^checksum(n)
	b.version, b.revision = max(b.version, n.Version), b.revision+1
	b.persist(n.Key, &n)
}

func checksum(n msgs.Notice) uint32 {
	h := fnv.New32a()
	_, _ = h.Write(fmt.Append(nil, n.Key, "\n", n.Version, "\n", n.Robot)) // it cannot fail
	return h.Sum32()
}

// collectGarbage forgets the oldest tombstones. Every robot forgets the same ones.
func (b *Board) collectGarbage() {
	if len(b.byKey) <= maxTombstones {
		return
	}
	gone := b.sorted(func(n msgs.Notice) bool { return len(n.Value) == 0 })
	for _, key := range gone[:max(0, len(gone)-maxTombstones)] {
		b.sum ^= checksum(b.byKey[key])
		delete(b.byKey, key)
		b.persist(key, nil)
	}
}

// Attach adds to a message the board's checksum, and some of the notices that are to be sent.
func (b *Board) Attach(g *msgs.Gossip) {
	count := min(len(b.outbox), maxSent)
	for _, key := range b.outbox[:count] {
		if n, held := b.byKey[key]; held {
			g.Notices = append(g.Notices, n)
		}
	}
	g.NoticeSum, b.outbox, b.unsent = b.sum, b.outbox[count:], false
}

// Hear takes in another robot's message. If their boards still differ, all of this one is sent, the newest
// first.
func (b *Board) Hear(g *msgs.Gossip) {
	for _, n := range g.Notices {
		if own := b.byKey[n.Key]; cmp.Or(cmp.Compare(n.Version, own.Version),
			strings.Compare(n.Robot, own.Robot)) > 0 {
			b.store(n)
		}
	}
	if len(g.Notices) > 0 {
		b.collectGarbage()
	}
	if g.NoticeSum != b.sum && g.Robot != b.robot && len(b.outbox) == 0 {
		b.outbox = b.sorted(func(msgs.Notice) bool { return true })
		slices.Reverse(b.outbox)
	}
}
