//go:build proofs

package verify_test

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/milou-robot/milou/internal/proof/promela"
	"github.com/milou-robot/milou/internal/proof/verify"
	"github.com/milou-robot/milou/internal/scenario"
)

var programs = flag.Int("programs", 500, "how many random programs to compare")

func command(t *testing.T, folder string, words ...string) string {
	t.Helper()
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Dir = folder
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %v\n%s", words, err, out[max(0, len(out)-2000):])
	}
	return string(out)
}

// export writes a scenario's model to m.pml in a folder.
func export(t *testing.T, s *scenario.Scenario) (folder string, _ *promela.Model) {
	t.Helper()
	model, err := promela.Export(s)
	folder = t.TempDir()
	if err != nil ||
		os.WriteFile(filepath.Join(folder, "m.pml"), []byte(model.Text), 0o600) != nil {
		t.Fatal(err)
	}
	return folder, model
}

// refuted reports whether Spin's search has found an error. The search must have been exhaustive.
func refuted(t *testing.T, out string) bool {
	t.Helper()
	if strings.Contains(out, "too small") || strings.Contains(out, "d_step") ||
		!strings.Contains(out, "errors: ") {
		t.Fatal(out)
	}
	return !strings.Contains(out, "errors: 0")
}

func TestVerdictsOnRandomProgramsAgreeWithSpin(t *testing.T) {
	tally := map[string]int{}
	for seed := range *programs {
		text, rules := program(seed)
		s := read(t, text, rules).Scenario
		folder, model := export(t, s)

		// The Tiny C Compiler takes a twentieth of the time that GCC does.
		command(t, folder, "spin", "-a", "m.pml")
		command(t, folder, "tcc", "-w", "-DNOREDUCE", "-o", "pan", "pan.c")

		for i, finding := range check(t, s).Properties {
			claim := model.Claims[i]
			out := command(t, folder, "./pan", "-a", "-n", "-w14", "-m20000", "-N", claim.Name)
			holds := refuted(t, out) == claim.Negated
			tally[fmt.Sprint(i, finding.Verdict)]++
			if (finding.Verdict == verify.Holds) != holds {
				t.Errorf("program %d: %s: %s, and by Spin %t\n%s%s", seed, claim.Property, finding.Verdict, holds,
					strings.TrimPrefix(text, flat), rules)
			}
		}
	}

	t.Log("verdicts by property:", tally)
	for property := range 6 {
		for _, verdict := range []verify.Verdict{verify.Holds, verify.Fails} {
			if tally[fmt.Sprint(property, verdict)] < *programs/10 {
				t.Errorf("property %d seldom %s, so the comparison shows little", property, verdict)
			}
		}
	}
}

func TestAnExportRunsInSpinAsTheManualSays(t *testing.T) {
	for strategy, fails := range map[string]bool{"atomic": false, "interleaved": true} {
		folder, _ := export(t, deliveries(t, strategy).Scenario)
		if out := command(t, folder, "spin", "-run", "-a", "-ltl", "claim1", "m.pml"); refuted(t, out) != fails {
			t.Errorf("%s: %s", strategy, out)
		}
	}
}

func TestVerdictsOnLiftsAgreeWithSpin(t *testing.T) {
	const mission = "missions: [{name: m, goal: there}]\nrules: "
	const visitRules = "action go = goto ward\n  post there\n\nrule there <- not there | go\n"
	rules := filepath.Join(t.TempDir(), "visit.rules")
	if err := os.WriteFile(rules, []byte(visitRules), 0o600); err != nil {
		t.Fatal(err)
	}

	for lifts, fails := range map[string]bool{"": false, "express": false, "main": true, "main,express": true} {
		s := inTower(t, mission+rules+"\nassume: {may_close: ["+lifts+"]}").Scenario
		folder, _ := export(t, s)
		command(t, folder, "spin", "-a", "m.pml")
		command(t, folder, "tcc", "-w", "-DNOREDUCE", "-o", "pan", "pan.c")
		bySpin := refuted(t, command(t, folder, "./pan", "-a", "-n", "-w14", "-N", "claim1"))
		if verdict := check(t, s).Verdict; bySpin != fails || (verdict == verify.Fails) != fails {
			t.Errorf("lifts [%s]: %s, and refuted by Spin: %t", lifts, verdict, bySpin)
		}
	}
}
