package deliberator

import (
	"fmt"
	"math"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/schedule"
	"github.com/milou-robot/milou/internal/task"
	"github.com/milou-robot/milou/msgs"
)

const (
	// drainMargin allows for a drain that is higher than is expected.
	drainMargin = 1.1

	// The timetable is reviewed each time the level has changed by noticeable,
	// and the drain is measured over lesson.
	noticeable = 0.01
	lesson     = 0.02

	// readingLife is how long a reading of the battery is taken as it is.
	readingLife = 10 * time.Second

	// An idle robot docks after linger, if it is below topUp.
	linger = 10 * time.Second
	topUp  = 0.9

	// redock is how long to wait after docking has failed.
	redock = time.Minute

	// notCharging is how long the level may fail to rise at the dock.
	notCharging = 10 * time.Minute
)

// choreName stands for the mission in decisions about the battery.
const choreName = "battery"

// power is what the deliberator believes of the battery.
type power struct {
	level  float64
	readAt time.Duration
	read   bool

	reviewed float64 // the level when it last called for a review
	thirst   float64 // the drain, for each unit of that which the site states

	// The lesson in hand: the level that it began at, and the drain to expect since.
	from, expected float64

	docked   bool
	roseAt   time.Duration // or it docked
	peak     float64
	failedAt time.Duration
	trouble  string // why it cannot charge
}

func rate(span time.Duration) float64 { return 1 / span.Seconds() }

// gauge takes in a reading of the battery.
func (d *Node) gauge(state msgs.BatteryState) {
	p, now, level := &d.power, d.clock.now(), float64(state.Percentage)
	if state.PowerSupplyStatus == msgs.BatteryFull {
		level = 1
	}
	if !(level >= 0 && level <= 1) {
		return
	}

	if !p.read {
		p.docked = state.PowerSupplyStatus == msgs.BatteryCharging || state.PowerSupplyStatus == msgs.BatteryFull
		p.reviewed, p.thirst, p.from, p.readAt, p.roseAt, p.peak = -1, 1, level, now, now, level
	}
	d.learnDrain(level, now-p.readAt)
	p.level, p.readAt, p.read = level, now, true

	if level > p.peak || level >= topUp {
		p.peak, p.roseAt = level, now
	}
	if p.docked && now-p.roseAt > notCharging {
		p.docked, p.reviewed = false, -1
		d.port.Log().Warn("the battery is not charging at the dock; docking again")
	}
	if math.Abs(level-p.reviewed) >= noticeable {
		p.reviewed = level
		d.remind("the battery is at " + percent(level))
	}
}

func (d *Node) learnDrain(level float64, span time.Duration) {
	const least, most = 0.5, 10

	p, battery := &d.power, d.Site.Reserve.Battery
	lasts := battery.Standing
	if d.intention != nil && d.intention.phase == driving {
		lasts = battery.Driving
	}

	switch p.expected += span.Seconds() * rate(lasts); {
	case p.docked || level > p.from:
	case p.expected >= lesson || p.from-level >= lesson && p.expected >= lesson/most:
		p.thirst = (p.thirst + geom.Clamp((p.from-level)/p.expected, least, most)) / 2
	default:
		return
	}
	p.from, p.expected = level, 0
}

func percent(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }

// battery returns the battery as it will be when the robot is next free, or nil.
func (d *Node) battery(now, free time.Duration) *schedule.Battery {
	r, p := d.Site.Reserve, &d.power
	if r == nil || !p.read {
		return nil
	}

	drain := drainMargin * p.thirst
	b := &schedule.Battery{
		Level: p.level, Reserve: r.Share, Dock: d.travel.Number(d.dock()),
		Driving: drain * rate(r.Driving), Standing: drain * rate(r.Standing), Charging: rate(r.Charging),
		Docking: d.takes(r.Docking), Undocking: d.takes(r.Undocking),
		Docked: p.docked || d.intention.engrossed() && d.intention.mission.chore,
	}
	b.Level -= b.Standing*(free-now).Seconds() + b.Driving*max(0, now-p.readAt-readingLife).Seconds()
	return b
}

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
	goal := msgs.MissionGoal{Name: choreName, Task: append([]msgs.TaskNode{{Kind: msgs.TaskSequence}}, steps...)}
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

func (d *Node) choreEnded(m *mission, result msgs.MissionResult) {
	p, now := &d.power, d.clock.now()
	if p.trouble = result.Reason; !result.Succeeded() {
		p.failedAt = now
		d.port.Log().Error("cannot use the dock", zap.String("reason", result.Reason))
		return
	}
	p.docked, p.roseAt, p.peak = step{m, 1}.isGoto(), now, p.level
}

// powerFault says why the battery cannot be looked after, if it cannot.
func (d *Node) powerFault(now time.Duration) string {
	switch p := &d.power; {
	case d.Site.Reserve == nil:
		return ""
	case !p.read || now-p.readAt > readingLife && (d.intention == nil || len(d.intention.task().Without) == 0):
		return "the site asks for a battery reserve, and no percentage from 0 to 1 is coming on battery_state"
	case p.trouble != "":
		return "the robot cannot use its dock: " + p.trouble
	default:
		return ""
	}
}

// rest is for a robot with an empty timetable, which goes to its dock after a while.
func (d *Node) rest(now time.Duration, why string) (_ step, reason string, some bool) {
	p := &d.power
	if d.Site.Reserve == nil || p.docked || p.level >= topUp {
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
