package milou_test

import (
	"strings"
	"testing"

	"github.com/milou-robot/milou"
)

func TestAScenarioComesWithItsSiteAndRobot(t *testing.T) {
	s, err := milou.LoadScenario("examples/office/open.yaml")
	if err != nil {
		t.Fatal(err)
	}
	if lab, _ := s.Site.Place("Lab"); lab.At != (milou.Point{X: 14, Y: 8.5}) {
		t.Errorf("the lab is at %v", lab.At)
	}
	if s.Robot.Model.Name != "nomad200" {
		t.Errorf("the robot is a %s", s.Robot.Model.Name)
	}
}

func TestOnlyAScenarioIsLoaded(t *testing.T) {
	for path, want := range map[string]string{
		"examples/office/site.yaml": "this is not a scenario",
		"examples/absent.yaml":      "cannot open it",
	} {
		if _, err := milou.LoadScenario(path); err == nil || !strings.HasPrefix(err.Error(), path+": "+want) {
			t.Errorf("got %v, want %s: %s", err, path, want)
		}
	}
}
