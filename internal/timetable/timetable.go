// Package timetable says what a scenario's robot would do and when, without
// driving. It runs the deliberator against the navigator's estimates, in a world
// where nothing goes wrong. It decides nothing.
package timetable

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"strings"
	"text/tabwriter"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/stack"
	"github.com/milou-robot/milou/internal/words"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator"
	"github.com/milou-robot/milou/sim"
)

// Timetable is the plan of a scenario. Times are in seconds from its start.
type Timetable struct {
	Time       float64    `json:"time"`
	Value      float64    `json:"value"`   // the worth that is earned
	Offered    float64    `json:"offered"` // and that of all missions
	Missions   []Mission  `json:"missions"`
	Activities []Activity `json:"activities"`
	Breaches   []string   `json:"breaches"`

	Battery [][2]float64 `json:"-"` // times and levels
	Reserve float64      `json:"-"`
}

// Mission is what is expected of one.
type Mission struct {
	Name       string  `json:"name"`
	Importance float64 `json:"importance"`
	Release    float64 `json:"release"`
	Due        float64 `json:"due,omitempty"`
	Fits       bool    `json:"fits"`
	Finish     float64 `json:"finish,omitempty"`
	Quality    float64 `json:"quality,omitempty"`
	Rounds     uint32  `json:"rounds,omitempty"`
	Reason     string  `json:"reason"` // why it does not fit

	status string
}

// Activity is one thing that the robot does.
type Activity struct {
	Start   float64 `json:"start"`
	End     float64 `json:"end"`
	Kind    string  `json:"kind"`
	Mission string  `json:"mission"`
	Step    string  `json:"step"`
	Reason  string  `json:"reason"`
}

// Plan makes the timetable. Of the scenario's world it takes only the battery's
// first charge. The onlooker sees every message.
func Plan(s *scenario.Scenario, onlooker func(local.Message)) (*Timetable, error) {
	ideal := *s
	ideal.World = scenario.World{Noiseless: true, Spent: s.World.Spent}
	t := &Timetable{Missions: []Mission{}, Activities: []Activity{}}
	if reserve := s.Site.Reserve; reserve != nil {
		ideal.World.Battery, t.Reserve = reserve.Battery, reserve.Share
	}

	result, err := stack.Run(&ideal, stack.Options{
		Roads:     sim.NewRoads(navigator.NewAtlas(s.Site, s.Robot.Model), s.Site),
		Onlookers: []func(local.Message){t.see, onlooker},
	})
	if err != nil {
		return nil, err
	}

	t.Time, t.Breaches = result.Time, result.Breaches
	t.note(Activity{Start: t.Time, Kind: msgs.ActivityIdle})
	for i, m := range s.Missions {
		t.add(m, result.Missions[i])
	}
	return t, nil
}

func (t *Timetable) see(message local.Message) {
	now := float64(message.Time.Milliseconds()) / 1000
	switch body := message.Body.(type) {
	case msgs.Agenda:
		t.note(Activity{Start: now, Kind: body.Activity, Mission: body.Mission, Step: body.Step,
			Reason: body.Reason})
	case msgs.BatteryState:
		t.Battery = append(t.Battery, [2]float64{now, float64(body.Percentage)})
	}
}

// note ends the last activity if this is another. Thinking and rest are not listed.
func (t *Timetable) note(a Activity) {
	if n := len(t.Activities); n > 0 && t.Activities[n-1].End == 0 {
		last := &t.Activities[n-1]
		if last.Kind == a.Kind && last.Mission == a.Mission && last.Step == a.Step {
			return
		}
		if last.End = a.Start; last.End-last.Start < 1 && last.Mission == "" || last.End == 0 {
			t.Activities = t.Activities[:n-1]
		}
	}
	if a.Mission != "" || a.Kind == msgs.ActivityCharge {
		t.Activities = append(t.Activities, a)
	}
}

func (t *Timetable) add(m scenario.Mission, end stack.Mission) {
	planned := Mission{
		Name: m.Name, Importance: m.Importance, Release: m.Release.Seconds(),
		Fits: end.Status == msgs.MissionAchieved, Rounds: end.Rounds, Reason: end.Reason,
	}
	if m.Deadline > 0 && m.Every == 0 {
		planned.Due = (m.Release + m.Deadline).Seconds()
	}
	if end.Status == msgs.MissionCancelled {
		planned.Reason = "it is cancelled " + end.Reason
	}
	if planned.status = end.Status; end.Status == msgs.MissionExpired && end.Misfit != "" {
		planned.Reason = end.Misfit
	}

	worth := (m.Importance + 1) * float64(max(1, end.Rounds))
	if t.Offered += worth; planned.Fits {
		planned.Finish, planned.Quality = end.Finished, cmp.Or(end.Quality, 1)
		t.Value += worth * planned.Quality
	} else if end.Rounds > 0 {
		t.Value += (m.Importance + 1) * float64(end.Rounds-end.Missed)
	}
	t.Missions = append(t.Missions, planned)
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

// Print writes the activities, and then the missions.
func (t *Timetable) Print(out io.Writer) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "from\tto\tmission\tactivity")
	for _, a := range t.Activities {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", words.Clock(a.Start), words.Clock(a.End), a.Mission, a.text())
	}

	fmt.Fprintln(table, "\nmission\timportance\trelease\tdue\tfinish")
	for _, m := range t.Missions {
		due := ""
		if m.Due > 0 {
			due = words.Clock(m.Due)
		}
		fmt.Fprintf(table, "%s\t%g\t%s\t%s\t%s\n", m.Name, m.Importance, words.Clock(m.Release), due, m.outcome())
	}

	for _, breach := range t.Breaches {
		fmt.Fprintln(table, "\nA maintenance goal is broken:", breach)
	}
	fmt.Fprintf(table, "\n%d of %s fit, and earn %.10g of a possible %.10g.\n",
		t.Fitting(), words.Count(len(t.Missions), "mission"), math.Round(100*t.Value)/100, t.Offered)
	return table.Flush()
}

func (a Activity) text() string {
	switch place, isGoto := strings.CutPrefix(a.Step, msgs.TaskGoto); {
	case a.Kind == msgs.ActivityCharge:
		return "charge"
	case a.Kind == msgs.ActivityIdle:
		return "stand by, early for " + a.Step
	case a.Kind == msgs.ActivityStay && isGoto:
		return "serve at" + place
	case a.Kind == msgs.ActivityDrive && !isGoto:
		return "drive back for " + a.Step
	default:
		return a.Step
	}
}

func (m Mission) outcome() string {
	text := words.Clock(m.Finish)
	switch {
	case m.status == stack.Unfinished || m.status == msgs.MissionCancelled:
		return m.Reason
	case !m.Fits:
		return "does not fit: " + m.Reason
	case m.Rounds > 0:
		text += ", after " + words.Count(int(m.Rounds), "round")
	}
	if m.Quality < 1 {
		text += ", at quality " + words.Degree(m.Quality)
	}
	return text
}
