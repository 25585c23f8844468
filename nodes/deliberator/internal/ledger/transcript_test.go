package ledger

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/milou-robot/milou/internal/transcript"
	"github.com/milou-robot/milou/msgs"
)

// TestTranscripts plays the scripts in testdata. The methods of script describe the commands.
func TestTranscripts(t *testing.T) {
	transcript.Run(t, "testdata", func(*testing.T) transcript.Commands {
		s := &script{disk: map[string][]byte{}}
		s.ledger = Ledger{
			Journal: s, Now: func() time.Duration { return s.now },
			Head:      func() Head { return Head{Site: "street"} },
			OnFailure: func(err error) { s.print("failure: " + err.Error()) },
		}
		return transcript.Commands{
			"put": s.put, "end": s.end, "after": s.after, "flush": s.flush, "written": s.written, "read": s.read,
			"damage": s.damage, "no-journal": s.dropJournal,
		}
	})
}

// script is a ledger, and a journal whose writes end when the script says.
type script struct {
	ledger Ledger
	now    time.Duration
	disk   map[string][]byte
	finish func(error) // ends the write that is under way
	output string
}

func (s *script) print(line string) { s.output += line + "\n" }

func (s *script) takeOutput() string {
	output := s.output
	s.output = ""
	return output
}

// Write implements Journal. It lists the keys, with a minus sign before each that is deleted.
func (s *script) Write(changes map[string][]byte, done func(error)) {
	line := "write"
	for _, key := range slices.Sorted(maps.Keys(changes)) {
		if changes[key] == nil {
			key = "-" + key
		}
		line += " " + key
	}
	s.print(line)

	s.finish = func(err error) {
		if err == nil {
			maps.Copy(s.disk, changes)
			maps.DeleteFunc(s.disk, func(_ string, value []byte) bool { return value == nil })
		}
		done(err)
	}
}

// put stores the goal and the state of the mission with an id, an order of arrival and an importance.
func (s *script) put(step transcript.Step) string {
	id := step.Text("id")
	s.ledger.PutGoal(&msgs.MissionGoal{ID: id})
	s.ledger.PutState(id, &MissionState{
		Order: uint64(step.Number("order", 0)), Importance: step.Number("importance", 0),
	})
	return ""
}

// end replaces a mission by its result.
func (s *script) end(step transcript.Step) string {
	s.ledger.DeleteMission(step.Text("id"))
	s.ledger.PutPast(step.Text("id"), &Past{})
	return ""
}

// after has a text printed once all changes so far are durable.
func (s *script) after(step transcript.Step) string {
	text := step.Text("say")
	s.ledger.After(func() { s.print(text) })
	return s.takeOutput()
}

// flush moves the clock on by the argument after, and then flushes.
func (s *script) flush(step transcript.Step) string {
	s.now += step.Duration("after", 0)
	s.ledger.Flush()
	return s.takeOutput()
}

// written ends the write that is under way, with any error that is given.
func (s *script) written(step transcript.Step) string {
	var err error
	if step.Has("error") {
		err = errors.New(step.Text("error"))
	}
	s.finish(err)
	if fault := s.ledger.Fault(); fault != nil {
		s.print("fault: " + fault.Error())
	}
	return s.takeOutput()
}

// read lists what a restart would find.
func (s *script) read(transcript.Step) string {
	saved, err := Read(s.disk)
	if err != nil {
		return err.Error()
	}
	s.print("site " + saved.Head.Site)
	for _, goal := range saved.Pending() {
		s.print(fmt.Sprintf("pending %s, importance %g", goal.ID, saved.States[goal.ID].Importance))
	}
	for _, id := range slices.Sorted(maps.Keys(saved.Pasts)) {
		s.print("ended " + id)
	}
	return s.takeOutput()
}

// damage sets an entry on the disk to a byte that starts no CBOR value, or with the flag delete, deletes it.
func (s *script) damage(step transcript.Step) string {
	s.disk[step.Text("key")] = []byte{0xff}
	if step.Has("delete") {
		delete(s.disk, step.Text("key"))
	}
	return ""
}

// dropJournal leaves the ledger with no journal.
func (s *script) dropJournal(transcript.Step) string {
	s.ledger.Journal = nil
	return ""
}
