package robots

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	v1 "github.com/milou-robot/milou/internal/api/v1"
	"github.com/milou-robot/milou/msgs"
)

// Learning is what the robots have learned of one floor, taken together.
type Learning struct {
	v1.Learned
	Changes msgs.MapChanges
}

// learned keeps a robot's latest changes to each floor.
type learned struct {
	floors atomic.Pointer[map[string]*msgs.MapChanges] // never changed in place
}

func (l *learned) all() map[string]*msgs.MapChanges {
	return *cmp.Or(l.floors.Load(), &map[string]*msgs.MapChanges{})
}

func (l *learned) take(message msgs.MapChanges) {
	floors := maps.Clone(l.all())
	floors[message.Floor] = &message
	l.floors.Store(&floors)
}

// merger keeps each floor's last Learning, since pages ask for it far more often than it changes.
type merger struct {
	sync.Mutex
	floors map[string]*merged
}

type merged struct {
	Learning
	parts []*msgs.MapChanges
}

// Learned returns the changes to each floor that has any. digests has that of the present map of each floor.
func (w *Watch) Learned(digests map[string]string) (all []Learning) {
	w.merger.Lock()
	defer w.merger.Unlock()
	before := w.merger.floors
	w.merger.floors = map[string]*merged{}

	for _, floor := range slices.Sorted(maps.Keys(digests)) {
		var names []string
		var parts []*msgs.MapChanges
		for _, r := range *cmp.Or(w.shared.Load(), new([]*robot)) {
			if c := r.learned.all()[floor]; c != nil && c.MapDigest == digests[floor] &&
				len(c.Gone)+len(c.Added) > 0 {
				names, parts = append(names, r.name), append(parts, c)
			}
		}
		if parts == nil {
			continue
		}
		m := before[floor]
		if m == nil || !slices.Equal(m.parts, parts) {
			m = &merged{merge(names, parts), parts}
		}
		w.merger.floors[floor], all = m, append(all, m.Learning)
	}
	return all
}

// merge joins some robots' changes to one map. They cannot disagree, since a cell can be gone only where the
// map has something, and added only where it has not.
func merge(robots []string, parts []*msgs.MapChanges) Learning {
	c := *parts[0]
	c.Gone = union(parts, func(part *msgs.MapChanges) []int32 { return part.Gone })
	c.Added = union(parts, func(part *msgs.MapChanges) []int32 { return part.Added })

	hash := sha256.New()
	for _, value := range []any{[]byte(c.MapDigest), c.Gone, int32(len(c.Gone)), c.Added} {
		_ = binary.Write(hash, binary.LittleEndian, value) // a hash cannot fail
	}
	area := func(cells []int32) float64 { return round(float64(len(cells)/2) * c.CellSize * c.CellSize) }
	return Learning{v1.Learned{
		ID: hex.EncodeToString(hash.Sum(nil)[:8]), Robots: robots, Floor: c.Floor,
		Gone: area(c.Gone), Added: area(c.Added),
	}, c}
}

// union returns the cells that any part lists, each once.
func union(parts []*msgs.MapChanges, cellsOf func(*msgs.MapChanges) []int32) []int32 {
	var cells [][]int32
	for _, part := range parts {
		indices := cellsOf(part)
		cells = slices.AppendSeq(cells, slices.Chunk(indices[:len(indices)&^1], 2))
	}
	slices.SortFunc(cells, slices.Compare)
	return slices.Concat(slices.CompactFunc(cells, slices.Equal)...)
}
