package bench

import (
	"fmt"
	"slices"

	"github.com/milou-robot/milou/internal/lab/experiment"
	"github.com/milou-robot/milou/internal/lab/train"
	"github.com/milou-robot/milou/internal/planning/meta"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/internal/scenario"
)

// ranking is the order in which Raja and Lesser's strategies came out, the best first.
var ranking = []meta.Strategy{meta.RL, meta.SHS, meta.NHS, meta.Deterministic, meta.Random}

// controlMetrics are the rows of Raja and Lesser's table 1. All but the first are in per cent.
var controlMetrics = []metric{
	{name: "utility", heading: "utility", print: withSpread},
	{name: "control_time", heading: "control time", print: asMean("%.1f%%")},
	{name: "rescheduled", heading: "rescheduled", print: asMean("%.1f%%")},
	{name: "completed", heading: "completed", print: asMean("%.1f%%")},
	{name: "delayed", heading: "delayed", print: asMean("%.1f%%")},
}

func measureControl(s *scenario.Scenario, r *run.Result) []float64 {
	ofTasks := func(count int) float64 { return 100 * float64(count) / float64(max(1, len(s.Missions))) }
	return []float64{
		r.Utility(s), 100 * r.Control.Spent / roverRun.Seconds() / float64(len(s.Robots())),
		ofTasks(r.Control.Rescheduled), ofTasks(r.Achieved()), ofTasks(r.Control.Delayed),
	}
}

// Meta is the experiment of Raja and Lesser: five strategies of meta-level control, for two rovers.
// In each condition RL first learns from the given number of episodes. Every strategy is then
// measured on the same fresh seeds.
func (b Repeated) Meta(conditions []string, episodes int) (*Report, error) {
	g, err := newCoarseWorld(roverSite())
	if err != nil {
		return nil, err
	}
	report := newReport(fmt.Sprintf("Means of %d runs of %v in the coarse world. Utility is that of both"+
		" robots. rl has learned from %d other runs.", b.Runs, roverRun, episodes), controlMetrics...)

	for i, condition := range conditions {
		trainer := train.Trainer{
			Workload: func(seed uint64) *scenario.Scenario {
				return roverScenario(g.site, g.model, condition, seed)
			},
			World: g.options, Episodes: episodes, Seed: b.Seed,
			Progress: b.Progress.Part(2*i, 2*len(conditions)),
		}
		policy, _, err := trainer.Learn()
		if err != nil {
			return nil, err
		}

		figures := make([][]float64, len(ranking)*b.Runs)
		progress := b.Progress.Part(2*i+1, 2*len(conditions))
		err = experiment.InParallel(len(figures), 0, progress, func(n int) error {
			control := meta.Settings{Strategy: ranking[n/b.Runs], Policy: policy}
			s, result, err := trainer.RunEpisode(train.Evaluating, n%b.Runs, control)
			if err == nil {
				figures[n] = measureControl(s, result)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
		report.addRanking(condition, slices.Collect(slices.Chunk(figures, b.Runs)))
	}
	return report, nil
}

// addRanking adds each strategy's runs, and tests each strategy against the next in the ranking.
func (r *Report) addRanking(condition string, runs [][][]float64) {
	for i, strategy := range ranking {
		r.addRuns(condition, string(strategy), runs[i])
		if i > 0 {
			r.addTTest(condition, string(ranking[i-1]), string(strategy), runs[i-1], runs[i])
		}
	}
}
