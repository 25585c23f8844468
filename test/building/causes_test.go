package building_test

import (
	"strings"
	"testing"

	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/internal/proof/floorplan"
)

func TestAZoneThatBarsTheWayToAnotherFloorIsNamed(t *testing.T) {
	const zones = "zones: {spill: {polygon: [[4.6, 0], [4.8, 0], [4.8, 5], [4.6, 5]], traversability: 0}}"
	for want, change := range map[string][2]string{
		"the way to ward is barred by keep-out zone spill": {"first: {walls", "first: {" + zones + ", walls"},
		"at lift east, the way to":                         {"places: {store", zones + "\n      places: {store"},
	} {
		text := strings.Replace(tower, change[0], change[1], 1) + alone + toWard
		file, err := load.Parse("s.yaml", []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		s := file.Scenario
		start := floorplan.Position{Floor: "ground", Point: s.Robot.Start.Point}
		checked := floorplan.New(s.Site, s.Robot.Model).Unreachable(start, task.Goal(s.Site.Places[2]), "here")

		for _, reason := range []string{checked, play(t, text).Missions[0].Reason} {
			if !strings.Contains(reason, want) || !strings.HasSuffix(reason, "keep-out zone spill") {
				t.Errorf("got %q, want %q", reason, want)
			}
		}
	}
}
