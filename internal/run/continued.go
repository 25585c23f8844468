package run

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	v1 "github.com/milou-robot/milou/internal/api/v1"
	"github.com/milou-robot/milou/internal/model/calendar"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/store/eventlog"
	"github.com/milou-robot/milou/internal/store/missions"
)

// Continued returns a scenario whose simulated time of day goes on from the latest that a state folder has:
// in a journal, in the list or in the history. It is for a simulation that runs as a service.
func Continued(s *scenario.Scenario, state string) (*scenario.Scenario, error) {
	list, err := missions.OpenList(state)
	if err != nil {
		return nil, err
	}
	times := []time.Time{s.Start(), list.At}

	r := &runner{Options: Options{State: state}, scenario: s}
	for _, name := range s.Names() {
		written, err := lastWrite(r.folderOf(name))
		if err != nil {
			return nil, err
		}
		times = append(times, written)
	}

	last, err := lastEvent(state, slices.MaxFunc(times, time.Time.Compare))
	if err != nil {
		return nil, err
	}
	return s.From(last.Round(time.Millisecond)), nil
}

// lastWrite returns the time of day at which the journal in a folder was last written, if it has one.
func lastWrite(folder string) (time.Time, error) {
	if _, err := os.Stat(filepath.Join(folder, "journal.db")); errors.Is(err, fs.ErrNotExist) {
		return time.Time{}, nil
	}
	store, err := missions.Open(folder, nil)
	if err != nil {
		return time.Time{}, err
	}
	return calendar.Time(store.Saved.Head.TimeOfDay().Seconds, time.UTC), store.Close()
}

// lastEvent returns the time of the history's latest event, or a given time if that is later.
func lastEvent(state string, last time.Time) (time.Time, error) {
	dayBefore := last.UTC().AddDate(0, 0, -1).Format(time.DateOnly) // the history's days are in the site's zone
	err := eventlog.Each(state, dayBefore, func(entry eventlog.Entry) bool {
		var event v1.Event
		if json.Unmarshal(entry.JSON, &event) == nil && event.At.After(last) {
			last = event.At
		}
		return true
	})
	if errors.Is(err, fs.ErrNotExist) {
		return last, nil
	}
	return last, err
}
