package run_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/milou-robot/milou/msgs"
)

// alone is the hall with Ann only.
var alone, _, _ = strings.Cut(hall, "  - {name: bob")

func TestQualitiesAccumulateByMinSumAndMax(t *testing.T) {
	t.Parallel()
	const terms = `[{goto: W, quality: 0.3}, {goto: M, quality: 0.5}]`
	for task, want := range map[string]float64{
		"task: {min: " + terms + "}":                0.3,
		"task: {sum: " + terms + "}":                0.8,
		"task: {max: " + terms + "}":                0.5,
		"deadline: 15s, task: {sum: " + terms + "}": 0.3,
		"deadline: 15s, task: {max: " + terms + "}": 0.3,

		// The outer max has all that it can get before the inner sum is over.
		"task: {max: [{sum: [{goto: W, quality: 0.6}, {goto: M, quality: 0.6}]}], quality: 0.6}": 0.6,
	} {
		r := playTeam(t, alone+"missions: [{"+task+"}]")
		if m := r.Missions[0]; m.Status != msgs.MissionAchieved || math.Abs(m.Quality-want) > 1e-9 {
			t.Errorf("%s: %+v, want a quality of %g", task, m, want)
		}
	}
}

func TestAnEnablingTaskComesFirstThoughItIsFurther(t *testing.T) {
	t.Parallel()
	r := playTeam(t, alone+"missions: [{task: {all: [{goto: W, label: near}, {goto: M, enables: near}]}}]")
	r.expect(t, "achieved")
	if r.Intentions[0].Goal != "M" {
		t.Error(r.Intentions)
	}
}

func TestCallsComeOutByTheirDistributions(t *testing.T) {
	t.Parallel()
	const mission = "  - {task: {do: scan, takes: {1s: 75%, 9s: 25%}, quality: {1: 50%, 0.5: 30%, 0: 20%}," +
		" cost: {0: 50%, 0.2: 50%}}}\n"
	r := playTeam(t, alone+"missions:\n"+strings.Repeat(mission, 200))

	var quality, cost float64
	for _, m := range r.Missions {
		quality += m.Quality / 200
		cost += m.Cost / 200
	}
	if math.Abs(quality-0.65) > 0.08 || math.Abs(cost-0.1) > 0.02 || math.Abs(r.Time/200-3) > 1 {
		t.Errorf("a call has a quality of %.2f and a cost of %.2f, and takes %.1f s", quality, cost, r.Time/200)
	}
}

func TestTheRobotStandsForWhatItsThinkingCosts(t *testing.T) {
	t.Parallel()
	const mission = "missions: [{task: {goto: W}}]\n"
	free := playTeam(t, alone+mission)

	// A detailed timetable costs 4. Choosing a simple one costs 1, and making it 2.
	for strategy, units := range map[string]float64{"deterministic": 4, "shs": 3} {
		r := playTeam(t, alone+mission+"control: {unit: 2s, strategy: "+strategy+"}")
		if r.Control.Spent != 2*units || math.Abs(r.Time-free.Time-2*units) > 0.5 {
			t.Errorf("%s spends %g s, and takes %g s longer", strategy, r.Control.Spent, r.Time-free.Time)
		}
	}
}

func TestADelayedMissionIsDoneOnceTheRobotIsFree(t *testing.T) {
	t.Parallel()
	r := playTeam(t, alone+`control: {unit: 1s, reconsider: cautious}
missions:
  - {importance: 3, task: {goto: M}}
  - {importance: 3, release: 2s, task: {goto: N}}
  - {importance: 3, release: 4s, task: {goto: M, service: 20s}}
  - {release: 8s, task: {goto: E}}`)
	if !r.Succeeded() || !slices.Contains(r.choices, "arrival delay") {
		t.Error(r.choices)
	}
}

func TestABoldRobotFinishesItsStepWhereACautiousOneTurnsRound(t *testing.T) {
	t.Parallel()
	text := alone + `missions:
  - {task: {goto: E}}
  - {importance: 5, release: 10s, deadline: 30s, task: {goto: W}}
`
	playTeam(t, text+"control: {reconsider: bold}").expect(t, "achieved", "expired")
	playTeam(t, text+"control: {reconsider: cautious}").expect(t, "achieved", "achieved")
	playTeam(t, text).expect(t, "achieved", "achieved")
}
