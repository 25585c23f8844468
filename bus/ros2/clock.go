//go:build ros2

package ros2

import "time"

const (
	// maxWait bounds each wait, so that a jump of the wall clock is noticed.
	maxWait = 100 * time.Millisecond

	// minOverrun is the lateness above which a timer counts as overrun. A timer with a longer period
	// may be one period late.
	minOverrun = 100 * time.Millisecond
)

// clock is the wall clock, or else simulated time, with the timers that run by it.
type clock struct {
	simulated bool
	heard     bool          // there has been a message on /clock
	last      time.Duration // the latest reading
	rewound   time.Duration // the sum of the jumps back

	timers  []*timer
	overrun time.Duration // the worst lateness of a timer since the last diagnostics report
}

type timer struct {
	due, period time.Duration
	tick        func()
	aligned     bool // its ticks fall on round times, so that one waking serves many timers
}

// align puts off the next tick to a round time, once. No tick comes early, and the period is kept.
func (t *timer) align() {
	if !t.aligned {
		step := min(t.period, maxWait)
		t.due, t.aligned = (t.due + step - 1).Truncate(step), true
	}
}

func wallTime() time.Duration { return time.Duration(time.Now().UnixNano()) }

func (c *clock) now() time.Duration {
	if !c.simulated {
		c.set(wallTime())
	}
	return c.last
}

func (c *clock) set(read time.Duration) {
	if back := c.last - read; back > 0 {
		c.rewound += back
		for _, t := range c.timers {
			t.due, t.aligned = read, false
		}
	}
	c.last, c.heard = read, true
}

// steady returns the time with the jumps back taken out.
func (c *clock) steady() time.Duration { return c.now() + c.rewound }

func (c *clock) every(period time.Duration, tick func()) {
	c.timers = append(c.timers, &timer{due: c.now(), period: period, tick: tick})
}

// untilDue returns the wall time to the next tick.
func (c *clock) untilDue() time.Duration {
	pause, now := maxWait, c.now()
	for _, t := range c.timers {
		if !c.simulated || t.due <= now {
			pause = min(pause, t.due-now)
		}
	}
	return pause
}

// fire ticks the timers that are due. Ticks that were missed are not made up.
func (c *clock) fire() {
	for _, t := range c.timers {
		late := c.now() - t.due
		if late < 0 {
			continue
		}
		if late > max(t.period, minOverrun) {
			c.overrun = max(c.overrun, late)
		}
		t.due += late.Truncate(t.period) + t.period
		if !c.simulated {
			t.align()
		}
		t.tick()
	}
}
