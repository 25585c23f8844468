package verify_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/milou-robot/milou/examples"
	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/proof/verify"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/internal/scenario"
)

func checkWith(t *testing.T, s *scenario.Scenario, o verify.Options) *verify.Report {
	t.Helper()
	report, err := verify.Check(s, o)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func check(t *testing.T, s *scenario.Scenario) *verify.Report {
	t.Helper()
	return checkWith(t, s, verify.Options{Limit: verify.DefaultLimit})
}

// example reads one of the rules' examples, with some of its text replaced.
func example(t *testing.T, name string, changes ...string) load.File {
	t.Helper()
	path := filepath.Join("../../../examples/rules", name)
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	file, err := load.Parse(path, []byte(strings.NewReplacer(changes...).Replace(string(text))))
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func deliveries(t *testing.T, strategy string) load.File {
	t.Helper()
	return example(t, "deliveries.yaml", "atomic", strategy)
}

// replay plays a report's counterexample from its text, as a user would.
func replay(t *testing.T, r *verify.Report, file load.File) *run.Result {
	t.Helper()
	path := filepath.Join(t.TempDir(), "counterexample.yaml")
	if err := r.Stage(file.Top, path); err != nil || !r.Counterexample.Fails {
		t.Fatalf("%v: %s\n%s", err, r.Counterexample.Remark, r.Counterexample.Text)
	}
	written, err := load.Parse(path, r.Counterexample.Text)
	if err != nil {
		t.Fatal(err)
	}
	result, err := run.Run(written.Scenario, run.Options{Seed: 1})
	if err != nil || result.Succeeded() || result.Collisions > 0 {
		t.Fatalf("%+v, %v", result, err)
	}
	return result
}

func TestTheFactoryIsProvedWithOneDoorInDoubtAndRefutedWithTwo(t *testing.T) {
	t.Parallel()
	if r := check(t, read(t, examples.Factory, "").Scenario); r.Verdict != verify.Holds ||
		r.Unchecked[0] != "the deadline of 10 min of mission samples" {
		t.Errorf("%+v", r)
	}

	file := read(t, strings.Replace(examples.Factory, "[a-main]", "[a-main, a-back]", 1), "")
	r := check(t, file.Scenario)
	want := []string{
		"The robot sets off for A for samples.", "Door a-main shuts for good.", "Door a-back shuts for good.",
		"The robot gives up: doors a-main and a-back leave no way to A. Mission samples fails.",
	}
	if diff := cmp.Diff(want, r.Properties[0].Run); diff != "" {
		t.Error(diff)
	}
	if m := replay(t, r, file).Missions[0]; !strings.Contains(m.Reason,
		"a-main is shut and door a-back is shut") {
		t.Error(m)
	}
}

func TestOneProgramAchievesItsGoalsUnderAtomicExecutionAndNotUnderInterleaved(t *testing.T) {
	t.Parallel()
	if r := check(t, deliveries(t, "atomic").Scenario); r.Verdict != verify.Holds ||
		r.Architecture[0].Verdict != verify.Holds || r.Architecture[1].Verdict != verify.Holds {
		t.Errorf("%+v", r)
	}

	file := deliveries(t, "interleaved")
	r := check(t, file.Scenario)
	if clash := r.Architecture[0].Run; clash[len(clash)-1] != "But carrying(post) and carrying(parts) exclude"+
		" each other." ||
		r.Architecture[1].Verdict != verify.Fails {
		t.Errorf("%+v", r.Architecture)
	}
	run, reason := r.Properties[0].Run, replay(t, r, file).Missions[0].Reason
	if _, obstacle, _ := strings.Cut(reason, "stuck: "); obstacle == "" ||
		!strings.Contains(run[len(run)-1], obstacle) {
		t.Errorf("the robot says %q, and the verifier %q", reason, run)
	}
}

func TestDepthAndBreadthDeriveAFactAtDifferentTimesAndLessMemoryTakesLonger(t *testing.T) {
	r := checkWith(t, example(t, "alarm.yaml").Scenario, verify.Options{
		Limit: 1e6, Compare: true, Memory: true,
	})
	depth, breadth := *r.Strategies[0].Properties[1].Steps, *r.Strategies[1].Properties[1].Steps
	if depth != 10 || breadth != 14 {
		t.Errorf("the alarm comes by step %d and by step %d", depth, breadth)
	}
	if got := fmt.Sprint(r.Memory[:4]); got != "[{0 fails 0} {1 fails 0} {2 holds 16} {3 holds 14}]" {
		t.Error(got)
	}
}

func TestAgentsOnTwoRobotsNeedOneMessage(t *testing.T) {
	if r := check(t, example(t, "handshake.yaml").Scenario); r.Verdict != verify.Holds ||
		*r.Resources.Messages != 1 ||
		*r.Resources.Cycles != 9 {
		t.Errorf("%+v", r)
	}
	late := check(t, example(t, "handshake.yaml", "robot: wilma", "robot: wilma, release: 1h").Scenario)
	if run := late.Properties[0].Run; late.Verdict != verify.Fails ||
		!strings.Contains(run[len(run)-1], "no rule for announced applies") {
		t.Errorf("one that comes when the teller is gone: %q", run)
	}
}

const battery = "maintain: {battery: {dock: Hall, driving: 20m, standing: 20m, charging: 10m}}\n"

func TestVerdicts(t *testing.T) {
	const ruled = "rules: r.rules\nmissions: [{name: m, goal: g}]\n"

	for _, c := range []struct{ name, scenario, rules, want string }{
		{"a ring has a way round", "missions: [{task: {goto: B}}]\nassume: {may_close: [b, c]}", "", ""},
		{"an alternative", "missions: [{task: {any: [{goto: Hall}, {goto: Closet}]}}]\nassume: {may_close: [c]}",
			"", ""},
		{"an alternative that traps",
			"missions: [{task: {any: [{goto: Hall}, {goto: Closet}]}}]\nassume: {may_close: [a, b, c]}",
			"", "gets as far as the area between a, b and c"},
		{"enough retries", "missions: [{task: {do: grip, retries: 2}}]\nassume: {may_fail: {grip: 2}}", "", ""},
		{"too few", "missions: [{task: {do: grip, retries: 2}}]\nassume: {may_fail: {grip: 3}}", "",
			"fails all 3 tries"},
		{"a call that may come to nothing", "missions: [{task: {do: grip, quality: {0: 10%, 1: 90%}}}]", "",
			"which fails"},
		{"a door that reopens", "missions: [{task: {goto: Closet}}]\nassume: {may_close_briefly: [c]}", "", ""},
		{"a place off the floor", "missions: [{task: {goto: {at: [8, 3], radius: 0.05}}}]", "",
			"even with every door open"},
		{"a need", "missions: [{name: x, task: {do: grip}}, {name: y, needs: x, task: {goto: A}}]\nassume:" +
			" {may_fail: grip}\nproperties: [{always: not failed(y)}]", "",
			"Mission x was needed. Mission y fails."},
		{"a load that stays aboard", "missions: [{task: {any: [{sequence: [{goto: A, loads: true}, {do: grip," +
			" unloads: true}]}, {goto: B}]}}]\nassume: {may_fail: grip}", "", "its load is still aboard"},
		{"a second round", "missions: [{every: 5m, task: {any: [{goto: A}, {goto: Hall}]}}]\nassume:" +
			" {may_close: [a]}", "", ""},
		{"a dock behind a door", battery +
			"missions: [{task: {any: [{goto: Closet}, {wait: 1s}]}}]\nassume: {may_close: [c]}\n" +
			"properties: [maintenance]", "", "is stranded: door c leaves no way to Hall"},
		{"a steady battery", battery +
			"missions: [{task: {goto: Closet}}]\nassume: {may_close: [c], may_drain: false}\n" +
			"properties: [maintenance]", "", ""},
		{"a call beyond the battery", battery + "missions: [{task: {do: grip, takes: 19m}}]", "",
			"on one charge"},
		{"a visit beyond the battery",
			battery + "missions: [{task: {sequence: [{goto: A, service: 9m}, {do: grip, takes: 9m}]}}]", "",
			"on one charge"},
		{"a call that costs more than it earns", "missions: [{task: {do: grip, cost: 5}}]", "", "more worth"},
		{"trying twice", ruled + "assume: {may_fail: {grip: 1}}", "action x = do grip post g failure once\n" +
			"action y = do grip post g rule g <- not once | x rule g <- once | y", ""},
		{"too few steps", "missions: [{name: m, task: {all: [{goto: A}, {goto: B}]}}]\nproperties:" +
			" [{eventually: at(B), within: 1}]",
			"", "arrives at B"},

		{"trying until it works", ruled + "assume: {may_fail: grip}", "action x = do grip post g failure no" +
			" rule g <- true | x", ""},
		{"trying a door for ever", ruled + "assume: {may_close: c}", "action x = goto Closet post g failure no" +
			" rule g <- true | x",
			"door c leaves no way"},
		{"learning from a door", ruled + "assume: {may_close: c}", "action x = goto Closet post g failure no\n" +
			"rule g <- not shut(c) | x rule g <- shut(c) | believe g", ""},
		{"waiting beside a door", ruled + "assume: {may_close_briefly: c}",
			"rule g <- true | goto B; while shut(c) { wait 1s } believe g", ""},
		{"waiting out of its sight", ruled + "assume: {may_close_briefly: c}",
			"rule g <- true | while shut(c) { wait 1s } believe g",
			"sees that door c is shut, which is for a while"},
		{"waiting for charge", battery + ruled, "rule g <- not battery(low) | goto A; believe g", ""},
		{"another mission comes between", "rules: r.rules\nmissions: [{goal: g}, {task: {goto: B}}]",
			"action x = do grip pre at(A) action y = do grip pre at(A) post g rule g <- true | goto A; x; y", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			r := check(t, read(t, flat+c.scenario, c.rules).Scenario)
			run := strings.Join(append(r.Properties[0].Run, r.Properties[0].Loop...), " ")
			if (r.Verdict == verify.Holds) != (c.want == "") || !strings.Contains(run, c.want) {
				t.Errorf("%s: %s", r.Verdict, run)
			}
		})
	}
}

func TestCounterexamplesFailInTheSimulator(t *testing.T) {
	for _, c := range []struct{ name, scenario, rules, want string }{
		{"a door shuts behind the robot",
			"missions: [{task: {sequence: [{any: [{goto: Closet}, {wait: 1h}]}, {goto: Hall}]}}]\n" +
				"assume: {may_close: c}", "", "gave up goto Hall"},
		{"a skill fails", "missions: [{task: {sequence: [{do: grip}, {do: shove, retries: 1}]}}]\nassume:" +
			" {may_fail: shove}", "",
			"on the last of 2 tries"},
		{"the robot is stranded", battery +
			"missions: [{task: {goto: Closet}}]\nassume: {may_close: c}\nproperties: [maintenance]", "",
			"below its reserve"},
		{"a plan is put off for ever",
			"rules: {file: r.rules, strategy: interleaved}\nmissions: [{goal: g}]\nlimit: 1m",
			"rule g <- true | believe g rule g <- true | wait 1s", "limit"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			file := read(t, flat+c.scenario, c.rules)
			result := replay(t, check(t, file.Scenario), file)
			if !strings.Contains(fmt.Sprint(result.Missions, result.Breaches), c.want) {
				t.Error(result.Missions, result.Breaches)
			}
		})
	}
}

func TestALimitGivesUnknownAndNeverHolds(t *testing.T) {
	s := example(t, "courier.yaml").Scenario
	whole := check(t, s)
	for limit := 1; limit < whole.States; limit++ {
		r := checkWith(t, s, verify.Options{Limit: limit})
		if r.Verdict != verify.Unknown || r.Resources != nil || r.Architecture[1].Verdict != verify.Unknown {
			t.Errorf("with %d of %d states: %+v", limit, whole.States, r.Outcome)
		}
	}
}

func TestWhatTurnsOnTimeIsNotProved(t *testing.T) {
	const brief = "missions: [{task: {goto: Closet}}]\nassume: {may_close_briefly: c}"
	r := check(t, read(t, flat+battery+brief, "").Scenario)
	if f := r.Properties[1]; r.Verdict != verify.Unknown || !strings.Contains(f.Remark, "a matter of time") {
		t.Errorf("%+v", r)
	}
}
