// Package events is AMSIA's events blackboard. It holds what may call for a change of the timetable, until
// a review deals with all of it at once.
package events

import (
	"cmp"
	"slices"
	"time"
)

// maxEvents is how many events are kept. Beyond that, the least important is dropped.
const maxEvents = 20

// News is a kind of event that may wait until the present step is over. Meta-level control learns which
// kinds are worth a detailed review.
type News string

// The kinds of news.
const (
	Arrival     News = "arrival"     // a mission has come
	Amendment   News = "amendment"   // a mission has been changed
	Adequacy    News = "adequacy"    // the navigator's adequacy has dropped
	Opportunity News = "opportunity" // a way has opened
	Drift       News = "drift"       // the work has strayed from the timetable
)

// Event is something that may call for a change of the timetable.
type Event struct {
	Text  string
	Worth float64 // the worth of the mission that it bears on

	// Routine is set if no decision is to be published unless the intention changes.
	Routine bool

	// News is set if the event calls for a detailed review.
	News News

	// Audit is set on news that was passed over, and is to be reviewed only for an audit.
	Audit bool
}

// List is events in order of importance. Routine events that are not news come last.
type List []Event

// Worth returns the greatest worth of any event.
func (l List) Worth() (worth float64) {
	for _, e := range l {
		worth = max(worth, e.Worth)
	}
	return worth
}

// News returns the kind of the first event that calls for a detailed review, or "".
func (l List) News() News {
	if i := slices.IndexFunc(l, func(e Event) bool { return e.News != "" }); i >= 0 {
		return l[i].News
	}
	return ""
}

// Board is the blackboard, with one alarm. Its zero value is empty.
type Board struct {
	pending   List
	alarmAt   time.Duration
	alarmText string
	alarmSet  bool
}

// Post adds an event.
func (b *Board) Post(latest Event) {
	rank := func(e Event) float64 {
		if e.Routine && e.News == "" {
			return -1
		}
		return e.Worth
	}
	b.pending = append(b.pending, latest)
	slices.SortStableFunc(b.pending, func(x, y Event) int { return cmp.Compare(rank(y), rank(x)) })
	b.pending = b.pending[:min(len(b.pending), maxEvents)]
}

// Notice posts an event that bears on a mission of some worth.
func (b *Board) Notice(text string, worth float64) { b.Post(Event{Text: text, Worth: worth}) }

// Remind makes sure that a review follows. It posts a routine event if the board is empty.
func (b *Board) Remind(text string) {
	if b.Empty() {
		b.Post(Event{Text: text, Routine: true})
	}
}

// Empty reports whether no event is pending.
func (b *Board) Empty() bool { return len(b.pending) == 0 }

// Take clears the board, and returns what was on it.
func (b *Board) Take() List {
	taken := b.pending
	b.pending = nil
	return taken
}

// During returns the events that a function posts, and leaves the board as it was.
func (b *Board) During(do func()) List {
	before := b.Take()
	do()
	posted := b.pending
	b.pending = before
	return posted
}

// MarkRoutine makes routine the events with a text, once they have been acted on.
func (b *Board) MarkRoutine(text string) {
	for i := range b.pending {
		if b.pending[i].Text == text {
			b.pending[i].Routine = true
		}
	}
}

// SetAlarm asks for a review at a time. It replaces any earlier alarm.
func (b *Board) SetAlarm(at time.Duration, text string) {
	b.alarmAt, b.alarmText, b.alarmSet = at, text, true
}

// ClearAlarm cancels the alarm.
func (b *Board) ClearAlarm() { b.alarmSet = false }

// CheckAlarm turns the alarm into a reminder, if its time has come.
func (b *Board) CheckAlarm(now time.Duration) {
	if b.alarmSet && now >= b.alarmAt {
		b.Remind(b.alarmText)
		b.ClearAlarm()
	}
}
