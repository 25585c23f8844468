package schedule_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/milou-robot/milou/internal/planning/schedule"
)

// checkRoom counts the loads aboard at each stop.
func (p *problem) checkRoom(stops []schedule.Stop) error {
	loads, stray := map[*schedule.Job]float64{}, p.Aboard
	for _, job := range p.jobs {
		loads[job] = job.Aboard
		stray -= job.Aboard
	}

	for i, s := range stops {
		level := stray
		for _, load := range loads {
			level += load
		}
		if s.Peak > 0 && p.Capacity > 0 && level+s.Peak > p.Capacity+1e-6 {
			return fmt.Errorf("stop %d needs %g with %g of %g in use", i, s.Peak, level, p.Capacity)
		}
		loads[s.Job()] += s.Load
		if !slices.ContainsFunc(stops[i+1:], func(later schedule.Stop) bool { return later.Job() == s.Job() }) {
			delete(loads, s.Job())
		}
	}
	return nil
}

// deliveryOf returns the position of the stop that ends the time aboard of the load from a position.
func deliveryOf(visits []*schedule.Visit, pickUp int) int {
	delivery := pickUp
	for i := pickUp + 1; i < len(visits) && (delivery == pickUp || !visits[delivery].Unloads); i++ {
		if visits[i].Job() == visits[pickUp].Job() {
			delivery = i
		}
	}
	return delivery
}

func visitsOf(stops []schedule.Stop) (visits []*schedule.Visit) {
	for _, s := range stops {
		visits = append(visits, s.Visit)
	}
	return visits
}

func checkRides(stops []schedule.Stop) error {
	visits := visitsOf(stops)
	for i, s := range stops {
		if s.MaxAboard > 0 && stops[deliveryOf(visits, i)].Start-s.End() > s.MaxAboard+1e-4 {
			return fmt.Errorf("the load of stop %d is aboard too long", i)
		}
	}
	return nil
}

func checkHours(stops []schedule.Stop) error {
	for i, s := range stops {
		for _, span := range s.Shut {
			if span.From <= s.Start && s.Start < span.To {
				return fmt.Errorf("stop %d starts at %g, within %v", i, s.Start, span)
			}
		}
		if s.Opening() > s.Start || s.Opening() < s.Opens {
			return fmt.Errorf("stop %d starts at %g, and is held to %g", i, s.Start, s.Opening())
		}
	}
	return nil
}

// addDelivery adds a job that carries a load. A plain job is a pick-up and a delivery. Others may have the
// load aboard already, a stop on the way, or a choice of deliveries.
func (p *problem) addDelivery(horizon float64, plain bool) {
	size := float64(1 + p.random.IntN(2))
	visit := func(load float64) *schedule.Plan {
		plan := p.visit(p.random.IntN(places), horizon)
		v := plan.Visit
		v.Load, v.Peak, v.Unloads = load, max(0, load), load < 0
		for from := p.maybe(2, horizon/2); from > 0 && from < horizon; from += horizon / 3 {
			v.Shut = append(v.Shut, schedule.Span{From: from, To: from + p.maybe(1, horizon/4)})
		}
		return plan
	}

	job := &schedule.Job{Worth: float64(1 + p.random.IntN(6)), Due: schedule.Never, Owner: len(p.jobs)}
	parts := []*schedule.Plan{visit(size), visit(-size)}
	parts[0].Visit.MaxAboard = p.maybe(2, 250)
	if !plain {
		job.Provisional = p.random.IntN(5) == 0
		switch p.random.IntN(8) {
		case 0:
			parts, job.Aboard = parts[1:], size
			p.Aboard += size
		case 1:
			parts = slices.Insert(parts, 1, visit(0))
		case 2:
			parts[1] = &schedule.Plan{Kind: schedule.Any, Parts: []*schedule.Plan{parts[1], visit(-size)}}
		case 3:
			parts[1] = visit(0)
		case 4:
			parts = append(parts, visit(1), visit(-1))
		}
	}

	p.plans[job] = &schedule.Plan{Kind: schedule.Sequence, Parts: parts}
	job.SetPlan(p.plans[job])
	p.jobs = append(p.jobs, job)
	p.Count(job)
}

func TestLoadsAndHoursAreKeptThroughEveryChange(t *testing.T) {
	pooled, putOff := 0, 0
	for seed := range uint64(200) {
		p, size := newProblem(seed, int(seed%3)), 2+int(seed%10)
		if seed%100 == 0 {
			size = schedule.Head
		}
		p.Capacity = float64(2 + seed%3 + uint64(size/4))
		for range size {
			p.addDelivery(150*float64(size), false)
		}

		tour := schedule.New(p.World)
		check := func(after string, tour *schedule.Tour) {
			t.Helper()
			if err := p.validate(tour); err != nil {
				t.Fatalf("seed %d, after %s: %v", seed, after, err)
			}
		}
		for _, job := range p.jobs {
			if !tour.Has(job) && tour.Admit(job) {
				check("an admission", tour)
			}
		}

		for round := range uint64(2) {
			tour = search(tour, p.jobs, 60_000, round)
			check("a search", tour)

			job := p.jobs[p.random.IntN(len(p.jobs))]
			if other := tour.Starting(job.Openers()[0]); other != nil {
				check("starting elsewhere", other)
			}
			tour.Revise(job, p.plans[job])
			p.Now += p.maybe(1, 100)
			p.Aboard += p.maybe(2, 1)
			tour.Mend()
			check("a delay and a stray load", tour)
		}

		for i, s := range tour.Stops() {
			if s.Load > 0 && i > 0 && tour.Stops()[i-1].Load > 0 {
				pooled++
			}
			if s.MaxAboard > 0 && len(s.Shut) == 0 && s.Opening() > s.Opens {
				putOff++
			}
		}
	}
	if pooled < 50 || putOff < 10 {
		t.Errorf("only %d loads were pooled, and %d pick-ups put off", pooled, putOff)
	}
}

// canDrive reports whether an order of visits is feasible from some time on. It raises the starts until no
// rule is broken.
func (p *problem) canDrive(visits []*schedule.Visit, from float64) bool {
	starts := make([]float64, len(visits))
	for range 1000 {
		before := slices.Clone(starts)
		now, at, level := from, p.Start, 0.0
		for i, v := range visits {
			starts[i] = max(starts[i], v.Opens, now+p.Travel(at, v.Place, now).Time)
			for _, span := range v.Shut {
				if span.From <= starts[i] && starts[i] < span.To {
					starts[i] = span.To
				}
			}
			level += v.Load
			if starts[i] > v.Closes || level > p.Capacity {
				return false
			}
			now, at = starts[i]+v.Service, v.Place
		}
		for i, v := range visits {
			if last := starts[deliveryOf(visits, i)] - v.MaxAboard - v.Service; v.MaxAboard > 0 {
				starts[i] = max(starts[i], last-1e-9)
			}
		}
		if slices.Equal(before, starts) {
			return true
		}
	}
	return false
}

func TestADeliveryFitsWheneverBruteForceFindsItAPlace(t *testing.T) {
	fitted, refused := 0, 0
	for seed := range uint64(300) {
		p := newProblem(seed, 0)
		p.World = street()
		p.Start, p.Capacity = 0, 3
		p.Travel = func(from, to int, _ float64) schedule.Leg {
			return schedule.Leg{Time: 6 * math.Abs(float64(from-to))}
		}

		tour := schedule.New(p.World)
		for i := range 7 {
			p.addDelivery(400, true)
			parts := p.plans[p.jobs[i]].Parts
			pickUp, delivery := parts[0].Visit, parts[1].Visit
			pickUp.Variance, delivery.Variance = 0, 0

			visits, fits := visitsOf(tour.Stops()), false
			for b := range len(visits) + 1 {
				for a := range b + 1 {
					order := slices.Insert(slices.Insert(slices.Clone(visits), b, delivery), a, pickUp)
					fits = fits || p.canDrive(order, 0)
				}
			}
			if added := tour.Add(p.jobs[i]); added != fits {
				t.Fatalf("seed %d, job %d: added is %t, and brute force says %t", seed, i, added, fits)
			} else if added {
				fitted++
			} else {
				refused++
			}
		}

		visits, slack := visitsOf(tour.Stops()), tour.Slack()
		if slack < 1e6 && (!p.canDrive(visits, slack-1e-3) || p.canDrive(visits, slack+1e-3)) {
			t.Fatalf("seed %d: the slack is not %g", seed, slack)
		}
	}
	if fitted < 500 || refused < 200 {
		t.Errorf("%d fitted and %d did not", fitted, refused)
	}
}

func carry(from, to int) *schedule.Plan {
	pickUp, delivery := at(from, 0, 1), at(to, 0, 1)
	pickUp.Visit.Load, pickUp.Visit.Peak = 1, 1
	delivery.Visit.Load, delivery.Visit.Unloads = -1, true
	return &schedule.Plan{Kind: schedule.Sequence, Parts: []*schedule.Plan{pickUp, delivery}}
}

func TestLoadsArePooledAsFarAsTheCapacityAllows(t *testing.T) {
	for capacity, want := range map[float64][]string{1: {"a", "a", "b", "b"}, 2: {"a", "b", "a", "b"}} {
		w := street()
		w.Capacity = capacity
		tour := schedule.New(w)
		tour.Admit(job(w, "a", 1, schedule.Never, carry(55, 80)))
		tour.Admit(job(w, "b", 1, schedule.Never, carry(60, 90)))
		expectOrder(t, tour, want...)
	}
}

func TestAFullRobotDeliversFirstAndStillMakesWayForAnImportantLoad(t *testing.T) {
	w := street()
	w.Capacity, w.Aboard = 1, 1
	aboard := job(w, "aboard", 1, schedule.Never, carry(0, 60).Parts[1])
	aboard.Aboard, aboard.Required = 1, true

	tour := schedule.New(w)
	tour.Insist(aboard)
	tour.Admit(job(w, "small", 1, 40, carry(70, 80)))
	tour.Admit(job(w, "great", 5, 45, carry(45, 30)))
	expectOrder(t, tour, "aboard", "great", "great")
}

func TestAPickUpIsPutOffUntilItsDeliveryCanBeInTime(t *testing.T) {
	w := street()
	plan := carry(55, 65)
	plan.Parts[0].Visit.MaxAboard = 30
	plan.Parts[1].Visit.Shut = []schedule.Span{{From: 0, To: 200}}

	tour := schedule.New(w)
	tour.Admit(job(w, "blood", 1, schedule.Never, plan))
	if stops := tour.Stops(); stops[0].Opening() != 170 || stops[1].Opening() != 200 {
		t.Errorf("the stops are held to %g and %g", stops[0].Opening(), stops[1].Opening())
	}
}

func TestOnlyAnOverdueJobMayKeepItsLoadAboardTooLong(t *testing.T) {
	w := street()
	plan := carry(55, 95)
	plan.Parts[0].Visit.MaxAboard = 30
	blood := job(w, "blood", 1, schedule.Never, plan)
	blood.Required = true

	if tour := schedule.New(w); tour.Admit(blood) || !tour.Insist(blood) {
		t.Error("the limit must hold for Admit, and not for Insist")
	}
}

func TestWaitingAtADoorUsesNoCharge(t *testing.T) {
	for wait, want := range map[float64]bool{0: false, 990: true} {
		w := street()
		w.Battery = &schedule.Battery{Level: 0.5, Reserve: 0.2, Driving: 0.005, Charging: 0.01,
			Docks: []schedule.Dock{{Place: 50}}}
		w.Travel = func(_, _ int, _ float64) schedule.Leg { return schedule.Leg{Time: 1000, Wait: wait} }
		tour := schedule.New(w)
		if tour.Admit(job(w, "beyond a door", 1, schedule.Never, at(60, 0, 1))) != want ||
			want && (len(tour.Mend()) > 0 || tour.Stops()[0].Charging != nil) {
			t.Errorf("with a wait of %g s, the tour is %+v", wait, tour.Stops())
		}
	}
}

func TestAProvisionalJobAddsValueButNoDelay(t *testing.T) {
	for seed := range uint64(50) {
		p := newProblem(seed, 6)
		p.Battery = nil
		tour := schedule.New(p.World)
		for _, j := range p.jobs {
			_ = tour.Has(j) || tour.Admit(j)
		}
		before := tour.Appraise()

		plan := at(3, 10, 1)
		plan.Visit.Opens = 1e5
		round := &schedule.Job{Worth: 4, Due: schedule.Never, Provisional: true}
		round.SetPlan(plan)
		p.Count(round)
		tour.Admit(round)
		if after := tour.Appraise(); math.Abs(after.Value-before.Value-4) > 1e-9 || after.Delay != before.Delay {
			t.Fatalf("seed %d: %+v became %+v", seed, before, after)
		}
	}
}
