package nav2

import (
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/planning/monitor"
	"github.com/milou-robot/milou/internal/planning/planner"
	"github.com/milou-robot/milou/msgs"
)

const (
	// firstPace is how long Nav2 is expected to take for a second of an estimate, until that has been learned.
	firstPace = 1.2

	// A recovery counts against a plan until recoveryLife after the last.
	recoveryLife = 10 * time.Second
)

var recovering = monitor.Trouble{
	Cause: msgs.CauseStuck, Reason: "Nav2 is trying its recoveries", Remedy: "clear the way ahead of the robot",
}

// progress watches how Nav2 gets on with a journey.
type progress struct {
	timeliness monitor.Timeliness
	standstill monitor.Standstill

	estimate float64       // s that the first route was to take
	driven   time.Duration // how long Nav2 has had a goal
	troubled bool          // something has happened that says nothing of Nav2's usual pace

	recoveries  int
	recoveredAt time.Duration // the time driven at the last recovery
}

// promise records a new route, for a robot at a pose.
func (p *progress) promise(r *planner.Route, from geom.Pose, pace float64, setback monitor.Trouble) {
	seconds := r.TimeFrom(r.Heading(0).Unturn(from.Heading()).Angle())
	if p.estimate == 0 {
		p.estimate = seconds
	}
	p.timeliness.Promise(seconds*pace, setback)
}

// observe adds a cycle, in which Nav2 has begun some recoveries.
func (p *progress) observe(at geom.Point, recoveries int) {
	p.driven += msgs.Cycle
	p.timeliness.Observe(false)
	p.standstill.Observe(at, 1)
	if recoveries > 0 {
		p.recoveries, p.recoveredAt, p.troubled = p.recoveries+recoveries, p.driven, true
	} else if p.driven-p.recoveredAt > recoveryLife {
		p.recoveries = 0
	}
}

// degree is the truth that Nav2 is getting on, with some seconds to go at its pace. One recovery is only a
// costmap being cleared, and leaves the plan fair.
func (p *progress) degree(toGo float64) monitor.Degree {
	return monitor.Full.And(1/(1+float64(p.recoveries*p.recoveries)/2), recovering).
		And(p.standstill.Moving(), monitor.Stuck).
		Weaker(p.timeliness.Degree(toGo))
}

// learnPace returns a pace that has moved towards that of this journey, if the journey was a usual one.
func (p *progress) learnPace(pace float64) float64 {
	const rate, shortest, fastest, slowest = 0.4, 5.0, 0.3, 10.0 // shortest is in seconds

	if p.troubled || p.estimate < shortest {
		return pace
	}
	return pace + rate*(geom.Clamp(p.driven.Seconds()/p.estimate, fastest, slowest)-pace)
}
