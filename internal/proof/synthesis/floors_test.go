package synthesis_test

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/proof/conformance"
	"github.com/milou-robot/milou/internal/proof/synthesis"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/internal/scenario"
)

// inTower returns a scenario on the site of three floors.
func inTower(t *testing.T, text string) *scenario.Scenario {
	t.Helper()
	file, err := load.Parse("s.yaml",
		[]byte("site: ../testdata/tower.yaml\nrobots: [{model: turtlebot4, start: [6, 2, 0]}]\n"+text))
	if err != nil {
		t.Fatal(err)
	}
	return file.Scenario
}

func TestASurePolicyKeepsOutOfALiftThatMayLeaveItOnAFloorBetween(t *testing.T) {
	s := inTower(t, "missions: [{name: m, task: {goto: ward}}]\nassume: {may_close: main}")
	r := derive(t, s, synthesis.Options{})
	if r.Verdict != synthesis.Succeeds || !slices.Equal(r.States, []string{"goto ward for m", "stop"}) {
		t.Errorf("%s: %q", r.Verdict, r.States)
	}
}

func TestAPolicyRidesALiftOrDoesWithoutIt(t *testing.T) {
	const gamble = "missions: [{name: m, task: {goto: lab}}]\n" +
		"assume: {may_close: main, chances: {main: 10%}}\n"

	r := derive(t, inTower(t, gamble), synthesis.Options{Best: true})
	if *r.Chance != 0.9 || !strings.HasPrefix(r.States[0], "ride lift main to middle; if it is out of") {
		t.Fatalf("chance %v: %q", *r.Chance, r.States)
	}
	path := filepath.Join(t.TempDir(), "agent.yaml")
	if err := os.WriteFile(path, r.Policy.Text(), 0o600); err != nil {
		t.Fatal(err)
	}

	for world, achieved := range map[string]bool{"[]": true, "[{at: 0s, lift: main, is: offline}]": false} {
		s := inTower(t, gamble+"give_up_after: 10s\nfollow: "+path+"\nworld: {events: "+world+"}")
		if !reflect.DeepEqual(s.Site.Policy, r.Policy) {
			t.Fatalf("the policy is read back as %+v", s.Site.Policy)
		}
		checker := conformance.New(s)
		result, err := run.Run(s, run.Options{Seed: 1, Observers: []func(local.Message){checker.See}})
		if err != nil {
			t.Fatal(err)
		}
		report, err := checker.Report()
		if result.Succeeded() != achieved || err != nil || !report.Conforms || len(report.Unassumed) > 0 {
			t.Errorf("with events %s: %+v; %+v, %v", world, result.Missions, report, err)
		}
	}
}
