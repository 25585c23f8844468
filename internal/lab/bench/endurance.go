package bench

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/milou-robot/milou/internal/lab/experiment"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/view/trace"
	"github.com/milou-robot/milou/msgs"
)

// quantile returns the value that a share of some are at or below. It sorts them.
func quantile(values []float64, share float64) float64 {
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	return stat.Quantile(share, stat.Empirical, values, nil)
}

// Endurance has each model drive so many metres between random places on one ROS map,
// with no reset.
func (b Driving) Endurance(path string, metres float64) (*Report, error) {
	report := newReport(
		fmt.Sprintf("It is lost while it says so, or is %g m out. A check is a stop to make sure.", astray),
		metric{"distance", "distance", asMean("%.0f m"), nil}, metric{"goals", "goals", asMean("%.0f"), nil},
		metric{"collisions", "collisions", asMean("%.0f"), nil},
		metric{"lost", "lost for", asMean("%.1f s"), nil},
		metric{"checks", "checks", asMean("%.0f"), nil}, metric{"p95_error", "p95 error", asMean("%.3f m"), nil},
		metric{"worst_error", "worst error", asMean("%.3f m"), nil})

	floors, err := findMaps(path, report)
	if err == nil && len(floors) != 1 {
		err = fmt.Errorf("%s: it has %d maps to drive on; name one map_server YAML file", path, len(floors))
	}
	if err != nil {
		return nil, err
	}

	f, hauls := floors[0], make([]*haul, len(b.Models))
	for i, model := range b.Models {
		if hauls[i] = b.newHaul(f, model, metres); hauls[i] == nil {
			return nil, fmt.Errorf("%s: it has no room for an errand of %s", path, model.Name)
		}
	}
	err = experiment.InParallel(len(hauls), 0, b.Progress, func(i int) error {
		return b.run(f.name, 0, hauls[i].journey)
	})
	if err != nil {
		return nil, err
	}

	for _, h := range hauls {
		report.state(f.name, h.Robot.Name, 1, h.result.Distance, h.goals, float64(h.result.Collisions), h.lost,
			h.checks, quantile(h.errors, 0.95), h.worstError)
		report.noteFailures(f.name, h.Robot.Name, []*journey{h.journey})
	}
	return report, nil
}

// haul is one long journey from goal to goal.
type haul struct {
	*journey
	errors              []float64 // m, in each cycle
	goals, lost, checks float64
}

// newHaul returns nil if the floor has no room for an errand.
func (b Driving) newHaul(f floor, model *robot.Model, metres float64) *haul {
	const spare = 1.2 // the robot cuts the corners of the survey's routes

	v, random := newSurvey(f.site, model.Body), b.stream(f.name)
	way := v.errand(random)
	if way == nil {
		return nil
	}
	h := &haul{journey: f.journeyAlong(way, model, random)}

	steps, stands := []msgs.TaskNode{{Kind: msgs.TaskSequence}}, v.standsWith(way[0])
	for at, length := way[0], 0.0; length < spare*metres; {
		if next := v.pick(stands, random); next.Distance(at) >= shortestErrand/2 {
			length += v.route(at, next, math.Inf(1), nil).length()
			at, steps = next, append(steps, goTo(next))
		}
	}
	h.Missions[0].Task, h.Limit = steps, allowedFor(model, spare*metres)
	h.label = fmt.Sprint("seed ", h.options.Seed)

	var last trace.Sample
	var driven float64
	h.watch = func(s trace.Sample) bool {
		h.errors = append(h.errors, s.Error())
		h.lost += msgs.Cycle.Seconds() * oneIf(s.Error() > astray || math.IsInf(s.Status.Uncertainty, 1))
		if s.Time > 0 {
			driven += s.Pose.Distance(last.Pose.Point)
		}
		if s.Status.State != last.Status.State {
			h.goals += oneIf(s.Status.State == msgs.StateArrived)
			h.checks += oneIf(s.Status.State == msgs.StateHalted && s.Status.Cause == msgs.CauseLost)
		}
		last, h.arrived = s, driven >= metres
		return h.arrived
	}
	return h
}
