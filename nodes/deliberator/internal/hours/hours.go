// Package hours puts the opening hours of a site's places and doors on the deliberator's clock. While the
// time of day is not known, those count as open. It adds the zones, doors and lifts that an operator has
// closed, which need no time of day.
package hours

import (
	"maps"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/milou-robot/milou/internal/model/calendar"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/planning/schedule"
	"github.com/milou-robot/milou/nodes/deliberator/internal/clock"
)

const (
	// horizon is how far ahead hours are worked out. It is over a week, so that it holds the next opening.
	horizon = 9 * 24 * time.Hour

	renewal = 24 * time.Hour

	// openEnded is how long a closure with no end is expected to last. Each renewal puts that off.
	openEnded = 2 * renewal
)

// Spell is a stretch of time in which the same doors are shut. Times are the scheduler's seconds.
type Spell struct {
	schedule.Span
	Doors []string // with the zones and lifts that are closed
	Key   string   // the same for spells with the same doors
}

// Hours holds when places and doors are shut.
type Hours struct {
	clock  *clock.Clock
	day    *clock.Day
	places map[string]calendar.Hours
	doors  []site.Door

	closures map[string]time.Duration // when each ends
	closed   []string                 // their names, in order

	renewAt time.Duration
	shut    map[string][]schedule.Span // by place
	spells  []Spell                    // in order, with no gap; none if nothing is ever shut
}

// New returns the hours of a site. Call Renew before they are used.
func New(s *site.Site, c *clock.Clock, day *clock.Day) *Hours {
	h := &Hours{clock: c, day: day, places: map[string]calendar.Hours{}}
	for _, place := range s.Places {
		if len(place.Hours) > 0 {
			h.places[place.Name] = place.Hours
		}
	}
	h.doors = slices.DeleteFunc(slices.Clone(s.Doors), func(d site.Door) bool { return len(d.Hours) == 0 })
	return h
}

// Renew works the hours out afresh, if that is due or the time of day has jumped. It reports whether it has.
func (h *Hours) Renew(jumped bool) (renewed bool) {
	now := h.clock.Now()
	keepsHours := len(h.places)+len(h.doors) > 0 && h.day.Known()
	if !keepsHours && len(h.closed) == 0 || !jumped && now < h.renewAt {
		return false
	}

	h.renewAt, h.shut = now+renewal, map[string][]schedule.Span{}
	for name, hours := range h.places {
		h.shut[name] = h.spans(hours, now)
	}
	h.spells = h.findSpells(now)
	return true
}

// SetClosures takes in what an operator has closed, and when each closure ends, which may be clock.Never.
func (h *Hours) SetClosures(ends map[string]time.Duration) {
	h.closures, h.closed, h.spells = ends, slices.Sorted(maps.Keys(ends)), nil
	h.Renew(true)
}

// Closed names what an operator has closed.
func (h *Hours) Closed() []string { return h.closed }

// Closure returns when an operator's closure of something ends, if there is one.
func (h *Hours) Closure(name string) (end time.Duration, closed bool) {
	end, closed = h.closures[name]
	return end, closed
}

// spans returns when some hours are closed, from a time up to the horizon.
func (h *Hours) spans(hours calendar.Hours, from time.Duration) (spans []schedule.Span) {
	if !h.day.Known() {
		return nil
	}
	start := h.day.Time(from - time.Second)
	for _, closed := range hours.Closed(start, start.Add(horizon)) {
		spans = append(spans,
			schedule.Span{From: h.day.At(closed.From).Seconds(), To: h.day.At(closed.To).Seconds()})
	}
	return spans
}

func (h *Hours) findSpells(now time.Duration) (spells []Spell) {
	var names []string
	var closed [][]schedule.Span
	for _, door := range h.doors {
		names, closed = append(names, door.Name), append(closed, h.spans(door.Hours, now))
	}
	for _, name := range h.closed {
		end := h.closures[name]
		if end == clock.Never {
			end = now + openEnded
		}
		span := schedule.Span{From: now.Seconds() - 2, To: end.Seconds()}
		names, closed = append(names, name), append(closed, []schedule.Span{span})
	}
	if len(names) == 0 {
		return nil
	}

	changes := []float64{now.Seconds() - 2, schedule.Never}
	for _, spans := range closed {
		for _, span := range spans {
			changes = append(changes, span.From, span.To)
		}
	}
	slices.Sort(changes)
	changes = slices.Compact(changes)

	for i, from := range changes[:len(changes)-1] {
		spell := Spell{Span: schedule.Span{From: from, To: changes[i+1]}}
		for door, spans := range closed {
			if slices.ContainsFunc(spans, func(s schedule.Span) bool { return s.From <= from && from < s.To }) {
				spell.Doors = append(spell.Doors, names[door])
			}
		}
		spell.Key = strings.Join(spell.Doors, "\n")
		spells = append(spells, spell)
	}
	return spells
}

// Kept reports whether a place keeps opening hours.
func (h *Hours) Kept(place string) bool { return len(h.places[place]) > 0 }

// Shut returns when a place is closed, in order.
func (h *Hours) Shut(place string) []schedule.Span { return h.shut[place] }

// NextOpen returns the first time, from a given one, at which a place is open.
func (h *Hours) NextOpen(place string, from time.Duration) time.Duration {
	if !h.Kept(place) || !h.day.Known() {
		return from
	}
	start := h.day.Time(from)
	if closed := h.places[place].Closed(start, start.Add(horizon)); len(closed) > 0 &&
		!closed[0].From.After(start) {
		return h.day.At(closed[0].To)
	}
	return from
}

// NextClosing returns the first time after a given one at which a place closes, or clock.Never.
func (h *Hours) NextClosing(place string, after time.Duration) time.Duration {
	for _, span := range h.shut[place] {
		if span.From > after.Seconds() {
			return clock.Duration(span.From)
		}
	}
	return clock.Never
}

// Spells returns the spells from the one that holds a time onwards.
func (h *Hours) Spells(at float64) []Spell {
	return h.spells[sort.Search(len(h.spells), func(i int) bool { return h.spells[i].To > at }):]
}

// ShutDoors returns the doors that are outside their hours at a time, and all that is closed then.
func (h *Hours) ShutDoors(at time.Duration) []string {
	if spells := h.Spells(at.Seconds()); len(spells) > 0 {
		return spells[0].Doors
	}
	return nil
}
