package console

import (
	"fmt"
	"sync/atomic"
	"time"
)

// The limits on a simulation's speed, as multiples of real time.
const minSpeed, maxSpeed = 0.1, 100_000.0

// Pace holds a simulation to a multiple of real time. All but Start must be called on the bus's goroutine.
type Pace struct {
	setting
	started atomic.Bool

	// The simulation's clock read simStart at the wall time wallStart.
	wallStart time.Time
	simStart  time.Duration
}

// setting is what a page shows of the pace.
type setting struct {
	Paused bool    `json:"paused"`
	Speed  float64 `json:"speed"`
}

// NewPace returns a pace that holds the run until Start is called.
func NewPace() *Pace { return &Pace{setting: setting{Speed: 1}} }

// Start lets the run begin. It may be called again, and on nil.
func (p *Pace) Start() {
	if p != nil {
		p.started.Store(true)
	}
}

// SetSpeed sets the multiple of real time.
func (p *Pace) SetSpeed(speed float64) error {
	if !(speed >= minSpeed && speed <= maxSpeed) {
		return fmt.Errorf("the speed is from %g to %g times real time", minSpeed, maxSpeed)
	}
	p.Speed, p.wallStart = speed, time.Time{}
	return nil
}

// Demand is what the callers of a service need of the clock.
type Demand struct {
	Sent  bool // messages wait on the bus
	Busy  bool // a robot has yet to answer an order, for which even a paused clock goes on
	Ready bool // the service can follow the run
}

// Wait reports whether the clock may go on. Before it says no, it sleeps briefly, or until it is woken.
func (p *Pace) Wait(now time.Duration, d Demand, wake <-chan struct{}) (goOn bool) {
	wait := time.Until(p.wallStart.Add(time.Duration(float64(now-p.simStart) / p.Speed)))
	held := (p.Paused || !p.started.Load()) && !d.Busy || !d.Ready && now == 0
	if held || wait < -showPeriod { // lost time is not made up
		p.wallStart, p.simStart = time.Now(), now
	}
	switch {
	case held:
		wait = showPeriod
	case wait <= 0:
		return true
	}

	if !d.Sent {
		select {
		case <-time.After(min(wait, showPeriod)):
		case <-wake:
		}
	}
	return false
}
