package synthesis_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/proof/conformance"
	"github.com/milou-robot/milou/internal/proof/synthesis"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/msgs"
)

// vestibule has a short way east through a small room with two doors, and a long way round it.
const vestibule = `
site:
  bounds: [0, 0, 12, 9]
  walls: [[4, 0, 4, 1], [4, 2.2, 4, 7], [8, 0, 8, 1], [8, 2.2, 8, 7], [4, 7, 8, 7], [4, 0, 8, 0]]
  places: {West: {at: [2, 1.6]}, East: {at: [10, 1.6]}, Inside: {at: [6, 4]}, Dock: {at: [1, 4]}}
  doors: {in: {from: [4, 1], to: [4, 2.2]}, out: {from: [8, 1], to: [8, 2.2]}}
  skills: {grip: {takes: 2s}, ring: {takes: 2s}}
robots: [{name: milou, model: turtlebot4, start: [2, 1.6, 0]}]
`

func parse(t *testing.T, text string) *scenario.Scenario {
	t.Helper()
	file, err := load.Parse("s.yaml", []byte(vestibule+text))
	if err != nil {
		t.Fatal(err)
	}
	return file.Scenario
}

func derive(t *testing.T, s *scenario.Scenario, o synthesis.Options) *synthesis.Report {
	t.Helper()
	o.Limit = max(o.Limit, 20_000)
	r, err := synthesis.Derive(s, o)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

const (
	east = "missions: [{name: m, task: {goto: East}}]\n"
	dock = "maintain: {battery: {dock: West, driving: 2h, charging: 1h}}\n"
)

func TestPolicies(t *testing.T) {
	for _, c := range []struct {
		name, text string
		options    synthesis.Options
		want       string
	}{
		{"it keeps out of a trap", east + "assume: {may_close: [in, out]}", synthesis.Options{},
			"succeeds: goto East for m; stop"},
		{"it tries a door that cannot trap it", east + "assume: {may_close: [in]}", synthesis.Options{},
			"succeeds: pass door in to (4.97, 1.6); if it is shut, 2; goto East for m; stop"},
		{"one state is too few", east, synthesis.Options{Memory: 1}, "no policy: "},
		{"two do without the short cut", east + "assume: {may_close: [in]}", synthesis.Options{Memory: 2},
			"succeeds: goto East for m; stop"},
		{"the world shuts it out", "missions: [{name: m, task: {goto: Inside}}]\nassume: {may_close: [in, out]," +
			" may_fail: grip}",
			synthesis.Options{}, "no policy: in; out; The robot comes to door in, and the world has shut it.;" +
				" The robot comes to door out, and the world has shut it.; It stops, with m not achieved."},
		{"another skill stands in", "missions: [{name: m, task: {any: [{do: grip}, {do: ring, quality:" +
			" 0.5}]}}]\nassume: {may_fail: grip}",
			synthesis.Options{Reactive: true},
			"succeeds: do grip for m; if it fails, 3; stop; do ring for m, then 2"},
		{"it keeps its dock in reach",
			dock + "missions: [{name: m, task: {any: [{goto: Inside}, {goto: East, quality: 0.1}]}}]\n" +
				"assume: {may_close: [in, out]}", synthesis.Options{},
			"succeeds: goto East for m; goto West; stop"},
		{"it stops anywhere if the way to its dock has no trap", dock + east + "assume: {may_close: [in]}",
			synthesis.Options{Memory: 2}, "succeeds: goto East for m; stop"},
		{"it has goals of the user's",
			"missions: [{name: m, task: {any: [{goto: Inside}, {goto: East, quality: 0.1}]}}]\n" +
				"properties: [missions, {always: not at(Inside)}, {after_every: at(West)}]", synthesis.Options{},
			"succeeds: goto East for m; goto West; stop"},
		{"it is to pass by a place", east + "properties: [missions, {eventually: at(Inside)}]",
			synthesis.Options{},
			"succeeds: goto Inside; goto East for m; stop"},
		{"it keeps to the order of release",
			"missions: [{name: n, release: 9m, task: {goto: Inside}}, {name: m, task: {goto: East}}]",
			synthesis.Options{}, "succeeds: goto East for m; goto Inside for n; stop"},
		{"a visit is beyond the battery", dock + "missions: [{name: m, task: {goto: East, service: 90h}}]",
			synthesis.Options{}, "no policy: It stops, with m not achieved."},
		{"it is too large to search, and plainly lost",
			"missions: [{name: m, task: {all: [" + strings.Repeat("{do: ring}, ", 14) + "{goto: Inside}]}}]\n" +
				"assume: {may_close: [in, out]}", synthesis.Options{},
			"no policy: in; out; The world shuts door in at the start.; The world shuts door out at the start.;" +
				" There is no way to all that m needs."},
	} {
		r := derive(t, parse(t, c.text), c.options)
		got := r.Verdict + ": " + strings.Join(slices.Concat(r.States, r.Mishaps, r.Run), "; ")
		if got != c.want {
			t.Errorf("%s: got %s", c.name, got)
		}
	}
}

func TestTheBestPolicyTakesARiskOnlyIfThatPays(t *testing.T) {
	const doors = "assume: {may_close: [in, out], chances: {in: 10%%, out: 20%%}, costs: {minute: %g}}"

	if r := derive(t, parse(t, east+fmt.Sprintf(doors, 0.0)), synthesis.Options{Best: true}); *r.Chance != 1 ||
		*r.Utility != 1 {
		t.Errorf("with time free: %+v", r)
	}

	// It is trapped if it gets in, finds the way out shut, and then the way back.
	hurried := parse(t, east+fmt.Sprintf(doors, 0.5))
	best, sure := derive(t, hurried, synthesis.Options{Best: true}), derive(t, hurried, synthesis.Options{})
	if math.Abs(*best.Chance-(1-0.9*0.2*0.1)) > 1e-9 || *best.Utility <= *sure.Utility ||
		best.Verdict != synthesis.MayFail {
		t.Errorf("in a hurry: %+v, against %+v", best, sure)
	}
	if again, err := synthesis.Evaluate(hurried, best.Policy); err != nil || *again.Utility != *best.Utility {
		t.Errorf("evaluated: %+v, %v", again, err)
	}
	if small := derive(t, hurried, synthesis.Options{Best: true, Memory: 3}); *small.Utility >= *best.Utility ||
		len(small.States) > 3 {
		t.Errorf("with little memory: %+v", small)
	}
}

// follow plays one scenario with a policy that was made for another, by way of the policy's file.
func follow(t *testing.T, madeFor, played string) (r *run.Result, goals, handBack string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "agent.yaml")
	text := derive(t, parse(t, madeFor), synthesis.Options{}).Policy.Text()
	if err := os.WriteFile(path, text, 0o600); err != nil {
		t.Fatal(err)
	}

	s := parse(t, played+"\nfollow: "+path)
	checker := conformance.New(s)
	r, err := run.Run(s, run.Options{Seed: 1, Observers: []func(local.Message){checker.See}})
	if conformance, _ := checker.Report(); err != nil || !r.Succeeded() || !conformance.Conforms {
		t.Fatalf("%+v, %v, %+v", r, err, conformance.Fault)
	}
	for _, i := range r.Intentions {
		goals += i.Goal + " "
	}
	handsBack := func(d run.Decision) bool { return d.Outcome == msgs.DecisionHandBack }
	if at := slices.IndexFunc(r.Decisions, handsBack); at >= 0 {
		handBack = r.Decisions[at].Trigger
	}
	return r, goals, handBack
}

func TestTheRobotFollowsAPolicyUntilTheWorldLeavesItsModel(t *testing.T) {
	const trap, door = east + "assume: {may_close: [in, out]}\n", east + "assume: {may_close: [in]}\n"
	const late = "missions: [{name: n, release: 1m, task: {goto: East}}, {name: m, task: {goto: West}}]\n" +
		"properties: [missions, {always: not achieved(m) or achieved(n)}]\ngive_up_after: 20s\n"
	const low = "maintain: {battery: {dock: Dock, driving: 20m, charging: 10m}}\n" + trap

	for _, c := range []struct {
		name, madeFor, played, goals, handBack string
		long                                   bool
	}{
		{"the open doors are avoided", trap, trap, "East ", "", true},
		{"the door is open", door, door, "(4.97, 1.6) East ", "", false},
		{"the door is shut", door, door + "world: {events: [{at: 0s, close: in}]}", "(4.97, 1.6) East ", "",
			true},
		{"the long way is blocked", trap,
			trap + "world: {obstacles: [{polygon: [[3, 7], [4, 7], [4, 9.5], [3, 9.5]]}]}\ngive_up_after: 20s",
			"East East ", "the way is not as the policy expects", true},
		{"the battery runs low", low, low + "world: {battery: {charge: 22%}}", "Dock East Dock ", "", true},
		{"the second mission is released late", late, late, "East West ", "", true},
		{"another mission comes", trap,
			"missions: [{name: m, task: {goto: East}}, {release: 2s, task: {wait: 1s}}]", "",
			"mission errand-2 has come", false},
		{"the mission is another", trap, "missions: [{name: m, task: {goto: Inside}}]", "Inside ",
			"not as the policy expects", false},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			r, goals, handBack := follow(t, c.madeFor, c.played)
			if c.goals != "" && goals != c.goals || !strings.Contains(handBack, c.handBack) ||
				(r.Distance > 12) != c.long ||
				c.handBack == "" && handBack != "" && handBack != "the policy is at its end" {
				t.Errorf("it went %g m, to %s; %s", r.Distance, goals, handBack)
			}
		})
	}
}

func TestAPolicyMayNotStopWhereTheWayToTheDockLeadsThroughATrap(t *testing.T) {
	const trap = east + "assume: {may_close: [in, out]}\n"

	stopsInTheEast := derive(t, parse(t, trap), synthesis.Options{}).Policy
	if r, err := synthesis.Evaluate(parse(t, dock+trap), stopsInTheEast); err != nil ||
		r.Verdict != synthesis.MayFail {
		t.Errorf("%+v, %v", r, err)
	}
}
