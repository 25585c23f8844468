//go:build maps

package bench_test

import (
	"flag"
	"testing"
	"time"

	"github.com/milou-robot/milou/internal/lab/bench"
)

var instances = flag.String("optw", "", "a folder of instances of orienteering")

func quiet(int, int) {}

func TestTheSchedulerBeatsIMPAndLosesNoneOfTheMostImportant(t *testing.T) {
	report, err := bench.Missions{
		Strategies: []string{"amsia", "imp"}, Samples: 5, Length: 15000 * time.Second, Seed: 1, Progress: quiet,
	}.Run()
	if err != nil || len(report.Tests) != 9 {
		t.Fatal(report, err)
	}

	for _, test := range report.Tests {
		significant, least := test.P < 0.05, map[string]float64{"high": 10}[test.Condition]
		if test.Metric == "effectiveness" && (!significant || test.Difference <= least) ||
			test.Metric == "importance_effectiveness" && significant && test.Difference < 0 {
			t.Errorf("%+v", test)
		}
	}
}

func TestTheSchedulerComesNearTheBestKnownScores(t *testing.T) {
	report, err := bench.Orienteer(*instances, 1, quiet)
	if err != nil || report.MeanGap == nil || *report.MeanGap > 0.5 {
		t.Fatal(report, err)
	}
}

func TestTheSchedulerEarnsNearlyWhatTheBestOrderDoes(t *testing.T) {
	report, err := bench.Overload{Count: 20, Seed: 2, Progress: quiet}.Run()
	if err != nil || report.Share < 95 || report.Collisions > 0 {
		t.Fatal(report, err)
	}
}
