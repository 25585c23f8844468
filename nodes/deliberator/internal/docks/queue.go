package docks

import (
	"slices"
	"time"

	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/beliefs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/berths"
	"github.com/milou-robot/milou/nodes/deliberator/internal/clock"
)

const (
	// lowForTopUp is the level below which an idle robot asks a charged one to make room. It is well under
	// Full, so that two idle robots do not swap all the time.
	lowForTopUp = 0.6

	// The margin is what marginTime of driving and of standing use, from minMargin to maxMargin.
	marginTime           = 60 // s
	minMargin, maxMargin = 0.05, 0.15

	// loyalty is how long a robot waits for the dock in its timetable alone, before it takes any.
	loyalty = 2 * time.Minute

	// A robot that has left its dock keeps off the docks for courtesy. If it has left for a robot that cannot
	// be heard, it keeps off until that robot has had time to try again.
	courtesy, blindCourtesy = 20 * time.Second, 2*RetryPause + 30*time.Second
)

// Gauge is the state of the battery, in shares of a full charge and shares in each second.
type Gauge struct{ Level, Reserve, Driving, Standing, Charging float64 }

// Queue takes turns at the docks.
type Queue struct {
	Set
	Diary Diary

	berths *berths.Register
	gauge  func() Gauge

	// While the robot waits for a dock: why, since when, and the dock that its timetable names, if any.
	waiting bool
	forWork bool
	since   time.Duration
	planned msgs.Place
	asked   bool // Request has been called since Settle was

	target msgs.Place // the dock that the robot was last sent to
	rank   float64    // of the claim to it

	awayAt       time.Duration // when the robot was last seen off its dock
	clearBy      time.Duration // when a robot that makes room should be clear of its dock
	keepOffUntil time.Duration
	blindTurns   int // how often it has left for a robot that cannot be heard
}

// NewQueue returns the queue of a robot whose battery a function reads.
func NewQueue(b *beliefs.Beliefs, register *berths.Register, gauge func() Gauge) *Queue {
	return &Queue{
		Set: NewSet(b), Diary: Diary{berths: register}, berths: register, gauge: gauge, awayAt: b.Now(),
	}
}

// Margin returns the charge to keep above the reserve, for a robot that may have to wait or to drive on.
func (q *Queue) Margin() float64 {
	if shared, _ := q.berths.Shares(q.All...); !shared && len(q.All) == 1 {
		return 0
	}
	return q.gauge().margin()
}

func (g Gauge) margin() float64 {
	return min(max(minMargin, marginTime*(g.Driving+g.Standing)), maxMargin)
}

// Slack returns the charge that would be left above the reserve at the nearest dock.
func (q *Queue) Slack() float64 {
	g := q.gauge()
	if q.beliefs.Docked {
		return g.Level - g.Reserve
	}
	return g.Level - g.Reserve - g.Driving*q.Driving(q.Nearest())
}

// self returns this robot as the others see it.
func (q *Queue) self() contender {
	g := q.gauge()
	own := &msgs.Berth{Level: g.Level, Slack: q.Slack(), Margin: g.margin(), Waited: q.Waited().Seconds()}
	_, unheard := q.berths.Shares(q.All...)
	switch {
	case own.Slack < pressedShare*own.Margin:
		own.Need = Pressed
	case q.beliefs.Docked && q.Diary.charging() || !q.beliefs.Docked && q.forWork:
		own.Need = Work
	case own.Level < lowForTopUp || unheard && own.Slack < ampleShare*own.Margin:
		own.Need = TopUp
	}
	return contender{q.berths.Robot, own}
}

// Waiting reports whether the robot is waiting for a dock.
func (q *Queue) Waiting() bool { return q.waiting }

// Waited returns for how long the robot has been waiting for a dock.
func (q *Queue) Waited() time.Duration {
	if !q.waiting {
		return 0
	}
	return q.beliefs.Now() - q.since
}

// Target returns the dock that the robot was last sent to.
func (q *Queue) Target() msgs.Place { return q.target }

// Request claims a dock. If it is not the robot's turn, the robot waits, and why says what for. Planned is
// the dock that the timetable names, or the zero place.
func (q *Queue) Request(planned msgs.Place, forWork bool) (dock msgs.Place, why string) {
	if !q.waiting {
		q.since = q.beliefs.Now()
	}
	q.waiting, q.asked, q.planned, q.forWork = true, true, planned, forWork
	if dock, why = q.Offer(); why == "" {
		q.waiting, q.target, q.rank = false, dock, q.Slack()
	}
	return dock, why
}

// Settle ends the wait unless Request has renewed it. It is called after each choice of a step.
func (q *Queue) Settle() { q.waiting, q.asked = q.waiting && q.asked, false }

// Offer returns the dock that a waiting robot may take now, or says why there is none.
func (q *Queue) Offer() (_ msgs.Place, why string) {
	self := q.self()
	why = "it leaves the docks to the other robots"
	for i, dock := range q.wanted(self) {
		obstacle := q.obstacle(self, dock)
		if obstacle == "" {
			return dock, ""
		}
		if i == 0 {
			why = obstacle
		}
	}
	return msgs.Place{}, why
}

// obstacle says who keeps the robot from a dock, if anyone does.
func (q *Queue) obstacle(self contender, dock msgs.Place) string {
	if m := q.berths.Holder(dock); m != nil {
		return "it waits for dock " + dock.Name + ", which " + m.Name + " has"
	}
	for m := range q.berths.Mates {
		if q.berths.Among(m, m.Wanted, dock) && (contender{m.Name, &m.Berth}).before(self) {
			return "it waits for dock " + dock.Name + ", where " + m.Name + " comes first"
		}
	}
	return ""
}

// wanted returns the docks that a waiting robot would take, best first.
func (q *Queue) wanted(self contender) []msgs.Place {
	_, unheard := q.berths.Shares(q.All...)
	if self.Need < Pressed && q.beliefs.Now() < q.keepOffUntil || self.Need == None && unheard {
		return nil
	}

	docks := q.Usable()
	docks = narrow(docks, func(dock msgs.Place) bool { return !q.underFixed(dock) })
	docks = slices.DeleteFunc(docks, func(dock msgs.Place) bool { return !q.affords(dock) })
	if len(docks) == 0 {
		return []msgs.Place{q.Nearest()}
	}
	if self.Need < Pressed && q.Waited() < loyalty && slices.Contains(docks, q.planned) {
		return []msgs.Place{q.planned}
	}
	return docks
}

// underFixed reports whether a dock is held by a robot that will not move.
func (q *Queue) underFixed(dock msgs.Place) bool {
	m := q.berths.Holder(dock)
	return m != nil && m.Fixed
}

// affords reports whether the robot has the charge to drive to a dock. It uses its reserve for another than
// the nearest only once that has failed several times, or is under a robot that will not move.
func (q *Queue) affords(dock msgs.Place) bool {
	const patience = 3 // tries

	g, nearest := q.gauge(), q.Nearest()
	least := g.Reserve
	if q.Failures(nearest) >= patience || q.underFixed(nearest) || q.shutOff(nearest) {
		least = 0
	}
	return dock == nearest || g.Level-g.Driving*q.Driving(dock) >= least
}

// HasOther reports whether the robot could go to another dock than some one.
func (q *Queue) HasOther(than msgs.Place) bool {
	return slices.ContainsFunc(q.Sound(), func(dock msgs.Place) bool { return dock != than && q.affords(dock) })
}

// narrow returns the docks that pass a test, or all if none does.
func narrow(docks []msgs.Place, test func(msgs.Place) bool) []msgs.Place {
	if !slices.ContainsFunc(docks, test) {
		return docks
	}
	return slices.DeleteFunc(docks, func(dock msgs.Place) bool { return !test(dock) })
}

// TurnBack says why a robot that is on its way to a dock is to leave that to another, if it is.
func (q *Queue) TurnBack() (why string) {
	if m := q.berths.Rival(q.target, q.rank); m != nil {
		return m.Name + " has taken dock " + q.target.Name
	}
	if m := q.successor(q.target); m != nil {
		return m.Name + " needs dock " + q.target.Name + " more"
	}
	return ""
}

// MakeRoom says why the robot is to leave its dock, if it is. The robot then keeps off the docks for a while.
// It is called several times a second.
func (q *Queue) MakeRoom() (why string) {
	now := q.beliefs.Now()
	if !q.beliefs.Docked {
		q.awayAt = now
		return ""
	}

	dock, self, keepOff := q.Nearest(), q.self(), courtesy
	spare := self.Slack > spareShare*self.Margin
	_, unheard := q.berths.Shares(dock)
	if !unheard {
		q.blindTurns = 0
	}
	turnOver := now-q.awayAt > q.blindTurn()
	if m := q.successor(dock); m != nil {
		why = m.Name + " needs dock " + dock.Name
	} else if m := q.berths.Awaiting(); m != nil && spare {
		why = m.Name + " has to get by"
	} else if unheard && spare && (turnOver || self.Level >= Full && self.Need < Work) {
		why, keepOff = "a robot that cannot be heard may need dock "+dock.Name, blindCourtesy
		if now >= q.keepOffUntil {
			q.blindTurns++
		}
	}
	if why != "" {
		q.clearBy, q.keepOffUntil = now+courtesy, now+keepOff
	}
	return why
}

// blindTurn returns how long the robot keeps a dock that a robot which cannot be heard may be waiting for.
// The first turn takes half the margin from a robot that stands. Later turns grow, until they take half its
// reserve, since the robot has had turns of its own or is gone.
func (q *Queue) blindTurn() time.Duration {
	g := q.gauge()
	loss := min(float64(1+q.blindTurns)*g.margin(), max(g.margin(), g.Reserve)) / 2
	return clock.Duration(loss / g.Standing)
}

// Clearing reports whether the robot has only just given up its dock, and until when it has to get clear.
func (q *Queue) Clearing() (until time.Duration, clearing bool) {
	return q.clearBy, q.beliefs.Now() < q.clearBy && !q.beliefs.Docked
}

// successor returns the waiting robot to which this one is to give up a dock, or nil.
func (q *Queue) successor(dock msgs.Place) *berths.Mate {
	self := q.self()
	for m := range q.berths.Mates {
		if q.berths.Among(m, m.Wanted, dock) && self.yieldsTo(contender{m.Name, &m.Berth}) &&
			!q.servedElsewhere(m, dock, self) {
			return m
		}
	}
	return nil
}

// servedElsewhere reports whether a waiting robot has a free dock, or one whose holder should leave first.
func (q *Queue) servedElsewhere(waiter *berths.Mate, own msgs.Place, self contender) bool {
	return slices.ContainsFunc(waiter.Wanted, func(dock msgs.Place) bool {
		m := q.berths.Holder(dock)
		if m == nil {
			return !q.berths.Clash(waiter, dock, own)
		}
		holder := contender{m.Name, &m.Berth}
		return holder.yieldsTo(contender{waiter.Name, &waiter.Berth}) && holder.leavesBefore(self)
	})
}

// Describe fills in what the team is told of this robot's docks. Going is set while it drives to one, or
// docks.
func (q *Queue) Describe(berth *msgs.Berth, going bool) {
	b, self := q.beliefs, q.self()
	berth.Docks, berth.Need, berth.Waited = q.All, self.Need, self.Waited
	berth.Level, berth.Slack, berth.Margin = self.Level, self.Slack, self.Margin

	stay := msgs.Booking{Takes: max(0, ampleShare*self.Margin-self.Slack) / q.gauge().Charging}
	switch {
	case b.Docked:
		stay.Dock = q.Nearest()
	case b.Halted():
		return
	case going:
		stay.Dock, stay.Takes = q.target, stay.Takes+q.Driving(q.target)
	case q.waiting && self.Need > None:
		berth.Wanted = q.wanted(self)
	}
	if stay.Dock.Name != "" {
		berth.Claims, berth.Place, berth.There, berth.Rank = true, stay.Dock, b.Docked, q.rank
	}
	berth.Bookings = q.Diary.bookings(stay)
}
