package metalevel

import (
	"github.com/milou-robot/milou/internal/planning/meta"
	"github.com/milou-robot/milou/nodes/deliberator/internal/events"
)

// minOpenEnded is the least time, in seconds, that a step with no end in sight is taken to have left.
const minOpenEnded = 30

// Hear has some news reviewed: now if that is likely to pay, and otherwise once the present step is over.
func (c *Controller) Hear(e events.Event) {
	if c.heeds(e.News) {
		c.Events.Post(e)
	} else {
		c.PassOver(e.Text)
	}
}

// PassOver leaves some news until the present step is over.
func (c *Controller) PassOver(text string) {
	c.deferred = true
	if c.Audit {
		c.Events.Post(events.Event{Text: text, Routine: true, Audit: true})
	}
}

// heeds reports whether to deliberate now on a kind of news.
func (c *Controller) heeds(news events.News) bool {
	return !c.Executive.Occupied() || c.watcher.ShouldReconsider(string(news), c.atStake(), c.detailedSeconds())
}

// atStake returns the seconds that a change of mind would save now, against one when the present step is
// over. A step with no end in sight counts as long as a usual mission.
func (c *Controller) atStake() float64 {
	const wasted = 1.0 / 3 // the share of the rest of a step that is of no use after a change of mind

	left, known := c.Executive.InterruptibleFor()
	if !known {
		left = max(c.arrivals.meanTime, minOpenEnded)
	}
	return wasted * max(0, left)
}

// Learn takes in whether a detailed review of a kind of news changed the intention.
func (c *Controller) Learn(news events.News, changed bool) {
	c.watcher.Learn(string(news), changed)
	c.tally.Reconsidered++
	if !changed {
		c.tally.Unchanged++
	}
}

// Slip notes that a step took so many seconds longer than was expected, or with a negative number, shorter.
func (c *Controller) Slip(seconds float64) { c.slip += seconds }

// Upset notes that a mission has lost its place in the timetable, or that a step has failed.
func (c *Controller) Upset() { c.upset = true }

// ResetDrift forgets slips and upsets, once they have been allowed for.
func (c *Controller) ResetDrift() { c.slip, c.upset = 0, false }

// deviation grades how far the work has drifted from the timetable. It is unknown if there is no drift.
func (c *Controller) deviation() meta.Level {
	const (
		minSlip   = 2   // s
		slipShare = 0.1 // of the time that a usual mission takes
	)

	switch enough := max(minSlip, slipShare*c.arrivals.meanTime); {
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
