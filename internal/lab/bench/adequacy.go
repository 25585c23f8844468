package bench

import (
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"time"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/view/plot"
	"github.com/milou-robot/milou/internal/view/trace"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator"
)

const (
	// An errand goes badly if it fails, or takes lateFactor times its first estimate.
	lateFactor = 1.5

	// falseAlarmRate is the false positive rate at which the detectors' warnings are compared.
	falseAlarmRate = 0.05

	// minProgress is the progress that resets the stall detector, in metres. It is the default of
	// Nav2's progress checker.
	minProgress = 0.5
)

// detector scores each cycle of an errand. The higher the score, the worse things look.
type detector struct {
	name  string
	start func() func(trace.Sample) float64 // returns the scoring function for one errand
}

var detectors = []detector{
	{"adequacy", func() func(trace.Sample) float64 {
		return func(s trace.Sample) float64 { return 1 - s.Status.Adequacy }
	}},

	// The baseline scores the seconds since the distance to go last fell minProgress below its minimum.
	{"stall", func() func(trace.Sample) float64 {
		nearest, since := math.Inf(1), time.Duration(0)
		return func(s trace.Sample) float64 {
			if s.Status.DistanceToGo < nearest-minProgress {
				nearest, since = s.Status.DistanceToGo, s.Time
			}
			return (s.Time - since).Seconds()
		}
	}},
}

// detectorTrial records the detectors' scores during one errand, and how the errand went.
type detectorTrial struct {
	trouble  string   // what was put in the robot's way
	estimate float64  // s; the navigator's first estimate of the errand's time
	bad      bool     // the errand went badly
	peaks    [][]peak // by detector, each new highest score until the estimated time ran out
}

// peak is a detector's highest score so far, at a time in seconds since the errand's first B-plan.
type peak struct{ at, score float64 }

// Adequacy measures how well adequacy predicts which errands go badly, by its ROC curve. Half of
// the errands meet trouble on the way. It draws the curves to a file, if one is named.
func (b Driving) Adequacy(picture string) (*Report, error) {
	report := newReport(fmt.Sprintf("Warning is the mean time from an alarm to %g times the estimate, over bad"+
		" errands, and 0 for one\nthat is missed. The alarm is set to sound in at most %g%% of good errands.",
		lateFactor, 100*falseAlarmRate),
		metric{"bad", "go badly", asShare, nil}, metric{"auc", "ROC area", asMean("%.3f"), nil},
		metric{"caught", "caught", asPercent, nil}, metric{"warning", "warning", asMean("%.1f s"), nil})

	var all []*detectorTrial
	for m, model := range b.Models {
		f := floor{name: "offices", site: offices()}
		random := b.stream("adequacy " + model.Name)
		space := newFreeSpace(f.site, model.Body)
		atlas := navigator.NewAtlas(f.site, model)

		journeys, trials := make([]*journey, b.Count), make([]*detectorTrial, b.Count)
		for i := range journeys {
			journeys[i], trials[i] = f.newDetectorTrial(i%2 == 1, space, atlas, model, random)
			if journeys[i] == nil {
				return nil, fmt.Errorf("the benchmark's building has no room for an errand of %s", model.Name)
			}
		}
		if err := b.drive(f.name, journeys, b.Progress.Part(m, len(b.Models))); err != nil {
			return nil, err
		}

		report.noteFailures(f.name, model.Name, journeys)
		report.addROC(model.Name, trials)
		all = append(all, trials...)
	}

	curves := report.addROC(allMaps, all)
	if picture == "" {
		return report, nil
	}
	return report, save(picture, func(out io.Writer) error {
		return plot.ROC(out, picture, curves, falseAlarmRate)
	})
}

// newDetectorTrial returns a random errand and its trial, or nil if the floor has no room. Any
// trouble lies at a uniformly random point of the navigator's own route.
func (f floor) newDetectorTrial(
	troubled bool, space *freeSpace, atlas *navigator.Atlas, model *robot.Model, random *rand.Rand,
) (*journey, *detectorTrial) {
	way := space.randomRoute(random)
	if way == nil {
		return nil, nil
	}
	j := f.journeyAlong(way, model, random)
	t := &detectorTrial{trouble: "no trouble", peaks: make([][]peak, len(detectors))}
	j.options.Atlas = atlas

	_, paths := atlas.Ways(way[0], []msgs.Place{j.Missions[0].Task[0].Place})
	if troubled && paths[0] != nil {
		t.trouble = addTrouble(j, space, paths[0], random)
	}
	j.label = t.trouble + ", " + j.label
	t.follow(j)
	return j, t
}

// follow has the detectors score a journey, and ends the journey once its outcome is known.
func (t *detectorTrial) follow(j *journey) {
	var began time.Duration
	j.options.Observers = append(j.options.Observers, func(message local.Message) {
		if plan, is := message.Body.(msgs.BPlan); is && t.estimate == 0 && len(plan.Ways) > 0 {
			t.estimate, began = plan.Ways[0].Time, message.Time
		}
	})

	var watchers []func(trace.Sample) float64
	for _, d := range detectors {
		watchers = append(watchers, d.start())
	}

	t.bad = true
	j.excused = true
	j.watch = func(s trace.Sample) bool {
		if t.estimate == 0 {
			return false
		}

		age := (s.Time - began).Seconds()
		for i, watch := range watchers {
			if score := watch(s); age <= t.estimate && score > t.highest(i) {
				t.peaks[i] = append(t.peaks[i], peak{age, score})
			}
		}
		t.bad = s.Status.State != msgs.StateArrived || s.Pose.Distance(goalOf(j)) > site.DefaultRadius
		return s.Status.State == msgs.StateArrived || age >= lateFactor*t.estimate
	}
}

func goalOf(j *journey) geom.Point {
	place := j.Missions[0].Task[0].Place
	return geom.Point{X: place.X, Y: place.Y}
}

func (t *detectorTrial) highest(detector int) float64 {
	if peaks := t.peaks[detector]; len(peaks) > 0 {
		return peaks[len(peaks)-1].score
	}
	return 0
}
