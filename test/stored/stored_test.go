// Package stored_test opens files that earlier releases wrote. testdata/README.md says how each was made.
package stored_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/policy"
	"github.com/milou-robot/milou/internal/planning/meta"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/store/experience"
	"github.com/milou-robot/milou/msgs"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func fixture(name string) []byte { return must(os.ReadFile(filepath.Join("testdata", name))) }

// readScenario reads a scenario in testdata, with each of some texts replaced: old, new, old, new and so on.
func readScenario(name string, replacements ...string) *scenario.Scenario {
	text := strings.NewReplacer(replacements...).Replace(string(fixture(name)))
	return must(load.Parse(filepath.Join("testdata", name), []byte(text))).Scenario
}

// play runs a scenario in the coarse world, and passes each message to see. The state folder may be empty.
func play(s *scenario.Scenario, state string, see func(local.Message)) *run.Result {
	options := run.Coarse(s.Site, s.Robot.Model)
	options.State = state
	options.Observers = []func(local.Message){see}
	return must(run.Run(s, options))
}

func TestTheExperienceIsRead(t *testing.T) {
	store := must(experience.Open("testdata", readScenario("experience.yaml").Site))

	equal(t, "the experience", store.Before, msgs.Experience{
		Doors: []msgs.DoorHabit{
			{Name: "store-door", ShutFor: 108.76138242661786, Reopenings: 1},
			{Name: "side-door", ShutFor: 105.49999999999866},
		},
		SlowSpots: []msgs.SlowSpot{
			{X: 8.58850826626182, Y: 2.4220866101504486, Delay: 1.0064881841807762, Passages: 2},
			{X: 11.754715196610036, Y: 5.363230169934372, Delay: 1.3285066585118797, Passages: 1},
		},
	})
}

func TestTheSynthesisedPolicyIsFollowed(t *testing.T) {
	s := readScenario("synthesize.yaml", "assume:", "follow: synthesized.agent.yaml\nassume:")

	step := func(name, mission string, node, then int) policy.State {
		action := policy.Action{Kind: policy.Step, Name: name, Mission: mission, Node: node}
		return policy.State{Action: action, Then: then, Else: policy.None}
	}
	pass := policy.Action{Kind: policy.Pass, Name: "store-door", To: geom.Point{X: 8, Y: 4.06}}
	equal(t, "the policy", s.Site.Policy, &policy.Policy{
		Start: geom.Point{X: 1.5, Y: 1.5}, Doors: []string{"store-door"},
		Missions: []string{"parts", "bell"}, LastRelease: 5 * time.Second,
		States: []policy.State{
			{Action: pass, Then: 1, Else: 1},
			step("goto Store", "parts", 1, 2),
			step("do load", "parts", 2, 3),
			step("goto Lab", "parts", 3, 4),
			step("do ring", "bell", 0, 5),
			{Action: policy.Action{Kind: policy.Stop}, Then: policy.None, Else: policy.None},
		},
	})

	// This needs the real navigator, since the coarse world finds no way round a shut door.
	result := must(run.Run(s, run.Options{Seed: 1}))
	var followed []string
	for _, decision := range result.Decisions {
		if strings.Contains(decision.Reason, "the policy is to") {
			followed = append(followed, decision.Step)
		}
	}
	equal(t, "the policy's steps", slices.Compact(followed),
		[]string{"goto (8, 4.06)", "goto Store", "do load", "goto Lab", "do ring"})
	if !result.Succeeded() {
		t.Errorf("%+v", result.Missions)
	}
}

func TestTheTrainedPolicyIsFollowed(t *testing.T) {
	s := readScenario("day.yaml", "{unit: 1s}", "{unit: 1s, policy: trained.policy.yaml}")
	rules := s.Control.Policy

	counts := map[string]int{}
	for state := range rules {
		counts[state.Question.String()]++
	}
	equal(t, "the number of rules", counts, map[string]int{"arrival": 54, "effort": 14, "drift": 2})
	for _, want := range []struct {
		question, state, action string
		seen                    int
		gain                    float64
	}{
		{"arrival", "price high, utility medium, tightness low, fit high, load high, prospect high",
			"delay", 281, 0.39},
		{"effort", "price medium, utility medium, fit high, room unknown, load low", "roomy", 11054, 0.042},
	} {
		got := rules[meta.Parse(want.question, want.state)]
		if fmt.Sprint(got.Action) != want.action || got.Seen != want.seen || got.Gain != want.gain {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}

	departures := 0 // choices that the default strategy would not have made
	result := play(s, "", func(m local.Message) {
		choice, ok := m.Body.(msgs.Control)
		if !ok {
			return
		}
		rule, covered := rules[meta.Parse(choice.Question, choice.State)]
		if covered && (choice.Strategy != string(meta.RL) || choice.Action != fmt.Sprint(rule.Action)) {
			t.Errorf("%+v goes against the rule %+v", choice, rule)
		}
		if rule.Gain > 0 {
			departures++
		}
	})
	if departures == 0 || result.Achieved() == 0 {
		t.Errorf("%d departures from the default, and %d missions achieved", departures, result.Achieved())
	}
}
