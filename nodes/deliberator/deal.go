package deliberator

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/internal/planning/meta"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/team"
)

const (
	// Word from another robot is fresh for freshWord, and is waited for up to longestWord.
	freshWord, longestWord = 1500 * time.Millisecond, 4 * time.Second

	// An offer that has no answer after unanswered has fallen through.
	unanswered = 10 * time.Second

	// The pause before help is asked for again doubles from firstPause to longestPause.
	firstPause, longestPause = 2 * time.Second, 32 * time.Second

	// A commitment is withdrawn from once the timetable has had no use for it for unwanted, and
	// made afresh once this robot is maxSlip seconds behind it.
	unwanted = 2 * time.Second
	maxSlip  = 30
)

// stage is how far a negotiation has come.
type stage int

const (
	unasked   stage = iota
	informing       // it waits for word from the other robot
	offered
	agreed
	engaged // the part is done, and the other robot stays for what it enables
)

// deal is the negotiation over one of a mission's parts, and then the commitment. Times
// that are floats are the scheduler's.
type deal struct {
	step
	stage    stage
	since    time.Duration // of the stage; for one that is unasked, when it may be
	wantedAt time.Duration // when the timetable last had a use for it
	tries    int

	promisedOnce bool
	trouble      string // why it last fell through

	protocol meta.Action
	terms    terms
	id       string // of the offer, in the team's table
	tree     *task.Tree

	promised float64
	overdue  float64 // give_up_after past the first promise or refusal; 0 before that
	ready    float64 // the quality with which the helper stands ready, or 0
	serves   int     // the step that it stays for
}

// terms are what is asked of a helper.
type terms struct {
	opens, meets, by float64    // when it may start, is needed, and must be done
	hold             float64    // s that it is then to stay
	spot             msgs.Place // where the lead is meanwhile, if that is known
	countered        bool
	insists, gated   bool
}

func (k *deal) helper() string { return k.task().Robot }

// stake returns the share of the mission's worth that hangs on the part.
func (k *deal) stake() float64 {
	m := k.mission
	without := slices.Clone(m.state)
	m.tree.Finish(without, k.node, task.Failed)
	return 1 - m.tree.Best(without, m.got, 0)/cmp.Or(m.best(0), 1)
}

func (m *mission) dealFor(node int) *deal {
	if at := slices.IndexFunc(m.deals, func(k *deal) bool { return k.node == node }); at >= 0 {
		return m.deals[at]
	}
	return nil
}

// negotiate carries a deal on by a cycle.
func (d *Node) negotiate(k *deal, now time.Duration) {
	m := k.mission
	if d.wanted(k) {
		k.wantedAt = now
	}

	switch live := m.tree.Live(m.state, k.node); {
	case k.stage == engaged && !m.tree.Live(m.state, k.serves), k.stage != engaged && !live:
		d.callOff(k)
	case k.stage == unasked && (k.wantedAt < now || now < k.since || now < m.release() || d.review != nil):
	case k.stage == unasked:
		_, fresh := d.team.Load(k.helper(), now-freshWord)
		if !fresh && d.trigger(meta.Inform, d.aboutDeal(k)) == meta.Wait {
			k.stage, k.since = informing, now
		} else {
			d.propose(k, now)
		}
	case k.stage == informing:
		if _, heard := d.team.Load(k.helper(), k.since); heard || now-k.since > longestWord {
			d.propose(k, now)
		}
	case k.stage == offered && now-k.since > unanswered:
		d.fallThrough(k, k.helper()+" does not answer")
	case k.stage == agreed && now-k.wantedAt > unwanted:
		k.overdue, k.promisedOnce = 0, false
		d.fallThrough(k, "the timetable no longer has room for what it enables")
	case k.stage == agreed && inSeconds(now) > k.overdue && k.ready == 0:
		d.fallThrough(k, fmt.Sprintf("%s is %s behind its commitment", k.helper(), text.Span(*d.GiveUpAfter)))
	case k.stage == agreed:
		d.keepTo(k)
	}
}

func (d *Node) aboutDeal(k *deal) subject {
	about := subject{mission: k.mission, time: 1}
	if !k.mission.dormant {
		about = d.weigh(k.mission)
	}
	about.deal = k
	return about
}

// propose chooses a protocol, and opens with the terms that suit the timetable as it stands.
func (d *Node) propose(k *deal, now time.Duration) {
	k.tries++
	if k.protocol = d.trigger(meta.Negotiate, d.aboutDeal(k)); k.protocol == meta.Forgo {
		d.forgo(k, "meta-level control found it not worth negotiating")
		return
	}
	k.terms = d.termsFor(k)
	d.makeOffer(k, now)
}

func (d *Node) makeOffer(k *deal, now time.Duration) {
	d.pay(meta.ExchangeCost)
	order := d.orderFor(k, now)
	k.stage, k.since, k.id, k.ready = offered, now, order.Goal.ID, 0

	var err error
	if k.tree, err = task.New(order.Goal.Task, d.Site); err == nil {
		current := func() bool { return k.id == order.Goal.ID && !k.mission.ended }
		err = d.team.Submit(order, 0, func(f msgs.MissionFeedback) {
			if current() {
				d.hearHelper(k, f)
			}
		}, func(result team.Result) {
			if current() {
				d.helpEnded(k, result)
			}
		})
	}
	if err != nil {
		d.fallThrough(k, err.Error())
	}
}

// hearHelper takes in a commitment, or a change of it.
func (d *Node) hearHelper(k *deal, f msgs.MissionFeedback) {
	m, now := k.mission, d.clock.now()
	switch {
	case k.stage == engaged || f.Misfit == "" && math.IsInf(f.ExpectedFinish, 1):
		return
	case f.Misfit != "":
		d.fallThrough(k, fmt.Sprintf("%s cannot keep to it: %s", k.helper(), f.Misfit))
		return
	}

	before := k.promised
	k.promised = inSeconds(now) + max(0, f.ExpectedFinish-k.terms.hold)
	if k.terms.hold > 0 && slices.Contains(f.Progress.Begun, int32(len(k.tree.Nodes)-1)) {
		k.promised, k.ready = inSeconds(now), qualityOf(k.tree, f.Progress, helpRoot)
	}
	if k.stage == agreed && math.Abs(k.promised-max(before, inSeconds(now))) < 1 {
		return
	}

	d.disturb()
	m.stale = true
	d.remind(k.helper() + " has moved its commitment")
	if k.stage == offered {
		k.stage, k.wantedAt = agreed, now
		if !k.promisedOnce {
			k.overdue, k.promisedOnce = k.promised+d.GiveUpAfter.Seconds(), true
		}
		d.decide(msgs.Decision{
			Outcome: msgs.DecisionAgree, Trigger: k.helper() + " has committed",
			Reason: fmt.Sprintf("it expects to have done its part in %s", text.Seconds(k.promised-inSeconds(now))),
		}, k.step)
		if i := d.intention; i != nil && i.step == k.step {
			d.drop()
		}
	}
}

// qualityOf returns what a node has come to by some progress.
func qualityOf(tree *task.Tree, p msgs.Progress, node int) float64 {
	m := newMission(msgs.MissionGoal{}, tree, standing{Progress: p})
	_ = m.replay() // what cannot be replayed counts for nothing
	return m.secured(node)
}

func (d *Node) helpEnded(k *deal, result team.Result) {
	m, t := k.mission, &k.terms
	k.id = ""
	m.Progress.Cost += result.Cost
	counter := inSeconds(m.release() + result.Counter)

	switch bargains := result.Status == msgs.MissionRejected && k.protocol == meta.MultiStep && !t.insists; {
	case k.stage == engaged:
	case result.Succeeded() && t.hold == 0:
		d.partDone(k, result.Quality)
	case bargains && !t.countered && result.Counter > 0 && counter < d.lastUse(k):
		t.by, t.countered = (counter+d.lastUse(k))/2, true
		d.makeOffer(k, d.clock.now())
	case bargains:
		t.insists = true
		d.makeOffer(k, d.clock.now())
	case result.Status == msgs.MissionRejected:
		d.fallThrough(k, fmt.Sprintf("%s has refused: %s", k.helper(), result.Reason))
	default:
		d.fallThrough(k, fmt.Sprintf("the part of %s has %s: %s", k.helper(), result.Status, result.Reason))
	}
}

func (d *Node) partDone(k *deal, quality float64) {
	m := k.mission
	if k.stage = unasked; !m.tree.Live(m.state, k.node) {
		return
	}
	m.realise(k.node, quality)
	d.finish(k.step, task.Done)
	d.notice(m, k.helper()+" has done its part")
	d.feedBack(m)
	d.conclude(m)
}

// callOff withdraws any offer, or lets a helper go.
func (d *Node) callOff(k *deal) {
	if k.id != "" {
		_, _ = d.team.Amend(msgs.AmendRequest{Mission: k.id, Cancel: true}) // it may have just ended
	}
	if k.stage == agreed {
		d.disturb()
		k.mission.stale = true
	}
	k.stage, k.id, k.ready = unasked, "", 0
}

// fallThrough ends a negotiation or a commitment, and decides whether to try again.
func (d *Node) fallThrough(k *deal, why string) {
	m := k.mission
	if d.callOff(k); !m.tree.Live(m.state, k.node) {
		return
	}
	now := d.clock.now()
	k.trouble, k.overdue = why, cmp.Or(k.overdue, inSeconds(now+*d.GiveUpAfter))
	if inSeconds(now) > k.overdue || d.trigger(meta.Retry, d.aboutDeal(k)) == meta.Forgo {
		d.forgo(k, why)
		return
	}

	pause := min(firstPause<<min(k.tries-1, 8), longestPause)
	k.since = now + pause
	d.decide(msgs.Decision{
		Outcome: msgs.DecisionRetry, Trigger: why,
		Reason: fmt.Sprintf("%s is asked again in %s", k.helper(), text.Span(pause)),
	}, k.step)
	if i := d.intention; i != nil && i.mission == m && i.phase == poised {
		d.drop()
	}
	d.disturb()
	m.stale = true
	d.notice(m, "help has fallen through")
}

func (d *Node) forgo(k *deal, why string) {
	k.stage = unasked
	d.giveUp(k.step, "there is no agreement with "+k.helper(), why, msgs.MissionFailed)
}
