package deliberator_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/milou-robot/milou/msgs"
)

func (s *sim) wallIn(place string) {
	s.ways[place] = func(e *msgs.LegEstimate) { *e = msgs.LegEstimate{RuledOut: "it is walled in"} }
}

func TestAMissionThatCannotBeFinishedIsNotBegun(t *testing.T) {
	s := newSim(t, "{name: m, task: {sequence: [{goto: A}, {goto: C}]}}", "{name: other, task: {goto: B}}")
	s.wallIn("C")

	s.expect(t, "0s give up goto C", "0s m failed", "0s adopt goto B", "20s other achieved")
	mentions(t, s.results["m"].Reason, "goto C", "walled in")
}

func TestABranchThatCannotBeFinishedIsNotBegun(t *testing.T) {
	s := newSim(t, "{name: m, task: {any: [{sequence: [{goto: A}, {goto: C}]}, {goto: B}]}}")
	s.wallIn("C")
	s.expect(t, "0s give up goto C", "0s adopt goto B", "20s m achieved")
}

func TestAnUrgentLesserMissionIsSeenBehindALongRound(t *testing.T) {
	var stops []string
	for i := range 12 {
		stops = append(stops, fmt.Sprintf("{goto: {at: [%d, 0]}}", -1-i))
	}
	s := newSim(t, "{name: round, importance: 1, task: {all: ["+strings.Join(stops, ", ")+"]}}",
		"{name: urgent, deadline: 35s, task: {goto: C}}")

	s.RunUntil(5 * time.Minute)
	mentions(t, strings.Join(s.history, "; "), "urgent achieved", "round achieved")
}

func TestALongAbsenceDoesNotCountAsBeingBlocked(t *testing.T) {
	s := newSim(t, "{name: m, task: {goto: A}}",
		"{name: long, release: 10s, importance: 9, deadline: 7m, task: {sequence: [{goto: B}, {wait: 6m}]}}")
	s.shut("A")
	s.RunUntil(8 * time.Minute)
	s.reopen("A")

	s.RunUntil(time.Hour)
	if result := s.results["m"]; result.Status != msgs.MissionAchieved {
		t.Errorf("%+v", result)
	}
}

func TestOnlyADeadlineEndsAMissionWhileTheNavigatorStaysHalted(t *testing.T) {
	s := newSim(t, "{name: m, deadline: 20m, task: {goto: A}}")
	s.trouble["A"] = func(status *msgs.NavigatorStatus) bool {
		status.State, status.Adequacy, status.Reason = msgs.StateHalted, 0, "the scan is stale"
		return false
	}

	s.expect(t, "0s adopt goto A", "4s keep goto A", "1200s m expired")
	mentions(t, s.results["m"].Reason, "the scan is stale")
}

func TestAClockThatJumpsBackLeavesWaitsAndDeadlinesTheirTime(t *testing.T) {
	s := newSim(t, "{name: m, task: {wait: 100s}}",
		"{name: late, release: 1s, deadline: 83s, task: {goto: {at: [100, 0]}}}")
	s.RunUntil(80 * time.Second)
	s.jumpedBack = 70 * time.Second
	s.expect(t, "0s adopt wait 1m40s", "1s keep wait 1m40s", "84s late expired", "100s m achieved")
}
