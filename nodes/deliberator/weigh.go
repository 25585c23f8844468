package deliberator

import (
	"cmp"
	"slices"
	"time"

	"github.com/milou-robot/milou/msgs"
)

// weighing is one deliberation. For each option it looks for the best future
// that starts with it: it tries every second step, and finishes by rule of thumb.
type weighing struct {
	now     time.Duration
	trigger string

	options  []step
	missions []*mission
	steps    []step // the horizon

	legs              []msgs.Leg
	estimates         map[msgs.Leg]msgs.LegEstimate
	askedAt, patience time.Duration

	futures  []future // one for each option that has been begun
	branches []sketch // of the last, with a second step each; yet to be finished
}

func newWeighing(now time.Duration, trigger string, options []step) *weighing {
	w := &weighing{now: now, trigger: trigger, options: options}
	for _, s := range options {
		if !slices.Contains(w.missions, s.mission) {
			w.missions = append(w.missions, s.mission)
		}
	}
	w.steps = horizon(options, w.missions)

	var places []msgs.Place
	for _, s := range w.steps {
		if !s.isWait() && !slices.Contains(places, s.place()) {
			places = append(places, s.place())
			w.legs = append(w.legs, msgs.Leg{FromRobot: true, End: s.place()})
		}
	}
	for _, from := range places {
		for _, to := range places {
			if from != to {
				w.legs = append(w.legs, msgs.Leg{Start: from, End: to})
			}
		}
	}
	return w
}

func (w *weighing) informed() bool { return len(w.estimates) == len(w.legs) }

// inform takes the navigator's answer, whose clock is behind by so much.
func (w *weighing) inform(response msgs.EstimateResponse, behind time.Duration) {
	if w.informed() || len(response.Estimates) != len(w.legs) {
		return
	}

	w.estimates = map[msgs.Leg]msgs.LegEstimate{}
	for i, leg := range w.legs {
		estimate := response.Estimates[i]
		estimate.SeenAt += behind
		w.estimates[leg] = estimate
	}
}

// prospect returns the navigator's estimate for doing a goto next.
func (w *weighing) prospect(s step) msgs.LegEstimate {
	return w.estimates[msgs.Leg{FromRobot: true, End: s.place()}]
}

// work weighs options within a budget, and reports whether it is done. The
// futures are then in order, best first.
func (w *weighing) work(budget int) (done bool) {
	for len(w.futures) < len(w.options) || len(w.branches) > 0 {
		if budget <= 0 {
			return false
		}
		if len(w.branches) == 0 {
			w.begin(w.options[len(w.futures)], &budget)
			continue
		}

		best := &w.futures[len(w.futures)-1]
		for _, rule := range []rule{cheapestForItsWorth, soonestDue} {
			if f := w.branches[0].finish(rule, &budget); better(f, *best) < 0 {
				*best = f
			}
		}
		w.branches = w.branches[1:]
	}

	slices.SortStableFunc(w.futures, better)
	return true
}

func (w *weighing) begin(option step, budget *int) {
	start := w.present()
	start.take(option)
	w.futures = append(w.futures, start.finish(cheapestForItsWorth, budget))

	for _, second := range start.available() {
		branch := start.clone()
		branch.take(second)
		w.branches = append(w.branches, branch)
	}
}

// better orders futures: more value first, and then less cost.
func better(a, b future) int {
	return cmp.Or(cmp.Compare(b.value, a.value), cmp.Compare(a.cost, b.cost))
}

func (w *weighing) futureOf(s step) future {
	return w.futures[slices.IndexFunc(w.futures, func(f future) bool { return f.first() == s })]
}

func (w *weighing) summary() []msgs.Option {
	options := make([]msgs.Option, len(w.futures))
	for i, f := range w.futures {
		options[i] = msgs.Option{
			Mission: f.first().mission.name, Step: f.first().String(), Value: f.value, Cost: f.cost,
		}
		for _, s := range f.order {
			options[i].Order = append(options[i].Order, s.String())
		}
	}
	return options
}
