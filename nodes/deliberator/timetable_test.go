package deliberator_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/milou-robot/milou/msgs"
)

func TestAMissionIsAnsweredAtOnceAndThenFirmly(t *testing.T) {
	s := newSim(t, "{name: m, task: {goto: C, service: 20s}}",
		"{name: hopeless, deadline: 10s, task: {goto: B}}")
	s.RunUntil(0)
	if first := s.feedback[0]; !first.Rough || math.Abs(first.ExpectedFinish-50) > 2 {
		t.Errorf("at once: %+v", first)
	}

	s.RunUntil(time.Second)
	firm := s.lastFeedback("m")
	if firm.Rough || math.Abs(firm.ExpectedFinish-50) > 1 ||
		!math.IsInf(s.lastFeedback("hopeless").ExpectedFinish, 1) {
		t.Errorf("then: %+v", firm)
	}
	mentions(t, s.lastFeedback("hopeless").Misfit, "it needs 20 s, and has 10 s")
	s.expect(t, "0s adopt goto C", "10s hopeless expired", "50s m achieved")
}

func TestADisplacedMissionReturnsWhenRoomAppears(t *testing.T) {
	s := newSim(t, "{name: small, deadline: 30s, task: {goto: A}}",
		"{name: great, importance: 5, release: 1s, deadline: 30s,"+
			" changes: [{at: 6s, cancel: true}], task: {goto: Lab}}")
	s.RunUntil(3 * time.Second)
	mentions(t, s.lastFeedback("small").Misfit, "the time goes to great")
	s.expect(t, "0s adopt goto A", "1s switch goto Lab", "6s great cancelled", "6s adopt goto A",
		"20s small achieved")
}

func TestAnIdleRobotTriesALongShot(t *testing.T) {
	s := newSim(t, "{name: m, deadline: 30s, task: {goto: C}}")
	s.ways["C"] = func(e *msgs.LegEstimate) { e.Direct.Time *= 1.1 }
	s.at = 1
	s.expect(t, "0s adopt goto C", "29s m achieved")
	mentions(t, s.decisions[0].Reason, "looks set to miss its deadline")
}

func TestALongShotGoesFirstOnlyIfItMakesNothingElseLate(t *testing.T) {
	for deadline, want := range map[string]string{"10m": "goto C", "50s": "goto B"} {
		s := newSim(t, "{name: m, deadline: 31s, task: {goto: C}}",
			"{name: other, deadline: "+deadline+", task: {goto: B}}")
		s.ways["C"] = func(e *msgs.LegEstimate) { e.Direct.Time *= 1.1 }
		s.RunUntil(10 * time.Minute)
		if s.decisions[0].Step != want || !s.results["other"].Succeeded() {
			t.Errorf("with %s for the other: %v", deadline, s.history)
		}
	}
}

func TestExperienceCorrectsTheEstimates(t *testing.T) {
	s := newSim(t, "{name: round, every: 200s, times: 8, task: {sequence: [goto: C, goto: A]}}",
		"{name: m, release: 1600s, task: {goto: C}}")
	for _, place := range []string{"A", "C"} {
		s.ways[place] = func(e *msgs.LegEstimate) { e.Direct.Time *= 0.8 } // applied twice between A and C
	}

	s.RunUntil(1600*time.Second + 500*time.Millisecond)
	if expected := s.lastFeedback("m").ExpectedFinish; math.Abs(expected-20) > 2 {
		t.Errorf("it expects %.1f s of what takes 20 s and is estimated at under 16 s", expected)
	}
}

func TestPoorAdequacyLengthensThePresentJourney(t *testing.T) {
	s := newSim(t, "{name: m, task: {goto: C}}")
	s.RunUntil(time.Second)
	s.trouble["C"] = func(status *msgs.NavigatorStatus) bool {
		status.Goodness, status.Adequacy, status.TimeToGo, status.Reason = 1, 0.25, 29, "a crowd"
		return false
	}

	s.RunUntil(6 * time.Second)
	if expected := s.lastFeedback("m").ExpectedFinish; expected < 50 || expected > 55 {
		t.Errorf("it expects %.1f s", expected)
	}
}

func TestTheRobotSetsOffInTimeForAWindowAndFillsTheGap(t *testing.T) {
	s := newSim(t, "{name: m, importance: 5, task: {goto: C, window: [5m, 6m], service: 10s}}",
		"{name: filler, task: {goto: A}}")
	s.expect(t, "0s adopt goto A", "10s filler achieved", "266s adopt goto C", "310s m achieved")
}

func TestAWindowThatClosesEndsItsMission(t *testing.T) {
	s := newSim(t, "{name: m, task: {goto: C, window: {closes: 10s}}}")
	s.expect(t, "10s give up goto C", "10s m expired")
	mentions(t, s.results["m"].Reason, "window closed at 10 s", "goto C would start 20 s after its window")
}

func TestAWaitGivesWayToADeadlineAndIsFinishedInItsPlace(t *testing.T) {
	s := newSim(t, "{name: guard, task: {sequence: [goto: A, wait: 100s]}}",
		"{name: urgent, release: 40s, deadline: 30s, task: {goto: C}}")
	s.expect(t, "0s adopt goto A", "10s adopt wait 1m40s", "40s switch goto C", "60s urgent achieved",
		"60s adopt wait 1m40s", "150s guard achieved")
	if math.Abs(s.at-10) > 0.1 {
		t.Errorf("the wait ended at %g", s.at)
	}
}

func TestAServiceIsNotInterrupted(t *testing.T) {
	s := newSim(t, "{name: m, task: {goto: A, service: 100s}}",
		"{name: urgent, importance: 9, release: 40s, deadline: 30s, task: {goto: C}}")
	s.expect(t, "0s adopt goto A", "70s urgent expired", "110s m achieved")
}

func TestRoundsComeAtTheirPeriodAndAMissedOneIsCounted(t *testing.T) {
	s := newSim(t, "{name: m, every: 100s, times: 3, deadline: 30s, task: {goto: A}}",
		"{name: long, importance: 9, release: 90s, deadline: 90s, task: {goto: B, service: 50s}}")
	s.RunUntil(time.Hour)
	mentions(t, strings.Join(s.history, "; "), "long achieved", "200s m failed")
	mentions(t, s.results["m"].Reason, "missed 1 of 3 rounds", "round 2")
}

func TestLinksOrderMissionsAndANeedThatFailsTakesItsDependant(t *testing.T) {
	s := newSim(t, "{name: far, task: {goto: C}}", "{name: near, importance: 9, after: far, task: {goto: A}}",
		"{name: doomed, deadline: 1s, task: {goto: B}}", "{name: sequel, needs: doomed, task: {goto: Lab}}")
	s.RunUntil(500 * time.Millisecond)
	mentions(t, s.lastFeedback("sequel").Misfit, "it needs mission doomed, which does not fit")

	s.expect(t, "0s adopt goto C", "1s doomed expired", "1s sequel failed", "30s far achieved",
		"30s adopt goto A",
		"50s near achieved")
	mentions(t, s.results["sequel"].Reason, "doomed, which ended as expired")
}

func TestANewImportanceChangesWhatIsServed(t *testing.T) {
	s := newSim(t, "{name: a, importance: 1, deadline: 35s, task: {goto: C}}",
		"{name: b, deadline: 35s, changes: [{at: 3s, importance: 7}], task: {goto: B}}")
	s.expect(t, "0s adopt goto C", "3s switch goto B", "26s b achieved", "35s a expired")

	for want, name := range map[string]string{"has ended already, as expired": "a",
		"no mission has the id or name": "z"} {
		mentions(t, s.amend(msgs.AmendRequest{Mission: name, Cancel: true}).Message, want)
	}
}

func TestALongTaskIsPlannedOnlyAsItDrawsNear(t *testing.T) {
	var stops []string
	for i := range 300 {
		stops = append(stops, fmt.Sprintf("{sequence: [{goto: {at: [%d, 0]}}, {wait: 1s}]}", i%2))
	}
	s := newSim(t, "{name: m, task: {sequence: ["+strings.Join(stops, ", ")+"]}}")
	var timetable msgs.Timetable
	var board msgs.Blackboard
	msgs.TimetableTopic.Subscribe(s.Port("user"), func(m msgs.Timetable) { timetable = m })
	msgs.BlackboardTopic.Subscribe(s.Port("user"), func(m msgs.Blackboard) { board = m })
	s.RunUntil(time.Second)

	kinds := map[string]bool{}
	for _, activity := range timetable.Activities {
		kinds[activity.Kind] = true
	}
	if !kinds[msgs.ActivityControl] || !kinds[msgs.ActivityPlan] || !kinds[msgs.ActivityDrive] ||
		!kinds[msgs.ActivityStay] {
		t.Errorf("the timetable has only %v", kinds)
	}

	second := board.Objectives[slices.IndexFunc(board.Objectives,
		func(o msgs.Objective) bool { return o.Name == "m/4" })]
	if !second.Expanded || second.Father != "m/0" || !cmp.Equal(second.Need, []string{"m/1"}) ||
		board.Objectives[99].Expanded {
		t.Errorf("%+v, and then %+v", second, board.Objectives[99])
	}
	s.RunUntil(time.Hour)
	if !s.results["m"].Succeeded() {
		t.Error(s.results)
	}
}

func TestAReviewIsWaitedForOnlyAsLongAsTheSlackAllows(t *testing.T) {
	for deadline, want := range map[string]string{"10m": "14s adopt goto C", "32s": "11s adopt goto C"} {
		s := newSim(t, "{name: m, deadline: "+deadline+", task: {sequence: [goto: A, goto: C]}}")
		s.RunUntil(time.Second)
		s.dropEstimates = true
		s.RunUntil(time.Minute)
		if s.history[1] != want || !s.results["m"].Succeeded() {
			t.Errorf("with a deadline of %s: %v", deadline, s.history)
		}
	}
}

func TestPastTheLimitAMissionIsRefused(t *testing.T) {
	s := newSim(t, "{name: m, release: 1h, task: {goto: A}}")
	for range 10_001 {
		s.send(s.scenario.Missions[0].MissionGoal)
	}
	s.RunUntil(0)
	if s.history[0] != "0s m rejected" || slices.Contains(s.history[1:], s.history[0]) {
		t.Error(s.history)
	}
	mentions(t, s.results["m"].Reason, "10000 missions are pending, and the limit is 10000")
}
