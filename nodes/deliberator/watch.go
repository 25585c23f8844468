package deliberator

import (
	"fmt"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
)

const (
	// Adequacy has dropped when it is below low, and below dropShare of what
	// the deliberator last knew it to be.
	low       = 0.5
	dropShare = 0.6

	// grace lets the navigator mend things before the deliberator steps in.
	grace = 4 * time.Second

	// firstRethink is how long the deliberator stays with a goal that has no
	// way before it thinks again. Each time after, it waits twice as long.
	firstRethink = 30 * time.Second
)

// watch tells from adequacy when an intention needs to be reconsidered.
type watch struct {
	known float64 // the best adequacy since the last deliberation

	dropped   bool
	droppedAt time.Duration

	rethink   time.Duration // the present pause
	rethinkAt time.Duration
}

// newWatch starts on an intention whose plan is expected to be so good.
func newWatch(goodness float64) watch { return watch{known: goodness, rethink: firstRethink} }

// observe takes in a status, and returns a reason to reconsider, if it has one.
func (w *watch) observe(now time.Duration, status msgs.NavigatorStatus) (trigger string) {
	if status.State == msgs.StatePlanning && status.Reason == "" {
		return "" // there is no plan yet to be adequate or not
	}

	adequacy, wasDropped := status.Adequacy, w.dropped
	w.known = max(w.known, adequacy)
	w.dropped = adequacy < low && adequacy < dropShare*w.known
	if !wasDropped {
		w.droppedAt = now
	}

	switch {
	case w.dropped && now-w.droppedAt >= grace:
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

// seize has the timetable reviewed for each opportunity that the last status did not have.
// The review asks for new estimates, and a decision is told only if it changes the intention.
func (d *Node) seize(opportunities []msgs.Opportunity) {
	for _, o := range opportunities {
		if len(d.jobs) > 0 && !slices.Contains(d.status.Opportunities, o) {
			d.travel.Reopen(o.What)
			d.hear(event{text: o.Text, routine: true, news: newsOpportunity})
			for _, job := range d.jobs {
				m := missionOf(job)
				m.recheck = m.recheck || !d.tour.Has(job)
				for _, record := range m.records {
					record.left = false // there is now a reason to go back
				}
			}
		}
	}
}
