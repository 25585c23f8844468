package metalevel

import (
	"github.com/milou-robot/milou/internal/planning/meta"
	"github.com/milou-robot/milou/nodes/deliberator/internal/events"
	"github.com/milou-robot/milou/nodes/deliberator/internal/missions"
)

// Reception is what is to be done with a new mission.
type Reception int

// The receptions.
const (
	Drop     Reception = iota // end it, as not worth scheduling
	Delay                     // give it no place until the next detailed review
	Defer                     // put it where there is room, and review once the present step is over
	Simple                    // put it where there is room, and review without a search
	Detailed                  // find it the best place, and review in detail
)

// Receive decides what becomes of a new mission, and how much thought it gets.
func (c *Controller) Receive(m *missions.Mission) Reception {
	about := c.Weigh(m)
	action := c.Ask(meta.Arrival, about)
	c.arrivals.note(c.Clock.Now(), about)
	c.tally.Arrivals++

	switch {
	case action == meta.Drop:
		c.Pay(meta.PutAsideCost)
		c.tally.Dropped++
		return Drop
	case action == meta.Delay:
		c.Pay(meta.PutAsideCost)
		c.tally.Delayed++
		return Delay
	case !c.heeds(events.Arrival):
		return Defer
	case c.InDetail(about):
		return Detailed
	default:
		c.simple = true
		return Simple
	}
}

// InDetail chooses between detailed and simple scheduling. Simple scheduling is paid for here, and detailed
// scheduling when its review begins.
func (c *Controller) InDetail(about Subject) bool {
	action := c.consult(meta.Effort, about)
	if action == meta.Simple {
		c.Pay(meta.SimpleCost)
		return false
	}
	c.roomy = action == meta.Roomy
	return true
}

// BeginReview decides whether a review of some events schedules in detail, and pays for that. If it does not,
// the robot follows the timetable as it stands.
//
// When nothing calls for detail, fillIdleTime may give an idle robot work; it reports whether
// that calls for it.
func (c *Controller) BeginReview(pending events.List, fillIdleTime func() bool) (detailed bool) {
	detailed = pending.News() != "" || c.deferred && !c.Executive.Occupied()
	decided := c.simple
	c.simple = false
	if c.Timetable.Empty() { // there is nothing to have drifted from
		c.ResetDrift()
	}

	if !detailed && c.deviation() != meta.Unknown && c.heeds(events.Drift) {
		detailed, decided = c.Ask(meta.Drift, Subject{}) == meta.Reschedule, true
		c.ResetDrift()
		if detailed {
			c.tally.Rescheduled++
			pending[0].News = events.Drift
		}
	}
	if !detailed && (decided || c.Settings.Unit > 0) {
		detailed = fillIdleTime()
	}

	if detailed {
		c.Pay(c.detailedCost())
	} else {
		// Thinking that costs nothing is always detailed, unless that has just been decided against.
		bold := c.Executive.Occupied() && c.Settings.Commitment == meta.Bold
		detailed = c.Settings.Unit == 0 && !decided && !bold
	}
	c.deferred = c.deferred && !detailed
	return detailed
}
