package negotiation

import (
	"cmp"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/internal/planning/meta"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/executive"
	"github.com/milou-robot/milou/nodes/deliberator/internal/metalevel"
	"github.com/milou-robot/milou/nodes/deliberator/internal/missions"
	"github.com/milou-robot/milou/nodes/deliberator/internal/team"
)

// host implements team.Host: it is the deliberator as its team member sees it.
type host struct {
	Bidder
	helper Helper
	send   func(msgs.Gossip)
}

func (h host) Now() time.Duration { return h.Beliefs.Now() }

func (h host) Log() *zap.Logger { return h.Deps.Log }

func (h host) Load() float64 { return h.Agenda.View().Load() }

func (h host) Working() bool {
	return h.Executive.Intention().In(executive.Staying, executive.Calling, executive.Early)
}

func (h host) GiveUpAfter() time.Duration { return *h.Beliefs.GiveUpAfter }

func (h host) WaitsForBids() bool { return h.Meta.Ask(meta.Inform, metalevel.Subject{}) == meta.Wait }

func (h host) Send(g msgs.Gossip) {
	if h.Ledger.Fault() == nil { // a robot that cannot keep its word falls silent, and loses its missions
		h.Ledger.After(func() { h.send(g) })
	}
}

func (h host) Persist(id string, kept *team.Kept) { h.Ledger.PutTeam(id, kept) }

func (h host) Take(order team.Order, report func(msgs.MissionFeedback), finish func(team.Result)) {
	h.Missions.Reinstate(order.Goal.ID)

	var help *missions.Help
	if order.Help != nil {
		help = &missions.Help{Help: *order.Help}
	}
	h.Accept(order.Goal, help, missions.Follower{Report: report, Finish: func(result msgs.MissionResult) {
		finish(team.Result{MissionResult: result, Counter: cmp.Or(help, &missions.Help{}).Counter})
	}})
}

func (h host) Amend(id string, a msgs.TeamAmendment) {
	m := h.Missions.ByID(id)
	if m == nil || m.Help != nil && h.helper.onSignal(m, a) {
		return
	}

	request := msgs.AmendRequest{
		Cancel: a.Cancel, Force: a.Force, SetImportance: a.SetImportance, Importance: a.Importance,
		SetDeadline: a.SetDue,
	}
	if a.Due > 0 {
		request.Deadline = max(time.Nanosecond, m.Released+a.Due-h.Now())
	}
	if request.Cancel || request.SetImportance || request.SetDeadline {
		h.Deps.Amend(m, request)
	}
}

func (h host) Drop(id, why string) {
	if m := h.Missions.ByID(id); m != nil {
		h.Missions.Withdraw(m, false, why+" ")
	}
}
