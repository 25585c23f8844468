package deliberator_test

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/milou-robot/milou/msgs"
)

const samples = "{name: samples, task: {sequence: [{all: [{goto: B}, {goto: A}]}, {goto: Lab}]}}"

func TestItTakesTheCheapestOrder(t *testing.T) {
	s := newSim(t, samples)
	s.expect(t, "0s adopt goto A", "10s adopt goto B", "40s adopt goto Lab", "46s samples achieved")
	mentions(t, s.decisions[0].Reason, "A → B → Lab gets samples done in 46 s", "86 s for B → A → Lab")
}

func TestItLooksBeyondTheNearestPlace(t *testing.T) {
	s := newSim(t, "{name: m, task: {sequence: [{all: [{goto: A}, {goto: B}]}, {goto: C}]}}")
	s.expect(t, "0s adopt goto B", "20s adopt goto A", "50s adopt goto C", "71s m achieved")
}

func TestAnAnyTakesItsCheapestChild(t *testing.T) {
	s := newSim(t, "{name: m, task: {any: [{goto: C}, {goto: A}, {goto: B}]}}")
	s.expect(t, "0s adopt goto A", "10s m achieved")
}

func TestItPutsOffAHardGoalBecauseDoorsReopen(t *testing.T) {
	s := newSim(t, samples)
	s.RunUntil(2 * time.Second)
	s.forceDetour("A")
	s.RunUntil(20 * time.Second)
	s.reopen("A")

	s.expect(t, "0s adopt goto A", "6s switch goto B", "32s adopt goto A", "63s adopt goto Lab",
		"98s samples achieved")
	mentions(t, s.decisions[1].Trigger, "adequacy dropped to 0.2", "the cellar")
	mentions(t, s.decisions[1].Reason, "door front looks closed", "goodness 0.2", "reopen")
}

func TestItKeepsAHardGoalWhenThereIsNoOther(t *testing.T) {
	s := newSim(t, "{name: m, task: {goto: C}}")
	s.RunUntil(2 * time.Second)
	s.forceDetour("C")

	s.expect(t, "0s adopt goto C", "6s keep goto C", "30s m achieved")
	mentions(t, s.decisions[1].Reason, "no other option")
	if s.intention.ID != 1 {
		t.Errorf("it sent %d intentions", s.intention.ID)
	}
}

func TestItLetsTheNavigatorMendABriefDrop(t *testing.T) {
	s := newSim(t, samples)
	s.RunUntil(2 * time.Second)
	s.forceDetour("A")
	s.RunUntil(5 * time.Second)
	s.reopen("A")

	s.expect(t, "0s adopt goto A", "10s adopt goto B", "40s adopt goto Lab", "46s samples achieved")
}

func TestItDoesNotDitherWhenTheOtherGoalAlwaysLooksBetter(t *testing.T) {
	s := newSim(t, "{name: m, task: {all: [{goto: A}, {goto: B}]}}")
	for _, place := range []string{"A", "B"} {
		s.trouble[place] = func(status *msgs.NavigatorStatus) bool {
			status.Adequacy = float64(s.Now() / (5 * time.Second) % 2)
			return false
		}
		s.ways[place] = func(e *msgs.LegEstimate) {
			if s.intention.Goal.Name == place && e.Direct.Time < 25 { // only a leg from the robot is so short
				e.Direct.Goodness = 0.1
			}
		}
	}

	s.RunUntil(5 * time.Minute)
	if switches := s.intention.ID - 1; switches == 0 || switches > 5 {
		t.Errorf("it switched %d times in five minutes: %v", switches, s.history)
	}
}

func TestItGivesUpOnAGoalThatStaysUnreachable(t *testing.T) {
	s := newSim(t, "{name: m, task: {goto: A}}")
	s.shut("A")

	s.expect(t, "0s adopt goto A", "4s keep goto A", "34s keep goto A", "94s keep goto A", "214s keep goto A",
		"300s give up goto A", "300s m failed")
	mentions(t, s.results["m"].Reason, "goto A", "unreachable for 5 min", "door front is shut")
	if !s.intention.Stay {
		t.Error("the robot was not told to stay")
	}
}

func TestGettingThroughRestartsTheTimeToGiveUp(t *testing.T) {
	s := newSim(t, "{name: m, task: {goto: C}}")
	for _, from := range []time.Duration{time.Second, 250 * time.Second} {
		s.RunUntil(from)
		s.shut("C")
		s.RunUntil(from + 4*time.Minute)
		s.reopen("C")
	}

	s.RunUntil(time.Hour)
	if result := s.results["m"]; result.Status != msgs.MissionAchieved {
		t.Errorf("with two doors shut for 4 minutes each: %+v", result)
	}
}

func TestOtherMissionsGoOnWhileOneIsBlocked(t *testing.T) {
	s := newSim(t, "{name: near, task: {goto: A}}", "{name: far, task: {goto: B}}")
	s.RunUntil(time.Second)
	s.shut("A")
	s.RunUntil(20 * time.Second)
	s.reopen("A")

	s.expect(
		t,
		"0s adopt goto A",
		"5s switch goto B",
		"26s far achieved",
		"26s adopt goto A",
		"56s near achieved",
	)
}

func TestAnAnyFallsBackWhenTheMapHasNoWay(t *testing.T) {
	s := newSim(t, "{name: m, task: {any: [{goto: A}, {goto: B}]}}")
	s.trouble["A"] = func(status *msgs.NavigatorStatus) bool {
		status.State, status.Reason = msgs.StateUnreachable, "it is walled in"
		return false
	}
	s.expect(t, "0s adopt goto A", "0s give up goto A", "0s adopt goto B", "20s m achieved")
}

func TestAnUrgentMissionInterruptsARoundWhichKeepsItsProgress(t *testing.T) {
	s := newSim(t,
		"{name: round, task: {sequence: [{goto: A}, {goto: C}]}}",
		"{name: urgent, release: 15s, deadline: 40s, task: {goto: B}}")

	s.expect(t, "0s adopt goto A", "10s adopt goto C", "15s switch goto B", "50s urgent achieved",
		"50s adopt goto C", "100s round achieved")
	mentions(t, s.decisions[2].Reason, "urgent would be late")
}

func TestOfTwoDeadlinesThatClashItMeetsTheMoreImportant(t *testing.T) {
	s := newSim(t,
		"{name: small, deadline: 15s, task: {goto: A}}",
		"{name: great, importance: 4, deadline: 25s, task: {goto: B}}")

	s.expect(t, "0s adopt goto B", "15s small expired", "20s great achieved")
	mentions(t, s.results["small"].Reason, "deadline of 15 s", "the time goes to great")
}

func TestAWaitHappensWhereTheStepBeforeItEnded(t *testing.T) {
	s := newSim(t,
		"{name: load, task: {sequence: [{goto: A}, {wait: 100s}]}}",
		"{name: other, importance: 9, release: 10.2s, task: {goto: C}}")

	s.expect(t, "0s adopt goto A", "10s adopt wait 1m40s", "10s keep wait 1m40s",
		"110s load achieved", "110s adopt goto C",
		"130s other achieved")
}

func TestACancelledMissionStopsTheRobotAndSaysHowFarItCame(t *testing.T) {
	s := newSim(t, "{name: m, task: {goto: C}}")
	s.RunUntil(10 * time.Second)
	s.cancel["m"]()

	s.expect(t, "0s adopt goto C", "10s m cancelled")
	mentions(t, s.results["m"].Reason, "during goto C", "20.2 m to go")
	if !s.intention.Stay {
		t.Error("the robot was not told to stay")
	}
}

func TestIntentionsCarryALeaseThatIsRenewed(t *testing.T) {
	s := newSim(t, "{name: m, task: {goto: C}}")
	s.RunUntil(10 * time.Second)
	if lease := s.intention.Lease; lease <= 0 || lease >= 500*time.Millisecond || s.renewed != s.Now() {
		t.Errorf("the lease is %v, last renewed at %v", lease, s.renewed)
	}
}

func TestItSetsOffAndAsksAgainWhenAnEstimateIsLost(t *testing.T) {
	s := newSim(t, "{name: m, task: {goto: A}}")
	s.dropEstimates = true
	s.RunUntil(5 * time.Second)
	s.dropEstimates = false
	s.expect(t, "4s adopt goto A", "10s keep goto A", "14s m achieved")
}

func TestAMalformedMissionIsRejectedWithAReason(t *testing.T) {
	s := newSim(t, "{name: m, release: 1h, task: {goto: A}}")
	toA := s.scenario.Missions[0].Task

	for reason, goal := range map[string]msgs.MissionGoal{
		"importance":    {Importance: math.NaN(), Task: toA},
		"deadline":      {Deadline: -1, Task: toA},
		"given as done": {Task: toA, Progress: msgs.Progress{Done: []int32{3}}},
		"unknown place": {Task: []msgs.TaskNode{{Kind: "goto", Place: msgs.Place{Name: "Attic"}}}},
	} {
		s.send(goal)
		s.RunUntil(s.Now())
		mentions(t, fmt.Sprint(s.results[""]), msgs.MissionRejected, reason)
	}
	s.expect(t, slices.Repeat([]string{"0s  rejected"}, 4)...)
}

func TestEveryOneOfManyMissionsEnds(t *testing.T) {
	var missions []string
	for i := range 200 {
		missions = append(
			missions,
			fmt.Sprintf("{name: m%d, importance: %d, deadline: %d, task: {goto: {at: [%d, 0]}}}",
				i, i%4, 60+7*i, i*37%180-90),
		)
	}
	s := newSim(t, missions...)
	s.RunUntil(30 * time.Minute)

	achieved := 0
	for _, result := range s.results {
		if result.Status == msgs.MissionAchieved {
			achieved++
		} else if result.Reason == "" {
			t.Errorf("no reason for %+v", result)
		}
	}
	if len(s.results) != 200 || achieved < 100 {
		t.Errorf("%d missions ended, and %d were achieved", len(s.results), achieved)
	}
}
