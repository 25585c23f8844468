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
	// An errand goes badly if it fails, or takes badly times its first estimate.
	badly = 1.5

	// falseAlarms is the share of good errands at which warnings are compared.
	falseAlarms = 0.05

	// headway is the gain that resets the detector of stalls, in metres. Nav2's progress
	// checker has that by default.
	headway = 0.5
)

// detector gives a number in each cycle, which is higher the worse things look.
type detector struct {
	name  string
	start func() func(trace.Sample) float64
}

var detectors = []detector{
	{"adequacy", func() func(trace.Sample) float64 {
		return func(s trace.Sample) float64 { return 1 - s.Status.Adequacy }
	}},

	// The seconds since the distance to go last fell by headway below its least.
	{"stall", func() func(trace.Sample) float64 {
		least, since := math.Inf(1), time.Duration(0)
		return func(s trace.Sample) float64 {
			if s.Status.DistanceToGo < least-headway {
				least, since = s.Status.DistanceToGo, s.Time
			}
			return (s.Time - since).Seconds()
		}
	}},
}

// omen is what the detectors made of one errand.
type omen struct {
	trouble  string
	estimate float64 // s; the navigator's first
	bad      bool
	alarms   [][]alarm // by detector: each new height that it reached before the estimate ran out
}

type alarm struct{ at, height float64 }

// Adequacy runs errands of which half have trouble on the way, and finds how well adequacy
// foretells which go badly. It draws that to a file, if one is named.
func (b Driving) Adequacy(picture string) (*Report, error) {
	report := newReport(fmt.Sprintf("Warning is the mean time from an alarm to %g times the estimate, over bad"+
		" errands, and 0 for one\nthat is missed. The alarm is set to sound in at most %g%% of good errands.",
		badly, 100*falseAlarms),
		metric{"bad", "go badly", asShare, nil}, metric{"auc", "ROC area", asMean("%.3f"), nil},
		metric{"caught", "caught", asPercent, nil}, metric{"warning", "warning", asMean("%.1f s"), nil})

	var all []*omen
	for m, model := range b.Models {
		f, random := floor{"offices", offices()}, b.stream("adequacy "+model.Name)
		v, atlas := newSurvey(f.site, model.Body), navigator.NewAtlas(f.site, model)

		journeys, omens := make([]*journey, b.Count), make([]*omen, b.Count)
		for i := range journeys {
			if journeys[i], omens[i] = f.stageOmen(i%2 == 1, v, atlas, model, random); journeys[i] == nil {
				return nil, fmt.Errorf("the benchmark's building has no room for an errand of %s", model.Name)
			}
		}
		if err := b.drive(f.name, journeys, b.Progress.Part(m, len(b.Models))); err != nil {
			return nil, err
		}

		report.noteFailures(f.name, model.Name, journeys)
		report.foretell(model.Name, omens)
		all = append(all, omens...)
	}

	curves := report.foretell(allMaps, all)
	if picture == "" {
		return report, nil
	}
	return report, save(picture, func(out io.Writer) error {
		return plot.Foresight(out, picture, curves, falseAlarms)
	})
}

// stageOmen puts any trouble at a point that is drawn evenly along the robot's own route.
func (f floor) stageOmen(
	troubled bool, v *survey, atlas *navigator.Atlas, model *robot.Model, random *rand.Rand,
) (*journey, *omen) {
	way := v.errand(random)
	if way == nil {
		return nil, nil
	}
	j := f.journeyAlong(way, model, random)
	o := &omen{trouble: "no trouble", alarms: make([][]alarm, len(detectors))}
	j.options.Atlas = atlas

	if _, paths := atlas.Ways(way[0], []msgs.Place{j.Missions[0].Task[0].Place}); troubled && paths[0] != nil {
		o.trouble = stageTrouble(j, v, paths[0], random)
	}
	j.label = o.trouble + ", " + j.label
	o.follow(j)
	return j, o
}

// follow has the detectors watch a journey, which ends once it is known how it went.
func (o *omen) follow(j *journey) {
	var began time.Duration
	j.options.Onlookers = append(j.options.Onlookers, func(message local.Message) {
		if plan, is := message.Body.(msgs.BPlan); is && o.estimate == 0 && len(plan.Ways) > 0 {
			o.estimate, began = plan.Ways[0].Time, message.Time
		}
	})

	var watchers []func(trace.Sample) float64
	for _, d := range detectors {
		watchers = append(watchers, d.start())
	}

	o.bad, j.excused = true, true
	j.watch = func(s trace.Sample) bool {
		if o.estimate == 0 {
			return false
		}

		age := (s.Time - began).Seconds()
		for i, watch := range watchers {
			if height := watch(s); age <= o.estimate && height > o.highest(i) {
				o.alarms[i] = append(o.alarms[i], alarm{age, height})
			}
		}
		o.bad = s.Status.State != msgs.StateArrived || s.Pose.Distance(goalOf(j)) > site.DefaultRadius
		return s.Status.State == msgs.StateArrived || age >= badly*o.estimate
	}
}

func goalOf(j *journey) geom.Point {
	place := j.Missions[0].Task[0].Place
	return geom.Point{X: place.X, Y: place.Y}
}

func (o *omen) highest(detector int) float64 {
	if alarms := o.alarms[detector]; len(alarms) > 0 {
		return alarms[len(alarms)-1].height
	}
	return 0
}
