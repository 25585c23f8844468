package deliberator

import (
	"crypto/sha256"
	"time"

	"github.com/fxamacker/cbor/v2"
	"go.uber.org/zap"

	"github.com/milou-robot/milou/msgs"
)

// Journal keeps entries across restarts.
type Journal interface {
	// Write makes changes durable, all or none, and calls done later as a bus
	// would. A nil value deletes an entry.
	Write(changes map[string][]byte, done func(error))
}

// The keys of the journal's entries. All but the first go on with a mission's id.
const (
	headKey     = "head"
	goalKey     = "goal/"
	standingKey = "standing/"
	pastKey     = "past/"
	teamKey     = "team/"
)

// head is the entry that is about the deliberator as a whole. It goes with every write.
type head struct {
	Site   string        `cbor:"Site"`
	Clock  time.Duration `cbor:"Clock"`
	Gain   time.Duration `cbor:"Gain"` // the bus's clock, and how far the deliberator's is ahead
	Docked bool          `cbor:"Docked"`
}

// rewrite is how long to wait after a write has failed.
const rewrite = time.Second

// ledger holds back all that the world is told, and every call of a skill, until
// what it rests on is durable.
type ledger struct {
	journal Journal // nil if there is none

	entries map[string]any // to be written; nil deletes
	held    []func()       // until then
	writing bool

	fault   error // of the last write
	retryAt time.Duration
}

func (l *ledger) put(key string, value any) {
	if l.journal == nil {
		return
	}
	if l.entries == nil {
		l.entries = map[string]any{}
	}
	l.entries[key] = value
}

// open starts a mission's entries.
func (l *ledger) open(m *mission) {
	l.put(goalKey+m.id, &m.goal)
	l.note(m)
}

// note has a mission's standing written as it will be at the next write.
func (l *ledger) note(m *mission) {
	if !m.chore && !m.ended {
		l.put(standingKey+m.id, &m.standing)
	}
}

// after does something once all that has been noted is durable.
func (l *ledger) after(do func()) {
	if l.writing || len(l.entries) > 0 || len(l.held) > 0 {
		l.held = append(l.held, do)
	} else {
		do()
	}
}

func encode(value any) []byte {
	if value == nil {
		return nil
	}
	encoded, _ := cbor.Marshal(value) // it fails only for types that are not among ours
	return encoded
}

// flush starts a write, unless one is under way. It ends each of the bus's calls.
func (d *Node) flush() {
	l := &d.ledger
	if l.writing || len(l.entries) == 0 || l.fault != nil && d.clock.now() < l.retryAt {
		return
	}

	entries, held := l.entries, l.held
	changes := map[string][]byte{}
	for key, value := range entries {
		changes[key] = encode(value)
	}
	changes[headKey] = encode(head{d.SiteName, d.clock.last, d.clock.ahead, d.power.docked})
	l.entries, l.held, l.writing = nil, nil, true

	l.journal.Write(changes, func(err error) {
		if l.writing, l.fault = false, err; err != nil {
			d.writeFailed(entries, held)
			return
		}

		if len(l.entries) == 0 {
			held, l.held = append(held, l.held...), nil
		}
		for _, do := range held {
			do()
		}
		d.flush()
	})
}

// writeFailed keeps what was to be written for another try. It stops the robot,
// and rejects the missions that have not been acknowledged.
func (d *Node) writeFailed(entries map[string]any, held []func()) {
	l := &d.ledger
	d.port.Log().Error("the journal cannot be written", zap.Error(l.fault))
	l.retryAt, l.held = d.clock.now()+rewrite, append(held, l.held...)
	for key, value := range entries {
		if _, newer := l.entries[key]; !newer {
			l.put(key, value)
		}
	}

	result := msgs.MissionResult{
		Status: msgs.MissionRejected, Reason: "it cannot be made durable: " + l.fault.Error(),
	}
	for _, m := range d.desires {
		if !m.acknowledged && !m.ended {
			followers := m.followers
			m.followers = nil
			d.end(m, result.Status, result.Reason)
			for _, f := range followers {
				f.finish(result)
			}
		}
	}

	if i := d.intention; i != nil && i.phase == driving {
		d.drop()
	}
	d.remind("the journal can be written again")
}

// fingerprint is the same for two goals that are one mission.
func fingerprint(goal msgs.MissionGoal) (sum [8]byte) {
	essence := []any{goal.Name, goal.Every, goal.Times}
	for _, node := range goal.Task {
		essence = append(essence, node.Kind, node.Parent, node.Place.Name, node.Place.X, node.Place.Y,
			node.Wait, node.Skill, node.Arguments)
	}
	for _, literal := range goal.Goals {
		essence = append(essence, literal)
	}
	whole := sha256.Sum256(encode(essence))
	return [8]byte(whole[:])
}
