package deliberator

import (
	"cmp"
	"slices"
	"time"

	"github.com/milou-robot/milou/msgs"
)

const (
	// thought is the steps of weighing in a cycle: a few milliseconds' worth.
	thought = 500_000

	// longestIdle is how long the robot stands and thinks. After that it sets
	// off for the likeliest option, and thinks on the way.
	longestIdle = 4 * time.Second

	// patience is how long to wait for estimates before asking again. It doubles
	// each time, since a large site takes long.
	patience = 10 * time.Second

	// Costs within sameSeconds are alike. An intention is left only for an
	// option that is cheaper by that, and by switchShare of its own cost too.
	sameSeconds = 5
	switchShare = 0.1

	// noReturn is how long a step that was left is not gone back to, unless that
	// saves a deadline or nothing else is left.
	noReturn = time.Minute
)

// secondLook checks a switch that a slow deliberation has proposed, because the
// robot has moved on since it began.
const secondLook = "a long comparison favoured another step"

// deliberate does a cycle's thinking. A deliberation lists the options, asks
// the navigator about them, weighs them, and commits to one.
func (d *Node) deliberate(now time.Duration) {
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
	case !w.informed() && now-w.askedAt > w.patience:
		d.ask(now, 2*w.patience)
	case w.informed() && d.giveUpRuledOut(w):
	case w.informed() && w.work(thought):
		d.weighing = nil
		d.commit(now, w)
	case d.intention == nil && now-w.now >= longestIdle && now-d.statusAt <= silence && !w.options[0].isWait():
		const reason = "it looks the likeliest; the comparison takes long, and goes on meanwhile"
		d.decide(msgs.Decision{Outcome: msgs.DecisionAdopt, Trigger: w.trigger, Reason: reason}, w.options[0])
		d.adopt(now, &intention{step: w.options[0], reason: reason, watch: newWatch(1)})
		w.trigger = "the comparison is done"
	}
}

// giveUpRuledOut gives up the steps in view that the map has no way to, so that
// no effort goes into a mission that cannot be finished.
func (d *Node) giveUpRuledOut(w *weighing) (some bool) {
	for _, s := range w.steps {
		p := &s.mission.plan
		if why := w.prospect(s).RuledOut; why != "" && slices.Contains(p.tree.Remaining(p.progress), s.node) {
			d.giveUp(s, w.trigger, "it is unreachable: "+why)
			some = true
		}
	}
	return some
}

func (d *Node) ask(now, patience time.Duration) {
	w := d.weighing
	w.askedAt, w.patience = now, patience
	if !w.informed() {
		d.estimate(msgs.EstimateRequest{Legs: w.legs}, func(response msgs.EstimateResponse) {
			w.inform(response, d.clock.ahead)
		})
	}
}

func (d *Node) commit(now time.Duration, w *weighing) {
	decision := msgs.Decision{Outcome: msgs.DecisionAdopt, Trigger: w.trigger, Options: w.summary()}

	var best future
	if d.intention == nil {
		best = w.nearestOfTheBest()
		decision.Reason = w.explainChoice(best)
	} else {
		held := w.futureOf(d.intention.step)
		i := slices.IndexFunc(w.futures, func(f future) bool { return w.displaces(f, held, now) })
		if i < 0 {
			decision.Outcome, decision.Reason = msgs.DecisionKeep, w.explainKeep(held)
			d.decide(decision, held.first())
			return
		}
		if now-w.now > longestIdle && w.trigger != secondLook {
			d.restart(secondLook)
			return
		}

		best = w.futures[i]
		decision.Outcome, decision.Reason = msgs.DecisionSwitch, w.explainSwitch(best, held)
		record := d.intention.record()
		record.left, record.leftAt = true, now
	}

	d.decide(decision, best.first())
	d.adopt(now, &intention{
		step:   best.first(),
		reason: decision.Reason,
		then:   describe(best.order[1:]),
		watch:  newWatch(w.prospect(best.first()).Direct.Goodness),
	})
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
func (w *weighing) displaces(f, held future, now time.Duration) bool {
	if f.value != held.value {
		return f.value > held.value
	}

	record := f.first().mission.records[f.first().node]
	if record != nil && record.left && now-record.leftAt < noReturn {
		return false
	}
	return held.cost-f.cost > max(sameSeconds, switchShare*min(held.cost, w.nearness(held)))
}

func (d *Node) adopt(now time.Duration, next *intention) {
	left := d.intention
	if next.isWait() {
		next.until = now + next.task().Wait
		if left != nil {
			d.drop()
		}
	} else {
		d.send(msgs.Intention{Goal: next.place(), Lease: lease, Reason: next.reason})
	}

	d.intention = next
	if left != nil && left.mission != next.mission {
		d.feedBack(left.mission)
	}
}
