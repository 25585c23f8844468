package run_test

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/nodes/navigator"
	"github.com/milou-robot/milou/sim"
)

const powered = yard +
	"maintain: {battery: {driving: 10m, standing: 40m, charging: 5m, dock: F, do: dock, undo: undock}}\n"

func roadsOf(s *scenario.Scenario) *sim.Roads {
	return sim.NewRoads(navigator.NewAtlas(s.Site, s.Robot.Model), s.Site)
}

// playCoarse runs a scenario in the coarse world. It returns the result, and the steps that the robot
// adopted.
func playCoarse(t *testing.T, text string) (*run.Result, string) {
	t.Helper()
	s := parse(t, text)
	result, err := run.Run(s, run.Options{Roads: roadsOf(s)})
	if err != nil {
		t.Fatal(err)
	}

	var steps []string
	for _, decision := range result.Decisions {
		if decision.Outcome == "adopt" || decision.Outcome == "switch" {
			steps = append(steps, decision.Step)
		}
	}
	return result, strings.Join(steps, ", ")
}

func TestTheReserveIsKeptWhateverGoesWrong(t *testing.T) {
	t.Parallel()
	const patrol = "missions: [{every: 2m, times: 12, deadline: 20m, task: {sequence: [goto: C, goto: D]}}]\n"

	for name, c := range map[string]struct{ text, want string }{
		"a long patrol": {patrol, "goto F, do dock, do undock, goto"},
		"a battery that lasts half as long as is said": {
			patrol + "world: {battery: {driving: 5m, standing: 20m}}", "do dock"},
		"one that drains fast only in driving": {
			"missions: [task: {sequence: [goto: C, {goto: B, service: 15m}]}]\nworld: {battery: {driving: 4m}}",
			"goto B"},
		"docking that fails at first": {
			"missions: [task: {goto: C}]\nworld: {battery: {charge: 27%}, skills: {dock: {hangs: [1]}}}",
			"do undock, goto C"},
		"a service that drains too fast": {
			"missions: [task: {goto: C, service: 14m}]\nworld: {battery: {standing: 15m}}",
			"goto C, goto F, do dock"},
		"a wait that is resumed from the dock": {`missions:
  - task: {sequence: [goto: C, wait: 20m]}
  - {release: 2m, deadline: 15m, task: {goto: A, service: 12m}}`, "do undock, wait 20m"},
	} {
		result, steps := playCoarse(t, powered+c.text)
		if !result.Succeeded() || !strings.Contains(steps, c.want) {
			t.Errorf("%s: %+v, %v, by %s", name, result.Missions, result.Breaches, steps)
		}
	}
}

func TestAMissionBeyondTheBatteryFailsAndSaysSo(t *testing.T) {
	result, steps := playCoarse(t, powered+"missions: [task: {goto: C, service: 1h}]")
	m := result.Missions[0]
	if m.Status != "failed" || !strings.Contains(m.Reason, "more charge") || steps != "" {
		t.Errorf("%+v, by %s", m, steps)
	}
}

func TestTheSimulatorTellsOfAReserveThatIsBroken(t *testing.T) {
	result, _ := playCoarse(t, powered+"missions: [task: {sequence: [goto: C, {do: scan, takes: 5m}]}]\n"+
		"world: {battery: {charge: 60%, driving: 8m, standing: 8m}}")
	if result.Succeeded() || len(result.Breaches) == 0 ||
		!strings.Contains(result.Breaches[0], "reserve of 20%") {
		t.Errorf("%+v", result)
	}
}

func TestTheHospitalsMorningIsDrivenInFull(t *testing.T) {
	t.Parallel()
	s := readExample(t, "hospital/day.yaml")
	s.Limit = 45 * time.Minute
	s.Missions = s.Missions[:4]

	result, err := run.Run(s, run.Options{Seed: 1})
	if err != nil {
		t.Fatal(err)
	}
	if result.Achieved() != 3 || result.Missions[0].Rounds != 1 ||
		result.Collisions+len(result.Breaches) > 0 {
		t.Errorf("%+v, %v", result.Missions, result.Breaches)
	}
}

func TestADockThatFailsIsGivenAsTheReason(t *testing.T) {
	result, _ := playCoarse(t, powered+"missions: [{deadline: 10m, task: {goto: C, service: 10s}}]\n"+
		"world: {battery: {charge: 22%}, skills: {dock: {takes: 0.1s, fails: always}}}")
	if m := result.Missions[0]; !result.Succeeded() || m.Finished < 60 {
		t.Errorf("a robot that charges though docking fails is to go on: %+v", m)
	}

	result, _ = playCoarse(t, powered+"missions: [{release: 15m, deadline: 3m, task: {goto: C}}]\n"+
		"world: {battery: {charge: 50%}, skills: {undock: {fails: always}}}")
	if m := result.Missions[0]; !strings.Contains(m.Reason, "cannot use its dock: gave up do undock") {
		t.Errorf("%+v", m)
	}
}

func TestARobotThatCannotWriteItsJournalStillGoesToCharge(t *testing.T) {
	t.Parallel()
	s, state := parse(t, powered+"missions: [{every: 1m, task: {sequence: [goto: C, goto: D]}}]"), t.TempDir()
	s.Limit = 50 * time.Minute
	spoil := func(m local.Message) {
		if m.Time > time.Minute && state != "" {
			if err := os.RemoveAll(state); err != nil {
				t.Fatal(err)
			}
			state = ""
		}
	}
	result, err := run.Run(s, run.Options{Roads: roadsOf(s), State: state,
		Observers: []func(local.Message){spoil}})
	if err != nil {
		t.Fatal(err)
	}
	if len(result.Breaches) > 0 || !slices.ContainsFunc(result.Decisions, func(d run.Decision) bool {
		return d.Trigger == "the journal cannot be written"
	}) {
		t.Errorf("breaches %v, after %+v", result.Breaches, result.Decisions)
	}
}
