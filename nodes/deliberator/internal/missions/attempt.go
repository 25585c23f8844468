package missions

import (
	"fmt"
	"math"
	"time"

	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
)

// breakthrough is how much nearer than ever before the robot must come, in metres, for a goal that was
// unreachable to count as reachable again.
const breakthrough = 2.0

// Attempt is what the deliberator has learned about a step from driving towards it. It goes by a clock that
// stands still during halts, except for LeftAt.
type Attempt struct {
	observedAt time.Duration
	nearest    float64 // m; the least distance to go so far

	blocked        bool          // every way has been found shut, with no breakthrough since
	blockedFor     time.Duration // how long it had been blocked at observedAt
	nearestBlocked float64       // m; the value of nearest when it became blocked

	headway headway

	// Left is set if the step was put off for another. LeftAt is when that happened, or when it was given up.
	Left   bool
	LeftAt time.Duration

	Retried bool // the step was left out, and is being tried again
}

// Attempt returns the step's record, and starts one if there is none.
func (s Step) Attempt() *Attempt {
	m := s.Mission
	if m.attempts == nil {
		m.attempts = map[int]*Attempt{}
	}
	if m.attempts[s.Node] == nil {
		m.attempts[s.Node] = &Attempt{nearest: math.Inf(1), headway: newHeadway()}
	}
	return m.attempts[s.Node]
}

// Attempts returns the records of the steps that have been tried in this round, by node.
func (m *Mission) Attempts() map[int]*Attempt { return m.attempts }

// Observe takes in a status about the journey.
func (a *Attempt) Observe(now time.Duration, status *msgs.NavigatorStatus) {
	if math.IsInf(a.nearest, 1) {
		a.nearestBlocked = status.DistanceToGo // a first plan is no breakthrough
	}
	a.nearest = min(a.nearest, status.DistanceToGo)

	a.headway.observe(min(now-a.observedAt, msgs.Cycle), status)
	a.blockedFor, a.observedAt = a.BlockedFor(now), now

	switch {
	case status.State == msgs.StateBlocked && !a.blocked:
		a.blocked, a.nearestBlocked = true, a.nearest
	case a.nearest < a.nearestBlocked-breakthrough:
		a.blocked = false
	}
}

// Excuse forgets the trouble so far, because it is known to be passing.
func (a *Attempt) Excuse() { a.blocked, a.headway.stalled = false, 0 }

// Unblock notes that the robot has got through.
func (a *Attempt) Unblock() { a.blocked, a.headway = false, newHeadway() }

// Stalled returns how long the journey has made no headway.
func (a *Attempt) Stalled() time.Duration { return a.headway.stalled }

// Blocked reports whether every way has been found shut, with no breakthrough since.
func (a *Attempt) Blocked() bool { return a.blocked }

// BlockedFor returns how long the goal has been unreachable. A long absence counts only for as long as the
// robot has reason to believe that nothing opened.
func (a *Attempt) BlockedFor(now time.Duration) time.Duration {
	if !a.blocked {
		return 0
	}
	return a.blockedFor + min(max(0, now-a.observedAt), msgs.MeanReopening)
}

// Stuck says why a journey has come to nothing for a time limit: it has been blocked, or has made no headway.
// It returns "" if it has not.
func (a *Attempt) Stuck(now time.Duration, status *msgs.NavigatorStatus, limit time.Duration) (why string) {
	blocked := status.State == msgs.StateBlocked && a.BlockedFor(now) >= limit
	switch {
	case !blocked && a.headway.stalled < limit:
		return ""
	case status.Adequacy == 0 && status.Cause != msgs.CauseStuck:
		return fmt.Sprintf("it stayed unreachable for %s: %s", text.Span(limit), status.Reason)
	case a.headway.trouble == "":
		return "the robot made no headway for " + text.Span(limit)
	default:
		return fmt.Sprintf("the robot made no headway for %s: %s", text.Span(limit), a.headway.trouble)
	}
}
