// Package clock is the deliberator's time. Other packages keep times as durations on this clock, and the
// scheduler keeps them as seconds on it.
package clock

import (
	"math"
	"time"

	"github.com/milou-robot/milou/internal/planning/schedule"
	"github.com/milou-robot/milou/msgs"
)

// Never is the time of what does not happen, such as the deadline of a mission that has none.
const Never = time.Duration(math.MaxInt64)

// Clock follows a source with its jumps back taken out, so that deadlines and waits keep the time that they
// had left. The source is the bus's clock, unless that can be set, as a computer's can.
type Clock struct {
	source, bus func() time.Duration
	last        time.Duration // the source's latest reading
	ahead       time.Duration // how far this clock is ahead of the source
}

// New returns a clock that follows a source. To go on from an earlier run, pass what State then returned.
func New(source, bus func() time.Duration, last, ahead time.Duration) *Clock {
	return &Clock{source, bus, last, ahead}
}

// Now returns the time. It never goes back.
func (c *Clock) Now() time.Duration {
	read := c.source()
	c.ahead += max(0, c.last-read)
	c.last = read
	return read + c.ahead
}

// State returns the source's latest reading, and how far this clock is ahead of it.
func (c *Clock) State() (last, ahead time.Duration) { return c.last, c.ahead }

// Header returns a message's header, stamped by the bus's clock.
func (c *Clock) Header() msgs.Header { return msgs.Header{Stamp: c.bus()} }

// FromBus converts a stamp of the bus's clock to this one.
func (c *Clock) FromBus(stamp time.Duration) time.Duration { return stamp - c.bus() + c.Now() }

// Seconds converts a time to the scheduler's form.
func Seconds(t time.Duration) float64 {
	if t == Never {
		return schedule.Never
	}
	return t.Seconds()
}

// Duration converts seconds to a duration.
func Duration(seconds float64) time.Duration { return time.Duration(seconds * float64(time.Second)) }

// Deadline returns the end of a time allowed. An allowance of 0 is no limit.
func Deadline(from, allowed time.Duration) time.Duration {
	if allowed == 0 || allowed >= Never-max(from, 0) {
		return Never
	}
	return from + allowed
}
