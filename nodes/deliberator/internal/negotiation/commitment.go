package negotiation

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/milou-robot/milou/internal/planning/meta"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/clock"
	"github.com/milou-robot/milou/nodes/deliberator/internal/executive"
	"github.com/milou-robot/milou/nodes/deliberator/internal/missions"
)

// maxSlip is how many seconds this robot may fall behind a commitment before it negotiates afresh.
const maxSlip = 30

// keepCommitment holds up the lead's end of a commitment, and ends one that is of no more use.
func (l Lead) keepCommitment(n *negotiation) {
	now, t := l.Beliefs.Now(), &n.terms
	switch {
	case now-n.wantedAt > unwantedTimeout:
		l.renege(n, "the timetable no longer has room for what it enables")
		return
	case now.Seconds() > n.giveUpAt && n.ready == 0:
		delay := text.Span(*l.Beliefs.GiveUpAfter)
		l.fallThrough(n, fmt.Sprintf("%s is %s behind its commitment", n.Helper(), delay))
		return
	}

	if t.gated && !n.Gated() {
		t.gated = false
		l.member.Signal(n.OfferID, true, false)
	}
	if i := l.Executive.Intention(); n.ready > 0 && l.meets(i, n) {
		l.engage(i.Step)
		return
	}

	latest := l.termsFor(n)
	clearsLate := t.gated && latest.opens > t.opens+maxSlip
	meetsLate := t.hold > 0 && latest.meets > max(t.meets, n.Promised)+maxSlip
	if clearsLate || meetsLate {
		l.renege(n, "this robot will be later than was agreed")
	}
}

// meets reports whether an intention waits in place for a helper, and for no helper that is not ready.
func (l Lead) meets(i *executive.Intention, n *negotiation) bool {
	m := n.Mission
	if !i.For(m) || !i.In(executive.Gated) || l.Meta.Debt() > 0 || !m.Tree.Waits(i.Node, n.Node) {
		return false
	}
	return !l.Executive.MustDrive(i.Step) && !slices.ContainsFunc(m.Parts, func(other *missions.Part) bool {
		return m.Tree.Waits(i.Node, other.Node) && other.Live() && l.over(other).ready == 0
	})
}

// engage counts as done the parts that a step waits for, and has their helpers stay until that step is over.
func (l Lead) engage(s missions.Step) {
	for _, part := range s.Mission.Parts {
		if part.Stage == missions.Agreed && s.Mission.Tree.Waits(s.Node, part.Node) {
			n := l.over(part)
			l.member.Signal(n.OfferID, true, true)
			l.partDone(n, n.ready)
			n.Stage, n.serves = missions.Engaged, s.Node
		}
	}
}

func (l Lead) partDone(n *negotiation, quality float64) {
	n.Stage = missions.Unasked
	if !n.Live() {
		return
	}
	n.SetQuality(quality)
	l.Missions.Finish(n.Step)
	l.Events.Notice(n.Helper()+" has done its part", n.Mission.Job.Worth)
	l.Missions.Proceed(n.Mission)
}

// callOff withdraws any offer, or lets a helper go.
func (l Lead) callOff(n *negotiation) {
	if n.OfferID != "" {
		l.cancel(n.OfferID)
	}
	if n.Stage == missions.Agreed {
		l.Missions.Invalidate(n.Mission)
	}
	n.Stage, n.OfferID, n.ready = missions.Unasked, "", 0
}

// renege ends a commitment through no fault of the helper, who is then allowed its full time again.
func (l Lead) renege(n *negotiation, why string) {
	n.giveUpAt, n.promisedOnce = 0, false
	l.fallThrough(n, why)
}

// fallThrough ends a negotiation or a commitment, and decides whether to try again.
func (l Lead) fallThrough(n *negotiation, why string) {
	l.callOff(n)
	if !n.Live() {
		return
	}

	m, now := n.Mission, l.Beliefs.Now()
	n.Trouble, n.giveUpAt = why, cmp.Or(n.giveUpAt, clock.Seconds(now+*l.Beliefs.GiveUpAfter))
	if now.Seconds() > n.giveUpAt || !l.halted(n) && l.ask(meta.Retry, n) == meta.Forgo {
		l.forgo(n, why)
		return
	}

	pause := min(firstPause<<min(n.tries-1, 8), maxPause)
	n.Since = now + pause
	l.Reporter.Decide(msgs.Decision{
		Outcome: msgs.DecisionRetry, Trigger: why,
		Reason: fmt.Sprintf("%s is asked again in %s", n.Helper(), text.Span(pause)),
	}, n.Step)
	if i := l.Executive.Intention(); i.For(m) && i.In(executive.Gated) {
		l.Executive.Drop()
	}
	l.Missions.Invalidate(m)
	l.Events.Notice("help has fallen through", m.Job.Worth)
}

// forgo gives up a part.
func (l Lead) forgo(n *negotiation, why string) {
	n.Stage = missions.Unasked
	l.Executive.GiveUp(n.Step, "there is no agreement with "+n.Helper(), why)
}
