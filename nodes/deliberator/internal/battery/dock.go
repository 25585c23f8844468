package battery

import (
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/executive"
	"github.com/milou-robot/milou/nodes/deliberator/internal/missions"
)

// MissionName stands for the mission in decisions about the battery.
const MissionName = "battery"

const (
	// linger is how long an idle robot waits for work before it goes to charge.
	linger = 10 * time.Second

	// redockPause is how long to wait after docking or undocking has failed.
	redockPause = time.Minute
)

func (m *Monitor) dock() msgs.Place {
	place := msgs.Place{Name: m.Beliefs.Site.Reserve.Dock}
	_ = task.Resolve(&place, m.Beliefs.Site) // the site has been checked
	return place
}

func do(skill string) msgs.TaskNode { return msgs.TaskNode{Kind: msgs.TaskDo, Skill: skill} }

// skillTime returns the seconds that one of the dock's skills is expected to take. The name may be empty.
func (m *Monitor) skillTime(skill string) float64 {
	if skill == "" {
		return 0
	}
	call := missions.NewInternal(m.Beliefs, MissionName, nil, do(skill))
	seconds, _ := executive.Estimate(m.Beliefs.Travel, call)
	return seconds
}

// Charge sends the robot to its dock for a reason, unless the dock has only just failed.
func (m *Monitor) Charge(reason string) missions.Choice {
	if m.WaitForDock() {
		return missions.Choice{Reason: m.Fault()}
	}

	steps := []msgs.TaskNode{{Kind: msgs.TaskGoto, Place: m.dock()}}
	if skill := m.Beliefs.Site.Reserve.Docking; skill != "" {
		steps = append(steps, do(skill))
	}
	onEnd := func(result msgs.MissionResult) { m.onDockResult(true, result) }
	return missions.Choice{Step: missions.NewInternal(m.Beliefs, MissionName, onEnd, steps...), Reason: reason}
}

// Undocking returns the step that must come before the robot drives, or the zero step.
func (m *Monitor) Undocking() missions.Step {
	if !m.Beliefs.Docked || m.Beliefs.Site.Reserve.Undocking == "" {
		return missions.Step{}
	}
	onEnd := func(result msgs.MissionResult) { m.onDockResult(false, result) }
	return missions.NewInternal(m.Beliefs, MissionName, onEnd, do(m.Beliefs.Site.Reserve.Undocking))
}

// onDockResult takes in how docking or undocking went. A robot may refuse either because it is so already,
// which its battery then shows.
func (m *Monitor) onDockResult(docking bool, result msgs.MissionResult) {
	now := m.Beliefs.Now()
	already := docking && m.onCharger() || !docking && m.status == msgs.BatteryDischarging
	if !result.Succeeded() && !already {
		m.trouble, m.failedAt = result.Reason, now
		m.Log.Error("cannot use the dock", zap.String("reason", result.Reason))
		return
	}

	m.Beliefs.Docked = docking
	m.stalled, m.trouble = false, ""
	m.peak, m.roseAt = m.level, now
	m.Ledger.PutHead()
}

// Idle returns what a robot with an empty timetable is to do. It rests for the given reason, and after a
// while goes to charge.
func (m *Monitor) Idle(reason string) missions.Choice {
	if m.Beliefs.Site.Reserve == nil || m.Charging() || m.level >= topUp {
		return missions.Choice{Reason: reason}
	}

	i, due := m.Executive.Intention(), m.Executive.IdleSince()+linger
	if m.Beliefs.Now() < due && (i == nil || !i.Mission.Internal()) {
		m.Events.SetAlarm(due, "the robot is idle")
		return missions.Choice{Reason: reason}
	}
	return m.Charge("there is nothing else to do, and the battery is at " + Percent(m.level))
}

// DockFailed reports whether the last docking or undocking failed.
func (m *Monitor) DockFailed() bool { return m.trouble != "" }

// WaitForDock reports whether it is too soon to try the dock again. If so, it sets the
// alarm for the next try.
func (m *Monitor) WaitForDock() bool {
	retryAt := m.failedAt + redockPause
	if !m.DockFailed() || m.Beliefs.Now() >= retryAt {
		return false
	}
	m.Events.SetAlarm(retryAt, "it is time to try the dock again")
	return true
}
