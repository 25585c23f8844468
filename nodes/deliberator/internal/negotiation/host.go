package negotiation

import (
	"cmp"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/internal/model/calendar"
	"github.com/milou-robot/milou/internal/planning/meta"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/clock"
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
	return h.Executive.Intention().In(executive.Staying, executive.Calling, executive.Asking, executive.Early)
}

func (h host) Halted() bool { return h.Beliefs.Halted() }

func (h host) Times(goal msgs.MissionGoal) (release, due time.Duration, known bool) {
	day := h.Beliefs.Day
	timing, _ := calendar.TimingOf(&goal) // the goal has been checked
	first, allowed, _ := timing.First(day.Time(h.Now() - goal.Age + goal.Delay))
	return day.At(first), clock.Deadline(day.At(first), allowed), day.Known()
}

func (h host) At(seconds float64) time.Duration {
	return h.Beliefs.Day.At(h.Beliefs.Day.Parse(seconds))
}

func (h host) Presume(load msgs.Load) { h.Books.Presume(load) }

func (h host) Cleared(id string) bool { return h.Books.Cleared(id) }

func (h host) GiveUpAfter() time.Duration { return *h.Beliefs.GiveUpAfter }

func (h host) WaitsForBids() bool { return h.Meta.Ask(meta.Inform, metalevel.Subject{}) == meta.Wait }

func (h host) Send(g msgs.Gossip) {
	if h.Ledger.Fault() == nil { // a robot that cannot keep its word falls silent, and loses its missions
		h.Board.Attach(&g)
		g.Berth = h.berth
		h.Ledger.After(func() { h.send(g) })
	}
}

func (h host) Persist(id string, kept *team.Kept) { h.Ledger.PutTeam(id, kept) }

func (h host) Changed(id string) { h.OnChange(id) }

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

func (h host) Holds(id string) bool {
	past := h.Missions.Past(id)
	return h.Missions.ByID(id) != nil || past != nil && past.Result.Status != msgs.MissionCancelled
}

func (h host) Amend(id string, a msgs.TeamAmendment, ordered time.Duration, newDue bool) {
	if a.Answer.Prompt != "" { // it was given before any cancellation, and may mean that a load is aboard
		h.Answer(a.Answer)
	}
	m := h.Missions.ByID(id)
	if m == nil || m.Help != nil && h.helper.onSignal(m, a) {
		return
	}

	request := msgs.AmendRequest{
		Cancel: a.Cancel, Force: a.Force, SetImportance: a.SetImportance, Importance: a.Importance,
		SetDeadline: a.SetDue && newDue, SetPaused: a.Paused != m.Paused, Paused: a.Paused,
	}
	if a.Due > 0 {
		request.Deadline = max(time.Nanosecond, ordered+a.Due-max(h.Now(), m.Release()))
	}
	if a.Calendar != m.Calendar {
		request.Calendar = a.Calendar
	}
	if !request.Empty() {
		h.Deps.Amend(m, request)
	}
}

func (h host) Awaits(id, prompt string) bool {
	m := h.Missions.ByID(id)
	return m != nil && len(m.Progress.Begun) > 0 && executive.PromptID(m, int(m.Progress.Begun[0])) == prompt
}

func (h host) Answer(answer msgs.Answer) {
	_, _ = h.Executive.Answer(answer) // the prompt may be over, and the answer was checked where it was given
}

func (h host) Drop(id, why string) {
	if m := h.Missions.ByID(id); m != nil {
		h.Missions.Withdraw(m, false, why+" ")
	}
}
