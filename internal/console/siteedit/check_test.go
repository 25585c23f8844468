package siteedit_test

import (
	"strings"
	"testing"
)

func TestAPlaceIsFlaggedForTheRobotThatCannotReachIt(t *testing.T) {
	p := open(t, "site.yaml", rooms)
	p.add("places", "C", "8 2")
	for model, want := range map[string]int{"turtlebot4": 0, "nomad200": 1} {
		if found := p.check(model); len(found.Unreachable) != want || want > 0 && found.Unreachable["C"] == "" {
			t.Errorf("%s: %+v", model, found)
		}
	}
}

func TestCheckNamesTheTrueCause(t *testing.T) {
	p := open(t, "s.yaml", `robots: [{model: nomad200, start: [1, 1, 0]}]
site:
  walls: [[0, 0, 9, 0], [0, 4, 9, 4], [3, 0, 3, 1.5], [3, 2.5, 3, 4], [6, 0, 6, 1.7], [6, 2.25, 6, 4]]
  places: {hall: {at: [4.5, 2]}, nook: {at: [8, 2]}}
  zones:
    corner: {polygon: [[0, 3], [1, 4], [0, 4]], traversability: 0}
    far: {polygon: [[8, 0], [9, 0], [9, 1]], traversability: 0}
`)
	spill := p.add("zones", "spill", "2.5 1 3.5 1 3.5 3 2.5 3")
	for want, values := range map[string]map[string]string{
		"": {"speed": "0.1"},
		"the way to hall is barred by keep-out zone spill": {"traversability": "0"},
		"the way to hall is barred by one-way zone spill":  {"one_way": "180"},
	} {
		spill.Values = values
		found := p.check("nomad200").Unreachable
		if found["hall"] != want || !strings.HasSuffix(found["nook"], "wide enough for the robot") {
			t.Errorf("%v: %q", values, found)
		}
	}
}
