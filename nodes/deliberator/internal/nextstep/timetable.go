// Package nextstep has the three ways to choose the robot's next step. Each implements missions.Source.
//
//   - Timetable takes the first step of the timetable.
//   - Rules runs the user's planning rules, which choose the steps of a mission of goals.
//   - Policy follows a synthesised policy, which chooses every step.
//
// Rules and Policy each embed another Source, and leave to it what they do not decide. The deliberator stacks
// them: any Policy, over Rules, over the Timetable.
package nextstep

import (
	"fmt"

	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/internal/planning/schedule"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/agenda"
	"github.com/milou-robot/milou/nodes/deliberator/internal/battery"
	"github.com/milou-robot/milou/nodes/deliberator/internal/beliefs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/clock"
	"github.com/milou-robot/milou/nodes/deliberator/internal/events"
	"github.com/milou-robot/milou/nodes/deliberator/internal/executive"
	"github.com/milou-robot/milou/nodes/deliberator/internal/missions"
)

// Deps is what the sources work with.
type Deps struct {
	Beliefs   *beliefs.Beliefs
	Events    *events.Board
	Missions  *missions.Store
	Reporter  Reporter
	Executive *executive.Executive
	Battery   *battery.Monitor
	Agenda    *agenda.Agenda
}

// Reporter publishes what the sources decide.
type Reporter interface {
	missions.Reporter

	// HandBack publishes that a source has left the choice to the timetable.
	HandBack(source, why string)
}

// Timetable is the source that follows the timetable. It lets a mission's task say when the mission is over.
type Timetable struct{ Deps }

// Next implements missions.Source. Its choice is a long shot, the dock, the timetable's first step, or rest.
func (t Timetable) Next() missions.Choice {
	if s := t.Agenda.LongShot(); s.Exists() {
		const reason = "it looks set to miss its deadline, but may not, and trying makes nothing else late"
		return missions.Choice{Step: s, Reason: reason}
	}

	first, i := t.Agenda.View().First(), t.Executive.Intention()
	switch {
	case first == nil && t.Executive.Occupied():
		return t.Battery.Idle(i.Mission.Forecast.Unscheduled)
	case first == nil:
		return t.Battery.Idle("there is nothing to do")
	}
	if choice, needed := t.recharge(); needed {
		return choice
	}

	s := missions.FirstOf(first.Visit)
	switch {
	case first.Job().Provisional:
		return t.Battery.Idle("the next round of " + s.Mission.Name + " comes first")
	case !i.Is(s) && t.waitsFor(first, "it is time for "+s.String()):
		wait := text.Seconds(first.Start - t.Beliefs.Now().Seconds())
		return missions.Choice{Reason: fmt.Sprintf("%s is not due to start for %s", s, wait)}
	case t.Beliefs.Docked && t.Battery.WaitForDock():
		return missions.Choice{Reason: t.Battery.Fault()}
	default:
		return missions.Choice{Step: s}
	}
}

// recharge returns what to do, if the timetable starts with a charge that is not over.
func (d Deps) recharge() (_ missions.Choice, needed bool) {
	first := d.Agenda.View().First()
	if first == nil || first.Charging == nil {
		return missions.Choice{}, false
	}

	s, level := missions.FirstOf(first.Visit), battery.Percent(first.Charging.Level)
	switch {
	case !d.Battery.Charging():
		reason := fmt.Sprintf("the battery is at %s and its reserve is %s; it is to charge to %s before %s",
			battery.Percent(d.Battery.Level()), battery.Percent(d.Beliefs.Site.Reserve.Share), level, s)
		return d.Battery.Charge(reason, first.Charging), true
	case d.waitsFor(first, "the battery has enough charge"):
		return missions.Choice{Reason: fmt.Sprintf("it charges to %s before %s", level, s)}, true
	default:
		return missions.Choice{}, false
	}
}

// waitsFor reports whether it is too soon to set off for a stop. If so, it sets the alarm to
// post an event in time.
func (d Deps) waitsFor(stop *schedule.Stop, event string) bool {
	departure := d.Agenda.View().Departure(stop)
	waits := departure > (d.Beliefs.Now() + msgs.Cycle).Seconds()
	if waits {
		d.Events.SetAlarm(clock.Duration(departure), event)
	}
	return waits
}

// GaveUp implements missions.Source. The round ends if its task has no other way.
func (t Timetable) GaveUp(m *missions.Mission, status, reason string) {
	if m.State[0] == task.Failed {
		if last := m.Progress.Failed[len(m.Progress.Failed)-1]; m.Tree.InRecovery(int(last)) {
			reason = m.Progress.Setback + "; then " + reason
		}
		t.Missions.EndRound(m, status, reason)
	} else {
		t.Missions.Proceed(m)
	}
}

// Conclude implements missions.Source.
func (t Timetable) Conclude(m *missions.Mission) { t.Missions.ConcludeTask(m) }

// Think implements missions.Source. The timetable's thinking is done in reviews.
func (Timetable) Think() {}

// FollowsTimetable implements missions.Source.
func (Timetable) FollowsTimetable() bool { return true }

// Undecided implements missions.Source. A task always has a next step.
func (Timetable) Undecided(*missions.Mission) (clause string, stuck bool) { return "", false }

// Avoid implements missions.Source. The navigator may use any door.
func (Timetable) Avoid(missions.Step) []string { return nil }

// RuledOut implements missions.Source.
func (Timetable) RuledOut(missions.Step) (handled bool) { return false }

// Driving implements missions.Source.
func (Timetable) Driving(missions.Step, bool) (handled bool) { return false }

// StepEnded implements missions.Source.
func (Timetable) StepEnded(missions.Step, task.State) {}

// NewRound implements missions.Source.
func (Timetable) NewRound(*missions.Mission) {}
