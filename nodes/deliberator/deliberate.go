package deliberator

import (
	"cmp"
	"slices"
	"time"

	"github.com/milou-robot/milou/msgs"
)

const (
	// thought is the steps of weighing in a cycle: about a millisecond's worth.
	thought = 100_000

	// patience is how long to wait for estimates before asking again. It doubles
	// each time, since a large site takes long.
	patience = 10 * time.Second

	// Costs within sameSeconds are alike. An intention is left only for an
	// option that is cheaper by that, and by switchShare too.
	sameSeconds = 5
	switchShare = 0.1

	// noReturn is how long a step that was left is not gone back to, unless that
	// saves a deadline or nothing else is left.
	noReturn = time.Minute
)

// deliberate does a cycle's thinking. A deliberation lists the options, asks
// the navigator about them, weighs them, and commits to one.
func (d *deliberator) deliberate(now time.Duration) {
	waiting := d.intention != nil && d.intention.isWait()
	if d.weighing == nil && d.trigger != "" && !waiting {
		trigger := d.trigger
		if d.trigger = ""; len(d.desires) > 0 {
			d.weighing = newWeighing(now, trigger, d.options(now))
			d.ask(now, patience)
		}
	}

	w := d.weighing
	switch {
	case w == nil:
	case !w.informed() && (now-w.askedAt).Abs() > w.patience:
		d.ask(now, 2*w.patience)
	case w.informed() && w.work(thought):
		d.weighing = nil
		d.commit(now, w)
	}
}

func (d *deliberator) ask(now, patience time.Duration) {
	w := d.weighing
	w.askedAt, w.patience = now, patience
	if !w.informed() {
		d.estimate(msgs.EstimateRequest{Legs: w.legs}, w.inform)
	}
}

func (d *deliberator) commit(now time.Duration, w *weighing) {
	decision := msgs.Decision{Outcome: msgs.DecisionAdopt, Trigger: w.trigger, Options: w.summary()}

	var best future
	if d.intention == nil {
		best = w.nearestOfTheBest()
		decision.Reason = w.explainChoice(best)
	} else {
		held := w.futureOf(d.intention.step)
		i := slices.IndexFunc(w.futures, func(f future) bool { return f.displaces(held, now) })
		if i < 0 {
			decision.Outcome, decision.Reason = msgs.DecisionKeep, w.explainKeep(held)
			d.decide(decision, held.first())
			return
		}

		best = w.futures[i]
		decision.Outcome, decision.Reason = msgs.DecisionSwitch, w.explainSwitch(best, held)
		record := d.intention.record()
		record.left, record.leftAt = true, now
	}

	d.decide(decision, best.first())
	d.adopt(now, best.first(), w.prospect(best.first()), decision.Reason)
}

// nearestOfTheBest returns the future with the nearest first step among those
// that are as good as the best, as far as estimates can tell. What is done
// early stays done, whatever happens next.
func (w *weighing) nearestOfTheBest() future {
	best := w.futures[0]
	equals := slices.DeleteFunc(slices.Clone(w.futures), func(f future) bool {
		return f.value < best.value || f.cost > best.cost+sameSeconds || f.first().mission != best.first().mission
	})
	return slices.MinFunc(equals, func(a, b future) int { return cmp.Compare(w.nearness(a), w.nearness(b)) })
}

// nearness returns the cost of a future's first step.
func (w *weighing) nearness(f future) float64 {
	start := w.present()
	return start.effort(f.first()).cost
}

// displaces reports whether a future is enough better to leave an intention for.
func (f future) displaces(held future, now time.Duration) bool {
	if f.value != held.value {
		return f.value > held.value
	}

	record := f.first().mission.records[f.first().node]
	if record != nil && record.left && now-record.leftAt < noReturn {
		return false
	}
	return held.cost-f.cost > max(sameSeconds, switchShare*held.cost)
}

func (d *deliberator) adopt(now time.Duration, s step, way msgs.LegEstimate, reason string) {
	if s.isWait() {
		if d.intention != nil {
			d.drop()
		}
		d.intention = &intention{step: s, until: now + s.task().Wait}
		return
	}

	d.intention = &intention{step: s, watch: newWatch(way.Direct.Goodness)}
	d.send(msgs.Intention{Goal: s.place(), Lease: lease, Reason: reason})
}
