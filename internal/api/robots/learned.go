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

// Learning is what one robot has learned of one floor.
type Learning struct {
	v1.Learned
	Changes msgs.MapChanges
}

// learned keeps a robot's latest changes to each floor.
type learned struct {
	floors atomic.Pointer[map[string]*changes] // never changed in place
}

type changes struct {
	msgs.MapChanges
	hash func() string
}

func (l *learned) all() map[string]*changes { return *cmp.Or(l.floors.Load(), &map[string]*changes{}) }

func (l *learned) take(message msgs.MapChanges) {
	floors := maps.Clone(l.all())
	floors[message.Floor] = &changes{message, sync.OnceValue(func() string {
		hash := sha256.New()
		for _, part := range []any{[]byte(message.MapDigest), message.Gone, int32(len(message.Gone)),
			message.Added} {
			_ = binary.Write(hash, binary.LittleEndian, part) // a hash cannot fail
		}
		return hex.EncodeToString(hash.Sum(nil)[:8])
	})}
	l.floors.Store(&floors)
}

// Learned returns the changes that the robots know of. digests has that of the present map of each floor.
func (w *Watch) Learned(digests map[string]string) (all []Learning) {
	for _, r := range *cmp.Or(w.shared.Load(), new([]*robot)) {
		floors := r.learned.all()
		for _, floor := range slices.Sorted(maps.Keys(floors)) {
			c := floors[floor]
			if c.MapDigest != digests[floor] || len(c.Gone)+len(c.Added) == 0 {
				continue
			}
			area := func(cells []int32) float64 { return round(float64(len(cells)/2) * c.CellSize * c.CellSize) }
			all = append(all, Learning{v1.Learned{
				ID: c.hash(), Robot: r.name, Floor: floor, Gone: area(c.Gone), Added: area(c.Added),
			}, c.MapChanges})
		}
	}
	return all
}
