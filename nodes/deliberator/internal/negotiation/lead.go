package negotiation

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/internal/planning/meta"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/clock"
	"github.com/milou-robot/milou/nodes/deliberator/internal/metalevel"
	"github.com/milou-robot/milou/nodes/deliberator/internal/missions"
	"github.com/milou-robot/milou/nodes/deliberator/internal/team"
)

const (
	// Word of another robot's load is fresh for freshWord, and is waited for up to maxWordWait.
	freshWord, maxWordWait = 1500 * time.Millisecond, 4 * time.Second

	// answerTimeout is how long an offer waits for its answer.
	answerTimeout = 10 * time.Second

	// unwantedTimeout is how long a commitment is kept once the timetable has no use for it.
	unwantedTimeout = 2 * time.Second
)

// Lead negotiates with other robots for their parts in this robot's missions.
type Lead struct {
	*shared
	negotiations map[*missions.Part]*negotiation
}

// negotiation is the lead's state in asking for one part, and then in keeping to the commitment. Times that
// are floats are the scheduler's seconds.
type negotiation struct {
	*missions.Part
	wantedAt time.Duration // when the timetable last had a use for the part
	tries    int

	protocol meta.Action
	terms    terms
	tree     *task.Tree // the task that was offered

	giveUpAt     float64 // when the part is given up; 0 until the first promise or refusal
	promisedOnce bool    // giveUpAt counts from a promise
	ready        float64 // the quality with which the helper stands ready, or 0
	serves       int     // the node that an engaged helper stays for
}

// over returns the negotiation over a part, and starts one if there is none.
func (l Lead) over(part *missions.Part) *negotiation {
	if l.negotiations[part] == nil {
		l.negotiations[part] = &negotiation{Part: part, wantedAt: -1}
	}
	return l.negotiations[part]
}

// halted reports whether either robot of a negotiation, or its mission, is halted. No patience is used up
// then.
func (l Lead) halted(n *negotiation) bool {
	return l.Beliefs.Halted() || l.member.Halted(n.Helper()) || n.Mission.Held != ""
}

// Release withdraws the offers and lets go the helpers of a mission whose round has ended.
func (l Lead) Release(m *missions.Mission) {
	for _, part := range m.Parts {
		l.callOff(l.over(part))
		delete(l.negotiations, part)
	}
}

// negotiate carries a negotiation on by a cycle.
func (l Lead) negotiate(n *negotiation) {
	now := l.Beliefs.Now()
	if l.wanted(n) {
		n.wantedAt = now
	}

	needed := n.Step
	if n.Stage == missions.Engaged {
		needed = n.Mission.Step(n.serves)
	}
	if !needed.Live() {
		l.callOff(n)
		return
	}

	switch n.Stage {
	case missions.Unasked:
		if n.wantedAt == now && now >= max(n.Since, n.Mission.Release()) && !l.Agenda.View().Reviewing() {
			l.open(n)
		}
	case missions.Informing:
		if _, heard := l.member.Load(n.Helper(), n.Since); heard || now-n.Since > maxWordWait {
			l.propose(n)
		}
	case missions.Offered:
		if now-n.Since > answerTimeout {
			l.fallThrough(n, n.Helper()+" does not answer")
		}
	case missions.Agreed:
		l.keepCommitment(n)
	}
}

// open starts a negotiation, or first waits for word of the helper's load if meta-level control so chooses.
func (l Lead) open(n *negotiation) {
	now := l.Beliefs.Now()
	_, fresh := l.member.Load(n.Helper(), now-freshWord)
	if !fresh && l.ask(meta.Inform, n) == meta.Wait {
		n.Stage, n.Since = missions.Informing, now
	} else {
		l.propose(n)
	}
}

// ask puts a question about a negotiation to meta-level control.
func (l Lead) ask(q meta.Question, n *negotiation) meta.Action {
	about := metalevel.Subject{Mission: n.Mission, Time: 1}
	if !n.Mission.Dormant {
		about = l.Meta.Weigh(n.Mission)
	}
	load, heard := l.member.Load(n.Helper(), l.Beliefs.Now()-freshWord)
	about.Negotiation = metalevel.Negotiation{
		Stake: n.Stake(), Tries: n.tries, HelperLoad: load, HelperHeard: heard,
	}
	return l.Meta.Ask(q, about)
}

// propose chooses a protocol, and opens with the terms that suit the timetable as it stands.
func (l Lead) propose(n *negotiation) {
	n.tries++
	n.protocol = l.ask(meta.Negotiate, n)
	if n.protocol == meta.Forgo {
		l.forgo(n, "meta-level control found it not worth negotiating")
		return
	}
	n.terms = l.termsFor(n)
	l.offer(n)
}

func (l Lead) offer(n *negotiation) {
	l.Meta.Pay(meta.ExchangeCost)
	order := l.orderFor(n)
	n.Stage, n.Since = missions.Offered, l.Beliefs.Now()
	n.OfferID, n.ready = order.Goal.ID, 0

	var err error
	if n.tree, err = task.New(order.Goal.Task, l.Beliefs.Site); err == nil {
		current := func() bool { return n.OfferID == order.Goal.ID && !n.Mission.Ended() }
		err = l.member.Submit(order, team.Print{}, func(feedback msgs.MissionFeedback) {
			if current() {
				l.onFeedback(n, feedback)
			}
		}, func(result team.Result) {
			if current() {
				l.onResult(n, result)
			}
		})
	}
	if err != nil {
		l.fallThrough(n, err.Error())
	}
}

// onFeedback takes in a helper's commitment, or a change of it.
func (l Lead) onFeedback(n *negotiation, f msgs.MissionFeedback) {
	switch {
	case n.Stage == missions.Engaged || f.Misfit == "" && math.IsInf(f.ExpectedFinish, 1):
		return
	case f.Misfit != "":
		l.fallThrough(n, fmt.Sprintf("%s cannot keep to it: %s", n.Helper(), f.Misfit))
		return
	}

	now, before := l.Beliefs.Now().Seconds(), n.Promised
	n.Promised = now + max(0, f.ExpectedFinish-n.terms.hold)
	if n.terms.hold > 0 && slices.Contains(f.Progress.Begun, int32(len(n.tree.Nodes)-1)) {
		n.Promised, n.ready = now, missions.QualityOf(n.tree, f.Progress, partNode)
	}
	if n.Stage == missions.Agreed && math.Abs(n.Promised-max(before, now)) < 1 {
		return
	}

	l.Missions.Invalidate(n.Mission)
	l.Events.Remind(n.Helper() + " has moved its commitment")
	if n.Stage == missions.Offered {
		l.agree(n)
	}
}

func (l Lead) agree(n *negotiation) {
	now := l.Beliefs.Now()
	n.Stage, n.wantedAt = missions.Agreed, now
	if !n.promisedOnce {
		n.giveUpAt, n.promisedOnce = n.Promised+l.Beliefs.GiveUpAfter.Seconds(), true
	}
	l.Reporter.Decide(msgs.Decision{
		Outcome: msgs.DecisionAgree, Trigger: n.Helper() + " has committed",
		Reason: "it expects to have done its part in " + text.Seconds(n.Promised-now.Seconds()),
	}, n.Step)
	if l.Executive.Intention().Is(n.Step) {
		l.Executive.Drop()
	}
}

// onResult takes in the end of an offer. In the multi-step protocol, a refusal leads first to a later
// deadline, and then to an offer that may displace the helper's own work.
func (l Lead) onResult(n *negotiation, result team.Result) {
	t := &n.terms
	n.OfferID = ""
	n.Mission.Progress.Cost += result.Cost
	refused, counter := result.Status == msgs.MissionRejected, clock.Seconds(n.Mission.Release()+result.Counter)

	switch bargains := refused && n.protocol == meta.MultiStep && !t.insists; {
	case n.Stage == missions.Engaged:
	case result.Succeeded() && t.hold == 0:
		l.partDone(n, result.Quality)
	case bargains && !t.countered && result.Counter > 0 && counter < l.lastUse(n):
		t.by, t.countered = (counter+l.lastUse(n))/2, true
		l.offer(n)
	case bargains:
		t.insists = true
		l.offer(n)
	case refused:
		l.fallThrough(n, fmt.Sprintf("%s has refused: %s", n.Helper(), result.Reason))
	default:
		l.fallThrough(n, fmt.Sprintf("the part of %s has %s: %s", n.Helper(), result.Status, result.Reason))
	}
}
