package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestTheGoTypesHaveNotDriftedFromTheInterfaces(t *testing.T) {
	const folder = "../.."

	want, err := generate(folder)
	if err != nil {
		t.Fatal(err)
	}
	got, err := os.ReadFile(filepath.Join(folder, output))
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(want), string(got)); diff != "" {
		t.Errorf("run \"go generate ./msgs\":\n%s", diff)
	}
}

func TestWhatGoWouldNotCarryIsRefused(t *testing.T) {
	for _, line := range []string{"float64 radius 0.3", "int32[3] corners", "string<=8 name", "int8 MOST=3"} {
		err := translate(&strings.Builder{}, "Thing", "# A thing.\n\n"+line+"\n")
		if err == nil || !strings.Contains(err.Error(), line) {
			t.Errorf("%s: %v", line, err)
		}
	}
}
