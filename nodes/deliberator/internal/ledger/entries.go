package ledger

import (
	"crypto/sha256"
	"time"

	"github.com/fxamacker/cbor/v2"

	"github.com/milou-robot/milou/msgs"
)

// The keys of the journal's entries, in format version 1. All but the head's go on with a mission's id.
// Values are CBOR. Keys and cbor tags never change, since every release must read them.
const (
	headKey  = "head"
	goalKey  = "goal/"
	stateKey = "standing/"
	pastKey  = "past/"
	teamKey  = "team/"
)

// Head is the entry about the deliberator as a whole.
type Head struct {
	Site   string        `cbor:"Site"`
	Clock  time.Duration `cbor:"Clock"` // the bus's clock
	Ahead  time.Duration `cbor:"Gain"`  // how far the deliberator's clock is ahead of the bus's
	Docked bool          `cbor:"Docked"`
}

// MissionState is all of a pending mission that changes, and must outlast a restart. Its times are on the
// deliberator's clock.
type MissionState struct {
	Order      uint64        `cbor:"Order"`    // rises with each mission that arrives
	Released   time.Duration `cbor:"Released"` // the release of the first round
	Due        time.Duration `cbor:"Due"`      // the deadline of the present round
	Importance float64       `cbor:"Importance"`

	Progress msgs.Progress `cbor:"Progress"`

	// Served holds, by node, the time spent on each wait or service that has begun and is not over.
	Served map[int]time.Duration `cbor:"Served"`

	// Quality is the lowest quality of any step so far.
	Quality float64 `cbor:"Quality"`

	// Needs and ComesAfter hold the ids of missions.
	Needs      []string `cbor:"Needs"`
	ComesAfter []string `cbor:"ComesAfter"`

	// Withdrawn is set if the mission is to end as soon as it has delivered its load.
	Withdrawn bool `cbor:"Withdrawn"`

	// Tardy is set if a step of this round was begun after its window closed.
	Tardy bool `cbor:"Tardy"`
}

// Past is a mission that has ended.
type Past struct {
	Order       uint64             `cbor:"Order"` // rises with each mission that ends
	Name        string             `cbor:"Name"`
	Fingerprint [8]byte            `cbor:"Print"`
	Result      msgs.MissionResult `cbor:"Result"`
}

// Fingerprint returns a hash that is the same for two goals that are one mission. It is stored, so it must
// not change.
func Fingerprint(goal msgs.MissionGoal) [8]byte {
	essence := []any{goal.Name, goal.Every, goal.Times}
	for _, node := range goal.Task {
		essence = append(essence, node.Kind, node.Parent, node.Place.Name, node.Place.X, node.Place.Y,
			node.Wait, node.Skill, node.Arguments)
		if node.Via || node.Optional {
			essence = append(essence, node.Via, node.Optional)
		}
	}
	for _, literal := range goal.Goals {
		essence = append(essence, literal)
	}
	whole := sha256.Sum256(encode(essence))
	return [8]byte(whole[:])
}

func encode(value any) []byte {
	if value == nil {
		return nil
	}
	encoded, _ := cbor.Marshal(value) // it fails only for types that are not among ours
	return encoded
}
