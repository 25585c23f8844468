package report

import (
	"github.com/milou-robot/milou/internal/planning/schedule"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/agenda"
	"github.com/milou-robot/milou/nodes/deliberator/internal/battery"
	"github.com/milou-robot/milou/nodes/deliberator/internal/clock"
	"github.com/milou-robot/milou/nodes/deliberator/internal/executive"
	"github.com/milou-robot/milou/nodes/deliberator/internal/missions"
)

// maxListed is how many visits of the timetable are published.
const maxListed = 50

// activities lays stops out as all that the robot does, thinking included.
type activities struct {
	list     []msgs.Activity
	now, end float64 // s; end is when the last activity so far ends
}

// add has an activity last from the end of the one before until a time. It leaves out one that takes no time.
func (a *activities) add(kind, mission, step string, until float64) {
	if until > a.end {
		a.list = append(a.list, msgs.Activity{
			Kind: kind, Mission: mission, Step: step, Start: a.end - a.now, End: until - a.now,
		})
		a.end = until
	}
}

// ShowTimetable publishes the timetable. It has no stops during a pause or an evacuation, whose end is
// unknown.
func (r *Reporter) ShowTimetable() {
	now := r.Beliefs.Now().Seconds()
	a := &activities{now: now, end: now}
	if i := r.Executive.Intention(); i.Uninterruptible() {
		a.add(r.activity(), i.Mission.Name, i.String(), r.Timetable.FreeAt())
	}

	stops := r.Timetable.Stops()
	r.suspended = r.Beliefs.Suspended()
	if r.suspended {
		stops = nil
	}
	for i := range min(len(stops), maxListed) {
		r.addJourney(a, &stops[i])
		r.addService(a, &stops[i])
	}
	r.Topics.Timetable(msgs.Timetable{
		Header: r.Beliefs.Header(), Activities: a.list,
		Slack: orInfinite(r.Timetable.Slack()), Value: r.Timetable.Value(),
	})
}

// addJourney lays out the way to a stop: the pause to think, any charge or wait, and the drive.
func (r *Reporter) addJourney(a *activities, stop *schedule.Stop) {
	first, driving := missions.FirstOf(stop.Visit), stop.Leg.Time
	if !stop.Tied {
		a.add(msgs.ActivityControl, "", "", a.end+r.Timetable.Pause())
		driving -= r.Timetable.Pause()
	}

	if c := stop.Charging; c != nil {
		dock := r.Beliefs.Travel.Place(c.Dock).Name
		a.add(msgs.ActivityIdle, battery.MissionName, "wait for "+dock, c.SetOff)
		a.add(msgs.ActivityDrive, battery.MissionName, "goto "+dock, c.Arrive)
		a.add(msgs.ActivityCharge, battery.MissionName, "charge to "+battery.Percent(c.Level), c.Leave)
	} else {
		a.add(msgs.ActivityIdle, "", "", stop.Start-driving)
	}
	a.add(msgs.ActivityDrive, first.Mission.Name, first.String(), stop.Start)
}

// addService lays out the steps at a stop, or their outline if they have yet to be planned.
func (r *Reporter) addService(a *activities, stop *schedule.Stop) {
	first := missions.FirstOf(stop.Visit)
	m := first.Mission
	if m.Objective(stop.Steps[len(stop.Steps)-1]) == nil {
		a.add(msgs.ActivityPlan, m.Name, first.String(), a.end+agenda.PlanningTime(len(stop.Steps)))
		a.add(msgs.ActivityOutline, m.Name, first.String(), stop.End())
		return
	}

	for _, s := range m.Steps(stop.Steps) {
		if i := r.Executive.Intention(); i.Uninterruptible() && i.Is(s) {
			continue
		}
		kind := msgs.ActivityStay
		switch s.Task().Kind {
		case msgs.TaskDo:
			kind = msgs.ActivityCall
		case msgs.TaskAsk:
			kind = msgs.ActivityAsk
		}
		opens, _ := s.Window()
		seconds, _ := executive.Estimate(r.Beliefs.Travel, s)
		a.add(msgs.ActivityIdle, "", "", min(clock.Seconds(opens), stop.End()))
		a.add(kind, m.Name, s.String(), min(a.end+seconds, stop.End()))
	}
}
