package calendar

import (
	"errors"
	"fmt"
	"time"

	"github.com/milou-robot/milou/msgs"
)

// justPast is how long a time of day still means today, once it has passed. An order for 08:00 that is sent
// at 08:05 is not for tomorrow.
const justPast = time.Hour

// Timing says when a mission's rounds are released and due.
type Timing struct {
	release, due    *Moment // nil if not given
	cron            *Cron   // nil unless the rounds go by a calendar
	every, deadline time.Duration
}

// TimingOf checks the times of a goal.
func TimingOf(goal *msgs.MissionGoal) (t Timing, err error) {
	t.every, t.deadline = goal.Every, goal.Deadline
	if t.release, err = Optional(goal.ReleaseAt); err != nil {
		return t, fmt.Errorf("release: %w", err)
	}
	if t.due, err = Optional(goal.DueAt); err != nil {
		return t, fmt.Errorf("due: %w", err)
	}
	if goal.Calendar != "" {
		cron, err := ParseCron(goal.Calendar)
		if err != nil {
			return t, err
		}
		t.cron = &cron
	}

	switch {
	case t.cron != nil && t.every > 0:
		return t, errors.New(`rounds go by "every" or by "calendar"; remove one`)
	case t.due == nil:
		return t, nil
	case goal.Repeats():
		return t, errors.New(`a mission that repeats has no "due"; give each round a "deadline", such as 20m`)
	case t.deadline > 0:
		return t, errors.New(`"due" and "deadline" both say when it must be done; remove one`)
	case !t.due.timed:
		return t, fmt.Errorf("due: %q has no time of day; add one, as in %q", goal.DueAt, goal.DueAt+" 17:00")
	default:
		return t, nil
	}
}

// Optional is like ParseMoment, but returns nil for an empty text.
func Optional(written string) (*Moment, error) {
	if written == "" {
		return nil, nil
	}
	m, err := ParseMoment(written)
	return &m, err
}

// Dated reports whether the timing depends on the time of day.
func (t Timing) Dated() bool { return t.release != nil || t.due != nil || t.cron != nil }

// ByCalendar reports whether the rounds go by a calendar.
func (t Timing) ByCalendar() bool { return t.cron != nil }

// First returns the release of the first round of a mission that is ordered at a time, and the time that the
// round is allowed, or 0 for no limit.
func (t Timing) First(ordered time.Time) (release time.Time, allowed time.Duration, _ error) {
	release, due := Between(t.release, t.due, ordered)
	if t.due != nil && !due.After(release) {
		return release, 0, fmt.Errorf("it is due at %s, which is not after its release at %s",
			due.Format(Layout), release.Format(Layout))
	}
	if t.due != nil {
		return release, due.Sub(release), nil
	}
	if t.cron != nil {
		release = t.cron.From(latest(release, ordered))
	}
	return release, t.Allowed(release), nil
}

// Between places a start and an end, either of which may be nil, for someone who names them at a time. The
// end is the first that has yet to come, and the start is the last before that. With no start, that is now.
// With no end, the end is the zero time.
func Between(start, end *Moment, now time.Time) (from, to time.Time) {
	from = now
	if start != nil {
		from = start.From(now.Add(-justPast))
	}
	switch {
	case end == nil:
	case start == nil || start.dated:
		to = end.From(from.Add(time.Second))
	default:
		to = end.From(now.Add(time.Second))
		from = start.Until(to) // the two coincide if the clocks skip both
		if start.reading.Equal(end.reading) {
			from = start.Until(to.Add(-time.Second))
		}
	}
	return from, to
}

// Resume returns the first release by a calendar after a time, and not before any date on which it starts.
func (t Timing) Resume(now time.Time) time.Time {
	if t.release != nil && t.release.dated && t.release.From(now).After(now) {
		return t.cron.From(t.release.From(now))
	}
	return t.cron.After(now)
}

// Next returns the release of the round after one, for a mission that repeats.
func (t Timing) Next(release time.Time) time.Time {
	if t.cron != nil {
		return t.cron.After(release)
	}
	return release.Add(t.every)
}

// Allowed returns the time that a round has from its release, or 0 for no limit. A round with no deadline has
// until the next.
func (t Timing) Allowed(release time.Time) time.Duration {
	if t.deadline > 0 {
		return t.deadline
	}
	return t.Next(release).Sub(release)
}

func latest(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
