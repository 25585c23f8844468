package bench

import (
	"fmt"
	"math"

	"github.com/milou-robot/milou/internal/lab/experiment"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/view/trace"
	"github.com/milou-robot/milou/msgs"
)

// Endurance has each model drive the given distance between random places, with no reset. The building
// is that of one ROS map, with all its furniture changed.
func (b Driving) Endurance(path string, metres float64) (*Report, error) {
	report := newReport(
		fmt.Sprintf("It is lost while it says so, or is %g m out. A check is a stop to make sure.", lostError),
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

	f, runs := floors[0], make([]*enduranceRun, len(b.Models))
	for i, model := range b.Models {
		if runs[i] = b.newEnduranceRun(f, model, metres); runs[i] == nil {
			return nil, fmt.Errorf("%s: it has no room for an errand of %s", path, model.Name)
		}
	}
	err = experiment.InParallel(len(runs), 0, b.Progress, func(i int) error {
		return b.run(f.name, 0, runs[i].journey)
	})
	if err != nil {
		return nil, err
	}

	for _, r := range runs {
		report.addFigures(f.name, r.Robot.Name, 1, r.result.Distance, r.goals, float64(r.result.Collisions),
			r.lost, r.checks, quantile(r.errors, 0.95), r.worstError)
		report.noteFailures(f.name, r.Robot.Name, []*journey{r.journey})
	}
	return report, nil
}

// enduranceRun is one long journey from goal to goal.
type enduranceRun struct {
	*journey
	errors []float64 // m; the localisation error in each cycle
	goals  float64   // how many goals were reached
	lost   float64   // s for which the robot was lost
	checks float64   // how often the robot stopped to check its pose
}

// newEnduranceRun returns a run of the given length, or nil if the floor has no room for an errand.
func (b Driving) newEnduranceRun(f floor, model *robot.Model, metres float64) *enduranceRun {
	const spare = 1.2 // the robot cuts the corners of the grid's shortest paths

	random := b.stream(f.name)
	w := newMappedBuilding(f.survey(), model).change(1, random)
	way, mapWay := w.randomWays(random)
	if way == nil {
		return nil
	}
	r := &enduranceRun{journey: w.journeyAlong(way, mapWay, random)}

	steps, cells := []msgs.TaskNode{{Kind: msgs.TaskSequence}}, w.space.regionOf(way[0])
	for at, length := way[0], 0.0; length < spare*metres; {
		next := w.space.randomPoint(cells, random)
		if next.Distance(at) >= shortestErrand/2 && w.mapped.wayBetween(at, next) != nil {
			length += w.space.shortestPath(at, next, math.Inf(1), nil).length()
			at = next
			steps = append(steps, goTo(next))
		}
	}
	r.Missions[0].Task = steps
	r.Limit = timeLimit(model, spare*metres)
	r.label = fmt.Sprint("seed ", r.options.Seed)

	var last trace.Sample
	var driven float64
	r.watch = func(s trace.Sample) bool {
		r.errors = append(r.errors, s.Error())
		r.lost += msgs.Cycle.Seconds() * oneIf(s.Error() > lostError || math.IsInf(s.Status.Uncertainty, 1))
		if s.Time > 0 {
			driven += s.Pose.Distance(last.Pose.Point)
		}
		if s.Status.State != last.Status.State {
			r.goals += oneIf(s.Status.State == msgs.StateArrived)
			r.checks += oneIf(s.Status.State == msgs.StateHalted && s.Status.Cause == msgs.CauseLost)
		}
		last = s
		r.arrived = driven >= metres
		return r.arrived
	}
	return r
}
