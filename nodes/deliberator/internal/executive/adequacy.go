package executive

import (
	"fmt"
	"time"

	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
)

const (
	// Adequacy has dropped when it is below lowAdequacy, and below dropShare of what the deliberator last knew
	// it to be.
	lowAdequacy = 0.5
	dropShare   = 0.6

	// Grace is how long the navigator has to mend a drop of adequacy before the deliberator steps in.
	Grace = 4 * time.Second

	// firstRethink is how long the deliberator stays with a goal that has no way before it thinks again. Each
	// time after that, it waits twice as long.
	firstRethink = 30 * time.Second
)

// adequacyWatch tells from the navigator's adequacy when an intention needs to be reconsidered.
type adequacyWatch struct {
	known float64 // the best adequacy since the last deliberation

	dropped   bool
	droppedAt time.Duration

	rethink   time.Duration // the pause between deliberations on a goal that has no way
	rethinkAt time.Duration
}

// newAdequacyWatch starts on a journey whose plan is expected to have a given goodness.
func newAdequacyWatch(goodness float64) adequacyWatch {
	return adequacyWatch{known: goodness, rethink: firstRethink}
}

// observe takes in a status, and returns a reason to reconsider, if there is one.
func (w *adequacyWatch) observe(now time.Duration, status *msgs.NavigatorStatus) (trigger string) {
	if status.State == msgs.StatePlanning && status.Reason == "" {
		return "" // there is no plan yet to be adequate or not
	}

	adequacy := status.Adequacy
	if !w.dropped {
		w.droppedAt = now
	}
	w.known = max(w.known, adequacy)
	w.dropped = adequacy < lowAdequacy && adequacy < dropShare*w.known

	switch {
	case w.dropped && now-w.droppedAt >= Grace:
		trigger = fmt.Sprintf("adequacy dropped to %s (%s)", text.Degree(adequacy), status.Reason)
	case !w.dropped && status.State == msgs.StateBlocked && now >= w.rethinkAt:
		trigger = "adequacy is still 0"
		w.rethink *= 2
	default:
		return ""
	}

	w.known, w.dropped, w.rethinkAt = adequacy, false, now+w.rethink
	return trigger
}
