package deliberator_test

import (
	"errors"
	"maps"
	"math"
	"testing"
	"time"

	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator"
)

// notebook is a journal whose writes end when the test says.
type notebook struct {
	entries map[string][]byte
	pending func(error)
}

func (n *notebook) Write(changes map[string][]byte, done func(error)) {
	n.pending = func(err error) {
		if n.pending = nil; err == nil {
			maps.Copy(n.entries, changes)
			maps.DeleteFunc(n.entries, func(_ string, value []byte) bool { return value == nil })
		}
		done(err)
	}
}

// keep has each write from now on succeed within a cycle.
func (n *notebook) keep(s *stage) {
	s.Port("journal").Every(msgs.Cycle/5, func() {
		if n.pending != nil {
			n.pending(nil)
		}
	})
}

func (n *notebook) stage(t *testing.T, missions ...string) *stage {
	t.Helper()
	saved, err := deliberator.Read(n.entries)
	if err != nil {
		t.Fatal(err)
	}
	n.pending = nil
	return newStageWith(t, deliberator.Config{Journal: n, Saved: saved}, missions...)
}

func newNotebook() *notebook { return &notebook{entries: map[string][]byte{}} }

func TestNothingIsToldOrCalledUntilItIsDurable(t *testing.T) {
	n := newNotebook()
	s := n.stage(t, "{name: m, task: {do: grip}}")
	if s.RunUntil(time.Second); len(s.feedback) > 0 {
		t.Error("it was acknowledged before it was written")
	}

	n.pending(nil)
	if s.RunUntil(2 * time.Second); len(s.feedback) == 0 || len(s.calls) > 0 {
		t.Errorf("with the mission written and not the call: %d answers, and calls %v", len(s.feedback), s.calls)
	}

	n.pending(nil)
	if s.RunUntil(10 * time.Second); len(s.calls) != 1 || len(s.results) > 0 {
		t.Errorf("with the result not written: calls %v, results %v", s.calls, s.results)
	}
	n.keep(s)
	if s.RunUntil(11 * time.Second); !s.results["m"].Succeeded() {
		t.Error(s.results)
	}
}

func TestAJournalThatFailsStopsTheRobotAndRejectsNewMissions(t *testing.T) {
	n := newNotebook()
	s := n.stage(t, "{name: old, task: {goto: C}}", "{name: new, release: 5s, task: {goto: A}}")
	s.RunUntil(0)
	n.pending(nil)

	s.RunUntil(5 * time.Second)
	n.pending(errors.New("the disk is full"))
	if s.RunUntil(8 * time.Second); !s.intention.Stay || s.results["new"].Status != msgs.MissionRejected {
		t.Errorf("%+v, %v", s.intention, s.results)
	}
	mentions(t, s.results["new"].Reason, "the disk is full")

	n.keep(s)
	if s.RunUntil(time.Minute); !s.results["old"].Succeeded() {
		t.Error(s.story)
	}
}

func TestARestartResumesAWaitInItsPlaceAndKeepsTheDeadline(t *testing.T) {
	const mission = "{name: m, deadline: 200s, task: {sequence: [goto: A, wait: 100s]}}"
	n := newNotebook()
	s := n.stage(t, mission)
	n.keep(s)
	s.RunUntil(75 * time.Second)

	s = n.stage(t, mission)
	n.keep(s)
	var agenda msgs.Agenda
	msgs.AgendaTopic.Subscribe(s.Port("user"), func(m msgs.Agenda) { agenda = m })
	if s.RunUntil(time.Second); agenda.Pending != 1 || math.Abs(agenda.Desires[0].TimeLeft-129) > 1 {
		t.Errorf("%+v", agenda)
	}
	s.expect(t, "0s adopt wait 1m40s", "50s m achieved")
}

func TestACallThatARestartCutsOffIsReportedUnlessItIsRepeatable(t *testing.T) {
	for skill, want := range map[string][]string{
		"glance": {"0s give up do glance", "0s m failed"},
		"ring":   {"0s retry do ring", "0s adopt do ring", "10s m achieved"},
	} {
		n := newNotebook()
		s := n.stage(t, "{name: m, task: {do: "+skill+"}}")
		n.keep(s)
		s.RunUntil(3 * time.Second)

		goal := s.scenario.Missions[0].MissionGoal
		goal.ID = "m"
		s = n.stage(t, "{name: later, release: 9h, task: {wait: 1}}")
		n.keep(s)
		s.send(goal)
		s.expect(t, want...)
	}
}

func TestGoalsWithOneIDAreOneMission(t *testing.T) {
	s := newStage(t, "{name: m, task: {do: grip}}", "{name: other, release: 9h, task: {goto: A}}")
	goal, other := s.scenario.Missions[0].MissionGoal, s.scenario.Missions[1].MissionGoal
	goal.ID, other.ID = "m", "m"

	s.RunUntil(time.Second)
	s.send(goal)
	s.RunUntil(time.Minute)
	s.send(goal)
	s.send(other)

	s.expect(t, "0s adopt do grip", "2s m achieved", "2s m achieved", "60s m achieved", "60s other rejected")
	s.expectCalls(t, "grip")
	if mentions(t, s.results["other"].Reason, "belongs to another mission"); !s.results["m"].Earlier {
		t.Error("the last result does not say that it is an earlier one")
	}
}
