package building_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/building"
)

const (
	openGate   = `open {"which":"gate"}`
	callGround = `call {"to":"main to ground for $1"}`
	callUpper  = `call {"to":"main to upper for $1"}`
)

// skilled is the node with skills that end when the test says so.
type skilled struct {
	*rig
	log  []string
	done func(error)
}

func newSkilled(t *testing.T, gate, lift string) *skilled {
	t.Helper()
	s := &skilled{}
	call := func(skill, arguments string, done func(error)) func() {
		if s.done != nil {
			t.Fatalf("%s is called while another skill runs", skill)
		}
		s.log, s.done = append(s.log, strings.TrimSpace(skill+" "+arguments)), done
		return func() { s.log = append(s.log, "cancel") }
	}
	s.rig = newRig(t, gate, "true", lift, building.Config{Call: call})
	return s
}

// expect checks what has been called and cancelled since it was last asked.
func (s *skilled) expect(want ...string) {
	s.Helper()
	if !slices.Equal(s.log, want) {
		s.Fatalf("at %v the calls are %q, want %q", s.bus.Now(), s.log, want)
	}
	s.log = nil
}

func (s *skilled) finish(err error) {
	done := s.done
	s.done = nil
	done(err)
	s.wait(second / 5)
}

func TestASkillOpensADoorOnceAndClosesItBehindTheLastRobot(t *testing.T) {
	s := newSkilled(t, "{open: open, close: close}", "")
	s.ask("fred", "gate", "")
	s.ask("wilma", "gate", "")
	s.finish(nil)
	s.release("fred", "gate")
	s.wait(2 * msgs.AccessLease)
	s.expect(openGate)

	s.fallSilent("wilma", "gate")
	s.wait(msgs.AccessLease + second)
	s.expect("close")
	if !s.node.Busy() {
		t.Error("not busy while the door closes")
	}
	s.finish(nil)
	s.wait(2 * msgs.AccessLease)
	s.expect()
	if s.states > 0 || s.node.Busy() {
		t.Error("busy, or reporting on a lift that another program works")
	}
}

func TestAClosingDoorIsOpenedAgain(t *testing.T) {
	s := newSkilled(t, "{open: open, close: close}", "")
	s.ask("fred", "gate", "")
	s.release("fred", "gate")
	s.finish(nil)
	s.ask("wilma", "gate", "")
	s.expect(openGate, "close", "cancel")
	s.finish(errors.New("cancelled"))
	s.expect(openGate)
	s.expectFault("")
}

func TestADoorThatShutsByItselfIsKeptOpen(t *testing.T) {
	s := newSkilled(t, "{open: open}", "")
	s.ask("fred", "gate", "")
	s.finish(nil)
	s.wait(2 * second)
	s.finish(nil)
	s.release("fred", "gate")
	s.wait(2 * msgs.AccessLease)
	s.expect(openGate, openGate)
}

func TestALiftIsOpenOnlyOnceItsSkillHasReturned(t *testing.T) {
	s := newSkilled(t, "true", "{call: call, release: release}")
	s.ask("fred", "main", "ground")
	s.ask("wilma", "main", "upper")
	s.expectLift("", false, "fred", working)
	s.finish(nil)
	s.release("stranger", "main")
	s.expectLift("ground", true, "fred", working)

	s.ask("fred", "main", "upper")
	s.expectLift("ground", false, "fred", working)
	s.finish(nil)
	s.expectLift("upper", true, "fred", working)

	s.release("fred", "main")
	s.expectLift("upper", false, "wilma", working)
	s.finish(nil)
	s.finish(nil)
	s.expectLift("upper", true, "wilma", working)
	s.expect(callGround, callUpper, "release", callUpper)
}

func TestACallThatIsNoLongerWantedIsCancelledAndNotBelieved(t *testing.T) {
	s := newSkilled(t, "true", "{call: {ground: down, upper: call}, release: release}")
	s.ask("fred", "main", "upper")
	s.ask("fred", "main", "ground")
	s.finish(nil)
	s.expectLift("", false, "fred", working)
	s.release("fred", "main")
	s.finish(nil)
	s.expect(callUpper, "cancel", "down", "cancel", "release")
}

func TestALiftWhoseSkillFailsIsOfflineForAWhile(t *testing.T) {
	s := newSkilled(t, "true", "{call: call}")
	s.ask("fred", "main", "ground")
	s.finish(errors.New("no answer"))
	s.expectLift("", false, "fred", working)
	s.wait(second)
	s.finish(errors.New("no answer"))
	s.expectLift("", false, "", msgs.ServiceOffline)
	s.expectFault("lift main: skill call failed: no answer")
	s.expect(callGround, callGround)

	s.wait(10 * second)
	s.finish(nil)
	s.expectLift("ground", true, "fred", working)
	s.expectFault("")
}

func TestASkillThatHangsIsCancelled(t *testing.T) {
	s := newSkilled(t, "true", "{call: call}")
	s.ask("fred", "main", "ground")
	s.wait(21 * second)
	s.expect(callGround, "cancel")
	s.expectLift("", false, "", msgs.ServiceOffline)
	s.expectFault("has run out of time")
	if s.node.Busy() {
		t.Error("a skill that hangs keeps a run from ending")
	}
	s.finish(nil)
	s.expectLift("", false, "fred", working)
}

func TestWhatMayHaveBeenLeftClaimedIsReleasedALeaseAfterTheStart(t *testing.T) {
	for _, c := range []struct{ gate, lift, want string }{
		{"{open: open, close: close}", "", "close"},
		{"true", "{call: call, release: release}", "release"},
	} {
		s := newSkilled(t, c.gate, c.lift)
		s.wait(msgs.AccessLease - second)
		s.expect()
		s.wait(2 * second)
		s.finish(errors.New("busy"))
		if s.lift.Service == msgs.ServiceOffline {
			t.Error("a failed release has put the lift out of service")
		}
		s.wait(10 * second)
		s.finish(nil)
		s.wait(2 * msgs.AccessLease)
		s.expect(c.want, c.want)
	}
}
