package deliberator

import (
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/planning/schedule"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/travel"
)

const (
	// A review asks for the way to maxSighted places, and for the ways between
	// the first maxPaired of them.
	maxSighted = 64
	maxPaired  = 24

	// patience is how long to wait for estimates before asking again. It doubles
	// each time, since a large site takes long.
	patience = 10 * time.Second
)

// question is a request for estimates.
type question struct {
	legs              []msgs.Leg
	askedAt, patience time.Duration
	answered          bool
}

func (d *Node) ask(q *question, now, patience time.Duration) {
	q.askedAt, q.patience = now, patience
	if q.answered = len(q.legs) == 0; q.answered {
		return
	}

	d.estimate(msgs.EstimateRequest{Legs: q.legs}, func(response msgs.EstimateResponse) {
		if q.answered || len(response.Estimates) != len(q.legs) {
			return
		}

		d.disturb()
		d.situate(d.clock.now())
		for i, estimate := range response.Estimates {
			estimate.SeenAt += d.clock.ahead
			d.travel.Inform(q.legs[i], estimate)
		}
		q.answered = true
	})
}

// awaited reports whether a question is still out, and asks it again in time.
func (d *Node) awaited(q *question, now time.Duration) bool {
	if !q.answered && now-q.askedAt > q.patience {
		d.ask(q, now, 2*q.patience)
	}
	return !q.answered
}

// focus is the places that a review is about, the most pressing first.
type focus struct {
	places   []int
	missions []*mission
}

func (f *focus) add(place int) {
	if place != schedule.Here && len(f.places) < maxSighted && !slices.Contains(f.places, place) {
		f.places = append(f.places, place)
	}
}

// focus gathers the places of the first few stops, of the missions that have
// just come or lost their place, and then of the rest.
func (d *Node) focus() *focus {
	const firstStops, firstOutsiders = 8, 8

	f, stops := &focus{}, d.tour.Stops()
	include := func(m *mission, most int) {
		if len(f.missions) >= maxSighted || slices.Contains(f.missions, m) {
			return
		}
		f.missions = append(f.missions, m)
		remaining := m.tree.Remaining(m.state)
		for _, s := range stepsOf(m, remaining[:min(len(remaining), most)]) {
			if s.isGoto() {
				f.add(d.travel.Number(s.task().Place))
			}
		}
	}

	if i := d.intention; i != nil && i.phase == driving {
		f.add(d.travel.Number(i.goal))
	}
	if b := d.world.Battery; b != nil {
		f.add(b.Dock)
	}
	for i := range stops[:min(len(stops), firstStops)] {
		f.add(stops[i].Place)
	}
	for _, m := range slices.Backward(d.desires) {
		if m.admitted && m.recheck && len(f.missions) < firstOutsiders {
			include(m, maxPaired)
		}
	}

	for i := range stops[:min(len(stops), maxSighted)] {
		f.add(stops[i].Place)
		include(missionOf(stops[i].Job()), maxPaired)
	}
	for _, job := range d.contenders(d.tour) {
		include(missionOf(job), maxPaired)
	}
	return f
}

func (d *Node) questionFor(f *focus) *question {
	q, paired := &question{}, f.places[:min(len(f.places), maxPaired)]
	for _, to := range f.places {
		q.legs = append(q.legs, d.travel.Question(travel.Robot, to))
	}
	for _, from := range paired {
		for _, to := range paired {
			if from != to {
				q.legs = append(q.legs, d.travel.Question(from, to))
			}
		}
	}
	return q
}

// gap returns a question for the ways from one place that a search may use and
// the navigator has not told of. It has no legs if there are none.
func (d *Node) gap() *question {
	var places []int
	note := func(place int) {
		if place != schedule.Here && len(places) < schedule.Head && !slices.Contains(places, place) {
			places = append(places, place)
		}
	}

	stops := d.tour.Stops()
	for i := range stops[:min(len(stops), schedule.Head)] {
		note(stops[i].Place)
	}
	outsiders := d.contenders(d.tour)
	for _, job := range outsiders[:min(len(outsiders), schedule.Head)] {
		note(job.Openers()[0].Place)
	}

	q := &question{}
	for i := 0; i < len(places) && len(q.legs) == 0; i++ {
		for _, to := range places[i+1:] {
			if !d.travel.Has(places[i], to) {
				q.legs = append(q.legs, d.travel.Question(places[i], to))
			}
		}
	}
	return q
}

// giveUpRuledOut gives up the steps in view that the map has no way to, so that
// no effort goes into a mission that cannot be finished.
func (d *Node) giveUpRuledOut(r *review) {
	for _, m := range r.focus.missions {
		for _, s := range stepsOf(m, m.tree.Remaining(m.state)) {
			if m.ended || m.release() > d.clock.now() || !s.isGoto() ||
				!slices.Contains(r.focus.places, d.travel.Number(s.task().Place)) {
				continue
			}
			why := d.travel.RuledOut(s.task().Place)
			if why == "" || m.ponders() || !slices.Contains(m.tree.Remaining(m.state), s.node) {
				continue
			}
			if m.reasoner != nil && s.node != inHand {
				m.reasoner.outdated = true
				break
			}
			d.giveUp(s, r.trigger(), "it is unreachable: "+why, msgs.MissionFailed)
		}
	}
}
