package tracker

import (
	"encoding/json"
	"slices"
	"time"

	v1 "github.com/milou-robot/milou/internal/api/v1"
	"github.com/milou-robot/milou/internal/model/calendar"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/msgs"
)

// converter turns the robots' messages into the API's forms.
type converter struct {
	site *site.Site
	now  time.Time // in the site's time zone
}

func (c converter) time(seconds float64) time.Time {
	if seconds <= 0 {
		return time.Time{}
	}
	return calendar.Time(seconds, c.now.Location())
}

// mission returns a record as a mission. What the record lacks is taken from old, which may be nil.
func (c converter) mission(r *msgs.MissionRecord, old *v1.Mission) *v1.Mission {
	m := &v1.Mission{}
	if old != nil {
		*m = *old
	} else {
		c.describe(m, r)
	}
	m.Reason, m.Robot, m.Rounds, m.Missed = r.Reason, r.Robot, r.Rounds, r.Missed
	m.Misfit, m.Rough, m.Step, m.Trouble, m.Cancelling = r.Misfit, r.Rough, r.Step, r.Trouble, r.Cancelling
	m.Quality, m.Aboard, m.LeftOut, m.Duplicate = r.Quality, r.Aboard, r.LeftOut, r.Duplicate
	m.ExpectedAt, m.EndedAt, m.Prompt, m.Load = c.time(r.Expected), time.Time{}, nil, nil
	m.Answers = nil
	for _, a := range r.Receipts {
		m.Answers = append(m.Answers,
			v1.Answer{Prompt: a.Prompt, Place: a.Place, Choice: a.Choice, By: a.By, At: c.time(a.At)})
	}

	if r.Status != "" {
		m.Status, m.EndedAt = r.Status, c.time(r.Ended)
		return m
	}
	c.addProgress(m, r, old)
	return m
}

// describe fills in what was ordered.
func (c converter) describe(m *v1.Mission, r *msgs.MissionRecord) {
	m.ID, m.Name, m.OrderedBy, m.OrderedAt, m.Importance = r.ID, r.Name, r.By, c.time(r.Ordered), r.Importance
	m.Job, m.Places, m.Every, m.Calendar, m.Times = r.Job, r.Places, r.Every.Seconds(), r.Calendar, r.Times
	_ = json.Unmarshal([]byte(r.Arguments), &m.With) // it is empty unless the mission is a job
	if json.Valid([]byte(r.Written)) {
		m.Task = json.RawMessage(r.Written)
	}

	var written map[string]json.RawMessage
	_ = json.Unmarshal([]byte(r.Arguments), &written)

	job, _ := c.site.Job(r.Job)
	var named []string
	for _, p := range job.Parameters {
		if _, number := m.With[p.Name].(float64); number && p.Type != site.NumberType &&
			p.Type != site.DurationType { // such as a bar code, of which a float would lose digits
			m.With[p.Name] = string(written[p.Name])
		}
		if place, given := m.With[p.Name].(string); given && p.Type == site.PlaceType &&
			!slices.Contains(named, place) {
			named = append(named, place)
		}
	}
	if named != nil {
		m.Places = named
	}
}

// addProgress fills in how a pending mission is going.
func (c converter) addProgress(m *v1.Mission, r *msgs.MissionRecord, old *v1.Mission) {
	m.Importance, m.Times, m.Done, m.Needs = r.Importance, r.Times, int(r.Done), r.Needs
	m.Calendar = r.Calendar
	if r.Released > 0 { // a robot that has just started does not know the time of day
		m.ReleasedAt, m.DueAt = c.time(r.Released), c.time(r.Due)
	}
	if old != nil && old.Rounds != m.Rounds {
		m.StartedAt = time.Time{}
	}
	if m.StartedAt.IsZero() && (r.Step != "" && !c.now.Before(m.ReleasedAt) || r.Done > 0) {
		m.StartedAt = c.now
	}

	switch {
	case r.Paused:
		m.Status = v1.Paused
	case m.StartedAt.IsZero():
		m.Status = v1.Waiting
	default:
		m.Status = v1.Active
	}

	if p := r.Prompt; p.ID != "" {
		m.Prompt = &v1.Prompt{
			ID: p.ID, MissionID: r.ID, Mission: r.Name, Robot: r.Robot, Place: p.Place, Text: p.Text,
			Choices: p.Choices, AskedAt: c.now,
		}
		if old != nil && old.Prompt != nil && old.Prompt.ID == p.ID {
			m.Prompt.AskedAt = old.Prompt.AskedAt
		}
	}
}

func (c converter) loads(loads []msgs.Load) []v1.Load {
	converted := make([]v1.Load, len(loads))
	for i, l := range loads {
		converted[i] = v1.Load{
			ID: l.ID, Robot: l.Robot, MissionID: l.MissionID, Mission: l.Mission, Item: l.Item, Size: l.Size,
			From: l.Origin, To: l.Destination, Since: c.time(l.Since), Unsure: l.Unsure, Stranded: l.Stranded,
			ClearedBy: l.ClearedBy, ClearedAt: c.time(l.ClearedAt), Went: l.Went,
		}
	}
	return converted
}

func (c converter) standing(r *msgs.RosterResponse) Standing {
	s := Standing{
		Mode: v1.Mode{Mode: r.Mode, By: r.ModeBy}, Loads: c.loads(r.Loads), Cleared: c.loads(r.Cleared),
		PausedBy: map[string]string{},
	}
	for _, hold := range r.Closed {
		s.Closures = append(s.Closures, v1.Closure{Name: hold.Name, By: hold.By, Until: c.time(hold.Until)})
	}
	for _, hold := range r.Paused {
		s.PausedBy[hold.Name] = hold.By
	}
	return s
}
