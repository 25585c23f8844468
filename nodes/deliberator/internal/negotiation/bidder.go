package negotiation

import (
	"math"
	"slices"

	"github.com/milou-robot/milou/internal/planning/market"
	"github.com/milou-robot/milou/internal/planning/schedule"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/missions"
	"github.com/milou-robot/milou/nodes/deliberator/internal/team"
)

// maxSpare is how many missions are put forward at once for passing on.
const maxSpare = 192

// Bidder values missions by what they add to this robot's timetable, by the rules of package market.
type Bidder struct{ *shared }

// Quote answers, once the navigator has estimated the ways, with a bid for each order. The bid is minus
// infinity for an order that the robot cannot take.
func (b Bidder) Quote(orders []team.Order, answer func(scores []float64)) {
	drafts := make([]*missions.Mission, len(orders))
	for i, order := range orders {
		drafts[i], _ = b.Missions.Draft(order.Goal, b.Robot) // nil if this robot's site lacks something for it
	}

	valid := slices.DeleteFunc(slices.Clone(drafts), func(m *missions.Mission) bool { return m == nil })
	b.Agenda.Estimates.Then(valid, func() {
		b.mark()
		b.Agenda.Refresh()
		scores := make([]float64, len(drafts))
		for i, m := range drafts {
			scores[i] = math.Inf(-1)
			if m != nil && !m.State.Over(0) && b.fit() {
				scores[i] = b.bid(m)
			}
		}
		answer(scores)
	})
}

// Estimate answers a user who asks when this robot would finish a mission. It takes nothing on.
func (b Bidder) Estimate(goal msgs.MissionGoal, answer func(msgs.QuoteResponse)) {
	m, err := b.Missions.Draft(goal, b.Robot)
	if err != nil {
		answer(msgs.QuoteResponse{Rejection: err.Error()})
		return
	}

	b.Agenda.Estimates.Then([]*missions.Mission{m}, func() {
		b.Agenda.Refresh()
		quote := msgs.QuoteResponse{Finish: math.Inf(1), Bid: market.Hopeless}
		switch {
		case !b.fit():
			quote.Misfit = "the robot can take nothing on for now, since " + b.unfit()
		case m.Unplaced:
			quote.Misfit = "the robot does not know the time of day"
		case len(m.Parts) > 0 || len(goal.Goals) > 0:
			quote.Misfit = "its finish cannot be told until the robots have begun on it"
		case m.State.Over(0):
			quote.Finish = 0
		default:
			quote.Misfit = b.ruledOut(m)
		}
		if quote.Misfit == "" && quote.Finish != 0 {
			forecast, displaced := b.Agenda.Trial(m)
			quote.Misfit, quote.Displaces, quote.Bid = forecast.Unscheduled, displaced, b.bid(m)
			if quote.Misfit == "" {
				quote.Finish = max(0, forecast.Finish-b.Beliefs.Now().Seconds())
			}
		}
		answer(quote)
	})
}

// ruledOut says why the robot has no way to any step that a mission could begin with, if it has none.
func (b Bidder) ruledOut(m *missions.Mission) (why string) {
	for _, s := range m.Steps(m.Next()) {
		if !s.IsGoto() {
			return ""
		}
		why = b.Beliefs.Travel.RuledOut(s.Task().Place)
		if why == "" {
			return ""
		}
	}
	return why
}

// standing returns what the market's rules need to know of a mission, which may be a draft.
func (b Bidder) standing(m *missions.Mission) market.Standing {
	if b.member == nil {
		return market.Standing{}
	}
	awards, shared := b.member.Awards(m.Goal.ID)
	closes := func(n msgs.TaskNode) bool { return n.Closes > 0 || n.ClosesAt != "" }
	return market.Standing{Awards: awards, Appointment: shared && slices.ContainsFunc(m.Goal.Task, closes)}
}

// mark brings the jobs of this robot's missions up to date with their standing. A change of aim calls for a
// review.
func (b Bidder) mark() {
	for _, m := range b.Missions.All() {
		standing := b.standing(m)
		movable := standing.Appointment && b.transferable(m)
		if !m.Admitted || m.Ended() || standing.Marked(&m.Job, movable) {
			continue
		}

		b.Agenda.Invalidate()
		if m.Job.Thrifty != standing.Appointment {
			b.Events.Remind("the team shares out missions with windows")
		}
		standing.Mark(&m.Job, movable)
	}
}

// bid returns this robot's bid for a draft.
func (b Bidder) bid(m *missions.Mission) float64 {
	standing := b.standing(m)
	standing.Mark(&m.Job, false)
	quote, possible := b.quote(m)
	if !possible {
		return market.Hopeless
	}
	return standing.Bid(quote, m.Job.Worth, b.Robot)
}

// quote returns what a mission adds to the timetable, if the robot has any way to do it.
func (b Bidder) quote(m *missions.Mission) (_ schedule.Quote, possible bool) {
	quote, possible := b.Agenda.Quote(m)
	feasible := func(s missions.Step) bool {
		return !s.IsGoto() || b.Beliefs.Travel.RuledOut(s.Task().Place) == ""
	}
	if !m.Job.Thrifty { // the scheduler counts from when the robot is free
		quote.Delay += b.Agenda.View().FreeAt() - b.Beliefs.Now().Seconds()
	}
	return quote, possible && slices.ContainsFunc(m.Steps(m.Next()), feasible)
}

// transferable reports whether another robot could take a mission over, with nothing done twice.
func (b Bidder) transferable(m *missions.Mission) bool {
	i := b.Executive.Intention()
	underWay := i.For(m) && !i.Attempt().Blocked() && b.fit() || i.Binds(m)
	begun := len(m.Progress.Done)+len(m.Served) > 0
	asked := slices.ContainsFunc(m.Parts, func(p *missions.Part) bool { return p.OfferID != "" })
	return m.Admitted && !m.Ended() && !m.Dormant && m.Goal.Robot == "" && !underWay && !begun && !asked
}

// Spare returns the ids of missions that another robot might do better: first those with no place, and then
// those that start last.
func (b Bidder) Spare() (ids []string) {
	b.mark()
	now := b.Beliefs.Now().Seconds()
	if !b.fit() { // even the next step is better done by another robot
		now = math.Inf(-1)
	}

	timetable := b.Agenda.View()
	for job, placed := range market.Spare(timetable.Contenders(), timetable.Stops(), now) {
		if len(ids) == maxSpare {
			break
		}
		m := missions.Of(job)
		if b.transferable(m) && !slices.Contains(ids, m.ID) && b.standing(m).MayPass(placed) {
			ids = append(ids, m.ID)
		}
	}
	return ids
}

// ReservePrice returns the bid that another robot must beat to take a mission over, and
// whether it still could.
func (b Bidder) ReservePrice(id string) (score float64, spare bool) {
	m := b.Missions.ByID(id)
	if m == nil || !b.transferable(m) {
		return 0, false
	}
	if !b.fit() {
		return market.Hopeless, true
	}
	b.Agenda.Refresh()
	quote, possible := b.quote(m)
	if !possible {
		return market.Hopeless, true
	}
	return b.standing(m).Reserve(quote, m.Job.Worth), true
}
