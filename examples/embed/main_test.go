package main

import (
	"os"
	"strings"
	"testing"

	"github.com/milou-robot/milou/msgs"
)

func TestAVisitEndsWithItsResult(t *testing.T) {
	for place, want := range map[string]string{"Lab": msgs.MissionAchieved, "Moon": msgs.MissionRejected} {
		if result, err := visit("../office/open.yaml", place); err != nil || result.Status != want {
			t.Errorf("%s: got %+v, %v; want %s", place, result, err, want)
		}
	}
}

func TestTheManualShowsThisCode(t *testing.T) {
	source, err := os.ReadFile("main.go")
	if err != nil {
		t.Fatal(err)
	}
	page, err := os.ReadFile("../../docs/library.md")
	if err != nil {
		t.Fatal(err)
	}

	_, function, found := strings.Cut(string(source), "\nfunc visit")
	if !found || !strings.Contains(string(page), function) {
		t.Error("docs/library.md does not show visit as it is in main.go")
	}
}
