package bench

import (
	"math"
	"testing"

	"github.com/milou-robot/milou/msgs"
)

func quietly(runs int) Repeated { return Repeated{Runs: runs, Seed: 1, Progress: func(int, int) {}} }

// meanOf returns the mean in the last row of a strategy and a metric.
func (r *Report) meanOf(strategy, metric string) (mean float64) {
	for _, row := range r.Rows {
		if row.Strategy == strategy && row.Metric == metric {
			mean = row.Mean
		}
	}
	return mean
}

func TestTheRoversTasksHaveThePapersShapes(t *testing.T) {
	g, _ := newCoarseWorld(roverSite())
	for environment, want := range map[string][2]int{"smm": {13, 0}, "cht": {0, 20}, "all": {4, 4}} {
		var got [2]int
		for _, m := range roverScenario(g.site, g.model, environment, 1).Missions {
			kind, worth := 0, rockWorth
			if m.Task[0].Kind == msgs.TaskSum {
				kind, worth = 1, soilWorth
			}
			got[kind]++
			if math.Abs((m.Importance+1)/worth-1) > taskSpread {
				t.Errorf("%s is worth %g", m.Name, m.Importance+1)
			}
		}
		if got != want {
			t.Errorf("%s has %v simple and complex tasks", environment, got)
		}
	}
}

func TestControlBeatsAlwaysThinkingWhichBeatsChance(t *testing.T) {
	t.Parallel()
	r, err := quietly(12).Meta([]string{"amm"}, 0)
	if err != nil {
		t.Fatal(err)
	}
	shs, always := r.meanOf("shs", "utility"), r.meanOf("deterministic", "utility")
	if shs <= always || always <= r.meanOf("random", "utility") || r.meanOf("rl", "utility") != shs ||
		r.meanOf("deterministic", "delayed") != 0 {
		t.Errorf("%+v", r.Rows)
	}
}

func TestNoMissionIsLostToLossesAPartitionAndADeath(t *testing.T) {
	t.Parallel()
	r, err := quietly(20).Faults(0.3)
	if err != nil {
		t.Fatal(err)
	}
	if len(r.Failures) > 0 || r.meanOf("team", "achieved") < 10 || r.meanOf("team", "duplicated") == 0 {
		t.Errorf("%+v\n%+v", r.Rows, r.Failures)
	}
}
