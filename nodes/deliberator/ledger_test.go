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

// fakeJournal is a journal whose writes end when the test says.
type fakeJournal struct {
	entries map[string][]byte
	pending func(error)
}

func (j *fakeJournal) Write(changes map[string][]byte, done func(error)) {
	j.pending = func(err error) {
		j.pending = nil
		if err == nil {
			maps.Copy(j.entries, changes)
			maps.DeleteFunc(j.entries, func(_ string, value []byte) bool { return value == nil })
		}
		done(err)
	}
}

// autoComplete has each write from now on succeed within a cycle.
func (j *fakeJournal) autoComplete(s *sim) {
	s.Port("journal").Every(msgs.Cycle/5, func() {
		if j.pending != nil {
			j.pending(nil)
		}
	})
}

func (j *fakeJournal) start(t *testing.T, missions ...string) *sim {
	t.Helper()
	saved, err := deliberator.Read(j.entries)
	if err != nil {
		t.Fatal(err)
	}
	j.pending = nil
	return newSimWith(t, deliberator.Config{Journal: j, Saved: saved}, missions...)
}

func newFakeJournal() *fakeJournal { return &fakeJournal{entries: map[string][]byte{}} }

func TestNothingIsToldOrCalledUntilItIsDurable(t *testing.T) {
	j := newFakeJournal()
	s := j.start(t, "{name: m, task: {do: grip}}")
	s.RunUntil(time.Second)
	if len(s.feedback) > 0 {
		t.Error("it was acknowledged before it was written")
	}

	j.pending(nil)
	s.RunUntil(2 * time.Second)
	if len(s.feedback) == 0 || len(s.calls) > 0 {
		t.Errorf("with the mission written and not the call: %d answers, and calls %v", len(s.feedback), s.calls)
	}

	j.pending(nil)
	s.RunUntil(10 * time.Second)
	if len(s.calls) != 1 || len(s.results) > 0 {
		t.Errorf("with the result not written: calls %v, results %v", s.calls, s.results)
	}
	j.autoComplete(s)
	s.RunUntil(11 * time.Second)
	if !s.results["m"].Succeeded() {
		t.Error(s.results)
	}
}

func TestAJournalThatFailsStopsTheRobotAndRejectsNewMissions(t *testing.T) {
	j := newFakeJournal()
	s := j.start(t, "{name: old, task: {goto: C}}", "{name: new, release: 5s, task: {goto: A}}")
	s.RunUntil(0)
	j.pending(nil)

	s.RunUntil(5 * time.Second)
	j.pending(errors.New("the disk is full"))
	s.RunUntil(8 * time.Second)
	if !s.intention.Stay || s.results["new"].Status != msgs.MissionRejected {
		t.Errorf("%+v, %v", s.intention, s.results)
	}
	mentions(t, s.results["new"].Reason, "the disk is full")

	j.autoComplete(s)
	s.RunUntil(time.Minute)
	if !s.results["old"].Succeeded() {
		t.Error(s.history)
	}
}

func TestARestartResumesAWaitInItsPlaceAndKeepsTheDeadline(t *testing.T) {
	const mission = "{name: m, deadline: 200s, task: {sequence: [goto: A, wait: 100s]}}"
	j := newFakeJournal()
	s := j.start(t, mission)
	j.autoComplete(s)
	s.RunUntil(75 * time.Second)

	s = j.start(t, mission)
	j.autoComplete(s)
	var agenda msgs.Agenda
	msgs.AgendaTopic.Subscribe(s.Port("user"), func(m msgs.Agenda) { agenda = m })
	s.RunUntil(time.Second)
	if agenda.Pending != 1 || math.Abs(agenda.Desires[0].TimeLeft-129) > 1 {
		t.Errorf("%+v", agenda)
	}
	s.expect(t, "0s adopt wait 1m40s", "50s m achieved")
}

func TestACallThatARestartCutsOffIsReportedUnlessItIsRepeatable(t *testing.T) {
	for skill, want := range map[string][]string{
		"glance": {"0s give up do glance", "0s m failed"},
		"ring":   {"0s retry do ring", "0s adopt do ring", "10s m achieved"},
	} {
		j := newFakeJournal()
		s := j.start(t, "{name: m, task: {do: "+skill+"}}")
		j.autoComplete(s)
		s.RunUntil(3 * time.Second)

		goal := s.scenario.Missions[0].MissionGoal
		goal.ID = "m"
		s = j.start(t, "{name: later, release: 9h, task: {wait: 1}}")
		j.autoComplete(s)
		s.send(goal)
		s.expect(t, want...)
	}
}

func TestGoalsWithOneIDAreOneMission(t *testing.T) {
	s := newSim(t, "{name: m, task: {do: grip}}", "{name: other, release: 9h, task: {goto: A}}")
	goal, other := s.scenario.Missions[0].MissionGoal, s.scenario.Missions[1].MissionGoal
	goal.ID, other.ID = "m", "m"

	s.RunUntil(time.Second)
	s.send(goal)
	s.RunUntil(time.Minute)
	s.send(goal)
	s.send(other)

	s.expect(t, "0s adopt do grip", "2s m achieved", "2s m achieved", "60s m achieved", "60s other rejected")
	s.expectCalls(t, "grip")
	mentions(t, s.results["other"].Reason, "belongs to another mission")
	if !s.results["m"].Earlier {
		t.Error("the last result does not say that it is an earlier one")
	}
}
