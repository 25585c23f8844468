package tracker

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"
	"time"

	v1 "github.com/milou-robot/milou/internal/api/v1"
	"github.com/milou-robot/milou/internal/files/atomicfile"
	"github.com/milou-robot/milou/internal/store/eventlog"
	"github.com/milou-robot/milou/msgs"
)

const (
	// maxEnded is how many ended missions are known by their ids. It is more than a robot remembers, so that a
	// robot never tells of one that has been forgotten here.
	maxEnded = 25_000

	checkpointFile = "checkpoint.json"
)

// entry is one mission. Its tags are those of the checkpoint.
type entry struct {
	ID     string `json:"id"`
	Status string `json:"status"`

	// First and Last are the numbers of its first and latest events. A mission from before the history has no
	// events: its First only gives its order, and its Last is 0.
	First uint64 `json:"first"`
	Last  uint64 `json:"last"`

	// Mission is never changed in place. It is nil once the mission has ended and its latest event is on the
	// disk.
	Mission *v1.Mission `json:"mission,omitempty"`

	heardAt time.Time // when a robot last told of it, by the wall clock
}

func (e *entry) pending() bool { return e.Mission != nil && !e.Mission.Ended() }

// state is what the events so far add up to.
type state struct {
	Number  uint64             `json:"number"` // of the last event
	Entries []*entry           `json:"entries"`
	Mode    string             `json:"mode"`
	Closed  map[string]bool    `json:"closed"`
	Paused  map[string]bool    `json:"paused"`
	Stopped map[string]bool    `json:"stopped"`
	Loads   map[string]v1.Load `json:"loads"`

	saved     uint64 // the Number of the checkpoint that it was restored from
	byID      map[string]*entry
	open      map[string]*entry // those that are pending
	unwritten []*entry          // those that have ended, and still hold their Mission

	// interrupted has, by mission, the id of a prompt that was open when the service last ended.
	interrupted map[string]string
}

func newState() *state {
	return &state{
		Mode: msgs.ModeWork, Closed: map[string]bool{}, Paused: map[string]bool{}, Stopped: map[string]bool{},
		Loads: map[string]v1.Load{}, byID: map[string]*entry{}, open: map[string]*entry{},
	}
}

// apply takes in an event that has its number.
func (s *state) apply(event *v1.Event) {
	s.Number = event.Number
	if event.Mission != nil {
		s.put(event.Mission, event.Number, event.Type == v1.MissionOrdered)
	}

	mark := func(set map[string]bool, name string, in bool) {
		if in {
			set[name] = true
		} else {
			delete(set, name)
		}
	}
	switch event.Type {
	case v1.PromptAsked, v1.PromptAnswered, v1.MissionRound, v1.MissionEnded:
		delete(s.interrupted, event.Mission.ID)
	case v1.ModeChanged:
		s.Mode = event.Text
	case v1.ClosureBegan, v1.ClosureEnded:
		mark(s.Closed, event.Place, event.Type == v1.ClosureBegan)
	case v1.RobotPaused, v1.RobotResumed:
		mark(s.Paused, event.Robot, event.Type == v1.RobotPaused)
	case v1.RobotStopped, v1.RobotReleased:
		mark(s.Stopped, event.Robot, event.Type == v1.RobotStopped)
	case v1.LoadOn, v1.LoadStranded:
		s.Loads[event.Load.ID] = *event.Load
	case v1.LoadOff, v1.LoadCleared:
		delete(s.Loads, event.Load.ID)
	}
}

// put stores a mission as an event has it.
func (s *state) put(m *v1.Mission, number uint64, isNew bool) {
	e := s.byID[m.ID]
	if e != nil && isNew { // the robots had forgotten the id, and it has been used again
		s.Entries = slices.DeleteFunc(s.Entries, func(other *entry) bool { return other == e })
	}
	if e == nil || isNew {
		e = &entry{ID: m.ID, First: number}
		s.byID[m.ID], s.Entries = e, append(s.Entries, e)
	}
	if m.Task == nil && e.Mission != nil && e.Mission.Task != nil {
		whole := *m
		whole.Task, m = e.Mission.Task, &whole
	}

	e.Mission, e.Status, e.Last = m, m.Status, number
	s.open[m.ID] = e
	if m.Ended() {
		delete(s.open, m.ID)
		s.unwritten = append(s.unwritten, e)
	}
}

// adopt stores a mission that had ended before the history began.
func (s *state) adopt(m *v1.Mission) {
	at := slices.IndexFunc(s.Entries, func(e *entry) bool { return e.Last > 0 })
	if at < 0 {
		at = len(s.Entries)
	}
	e := &entry{ID: m.ID, Status: m.Status, First: uint64(at + 1), Mission: m}
	s.byID[m.ID], s.Entries = e, slices.Insert(s.Entries, at, e)
}

// settle frees the missions whose last events are on the disk, and forgets those that ended longest ago.
func (s *state) settle(written uint64) {
	const batch = 500

	s.unwritten = slices.DeleteFunc(s.unwritten, func(e *entry) bool {
		if e.Last <= written && !e.pending() {
			e.Mission = nil
		}
		return e.Last <= written
	})
	if len(s.Entries)-len(s.open) < maxEnded+batch {
		return
	}

	ended := slices.DeleteFunc(slices.Clone(s.Entries), (*entry).pending)
	slices.SortStableFunc(ended, func(a, b *entry) int { return cmp.Compare(a.Last, b.Last) })
	for _, e := range ended[:len(ended)-maxEnded] {
		delete(s.byID, e.ID)
	}
	s.Entries = slices.DeleteFunc(s.Entries, func(e *entry) bool { return s.byID[e.ID] != e })
}

// copy returns a state for a checkpoint, which shares nothing that changes.
func (s *state) copy() *state {
	c := &state{
		Number: s.Number, Mode: s.Mode, Closed: maps.Clone(s.Closed), Paused: maps.Clone(s.Paused),
		Stopped: maps.Clone(s.Stopped), Loads: maps.Clone(s.Loads), Entries: make([]*entry, len(s.Entries)),
	}
	for i, e := range s.Entries {
		c.Entries[i] = new(*e)
		if !e.pending() && e.Last > 0 {
			c.Entries[i].Mission = nil
		}
	}
	return c
}

// save writes a checkpoint, so that the next start need not read the events up to it.
func (s *state) save(log *eventlog.Log) error {
	path := log.Path(checkpointFile)
	if path == "" {
		return nil
	}
	encoded, err := json.Marshal(s)
	if err != nil {
		return err
	}
	return atomicfile.Write(path, encoded)
}

// noteInterrupted notes the prompts that are open, at the start of the service.
func (s *state) noteInterrupted() {
	s.interrupted = map[string]string{}
	for id, e := range s.open {
		if e.Mission.Prompt != nil {
			s.interrupted[id] = e.Mission.Prompt.ID
		}
	}
}

// restore returns the state that a log adds up to. found is false if it has no checkpoint to start from.
func restore(log *eventlog.Log) (s *state, found bool, _ error) {
	s = newState()
	encoded, err := os.ReadFile(log.Path(checkpointFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, false, err
	}
	found = json.Unmarshal(encoded, s) == nil && s.Number <= log.Last() && !slices.Contains(s.Entries, nil)
	if !found { // the events hold all that it did
		s = newState()
	}
	s.saved = s.Number
	for _, e := range s.Entries {
		s.byID[e.ID] = e
		if e.pending() {
			s.open[e.ID] = e
		}
	}

	for after := s.Number; ; {
		entries, _, err := log.Read(after, readBatch)
		if err != nil || len(entries) == 0 {
			return s, found, err
		}
		for _, stored := range entries {
			var event v1.Event
			if json.Unmarshal(stored.JSON, &event) == nil {
				s.apply(&event)
			}
			after = stored.Number
		}
		s.settle(after)
	}
}
