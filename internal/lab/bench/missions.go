package bench

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/lab/experiment"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator"
	"github.com/milou-robot/milou/sim"
)

// warmUp comes before each sample. Over nine in ten deadlines are shorter.
const warmUp = 3000 * time.Second

// ours is the strategy that the others are tested against.
const ours = "amsia"

// effectiveness names the metrics, in the order of a trial's scores.
var effectiveness = []string{"effectiveness", "mission_effectiveness", "importance_effectiveness"}

// Missions is the benchmark of more missions than a robot can serve.
type Missions struct {
	Strategies []string
	Samples    int
	Length     time.Duration // the length of one sample
	Seed       uint64
	Full       bool // drive with the whole stack, and not in the coarse world

	// Progress is told of each run that is done. It is called from several goroutines.
	Progress func(done, total int)
}

// MissionsReport is the result of the Missions benchmark. The metrics are in per cent.
type MissionsReport struct {
	World      string             `json:"world"`
	Rows       []Row              `json:"rows"`
	Tests      []experiment.TTest `json:"tests"`
	Collisions int                `json:"collisions"`
	Sudden     int                `json:"sudden"` // collisions with an obstacle that had only just appeared
}

// trial is one run, and what it scored.
type trial struct {
	condition, strategy string
	scenario            *scenario.Scenario
	seed                uint64
	scores              [3]float64
	collisions, sudden  int
	at                  geom.Point
}

// Run runs the benchmark on all cores. Every strategy gets the same samples.
func (b Missions) Run() (*MissionsReport, error) {
	model, err := load.Model("nomad200")
	if err != nil {
		return nil, err
	}
	site := workplace()
	options, report := run.Options{Atlas: navigator.NewAtlas(site, model)}, &MissionsReport{World: "full"}
	if !b.Full {
		options.Roads, report.World = sim.NewRoads(options.Atlas, site), "coarse"
	}

	var trials []*trial
	for _, c := range arrivalRates {
		for sample := range b.Samples {
			seed := b.Seed<<16 + uint64(sample)
			w := workload(site, model, c.gap, warmUp+b.Length, seed)
			for _, strategy := range b.Strategies {
				trials = append(trials, &trial{condition: c.name, strategy: strategy, scenario: w, seed: seed})
			}
		}
	}

	longestFirst := func(i int) error { return trials[len(trials)-1-i].run(options) }
	if err := experiment.InParallel(len(trials), 0, b.Progress, longestFirst); err != nil {
		return nil, err
	}

	report.sum(trials, b.Strategies)
	return report, nil
}

// see counts the collisions with an obstacle that had only just appeared.
func (t *trial) see(message local.Message) {
	switch body := message.Body.(type) {
	case sim.Truth:
		t.at = geom.NewPose(body.Pose.Planar()).Point
	case msgs.WorldEvent:
		model := t.scenario.Robot.Model
		sudden := func(o scenario.Obstacle) bool {
			age, gap := (message.Time - o.Appears).Seconds(), o.Circle.Centre.Distance(t.at)-o.Circle.Radius
			return age >= 0 && age <= model.StoppingTime() && gap < 2*model.Body.Reach()
		}
		if body.Collision && slices.ContainsFunc(t.scenario.World.Obstacles, sudden) {
			t.sudden++
		}
	}
}

// run scores the missions whose deadlines fall within the sample.
func (t *trial) run(options run.Options) error {
	options.Seed, options.Experiment.Baseline = t.seed, baselines[t.strategy]
	options.Observers = []func(local.Message){t.see}
	result, err := run.Run(t.scenario, options)
	if err != nil {
		return err
	}

	var earned, offered [3]float64
	for i, m := range t.scenario.Missions {
		if due := m.Release + m.Deadline; due < warmUp || due > t.scenario.Limit {
			continue
		}

		weights := [3]float64{m.Importance + 1, 1, 0}
		if m.Importance == topImportance {
			weights[2] = 1
		}
		for metric, weight := range weights {
			offered[metric] += weight
			if result.Missions[i].Status == msgs.MissionAchieved {
				earned[metric] += weight
			}
		}
	}

	for metric := range t.scores {
		t.scores[metric] = 100
		if offered[metric] > 0 {
			t.scores[metric] *= earned[metric] / offered[metric]
		}
	}
	t.collisions = result.Collisions
	return nil
}

func (r *MissionsReport) sum(trials []*trial, names []string) {
	r.Tests = []experiment.TTest{}
	for _, t := range trials {
		r.Collisions += t.collisions
		r.Sudden += t.sudden
	}

	for _, c := range arrivalRates {
		samples := func(strategy string, metric int) (values []float64) {
			for _, t := range trials {
				if t.condition == c.name && t.strategy == strategy {
					values = append(values, t.scores[metric])
				}
			}
			return values
		}

		for _, strategy := range names {
			for i, metric := range effectiveness {
				r.Rows = append(r.Rows, newRow(c.name, strategy, metric, samples(strategy, i)))
				if strategy != ours && slices.Contains(names, ours) {
					test := experiment.Compare(samples(ours, i), samples(strategy, i))
					test.Condition, test.Metric, test.Strategy, test.Against = c.name, metric, ours, strategy
					r.Tests = append(r.Tests, test)
				}
			}
		}
	}
}

// Print writes the means, and then the tests.
func (r *MissionsReport) Print(out io.Writer) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	heading := strings.Join(effectiveness, "\t")

	fmt.Fprintf(table, "In the %s world, in per cent: the mean of %d samples, and its standard deviation.\n\n",
		r.World, r.Rows[0].N)
	fmt.Fprintln(table, "rate\tstrategy\t"+heading)
	for line := range slices.Chunk(r.Rows, len(effectiveness)) {
		fmt.Fprint(table, line[0].Condition+"\t"+line[0].Strategy)
		for _, row := range line {
			fmt.Fprintf(table, "\t%.1f ± %.1f", row.Mean, row.SD)
		}
		fmt.Fprintln(table)
	}

	if len(r.Tests) > 0 {
		fmt.Fprintf(table, "\nWhat %s gains, with the p of Student's t-test: unpaired, and paired by sample.\n\n",
			ours)
		fmt.Fprintln(table, "rate\tagainst\t"+heading)
	}
	for line := range slices.Chunk(r.Tests, len(effectiveness)) {
		fmt.Fprint(table, line[0].Condition+"\t"+line[0].Against)
		for _, test := range line {
			fmt.Fprintf(table, "\t%+.1f (%.3f, %.3f)", test.Difference, test.P, test.PairedP)
		}
		fmt.Fprintln(table)
	}

	if r.World == "full" {
		fmt.Fprintf(table, "\nCollisions: %d, of which %d were with an obstacle"+
			" that appeared too near to stop for.\n",
			r.Collisions, r.Sudden)
	}
	return table.Flush()
}
