package deliberator

import (
	"fmt"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/planning/meta"
	"github.com/milou-robot/milou/internal/planning/schedule"
	"github.com/milou-robot/milou/msgs"
)

// A roomy timetable leaves roomyUnits before each visit, of a second at least.
const roomyUnits = 3

// metalevel is the state of meta-level control.
type metalevel struct {
	controller *meta.Controller
	watcher    meta.Watcher
	forecast   forecast
	tally      meta.Tally

	debt  time.Duration // of thinking, for which the robot has yet to stand still
	roomy bool
	plain bool // simple scheduling has been chosen for the next review

	// Since the last detailed scheduling:
	slip     float64 // s by which steps have taken longer than was expected
	upset    bool    // a mission has lost its place, or a step has failed
	deferred bool    // news has been passed over

	missedBy *intention // the last that an audit would have changed
}

// Tally says what control has cost and done so far.
func (d *Node) Tally() meta.Tally { return d.meta.tally }

// consult puts a question to the controller, about a mission or about none.
func (d *Node) consult(q meta.Question, about subject) meta.Action {
	work := d.world.Work // features are paid for as a whole
	state := meta.Observe(q, func(f meta.Feature) meta.Level { return d.feature(f, about) })
	action, by := d.meta.controller.Decide(state)

	choice := msgs.Control{
		Header: msgs.Header{Stamp: d.port.Now()}, Question: q.String(), State: state.String(),
		Action: string(action), Strategy: string(by),
	}
	if d.world.Work = work; about.mission != nil {
		choice.Mission = about.mission.name
	}
	d.tellChoice(choice)

	if state.Levels[meta.Room] != meta.Unknown {
		d.pay(meta.ComplexCost)
	}
	return action
}

// trigger is consult for the first question that an event raises. Choosing has its cost,
// for all but the strategy that never chooses.
func (d *Node) trigger(q meta.Question, about subject) meta.Action {
	action := d.consult(q, about)
	if d.Control.Strategy != meta.Deterministic {
		d.pay(meta.ChoiceCost)
	}
	return action
}

func (d *Node) pay(units int) {
	cost := time.Duration(units) * d.Control.Unit
	d.meta.debt, d.meta.tally.Spent = d.meta.debt+cost, d.meta.tally.Spent+cost.Seconds()
	d.world.Now += cost.Seconds()
	d.stale = d.stale || cost > 0
}

// repay counts a cycle in which the robot does no work as thinking.
func (d *Node) repay() {
	i := d.intention
	blocked := d.status.State == msgs.StateBlocked
	if i == nil || i.phase == poised || i.phase == early || i.phase == driving && blocked {
		d.meta.debt = max(0, d.meta.debt-msgs.Cycle)
	}
}

// pause returns the seconds that the timetable leaves before each visit.
func (d *Node) pause() float64 {
	if d.meta.roomy {
		return brief.time + roomyUnits*max(1, d.Control.Unit.Seconds())
	}
	return brief.time
}

// detailedCost returns that of scheduling all that is pending, in units.
func (d *Node) detailedCost() int {
	const enough = 10 // steps, beyond which the cost is the same

	steps := 0
	for i := 0; i < len(d.jobs) && steps < enough && d.Control.Unit > 0; i++ {
		m := missionOf(d.jobs[i])
		for _, node := range m.tree.Remaining(m.state) {
			if m.tree.IsStep(node) && m.dealFor(node) == nil {
				steps++
			}
		}
	}
	return meta.DetailedCost(steps)
}

// detailedSeconds returns the same in seconds.
func (d *Node) detailedSeconds() float64 { return float64(d.detailedCost()) * d.Control.Unit.Seconds() }

// receive decides what becomes of a new mission, which the scheduler knows of, and how much
// thought it gets.
func (d *Node) receive(m *mission) {
	text := "new mission " + m.name
	about := d.weigh(m)
	action := d.trigger(meta.Arrival, about)
	d.meta.forecast.note(d.clock.now(), about)
	d.meta.tally.Arrivals++

	switch {
	case action == meta.Drop:
		d.pay(meta.PutAsideCost)
		d.meta.tally.Dropped++
		d.end(m, msgs.MissionFailed, fmt.Sprintf("meta-level control (%s) dropped it as not worth scheduling",
			d.meta.controller.Strategy))
	case action == meta.Delay:
		d.pay(meta.PutAsideCost)
		d.meta.tally.Delayed++
		m.aside = true
		d.remind(text)
	case !d.heeds(newsArrival):
		d.slipIn(m)
		d.passOver(text)
	case d.inDetail(about):
		d.offer(m)
		d.events.post(event{text: text, worth: m.job.Worth, news: newsArrival})
	default:
		d.slipIn(m)
		d.notice(m, text)
	}
}

// inDetail chooses the effort of scheduling. The simple way is paid for here, and the
// detailed one when its review begins.
func (d *Node) inDetail(about subject) bool {
	action := d.consult(meta.Effort, about)
	if action == meta.Simple {
		d.pay(meta.SimpleCost)
		d.meta.plain = true
		return false
	}
	d.meta.roomy = action == meta.Roomy
	return true
}

// slipIn is simple scheduling. It puts a mission where there is room, after the step in hand.
func (d *Node) slipIn(m *mission) {
	if d.world.Held != nil {
		d.tour.Hold()
	}
	if m.aside = false; !d.tour.Add(&m.job) && len(d.tour.Stops()) == 0 {
		d.tour.Admit(&m.job)
	}
	d.tour.Unhold()
}

// deliberates decides whether a review that is about to begin schedules in detail, and pays for that.
// If not, the robot follows the timetable as it stands.
func (d *Node) deliberates(pending events) bool {
	c := &d.meta
	detailed, decided := pending.news() != "" || c.deferred && !d.occupied(), c.plain
	if c.plain = false; len(d.jobs) == 0 { // there is no timetable to have drifted from
		c.slip, c.upset = 0, false
	}

	if !detailed && d.deviation() != meta.Unknown && d.heeds(newsDrift) {
		detailed, decided = d.trigger(meta.Drift, subject{}) == meta.Reschedule, true
		if c.slip, c.upset = 0, false; detailed {
			c.tally.Rescheduled++
			pending[0].news = newsDrift
		}
	}
	if !detailed && (decided || d.Control.Unit > 0) {
		detailed = d.fillIdleTime()
	}

	if !detailed {
		// Thinking that costs nothing is always thorough, unless that has just been decided against.
		return d.Control.Unit == 0 && !decided && (!d.occupied() || d.Control.Commitment != meta.Bold)
	}
	d.pay(d.detailedCost())
	return true
}

// fillIdleTime turns to the missions that wait for a place, if there is nothing else to do. It
// reports whether to do so in detail.
func (d *Node) fillIdleTime() (detailed bool) {
	if d.intention != nil || len(d.tour.Stops()) > 0 {
		return false
	}
	waiting := slices.DeleteFunc(d.tour.Outsiders(d.jobs), func(j *schedule.Job) bool {
		return d.world.Alone(j) == nil
	})
	if len(waiting) == 0 {
		return false
	}

	if d.inDetail(d.weigh(missionOf(waiting[0]))) {
		return true
	}
	d.meta.plain = false
	for _, job := range waiting[:min(len(waiting), crowd)] {
		d.slipIn(missionOf(job))
	}
	return false
}
