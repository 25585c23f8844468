// Package ledger is where a mission becomes durable. It batches changes into writes to the journal, and
// holds back every acknowledgement, result, message to the team and call of a skill until the changes
// before it have been written. It also defines the journal's entries. It does no I/O itself.
package ledger

import (
	"time"

	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/team"
)

// retryPause is how long to wait after a write has failed.
const retryPause = time.Second

// Journal keeps entries across restarts.
type Journal interface {
	// Write makes changes durable, all or none. It calls done later, as the bus calls a node.
	// A nil value deletes an entry.
	Write(changes map[string][]byte, done func(error))
}

// Ledger is the write-ahead buffer of a journal. With no Journal, it stores nothing and holds nothing back.
type Ledger struct {
	Journal Journal
	Now     func() time.Duration

	// Head returns the entry that goes with every write.
	Head func() Head

	// OnFailure is called when a write has failed. The write is tried again later.
	OnFailure func(error)

	entries map[string]any // the values for the next write; nil deletes
	held    []func()       // run once the next write is durable
	writing bool

	fault   error // the error of the last write
	retryAt time.Duration
}

// PutGoal stores the goal of a new mission.
func (l *Ledger) PutGoal(goal *msgs.MissionGoal) { l.put(goalKey+goal.ID, goal) }

// PutState stores a mission's state, as that will be when the next write starts.
func (l *Ledger) PutState(id string, state *MissionState) { l.put(stateKey+id, state) }

// DeleteMission removes a mission's goal and state.
func (l *Ledger) DeleteMission(id string) {
	l.put(goalKey+id, nil)
	l.put(stateKey+id, nil)
}

// PutPast stores the result of a mission that has ended.
func (l *Ledger) PutPast(id string, past *Past) { l.put(pastKey+id, past) }

// DeletePast removes the result of a mission that has ended.
func (l *Ledger) DeletePast(id string) { l.put(pastKey+id, nil) }

// PutTeam stores an entry of the team's table. Nil removes the entry.
func (l *Ledger) PutTeam(id string, kept *team.Kept) {
	if kept == nil {
		l.put(teamKey+id, nil)
	} else {
		l.put(teamKey+id, kept)
	}
}

// PutNotice stores a notice of the noticeboard. Nil removes it.
func (l *Ledger) PutNotice(key string, notice *msgs.Notice) {
	if notice == nil {
		l.put(noticeKey+key, nil)
	} else {
		l.put(noticeKey+key, notice)
	}
}

// PutHead asks for a write because the head has changed.
func (l *Ledger) PutHead() { l.put(headKey, nil) }

func (l *Ledger) put(key string, value any) {
	if l.Journal == nil {
		return
	}
	if l.entries == nil {
		l.entries = map[string]any{}
	}
	l.entries[key] = value
}

// After runs a function once every change so far is durable. Functions run in the order of the calls.
func (l *Ledger) After(do func()) {
	if l.writing || len(l.entries) > 0 || len(l.held) > 0 {
		l.held = append(l.held, do)
	} else {
		do()
	}
}

// Fault returns the error of the last write, or nil.
func (l *Ledger) Fault() error { return l.fault }

// Flush starts a write of the changes so far, unless a write is under way or has only just failed. The
// deliberator's flushingPort, in port.go, calls it after every message and cycle.
func (l *Ledger) Flush() {
	if l.writing || len(l.entries) == 0 || l.fault != nil && l.Now() < l.retryAt {
		return
	}

	entries, held := l.entries, l.held
	changes := map[string][]byte{}
	for key, value := range entries {
		changes[key] = encode(value)
	}
	changes[headKey] = encode(l.Head())
	l.entries, l.held, l.writing = nil, nil, true

	l.Journal.Write(changes, func(err error) {
		l.writing, l.fault = false, err
		if err != nil {
			l.requeue(entries, held)
			l.OnFailure(err)
			return
		}

		if len(l.entries) == 0 { // what was held during the write waited for nothing else
			held, l.held = append(held, l.held...), nil
		}
		for _, do := range held {
			do()
		}
		l.Flush()
	})
}

// requeue keeps a failed write for another try, under any newer changes.
func (l *Ledger) requeue(entries map[string]any, held []func()) {
	l.retryAt = l.Now() + retryPause
	l.held = append(held, l.held...)
	for key, value := range entries {
		if _, newer := l.entries[key]; !newer {
			l.put(key, value)
		}
	}
}
