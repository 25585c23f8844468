package negotiation

import (
	"math"
	"slices"

	"github.com/milou-robot/milou/internal/planning/schedule"
	"github.com/milou-robot/milou/nodes/deliberator/internal/missions"
	"github.com/milou-robot/milou/nodes/deliberator/internal/team"
)

const (
	// hopelessBid is the bid for a mission that the robot has no way to do. If no robot has one, some robot
	// takes the mission all the same, and says why it fails.
	hopelessBid = -1e9

	// passingGain is how many seconds sooner another robot must do a mission for it to be passed on.
	passingGain = 10

	// maxSpare is how many missions are put forward at once for passing on.
	maxSpare = 192
)

// Bidder values missions by what they add to this robot's timetable.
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
		b.Agenda.Refresh()
		scores := make([]float64, len(drafts))
		for i, m := range drafts {
			scores[i] = math.Inf(-1)
			if m != nil && !m.State.Over(0) && b.fit() {
				scores[i] = b.bid(m, 0)
			}
		}
		answer(scores)
	})
}

// bid returns what a mission adds to the timetable, as if it would be done so many seconds sooner.
func (b Bidder) bid(m *missions.Mission, sooner float64) float64 {
	quote, possible := b.Agenda.Quote(m)
	feasible := func(s missions.Step) bool {
		return !s.IsGoto() || b.Beliefs.Travel.RuledOut(s.Task().Place) == ""
	}
	if !possible || !slices.ContainsFunc(m.Steps(m.Next()), feasible) {
		return hopelessBid
	}
	// a quote counts from when it is free
	quote.Delay += b.Agenda.View().FreeAt() - b.Beliefs.Now().Seconds() - sooner
	return quote.Score(m.Job.Worth)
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
	add := func(job *schedule.Job) {
		if m := missions.Of(job); len(ids) < maxSpare && b.transferable(m) && !slices.Contains(ids, m.ID) {
			ids = append(ids, m.ID)
		}
	}

	timetable := b.Agenda.View()
	for _, job := range timetable.Contenders() {
		add(job)
	}
	for _, stop := range slices.Backward(timetable.Stops()) {
		if stop.Start > b.Beliefs.Now().Seconds()+passingGain/2 || !b.fit() {
			add(stop.Job())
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
		return hopelessBid, true
	}
	b.Agenda.Refresh()
	return b.bid(m, passingGain), true
}
