// Package bustest holds the tests that every bus must pass.
package bustest

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/msgs"
)

// Rig is a bus under test, with no nodes yet.
type Rig interface {
	// Port connects a node.
	Port(name string) bus.Port

	// Advance runs the nodes for a time.
	Advance(span time.Duration)
}

// Conform runs each test on a new bus.
func Conform(t *testing.T, newRig func(*testing.T) Rig) {
	for name, test := range map[string]func(*stage){
		"every subscriber gets every message in order":   inOrder,
		"a message arrives whole":                        whole,
		"only a latched topic remembers":                 latched,
		"a timer keeps its period":                       periodic,
		"a request waits for a server and has an answer": request,
		"goals have their own feedback and results":      goals,
		"a goal reports until it is cancelled":           cancelled,
		"a goal can be cancelled before it has a server": unserved,
	} {
		t.Run(name, func(t *testing.T) { test(&stage{T: t, Rig: newRig(t)}) })
	}
}

// stage keeps a transcript.
type stage struct {
	*testing.T
	Rig
	lines []string
}

const (
	beat     = 20 * time.Millisecond
	settling = 500 * time.Millisecond // for discovery, and for what should not come
	patience = 20 * time.Second
)

func (s *stage) note(line string) { s.lines = append(s.lines, line) }

func (s *stage) until(done func() bool) {
	for waited := time.Duration(0); waited < patience && !done(); waited += beat {
		s.Advance(beat)
	}
}

// expect runs until the transcript is long enough, checks it, and clears it.
func (s *stage) expect(want ...string) {
	s.Helper()
	s.until(func() bool { return len(s.lines) >= len(want) })
	s.Advance(settling)
	if diff := cmp.Diff(want, s.lines); diff != "" {
		s.Error(diff)
	}
	s.lines = nil
}

func text(name string, delivery bus.Delivery) bus.Topic[msgs.String] {
	return bus.Topic[msgs.String]{Name: name, Type: "std_msgs/msg/String", Delivery: delivery}
}

func (s *stage) noteText(message msgs.String) { s.note(message.Data) }
