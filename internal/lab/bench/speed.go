package bench

import (
	"runtime"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/msgs"
)

// defaultSpacing is the length of route for each piece of clutter, in metres.
const defaultSpacing = 4

// Speed times the navigator's cycle and the whole simulation on one core, over errands with
// clutter on the ROS maps at a path.
func (b Driving) Speed(path string) (*Report, error) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))

	inMS := asMean("%.2f ms")
	report := newReport("A cycle is all that the navigator does in 100 ms. The speed-up is the whole stack's.",
		metric{"median_cycle", "median cycle", inMS, nil}, metric{"p99_cycle", "p99", inMS, nil},
		metric{"worst_cycle", "worst", inMS, nil}, metric{"speedup", "speed-up", asMean("%.0fx"), nil})

	return report, b.onEachMap(path, report, func(model *robot.Model, floors []floor, progress Progress) error {
		var cycles []float64
		var simulated, elapsed float64
		for i, f := range floors {
			journeys := b.errandsOn(f, model, defaultSpacing)
			for _, j := range journeys {
				j.options.Wrap = func(port bus.Port) bus.Port { return &stopwatch{Port: port, cycles: &cycles} }
			}

			runtime.GC() // so that the garbage of preparing the map is not timed
			if err := b.drive(f.name, journeys, progress.Part(i, len(floors))); err != nil {
				return err
			}
			for _, j := range journeys {
				simulated, elapsed = simulated+j.result.Time, elapsed+j.elapsed.Seconds()
			}
			report.noteFailures(f.name, model.Name, journeys)
		}

		if len(cycles) > 0 {
			report.addFigures(allMaps, model.Name, len(cycles),
				quantile(cycles, 0.5), quantile(cycles, 0.99), quantile(cycles, 1), simulated/elapsed)
		}
		return nil
	})
}

// stopwatch is a port that times its node: it adds up the time spent on the messages and the tick
// of each cycle.
type stopwatch struct {
	bus.Port
	spent  time.Duration // in the present cycle
	cycles *[]float64    // ms; the time of each finished cycle
}

func (w *stopwatch) Subscribe(topic bus.Endpoint, receive func(any)) {
	w.Port.Subscribe(topic, func(message any) {
		began := time.Now()
		receive(message)
		w.spent += time.Since(began)
	})
}

func (w *stopwatch) Every(period time.Duration, tick func()) {
	w.Port.Every(period, func() {
		began := time.Now()
		tick()
		w.spent += time.Since(began)
		if period == msgs.Cycle {
			*w.cycles = append(*w.cycles, 1000*w.spent.Seconds())
			w.spent = 0
		}
	})
}
