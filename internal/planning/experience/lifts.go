package experience

import (
	"slices"
	"time"

	"github.com/milou-robot/milou/msgs"
)

// LiftWait returns the seconds that a lift is expected to take to come, given those to assume with no
// experience. It is the time waited over the lift's comings.
func (e *Experience) LiftWait(lift string, prior float64) float64 {
	for _, h := range e.lifts {
		if h.Name == lift {
			return (h.ShutFor + priorCount*prior) / (h.Reopenings + priorCount)
		}
	}
	return prior
}

// WaitedForLift records a wait for a lift, and whether it came in the end.
func (e *Experience) WaitedForLift(lift string, waited time.Duration, came bool) {
	const longest = 5 * time.Minute // a longer wait is a breakdown, and no habit

	i := slices.IndexFunc(e.lifts, func(h msgs.DoorHabit) bool { return h.Name == lift })
	if i < 0 {
		i, e.lifts = len(e.lifts), append(e.lifts, msgs.DoorHabit{Name: lift})
	}
	h := &e.lifts[i]
	h.ShutFor += min(waited, longest).Seconds()
	if came {
		h.Reopenings++
	}
	if h.Reopenings > historyLength {
		h.ShutFor, h.Reopenings = h.ShutFor*historyLength/h.Reopenings, historyLength
	}
	h.ShutFor = min(h.ShutFor, (h.Reopenings+priorCount)*longest.Seconds())
	e.Revision++
}
