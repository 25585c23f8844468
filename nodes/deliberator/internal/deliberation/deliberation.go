// Package deliberation is the BDI agent's deliberation: it turns the outcome of the agenda's reviews into
// intentions. It keeps the intention unless another is enough better, and publishes each
// decision with its reason.
package deliberation

import (
	"cmp"
	"fmt"

	"github.com/milou-robot/milou/internal/planning/schedule"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/agenda"
	"github.com/milou-robot/milou/nodes/deliberator/internal/battery"
	"github.com/milou-robot/milou/nodes/deliberator/internal/beliefs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/events"
	"github.com/milou-robot/milou/nodes/deliberator/internal/executive"
	"github.com/milou-robot/milou/nodes/deliberator/internal/metalevel"
	"github.com/milou-robot/milou/nodes/deliberator/internal/missions"
	"github.com/milou-robot/milou/nodes/deliberator/internal/report"
)

// Loop does the thinking of each cycle. It keeps no state of its own.
type Loop struct {
	Beliefs   *beliefs.Beliefs
	Events    *events.Board
	Missions  *missions.Store
	Source    missions.Source
	Meta      *metalevel.Controller
	Executive *executive.Executive
	Battery   *battery.Monitor
	Agenda    *agenda.Agenda
	Reporter  *report.Reporter
	Reasons   report.Reasons

	// Ready reports whether the robot may start on anything.
	Ready func() bool

	// JournalFailed reports whether the journal cannot be written.
	JournalFailed func() bool

	// Audit is told of an intention that news which was passed over would have changed.
	Audit func(intention any)
}

// Think spends a cycle's budget: on new missions, then on any review, and otherwise on the optimiser.
func (l *Loop) Think() {
	l.Agenda.AdmitArrivals()
	if !l.Ready() {
		l.chargeMeanwhile()
		return
	}
	if l.Executive.Free() {
		l.followUp()
	}
	l.Events.CheckAlarm(l.Beliefs.Now())

	switch r, done := l.Agenda.Review(); {
	case r == nil:
		if l.Agenda.Optimise() {
			l.publishTimetable()
		}
	case done:
		l.commit(r)
	case l.Executive.Free() && l.Beliefs.Now() >= r.ActBy && !l.Beliefs.Silent():
		l.actUnreviewed(r)
	}

	l.Agenda.RenewBudget() // so that a goal which comes before the next cycle is answered at once
}

// chargeMeanwhile sends the robot to its dock while no mission can go on for want of a journal.
func (l *Loop) chargeMeanwhile() {
	const trigger = "the journal cannot be written"

	b := l.Beliefs
	if !l.JournalFailed() || !b.Heard() || !l.Battery.Ready() || b.Site.Reserve == nil || b.Suspended() {
		return
	}
	if l.Executive.Occupied() && l.Executive.AwaitsJournal() && l.Beliefs.Site.Reserve.Low(l.Battery.Level()) {
		l.Executive.Drop()
	}
	if last := l.Executive.Last().Mission; l.Executive.Free() && last != nil && last.Internal() {
		l.followUp()
	}
	if !l.Executive.Free() {
		return
	}
	if choice := l.Battery.Idle(""); choice.Step.Exists() {
		l.Adopt(msgs.Decision{Outcome: msgs.DecisionAdopt, Trigger: trigger, Reason: choice.Reason}, choice.Step)
	}
}

// followUp starts, with no review, on a step that is tied to the one just done.
func (l *Loop) followUp() {
	last := l.Executive.Last()
	m := last.Mission
	if m == nil || last.FollowedUp || l.Missions.Undecided(m) || !l.Source.FollowsTimetable() && !m.Internal() {
		return
	}
	last.FollowedUp = true

	next := m.Step(m.Next()[0])
	if !m.Internal() {
		l.Agenda.Readmit(m)
		first := l.Agenda.View().First()
		if first == nil || first.Job().Provisional || !first.Tied && !l.drivesOn(first) {
			return
		}
		next = missions.FirstOf(first.Visit)
	}

	l.Adopt(msgs.Decision{Outcome: msgs.DecisionAdopt, Trigger: last.Event, Reason: l.Reasons.Next(next)}, next)
	l.Events.MarkRoutine(l.Executive.Last().Event)
}

// drivesOn reports whether the robot has just driven through a via point, and a stop is the next of that
// round.
func (l *Loop) drivesOn(stop *schedule.Stop) bool {
	last := l.Executive.Last()
	return last.Task().Via && missions.FirstOf(stop.Visit).Mission == last.Mission && stop.Charging == nil &&
		l.Agenda.View().Departure(stop) <= (l.Beliefs.Now()+msgs.Cycle).Seconds()
}

// actUnreviewed is AMSIA's emergency source of control. It starts on the timetable as it stands.
func (l *Loop) actUnreviewed(r *agenda.Review) {
	l.Agenda.RefreshIfStale()
	timetable := l.Agenda.View()
	first := timetable.First()
	if first == nil || first.Charging != nil || timetable.Departure(first) > l.Beliefs.Now().Seconds() ||
		first.Job().Provisional || l.Beliefs.Docked || !l.Source.FollowsTimetable() {
		return
	}

	const reason = "it is first in the timetable; the review takes long, and goes on meanwhile"
	decision := msgs.Decision{Outcome: msgs.DecisionAdopt, Trigger: r.Trigger(), Reason: reason}
	l.Adopt(decision, missions.FirstOf(first.Visit))
	r.Events = events.List{{Text: "the review is done"}}
}

// commit ends a review. It settles on a timetable, and does what that starts with.
func (l *Loop) commit(r *agenda.Review) {
	interruptible := l.Executive.Occupied() && !l.Executive.Intention().Uninterruptible()
	if r.Audit && interruptible {
		l.audit(r)
		return
	}
	if r.Detailed() {
		l.Meta.ResetDrift()
		if news := r.Events.News(); news != "" && interruptible {
			held, best := r.Verdict()
			l.Meta.Learn(news, held == nil || best != held)
		}
	}

	decision := msgs.Decision{Trigger: r.Trigger(), Options: report.Options(r.Candidates)}
	if !l.Executive.Intention().Uninterruptible() && len(r.Candidates) > 0 {
		var chosen agenda.Candidate
		chosen, decision.Reason = l.choose(r)
		r.Follow(chosen)
	}
	l.publishTimetable()
	l.Reporter.ShowBlackboard(r.Events)
	l.Reporter.Changed()
	r.Close()

	switch i := l.Executive.Intention(); {
	case i.Uninterruptible():
	case i == nil && !l.Executive.Free(): // a skill has yet to stop
		l.Events.SetAlarm(l.Beliefs.Now()+msgs.Cycle, r.Trigger())
	default:
		l.pursue(decision, r.Events[0].Routine)
	}
	l.Executive.WatchClock()
	l.Agenda.Forecasts.FailHopeless()
}

// choose returns the candidate to follow, and why.
func (l *Loop) choose(r *agenda.Review) (_ agenda.Candidate, reason string) {
	if !r.Committed() {
		best := r.NearestOfBest()
		return best, l.Reasons.Choice(r.Candidates, best)
	}

	switch held, best := r.Verdict(); {
	case held == nil:
		return *best, l.Reasons.Infeasible(r, *best, l.Executive.Intention().Step)
	case best != held:
		return *best, l.Reasons.Switch(*best, *held)
	default:
		return *held, l.Reasons.Keep(r, *held)
	}
}

// audit ends a review that only finds out whether news which was passed over would have
// changed the intention.
func (l *Loop) audit(r *agenda.Review) {
	held, best := r.Verdict()
	if held != nil {
		r.Follow(*held)
	}
	if held == nil || best != held {
		l.Audit(l.Executive.Intention())
	}
}

func (l *Loop) publishTimetable() {
	l.Agenda.Forecasts.Update()
	l.Battery.Docks.Diary.Book(l.Agenda.View().Stops())
	l.Reporter.ShowTimetable()
	l.Agenda.Forecasts.Tell()
}

// pursue makes the intention what the source chooses: a step, the dock, or rest. After a routine event, a
// decision to keep the intention is not published.
func (l *Loop) pursue(decision msgs.Decision, routine bool) {
	choice := l.Source.Next()
	l.Battery.Docks.Settle()
	if until, clearing := l.Battery.Docks.Clearing(); clearing && choice.Step.Exists() &&
		!l.Executive.MustDrive(choice.Step) { // a step with no place would keep the robot on the dock
		choice = missions.Choice{Reason: "the robot first gets clear of its dock"}
		l.Events.SetAlarm(until, "the robot has made room")
	}
	next, i := choice.Step, l.Executive.Intention()
	decision.Reason = cmp.Or(choice.Reason, decision.Reason)
	parking := i != nil && i.Mission.OnOwnFloor

	switch {
	case choice.HandedBack:
	case !next.Exists() && parking:
		l.Executive.Rest(decision.Reason)
	case !next.Exists():
		l.rest(decision)
	case i == nil:
		decision.Outcome = msgs.DecisionAdopt
		l.Adopt(decision, next)
	case i.Is(next) || i.Mission.Internal() && next.Mission.Internal() && !parking:
		decision.Outcome = msgs.DecisionKeep
		if !routine {
			l.Reporter.Decide(decision, i.Step)
		}
	default:
		decision.Outcome = msgs.DecisionSwitch
		i.Attempt().Left, i.Attempt().LeftAt = true, l.Beliefs.Now()
		l.Adopt(decision, next)
	}
}

// rest puts off any intention.
func (l *Loop) rest(decision msgs.Decision) {
	l.Executive.Rest(decision.Reason)
	if i := l.Executive.Intention(); i != nil {
		decision.Outcome = msgs.DecisionPutOff
		l.Reporter.Decide(decision, i.Step)
		l.Executive.Drop()
		l.Reporter.FeedBack(i.Mission)
	}
}

// Adopt publishes a decision and acts on it. A robot that is to move undocks first.
func (l *Loop) Adopt(decision msgs.Decision, s missions.Step) {
	if l.Executive.MustDrive(s) || s.Drives(l.Beliefs.Site) && !s.Mission.Internal() {
		if undocking := l.Battery.Undocking(); undocking.Exists() {
			s, decision.Reason = undocking, fmt.Sprintf("the robot is to leave its dock for %s", s)
		}
	}
	decision.Reason += l.Reasons.Method(s)
	if !s.IsClosing() && s.Gated() {
		decision.Reason += "; it cannot start until another robot is ready"
	}
	l.Reporter.Decide(decision, s)
	l.Events.ClearAlarm()
	l.Executive.Adopt(s, decision.Reason)
}
