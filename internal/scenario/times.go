package scenario

import (
	"cmp"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/model/calendar"
	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/msgs"
)

// WrongClock is a computer that starts with the wrong time of day.
type WrongClock struct {
	Off   time.Duration // how far its clock is ahead
	Until time.Duration // when a time server puts it right
}

// Start returns the date and time at which the run starts, in the site's time zone. By default that is the
// midnight at the start of Monday, 4 January 2027.
func (s *Scenario) Start() time.Time {
	zone := cmp.Or(s.Site.TimeZone, time.UTC)
	if s.Starts.IsZero() {
		return time.Date(2027, time.January, 4, 0, 0, 0, 0, zone)
	}
	return s.Starts.In(zone)
}

// GoesByDay reports whether the scenario gives any time as a time of day.
func (s *Scenario) GoesByDay() bool {
	return !s.Starts.IsZero() || len(s.Site.AllHours()) > 0 ||
		slices.ContainsFunc(s.Missions, func(m Mission) bool {
			return m.ReleaseAt+m.DueAt+m.Calendar != ""
		})
}

// TimeOfDay returns what a robot's computer says of the time, some way into a simulated run.
func (s *Scenario) TimeOfDay(elapsed time.Duration) msgs.TimeOfDay {
	right := elapsed >= s.World.Clock.Until
	if !right {
		elapsed += s.World.Clock.Off
	}
	return msgs.TimeOfDay{Seconds: calendar.Seconds(s.Start().Add(elapsed)), Synchronised: right}
}

// Place sets the Release of a mission that is released at a time of day, for a run that starts at a time.
func (m *Mission) Place(start time.Time) error {
	timing, err := calendar.TimingOf(&m.MissionGoal)
	if err != nil {
		return err
	}
	release, _, err := timing.First(start.Add(m.Release))
	if m.ReleaseAt != "" {
		m.Release = max(0, release.Sub(start))
	}
	return err
}

// Round is when a mission, or a round of it, is released and due. The times count from the start of the run.
type Round struct {
	Release time.Duration
	Due     time.Duration // Never if there is no deadline
}

// Rounds returns up to a number of a mission's rounds. A mission that does not repeat has one.
func (s *Scenario) Rounds(m *Mission, limit int) (rounds []Round) {
	const horizon = 100 * task.Longest // keeps the times from overflowing
	start := s.Start()
	timing, _ := calendar.TimingOf(&m.MissionGoal) // the scenario has been checked
	release, allowed, _ := timing.First(start.Add(m.Release))
	for {
		r := Round{release.Sub(start), Never}
		if allowed > 0 {
			r.Due = r.Release + allowed
		}
		rounds = append(rounds, r)
		if !m.Repeats() || len(rounds) >= min(limit, cmp.Or(int(m.Times), limit)) || r.Release > horizon {
			return rounds
		}
		release = timing.Next(release)
		allowed = timing.Allowed(release)
	}
}

// DefaultLimit returns the limit of a run that states none. It leaves an hour after the last release,
// deadline or opening, and time for every wait, call and prompt. Endless rounds count as three.
func (s *Scenario) DefaultLimit() time.Duration {
	const (
		longest  = 100 * task.Longest // keeps the sums from overflowing
		endless  = 3
		counted  = 400 // rounds; any more are taken to be as far apart as those
		fullWeek = 7 * 24 * time.Hour
	)
	var last, waits time.Duration
	for i := range s.Missions {
		m := &s.Missions[i]
		times := cmp.Or(int(m.Times), endless)
		rounds := s.Rounds(m, min(times, counted))
		final := rounds[len(rounds)-1]
		release := final.Release + m.Every
		if more := time.Duration(times - len(rounds)); m.Repeats() && more > 0 {
			apart := max(1, (final.Release-rounds[0].Release)/time.Duration(max(1, len(rounds)-1)))
			release += min(more, longest/apart) * apart
		}
		last = max(last, release+m.Deadline)
		if final.Due != Never && m.Calendar == "" {
			last = max(last, final.Due)
		}

		at := s.Start().Add(min(release, longest))
		for j := range m.Task {
			node := &m.Task[j]
			last = max(last, release+node.Opens)
			if opens, closes, _ := task.DatedWindow(node); opens != nil {
				from, _ := calendar.Between(opens, closes, at)
				last = max(last, from.Sub(s.Start()))
			}
			waits = min(waits+s.stay(node), longest)
		}
	}

	for _, o := range s.World.Operations {
		last = max(last, o.At)
	}
	if reserve := s.Site.Reserve; reserve != nil {
		waits += 2 * reserve.Charging
	}
	// The last work may have to wait until a place or a door opens.
	closure := time.Duration(0)
	for _, hours := range s.Site.AllHours() {
		from := s.Start().Add(min(last, longest))
		if closed := hours.Closed(from, from.Add(fullWeek)); len(closed) > 0 &&
			closed[0].From.Sub(from) < waits+time.Hour {
			closure = max(closure, closed[0].To.Sub(from))
		}
	}
	return last + closure + waits + time.Hour
}

// stay returns how long a step keeps the robot, or keeps its mission waiting.
func (s *Scenario) stay(node *msgs.TaskNode) time.Duration {
	if node.Kind == msgs.TaskAsk {
		ask := task.WithDefaults(*node)
		return time.Duration(ask.Retries+1)*ask.Timeout + time.Duration(ask.Retries)*ask.RetryAfter
	}
	skill, _ := s.Site.Skill(node.Skill)
	mean := time.Duration(task.Mean(node.Durations) * float64(time.Second))
	return node.Wait + node.Service + cmp.Or(node.Takes, mean, skill.Takes)
}

// OnRealClock returns the scenario as a real robot has it from a time. A mission with a time of day is given
// to the robot at once, since the robot's own calendar holds through a restart or a jump of the clock.
func (s *Scenario) OnRealClock(now time.Time) *Scenario {
	c := *s
	c.Starts, c.Missions = now, slices.Clone(s.Missions)
	if c.Site.TimeZone == nil {
		c.Site = s.Site.Copy()
		c.Site.TimeZone = now.Location()
	}
	for i := range c.Missions {
		if m := &c.Missions[i]; m.ReleaseAt != "" {
			m.Release = 0
		}
	}
	if s.Limit == s.DefaultLimit() {
		c.Limit = c.DefaultLimit()
	}
	return &c
}

// DoorEvents returns the world's events, and those of the doors that keep opening hours, in order of time.
// The hours are kept up to the limit of the run, and for at least a month.
func (s *Scenario) DoorEvents() []DoorEvent {
	const month, longest = 31 * 24 * time.Hour, 2 * task.Longest
	var events []DoorEvent
	start := s.Start()
	for i, door := range s.Site.Doors {
		for _, closed := range door.Hours.Closed(start, start.Add(min(max(s.Limit, month), longest))) {
			events = append(events, DoorEvent{closed.From.Sub(start), i, true},
				DoorEvent{closed.To.Sub(start), i, false})
		}
	}
	events = append(events, s.World.Events...)
	slices.SortStableFunc(events, func(a, b DoorEvent) int { return cmp.Compare(a.At, b.At) })
	return events
}
