package main

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"toy": main}) }

func TestTheToyRunsAnErrand(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	out, err := exec.Command("toy", "drive", "errand.yaml").CombinedOutput()
	if err != nil || !strings.Contains(string(out), "1 of 1 mission achieved") {
		t.Errorf("%v: %s", err, out)
	}
}
