package deliberator

import (
	"math"
	"time"

	"github.com/milou-robot/milou/msgs"
)

// breakthrough is how much nearer than ever before the robot must come, in
// metres, for a goal that was unreachable to count as reachable again.
const breakthrough = 2.0

// record is what the deliberator believes of a goto from having tried it.
type record struct {
	observedAt time.Duration
	nearest    float64 // the least distance to go

	blocked        bool          // every way has been found shut, with no breakthrough since
	shutOut        time.Duration // for so long, until observedAt
	nearestBlocked float64

	helpless time.Duration // how long adequacy has been 0 without a break

	left   bool // it was put off for another step
	leftAt time.Duration
}

func (r *record) observe(now time.Duration, status msgs.NavigatorStatus) {
	if math.IsInf(r.nearest, 1) {
		r.nearestBlocked = status.DistanceToGo // a first plan is no breakthrough
	}
	r.nearest = min(r.nearest, status.DistanceToGo)

	if r.helpless += min(now-r.observedAt, msgs.Cycle); status.Adequacy > 0 {
		r.helpless = 0
	}
	r.shutOut, r.observedAt = r.blockedFor(now), now

	switch {
	case status.State == msgs.StateBlocked && !r.blocked:
		r.blocked, r.nearestBlocked = true, r.nearest
	case r.nearest < r.nearestBlocked-breakthrough:
		r.blocked = false
	}
}

// blockedFor returns how long the goal has been unreachable. A long absence
// counts only for as long as the robot has reason to believe that nothing opened.
func (r *record) blockedFor(now time.Duration) time.Duration {
	if r == nil || !r.blocked {
		return 0
	}
	return r.shutOut + min(max(0, now-r.observedAt), msgs.MeanReopening)
}
