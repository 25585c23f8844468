package servicebench

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"sync"

	v1 "github.com/milou-robot/milou/internal/api/v1"
)

// skillCall is the line that the simulator logs as a skill is called. It is written before the call has any
// result, and owes nothing to the journal or the history.
var skillCall = regexp.MustCompile(`the skill is called\t.*"mission": "([^"]+)"`)

// record is all that the clients, the readers and the simulator have seen. Any goroutine may use it.
type record struct {
	mu      sync.Mutex
	fates   map[string]*fate // by the mission's id
	batches [][]string
	events  map[uint64][]byte // by number, as each was first seen
	ends    map[string]bool   // the missions whose end is among those
	readers []*reader
	cut     int // requests that change something, were sent, and had no answer
	faults  map[string][]string
}

// fate is what has been seen of one mission, apart from its events.
type fate struct {
	delivery     bool
	acknowledged bool
	cancelSent   bool
	status       string   // the first result that a client was told
	calls        int      // of its skill
	answered     []string // the ids of its prompts, once for each answer that was acknowledged
}

// reader is a follower of the stream, or the receiver of a webhook.
type reader struct {
	*record
	name        string
	repeats     bool // it may be sent an event again
	first, last uint64
}

func newRecord() *record {
	return &record{
		fates: map[string]*fate{}, events: map[uint64][]byte{}, ends: map[string]bool{},
		faults: map[string][]string{},
	}
}

func (r *record) newReader(name string, repeats bool) *reader {
	r.readers = append(r.readers, &reader{record: r, name: name, repeats: repeats})
	return r.readers[len(r.readers)-1]
}

func (r *reader) see(number uint64, kind string, data []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case kind == v1.Snapshot:
		r.add(missedEvents, "%s was told to take a snapshot at %d", r.name, number)
		r.last = number
		return
	case r.last == 0:
		r.first = number
	case number > r.last+1 || number <= r.last && !r.repeats:
		r.add(missedEvents, "%s had event %d after %d", r.name, number, r.last)
	}
	r.last = max(r.last, number)

	if known, seen := r.events[number]; !seen {
		r.events[number] = bytes.Clone(data)
		if kind == v1.MissionEnded {
			r.ends[decoded[struct{ Mission struct{ ID string } }](data).Mission.ID] = true
		}
	} else if !bytes.Equal(known, data) {
		r.add(wrongEvents, "%s had %s, which had been %s", r.name, data, known)
	}
}

// add notes a fault of a kind. The lock must be held.
func (r *record) add(kind, format string, values ...any) {
	r.faults[kind] = append(r.faults[kind], fmt.Sprintf(format, values...))
}

func (r *record) fault(kind, format string, values ...any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.add(kind, format, values...)
}

// note changes a mission's fate.
func (r *record) note(id string, change func(*fate)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.fates[id] == nil {
		r.fates[id] = &fate{}
	}
	change(r.fates[id])
}

// noteStatus notes what a client has been told of a mission. A result must never change.
func (r *record) noteStatus(m v1.Mission) {
	r.note(m.ID, func(f *fate) {
		if f.status != "" && f.status != m.Status {
			r.add(wrongAnswers, "%s was %s, and then %s", m.ID, f.status, m.Status)
		} else if m.Ended() {
			f.status = m.Status
		}
	})
}

func (r *record) noteBatch(ids []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.batches = append(r.batches, ids)
}

func (r *record) noteCut(requests int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.cut += requests
}

// hearLog takes in a line of the program's log.
func (r *record) hearLog(line string) {
	if found := skillCall.FindStringSubmatch(line); found != nil {
		r.note(found[1], func(f *fate) { f.calls++ })
	}
}

// allHave reports whether every reader has come as far as an event.
func (r *record) allHave(number uint64) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return !slices.ContainsFunc(r.readers, func(each *reader) bool { return each.last < number })
}

// hasEnds reports whether the end of every acknowledged mission has come as an event.
func (r *record) hasEnds() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	for id, f := range r.fates {
		if f.acknowledged && !r.ends[id] {
			return false
		}
	}
	return true
}

// progress returns a number that changes while missions end, or the slowest reader catches up.
func (r *record) progress() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	behind := 0
	for _, each := range r.readers {
		behind = max(behind, len(r.events)-int(each.last-each.first))
	}
	return len(r.ends) - behind/100
}
