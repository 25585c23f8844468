package deliberator_test

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/milou-robot/milou/msgs"
)

var jammed = &msgs.SkillResult{Reason: "it is jammed"}

func (s *sim) expectCalls(t *testing.T, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, s.calls); diff != "" {
		t.Error(diff)
	}
}

func TestACallIsRetriedAfterAFailureOrATimeOut(t *testing.T) {
	s := newSim(t, "{name: m, task: {do: grip, retries: 2, with: {force: 5, side: left}}}")
	s.answers["grip"] = []*msgs.SkillResult{jammed, nil}

	s.expect(t, "0s adopt do grip", "2s retry do grip", "13s retry do grip", "16s m achieved")
	mentions(t, s.decisions[1].Reason, "it is jammed", "try 2 of 3")
	mentions(t, s.decisions[2].Reason, "timed out after 10 s")
	mentions(t, s.calls[2], `grip{"force":5,"side":"left"}`)
}

func TestAnotherMethodIsTriedWhenTheBestFails(t *testing.T) {
	s := newSim(t, "{name: m, task: {sequence: [goto: A, any: [{do: glance, quality: 0.5}, {do: scan}]]}}")
	s.answers["scan"] = []*msgs.SkillResult{jammed}

	s.expect(t, "0s adopt goto A", "10s adopt do scan", "70s give up do scan", "70s adopt do glance",
		"75s m achieved")
	if quality := s.results["m"].Quality; quality != 0.5 {
		t.Errorf("the quality is %g", quality)
	}
}

func TestACheaperMethodMakesRoomForAnotherMission(t *testing.T) {
	s := newSim(t,
		"{name: m, deadline: 80s, task: {sequence: [goto: A, any: [{do: scan}, {do: glance, quality: 0.5}]]}}",
		"{name: other, deadline: 48s, task: {goto: C}}")
	s.expect(t, "0s adopt goto A", "10s adopt do glance", "15s m achieved", "15s adopt goto C",
		"35s other achieved")
	mentions(t, s.decisions[1].Reason, "method of quality 0.5")
}

func TestAnEmergencyTaskServesOnceTheWholeNoLongerFits(t *testing.T) {
	s := newSim(t, "{name: m, deadline: 100s, task: {sequence: [goto: A, goto: C, do: scan],"+
		" emergency: {do: ring}}}",
		"{name: urgent, importance: 9, release: 12s, deadline: 40s, task: {goto: B}}")
	s.RunUntil(time.Hour)
	result := s.results["m"]
	if !result.Succeeded() || result.Quality != 0.2 || !s.results["urgent"].Succeeded() {
		t.Errorf("%+v: %v", result, s.history)
	}
	s.expectCalls(t, "ring")
}

func TestACallThatIsLostIsNotMadeAgain(t *testing.T) {
	s := newSim(t, "{name: m, task: {any: [{do: grip, retries: 3}, {do: glance, quality: 0.5}]}}")
	s.answers["grip"] = []*msgs.SkillResult{{}}
	s.expect(t, "0s adopt do grip", "2s give up do grip", "2s m failed")
	mentions(t, s.results["m"].Reason, "outcome is not known", "not repeated")
	s.expectCalls(t, "grip")
}

const delivery = "task: {sequence: [{goto: A, loads: true}, {goto: C, unloads: true}, {goto: A}]"

func TestALoadIsDeliveredThoughItsMissionIsCancelled(t *testing.T) {
	s := newSim(t, "{name: m, "+delivery+"}}")
	s.RunUntil(15 * time.Second)
	mentions(t, s.amend(msgs.AmendRequest{Mission: "m", Cancel: true}).Message, "once that is delivered")
	s.expect(t, "0s adopt goto A", "10s adopt goto C", "30s m cancelled")
}

func TestForceEndsALoadedMissionAndSaysSo(t *testing.T) {
	s := newSim(t, "{name: m, "+delivery+"}}")
	s.RunUntil(15 * time.Second)
	s.amend(msgs.AmendRequest{Mission: "m", Cancel: true, Force: true})
	mentions(t, s.results["m"].Reason, "still carries its load")
}

func TestALoadIsDeliveredLateRatherThanNever(t *testing.T) {
	s := newSim(t, "{name: m, deadline: 60s, "+delivery+"}}")
	s.RunUntil(15 * time.Second)
	s.shut("C")
	s.RunUntil(100 * time.Second)
	s.reopen("C")

	s.RunUntil(time.Hour)
	if s.results["m"].Status != msgs.MissionExpired || s.at < 29 {
		t.Errorf("it ended at %g: %v", s.at, s.history)
	}
}

func TestNeitherAGreaterMissionNorAnEmergencyTaskTakesALoadsPlace(t *testing.T) {
	s := newSim(t, "{name: m, deadline: 60s, "+delivery+", emergency: {do: ring}}}",
		"{name: great, importance: 99, release: 12s, deadline: 40s, task: {goto: B}}")
	s.RunUntil(time.Hour)
	if s.results["m"].Quality != 1 || s.results["great"].Succeeded() {
		t.Error(s.history)
	}
}

func TestAMissionThatLeavesItsLoadAboardIsNotAchieved(t *testing.T) {
	for _, task := range []string{
		"any: [sequence: [{goto: A, loads: true}, {do: grip, unloads: true}], goto: Lab]",
		"sequence: [{goto: A, loads: true}, any: [{do: grip, unloads: true}, {wait: 0}]]",
	} {
		s := newSim(t, "{name: m, task: {"+task+"}}")
		s.answers["grip"] = []*msgs.SkillResult{jammed}
		s.RunUntil(time.Hour)
		result := s.results["m"]
		mentions(t, result.Status+result.Reason, msgs.MissionFailed, "it is jammed", "still carries its load")
	}
}

func TestTheEmergencyStopCancelsASkillThatDrivesUntilItIsReleased(t *testing.T) {
	s := newSim(t, "{name: m, task: {do: berth}}")
	var lent bool
	msgs.SkillSwitchTopic.Subscribe(s.Port("skills"), func(m msgs.SkillSwitch) { lent = m.LendWheels })
	status := msgs.SkillsStatusTopic.Publisher(s.Port("skills"))

	s.RunUntil(3 * time.Second)
	if !lent {
		t.Error("the wheels were not lent")
	}
	status(msgs.SkillsStatus{EmergencyStop: true})
	s.RunUntil(time.Minute)
	if lent || len(s.calls) != 1 {
		t.Errorf("lent: %v; calls: %v", lent, s.calls)
	}

	status(msgs.SkillsStatus{})
	s.expect(t, "0s adopt do berth", "3s retry do berth", "70s m achieved")
}
