package agenda

import (
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/planning/schedule"
	"github.com/milou-robot/milou/nodes/deliberator/internal/clock"
	"github.com/milou-robot/milou/nodes/deliberator/internal/events"
	"github.com/milou-robot/milou/nodes/deliberator/internal/missions"
)

const (
	// A detailed review offers a place to the missions that have just lost theirs, to the maxOffered others of
	// most worth, and to maxRotated more in turn.
	maxOffered = 3
	maxRotated = 16

	// maxInterruptions is how often a review starts again. After that it makes do with what it has.
	maxInterruptions = 3

	// maxIdle is how long the robot stands and thinks. After that it follows the timetable as it stands, and
	// thinks on the way.
	maxIdle = 4 * time.Second
)

// reviewer is one of AMSIA's knowledge sources that keep the timetable.
type reviewer struct {
	time         float64 // s that it takes, with the navigator's answer
	effort       int     // the most steps of search
	alternatives int     // how many other first steps it compares
}

var (
	thorough = reviewer{time: 0.6, effort: 2 * cycleBudget, alternatives: 3}
	brief    = reviewer{time: 0.3, effort: cycleBudget / 4, alternatives: 1}

	// mender only keeps the timetable feasible. It is for when meta-level control spends nothing on more.
	mender = reviewer{time: 0.2}
)

// Review is one deliberation. It asks the navigator about the places in view, mends the timetable, offers
// places to the missions that have none, searches for a better order, and compares that with the best orders
// for other first steps.
type Review struct {
	// Events are what the review deals with. The first is its trigger.
	Events events.List

	// ActBy is when a free robot must act, even without the result.
	ActBy time.Duration

	// Audit is set if the review only finds out what news that was passed over would have changed.
	Audit bool

	// Candidates are the result, best first. There is none if there is nothing to do.
	Candidates []Candidate

	// IntentionMisfits is set if a timetable that starts with the intention was sought, and there is none.
	IntentionMisfits bool

	a        *Agenda
	reviewer reviewer
	focus    *focus
	request  *estimateRequest
	informed bool // the answer to request has been acted on

	current       bool // nothing has changed since the review mended the timetable
	interruptions int
	offers        []*missions.Mission // the missions that have yet to be offered a place
	searched      int                 // steps of search so far
	improved      bool                // the search is over
	openers       []*schedule.Visit   // the other first visits that have yet to be compared
}

// Trigger returns the text of the most important event.
func (r *Review) Trigger() string { return r.Events[0].Text }

// Detailed reports whether the review does more than keep the timetable feasible.
func (r *Review) Detailed() bool { return r.reviewer != mender }

// Review does a cycle's part of a review, and begins one if there are events. It returns
// nil if there is none.
func (a *Agenda) Review() (r *Review, done bool) {
	if a.review == nil && a.Events.Empty() {
		return nil, false
	}
	if a.review == nil {
		a.beginReview()
	}

	r = a.review
	if a.Estimates.awaited(r.request) {
		return r, false
	}
	r.prepare()
	if !a.strategy.review(r) {
		return r, false
	}

	a.review = nil
	if len(r.Candidates) == 0 {
		r.startCandidates()
	}
	return r, true
}

func (a *Agenda) beginReview() {
	a.Refresh()
	r := &Review{a: a, Events: a.Events.Take()}
	detailed := a.Meta.BeginReview(r.Events, a.fillIdleTime)
	r.Audit = !detailed && slices.ContainsFunc(r.Events, func(e events.Event) bool { return e.Audit })

	r.focus = a.Estimates.focus()
	r.chooseReviewer()
	if !detailed && !r.Audit {
		r.reviewer = mender
	}
	if detailed {
		for _, job := range a.jobs {
			m := missions.Of(job)
			m.Recheck, m.Delayed = m.Recheck || m.Delayed, false
		}
	}

	r.request = &estimateRequest{legs: r.focus.legs(a.Beliefs.Travel)}
	a.review = r
	a.Estimates.ask(r.request)
}

// fillIdleTime turns to the missions that wait for a place, if there is nothing else to do. It reports
// whether to do so in detail.
func (a *Agenda) fillIdleTime() (detailed bool) {
	if a.Executive.Intention() != nil || len(a.tour.Stops()) > 0 {
		return false
	}
	waiting := slices.DeleteFunc(a.tour.Outsiders(a.jobs), func(j *schedule.Job) bool {
		return a.world.Alone(j) == nil
	})
	if len(waiting) == 0 {
		return false
	}

	if a.Meta.InDetail(a.Meta.Weigh(missions.Of(waiting[0]))) {
		return true
	}
	for _, job := range firstN(waiting, crowd) {
		a.SlipIn(missions.Of(job))
	}
	return false
}

// chooseReviewer is AMSIA's short-term scheduler. It picks the reviewer that there is time for, and sets
// ActBy. A review costs the timetable nothing while the robot is busy. While the robot is free, a review goes
// first only if there is the slack for it, or more at stake than the delay would put at risk.
func (r *Review) chooseReviewer() {
	a, first, now := r.a, r.a.View().First(), r.a.Beliefs.Now()
	r.reviewer, r.ActBy = thorough, now+maxIdle
	if first == nil {
		return
	}

	// A review may use up slack for the time that it should take. Beyond that, margins are kept.
	room := a.tour.Slack() + a.world.Pause
	wait := max(thorough.time, room-first.Margin())
	if missions.Of(first.Job()).Forecast.Rough || r.Events.Worth() > a.tour.AtRisk(maxIdle.Seconds()) {
		return
	}

	r.ActBy = now + clock.Duration(min(room, wait, maxIdle.Seconds()))
	if a.Executive.Intention() == nil && room < thorough.time {
		r.reviewer = brief
	}
}

// interrupt has the review mend the timetable again, and counts the steps of any search that was cut short.
// It may be called on nil.
func (r *Review) interrupt(searched int) {
	if r == nil {
		return
	}
	r.searched += searched
	if r.current {
		r.interruptions++
	}
	r.current, r.improved, r.Candidates, r.IntentionMisfits = false, false, nil, false
}

// prepare acts on the navigator's answer, and brings the timetable up to date after any interruption.
func (r *Review) prepare() {
	a := r.a
	if !r.informed {
		r.informed = true
		r.Events = append(r.Events, a.Events.During(r.giveUpRuledOut)...)
		a.Refresh()
		if r.Detailed() {
			r.offers = r.chooseOffers()
		}
	}
	if !r.current {
		a.expandNear()
		a.RefreshIfStale()
		r.current = true
	}
}

// giveUpRuledOut gives up the steps in view that the map has no way to, so that no effort goes into a mission
// that cannot be finished.
func (r *Review) giveUpRuledOut() {
	a, table := r.a, r.a.Beliefs.Travel
	if a.Beliefs.Halted() { // the robot may not be where it thinks
		return
	}
	for _, m := range r.focus.missions {
		for _, s := range m.Steps(m.Remaining()) {
			if m.Ended() || m.StandsFor != nil || m.Release() > a.Beliefs.Now() || !s.IsGoto() ||
				!slices.Contains(r.focus.places, table.Number(s.Task().Place)) {
				continue
			}
			why := table.RuledOut(s.Task().Place)
			if why == "" || a.Missions.Undecided(m) || !slices.Contains(m.Remaining(), s.Node) {
				continue
			}
			if a.Source.RuledOut(s) {
				break
			}
			a.Executive.GiveUp(s, r.Trigger(), "it is unreachable: "+why)
		}
	}
}

// chooseOffers returns the missions that the review tries to find a place for. The search tries the others,
// unless there are too many for it.
func (r *Review) chooseOffers() (offers []*missions.Mission) {
	a := r.a
	outsiders := a.contenders(a.tour)
	many := len(outsiders) > schedule.MaxOutsiders || len(a.tour.Stops()) > schedule.Head
	a.rotation += maxRotated

	for i, job := range outsiders {
		m := missions.Of(job)
		if m.Recheck && len(offers) < crowd || i < maxOffered || many && a.inTurn(i, len(outsiders)) {
			offers = append(offers, m)
			m.Recheck = false
		}
	}
	return offers
}

// inTurn reports whether one of some missions with no place is among those that are looked
// at again this time.
func (a *Agenda) inTurn(index, count int) bool { return (index+a.rotation)%count < maxRotated }

// search does a cycle's part of the scheduling, and reports whether that is done.
func (r *Review) search() (done bool) {
	hurried := r.interruptions > maxInterruptions
	if !r.Detailed() || r.makeOffers() && r.improve() && r.compare() {
		return true
	}
	if hurried {
		r.endSearch()
	}
	return hurried
}

func (r *Review) makeOffers() (done bool) {
	for ; len(r.offers) > 0 && r.a.budget() > 0; r.offers = r.offers[1:] {
		r.a.strategy.readmit(r.offers[0])
	}
	return len(r.offers) == 0
}

// improve searches for a better order.
func (r *Review) improve() (done bool) {
	if r.improved {
		return true
	}

	a, o := r.a, &r.a.optimiser
	effort := min(r.reviewer.effort, o.fullEffort(), max(o.credit+r.searched, brief.effort)) - r.searched
	if o.search == nil && effort > 0 && len(a.jobs) > 0 {
		o.search = o.newSearch(a.tour, effort)
	}
	if o.search != nil && !o.search.Work(a.budget()) {
		return false
	}

	r.endSearch()
	r.openers = r.alternatives()
	return true
}

// endSearch ends any search, whose best becomes the first candidate.
func (r *Review) endSearch() {
	r.searched += r.a.optimiser.stop()
	if !r.improved {
		r.startCandidates()
	}
	r.improved = true
}

// Close ends a review that has been acted on. The optimiser then asks for any travel times
// that it did not cover.
func (r *Review) Close() { r.a.optimiser.unsurveyed = len(r.focus.places) > maxPaired }
