package deliberator

import (
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/msgs"
)

func (d *Node) dock() msgs.Place {
	place := msgs.Place{Name: d.Site.Reserve.Dock}
	_ = task.Resolve(&place, d.Site) // the site has been checked
	return place
}

// takes returns the seconds that one of the dock's skills is expected to take.
func (d *Node) takes(skill string) float64 {
	if skill == "" {
		return 0
	}
	return caller{}.specify(d, step{d.chore(msgs.TaskNode{Kind: msgs.TaskDo, Skill: skill}), 1}).time
}

// chore returns a mission of the deliberator's own, with some steps in sequence.
func (d *Node) chore(steps ...msgs.TaskNode) *mission {
	root := []msgs.TaskNode{{Kind: msgs.TaskSequence}}
	goal := msgs.MissionGoal{Name: choreName, Task: append(root, steps...)}
	tree, _ := task.New(goal.Task, d.Site) // the site has been checked
	m := newMission(goal, tree, standing{Released: d.clock.now(), Due: never})
	m.chore = true
	return m
}

// docking returns the first step of going to charge.
func (d *Node) docking() step {
	steps := []msgs.TaskNode{{Kind: msgs.TaskGoto, Place: d.dock()}}
	if skill := d.Site.Reserve.Docking; skill != "" {
		steps = append(steps, msgs.TaskNode{Kind: msgs.TaskDo, Skill: skill})
	}
	return step{d.chore(steps...), 1}
}

// undocking returns the step that must come before the robot drives, if there is one.
func (d *Node) undocking() (step, bool) {
	if !d.power.docked || d.Site.Reserve.Undocking == "" {
		return step{}, false
	}
	return step{d.chore(msgs.TaskNode{Kind: msgs.TaskDo, Skill: d.Site.Reserve.Undocking}), 1}, true
}

// choreEnded takes in how docking or undocking went. A robot may refuse either
// because it is so already, which its battery then shows.
func (d *Node) choreEnded(m *mission, result msgs.MissionResult) {
	p, now, docking := &d.power, d.clock.now(), step{m, 1}.isGoto()
	already := docking && p.onCharger() || !docking && p.status == msgs.BatteryDischarging

	if !result.Succeeded() && !already {
		p.trouble, p.failedAt = result.Reason, now
		d.port.Log().Error("cannot use the dock", zap.String("reason", result.Reason))
		return
	}
	p.docked, p.stalled, p.trouble, p.roseAt, p.peak = docking, false, "", now, p.level
	d.ledger.put(headKey, nil)
}

// rest is for a robot with an empty timetable, which goes to its dock after a while.
func (d *Node) rest(now time.Duration, why string) (_ step, reason string, some bool) {
	p := &d.power
	if d.Site.Reserve == nil || p.charging() || p.level >= topUp {
		return step{}, why, false
	}

	if due := d.busyAt + linger; now < due && (d.intention == nil || !d.intention.mission.chore) {
		d.wake(due, "the robot is idle")
		return step{}, why, false
	}
	return d.goCharge(now, "there is nothing else to do, and the battery is at "+percent(p.level))
}

func (d *Node) goCharge(now time.Duration, why string) (_ step, reason string, some bool) {
	if d.dockFailed(now) {
		return step{}, d.powerFault(now), false
	}
	return d.docking(), why, true
}

// dockFailed reports whether it is too soon to try the dock again.
func (d *Node) dockFailed(now time.Duration) bool {
	failed := d.power.trouble != "" && now < d.power.failedAt+redock
	if failed {
		d.wake(d.power.failedAt+redock, "it is time to try the dock again")
	}
	return failed
}
