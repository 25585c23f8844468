package console

import (
	"errors"
	"sync/atomic"
	"time"

	"github.com/milou-robot/milou/msgs"
)

const (
	// A stop is repeated in each cycle until the robots have latched it, and for at least minRepeat, so
	// that it outlasts a release that was still on its way.
	minRepeat = 500 * time.Millisecond

	// confirmTimeout is how long the sender of a stop waits to hear that it is latched.
	confirmTimeout = 2 * time.Second
)

// emergencyStop is the console's stop button. It bypasses the queue of orders.
type emergencyStop struct {
	asked, confirmed atomic.Int64 // how many stops have been asked for, and seen to be latched

	// These fields belong to the bus's goroutine.
	publishers    []func(msgs.Bool)
	taken         int64     // how many of the stops the bus has acted on
	active        bool      // a stop is being repeated
	since, sentAt time.Time // when the active stop was first sent, and last sent
}

// request asks for a stop, on an HTTP handler's goroutine. It returns once the stop is latched, or with
// an error after confirmTimeout.
func (e *emergencyStop) request() error {
	own := e.asked.Add(1)
	for began := time.Now(); e.confirmed.Load() < own; time.Sleep(showPeriod / 4) {
		if time.Since(began) > confirmTimeout {
			return errors.New("THE STOP IS NOT CONFIRMED; it is being sent again. Use the robot's own switch")
		}
	}
	return nil
}

// publish sends the active stop if it is due, and reports whether the stop is new.
func (e *emergencyStop) publish(latched func() bool) (fresh bool) {
	if asked := e.asked.Load(); asked > e.taken {
		fresh = true
		e.taken, e.active, e.since = asked, true, time.Now()
	}
	if !e.active {
		return false
	}

	if fresh || time.Since(e.sentAt) >= msgs.Cycle {
		for _, stop := range e.publishers {
			stop(msgs.Bool{Data: true})
		}
		e.sentAt = time.Now()
	}
	if !fresh && latched() {
		e.confirmed.Store(e.taken)
		e.active = time.Since(e.since) < minRepeat
	}
	return fresh
}

// allowRelease ends the active stop and returns true, unless another stop has been asked for since the
// release was ordered.
func (e *emergencyStop) allowRelease(stopsBefore int64) bool {
	if e.asked.Load() != stopsBefore {
		return false
	}
	e.taken, e.active = stopsBefore, false
	return true
}
