package deliberator

import "time"

// clock is the bus's clock with its jumps back taken out, so that deadlines and
// waits keep the time that they had left.
type clock struct {
	source func() time.Duration
	last   time.Duration // of the source
	ahead  time.Duration // of the source, by so much
}

func (c *clock) now() time.Duration {
	read := c.source()
	c.ahead += max(0, c.last-read)
	c.last = read
	return read + c.ahead
}
