// Package report sums up a period of the history, as a page and as CSV: each mission's times and custody, the
// share on time, the waiting, and the trouble. It holds the period's missions in memory, and no other event.
// It knows no robot and no server.
package report

import (
	"fmt"
	"time"

	v1 "github.com/milou-robot/milou/internal/api/v1"
	"github.com/milou-robot/milou/internal/model/calendar"
)

// Report is what happened in a period.
type Report struct {
	Period Period

	// Notes say what the report may lack.
	Notes []string

	// Rows are the missions and rounds that ended in the period, in that order, and then those that were open
	// at its end.
	Rows []*Row

	Waits    []*Tally // the longest in all first
	Troubles []*Tally // the commonest first
	Starts   int      // how often the service was started
}

// Make reads a history, and returns the report of a period.
func Make(events Events, period Period) (*Report, error) {
	r := &Report{Period: period}
	missions, delays := newLedger(period), newDelays(period)
	var oldest time.Time
	within := 0
	for e, err := range events {
		if err != nil {
			return nil, err
		}
		if oldest.IsZero() {
			oldest = e.At
		}
		if period.has(e.At) {
			within++
		}
		if period.has(e.At) && e.Type == v1.ServiceStarted {
			r.Starts++
		}
		missions.see(e)
		delays.see(e)
	}

	r.Rows = missions.rows()
	r.Waits, r.Troubles = delays.sorted()
	switch {
	case oldest.IsZero():
		r.Notes = append(r.Notes, "The history is empty.")
	case !period.from.IsZero() && period.from.since(oldest) > 0:
		r.Notes = append(r.Notes, fmt.Sprintf("The period starts before the history, which reaches back to %s."+
			" Anything earlier is beyond its retention, or was never recorded.", oldest.Format(calendar.Layout)))
	}
	if within == 0 && !oldest.IsZero() {
		r.Notes = append(r.Notes, fmt.Sprintf("The history has no event in this period. It starts at %s.",
			oldest.Format(calendar.Layout)))
	}
	return r, nil
}
