package negotiation

import (
	"fmt"

	"github.com/milou-robot/milou/internal/planning/meta"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/clock"
	"github.com/milou-robot/milou/nodes/deliberator/internal/executive"
	"github.com/milou-robot/milou/nodes/deliberator/internal/missions"
)

// Helper answers other robots' offers, and keeps or withdraws the commitments that it has made.
type Helper struct{ *shared }

// Answer commits to an offer, or refuses it. A refusal has a counter-offer if more time would be enough.
func (h Helper) Answer(m *missions.Mission) {
	help, timetable := m.Help, h.Agenda.View()
	h.Meta.Pay(meta.ExchangeCost)
	if fault := h.unfit(); fault != "" {
		h.Missions.End(m, msgs.MissionRejected, fault)
		return
	}

	h.Agenda.SlipIn(m)
	if help.Insists && !timetable.Has(m) {
		h.Meta.Pay(meta.SimpleCost)
		h.Agenda.Offer(m)
	}
	help.Committed = timetable.Has(m)
	if help.Committed {
		h.Events.Notice(fmt.Sprintf("it has committed to help %s with %s", help.Lead, m.Name), m.Job.Worth)
		return
	}

	why := h.Agenda.Forecasts.Unscheduled(m, false).Unscheduled
	if finish, possible := h.Agenda.FinishWithoutDeadline(m); possible {
		help.Counter = clock.Duration(finish) - m.Release()
		if help.Holds {
			help.Counter -= m.Tree.Nodes[len(m.State)-1].Wait
		}
	}
	h.Missions.End(m, msgs.MissionRejected, why)
}

// withdrawIfUnscheduled ends help that has lost its place in the timetable, so that its lead can plan again.
func (h Helper) withdrawIfUnscheduled(m *missions.Mission) {
	why := m.Forecast.Unscheduled
	if why != "" && !h.Agenda.View().Reviewing() && !h.Executive.Intention().Binds(m) && !h.Missions.Loaded(m) {
		h.Missions.End(m, msgs.MissionFailed, h.Robot+" has withdrawn, since "+why)
	}
}

// postpone puts off help that its lead is late in clearing, for longer each time. Other work then comes
// first, which may be what the lead is waiting for.
func (h Helper) postpone(m *missions.Mission) {
	help, now := m.Help, h.Beliefs.Now()
	opens, _ := m.Step(0).Window()
	if !help.Gated || now < max(opens, help.ClearedBy) || h.Executive.Intention().Binds(m) {
		return
	}

	help.Pause = max(firstPause, 2*help.Pause)
	help.ClearedBy = now + help.Pause
	if h.Executive.Intention().For(m) {
		h.Executive.Drop()
	}
	h.Agenda.Reschedule(m, help.Lead+" is not ready for its help")
}

// onSignal takes in word from the lead. It reports whether that has ended the helper's hold.
func (h Helper) onSignal(m *missions.Mission, word msgs.TeamAmendment) (released bool) {
	help, i := m.Help, h.Executive.Intention()
	help.Engaged = word.Engaged
	if help.Gated && word.Cleared {
		help.Gated = false
		if help.ClearedBy > 0 && m.Admitted {
			help.ClearedBy = 0
			h.Agenda.Reschedule(m, help.Lead+" is ready for its help")
		}
	}

	released = word.Cancel && help.Engaged && i.For(m) && i.In(executive.Holding)
	if released {
		m.Due = clock.Never // the lead's lateness is not the helper's
		h.Executive.Achieve()
	}
	return released
}
