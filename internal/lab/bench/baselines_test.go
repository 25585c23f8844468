package bench

import (
	"strings"
	"testing"

	"github.com/milou-robot/milou/internal/planning/schedule"
)

// errand is a mission that takes 10 s, and needs no driving.
type errand struct {
	name       string
	worth, due float64
}

func (e errand) job() *schedule.Job {
	job := &schedule.Job{Owner: e.name, Worth: e.worth, Due: e.due}
	job.SetPlan(&schedule.Plan{Visit: &schedule.Visit{
		Place: schedule.Here, Exit: schedule.Here, Closes: schedule.Never,
		Service: 10, Quality: 1, Steps: []int{0},
	}})
	return job
}

// newProblem returns a world at time 0, with the jobs of some errands in their order of arrival.
func newProblem(errands []errand) (*schedule.World, []*schedule.Job) {
	var jobs []*schedule.Job
	for _, e := range errands {
		jobs = append(jobs, e.job())
	}
	world := &schedule.World{Travel: func(_, _ int, _ float64) schedule.Leg { return schedule.Leg{} }}
	world.Weigh(jobs)
	return world, jobs
}

func errandsOf(tour *schedule.Tour) string {
	var names []string
	for _, stop := range tour.Stops() {
		names = append(names, stop.Job().Owner.(string))
	}
	return strings.Join(names, " ")
}

func TestBaselinesOrderByTheirRules(t *testing.T) {
	roomy := []errand{{"a", 1, 300}, {"b", 5, 400}, {"c", 1, 100}, {"d", 5, 200}}

	for _, test := range []struct {
		name           string
		errands        []errand
		begun          string
		imp, edf, fifo string
	}{
		{name: "each has its own order", errands: roomy, imp: "d b c a", edf: "c d a b", fifo: "a b c d"},
		{
			name: "a mission that is begun stays first", errands: roomy, begun: "b",
			imp: "b d c a", edf: "b c d a", fifo: "b a c d",
		},
		{
			name: "ties go by the order of arrival", errands: []errand{{"b", 1, 100}, {"a", 1, 100}},
			imp: "b a", edf: "b a", fifo: "b a",
		},
		{
			name:    "a mission that would be late is left out, and not moved up",
			errands: []errand{{"a", 2, 100}, {"b", 1, 15}, {"c", 3, 18}, {"d", 1, 200}},
			imp:     "c a d", edf: "b a d", fifo: "a d",
		},
		{
			name:    "a mission that is begun is left out if it would be late",
			errands: []errand{{"a", 1, 100}, {"b", 9, 5}}, begun: "b",
			imp: "a", edf: "a", fifo: "a",
		},
	} {
		for rule, want := range map[string]string{"imp": test.imp, "edf": test.edf, "fifo": test.fifo} {
			world, jobs := newProblem(test.errands)
			tour := baselines[rule].Order(world, jobs, func(j *schedule.Job) bool { return j.Owner == test.begun })
			if got := errandsOf(tour); got != want {
				t.Errorf("%s: %s gives %q, want %q", test.name, rule, got, want)
			}
		}
	}
}

func TestBaselinesPlaceANewMissionLastOrNotAtAll(t *testing.T) {
	for _, rule := range []string{"imp", "edf", "fifo"} {
		world, jobs := newProblem([]errand{{"a", 1, 100}, {"late", 9, 15}, {"b", 9, 50}})
		tour := schedule.New(world)
		for _, job := range jobs {
			baselines[rule].Place(tour, job)
		}
		if got := errandsOf(tour); got != "a b" {
			t.Errorf("%s gives %q, want %q", rule, got, "a b")
		}
	}
}

func TestTheNearestJobComesNextUnlessItWouldBeLate(t *testing.T) {
	world := &schedule.World{Travel: func(from, to int, _ float64) schedule.Leg {
		return schedule.Leg{Time: float64(max(from-to, to-from))}
	}}
	var jobs []*schedule.Job
	for _, e := range []struct {
		errand
		place int
	}{
		{errand{"far", 9, 99}, 9}, {errand{"late", 1, 20}, 3},
		{errand{"near", 1, 99}, 2}, {errand{"mid", 1, 99}, 5},
	} {
		job := e.job()
		job.SetPlan(&schedule.Plan{Visit: &schedule.Visit{
			Place: e.place, Exit: e.place, Closes: schedule.Never, Service: 10, Quality: 1, Steps: []int{0},
		}})
		jobs = append(jobs, job)
	}
	world.Weigh(jobs)

	tour := baselines[nearest].Order(world, jobs, func(*schedule.Job) bool { return false })
	if got := errandsOf(tour); got != "near mid far" {
		t.Error(got)
	}
}
