// Package realtime holds the in-process bus back to the pace of the wall clock, and tells the time of day.
package realtime

import (
	"time"

	"github.com/milou-robot/milou/bus"
)

// Step is how often the bus waits for the wall clock.
const Step = 20 * time.Millisecond

// Pace adds a timer that makes the port's bus wait for the wall clock. Call it before the bus has
// any other timer. It returns a function that says how far the wall clock is ahead of the bus's
// clock, which happens only after a stall.
func Pace(port bus.Port) (lead func() time.Duration) {
	began := time.Now().Add(-port.Now())
	port.Every(Step, func() { time.Sleep(time.Until(began.Add(port.Now()))) })
	return func() time.Duration { return max(time.Since(began)-port.Now(), 0) }
}
