package report

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/milou-robot/milou/internal/model/calendar"
)

const day = 24 * time.Hour

// Period is a span of the site's clocks. The zero value is all time.
type Period struct {
	from, to bound // to is the first moment after the period
}

// bound is one end of a period. Its time is zero if that end is open.
type bound struct {
	time.Time      // what the site's clocks show, held as UTC; the instant itself if exact is set
	exact     bool // it was typed with an offset from UTC, or counts hours from now
}

// reading returns what the clocks show at a time, held as UTC.
func reading(t time.Time) time.Time {
	_, offset := t.Zone()
	return t.UTC().Add(time.Duration(offset) * time.Second)
}

// since returns how long after the bound a time is.
func (b bound) since(t time.Time) time.Duration {
	if b.exact {
		return t.Sub(b.Time)
	}
	return reading(t).Sub(b.Time)
}

func (p Period) startsAfter(t time.Time) bool { return !p.from.IsZero() && p.from.since(t) < 0 }

func (p Period) endsBy(t time.Time) bool { return !p.to.IsZero() && p.to.since(t) >= 0 }

func (p Period) has(t time.Time) bool { return !p.startsAfter(t) && !p.endsBy(t) }

// ParsePeriod reads a period as people type it: either whole, as in yesterday, 7d or 2027-03, or by its ends.
// The last day or month that is named belongs to the period. Any text may be empty. now is in the site's
// zone.
func ParsePeriod(whole, from, to string, now time.Time) (Period, error) {
	if whole != "" && from+to != "" {
		return Period{}, errors.New("give either a period, or its from and to")
	}
	first, err := parseSpan(cmp.Or(whole, from), now)
	if err != nil {
		return Period{}, err
	}
	if whole != "" && first.from == first.to {
		return Period{}, fmt.Errorf("%.60q is a moment, and no period; give it as from or to", whole)
	}
	if whole != "" {
		return first, nil
	}

	last, err := parseSpan(to, now)
	if err != nil {
		return Period{}, err
	}
	p := Period{first.from, last.to}
	if backPattern.MatchString(plain(to)) { // "to 7d" is until seven days ago
		p.to = last.from
	}
	if from != "" && to != "" && !reading(p.from.Time).Before(reading(p.to.Time)) {
		return Period{}, fmt.Errorf("the period from %.60q to %.60q ends before it starts", from, to)
	}
	return p, nil
}

var (
	backPattern  = regexp.MustCompile(`^(?:last )?([1-9]\d{0,3}) ?(h|hours?|d|days?|w|weeks?)(?: ago)?$`)
	namedPattern = regexp.MustCompile(`^(this|last) (week|month|year)$`)
	zonedPattern = regexp.MustCompile(`:\d\d(\.\d+)?(z|[+-]\d\d:\d\d)$`)
)

func plain(typed string) string { return strings.ToLower(strings.Join(strings.Fields(typed), " ")) }

// parseSpan returns the span that a text names. A moment is a span that ends as it starts.
func parseSpan(typed string, now time.Time) (Period, error) {
	words, today := plain(typed), reading(now).Truncate(day)
	span := func(from time.Time, years, months, days int) (Period, error) {
		return Period{bound{Time: from}, bound{Time: from.AddDate(years, months, days)}}, nil
	}

	switch words {
	case "", "all":
		return Period{}, nil
	case "now":
		return Period{bound{now, true}, bound{now, true}}, nil
	case "today":
		return span(today, 0, 0, 1)
	case "yesterday":
		return span(today.Add(-day), 0, 0, 1)
	}
	if match := backPattern.FindStringSubmatch(words); match != nil {
		count, _ := strconv.Atoi(match[1]) // the pattern allows no other text
		unit := map[byte]time.Duration{'h': time.Hour, 'd': day, 'w': 7 * day}[match[2][0]]
		return Period{bound{now.Add(-time.Duration(count) * unit), true}, bound{now, true}}, nil
	}
	if match := namedPattern.FindStringSubmatch(words); match != nil {
		back := map[string]int{"this": 0, "last": -1}[match[1]]
		switch match[2] {
		case "week": // from Monday
			return span(today.AddDate(0, 0, 7*back-(int(today.Weekday())+6)%7), 0, 0, 7)
		case "month":
			return span(today.AddDate(0, 0, 1-today.Day()).AddDate(0, back, 0), 0, 1, 0)
		default:
			return span(today.AddDate(0, 0, 1-today.YearDay()).AddDate(back, 0, 0), 1, 0, 0)
		}
	}
	if year, err := time.Parse("2006", words); err == nil && year.Year() >= 1970 {
		return span(year, 1, 0, 0)
	}
	if month, err := time.Parse("2006-1", words); err == nil && month.Year() >= 1970 {
		return span(month, 0, 1, 0)
	}

	moment, err := calendar.ParseMoment(strings.ReplaceAll(words, "/", "-"))
	switch {
	case err != nil:
		return Period{}, fmt.Errorf("%.60q is not a period or a date; write it as in yesterday, 7d, last month,"+
			" 2027-03, 2027-03-26 or 2027-03-26 08:00", typed)
	case !moment.Timed():
		return span(moment.From(today), 0, 0, 1)
	case zonedPattern.MatchString(words):
		return Period{bound{moment.From(now), true}, bound{moment.From(now), true}}, nil
	default: // a time with no date is today's
		return span(moment.From(today), 0, 0, 0)
	}
}

// String names the period, as in "2027-03-01 to 2027-03-31".
func (p Period) String() string {
	name := func(b bound, last bool) string {
		switch shown := reading(b.Time); {
		case !shown.Equal(shown.Truncate(day)):
			return shown.Format(calendar.Layout)
		case last:
			return shown.Add(-day).Format(time.DateOnly)
		default:
			return shown.Format(time.DateOnly)
		}
	}

	switch from, to := name(p.from, false), name(p.to, true); {
	case p.from.IsZero() && p.to.IsZero():
		return "the whole history"
	case p.from.IsZero():
		return "the time up to " + to
	case p.to.IsZero():
		return "the time from " + from
	case from == to:
		return from
	default:
		return from + " to " + to
	}
}
