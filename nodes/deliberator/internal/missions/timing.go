package missions

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"github.com/milou-robot/milou/internal/model/calendar"
	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/clock"
)

const (
	// A round that was served, and lies over farAhead in the future, was served by a wrong clock. One that lies
	// nearer is not served again.
	farAhead = 24 * time.Hour

	// maxSkipped is how many missed rounds of a calendar are counted at once. It is a fortnight of one a
	// minute.
	maxSkipped = 20_000
)

// timing is what a mission needs to turn times of day into times on the deliberator's clock.
type timing struct {
	calendar.Timing
	day *clock.Day

	orderedAt time.Duration
	resumed   bool // the mission is from before this start of the deliberator
	byDay     bool // it cannot be scheduled unless the time of day is known

	windows map[int][2]time.Duration // by step, the windows that are given as times of day
}

// Release returns when the present round is released.
func (m *Mission) Release() time.Duration {
	return m.Released + time.Duration(m.Progress.Rounds)*m.Goal.Every
}

// begun reports whether any step of the present round has been started.
func (m *Mission) begun() bool { return len(m.Progress.Done)+len(m.Progress.Begun)+len(m.Served) > 0 }

// PresentCalendar returns the calendar that the mission's rounds go by, if they go by one.
func (m *Mission) PresentCalendar() string { return cmp.Or(m.Calendar, m.Goal.Calendar) }

// readTiming reads the times of the mission's goal, with its present calendar.
func (m *Mission) readTiming() (err error) {
	goal := m.Goal
	goal.Calendar = m.PresentCalendar()
	m.timing.Timing, err = calendar.TimingOf(&goal)
	return err
}

// changeCalendar has the rounds go by another calendar, which has been checked. A round that is already
// released stays as it is.
func (m *Mission) changeCalendar(written string, now time.Duration) {
	m.Calendar = written
	_ = m.readTiming()
	if t := &m.timing; !m.Unplaced && !m.begun() && m.Release() > now {
		m.releaseAt(t.Resume(t.day.Now()))
		m.placeRound()
		m.Forecast = Forecast{Finish: clock.Seconds(m.Release()), Rough: true}
	}
}

// placeFirst works out the release and the deadline of a mission that has just been ordered.
func (m *Mission) placeFirst() error {
	t := &m.timing
	m.Released, m.Due = t.orderedAt, clock.Never
	m.Unplaced = t.Dated() && !t.day.Known()
	if m.Unplaced {
		return nil
	}

	release, allowed, err := t.First(t.day.Time(t.orderedAt))
	if t.ByCalendar() && m.Progress.Rounds > 0 && m.Progress.Released > 0 { // it has come from another robot
		release = t.Next(t.day.Parse(m.Progress.Released).Add(-time.Millisecond))
		allowed = t.Allowed(release)
	}
	if t.Dated() {
		m.releaseAt(release)
	}
	m.Due = clock.Deadline(m.Release(), allowed)
	m.placeWindows()
	return err
}

func (m *Mission) releaseAt(t time.Time) {
	m.Released, m.Progress.Released = m.timing.day.At(t), calendar.Seconds(t)
}

// placeRound works out the deadline and the windows of a round of a mission that repeats.
func (m *Mission) placeRound() {
	m.Due = clock.Deadline(m.Release(), m.timing.Allowed(m.timing.day.Time(m.Release())))
	m.placeWindows()
}

func (m *Mission) placeWindows() {
	t := &m.timing
	t.windows = nil
	for node := 0; t.byDay && t.day.Known() && node < len(m.Tree.Nodes); node++ {
		opens, closes, _ := task.DatedWindow(&m.Tree.Nodes[node]) // the task has been checked
		if opens == nil && closes == nil {
			continue
		}
		from, to := calendar.Between(opens, closes, t.day.Time(m.Release()))
		window := [2]time.Duration{t.day.At(from), clock.Never}
		if closes != nil {
			window[1] = t.day.At(to)
		}
		if t.windows == nil {
			t.windows = map[int][2]time.Duration{}
		}
		t.windows[node] = window
	}
}

// advance goes on to the next round's release.
func (m *Mission) advance() {
	t := &m.timing
	m.Progress.Rounds++
	if t.ByCalendar() {
		m.releaseAt(t.Next(t.day.Parse(m.Progress.Released)))
	}
	m.placeRound()
}

// skipLapsedRounds counts as missed the rounds that fell due before their turn came.
func (m *Mission) skipLapsedRounds(now time.Duration) {
	p, goal, before := &m.Progress, &m.Goal, m.Progress.Rounds
	last := cmp.Or(goal.Times, math.MaxUint32)
	if overdue := now - m.Due; overdue > 0 && goal.Every > 0 && p.Rounds < last {
		p.Rounds += min(uint32(overdue/goal.Every)+1, last-p.Rounds)
		m.placeRound()
	}
	for m.timing.ByCalendar() && now > m.Due && p.Rounds < last {
		if p.Rounds-before == maxSkipped {
			m.restartCalendar()
			break
		}
		m.advance()
	}
	if p.Rounds > before {
		p.Missed += p.Rounds - before
		p.LastMiss = fmt.Sprintf("round %d: its deadline passed before it could begin", p.Rounds)
	}
}

// restartCalendar makes the present round the calendar's next from now on, but not one that has been served.
func (m *Mission) restartCalendar() {
	t := &m.timing
	from := t.day.Now()
	if served := t.day.Parse(m.LastServed); served.After(from) && served.Sub(from) < farAhead {
		from = served
	}
	m.releaseAt(t.Next(from))
	m.placeRound()
}

// shift moves all the mission's times.
func (m *Mission) shift(by time.Duration) {
	m.Released += by
	if m.Due != clock.Never {
		m.Due += by
	}
	for node := range m.UnloadBy {
		m.UnloadBy[node] += by
	}
	for node, put := range m.PutOff {
		put.Until += by
		m.PutOff[node] = put
	}
}

// FollowJump keeps each mission true to its times, now that the time of day has become known or has jumped.
func (s *Store) FollowJump(jump clock.Jump) {
	s.Ledger.PutHead()
	for _, m := range s.list {
		if m.ended || !m.timing.byDay && (!m.timing.resumed || jump.Downtime == 0) {
			continue
		}
		s.Invalidate(m)
		if err := m.followJump(jump); err != nil {
			s.End(m, msgs.MissionExpired, err.Error())
		}
		m.Recheck, m.Forecast.Rough = true, true
		m.VoidStandIns()
		s.watchLapse(m)
		s.Save(m)
	}
}

func (m *Mission) followJump(jump clock.Jump) error {
	t := &m.timing
	switch {
	case m.Unplaced, t.Dated() && !t.resumed && !m.begun() && m.Progress.Rounds == 0:
		return m.placeFirst() // its times of day may have been taken for those of the wrong date
	case !t.Dated() && t.resumed:
		m.shift(-jump.Downtime)
	case !t.Dated():
	case m.begun() && !t.resumed: // it keeps the time that it had left
		if !t.ByCalendar() {
			m.releaseAt(t.day.Time(m.Released))
		}
	case t.ByCalendar() && jump.Undoes && !m.begun():
		m.restartCalendar()
	default:
		m.shift(t.day.At(t.day.Parse(m.Progress.Released)) - m.Released)
	}
	m.placeWindows()
	return nil
}
