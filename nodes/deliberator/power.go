package deliberator

import (
	"fmt"
	"math"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/planning/schedule"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/travel"
)

const (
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
	status uint8

	reviewed float64 // the level when it last called for a review

	driving, standing drain

	docked   bool
	stalled  bool          // it is docked, and gains no charge
	worn     float64       // the share of a full charge that it does not reach
	roseAt   time.Duration // or it docked
	peak     float64
	failedAt time.Duration
	trouble  string // why it cannot charge
}

// drain is what is learned of one way of using the battery.
type drain struct {
	excess float64 // beyond what the site states, as a share of that

	used, expected float64 // in the lesson in hand
}

func (r *drain) learn(used, expected float64) {
	const least, most = 0.5, 10

	r.used, r.expected = r.used+used, r.expected+expected
	if r.expected >= lesson || r.used >= lesson && r.expected >= lesson/most {
		*r = drain{excess: (r.excess + geom.Clamp(r.used/r.expected, least, most) - 1) / 2}
	}
}

// rate returns the share that is to be allowed for each second.
func (r *drain) rate(lasts time.Duration) float64 {
	return site.DrainMargin * (1 + r.excess) * rate(lasts)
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

	if p.status = state.PowerSupplyStatus; !p.read {
		p.docked = p.onCharger() || p.docked && p.status != msgs.BatteryDischarging
		p.level, p.reviewed, p.readAt, p.roseAt, p.peak = level, -1, now, now, level
	}
	d.learnDrain(level, now-p.readAt)
	p.level, p.readAt, p.read = level, now, true

	if level > p.peak {
		p.peak, p.roseAt = level, now
	}
	if p.charging() && now-p.roseAt > notCharging {
		d.levelOff(now)
	}
	if i := d.intention; i.engrossed() && i.phase == staying && d.mustGoHome(now) {
		d.disturb()
		i.starved, i.mission.stale = true, true
		d.notice(i.mission, "the battery is draining faster than was planned")
	}
	if math.Abs(level-p.reviewed) >= noticeable {
		p.reviewed = level
		d.remind("the battery is at " + percent(level))
	}
}

func (p *power) onCharger() bool {
	return p.status == msgs.BatteryCharging || p.status == msgs.BatteryFull
}

func (p *power) charging() bool { return p.docked && !p.stalled }

// levelOff deals with a level that has stopped rising at the dock.
func (d *Node) levelOff(now time.Duration) {
	p := &d.power
	if p.roseAt = now; p.level < topUp {
		p.stalled, p.reviewed = true, -1
		d.port.Log().Warn("the battery is not charging at the dock; docking again")
	} else if worn := 1 - p.peak; worn != p.worn {
		p.worn, p.reviewed = worn, -1
	}
}

// mustGoHome reports whether the charge would only just get the robot to its dock,
// and the step in hand has long to go.
func (d *Node) mustGoHome(now time.Duration) bool {
	b := d.battery(now, now)
	home := d.travel.Leg(travel.Robot, b.Dock, inSeconds(now)).Time + b.Docking
	return b.Level-b.Driving*home < b.Reserve+noticeable/2 &&
		b.Standing*(d.intention.until-now).Seconds() > noticeable/2
}

func (d *Node) learnDrain(level float64, span time.Duration) {
	p, battery, i := &d.power, d.Site.Reserve.Battery, d.intention
	switch used := p.level - level; {
	case p.docked || p.onCharger():
	case i != nil && (i.phase == driving || d.skill(i.step).Drives):
		p.driving.learn(used, span.Seconds()*rate(battery.Driving))
	default:
		p.standing.learn(used, span.Seconds()*rate(battery.Standing))
	}
}

func percent(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }

// battery returns the battery as it will be when the robot is next free, or nil.
func (d *Node) battery(now, free time.Duration) *schedule.Battery {
	r, p := d.Site.Reserve, &d.power
	if r == nil || !p.read {
		return nil
	}

	b := &schedule.Battery{
		Level: p.level, Reserve: r.Share, Worn: p.worn, Dock: d.travel.Number(d.dock()),
		Driving: p.driving.rate(r.Driving), Standing: p.standing.rate(r.Standing), Charging: rate(r.Charging),
		Docking: d.takes(r.Docking), Undocking: d.takes(r.Undocking),
		Docked: p.charging() || d.intention.engrossed() && d.intention.mission.chore,
	}
	b.Level -= b.Standing*(free-now).Seconds() + b.Driving*max(0, now-p.readAt-readingLife).Seconds()
	return b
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
