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
	for name, test := range map[string]func(*fixture){
		"every subscriber gets every message in order":   inOrder,
		"a message arrives whole":                        whole,
		"only a latched topic remembers":                 latched,
		"a timer keeps its period":                       periodic,
		"a request waits for a server and has an answer": request,
		"goals have their own feedback and results":      goals,
		"a goal reports until it is cancelled":           cancelled,
		"a goal can be cancelled before it has a server": unserved,
	} {
		t.Run(name, func(t *testing.T) { test(&fixture{T: t, Rig: newRig(t)}) })
	}
}

// fixture is one test's bus, with a transcript of what its nodes have seen.
type fixture struct {
	*testing.T
	Rig
	lines []string
}

const (
	pollPeriod = 20 * time.Millisecond  // how often a condition is checked
	settleTime = 500 * time.Millisecond // time for discovery, and for any unwanted message to arrive
	timeout    = 20 * time.Second
)

func (s *fixture) note(line string) { s.lines = append(s.lines, line) }

func (s *fixture) until(done func() bool) {
	for waited := time.Duration(0); waited < timeout && !done(); waited += pollPeriod {
		s.Advance(pollPeriod)
	}
}

// expect runs until the transcript is long enough, checks it, and clears it.
func (s *fixture) expect(want ...string) {
	s.Helper()
	s.until(func() bool { return len(s.lines) >= len(want) })
	s.Advance(settleTime)
	if diff := cmp.Diff(want, s.lines); diff != "" {
		s.Error(diff)
	}
	s.lines = nil
}

func stringTopic(name string, delivery bus.Delivery) bus.Topic[msgs.String] {
	return bus.Topic[msgs.String]{Name: name, Type: "std_msgs/msg/String", Delivery: delivery}
}

func (s *fixture) noteText(message msgs.String) { s.note(message.Data) }
