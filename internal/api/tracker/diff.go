package tracker

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	v1 "github.com/milou-robot/milou/internal/api/v1"
	"github.com/milou-robot/milou/internal/model/calendar"
)

// change is one mission before and after a response of the roster.
type change struct {
	old, m   *v1.Mission // old is nil for a mission that is new
	lastMiss string
	now      time.Time

	events []v1.Event
}

// add adds an event about the mission. Only the first and the last event of a mission have its task.
func (c *change) add(event v1.Event) {
	if event.Mission == nil {
		brief := *c.m
		brief.Task, event.Mission = nil, &brief
	}
	event.Robot = cmp.Or(event.Robot, c.m.Robot)
	c.events = append(c.events, event)
}

func (c *change) changed(kind, text string) {
	c.add(v1.Event{Type: v1.MissionChanged, Kind: kind, Text: text})
}

// before returns the events that come before those of the loads.
func (c *change) before() []v1.Event {
	m := c.m
	c.events = nil
	if c.old == nil {
		first := *m
		first.Status, first.Rough = v1.Waiting, true
		first.Reason, first.Step, first.Done, first.Rounds, first.Missed = "", "", 0, 0, 0
		first.StartedAt, first.EndedAt = time.Time{}, time.Time{}
		first.Prompt, first.Load, first.Answers = nil, nil, nil
		first.Quality, first.Aboard, first.Cancelling = 0, "", false
		c.old = &first
		c.add(v1.Event{Type: v1.MissionOrdered, By: m.OrderedBy, Mission: c.old})
	}

	if !m.Ended() {
		c.amendments()
		c.forecast()
	}
	c.answers()
	return c.events
}

func (c *change) amendments() {
	old, m := c.old, c.m
	if old.Ended() {
		c.changed(v1.ChangedFound, "it is pending again")
	}
	if m.Robot != old.Robot && m.Robot != "" {
		c.changed(v1.ChangedRobot, "it goes to "+m.Robot)
	}
	if m.Importance != old.Importance {
		c.changed(v1.ChangedImportance, fmt.Sprintf("its importance is %g", m.Importance))
	}
	if m.Calendar != old.Calendar {
		c.changed(v1.ChangedCalendar, "its calendar is "+m.Calendar)
	}
	switch {
	case m.Rounds != old.Rounds || m.DueAt.Sub(old.DueAt).Abs() < time.Second:
	case m.DueAt.IsZero():
		c.changed(v1.ChangedDeadline, "it has no deadline")
	default:
		c.changed(v1.ChangedDeadline, "it is due at "+calendar.Describe(m.DueAt, c.now))
	}
	if m.Status == v1.Paused && old.Status != v1.Paused {
		c.changed(v1.ChangedPause, "it is paused")
	} else if m.Status != v1.Paused && old.Status == v1.Paused {
		c.changed(v1.ChangedPause, "it is resumed")
	}
	if m.Cancelling && !old.Cancelling {
		c.changed(v1.ChangedCancelling, "it is cancelled, and ends once any load is off")
	}
}

func (c *change) forecast() {
	old, m := c.old, c.m
	switch {
	case m.Rough || m.Status == v1.Paused || !old.Rough && (old.Misfit == "") == (m.Misfit == ""):
	case m.Misfit != "":
		c.changed(v1.ChangedForecast, "it does not fit: "+m.Misfit)
	case !m.ExpectedAt.IsZero():
		c.changed(v1.ChangedForecast, "it is expected to finish at "+calendar.Describe(m.ExpectedAt, c.now))
	}
}

// answers adds the answers that are new, and the wait for a prompt that has gone.
func (c *change) answers() {
	until := c.now
	for _, a := range c.m.Answers {
		same := func(b v1.Answer) bool { return a.Prompt == b.Prompt && a.Place == b.Place && a.At.Equal(b.At) }
		if !slices.ContainsFunc(c.old.Answers, same) {
			c.add(v1.Event{Type: v1.PromptAnswered, Place: a.Place, By: a.By, Text: a.Choice})
			until = cmp.Or(a.At, until)
		}
	}
	if p := c.old.Prompt; p != nil && (c.m.Prompt == nil || c.m.Prompt.ID != p.ID) {
		c.events = append(c.events, v1.Event{
			Type: v1.RobotWaited, Robot: p.Robot, Kind: v1.WaitPlace, Place: p.Place,
			Seconds: max(0, until.Sub(p.AskedAt).Seconds()),
		})
	}
}

// after returns the events that come after those of the loads.
func (c *change) after() []v1.Event {
	old, m := c.old, c.m
	c.events = nil
	if m.Rounds > old.Rounds {
		round := v1.Event{Type: v1.MissionRound}
		if m.Missed > old.Missed {
			round.Text = c.lastMiss
		}
		c.add(round)
	}
	if m.Ended() {
		c.add(v1.Event{Type: v1.MissionEnded, Mission: m})
		return c.events
	}

	if !m.StartedAt.IsZero() && !m.StartedAt.Equal(old.StartedAt) {
		c.add(v1.Event{Type: v1.MissionStarted})
	}
	switch {
	case m.Prompt != nil && (old.Prompt == nil || old.Prompt.ID != m.Prompt.ID):
		c.add(v1.Event{Type: v1.PromptAsked, Place: m.Prompt.Place, Text: m.Prompt.Text})
	case m.Prompt == nil && m.Step != "" && (m.Step != old.Step || m.Done != old.Done):
		c.add(v1.Event{Type: v1.MissionStep, Text: m.Step})
	}
	return c.events
}

// loadEvents returns how the books have changed. missionOf returns a mission as it is now, or nil.
func (s *state) loadEvents(now Standing, missionOf func(id string) *v1.Mission) (events []v1.Event) {
	aboard := map[string]bool{}
	for _, load := range now.Loads {
		aboard[load.ID] = true
		old, known := s.Loads[load.ID]
		if !known && (!load.Unsure || load.Stranded != "") {
			events = append(events, v1.Event{Type: v1.LoadOn, Place: load.From, Load: &load})
		}
		if load.Stranded != "" && old.Stranded == "" {
			events = append(events, v1.Event{Type: v1.LoadStranded, Text: load.Stranded, Load: &load})
		}
	}

	for _, id := range slices.Sorted(maps.Keys(s.Loads)) {
		load := s.Loads[id]
		cleared := slices.IndexFunc(now.Cleared, func(l v1.Load) bool { return l.ID == id })
		switch {
		case aboard[id]:
		case cleared >= 0:
			load = now.Cleared[cleared]
			events = append(events,
				v1.Event{Type: v1.LoadCleared, By: load.ClearedBy, Text: load.Went, Load: &load})
		case load.Stranded != "":
			events = append(events, v1.Event{Type: v1.LoadCleared, Load: &load})
		default:
			events = append(events, v1.Event{
				Type: v1.LoadOff, Place: unloadedAt(&load, missionOf(load.MissionID)), Load: &load,
			})
		}
	}

	for i := range events {
		e := &events[i]
		e.Robot = e.Load.Robot
		if m := missionOf(e.Load.MissionID); m != nil && (e.Type == v1.LoadOn || e.Type == v1.LoadOff) {
			brief := *m
			brief.Task, e.Mission = nil, &brief
		}
	}
	return events
}

// unloadedAt returns where a load came off: where someone last answered since it went on, or else where it
// was to go.
func unloadedAt(load *v1.Load, m *v1.Mission) string {
	if m != nil && len(m.Answers) > 0 {
		if last := m.Answers[len(m.Answers)-1]; last.At.After(load.Since) {
			return cmp.Or(last.Place, load.To)
		}
	}
	return load.To
}

// standingEvents returns how the mode, the closures and the pauses have changed.
func (s *state) standingEvents(now Standing) (events []v1.Event) {
	if now.Mode.Mode != s.Mode {
		events = append(events, v1.Event{Type: v1.ModeChanged, Text: now.Mode.Mode, By: now.Mode.By})
	}

	for _, c := range now.Closures {
		if !s.Closed[c.Name] {
			events = append(events, v1.Event{Type: v1.ClosureBegan, Place: c.Name, By: c.By})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Closed)) {
		if !slices.ContainsFunc(now.Closures, func(c v1.Closure) bool { return c.Name == name }) {
			events = append(events, v1.Event{Type: v1.ClosureEnded, Place: name})
		}
	}

	for _, name := range slices.Sorted(maps.Keys(now.PausedBy)) {
		if !s.Paused[name] {
			events = append(events, v1.Event{Type: v1.RobotPaused, Robot: name, By: now.PausedBy[name]})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Paused)) {
		if now.PausedBy[name] == "" {
			events = append(events, v1.Event{Type: v1.RobotResumed, Robot: name})
		}
	}
	return events
}
