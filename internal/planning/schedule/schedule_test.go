package schedule_test

import (
	"math"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/milou-robot/milou/internal/planning/schedule"
)

func search(t *schedule.Tour, jobs []*schedule.Job, effort int, seed uint64) *schedule.Tour {
	s := t.Search(t.Outsiders(jobs), effort, seed)
	s.Work(math.MaxInt32)
	return s.Best()
}

func TestTheTourIsAlwaysFeasibleAndKeepsEveryLink(t *testing.T) {
	stops := 0
	for seed := range uint64(200) {
		size := 2 + int(seed%14)
		if seed%50 == 0 {
			size = 3 * schedule.Head
		}
		p := newProblem(seed, size)
		tour := schedule.New(p.World)
		check := func(after string, tour *schedule.Tour) {
			t.Helper()
			if err := p.validate(tour); err != nil {
				t.Fatalf("seed %d, after %s: %v", seed, after, err)
			}
		}

		for i, job := range p.jobs {
			if tour.Has(job) {
				continue
			}
			tour.Admit(job)
			if size < 20 || i%50 == 0 {
				check("an admission", tour)
			}
		}

		for round := range uint64(3) {
			before := tour.Appraise().Score
			tour = search(tour, p.jobs, 60_000, round)
			check("a search", tour)
			if tour.Appraise().Score < before {
				t.Fatalf("seed %d: a search made it worse", seed)
			}

			job := p.jobs[p.random.IntN(size)]
			first := job.Openers()[p.random.IntN(len(job.Openers()))]
			if other := tour.Starting(first); other != nil {
				other = search(other, p.jobs, 20_000, round)
				check("starting elsewhere", other)
				if other.Stops()[0].Visit != first {
					t.Fatalf("seed %d: it does not start as asked", seed)
				}
			}

			p.Now += p.maybe(1, 20*float64(size))
			tour.Mend()
			check("a delay", tour)
			stops += len(tour.Stops())
		}
	}
	if stops < 1500 {
		t.Errorf("the tours had only %d stops", stops)
	}
}

// street has its places at their numbers, and is driven at 1 m/s.
func street() *schedule.World {
	return &schedule.World{Start: 50, Travel: func(from, to int, _ float64) schedule.Leg {
		return schedule.Leg{Time: math.Abs(float64(from - to))}
	}}
}

func at(place int, service, quality float64) *schedule.Plan {
	return &schedule.Plan{Visit: &schedule.Visit{
		Place: place, Exit: place, Closes: schedule.Never, Service: service, Quality: quality,
		Steps: []int{place + int(1000*service)},
	}}
}

func job(w *schedule.World, name string, worth, due float64, plan *schedule.Plan) *schedule.Job {
	j := &schedule.Job{Worth: worth, Due: due, Owner: name}
	j.SetPlan(plan)
	w.Count(j)
	return j
}

func expectOrder(t *testing.T, tour *schedule.Tour, want ...string) {
	t.Helper()
	var names []string
	for _, s := range tour.Stops() {
		names = append(names, s.Job().Owner.(string))
	}
	if diff := cmp.Diff(want, names); diff != "" {
		t.Error(diff)
	}
}

func TestAnImportantJobDisplacesALesserOneWhichCanReturn(t *testing.T) {
	w := street()
	tour := schedule.New(w)
	small, great := job(w, "small", 1, 30, at(30, 0, 1)), job(w, "great", 5, 30, at(70, 0, 1))

	tour.Admit(small)
	tour.Admit(great)
	if tour.Admit(small) {
		t.Error("the lesser displaced the greater")
	}
	expectOrder(t, tour, "great")

	tour.Remove(func(j *schedule.Job) bool { return j == great })
	tour.Admit(small)
	expectOrder(t, tour, "small")
}

func TestACheaperMethodIsTriedBeforeAJobIsDropped(t *testing.T) {
	w := street()
	tour := schedule.New(w)
	methods := &schedule.Plan{Kind: schedule.Any, Parts: []*schedule.Plan{at(55, 5, 0.5), at(55, 60, 1)}}
	tour.Admit(job(w, "clean", 2, 70, methods))
	if tour.Stops()[0].Quality != 1 {
		t.Error("with time to spare it took the poorer method")
	}

	tour.Admit(job(w, "urgent", 5, 25, at(70, 0, 1)))
	expectOrder(t, tour, "clean", "urgent")
	if value := tour.Appraise().Value; value != 6 {
		t.Errorf("the value is %g", value)
	}
}

func TestTheSearchGivesUpOneJobForTwoThatAreWorthMore(t *testing.T) {
	w := street()
	tour := schedule.New(w)
	jobs := []*schedule.Job{
		job(w, "great", 5, 30, at(70, 0, 1)), job(w, "a", 3, 30, at(40, 0, 1)), job(w, "b", 3, 30, at(30, 0, 1)),
	}
	for _, j := range jobs {
		tour.Admit(j)
	}
	expectOrder(t, tour, "great")
	expectOrder(t, search(tour, jobs, schedule.Effort(3), 1), "a", "b")
}

func TestItLeavesSlackWhereThatCostsNothing(t *testing.T) {
	for slack, want := range map[float64][]string{0: {"near", "due"}, 0.5: {"due", "near"}} {
		w := street()
		w.VarianceRate = slack
		tour := schedule.New(w)
		jobs := []*schedule.Job{job(w, "due", 1, 51, at(90, 0, 1)),
			job(w, "near", 1, schedule.Never, at(45, 0, 1))}
		tour.Admit(jobs[0])
		tour.Admit(jobs[1])
		expectOrder(t, search(tour, jobs, schedule.Effort(2), 1), want...)
	}
}

func TestARequiredJobStaysThoughItIsLate(t *testing.T) {
	w := street()
	tour := schedule.New(w)
	great, loaded := job(w, "great", 9, 45, at(90, 0, 1)), job(w, "loaded", 1, 5, at(30, 0, 1))
	loaded.Required = true

	tour.Admit(great)
	if !tour.Insist(loaded) || tour.Admit(great) {
		t.Error("the required job gave way")
	}
	expectOrder(t, search(tour, []*schedule.Job{great, loaded}, schedule.Effort(2), 1), "loaded")
}

func TestItChargesBeforeTheReserveIsAtRisk(t *testing.T) {
	w := street()
	w.Battery = &schedule.Battery{Level: 0.5, Reserve: 0.2, Driving: 0.005, Standing: 0.001, Charging: 0.01,
		Docks: []schedule.Dock{{Place: 50}}}
	tour := schedule.New(w)
	tour.Admit(job(w, "near", 1, 20, at(60, 0, 1)))
	tour.Admit(job(w, "far", 1, schedule.Never, at(0, 0, 1)))

	stops := tour.Stops()
	if c := stops[1].Charging; stops[0].Charging != nil || c == nil || c.Arrive != 20 || c.Level < 0.7 {
		t.Errorf("it charges %+v and %+v", stops[0].Charging, c)
	}
	if tour.Admit(job(w, "beyond its range", 9, schedule.Never, at(140, 0, 1))) {
		t.Error("it would not get back")
	}
}

func TestOneSeedGivesOneTourHoweverTheWorkIsCut(t *testing.T) {
	steps := func(budget int) (order []int) {
		p := newProblem(7, 30)
		s := schedule.New(p.World).Search(p.jobs, 300_000, 5)
		for !s.Work(budget) {
			if err := p.validate(s.Best()); err != nil {
				t.Fatal(err)
			}
		}
		for _, stop := range s.Best().Stops() {
			order = append(order, stop.Steps...)
		}
		return order
	}
	if whole, cut := steps(1<<30), steps(20_000); len(whole) == 0 || !slices.Equal(whole, cut) {
		t.Errorf("%v differs from %v", whole, cut)
	}
}
