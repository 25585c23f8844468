// Package battery keeps the site's battery reserve, which is a maintenance goal. It follows the battery's
// level, learns how fast it drains, describes it to the scheduler, and makes the steps that dock and undock.
// The scheduler decides when to charge.
package battery

import (
	"fmt"
	"math"
	"slices"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/internal/planning/schedule"
	"github.com/milou-robot/milou/internal/rosmsg/intake"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/beliefs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/docks"
	"github.com/milou-robot/milou/nodes/deliberator/internal/events"
	"github.com/milou-robot/milou/nodes/deliberator/internal/executive"
	"github.com/milou-robot/milou/nodes/deliberator/internal/ledger"
	"github.com/milou-robot/milou/nodes/deliberator/internal/missions"
	"github.com/milou-robot/milou/nodes/deliberator/internal/travel"
)

const (
	// noticeable is the change of level that calls for a review of the timetable.
	noticeable = 0.01

	// readingLife is how long a reading of the battery is taken as it is.
	readingLife = 10 * time.Second

	// topUp is the level below which an idle robot goes to charge.
	topUp = docks.Full

	// stallAfter is how long the level may fail to rise at the dock.
	stallAfter = 10 * time.Minute

	// Below topUp, a rise by less than trickleShare of what the site expects in that time counts as none.
	trickleShare = 0.1
)

// Executive is what the battery's monitor needs of the executive.
type Executive interface {
	Intention() *executive.Intention
	IdleSince() time.Duration
	Preempt(event string)
	StopDriving()
}

// Monitor holds what the deliberator believes of the battery and the dock. On a site with no reserve, it is
// always ready and never asks for a charge.
type Monitor struct {
	Beliefs   *beliefs.Beliefs
	Events    *events.Board
	Ledger    *ledger.Ledger
	Log       *zap.Logger
	Executive Executive
	Scale     intake.Battery
	Docks     *docks.Queue

	level    float64 // a share of a full charge
	status   uint8   // the latest reading's power supply status
	reported string  // whether the base says that it is docked, as in msgs.SkillsStatus
	read     bool    // a reading has come
	readAt   time.Duration
	reviewed float64 // the level that last called for a review

	driving, standing drain
	charging          gain

	peak    float64       // the level when the robot docked, or at roseAt
	roseAt  time.Duration // when the robot docked, or the level last rose well above peak
	trickle string        // how the dock was last found to give too little, until it gives more
	stalled bool          // the robot is docked, and gains no charge
	worn    float64       // the share of a full charge that the battery does not reach

	trouble  string // why docking or undocking last failed
	failedAt time.Duration

	charge, undock *missions.Mission // the latest missions that dock and undock
}

// Observe takes in a reading of the battery.
func (m *Monitor) Observe(state msgs.BatteryState) {
	b, now, level := m.Beliefs, m.Beliefs.Now(), m.Scale.Share(state)
	if math.IsNaN(level) {
		return
	}

	m.status = state.PowerSupplyStatus
	if !m.read {
		b.Docked = m.onCharger() || b.Docked && !m.offCharger()
		m.level, m.peak, m.reviewed = level, level, -1
		m.readAt, m.roseAt = now, now
	}
	m.learnDrain(m.level-level, now-m.readAt)
	m.level, m.readAt, m.read = level, now, true

	if rise := level - m.peak; rise > 0 && (level >= topUp || rise >= m.leastRise()) {
		m.peak, m.roseAt = level, now
		if m.trickle != "" {
			m.trickle, m.reviewed = "", -1
		}
	}
	if m.Charging() && now-m.roseAt > stallAfter {
		m.levelOff()
	}
	if i := m.Executive.Intention(); i.Uninterruptible() && i.In(executive.Staying) && m.mustLeave(i) {
		m.Executive.Preempt("the battery is draining faster than was planned")
	}
	if math.Abs(level-m.reviewed) >= noticeable {
		m.reviewed = level
		m.Events.Remind("the battery is at " + Percent(level))
	}
}

// leastRise returns what a dock that works adds to the level in stallAfter, at the least.
func (m *Monitor) leastRise() float64 {
	return trickleShare * min(1, stallAfter.Seconds()*perSecond(m.Beliefs.Site.Reserve.Charging))
}

// onCharger and offCharger go by what the base says of its dock, or else by the battery's status.
func (m *Monitor) onCharger() bool {
	return m.reported == msgs.Docked ||
		m.reported == "" && (m.status == msgs.BatteryCharging || m.status == msgs.BatteryFull)
}

func (m *Monitor) offCharger() bool {
	return m.reported == msgs.Undocked || m.reported == "" && m.status == msgs.BatteryDischarging
}

// learnDrain takes in the share of a full charge that was used over a span of time.
func (m *Monitor) learnDrain(used float64, span time.Duration) {
	reserve, i := m.Beliefs.Site.Reserve, m.Executive.Intention()
	switch {
	case m.Charging() && i == nil && m.level < topUp:
		m.charging.learn(-used, span.Seconds()*perSecond(reserve.Charging))
	case m.Beliefs.Docked || m.onCharger():
	case i.In(executive.Driving) || i != nil && i.Drives(m.Beliefs.Site):
		m.driving.learn(used, span.Seconds()*perSecond(reserve.Driving))
	default:
		m.standing.learn(used, span.Seconds()*perSecond(reserve.Standing))
	}
}

// levelOff deals with a level that has stopped rising at the dock. A low level means a bad contact, and a
// high one a worn battery.
func (m *Monitor) levelOff() {
	m.roseAt = m.Beliefs.Now()
	if m.level < topUp {
		m.stalled, m.reviewed = true, -1
		m.trickle = fmt.Sprintf("the battery is not charging at the dock: it gained %s in %s",
			Percent(max(0, m.level-m.peak)), text.Span(stallAfter))
		m.Docks.Fail(m.Docks.Nearest())
		m.Log.Warn(m.trickle + "; docking again")
		m.Events.Post(events.Event{Text: m.trickle})
	} else if worn := 1 - m.peak; worn != m.worn {
		m.worn, m.reviewed = worn, -1
	}
}

// mustLeave reports whether the charge would only just get the robot to its dock, and a
// service has long to go.
func (m *Monitor) mustLeave(i *executive.Intention) bool {
	now := m.Beliefs.Now()
	b := m.Model(0)
	home := m.Beliefs.Travel.Leg(travel.Robot, m.Beliefs.Travel.Number(m.Docks.Nearest()), now.Seconds()).Time +
		b.Docking
	return b.Level-b.Driving*home < b.Reserve+noticeable/2 &&
		b.Standing*(i.Until()-now).Seconds() > noticeable/2
}

// Ready reports whether the level is known, if it needs to be.
func (m *Monitor) Ready() bool { return m.Beliefs.Site.Reserve == nil || m.read }

// Level returns the latest level, as a share of a full charge.
func (m *Monitor) Level() float64 { return m.level }

// Charging reports whether the robot is docked, and gains charge.
func (m *Monitor) Charging() bool { return m.Beliefs.Docked && !m.stalled }

// ToppingUp reports whether the robot is charging, and has some way to go.
func (m *Monitor) ToppingUp() bool { return m.Charging() && m.level < topUp }

// Model returns the battery for the scheduler, as it will be once the robot has stood for a while. It is nil
// if the battery sets no limit.
func (m *Monitor) Model(standFor time.Duration) *schedule.Battery {
	r, i := m.Beliefs.Site.Reserve, m.Executive.Intention()
	if r == nil || !m.read {
		return nil
	}

	b := &schedule.Battery{
		Level: m.level, Reserve: r.Share, Worn: m.worn, Margin: m.Docks.Margin(),
		Driving: m.driving.rate(r.Driving), Standing: m.standing.rate(r.Standing),
		Charging: m.charging.rate(r.Charging), Docking: m.skillTime(m.docking()),
		Undocking: m.skillTime(m.undocking()),
		Docked:    m.Charging() || i.Uninterruptible() && i.Mission.Internal(),
		Waited:    m.Docks.Waited().Seconds(),
	}
	b.Docks = m.docksFor(b.Docked)
	unread := max(0, m.Beliefs.Now()-m.readAt-readingLife) // time with no reading counts as driving
	b.Level -= b.Standing*standFor.Seconds() + b.Driving*unread.Seconds()
	return b
}

// docksFor describes the docks to the scheduler. One that the robot is on comes first. One that it is driving
// to is its own, whatever the others have booked.
func (m *Monitor) docksFor(docked bool) (all []schedule.Dock) {
	places := m.Docks.Usable()
	if docked {
		own := m.Docks.Nearest()
		places = slices.Insert(slices.DeleteFunc(places, func(p msgs.Place) bool { return p == own }), 0, own)
	}
	for _, place := range places {
		dock := m.Docks.Diary.Dock(place)
		if m.Going() && place == m.Docks.Target() {
			dock.Bookings = nil
		}
		all = append(all, dock)
	}
	return all
}

// Gauge returns the battery's state, on a site that has a reserve.
func (m *Monitor) Gauge() docks.Gauge {
	r := m.Beliefs.Site.Reserve
	return docks.Gauge{
		Level: m.level, Reserve: r.Share, Driving: m.driving.rate(r.Driving),
		Standing: m.standing.rate(r.Standing), Charging: m.charging.rate(r.Charging),
	}
}

// Range returns the seconds that the robot could drive, and still reach a dock above its reserve.
func (m *Monitor) Range() float64 {
	if m.Beliefs.Site.Reserve == nil {
		return math.Inf(1)
	}
	return max(0, m.Docks.Slack()) / m.Gauge().Driving
}

// Describe fills in what the team is told of the battery and the docks.
func (m *Monitor) Describe(berth *msgs.Berth) {
	berth.Docks = m.Docks.All
	if m.read {
		m.Docks.Describe(berth, m.Going())
	}
}

// Fault says why the battery cannot be looked after, if it cannot.
func (m *Monitor) Fault() string {
	i := m.Executive.Intention()
	switchedOff := i != nil && len(i.Task().Without) > 0 // the step may do without the battery's skill
	switch {
	case m.Beliefs.Site.Reserve != nil && (!m.read || m.Beliefs.Now()-m.readAt > readingLife && !switchedOff):
		return "the site asks for a battery reserve, and no percentage is coming on battery_state"
	case m.trouble != "":
		return "the robot cannot use its dock: " + m.trouble
	default:
		return m.trickle
	}
}

// Percent writes a share of a full charge for a reason.
func Percent(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }
