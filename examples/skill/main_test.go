package main

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"speaker": main}) }

func TestASimulatedRunCallsTheSkillOnlyIfAsked(t *testing.T) {
	for flag, want := range map[string]int{"--call-skills": 1, "--json": 0} {
		out, err := exec.Command("speaker", "sim", flag, "errand.yaml").CombinedOutput()
		if err != nil || strings.Count(string(out), `the robot says "Your parcel is here"`) != want {
			t.Errorf("with %s: %v: %s", flag, err, out)
		}
	}
}
