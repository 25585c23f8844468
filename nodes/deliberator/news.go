package deliberator

import (
	"math"
	"slices"

	"github.com/milou-robot/milou/internal/planning/meta"
)

// The kinds of news that may wait until the step in hand is over.
const (
	newsArrival     = "arrival"
	newsAmendment   = "amendment"
	newsAdequacy    = "adequacy"
	newsOpportunity = "opportunity"
	newsDrift       = "drift"
)

// occupied reports whether the robot has a step of a mission in hand.
func (d *Node) occupied() bool { return d.intention != nil && !d.intention.mission.chore }

// committed reports whether there is an intention that a deliberation could change.
func (d *Node) committed() bool { return d.occupied() && !d.intention.engrossed() }

// heeds reports whether to deliberate now on a kind of news.
func (d *Node) heeds(news string) bool {
	return !d.occupied() || d.meta.watcher.Heeds(news, d.atStake(), d.detailedSeconds())
}

// atStake returns the seconds that a change of mind would save now, against one when the step in
// hand is over. A step with no end in sight counts as long as a usual mission.
func (d *Node) atStake() float64 {
	const wasted = 1.0 / 3 // of the rest of a step that is left; the remainder was still of use

	i, left := d.intention, max(d.meta.forecast.time, firstRethink.Seconds())
	switch {
	case i.engrossed():
		return 0
	case i.phase == early || i.phase == staying:
		left = (i.until - d.clock.now()).Seconds()
	case i.phase == driving && d.status.IntentionID == d.sent.ID && !math.IsInf(d.status.TimeToGo, 1):
		left = d.status.TimeToGo
	}
	return wasted * max(0, left)
}

// hear has some news deliberated on, now or when the step in hand is over.
func (d *Node) hear(e event) {
	if d.heeds(e.news) {
		d.events.post(e)
	} else {
		d.passOver(e.text)
	}
}

func (d *Node) passOver(text string) {
	if d.meta.deferred = true; d.Audit {
		d.events.post(event{text: text, routine: true, audit: true})
	}
}

// verdict returns what a review's futures make of the intention: the one that keeps to it,
// if any, and the one to follow.
func (d *Node) verdict(r *review) (held, best *future) {
	keeps := func(f future) bool { return f.first() == d.intention.step }
	if at := slices.IndexFunc(r.futures, keeps); at >= 0 {
		held = &r.futures[at]
	}
	at := slices.IndexFunc(r.futures, func(f future) bool {
		return held == nil || d.displaces(f, *held, d.clock.now())
	})
	if at < 0 {
		return held, held
	}
	return held, &r.futures[at]
}

// takeStock learns from a detailed review whether its kind of news is worth deliberating on.
func (d *Node) takeStock(r *review) {
	c := &d.meta
	c.slip, c.upset = 0, false
	if r.events.news() == "" || !d.committed() {
		return
	}

	held, best := d.verdict(r)
	changed := held == nil || best != held
	c.watcher.Learn(r.events.news(), changed)

	if c.tally.Reconsidered++; !changed {
		c.tally.Unchanged++
	}
}

// audit ends a review that only finds out whether news that was passed over would have changed the intention.
func (d *Node) audit(r *review) {
	held, best := d.verdict(r)
	if held != nil {
		d.tour = held.Tour
	}
	if (held == nil || best != held) && d.meta.missedBy != d.intention {
		d.meta.missedBy = d.intention
		d.meta.tally.Missed++
	}
}

// deviation grades how far things have gone from the timetable. It is unknown if they have not.
func (d *Node) deviation() meta.Level {
	const minSlip, slipShare = 2, 0.1 // s, and of the usual mission

	switch c, enough := &d.meta, max(minSlip, slipShare*d.meta.forecast.time); {
	case c.upset:
		return meta.High
	case c.slip > enough:
		return meta.Medium
	case c.slip < -enough:
		return meta.Low
	default:
		return meta.Unknown
	}
}
