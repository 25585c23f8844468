package deliberator

import (
	"time"

	"github.com/milou-robot/milou/internal/planning/schedule"
	"github.com/milou-robot/milou/msgs"
)

// maxListed visits of the timetable are published.
const maxListed = 50

// activities lays stops out as all that the robot does, thinking included.
type activities struct {
	list     []msgs.Activity
	now, end float64
}

// add has an activity last from the end of the last until a time.
func (a *activities) add(kind, mission, step string, until float64) {
	if until > a.end {
		a.list = append(a.list, msgs.Activity{
			Kind: kind, Mission: mission, Step: step, Start: a.end - a.now, End: until - a.now,
		})
		a.end = until
	}
}

func (d *Node) showTimetable(now time.Duration) {
	a := &activities{now: inSeconds(now), end: inSeconds(now)}
	if i := d.intention; i.engrossed() {
		a.add(d.activity(), i.mission.name, i.String(), d.world.Now)
	}

	stops := d.tour.Stops()
	for i := range stops[:min(len(stops), maxListed)] {
		d.layOut(a, &stops[i])
	}
	d.listTimes(msgs.Timetable{
		Header: msgs.Header{Stamp: d.port.Now()}, Activities: a.list,
		Slack: until(d.tour.Slack(), 0), Value: d.tour.Appraise().Value,
	})
}

func (d *Node) layOut(a *activities, stop *schedule.Stop) {
	first := opening(stop.Visit)
	m, journey := first.mission, stop.Leg.Time
	if !stop.Tied {
		a.add(msgs.ActivityControl, "", "", a.end+d.world.Pause)
		journey -= d.world.Pause
	}

	if c := stop.Charging; c != nil {
		a.add(msgs.ActivityDrive, choreName, "goto "+d.Site.Reserve.Dock, c.Arrive)
		a.add(msgs.ActivityCharge, choreName, "charge to "+percent(c.Level), c.Leave)
	} else {
		a.add(msgs.ActivityIdle, "", "", stop.Start-journey)
	}
	a.add(msgs.ActivityDrive, m.name, first.String(), stop.Start)

	if outlined(stop.Visit) {
		a.add(msgs.ActivityPlan, m.name, first.String(), a.end+planning(len(stop.Steps)).time)
		a.add(msgs.ActivityOutline, m.name, first.String(), stop.End())
		return
	}
	for _, s := range stepsOf(m, stop.Steps) {
		if i := d.intention; i.engrossed() && i.step == s {
			continue
		}
		kind := msgs.ActivityStay
		if s.task().Kind == msgs.TaskDo {
			kind = msgs.ActivityCall
		}
		opens, _ := s.window()
		a.add(msgs.ActivityIdle, "", "", min(inSeconds(opens), stop.End()))
		a.add(kind, m.name, s.String(), min(a.end+actorFor(s).specify(d, s).time, stop.End()))
	}
}
