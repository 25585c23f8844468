package calendar

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
)

// Hours are the weekly periods in which a place or a door is open. With none, it is always open.
type Hours []Period

// Period is one line of opening hours, as in "mon-fri 08:00-17:00". One that runs past midnight belongs to
// the day on which it starts.
type Period struct {
	days     [7]bool // by time.Weekday
	from, to Moment
	written  string
}

// Interval is a stretch of time, which includes From and not To.
type Interval struct{ From, To time.Time }

var (
	weekdays   = strings.Fields("sunday monday tuesday wednesday thursday friday saturday")
	periodForm = regexp.MustCompile(`^([a-z][a-z, -]*?)?:? ?(\d[\d:]* ?(?:am|pm)?) ?- ?(\d[\d:]* ?(?:am|pm)?)$`)
	dashes     = strings.NewReplacer("–", "-", "—", "-", " to ", "-")
)

// ParsePeriod reads a line of opening hours. Without days, it holds for every day.
func ParsePeriod(written string) (Period, error) {
	p := Period{written: written}
	bad := fmt.Errorf(
		`%.60q is not a period; write it as in "mon-fri 08:00-17:00", and list several in brackets`,
		written)
	parts := periodForm.FindStringSubmatch(
		dashes.Replace(strings.ToLower(strings.Join(strings.Fields(written), " "))))
	if parts == nil || !p.readDays(parts[1]) {
		return p, bad
	}

	var early, late error
	p.from, early = ParseMoment(parts[2])
	p.to, late = ParseMoment(strings.Replace(parts[3], "24:00", "00:00", 1))
	if early != nil || late != nil {
		return p, bad
	}
	return p, nil
}

func (p *Period) readDays(list string) (ok bool) {
	if list == "" || list == "daily" {
		list = "sun-sat"
	}
	weekday := func(name string) int {
		name = strings.TrimSpace(name)
		return slices.IndexFunc(weekdays, func(full string) bool {
			return len(name) >= 2 && strings.HasPrefix(full, name)
		})
	}
	for item := range strings.SplitSeq(list, ",") {
		first, last, isRange := strings.Cut(item, "-")
		if !isRange {
			last = first
		}
		from, to := weekday(first), weekday(last)
		if from < 0 || to < 0 {
			return false
		}
		for p.days[from] = true; from != to; p.days[from] = true {
			from = (from + 1) % len(p.days)
		}
	}
	return true
}

func (p Period) String() string { return p.written }

// Closed returns the intervals in which the hours are closed, in order, cut to lie between two times.
func (h Hours) Closed(from, to time.Time) (closed []Interval) {
	if len(h) == 0 {
		return nil
	}
	var open []Interval
	for days := -1; days <= int(to.Sub(from)/day)+1; days++ {
		weekday := (int(from.Weekday()) + days + 7) % 7
		for _, p := range h {
			ends := days
			if !p.to.reading.After(p.from.reading) {
				ends++
			}
			if p.days[weekday] {
				open = append(open, Interval{p.from.on(from, days), p.to.on(from, ends)})
			}
		}
	}
	slices.SortFunc(open, func(a, b Interval) int { return a.From.Compare(b.From) })

	for _, i := range open {
		if i.From.After(from) && i.From.Before(to) && i.To.After(i.From) {
			closed = append(closed, Interval{from, i.From})
		}
		if i.To.After(from) && i.From.Before(to) && i.To.After(i.From) {
			from = i.To
		}
	}
	if from.Before(to) {
		closed = append(closed, Interval{from, to})
	}
	return closed
}
