// Package calendar gives meaning to times of day, dates, cron calendars and opening hours, in a time zone and
// across changes of its clocks. It reads no clock: callers say what time it is.
//
// When the clocks go forward, a time that is skipped counts as the moment at which they do. When they go
// back, a time that comes twice counts as its first coming.
package calendar

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/milou-robot/milou/internal/text"
)

const day = 24 * time.Hour

// maxBytes is the length of the longest time or calendar.
const maxBytes = 400

// Layout is the form in which a date and time is shown to people.
const Layout = "2006-01-02 15:04"

// The years that a date may have. They fit in a duration since 1970, with room for a long series of rounds.
const firstYear, lastYear = 1970, 2150

var (
	clockLayouts = []string{"15:04", "15:04:05", "3:04PM", "3:04 PM", "3:04:05PM", "3:04:05 PM", "3PM", "3 PM"}
	zonedLayouts = []string{
		time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02 15:04Z07:00", "2006-01-02 15:04:05Z07:00",
		"2006-01-02T15:04:05Z0700", "2006-01-02 15:04:05Z07", // as strftime and PostgreSQL write them
	}
)

// Moment is a time as a user writes it: a time of day, or a date with or without a time.
type Moment struct {
	reading time.Time // what the clock on the wall shows, held as UTC; the instant itself if zoned is set
	dated   bool
	timed   bool
	zoned   bool // it has its own offset from UTC
}

// ParseMoment reads a time such as 08:00, 8:30 pm, 2027-03-26 08:00 or 2027-03-26T08:00:00+01:00.
func ParseMoment(written string) (Moment, error) {
	plain := strings.ToUpper(strings.Join(strings.Fields(written), " "))
	m, ok := parseMoment(plain)
	switch year := m.reading.Year(); {
	case !ok:
		return m, fmt.Errorf("%.60q is not a time; write it as in 08:00, or 2027-03-26 08:00", written)
	case m.dated && (year < firstYear || year > lastYear):
		return m, fmt.Errorf("the year of %q is not from %d to %d", written, firstYear, lastYear)
	default:
		return m, nil
	}
}

func parseMoment(plain string) (_ Moment, ok bool) {
	if len(plain) > maxBytes {
		return Moment{}, false
	}
	for _, layout := range zonedLayouts {
		if t, err := time.Parse(layout, plain); err == nil {
			return Moment{reading: t, dated: true, timed: true, zoned: true}, true
		}
	}
	for _, clock := range clockLayouts {
		for _, date := range []string{"", "2006-1-2 ", "2006-1-2T"} {
			if t, err := time.Parse(date+clock, plain); err == nil {
				return Moment{reading: t, dated: date != "", timed: true}, true
			}
		}
	}
	t, err := time.Parse("2006-1-2", plain)
	return Moment{reading: t, dated: true}, err == nil
}

// IsMoment reports whether a text is meant as a time of day or a date, and not as a duration.
func IsMoment(written string) bool {
	_, ok := parseMoment(strings.ToUpper(written))
	return ok || strings.ContainsAny(written, ":/") || strings.Count(written, "-") == 2
}

// String returns the moment in one spelling, however it was written. ParseMoment reads it back.
func (m Moment) String() string {
	layout := "15:04"
	if m.reading.Second() > 0 {
		layout = "15:04:05"
	}
	switch {
	case m.zoned:
		layout = "2006-01-02T15:04:05.999Z07:00"
	case m.dated && m.timed:
		layout = time.DateOnly + " " + layout
	case m.dated:
		layout = time.DateOnly
	}
	return m.reading.Format(layout)
}

// Dated reports whether the moment has a date, and so comes only once.
func (m Moment) Dated() bool { return m.dated }

// Timed reports whether the moment has a time of day. A date alone stands for the start of its day.
func (m Moment) Timed() bool { return m.timed }

// From returns the first coming of the moment at or after a time, in that time's zone. A moment with a date
// has only one coming, which may be earlier.
func (m Moment) From(t time.Time) time.Time {
	if today := m.on(t, 0); !today.Before(t) {
		return today
	}
	return m.on(t, 1)
}

// Until is like From, for the last coming at or before a time.
func (m Moment) Until(t time.Time) time.Time {
	if today := m.on(t, 0); !today.After(t) {
		return today
	}
	return m.on(t, -1)
}

// TimeUntil returns the time to the next coming of a written moment, which must be within a year.
func TimeUntil(written string, from time.Time) (time.Duration, error) {
	moment, err := ParseMoment(written)
	if err != nil {
		return 0, err
	}
	left := moment.From(from).Sub(from)
	if left <= 0 || left > text.LongestSpan {
		return 0, fmt.Errorf("give a time within a year after %s", from.Format(Layout))
	}
	return left, nil
}

// on returns the coming of the moment some days after the day of t.
func (m Moment) on(t time.Time, days int) time.Time {
	switch {
	case m.zoned:
		return m.reading.In(t.Location())
	case m.dated:
		return instant(m.reading, t.Location())
	}
	hour, minute, second := m.reading.Clock()
	return instant(time.Date(t.Year(), t.Month(), t.Day()+days, hour, minute, second, 0, time.UTC),
		t.Location())
}

// reading returns what the clock on the wall shows at a time, held as UTC.
func reading(t time.Time) time.Time {
	_, offset := t.Zone()
	return t.UTC().Add(time.Duration(offset) * time.Second)
}

// instant returns when the clocks of a zone first show a reading, or else when they skip it.
func instant(shown time.Time, zone *time.Location) time.Time {
	for _, near := range []time.Duration{-day, day} { // the offsets before any change, and after it
		_, offset := shown.Add(near).In(zone).Zone()
		if t := shown.Add(-time.Duration(offset) * time.Second).In(zone); reading(t).Equal(shown) {
			return t
		}
	}
	changed, _ := shown.Add(day).In(zone).ZoneBounds()
	return changed
}

// Seconds returns a time as messages have it: in seconds since 1970, to the millisecond.
func Seconds(t time.Time) float64 { return float64(t.UnixMilli()) / 1000 }

// Time is the inverse of Seconds.
func Time(seconds float64, zone *time.Location) time.Time {
	return time.UnixMilli(int64(math.Round(1000 * seconds))).In(zone)
}

// Describe names a time for someone who reads it at another: by the time of day if the two are on one day.
func Describe(t, now time.Time) string {
	if t.Format(time.DateOnly) == now.Format(time.DateOnly) {
		return t.Format("15:04")
	}
	return t.Format(Layout)
}
