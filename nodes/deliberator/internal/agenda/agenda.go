// Package agenda keeps the timetable: one feasible order of all that the robot is to do. It translates
// missions into jobs for package schedule, admits new ones, asks the navigator for travel times, and
// carries out the reviews that events call for. All its work is resumable, and counted against a
// budget for each cycle.
//
// The agenda does not change the intention, except by giving up a step that the map has no way to.
package agenda

import (
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/planning/schedule"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/battery"
	"github.com/milou-robot/milou/nodes/deliberator/internal/beliefs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/clock"
	"github.com/milou-robot/milou/nodes/deliberator/internal/events"
	"github.com/milou-robot/milou/nodes/deliberator/internal/executive"
	"github.com/milou-robot/milou/nodes/deliberator/internal/metalevel"
	"github.com/milou-robot/milou/nodes/deliberator/internal/missions"
	"github.com/milou-robot/milou/nodes/deliberator/internal/travel"
)

const (
	// cycleBudget is the steps of scheduling in one cycle: a few milliseconds' worth.
	cycleBudget = 500_000

	// expandedSteps is how many steps at the start of the timetable are planned in full. Beyond them, an
	// objective is scheduled in outline until it draws near.
	expandedSteps = 32

	// spareNumbers is how many numbers of places may pile up, beyond twice as many as are needed.
	spareNumbers = 4096

	// waitLoyalty is how many seconds of cost another timetable must save for a wait to be left.
	waitLoyalty = 600
)

// Deps is what an Agenda works with.
type Deps struct {
	Beliefs   *beliefs.Beliefs
	Events    *events.Board
	Missions  *missions.Store
	Source    missions.Source
	Reporter  missions.Reporter
	Meta      *metalevel.Controller
	Executive *executive.Executive
	Battery   *battery.Monitor

	// Estimate calls the navigator's service of that name.
	Estimate func(msgs.EstimateRequest, func(msgs.EstimateResponse))

	// AnswerOffer places a new mission that is help for another robot, or refuses it.
	AnswerOffer func(*missions.Mission)

	// Baseline replaces Milou's own scheduling, unless it is nil.
	Baseline Baseline
}

// Agenda holds the timetable.
type Agenda struct {
	Deps
	Estimates  Estimator
	Forecasts  Forecaster
	Conditions Conditions

	world   schedule.World
	tour    *schedule.Tour
	jobs    []*schedule.Job // the missions that have something to do, with a place or without
	stale   bool            // something has changed since the last Refresh
	timedAt time.Duration   // the time of the last Refresh
	quota   int             // the value of world.Work at which this cycle's thinking stops

	arrivals  []*missions.Mission // new missions that wait to be admitted
	pricing   pricing
	coming    coming
	refuge    refuge
	strategy  strategy
	optimiser optimiser
	review    *Review // nil unless one is under way
	rotation  int     // moves on with each detailed review, so that each mission with no place gets a turn
}

// Init prepares an empty agenda.
func (a *Agenda) Init(deps Deps) {
	*a = Agenda{Deps: deps, quota: cycleBudget, stale: true}
	a.Estimates.a, a.Forecasts.a, a.Conditions.a, a.optimiser.a, a.coming.a = a, a, a, a, a
	a.world = schedule.World{Start: travel.Robot, Travel: deps.Beliefs.Travel.Leg}
	a.tour = schedule.New(&a.world)

	a.strategy = amsia{a}
	if deps.Baseline != nil {
		a.strategy = plugIn{a, deps.Baseline}
	}
}

// RenewBudget allows one cycle's thinking from now on.
func (a *Agenda) RenewBudget() { a.quota = a.world.Work + cycleBudget }

// budget returns the steps of thinking that are left in this cycle.
func (a *Agenda) budget() int { return a.quota - a.world.Work }

// Invalidate marks the timetable as stale. It ends any search, and keeps the best that this has found. The
// store of missions calls it before every change to a mission or to the intention.
func (a *Agenda) Invalidate() {
	a.review.interrupt(a.optimiser.stop())
	a.stale = true
}

// Refresh brings the timetable up to date, and makes it feasible again.
func (a *Agenda) Refresh() {
	a.Invalidate()
	a.renumber()
	a.situate()

	a.Missions.Prune()
	a.refuge.follow(a.Executive.Intention(), a.Missions)
	a.tour.Remove(func(j *schedule.Job) bool { return missions.Of(j).Ended() || missions.Of(j).Restarted() })
	a.pricing.noteTop(a.Missions.All())

	var extended []*missions.Mission
	a.jobs = a.jobs[:0]
	for _, m := range a.Missions.All() {
		a.noteBlocked(m)
		if m.Admitted && a.refreshJob(m) {
			extended = append(extended, m)
		}
	}
	a.coming.refresh()
	a.world.Weigh(a.jobs)
	a.world.Work += 4 * len(a.Missions.All())

	for _, job := range a.tour.Mend() {
		missions.Of(job).Recheck = true
		a.Meta.Upset()
	}
	for _, m := range extended {
		if !a.tour.Admit(&m.Job) {
			a.Meta.Upset()
		}
	}
	for _, job := range a.jobs {
		if job.Required && !a.tour.Has(job) {
			a.tour.Insist(job)
		}
	}
	a.coming.bookAhead()
	a.stale, a.timedAt = false, a.Beliefs.Now()
}

// RefreshIfStale calls Refresh if anything has changed since it was last called.
func (a *Agenda) RefreshIfStale() {
	if a.stale {
		a.Refresh()
	}
}

// refreshJob brings a mission's job up to date, and lists it if it has anything to do. It reports whether the
// job has lost its place only because its new plan has steps that the old one had not.
func (a *Agenda) refreshJob(m *missions.Mission) (extended bool) {
	a.pricing.price(m)
	if a.Missions.Undecided(m) {
		a.suspend(m, missions.Forecast{Finish: a.Beliefs.Now().Seconds(), Rough: true})
		return false
	}
	wasHeld := m.Held != ""
	if a.hold(m) {
		return false
	}

	keepsPlace := wasHeld || m.Replanned || !m.Tree.Plain && m.PlanStale() && (m.Dormant || a.tour.Has(&m.Job))
	m.Replanned = false
	a.revise(m)
	if m.Dormant {
		return false
	}
	a.jobs = append(a.jobs, &m.Job)
	return keepsPlace && !a.tour.Has(&m.Job)
}

// hold suspends a mission that may not be worked on for now, and reports whether it has.
func (a *Agenda) hold(m *missions.Mission) (held bool) {
	a.Conditions.judge(m)
	changed := a.Missions.UpdateHold(m)
	held = m.Held != "" && !a.Executive.Intention().Binds(m)
	switch {
	case held && m.Forecast.Unscheduled != m.Held:
		a.Missions.Invalidate(m)
		a.suspend(m, missions.Forecast{Unscheduled: m.Held})
		a.Forecasts.untold = append(a.Forecasts.untold, m)
	case held:
		a.suspend(m, m.Forecast)
	case changed:
		m.Forecast = missions.Forecast{Finish: a.world.Now, Rough: true}
	}
	return held
}

// noteBlocked tells the cost model for how long each of a mission's places has been unreachable.
func (a *Agenda) noteBlocked(m *missions.Mission) {
	table := a.Beliefs.Travel
	for node, attempt := range m.Attempts() {
		if place, matters := m.Step(node).Place(); matters && !m.State.Over(node) {
			table.SetBlockedFor(table.Number(place), attempt.BlockedFor(a.Beliefs.Worked()))
		}
	}
}

// situate tells the scheduler when and where the robot is next free, and with what charge.
func (a *Agenda) situate() {
	b, w, i, now := a.Beliefs, &a.world, a.Executive.Intention(), a.Beliefs.Now()
	w.ClearLegCache()
	b.Travel.Locate(b.Status.Floor, b.Position(), b.At())

	free := now
	switch {
	case i.Uninterruptible():
		free = max(now, i.Until())
	case a.Executive.Tracking():
		b.Travel.ObserveStatus(b.Travel.Number(i.Goal()), b.Status)
	default:
		a.Executive.CountService()
	}
	free += a.Meta.Debt()
	w.Now, w.VarianceRate, w.Pause = clock.Seconds(free), b.Travel.Variance(), a.pause()
	w.Battery = a.Battery.Model(free - now)
	w.Capacity, w.Aboard = b.Capacity, a.Missions.RoomInUse()

	w.Held = nil
	if a.Executive.Occupied() && !i.Uninterruptible() {
		w.Held, w.HeldStep, w.SwitchPenalty = &i.Mission.Job, i.Node, SameSeconds
		if i.In(executive.Staying) {
			w.SwitchPenalty = waitLoyalty
		}
	}
}

// pause returns the seconds that the timetable leaves for thinking before each visit.
func (a *Agenda) pause() float64 { return brief.time + a.Meta.ExtraSlack() }

// revise gives the scheduler a mission's plan, if that has changed.
func (a *Agenda) revise(m *missions.Mission) {
	if !m.PlanStale() {
		return
	}

	plan := a.translator(m).plan(0, false)
	a.world.Work += 30 * len(m.State)
	m.Job.Required, m.Job.Aboard = a.Missions.Loaded(m), m.Room()
	m.Job.SetDue(clock.Seconds(m.Due))
	m.Dormant = plan == nil

	switch {
	case m.Dormant: // other robots have committed to all that is left
		var forecast missions.Forecast
		for _, part := range m.Parts {
			forecast.Finish = max(forecast.Finish, part.Promised)
		}
		a.suspend(m, forecast)
		a.Forecasts.untold = append(a.Forecasts.untold, m)
	case m.Restarted():
		m.Job.SetPlan(plan)
	default:
		a.tour.Revise(&m.Job, plan)
	}
	m.PlanRevised()
}

// suspend takes a mission out of the timetable, since it has nothing for the robot to do.
func (a *Agenda) suspend(m *missions.Mission, forecast missions.Forecast) {
	a.remove(m)
	m.Dormant, m.Forecast = true, forecast
}

func (a *Agenda) remove(m *missions.Mission) {
	a.tour.Remove(func(j *schedule.Job) bool { return j == &m.Job })
}

// expandNear plans the start of the timetable in full.
func (a *Agenda) expandNear() {
	quota, stops := expandedSteps, a.tour.Stops()
	for i := 0; i < len(stops) && quota > 0; i++ {
		m := missions.Of(stops[i].Job())
		quota = m.Expand(stops[i].Steps, quota)
		a.stale = a.stale || m.PlanStale()
	}
}

// renumber forgets the places of missions that are long over, at a moment when nothing holds their numbers.
func (a *Agenda) renumber() {
	b := a.Beliefs
	if b.Travel.Size() <= 2*a.Missions.Nodes()+len(b.Site.Places)+spareNumbers ||
		a.Executive.Intention() != nil || a.review != nil || len(a.Estimates.waiting) > 0 {
		return
	}
	b.Travel.Forget()
	b.SetAt(travel.Robot)
	a.ReviseAll()
}

// ReviseAll has every mission's plan made afresh, because something that they all rest on has changed.
func (a *Agenda) ReviseAll() {
	for _, m := range a.Missions.All() {
		a.Missions.Invalidate(m)
		m.VoidStandIns()
	}
}

// BeforeStatus takes in what is new in a status, before the beliefs do.
func (a *Agenda) BeforeStatus(status *msgs.NavigatorStatus) {
	if r := a.review; r != nil && !r.request.answered && a.Beliefs.Silent() {
		a.Estimates.ask(r.request) // the request may have been lost with the navigator
	}
	for _, o := range status.Opportunities {
		if len(a.jobs) > 0 && !slices.Contains(a.Beliefs.Status.Opportunities, o) {
			a.onOpportunity(o)
		}
	}
}

// onOpportunity calls for a review because a way has opened. A decision is published only if the
// intention changes.
func (a *Agenda) onOpportunity(o msgs.Opportunity) {
	a.Beliefs.Travel.Reopen(o.What)
	a.Meta.Hear(events.Event{Text: o.Text, Routine: true, News: events.Opportunity})
	for _, job := range a.jobs {
		m := missions.Of(job)
		m.Recheck = m.Recheck || !a.tour.Has(job)
		for _, attempt := range m.Attempts() {
			attempt.Left = false // there is now a reason to go back
		}
	}
}
