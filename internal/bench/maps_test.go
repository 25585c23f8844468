//go:build maps

package bench_test

import (
	"flag"
	"strings"
	"testing"

	"github.com/milou-robot/milou/internal/bench"
	"github.com/milou-robot/milou/internal/input"
	"github.com/milou-robot/milou/internal/robot"
)

var folder = flag.String("maps", "", "a folder of ROS maps")

func TestErrandsOnRealMaps(t *testing.T) {
	for name, least := range map[string]float64{"turtlebot4": 0.95, "nomad200": 0.85} {
		model, err := input.Model(name)
		if err != nil {
			t.Fatal(err)
		}

		report, err := bench.Errands{
			Path: *folder, Models: []*robot.Model{model}, Count: 20, Seed: 1, Progress: func(int, int) {},
		}.Run()
		if err != nil {
			t.Fatal(err)
		}

		for _, row := range report.Rows {
			if row.Metric == "arrived" {
				t.Logf("%s on %s: %.0f%% of %d arrive", name, row.Condition, 100*row.Mean, row.N)
			}
			if row.Metric == "arrived" && row.Mean < least || row.Metric == "collisions" && row.Mean > 0 {
				t.Errorf("%+v; the failures are %+v", row, report.Failures)
			}
		}
		for _, skipped := range report.Skipped {
			if !strings.Contains(skipped.Reason, "mask") && !strings.Contains(skipped.Reason, "no room") {
				t.Errorf("a map did not load: %+v", skipped)
			}
		}
	}
}
