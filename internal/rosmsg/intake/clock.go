// Package intake turns what real drivers publish into readings that can be trusted. It learns each source's
// rate, delay and clock, drops the rays that failed or hit the robot, and tells a blind lidar from an empty
// hall. The skills and the navigator each have their own. It knows no map, and no make of sensor.
package intake

import (
	"slices"
	"time"

	"github.com/milou-robot/milou/msgs"
)

const (
	// MaxDelay is how old a reading may be when it comes.
	MaxDelay = 500 * time.Millisecond

	// A reading that is steadily older than leastOffset, or over MaxDelay ahead, is stamped by another clock.
	// Between MaxDelay and leastOffset, a delay cannot be told from an offset, and the readings are stale.
	leastOffset = 2 * time.Second

	// MaxLife is the longest that a reading stays fresh, however slow and late its source is.
	MaxLife = MaxDelay + 5*slowestPeriod/2

	slowestPeriod = 250 * time.Millisecond

	// assumedDelay is the age of a reading whose stamp cannot tell.
	assumedDelay = 20 * time.Millisecond

	// A stamp may be aheadSlack ahead of the node's clock, which only follows a simulator's.
	aheadSlack = 60 * time.Millisecond

	// An offset is believed once the ages of steadyCount readings are within steadySpread of each other.
	steadyCount, steadySpread = 8, 150 * time.Millisecond
)

// Clock learns the timing of one source of readings. The zero value has heard none.
type Clock struct {
	Period time.Duration // the mean time between readings; 0 until there have been two
	Delay  time.Duration // the mean age of a reading when it comes
	Offset time.Duration // how far the source's clock is behind the node's

	// Early is set while the stamps are a little ahead. A lidar then stamps the end of its sweep.
	Early bool

	count, uneven int // the readings, and those whose gap was unlike the one before
	gap           time.Duration
	stamp, taken  time.Duration // of the last reading: by the source's clock, and by the node's
	ages          [steadyCount]time.Duration
}

// Take takes in the stamp of a reading that has just come, and returns when it was made by the node's clock.
func (c *Clock) Take(stamp, now time.Duration) time.Duration {
	const memory = 100 // readings

	if c.count > 0 && stamp == c.stamp {
		return c.taken
	}
	c.ages[c.count%steadyCount] = now - stamp
	c.count++
	gap := stamp - c.stamp
	if c.count > 1 && gap > 0 && gap < time.Second {
		if c.count > 2 && (gap-c.gap).Abs() > gap/10 {
			c.uneven++
		}
		c.gap = gap
		c.Period += (gap - c.Period) / time.Duration(min(c.count-1, memory))
	}
	c.learnOffset(now-stamp, gap)

	taken := stamp + c.Offset
	ahead := taken - now
	c.Early = ahead <= MaxDelay && (ahead > aheadSlack || c.Early && ahead > 0)
	if c.Early {
		taken = c.inStep(now - assumedDelay)
	}
	c.Delay += (min(max(now-taken, 0), leastOffset) - c.Delay) / time.Duration(min(c.count, steadyCount))
	c.stamp, c.taken = stamp, taken
	return taken
}

// learnOffset follows the drift of a known offset, but not a delay that grows. It adopts a new offset once
// the old one has been wrong for a while.
func (c *Clock) learnOffset(age, gap time.Duration) {
	const drift = 1000 // two clocks part by at most one part in so many

	plausible := func(age time.Duration) bool { return age >= -MaxDelay && age <= leastOffset }
	if plausible(age - c.Offset) {
		if c.Offset != 0 {
			c.Offset = min(age-assumedDelay, c.Offset+min(max(gap, 0), time.Second)/drift)
		}
		return
	}

	least, most := slices.Min(c.ages[:]), slices.Max(c.ages[:])
	if c.count < steadyCount || most-least > steadySpread {
		return
	}
	c.Offset, c.Delay = least-assumedDelay, assumedDelay
	if plausible(least) {
		c.Offset = 0
	}
}

// inStep returns the time of a reading that was made by the latest time. Readings are made at a steady rate,
// and reported with some jitter, so the one that came soonest shows their phase best.
func (c *Clock) inStep(latest time.Duration) time.Duration {
	const creep = 25 // each reading may move the phase on by one part in so many of the period

	if c.count < steadyCount || c.Period <= 0 || latest <= c.taken {
		return latest
	}
	periods := max(1, (latest-c.taken-c.Period/creep)/c.Period)
	return min(latest, c.taken+periods*(c.Period+c.Period/creep))
}

// Uneven reports whether the stamps keep no steady rate. They are then of a driver's polls.
func (c *Clock) Uneven() bool { return c.uneven > 2 && c.uneven > c.count/4 }

// Shift returns what was added to the last stamp, to put it on the node's clock.
func (c *Clock) Shift() time.Duration { return c.taken - c.stamp }

// Life returns how long after it was made a reading stays fresh. That bridges a lost reading.
func (c *Clock) Life() time.Duration {
	if c.Delay > MaxDelay {
		return msgs.ReadingLife
	}
	return max(msgs.ReadingLife, c.Delay+5*min(c.Period, slowestPeriod)/2)
}

// Stale reports whether a reading that was made at a time is too old, or so far ahead that the clock must
// have jumped back.
func (c *Clock) Stale(taken, now time.Duration) bool {
	return now-taken > c.Life() || taken-now > msgs.ReadingLife
}
