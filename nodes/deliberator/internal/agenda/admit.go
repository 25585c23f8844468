package agenda

import (
	"fmt"

	"github.com/milou-robot/milou/internal/planning/schedule"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/events"
	"github.com/milou-robot/milou/nodes/deliberator/internal/metalevel"
	"github.com/milou-robot/milou/nodes/deliberator/internal/missions"
)

// crowd is how many new missions may wait to be admitted before each is simply put at the end.
const crowd = 64

// Enqueue has a new or resumed mission wait to be admitted.
func (a *Agenda) Enqueue(m *missions.Mission) { a.arrivals = append(a.arrivals, m) }

// AdmitArrivals gives each new mission a place or the reason why it has none, as far as this
// cycle's budget goes.
func (a *Agenda) AdmitArrivals() {
	for len(a.arrivals) > 0 && a.budget() > 0 {
		m, now := a.arrivals[0], a.Beliefs.Now()
		a.arrivals = a.arrivals[1:]
		if m.Ended() {
			continue
		}

		a.pricing.noteArrival(now, a.jobs)
		if a.optimiser.search != nil || a.stale || now-a.timedAt >= msgs.Cycle || m.Importance > a.pricing.top {
			a.Refresh()
		}
		a.review.interrupt(0)
		a.admit(m)
		a.Reporter.FeedBack(m)
	}
}

func (a *Agenda) admit(m *missions.Mission) {
	// An outline keeps a delivery in one piece, so its load could share the way with no other.
	if stops := len(a.tour.Stops()); stops < expandedSteps || m.Loads() && stops < schedule.Head {
		m.Expand(m.Remaining(), expandedSteps)
	}
	for _, earlier := range m.Follows() {
		m.Job.Follow(&earlier.Job, false)
	}
	for _, need := range m.Prerequisites() {
		m.Job.Follow(&need.Job, true)
	}

	m.Admitted = true
	a.pricing.price(m)
	if a.hold(m) {
		a.Events.Remind("new mission " + m.Name)
		return
	}
	a.jobs = append(a.jobs, &m.Job)
	a.revise(m)
	a.world.Count(&m.Job)
	a.coming.book(latestUse(m))

	if m.Help != nil && !m.Acknowledged() {
		a.AnswerOffer(m)
	} else {
		a.strategy.place(m)
	}
	if m.Ended() {
		return
	}

	a.optimiser.earn(m)
	a.stale = a.stale || a.Missions.Undecided(m)
	finish, fits := a.tour.Finish(&m.Job)
	m.Forecast = missions.Forecast{Finish: finish, Rough: true}
	if !fits {
		m.Forecast = a.Forecasts.Unscheduled(m, true)
	}
}

// receive gives a new mission as much thought as meta-level control finds it worth.
func (a *Agenda) receive(m *missions.Mission) {
	event := "new mission " + m.Name
	switch a.Meta.Receive(m) {
	case metalevel.Drop:
		a.Missions.End(m, msgs.MissionFailed,
			fmt.Sprintf("meta-level control (%s) dropped it as not worth scheduling", a.Meta.Strategy()))
	case metalevel.Delay:
		m.Delayed = true
		a.Events.Remind(event)
	case metalevel.Defer:
		a.SlipIn(m)
		a.Meta.PassOver(event)
	case metalevel.Simple:
		a.SlipIn(m)
		a.Events.Notice(event, m.Job.Worth)
	case metalevel.Detailed:
		a.Offer(m)
		a.announce(m)
	}
}

// announce calls for a detailed review because a mission has come.
func (a *Agenda) announce(m *missions.Mission) {
	event := "new mission " + m.Name
	if m.Acknowledged() {
		event = "mission " + m.Name + " is resumed from the journal"
	}
	a.Events.Post(events.Event{Text: event, Worth: m.Job.Worth, News: events.Arrival})
}

// SlipIn is simple scheduling. It puts a mission where there is room, after the present step.
func (a *Agenda) SlipIn(m *missions.Mission) {
	if a.world.Held != nil {
		a.tour.Hold()
	}
	m.Delayed = false
	if !a.tour.Add(&m.Job) && len(a.tour.Stops()) == 0 {
		a.tour.Admit(&m.Job)
	}
	a.tour.Unhold()
}

// Offer tries all that there is to give a mission a place, at the cost of missions of less worth if need be.
// It tries the mission's outline, and then its whole plan with every method.
func (a *Agenda) Offer(m *missions.Mission) {
	if m.Job.Required {
		a.tour.Insist(&m.Job)
		return
	}
	if a.tour.Admit(&m.Job) {
		return
	}

	m.Expand(m.Remaining(), len(m.State))
	if m.PlanStale() {
		a.revise(m)
		a.tour.Admit(&m.Job)
	}
}

// Readmit refreshes the timetable, and offers a mission a place if it has lost its own.
func (a *Agenda) Readmit(m *missions.Mission) {
	a.Refresh()
	a.strategy.readmit(m)
}

// Reschedule takes a mission out of the timetable, and puts it where there is now room.
func (a *Agenda) Reschedule(m *missions.Mission, event string) {
	a.Missions.Invalidate(m)
	a.remove(m)
	a.Refresh()
	a.SlipIn(m)
	a.Events.Remind(event)
}

// Quote returns what a mission adds to the timetable, or would add. The mission may be a draft
// that is in no store.
func (a *Agenda) Quote(m *missions.Mission) (_ schedule.Quote, possible bool) {
	if !m.Admitted {
		a.planDraft(m)
		defer a.world.Weigh(a.jobs)
	}
	return a.tour.Quote(&m.Job)
}

func (a *Agenda) planDraft(m *missions.Mission) {
	m.Expand(m.Remaining(), expandedSteps)
	a.Conditions.bar(m)
	a.revise(m)
	a.coming.book(latestUse(m))
	a.world.Count(&m.Job)
}

// Trial returns the forecast that a draft would get, and the names of the first missions that would lose
// their place to it. The timetable stays as it is.
func (a *Agenda) Trial(m *missions.Mission) (_ missions.Forecast, displaced []string) {
	const maxNamed = 20

	a.pricing.price(m)
	a.planDraft(m)
	defer a.world.Weigh(a.jobs)

	trial := a.tour.Clone()
	if !trial.Admit(&m.Job) {
		return a.Forecasts.Unscheduled(m, false), nil
	}
	for _, job := range firstN(trial.Outsiders(a.tour.Jobs()), maxNamed) {
		displaced = append(displaced, missions.Of(job).Name)
	}
	finish, _ := trial.Finish(&m.Job)
	return missions.Forecast{Finish: finish}, displaced
}

// FinishWithoutDeadline returns when a mission that is about to be refused could be done, if
// it had no deadline.
func (a *Agenda) FinishWithoutDeadline(m *missions.Mission) (finish float64, possible bool) {
	trial := a.tour.Clone()
	m.Job.SetDue(schedule.Never)
	if !trial.Add(&m.Job) {
		return 0, false
	}
	finish, _ = trial.Finish(&m.Job)
	return finish, true
}
