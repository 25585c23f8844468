package bench

import (
	"math"
	"testing"
	"time"

	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/lab/experiment"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/nodes/navigator"
	"github.com/milou-robot/milou/sim"
)

func TestTheCoarseWorldTravelsAsTheFullOneDoes(t *testing.T) {
	t.Parallel()
	model, _ := load.Model("nomad200")
	base := workload(workplace(), model, time.Hour, 0, 0)
	base.Limit = time.Hour
	atlas := navigator.NewAtlas(base.Site, model)
	roads := sim.NewRoads(atlas, base.Site)

	var coarse, full float64
	for from := range 12 {
		s := legScenario(*base, from, (5*from+1)%12)
		takes := func(options run.Options) float64 {
			result, err := run.Run(s, options)
			if err != nil || !result.Succeeded() {
				t.Fatal(result, err)
			}
			return result.Missions[0].Finished
		}

		c := takes(run.Options{Seed: uint64(from), Roads: roads})
		f := takes(run.Options{Seed: uint64(from), Atlas: atlas})
		coarse, full = coarse+c, full+f
		if math.Abs(c/f-1) > 0.15 {
			t.Errorf("from room %d it takes %.1f s, and %.1f s in full", from+1, c, f)
		}
	}
	t.Logf("the coarse world takes %.3f of the time", coarse/full)
	if math.Abs(coarse/full-1) > 0.03 {
		t.Error("that is too far off")
	}
}

func TestTheTTestAgreesWithAWorkedExample(t *testing.T) {
	// By hand: the means differ by 2, each variance is 2.5, so t is 2 with 8 degrees of freedom.
	test := experiment.Compare([]float64{3, 4, 5, 6, 7}, []float64{2, 1, 4, 3, 5})
	if math.Abs(test.T-2) > 1e-9 || test.Freedom != 8 || math.Abs(test.P-0.0805) > 1e-4 ||
		math.Abs(test.PairedP-0.0111) > 1e-4 {
		t.Errorf("%+v", test)
	}
	if same := experiment.Compare([]float64{100, 100}, []float64{100, 100}); same.P != 1 {
		t.Errorf("%+v", same)
	}
}

func TestTheWorkloadHasThePapersParameters(t *testing.T) {
	model, _ := load.Model("nomad200")
	const length = 500 * time.Hour
	w := workload(workplace(), model, arrivalRates[2].gap, length, 1)

	var importance, deadline, lasts float64
	for _, m := range w.Missions {
		importance, deadline = importance+m.Importance, deadline+m.Deadline.Seconds()
	}
	for _, o := range w.World.Obstacles {
		lasts += (o.Vanishes - o.Appears).Seconds()
	}

	missions, obstacles := float64(len(w.Missions)), float64(len(w.World.Obstacles))
	for want, got := range map[float64]float64{
		27.5: length.Seconds() / missions, 2.5: importance / missions, 1300: deadline / missions,
		100: length.Seconds() / obstacles, 10: lasts / obstacles, 12: float64(len(w.Site.Places)),
	} {
		if math.Abs(got/want-1) > 0.02 {
			t.Errorf("got %g, want %g", got, want)
		}
	}
}
