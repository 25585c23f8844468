package verify_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/run"
)

func TestTheConfirmationSaysWhatTheSimulatorDoesWithTheCounterexample(t *testing.T) {
	const (
		slip    = "assume: {may_fail: {grip: 1}}\n"
		passed  = "did not fail"
		avoided = "{name: either, task: {any: [{goto: Closet}, {goto: {at: [1, 1], radius: 1.5}}]}}"
		trap    = "assume: {may_close: [a, b, c]}\n"
	)
	team := strings.Replace(flat, "start: [1, 1, 0]}",
		"start: [1, 1, 0]}, {name: mate, model: turtlebot4, start: [7, 1, 0]}", 1)

	for _, c := range []struct {
		name, scenario string
		fails          bool
		remark         string
	}{
		{"the same mission fails", flat + slip + "missions: [{task: {do: grip}}]", true, "simulator too."},
		{"the failing call falls to another mission", flat + slip +
			"missions: [{name: first, release: 20s, task: {do: grip}}, {name: second, task: {do: grip}}]",
			true, "not in the same mission: mission second ends as failed"},
		{"a round fails", flat + slip + "missions: [{every: 10s, task: {do: grip}}]\nlimit: 1m",
			true, "simulator too."},
		{"the limit cuts a team's mission short",
			team + "assume: {may_close: c}\nmissions: [{task: {goto: Closet}}]\nlimit: 20s", true, "as unfinished"},
		{"the robot takes another way", flat + trap + "missions: [" + avoided + "]", false, passed},
		{"the user cancels the mission before its call", flat + slip +
			"missions: [{task: {sequence: [{wait: 1m}, {do: grip}]}, changes: [{at: 5s, cancel: true}]}]",
			false, "ends as cancelled"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			file, path := read(t, c.scenario, ""), filepath.Join(t.TempDir(), "counterexample.yaml")
			r := check(t, file.Scenario)
			if err := r.Stage(file.Top, path); err != nil {
				t.Fatal(err)
			}
			staged := r.Counterexample
			if staged.Fails != c.fails || !strings.Contains(staged.Remark, c.remark) {
				t.Errorf("fails is %t: %s\n%s", staged.Fails, staged.Remark, staged.Text)
			}

			written, err := load.Parse(path, staged.Text)
			if err != nil {
				t.Fatal(err)
			}
			result, err := run.Run(written.Scenario, run.Options{Seed: 1})
			if err != nil || result.Succeeded() != strings.Contains(staged.Remark, passed) {
				t.Errorf("%s But the simulator gives %+v, %v", staged.Remark, result, err)
			}
		})
	}
}
