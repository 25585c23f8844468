package schedule_test

import (
	"testing"

	"github.com/milou-robot/milou/internal/planning/schedule"
)

func TestAJobThatIsEasyToPassOnMakesWayForOneOfEqualWorth(t *testing.T) {
	w := street()
	tour := schedule.New(w)
	easy, hard := job(w, "easy", 1, 30, at(40, 0, 1)), job(w, "hard", 1, 30, at(75, 0, 1))
	tour.Admit(easy)
	if quote, _ := tour.Quote(hard); quote.Fit != schedule.Crowded {
		t.Errorf("with no ease, the quote is %+v", quote)
	}

	easy.Ease = 1
	if quote, _ := tour.Quote(hard); quote.Fit != schedule.Fits || quote.Value != 0 || quote.Score(1) <= 0 {
		t.Errorf("the quote is %+v", quote)
	}
	if quote, _ := tour.Quote(job(w, "far", 1, 30, at(99, 0, 1))); quote.Fit != schedule.Late {
		t.Errorf("the quote for a job out of reach is %+v", quote)
	}

	tour.Admit(hard)
	tour.Admit(easy)
	expectOrder(t, search(tour, []*schedule.Job{easy, hard}, 50_000, 1), "hard")
}

func TestEaseCostsNeitherAMoreImportantJobNorACheapMethodItsPlace(t *testing.T) {
	w := street()
	great, lesser := job(w, "great", 10, 30, at(30, 0, 1)), job(w, "lesser", 9, 30, at(70, 0, 1))
	poor := job(w, "poor", 9, schedule.Never, at(30, 1, 0.02))
	great.Ease, poor.Ease = 1, 1

	tour, jobs := schedule.New(w), []*schedule.Job{great, lesser, poor}
	for _, j := range jobs {
		tour.Admit(j)
	}
	expectOrder(t, search(tour, jobs, 50_000, 1), "great", "poor")
}

func TestThriftyJobsAreOrderedByDrivingAndNotByWhenTheyEnd(t *testing.T) {
	for thrifty, want := range map[bool][]string{false: {"quick", "slow"}, true: {"slow", "quick"}} {
		w := street()
		slow := job(w, "slow", 1, schedule.Never, at(60, 100, 1))
		quick := job(w, "quick", 1, schedule.Never, at(70, 0, 1))
		slow.Thrifty, quick.Thrifty = thrifty, thrifty

		tour := schedule.New(w)
		tour.Admit(quick)
		if quote, _ := tour.Quote(slow); thrifty && quote.Delay != 0 {
			t.Errorf("a stop on the way adds %g s", quote.Delay)
		}
		tour.Admit(slow)
		expectOrder(t, search(tour, nil, 50_000, 1), want...)
	}
}

func TestExchangesKeepTheTourFeasible(t *testing.T) {
	for seed := range uint64(100) {
		p := newProblem(seed, int(seed%4))
		p.Capacity = 3
		for range 10 {
			p.addDelivery(500, false)
		}

		tour := schedule.New(p.World)
		for _, j := range p.jobs {
			j.Worth, j.Ease, j.Thrifty = 1, p.maybe(1, 1), seed%2 == 0
		}
		p.Weigh(p.jobs)
		for _, j := range p.jobs {
			_ = tour.Has(j) || tour.Admit(j)
			if err := p.validate(tour); err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			}
		}
	}
}
