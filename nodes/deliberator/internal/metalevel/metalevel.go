// Package metalevel is meta-level control, after Raja and Lesser: it decides how much to think. It grades the
// features of the deliberator's state, puts questions to a strategy from package meta, and counts what
// thinking costs. It only decides; its callers do the scheduling.
package metalevel

import (
	"time"

	"github.com/milou-robot/milou/internal/planning/meta"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/clock"
	"github.com/milou-robot/milou/nodes/deliberator/internal/events"
	"github.com/milou-robot/milou/nodes/deliberator/internal/missions"
)

// roomyUnits is the slack that a roomy timetable leaves before each visit, in units of at least a second.
const roomyUnits = 3

// Timetable is what meta-level control needs of the agenda.
type Timetable interface {
	// Load returns the seconds until the timetable ends.
	Load() float64

	// Slack returns how many seconds later the robot could set off, with every mission still on time.
	Slack() float64

	// Alone returns what a mission would earn by itself, the seconds of work that this takes, and whether it
	// would be on time.
	Alone(m *missions.Mission) (value, seconds float64, onTime bool)

	// HasRoomFor reports whether a mission fits in without displacing another.
	HasRoomFor(m *missions.Mission) bool

	// WaitingWorth returns the worth of the missions that have no place, and could still be on time.
	WaitingWorth() float64

	// PendingSteps counts the steps left in all missions. It may stop once it has counted enough.
	PendingSteps(enough int) int

	// Empty reports whether the scheduler has no mission, with a place or without.
	Empty() bool

	// Postpone has the robot be free so much later.
	Postpone(by time.Duration)
}

// Executive is what meta-level control needs to know of the intention.
type Executive interface {
	// Occupied reports whether the robot is at a step of a user's mission.
	Occupied() bool

	// InterruptibleFor returns the seconds that are left of a step which could be left, if they are known.
	InterruptibleFor() (seconds float64, known bool)
}

// Deps is what a Controller works with.
type Deps struct {
	Clock     *clock.Clock
	Events    *events.Board
	Timetable Timetable
	Executive Executive
	Publish   func(msgs.Control)

	Settings meta.Settings
	Seed     uint64 // of a strategy's random choices

	// Audit has news that is passed over posted all the same, marked for an audit.
	Audit bool
}

// Controller is the state of meta-level control.
type Controller struct {
	Deps
	strategy *meta.Controller
	watcher  meta.Watcher
	arrivals arrivals
	tally    meta.Tally

	debt   time.Duration // thinking for which the robot has yet to stand still
	roomy  bool          // the timetable is to leave extra slack
	simple bool          // simple scheduling has been chosen for the next review

	slip     float64 // s by which steps have overrun their estimates since the last detailed review
	upset    bool    // a mission has lost its place or a step has failed since the last detailed review
	deferred bool    // news has been passed over since the last detailed review
}

// Init prepares a controller.
func (c *Controller) Init(deps Deps) {
	*c = Controller{Deps: deps, strategy: meta.NewController(deps.Settings, deps.Seed)}
	c.watcher.Commitment = deps.Settings.Commitment
}

// Tally says what control has cost and done so far.
func (c *Controller) Tally() meta.Tally { return c.tally }

// Strategy names the strategy that answers the questions.
func (c *Controller) Strategy() meta.Strategy { return c.strategy.Strategy }

// Ask puts the first question that an event raises, and pays for choosing. The deterministic strategy never
// chooses, and so does not pay.
func (c *Controller) Ask(q meta.Question, about Subject) meta.Action {
	action := c.consult(q, about)
	if c.Settings.Strategy != meta.Deterministic {
		c.Pay(meta.ChoiceCost)
	}
	return action
}

// consult has the strategy answer a question, and publishes the answer.
func (c *Controller) consult(q meta.Question, about Subject) meta.Action {
	state := meta.Observe(q, func(f meta.Feature) meta.Level { return c.feature(f, about) })
	action, by := c.strategy.Decide(state)

	choice := msgs.Control{
		Header: c.Clock.Header(), Question: q.String(), State: state.String(),
		Action: string(action), Strategy: string(by),
	}
	if about.Mission != nil {
		choice.Mission = about.Mission.Name
	}
	c.Publish(choice)

	if state.Levels[meta.Room] != meta.Unknown {
		c.Pay(meta.ComplexCost)
	}
	return action
}

// Pay charges some of the paper's units of time. That costs nothing unless the scenario sets control.unit.
func (c *Controller) Pay(units int) {
	if cost := time.Duration(units) * c.Settings.Unit; cost > 0 {
		c.debt += cost
		c.tally.Spent += cost.Seconds()
		c.Timetable.Postpone(cost)
	}
}

// Debt returns how long the robot has yet to stand still for its thinking.
func (c *Controller) Debt() time.Duration { return c.debt }

// Repay counts a cycle in which the robot does no work as thinking.
func (c *Controller) Repay() { c.debt = max(0, c.debt-msgs.Cycle) }

// ExtraSlack returns the seconds that the timetable is to leave before each visit, beyond a review's time.
func (c *Controller) ExtraSlack() float64 {
	if c.roomy {
		return roomyUnits * max(1, c.Settings.Unit.Seconds())
	}
	return 0
}

// MayOptimise reports whether spare cycles may go to improving the timetable.
func (c *Controller) MayOptimise() bool { return c.Settings.Unit == 0 && !c.deferred }

// detailedCost returns the units that it costs to schedule all pending missions in detail.
func (c *Controller) detailedCost() int {
	const enough = 10 // steps; any more cost the same

	if c.Settings.Unit == 0 {
		return 0
	}
	return meta.DetailedCost(c.Timetable.PendingSteps(enough))
}

func (c *Controller) detailedSeconds() float64 {
	return float64(c.detailedCost()) * c.Settings.Unit.Seconds()
}
