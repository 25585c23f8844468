package schedule_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/milou-robot/milou/internal/planning/schedule"
)

// problem is a random scheduling problem, with all that it takes to check a tour independently.
type problem struct {
	*schedule.World
	random *rand.Rand
	jobs   []*schedule.Job
	plans  map[*schedule.Job]*schedule.Plan
	links  []link
	steps  int
}

type link struct {
	earlier, later *schedule.Job
	need           bool
}

const places = 12

func newProblem(seed uint64, jobs int) *problem {
	p := &problem{random: rand.New(rand.NewPCG(seed, 1)), plans: map[*schedule.Job]*schedule.Plan{}}
	var x, y [places]float64
	for i := range x {
		x[i], y[i] = 60*p.random.Float64(), 60*p.random.Float64()
	}

	shut := p.random.IntN(2 * places)
	p.World = &schedule.World{VarianceRate: p.maybe(2, 0.3), Pause: p.maybe(2, 0.3)}
	p.Travel = func(from, to int, at float64) schedule.Leg {
		leg := schedule.Leg{Time: math.Hypot(x[from]-x[to], y[from]-y[to])}
		if to == shut {
			leg.Time, leg.Penalty, leg.Varies = leg.Time+90*math.Exp(-at/60), 20, true
		}
		return leg
	}
	if p.random.IntN(3) == 0 {
		p.Battery = &schedule.Battery{
			Level: 0.25 + 0.7*p.random.Float64(), Reserve: 0.2, Driving: 1.0 / 600, Standing: 1.0 / 3000,
			Charging: 1.0 / 300, Docks: []schedule.Dock{{Place: 1}}, Docking: 5, Undocking: 3,
		}
	}

	for range jobs {
		p.addJob(float64(jobs) * 60)
	}
	p.Weigh(p.jobs)
	return p
}

// maybe returns a random number up to most with a chance of 1 in times, and otherwise 0.
func (p *problem) maybe(times int, most float64) float64 {
	if p.random.IntN(times) > 0 {
		return 0
	}
	return most * p.random.Float64()
}

func (p *problem) addJob(horizon float64) {
	job := &schedule.Job{Worth: float64(1 + p.random.IntN(6)), Due: schedule.Never, Owner: len(p.jobs)}
	due := p.maybe(1, horizon)
	if p.random.IntN(4) > 0 {
		job.Due = 60 + due
	}
	p.plans[job] = p.plan(p.random.IntN(3), horizon)
	job.SetPlan(p.plans[job])

	if len(p.jobs) > 0 && p.random.IntN(5) == 0 {
		l := link{p.jobs[p.random.IntN(len(p.jobs))], job, p.random.IntN(2) == 0}
		job.Follow(l.earlier, l.need)
		p.links = append(p.links, l)
	}
	p.jobs = append(p.jobs, job)
}

func (p *problem) visit(place int, horizon float64) *schedule.Plan {
	p.steps++
	v := &schedule.Visit{
		Place: place, Exit: place, Opens: p.maybe(4, horizon/2), Closes: schedule.Never, Service: p.maybe(2, 30),
		Variance: p.maybe(3, 10), Quality: 1 - p.maybe(4, 0.8), Steps: []int{p.steps},
		Tied: place == schedule.Here,
	}
	if length := p.maybe(4, horizon/2); length > 0 {
		v.Closes = v.Opens + length
	}
	return &schedule.Plan{Visit: v}
}

func (p *problem) plan(depth int, horizon float64) *schedule.Plan {
	if depth == 0 {
		return p.visit(p.random.IntN(places), horizon)
	}

	plan := &schedule.Plan{Kind: schedule.Sequence + schedule.Kind(p.random.IntN(3))}
	for range 2 + p.random.IntN(2) {
		plan.Parts = append(plan.Parts, p.plan(p.random.IntN(depth), horizon))
		if plan.Kind == schedule.Sequence && p.random.IntN(3) == 0 {
			plan.Parts = append(plan.Parts, p.visit(schedule.Here, horizon))
		}
	}
	return plan
}

// validate says what is wrong with a tour. It uses none of the scheduler's own code.
func (p *problem) validate(t *schedule.Tour) error {
	stops := t.Stops()
	positions := map[*schedule.Visit]int{}
	for i, s := range stops {
		if _, twice := positions[s.Visit]; twice {
			return fmt.Errorf("stop %d is there twice", i)
		}
		positions[s.Visit] = i
	}

	spans, counted := map[*schedule.Job][]int{}, 0
	for _, job := range p.jobs {
		span, err := follow(p.plans[job], positions, stops)
		if err != nil {
			return fmt.Errorf("job %v: %w", job.Owner, err)
		}
		spans[job] = span
		counted += len(span)
	}
	if counted != len(stops) {
		return fmt.Errorf("%d stops belong to no plan", len(stops)-counted)
	}

	for _, l := range p.links {
		earlier, later := spans[l.earlier], spans[l.later]
		if len(later) > 0 && (l.need && len(earlier) == 0 ||
			len(earlier) > 0 && slices.Max(earlier) > slices.Min(later)) {
			return fmt.Errorf("job %v does not follow job %v", l.later.Owner, l.earlier.Owner)
		}
	}
	return errors.Join(p.drive(stops), p.checkRoom(stops), checkRides(stops), checkHours(stops))
}

// follow returns the positions of a plan's visits. It fails unless the plan is there whole or not at all.
func follow(
	plan *schedule.Plan, positions map[*schedule.Visit]int, stops []schedule.Stop,
) (span []int, _ error) {
	if plan.Kind == schedule.Single {
		if at, ok := positions[plan.Visit]; ok {
			return []int{at}, nil
		}
		return nil, nil
	}

	present := 0
	for _, part := range plan.Parts {
		within, err := follow(part, positions, stops)
		switch {
		case err != nil:
			return nil, err
		case len(within) == 0:
			continue
		case plan.Kind != schedule.Sequence || len(span) == 0:
		case slices.Min(within) < slices.Max(span):
			return nil, fmt.Errorf("stop %d is out of order", slices.Min(within))
		case stops[within[0]].Tied && within[0] != slices.Max(span)+1:
			return nil, fmt.Errorf("stop %d has come untied", within[0])
		}
		span = append(span, within...)
		present++
	}

	if present > 0 && (plan.Kind == schedule.Any) != (present < len(plan.Parts)) ||
		plan.Kind == schedule.Any && present > 1 {
		return nil, fmt.Errorf("%d of %d parts of kind %d are there", present, len(plan.Parts), plan.Kind)
	}
	return span, nil
}

// drive plays the stops out, and checks their times and the battery.
func (p *problem) drive(stops []schedule.Stop) error {
	const rounding = 1e-4
	b := p.Battery
	if b == nil {
		b = &schedule.Battery{}
	}

	now, at, level := p.Now, p.Start, b.Level
	goTo := func(place int, extra float64) {
		if place != schedule.Here && place != at {
			leg := p.Travel(at, place, now)
			extra += leg.Time - leg.Wait
			now += leg.Wait
			at = place
		}
		now += extra
		level -= extra * b.Driving
	}

	for i, s := range stops {
		if c := s.Charging; c != nil {
			goTo(c.Dock, b.Docking)
			level = min(1, level+(c.Leave-now)*b.Charging) - b.Undocking*b.Driving
			now = c.Leave + b.Undocking
		}
		goTo(s.Place, 0)
		if s.Start < now-rounding || s.Start < s.Opens {
			return fmt.Errorf("stop %d starts at %g, before %g or its window", i, s.Start, now)
		}
		if s.Start > s.Closes+rounding || s.End() > s.Job().Due+rounding {
			return fmt.Errorf("stop %d is late", i)
		}
		level -= (s.End() - now) * b.Standing
		if level < b.Reserve-rounding {
			return fmt.Errorf("stop %d leaves the battery at %g", i, level)
		}
		now = s.End()
	}
	return nil
}
