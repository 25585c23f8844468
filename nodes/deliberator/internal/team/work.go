package team

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/clock"
)

// A report is sent to the team if its finish has moved by newsSeconds, and by newsShare of the time until it.
const newsSeconds, newsShare = 1, 0.1

// execution is the host's work on a mission.
type execution struct {
	amendment msgs.TeamAmendment // the last amendment that the host was given
	report    msgs.TeamReport    // the host's latest report
}

// processDirty acts on the entries that have changed.
func (t *Member) processDirty() {
	for len(t.dirty) > 0 {
		e := t.dirty[0]
		t.dirty = t.dirty[1:]
		if t.settled {
			t.reconcile(e)
			t.endIfHopeless(e)
		}
		t.notifyFollowers(e)
	}
}

// reconcile has the host work on a mission if it is this robot's, and not otherwise.
func (t *Member) reconcile(e *entry) {
	if r := e.running; r != nil && !e.over() && e.Owner != t.Name && compareProgress(r.report, e.Report) > 0 {
		// This robot was taken for dead, but has come further than the new owner, so it takes the mission back.
		t.update(e, func() { e.Epoch, e.Owner, e.Report = e.Epoch+1, t.Name, r.report })
	}

	switch {
	case e.over() || e.Owner != t.Name:
		t.release(e)
	case e.running == nil && t.awaits(e) == nil && (!e.Amendment.Cancel || t.host.Holds(e.ID)):
		t.take(e) // after a restart, the host may have the load of a cancelled mission aboard, or its result
	}

	if r := e.running; r != nil && r.amendment != e.Amendment && !t.answerComesFirst(e) {
		newDue := r.amendment.SetDue != e.Amendment.SetDue || r.amendment.Due != e.Amendment.Due
		r.amendment = e.Amendment
		t.host.Amend(e.ID, e.Amendment, e.released, newDue)
	}
	if r := e.running; r != nil && e.answers(r.report.Prompt) { // a restart came before the answer was taken
		t.host.Answer(e.Amendment.Answer)
	}
}

// answerComesFirst reports whether a cancellation must wait until the host, which has restarted, shows a
// prompt again and takes the answer that was given to it.
func (t *Member) answerComesFirst(e *entry) bool {
	a := &e.Amendment
	return a.Cancel && !a.Force && e.running.report.Prompt.ID == "" && t.host.Awaits(e.ID, a.Answer.Prompt)
}

// release has the host stop its work on a mission that has ended or passed to another robot.
func (t *Member) release(e *entry) {
	if e.running == nil && len(t.kept) == 0 { // after a restart, the host may have resumed it by itself
		return
	}
	e.running = nil
	if e.over() {
		t.host.Drop(e.ID, "it has ended elsewhere")
	} else {
		t.host.Drop(e.ID, "it has passed to "+e.Owner)
	}
}

// orderFor returns a mission as it would be given to the host now. It has no links, since the
// table sees to those.
func (t *Member) orderFor(e *entry) Order {
	o := e.order
	g := &o.Goal
	g.Age, g.Progress, g.Replace = max(0, t.host.Now()-e.released), e.Report.Progress, false
	g.Needs, g.ComesAfter = nil, nil
	if e.Owner != t.Name {
		g.Progress = msgs.Progress{Rounds: g.Progress.Rounds, Released: g.Progress.Released}
	}
	if e.Amendment.SetImportance {
		g.Importance = e.Amendment.Importance
	}
	if a := &e.Amendment; a.Calendar != "" { // it has no round from before it was given
		g.Calendar, g.Delay = a.Calendar, max(g.Delay, a.CalendarFrom+time.Millisecond)
	}
	return o
}

func (t *Member) take(e *entry) {
	r := &execution{}
	e.running = r
	t.host.Take(t.orderFor(e), func(f msgs.MissionFeedback) { t.report(e, r, f) }, func(result Result) {
		current := e.running == r
		if current {
			e.running = nil
		}
		ended := msgs.TeamResult{
			Status: result.Status, Reason: result.Reason, Robot: t.Name, Quality: result.Quality, Cost: result.Cost,
			Counter: result.Counter, LeftOut: result.LeftOut, Aboard: result.Aboard, Receipts: result.Receipts,
		}
		if current || result.Succeeded() && (!e.over() || outranks(ended, e.Result)) {
			t.update(e, func() { e.join(&msgs.TeamMission{Result: ended}) })
		}
	})
}

// report takes in the host's feedback. The host may still be at work on a mission that has passed to another
// robot, in order to deliver its load.
func (t *Member) report(e *entry, r *execution, f msgs.MissionFeedback) {
	p, before := f.Progress, r.report
	// The end of a round is sent before the report of the next round replaces it.
	if p.Rounds > before.Progress.Rounds && e.queued {
		t.broadcast(t.host.Now(), false)
	}
	r.report = msgs.TeamReport{
		Number: e.Report.Number + 1, Progress: p, Misfit: f.Misfit, Rough: f.Rough,
		Finish: (t.host.Now() - e.released).Seconds() + f.ExpectedFinish,
		Step:   f.Step, Reason: f.Reason, Trouble: f.Trouble, Prompt: f.Prompt, Load: f.Load,
	}
	moved := math.Abs(r.report.Finish-e.Report.Finish) > max(newsSeconds, newsShare*f.ExpectedFinish)
	news := before.Number == 0 || moved || compareProgress(r.report, before) != 0 || f.Step != before.Step ||
		f.Misfit != before.Misfit || f.Rough != before.Rough || f.Reason != before.Reason ||
		(f.Trouble == "") != (before.Trouble == "") || len(p.Done) != len(before.Progress.Done) ||
		len(p.Failed) != len(before.Progress.Failed) || p.Mind.Cycles != before.Progress.Mind.Cycles ||
		f.Prompt.ID != before.Prompt.ID || f.Load != before.Load || p.Released != before.Progress.Released

	t.update(e, func() {
		e.recordWork(msgs.TeamWork{Robot: t.Name, Round: p.Rounds, Steps: uint32(len(p.Done) + len(p.Begun))})
		if news && e.running == r && e.Owner == t.Name {
			e.Report = r.report
		}
	})
	if e.running == r && e.replicated {
		t.forwardFeedback(e, f)
	}
}

// Told returns the facts that the agents of all missions but one have told. It leaves out the missions that
// ended before a time.
func (t *Member) Told(but string, since time.Duration) (facts []string) {
	recent := len(t.ended)
	for recent > 0 && t.ended[recent-1].endedAt >= since {
		recent--
	}
	for _, entries := range [][]*entry{t.pending, t.ended[recent:]} {
		for _, e := range entries {
			if e.ID != but && (!e.over() || e.endedAt >= since) {
				facts = append(facts, e.Report.Progress.Mind.Told...)
			}
		}
	}
	return facts
}

// Acting reports whether the agent of any mission has an action in hand, on a robot that is heard.
func (t *Member) Acting() bool {
	return slices.ContainsFunc(t.pending, func(e *entry) bool {
		mind := &e.Report.Progress.Mind
		return !e.over() && mind.Rules != 0 && mind.Doing >= 0 && t.silence(e.Owner) < deadAfter
	})
}

// awaits returns a mission that must end before another may begin, or nil.
func (t *Member) awaits(e *entry) *entry {
	for _, ids := range [][]string{e.order.Goal.Needs, e.order.Goal.ComesAfter} {
		for _, id := range ids {
			if other := t.byID[id]; other != nil && !other.over() {
				return other
			}
		}
	}
	return t.unmet(e)
}

// unmet returns a mission that another needs, and that has ended without being achieved, or nil.
func (t *Member) unmet(e *entry) *entry {
	for _, id := range e.order.Goal.Needs {
		if other := t.byID[id]; other != nil && other.over() && other.Result.Status != msgs.MissionAchieved {
			return other
		}
	}
	return nil
}

// endIfHopeless ends a mission that no robot is at work on, once none ever could be. It also cancels help
// that its lead has abandoned.
func (t *Member) endIfHopeless(e *entry) {
	if e.over() {
		return
	}
	if help := e.order.Help; help != nil {
		abandoned := help.Lead == t.Name && len(e.followers) == 0 || t.silence(help.Lead) >= deadAfter
		if abandoned && (help.Lead == t.Name || e.Owner == t.Name) {
			t.update(e, func() { e.Amendment.Cancel = true })
		}
	}

	unattended := e.Owner == t.Name && e.running == nil || t.orphaned(e) && t.isCoordinator()
	switch status, reason := t.hopelessResult(e, unattended); {
	case status == "":
	case e.laden() && e.Owner != t.Name:
		t.abandonLoad(e, status, reason)
	default:
		t.update(e, func() { e.Result = msgs.TeamResult{Status: status, Reason: reason, Robot: t.Name} })
	}
}

// hopelessResult returns the result of an unattended mission that is to end, or an empty status.
func (t *Member) hopelessResult(e *entry, unattended bool) (status, reason string) {
	if !unattended {
		return "", ""
	}

	now, goal := t.host.Now(), &e.order.Goal
	release, due := t.times(e)
	hasDeadline, patience := due != clock.Never, t.host.GiveUpAfter()
	switch unmet := t.unmet(e); {
	case e.Amendment.Cancel:
		return msgs.MissionCancelled, "while " + t.delayReason(e)
	case unmet != nil:
		return msgs.MissionFailed, fmt.Sprintf("it needs mission %s, which ended as %s",
			unmet.Name, unmet.Result.Status)
	case hasDeadline && now > due:
		return msgs.MissionExpired, fmt.Sprintf("its deadline of %s passed while %s",
			text.Span(due-release), t.delayReason(e))
	case e.laden() && e.Owner != t.Name && t.host.Cleared(e.Report.Load.ID):
		return msgs.MissionCancelled, "after its load had been taken off " + e.Owner
	case t.awaits(e) != nil:
		return "", ""
	case e.order.Help != nil && e.Owner != t.Name,
		e.laden() && !hasDeadline && t.silence(e.Owner) >= patience,
		goal.Robot != "" && !hasDeadline && min(t.silence(goal.Robot), now-release) >= patience:
		return msgs.MissionFailed, t.delayReason(e)
	case e.Owner == "" && !hasDeadline && e.offerAt > 0 && now-max(release, t.haltedAt) >= patience:
		return msgs.MissionFailed, "no robot of the team could take it"
	default:
		return "", ""
	}
}

// times returns a mission's release, and its deadline if it has only one.
func (t *Member) times(e *entry) (release, due time.Duration) {
	goal := &e.order.Goal
	release = e.released + goal.Delay
	due = clock.Deadline(release, goal.Deadline)
	if goal.ReleaseAt+goal.DueAt != "" && !goal.Repeats() {
		var known bool
		if release, due, known = t.host.Times(t.orderFor(e).Goal); !known {
			release, due = t.host.Now(), clock.Never
		}
	}
	switch {
	case goal.Repeats():
		return release, clock.Never
	case e.Amendment.SetDue:
		return release, clock.Deadline(e.released, e.Amendment.Due)
	default:
		return release, due
	}
}

// roundRelease returns the release of a mission's present round.
func (t *Member) roundRelease(e *entry) time.Duration {
	goal, p := &e.order.Goal, &e.Report.Progress
	if goal.Calendar != "" && p.Released > 0 {
		return t.host.At(p.Released)
	}
	release, _ := t.times(e)
	return release + time.Duration(p.Rounds)*goal.Every
}

// delayReason says why no robot is at work on a mission, as a clause. It is empty if a robot may be at work.
func (t *Member) delayReason(e *entry) string {
	_, known := t.find(e.Owner)
	switch earlier := t.awaits(e); {
	case earlier != nil:
		return "it waits for mission " + earlier.Name
	case e.Owner == "" || e.Owner == t.Name && e.running == nil:
		return "no robot has taken it"
	case t.silence(e.Owner) < deadAfter:
		return ""
	case known:
		return fmt.Sprintf("%s has been silent for %s", e.Owner,
			text.Span(t.silence(e.Owner).Truncate(time.Second)))
	default:
		return "no robot named " + e.Owner + " has been heard"
	}
}
