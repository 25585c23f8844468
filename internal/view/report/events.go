package report

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"iter"
	"time"

	v1 "github.com/milou-robot/milou/internal/api/v1"
	"github.com/milou-robot/milou/internal/store/eventlog"
)

// A report reads the events of lookBack before its period, for the missions that were then under way, and of
// lookAhead after it, for the ends of trouble and for results that a team has corrected.
const lookBack, lookAhead = 7 * day, 2 * day

// Events is a history, oldest first. It starts with the oldest event that is kept, and may then skip those
// that are far from a report's period. An error ends it.
type Events = iter.Seq2[*v1.Event, error]

// Stored returns the events that a period needs from a state folder, which may be in use.
func Stored(state string, p Period) Events {
	return p.needed(func(from time.Time, visit func(eventlog.Entry) bool) error {
		return eventlog.Each(state, from.Format(time.DateOnly), visit)
	})
}

// Logged returns the events that a period needs from an open log.
func Logged(log *eventlog.Log, p Period) Events {
	const batch = 1000

	return p.needed(func(from time.Time, visit func(eventlog.Entry) bool) error {
		for after := log.NumberBefore(from); ; {
			entries, _, err := log.Read(after, batch)
			if len(entries) == 0 {
				return err
			}
			for _, entry := range entries {
				if !visit(entry) {
					return nil
				}
				after = entry.Number
			}
		}
	})
}

// needed picks the events that the period needs, from a function that visits the entries from a day on.
func (p Period) needed(each func(from time.Time, visit func(eventlog.Entry) bool) error) Events {
	from, firstDay, lastDay := time.Time{}, "", "9999"
	if !p.from.IsZero() {
		from = p.from.Add(-lookBack)
		firstDay = from.Format(time.DateOnly)
	}
	if !p.to.IsZero() {
		lastDay = p.to.Add(lookAhead).Format(time.DateOnly)
	}

	return func(yield func(*v1.Event, error) bool) {
		var oldest uint64
		wanted := true
		pass := func(entry eventlog.Entry) bool {
			event, err := decode(entry)
			wanted = yield(event, err) && err == nil
			return wanted
		}
		err := each(time.Time{}, func(entry eventlog.Entry) bool {
			oldest = entry.Number
			if dayOf(entry) < firstDay { // what follows it is skipped, so only its time is of use
				entry.JSON = fmt.Appendf(nil, `{"at":"%s"}`, timeOf(entry))
			}
			pass(entry)
			return false
		})
		if err == nil && wanted {
			// A wrong clock may have dated some events anywhere, so a late one does not end the search.
			err = each(from, func(entry eventlog.Entry) bool {
				on := dayOf(entry)
				return entry.Number == oldest || on < firstDay || on > lastDay || pass(entry)
			})
		}
		if err != nil && wanted {
			yield(nil, err)
		}
	}
}

// timeOf returns the time of an entry, without decoding the rest. It is the first field of its name.
func timeOf(entry eventlog.Entry) []byte {
	_, rest, _ := bytes.Cut(entry.JSON, []byte(`"at":"`))
	at, _, _ := bytes.Cut(rest, []byte(`"`))
	return at
}

func dayOf(entry eventlog.Entry) string {
	day, _, _ := bytes.Cut(timeOf(entry), []byte("T"))
	return string(day)
}

func decode(entry eventlog.Entry) (*v1.Event, error) {
	var event v1.Event
	if err := json.Unmarshal(entry.JSON, &event); err != nil {
		return nil, fmt.Errorf("event %d of the history cannot be read: %w", entry.Number, err)
	}
	return &event, nil
}

// InSiteZone returns a time in the zone of a state folder's latest event.
func InSiteZone(state string, now time.Time) (time.Time, error) {
	var last eventlog.Entry
	for _, from := range []time.Time{now.Add(-2 * day), now.Add(-30 * day), {}} {
		err := eventlog.Each(state, from.Format(time.DateOnly), func(entry eventlog.Entry) bool {
			last = entry
			return true
		})
		if err != nil || last.JSON != nil {
			event, decodeErr := decode(last)
			if err = cmp.Or(err, decodeErr); err != nil {
				return now, err
			}
			_, offset := event.At.Zone()
			return now.In(time.FixedZone("", offset)), nil
		}
	}
	return now, nil
}
