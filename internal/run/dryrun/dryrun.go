// Package dryrun predicts what a scenario's robot would do and when, without driving. It runs the
// deliberator against the navigator's estimates, in a world where nothing goes wrong but what the site
// lists as closed. It makes no decision for the robot.
package dryrun

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/model/calendar"
	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/msgs"
)

// Timetable is the plan of a scenario. Times are in seconds from its start.
type Timetable struct {
	Time       float64    `json:"time"`
	Value      float64    `json:"value"`   // the worth that the plan earns
	Offered    float64    `json:"offered"` // the worth of all the missions together
	Missions   []Mission  `json:"missions"`
	Activities []Activity `json:"activities"`
	Breaches   []string   `json:"breaches"`

	// Starts is the date and time at which the plan starts, if the scenario goes by the time of day.
	Starts time.Time `json:"starts,omitzero"`

	Battery [][2]float64 `json:"-"` // pairs of a time and the charge, from 0 to 1
	Reserve float64      `json:"-"` // the share of the charge that must be kept

	team bool                // the scenario has several robots
	open map[string]Activity // each robot's latest activity, which has not ended
}

// Mission is the forecast for one mission.
type Mission struct {
	Name       string  `json:"name"`
	Importance float64 `json:"importance"`
	Release    float64 `json:"release"`
	Due        float64 `json:"due,omitempty"`
	Fits       bool    `json:"fits"`
	Finish     float64 `json:"finish,omitempty"`
	Quality    float64 `json:"quality,omitempty"`
	Rounds     uint32  `json:"rounds,omitempty"`
	Reason     string  `json:"reason"` // why the mission does not fit

	Spans   [][2]float64 `json:"-"` // from each round's release to its deadline
	Windows [][2]float64 `json:"-"` // the time windows of the steps, in each round

	status string
}

// Activity is one thing that the robot does.
type Activity struct {
	Robot   string  `json:"robot,omitempty"` // set only in a team
	Start   float64 `json:"start"`
	End     float64 `json:"end"`
	Kind    string  `json:"kind"`
	Mission string  `json:"mission"`
	Step    string  `json:"step"`
	Reason  string  `json:"reason"`
}

// Plan makes the timetable of a scenario. It ignores the scenario's world, except for the battery's
// initial charge and the events of the doors that the site lists as closed. The observer is called with
// every message.
func Plan(s *scenario.Scenario, observer func(local.Message)) (*Timetable, error) {
	ideal := *s
	doors := newClosedDoors(s)
	ideal.World = scenario.World{Noiseless: true, Discharged: s.World.Discharged, Events: doors.events}
	t := &Timetable{Missions: []Mission{}, Activities: []Activity{}, open: map[string]Activity{}}
	t.team = len(s.Mates) > 0
	if s.GoesByDay() {
		t.Starts = s.Start()
	}
	if reserve := s.Site.Reserve; reserve != nil {
		ideal.World.Battery = reserve.Battery
		t.Reserve = reserve.Share
	}

	options := run.Coarse(s.Site, s.Robot.Model)
	options.Roads.ServeOneRun()
	options.Observers = []func(local.Message){t.see, doors.see, observer}
	result, err := run.Run(&ideal, options)
	if err != nil {
		return nil, err
	}

	t.Time, t.Breaches = result.Time, result.Breaches
	for _, robot := range slices.Sorted(maps.Keys(t.open)) {
		t.beginActivity(Activity{Robot: robot, Start: t.Time})
	}
	slices.SortStableFunc(t.Activities, func(a, b Activity) int {
		return cmp.Or(cmp.Compare(a.Robot, b.Robot), cmp.Compare(a.Start, b.Start))
	})
	for i, m := range s.Missions {
		t.addMission(s, m, result.Missions[i])
		if planned := &t.Missions[i]; !planned.Fits {
			planned.Reason += doors.explain(m.Name, result.Missions[i].Finished)
		}
	}
	return t, nil
}

func (t *Timetable) see(message local.Message) {
	now := float64(message.Time.Milliseconds()) / 1000
	switch body := message.Body.(type) {
	case msgs.Agenda:
		t.beginActivity(Activity{
			Robot: message.Space, Start: now, Kind: body.Activity, Mission: body.Mission, Step: body.Step,
			Reason: body.Reason,
		})
	case msgs.BatteryState:
		if !t.team {
			t.Battery = append(t.Battery, [2]float64{now, float64(body.Percentage)})
		}
	}
}

// beginActivity ends a robot's current activity and begins a, unless the two are the same. Time that is
// spent on no mission is not listed, except for charging.
func (t *Timetable) beginActivity(a Activity) {
	last := t.open[a.Robot]
	if last.Kind == a.Kind && last.Mission == a.Mission && last.Step == a.Step {
		return
	}

	t.open[a.Robot] = a
	last.End = a.Start
	if last.Mission != "" && last.End > 0 || last.Kind == msgs.ActivityCharge && last.End-last.Start >= 1 {
		t.Activities = append(t.Activities, last)
	}
}

func (t *Timetable) addMission(s *scenario.Scenario, m scenario.Mission, end run.Mission) {
	planned := Mission{
		Name: m.Name, Importance: m.Importance, Release: m.Release.Seconds(),
		Fits: end.Status == msgs.MissionAchieved, Rounds: end.Rounds, Reason: end.Reason,
	}
	rounds := s.Rounds(&m, min(max(1, int(end.Rounds)), maxRounds))
	planned.Release = max(0, rounds[0].Release).Seconds()
	if rounds[0].Due != scenario.Never && !m.Repeats() {
		planned.Due = rounds[0].Due.Seconds()
	}
	planned.applyChanges(m, end.Finished)
	planned.listSpans(m, rounds, s.Start())
	if end.Status == msgs.MissionCancelled {
		planned.Reason = "it is cancelled " + end.Reason
	}
	planned.status = end.Status
	if end.Status == msgs.MissionExpired && end.Misfit != "" && len(m.Changes) == 0 {
		planned.Reason = end.Misfit
	}

	worth := (planned.Importance + 1) * float64(max(1, end.Rounds))
	t.Offered += worth
	if planned.Fits {
		planned.Finish, planned.Quality = end.Finished, cmp.Or(end.Quality, 1)
		t.Value += worth * planned.Quality
	} else if end.Rounds > 0 {
		t.Value += (planned.Importance + 1) * float64(end.Rounds-end.Missed)
	}
	t.Missions = append(t.Missions, planned)
}

// applyChanges updates the importance and the deadline by the changes that came before the mission ended.
func (m *Mission) applyChanges(given scenario.Mission, ended float64) {
	for _, change := range scenario.Changes([]scenario.Mission{given}) {
		if change.SetImportance && change.At.Seconds() <= ended {
			m.Importance = change.Importance
		}
		if change.SetDeadline && change.At.Seconds() <= ended && !given.Repeats() {
			m.Due = (change.At + change.Deadline).Seconds()
		}
	}
}

// maxRounds is how many rounds of a mission a Gantt chart shows the times of.
const maxRounds = 200

// listSpans fills in the spans and windows of some of the mission's rounds, for a Gantt chart.
func (m *Mission) listSpans(given scenario.Mission, rounds []scenario.Round, start time.Time) {
	for _, round := range rounds {
		release := max(0, round.Release).Seconds()
		span := [2]float64{release, max(release, m.Due)}
		if given.Repeats() {
			span[1] = round.Due.Seconds()
		}
		m.Spans = append(m.Spans, span)

		for _, node := range given.Task {
			if opens, closes, _ := task.DatedWindow(&node); closes != nil {
				from, to := calendar.Between(opens, closes, start.Add(round.Release))
				m.Windows = append(m.Windows, [2]float64{from.Sub(start).Seconds(), to.Sub(start).Seconds()})
			} else if node.Closes > 0 {
				m.Windows = append(m.Windows,
					[2]float64{release + node.Opens.Seconds(), release + node.Closes.Seconds()})
			}
		}
	}
}

// Fitting counts the missions that fit.
func (t *Timetable) Fitting() (count int) {
	for _, m := range t.Missions {
		if m.Fits {
			count++
		}
	}
	return count
}
