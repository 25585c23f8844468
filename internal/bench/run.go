package bench

import (
	"cmp"
	"fmt"
	"runtime"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/robot"
	"github.com/milou-robot/milou/internal/stack"
	"github.com/milou-robot/milou/internal/trace"
	"github.com/milou-robot/milou/nodes/navigator"
)

// Errands is the benchmark of random errands on ROS maps.
type Errands struct {
	Path   string // a folder of maps, or one map
	Models []*robot.Model
	Count  int // errands for each map and model
	Seed   uint64

	// Progress is told of each errand that is done, and how many there are to
	// do. It is called from several goroutines.
	Progress func(done, total int)
}

// outcome is how one errand went.
type outcome struct {
	errand
	result     *stack.Result
	worstError float64 // m, of localisation
	elapsed    time.Duration
}

// Run runs the benchmark on all cores. Only its speed-ups vary between runs.
func (b Errands) Run() (*Report, error) {
	report := newReport()
	floors, err := findMaps(b.Path, report)
	if err != nil {
		return nil, err
	}
	total := len(floors) * len(b.Models) * b.Count

	for _, model := range b.Models {
		var all []outcome
		for _, f := range floors {
			outcomes, err := b.runOn(f, model, total)
			if err != nil {
				return nil, err
			}

			b.Progress(b.Count-len(outcomes), total)
			if len(outcomes) == 0 {
				report.skip(f.name, "it has no room for an errand of "+model.Name)
			}
			report.add(f.name, model.Name, outcomes)
			report.noteFailures(f.name, model.Name, outcomes)
			all = append(all, outcomes...)
		}
		report.add(allMaps, model.Name, all)
	}

	if len(report.Rows) == 0 {
		why := "give a folder with map_server YAML files in it"
		if len(report.Skipped) > 0 {
			why = report.Skipped[0].Reason
		}
		return nil, fmt.Errorf("%s: no map to run errands on: %s", b.Path, why)
	}
	return report, nil
}

func (b Errands) runOn(f floor, model *robot.Model, total int) ([]outcome, error) {
	errands := drawErrands(f.name, f.site, model.Body, b.Count, b.Seed)
	if len(errands) == 0 {
		return nil, nil
	}
	atlas := navigator.NewAtlas(f.site, model)

	outcomes := make([]outcome, len(errands))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))

	for i, e := range errands {
		group.Go(func() (err error) {
			o := &outcomes[i]
			watch := trace.Sampler(func(s trace.Sample) { o.worstError = max(o.worstError, s.Error()) })

			began := time.Now()
			o.result, err = stack.Run(e.scenario(f.site, model), stack.Options{
				Seed: e.seed, Atlas: atlas, Onlookers: []func(local.Message){watch},
			})
			o.errand, o.elapsed = e, cmp.Or(time.Since(began), time.Nanosecond)

			b.Progress(1, total)
			return err
		})
	}
	return outcomes, group.Wait()
}
