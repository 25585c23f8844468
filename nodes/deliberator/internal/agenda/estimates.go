package agenda

import (
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/planning/schedule"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/executive"
	"github.com/milou-robot/milou/nodes/deliberator/internal/missions"
	"github.com/milou-robot/milou/nodes/deliberator/internal/travel"
)

const (
	// A review asks for the way from the robot to maxSighted places, and for the ways between
	// the first maxPaired.
	maxSighted = 64
	maxPaired  = 24

	// firstTimeout is how long to wait for estimates before asking again. It doubles each time, since a
	// large site takes long.
	firstTimeout = 10 * time.Second

	// maxQuoteWait is how long a bid or an answer to an offer waits for estimates. It then rests
	// on straight lines.
	maxQuoteWait = 1500 * time.Millisecond
)

// estimateRequest is a call of the navigator's estimate service.
type estimateRequest struct {
	legs             []msgs.Leg
	askedAt, timeout time.Duration
	answered         bool

	then func() // what waits for the answer, for a request made by Estimator.Then
}

// Estimator asks the navigator for travel times, and gives them to the cost model.
type Estimator struct {
	a       *Agenda
	waiting []*estimateRequest // the requests made by Then, oldest first
}

func (e *Estimator) ask(r *estimateRequest) { e.askWithin(r, firstTimeout) }

func (e *Estimator) askWithin(r *estimateRequest, timeout time.Duration) {
	a := e.a
	r.askedAt, r.timeout, r.answered = a.Beliefs.Now(), timeout, len(r.legs) == 0
	if r.answered {
		return
	}

	a.Estimate(msgs.EstimateRequest{Legs: r.legs}, func(response msgs.EstimateResponse) {
		if r.answered || len(response.Estimates) != len(r.legs) {
			return
		}

		a.Invalidate()
		a.situate()
		for i, estimate := range response.Estimates {
			estimate.SeenAt = a.Beliefs.FromBus(estimate.SeenAt)
			a.Beliefs.Travel.SetEstimate(r.legs[i], estimate)
		}
		e.askForWaysRound(r)
	})
}

// askForWaysRound completes a request that has had its answer, with the ways round doors that keep hours.
func (e *Estimator) askForWaysRound(r *estimateRequest) {
	a := e.a
	requests := a.Beliefs.Travel.WaysRound(r.legs, a.Beliefs.Now().Seconds())
	left := len(requests)
	r.answered = left == 0
	for _, request := range requests {
		a.Estimate(request, func(response msgs.EstimateResponse) {
			if r.answered || len(response.Estimates) != len(request.Legs) {
				return
			}
			a.Invalidate()
			a.situate()
			a.Beliefs.Travel.SetWaysRound(request, response.Estimates)
			left--
			r.answered = left == 0
		})
	}
}

// awaited reports whether a request has yet to be answered, and repeats it after its timeout.
func (e *Estimator) awaited(r *estimateRequest) bool {
	if !r.answered && e.a.Beliefs.Now()-r.askedAt > r.timeout {
		e.askWithin(r, 2*r.timeout)
	}
	return !r.answered
}

// Then asks for the ways to the places of some missions: from the robot, and from the first and last stops of
// the timetable. RunWaiting calls do once the answer has come, or has taken too long.
func (e *Estimator) Then(about []*missions.Mission, do func()) {
	const ends = 6

	table, f := e.a.Beliefs.Travel, &focus{}
	for _, m := range about {
		for _, s := range m.Steps(m.Remaining()) {
			if s.IsGoto() && len(f.places) < maxPaired {
				f.add(table.Number(s.Task().Place))
			}
		}
	}
	targets, stops := slices.Clone(f.places), e.a.tour.Stops()
	for i := range stops {
		if i < ends || i >= len(stops)-ends {
			f.add(stops[i].Exit)
		}
	}

	r := &estimateRequest{then: do}
	for _, from := range append([]int{travel.Robot}, f.places...) {
		for _, to := range targets {
			if from == travel.Robot || from != to && !table.Has(from, to) {
				r.legs = append(r.legs, table.Request(from, to))
			}
		}
	}
	e.waiting = append(e.waiting, r)
	e.ask(r)
}

// RunWaiting calls, in order, the functions given to Then that need wait no longer. While fit returns false,
// each waits for as long as it may, in case the robot recovers.
func (e *Estimator) RunWaiting(fit func() bool) {
	for len(e.waiting) > 0 {
		r := e.waiting[0]
		if (!r.answered || !fit()) && e.a.Beliefs.Now()-r.askedAt < maxQuoteWait {
			return
		}
		e.waiting = e.waiting[1:]
		r.then()
	}
}

// focus is the places that a review is about, the most pressing first, and the missions that they belong to.
type focus struct {
	places   []int
	missions []*missions.Mission
}

func (f *focus) add(place int) { f.places = addPlace(f.places, place, maxSighted) }

func addPlace(places []int, place, limit int) []int {
	if place == schedule.Here || len(places) >= limit || slices.Contains(places, place) {
		return places
	}
	return append(places, place)
}

func (f *focus) include(m *missions.Mission, table *travel.Table) {
	if len(f.missions) >= maxSighted || slices.Contains(f.missions, m) {
		return
	}
	f.missions = append(f.missions, m)
	for _, s := range m.Steps(firstN(m.Remaining(), maxPaired)) {
		if s.IsGoto() {
			f.add(table.Number(s.Task().Place))
		}
	}
}

// legs returns the journeys that a review asks about.
func (f *focus) legs(table *travel.Table) (legs []msgs.Leg) {
	for _, to := range f.places {
		legs = append(legs, table.Request(travel.Robot, to))
	}
	paired := firstN(f.places, maxPaired)
	for _, from := range paired {
		for _, to := range paired {
			if from != to {
				legs = append(legs, table.Request(from, to))
			}
		}
	}
	return legs
}

// focus gathers the places of the first few stops, of the missions that have just come or lost their place,
// and then of the rest.
func (e *Estimator) focus() *focus {
	const firstStops, firstOutsiders = 8, 8

	a, f := e.a, &focus{}
	table, stops := a.Beliefs.Travel, a.tour.Stops()
	if i := a.Executive.Intention(); i.In(executive.Driving) {
		f.add(table.Number(i.Goal()))
	}
	if a.world.Battery != nil {
		for _, dock := range a.Battery.Docks.All {
			f.add(table.Number(dock))
		}
	}
	for _, stop := range firstN(stops, firstStops) {
		f.add(stop.Place)
	}
	for _, m := range slices.Backward(a.Missions.All()) {
		if m.Admitted && m.Recheck && len(f.missions) < firstOutsiders {
			f.include(m, table)
		}
	}

	for _, stop := range firstN(stops, maxSighted) {
		f.add(stop.Place)
		f.include(missions.Of(stop.Job()), table)
	}
	for _, job := range a.contenders(a.tour) {
		f.include(missions.Of(job), table)
	}
	return f
}

// lackingLegs returns the journeys from one place that a search may use, and that the
// navigator has not told of.
func (e *Estimator) lackingLegs() (legs []msgs.Leg) {
	a, table := e.a, e.a.Beliefs.Travel
	var places []int
	for _, stop := range firstN(a.tour.Stops(), schedule.Head) {
		places = addPlace(places, stop.Place, schedule.Head)
	}
	for _, job := range firstN(a.contenders(a.tour), schedule.Head) {
		places = addPlace(places, job.Openers()[0].Place, schedule.Head)
	}

	for i := 0; i < len(places) && len(legs) == 0; i++ {
		for _, to := range places[i+1:] {
			if !table.Has(places[i], to) {
				legs = append(legs, table.Request(places[i], to))
			}
		}
	}
	return legs
}
