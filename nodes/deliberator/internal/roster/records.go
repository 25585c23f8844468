package roster

import (
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/model/calendar"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/beliefs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/clock"
	"github.com/milou-robot/milou/nodes/deliberator/internal/missions"
	"github.com/milou-robot/milou/nodes/deliberator/internal/team"
)

// maxPlaces is how many of a mission's places its record names.
const maxPlaces = 20

// Own is the Source of a robot that works alone.
type Own struct {
	Missions *missions.Store
	Feedback func(*missions.Mission) msgs.MissionFeedback
}

// IDs implements Source.
func (o Own) IDs() []string {
	ids := slices.Clone(o.Missions.Remembered())
	for _, m := range o.Missions.All() {
		ids = append(ids, m.ID)
	}
	return ids
}

// Record implements Source. A mission is not shown until it is acknowledged, since it may yet be rejected.
func (o Own) Record(id string) (_ msgs.MissionRecord, shown bool) {
	robot, b := o.Missions.RobotName(), o.Missions.Beliefs
	if m := o.Missions.ByID(id); m != nil {
		r := ordered(&m.Goal)
		addFeedback(&r, b, o.Feedback(m))
		r.Robot, r.Importance, r.Cancelling, r.Needs = robot, m.Importance, m.Withdrawn, m.Needs
		r.Calendar = m.PresentCalendar()
		if !m.Unplaced {
			r.Released, r.Due = b.Day.SecondsAt(m.Release()), b.Day.SecondsAt(m.Due)
		}
		return r, m.Acknowledged()
	}

	past := o.Missions.Past(id)
	if past == nil {
		return msgs.MissionRecord{}, false
	}
	r := msgs.MissionRecord{ID: id, Name: past.Name, By: past.By, Ordered: past.Ordered}
	addResult(&r, past.Result, past.Ended)
	r.Robot, r.Rounds, r.Missed, r.LastMiss = robot, past.Rounds, past.Missed, past.LastMiss
	return r, true
}

// Shared is the Source of a robot in a team.
type Shared struct {
	*team.Member
	Beliefs *beliefs.Beliefs
}

// Record implements Source.
func (s Shared) Record(id string) (_ msgs.MissionRecord, shown bool) {
	v, known := s.View(id)
	if !known {
		return msgs.MissionRecord{}, false
	}

	r, day, progress := ordered(&v.Goal), s.Beliefs.Day, &v.Feedback.Progress
	if v.Result.Status != "" {
		addResult(&r, v.Result, day.SecondsAt(v.Ended))
		r.Rounds, r.Missed, r.LastMiss = progress.Rounds, progress.Missed, progress.LastMiss
		return r, true
	}
	addFeedback(&r, s.Beliefs, v.Feedback)
	r.Cancelling, r.Needs = v.Cancelling, v.Goal.Needs
	r.Released, r.Due = day.SecondsAt(v.Release+time.Duration(r.Rounds)*r.Every), day.SecondsAt(v.Due)
	if r.Calendar != "" {
		r.Released = progress.Released
	}
	if v.Goal.Repeats() && !v.DueAmended && r.Released > 0 {
		timing, _ := calendar.TimingOf(&v.Goal) // the goal has been checked
		r.Due = r.Released + timing.Allowed(day.Parse(r.Released)).Seconds()
	}
	return r, true
}

// ordered returns the record of what a goal asks.
func ordered(goal *msgs.MissionGoal) msgs.MissionRecord {
	r := msgs.MissionRecord{
		ID: goal.ID, Name: goal.Name, By: goal.By, Ordered: goal.Ordered, Importance: goal.Importance,
		Written: goal.Written, Every: goal.Every, Calendar: goal.Calendar, Times: goal.Times,
	}
	for i := range goal.Task {
		node := &goal.Task[i]
		if node.Job != "" && r.Job == "" && i <= 1 { // a window puts one node above it
			r.Job, r.Arguments = node.Job, node.Arguments
		}
		if name := node.Place.Name; name != "" && len(r.Places) < maxPlaces && !slices.Contains(r.Places, name) {
			r.Places = append(r.Places, name)
		}
	}
	return r
}

func addFeedback(r *msgs.MissionRecord, b *beliefs.Beliefs, f msgs.MissionFeedback) {
	p := &f.Progress
	r.Robot, r.Reason, r.Misfit, r.Rough = f.Robot, f.Reason, f.Misfit, f.Rough
	r.Step, r.Trouble, r.Paused, r.Prompt, r.Receipts = f.Step, f.Trouble, f.Paused, f.Prompt, p.Receipts
	r.Done, r.Rounds, r.Missed, r.LastMiss = uint32(len(p.Done)), p.Rounds, p.Missed, p.LastMiss
	if f.ExpectedFinish < clock.Never.Seconds()/2 {
		r.Expected = b.Day.SecondsAt(b.Now() + clock.Duration(f.ExpectedFinish))
	}
}

func addResult(r *msgs.MissionRecord, result msgs.MissionResult, ended float64) {
	r.Status, r.Reason, r.Robot, r.Ended = result.Status, result.Reason, result.Robot, ended
	r.Quality, r.Aboard, r.Receipts = result.Quality, result.Aboard, result.Receipts
	r.LeftOut, r.Duplicate = result.LeftOut, result.Duplicate
}
