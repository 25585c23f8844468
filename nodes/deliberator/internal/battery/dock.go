package battery

import (
	"cmp"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/planning/schedule"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/docks"
	"github.com/milou-robot/milou/nodes/deliberator/internal/executive"
	"github.com/milou-robot/milou/nodes/deliberator/internal/missions"
	"github.com/milou-robot/milou/nodes/deliberator/internal/travel"
)

// MissionName stands for the mission in decisions about the battery.
const MissionName = "battery"

// linger is how long an idle robot waits for work before it goes to charge.
const linger = 10 * time.Second

func do(skill string) msgs.TaskNode { return msgs.TaskNode{Kind: msgs.TaskDo, Skill: skill} }

// ObserveDock takes in whether the base says that it is docked, as in msgs.SkillsStatus.
func (m *Monitor) ObserveDock(state string) {
	if state == "" || state == m.reported {
		return
	}
	m.reported = state
	docked := state == msgs.Docked
	if docked == m.Beliefs.Docked {
		return
	}

	m.Beliefs.Docked, m.stalled, m.peak, m.roseAt = docked, false, m.level, m.Beliefs.Now()
	m.Ledger.PutHead()
	switch i := m.Executive.Intention(); {
	case i != nil && i.In(executive.Calling): // the skill that docks or undocks has yet to end
	case docked:
		m.Executive.StopDriving()
		m.Events.Remind("the robot is on its dock")
	default:
		m.Events.Remind("the robot is off its dock")
	}
}

// docking returns the skill that docks the robot: the site's, or else its base's own. It is empty if there is
// none.
func (m *Monitor) docking() string { return m.orBases(m.reserve().Docking, site.BaseDocking) }

// undocking is like docking.
func (m *Monitor) undocking() string { return m.orBases(m.reserve().Undocking, site.BaseUndocking) }

func (m *Monitor) reserve() *site.Reserve { return cmp.Or(m.Beliefs.Site.Reserve, &site.Reserve{}) }

func (m *Monitor) orBases(named, bases string) string {
	if _, listed := m.Beliefs.Site.Skill(bases); named == "" && listed && m.reported != "" {
		return bases
	}
	return named
}

// skillTime returns the seconds that one of the dock's skills is expected to take. The name may be empty.
func (m *Monitor) skillTime(skill string) float64 {
	if skill == "" {
		return 0
	}
	call := missions.NewInternal(m.Beliefs, MissionName, nil, do(skill))
	seconds, _ := executive.Estimate(m.Beliefs.Travel, call)
	return seconds
}

// Charge sends the robot to a dock for a reason, unless it must wait its turn or the dock has only just
// failed. The stay is the timetable's, or nil for an idle robot.
func (m *Monitor) Charge(reason string, stay *schedule.Charging) missions.Choice {
	if m.Going() {
		return missions.Choice{Step: m.Executive.Intention().Step, Reason: reason}
	}
	if m.WaitForDock() {
		return missions.Choice{Reason: m.Fault()}
	}

	var planned msgs.Place
	if stay != nil {
		planned = m.Beliefs.Travel.Place(stay.Dock)
	}
	dock, why := m.Docks.Request(planned, stay != nil && stay.Needed)
	if why != "" {
		return missions.Choice{Reason: reason + "; " + why}
	}

	steps := []msgs.TaskNode{{Kind: msgs.TaskGoto, Place: dock}}
	if skill := m.docking(); skill != "" {
		steps = append(steps, do(skill))
	}
	onEnd := func(result msgs.MissionResult) { m.onDockResult(true, result) }
	step := missions.NewInternal(m.Beliefs, MissionName, onEnd, steps...)
	m.charge = step.Mission
	return missions.Choice{Step: step, Reason: reason}
}

// Going reports whether the robot is driving to a dock, or docking.
func (m *Monitor) Going() bool { return m.charge != nil && m.Executive.Intention().For(m.charge) }

// Leaving reports whether the robot is undocking.
func (m *Monitor) Leaving() bool { return m.undock != nil && m.Executive.Intention().For(m.undock) }

// Undocking returns the step that must come before the robot drives, or the zero step.
func (m *Monitor) Undocking() missions.Step {
	if !m.Beliefs.Docked || m.undocking() == "" {
		return missions.Step{}
	}
	onEnd := func(result msgs.MissionResult) { m.onDockResult(false, result) }
	step := missions.NewInternal(m.Beliefs, MissionName, onEnd, do(m.undocking()))
	m.undock = step.Mission
	return step
}

// onDockResult takes in how docking or undocking went. A robot may refuse either because it is so already,
// which its base or its battery then shows.
func (m *Monitor) onDockResult(docking bool, result msgs.MissionResult) {
	now := m.Beliefs.Now()
	already := docking && m.onCharger() || !docking && m.offCharger()
	if dock := m.Docks.Target(); !result.Succeeded() && !already {
		if docking {
			m.Docks.Fail(dock)
		}
		if docking && m.Docks.HasOther(dock) {
			m.Log.Warn("cannot use dock "+dock.Name+", and takes another", zap.String("reason", result.Reason))
			return
		}
		m.trouble, m.failedAt = result.Reason, now
		m.Log.Error("cannot use the dock", zap.String("reason", result.Reason))
		return
	} else if docking {
		m.Docks.Mend(dock)
	}

	m.Beliefs.Docked = docking
	m.stalled, m.trouble = false, ""
	m.peak, m.roseAt = m.level, now
	m.Ledger.PutHead()
}

// Idle returns what a robot with an empty timetable is to do. It rests for the given reason, and after a
// while goes to charge.
func (m *Monitor) Idle(reason string) missions.Choice {
	if m.Beliefs.Site.Reserve == nil || m.Charging() {
		return missions.Choice{Reason: reason}
	}
	why := "the battery is at " + Percent(m.level)
	if m.level >= topUp {
		door := m.closingDoor()
		if door == "" {
			return missions.Choice{Reason: reason}
		}
		why = "the hours of door " + door + " would shut the robot in"
	}

	i, due := m.Executive.Intention(), m.Executive.IdleSince()+linger
	if m.Beliefs.Now() < due && !m.Docks.Waiting() && (i == nil || !i.Mission.Internal()) {
		m.Events.SetAlarm(due, "the robot is idle")
		return missions.Choice{Reason: reason}
	}
	return m.Charge("there is nothing else to do, and "+why, nil)
}

// closingDoor names a door that is open now, and whose hours will later leave the robot no way to a dock.
func (m *Monitor) closingDoor() string {
	b, now := m.Beliefs, m.Beliefs.Now().Seconds()
	spells := b.Hours.Spells(now)
	if len(spells) == 0 {
		return ""
	}
	dock := b.Travel.Number(m.Docks.Nearest())
	if wait, _ := b.Travel.DoorWait(travel.Robot, dock, now); wait > 0 {
		return ""
	}
	for _, spell := range spells {
		if _, door := b.Travel.DoorWait(travel.Robot, dock, max(now, spell.From)); door != "" {
			return door
		}
	}
	return ""
}

// DockFailed reports whether the last docking or undocking failed.
func (m *Monitor) DockFailed() bool { return m.trouble != "" }

// DockInDoubt reports whether the dock has failed, or has given next to no charge.
func (m *Monitor) DockInDoubt() bool { return m.DockFailed() || m.trickle != "" }

// WaitForDock reports whether it is too soon to try the dock again. If so, it sets the
// alarm for the next try.
func (m *Monitor) WaitForDock() bool {
	if m.retryPending() {
		m.Events.SetAlarm(m.failedAt+docks.RetryPause, "it is time to try the dock again")
	}
	return m.retryPending()
}

func (m *Monitor) retryPending() bool {
	return m.DockFailed() && m.Beliefs.Now() < m.failedAt+docks.RetryPause
}
