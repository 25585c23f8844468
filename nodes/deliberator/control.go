package deliberator

import (
	"time"

	"github.com/milou-robot/milou/internal/planning/schedule"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/travel"
)

const (
	// thought is the steps of scheduling in a cycle: a few milliseconds' worth.
	thought = 500_000

	// longestIdle is how long the robot stands and thinks. After that it follows
	// the timetable as it stands, and thinks on the way.
	longestIdle = 4 * time.Second
)

// think is the short-term scheduler. It gives a cycle's thought to the control
// tasks that events call for, and any that is left to the optimiser. Control costs
// the timetable nothing while the robot is busy. While it is free, control goes
// first only if there is the slack for it, or more at stake than would be put at risk.
func (d *Node) think(now time.Duration) {
	d.admitArrivals(now)
	if !d.ready() {
		return
	}
	if d.free(now) {
		d.goOn(now)
	}

	if now >= d.wakeAt {
		d.wakeAt = never
		d.remind(d.wakeFor)
	}
	if d.review == nil && len(d.events) > 0 {
		d.beginReview(now)
	}

	switch r := d.review; {
	case r == nil:
		d.optimise(now)
	case d.advance(r, now):
		d.review = nil
		d.commit(now, r)
	case d.free(now) && now >= r.actBy && !d.silent(now):
		d.actUnreviewed(now, r)
	}

	// Whatever comes before the next cycle can be answered at once.
	d.quota = d.world.Work + thought
}

// ready reports whether the robot may start on anything. Before the navigator is
// heard, an intention could share its ID with one from before a restart.
func (d *Node) ready() bool {
	return d.heard && d.ledger.fault == nil && (d.Site.Reserve == nil || d.power.read) &&
		(d.team == nil || d.team.Settled())
}

// free reports whether the robot has nothing in hand.
func (d *Node) free(now time.Duration) bool {
	return d.intention == nil && (d.hungUp == nil || now-d.hungUpAt > stopping)
}

// goOn starts at once on a step that is tied to the last.
func (d *Node) goOn(now time.Duration) {
	m := d.floor
	if m == nil || d.wentOn || m.ponders() || d.guide != nil && !m.chore {
		return
	}
	d.wentOn = true

	next := step{m, m.tree.Next(m.state)[0]}
	if !m.chore {
		if d.refresh(now); !d.tour.Has(&m.job) && d.Strategy == AMSIA && !m.dormant {
			d.offer(m)
		}
		stops := d.tour.Stops()
		if len(stops) == 0 || !stops[0].Tied {
			return
		}
		next = opening(stops[0].Visit)
	}

	decision := msgs.Decision{Outcome: msgs.DecisionAdopt, Trigger: d.doneText, Reason: d.explainNext(next)}
	d.takeUp(now, decision, next)
	for i, e := range d.events {
		d.events[i].routine = e.routine || e.text == d.doneText
	}
}

// choose returns the reviewer that there is time for, and when the robot must
// act even without its result.
func (d *Node) choose(now time.Duration, pending events) (_ reviewer, actBy time.Duration) {
	stops := d.tour.Stops()
	if len(stops) == 0 {
		return thorough, now + longestIdle
	}

	// A review may use up slack for the time that it should take. Beyond that, margins are kept.
	room := d.tour.Slack() + d.world.Pause
	wait := max(thorough.time, room-stops[0].Margin())
	if missionOf(stops[0].Job()).outlook.rough || pending.worth() > d.tour.AtRisk(longestIdle.Seconds()) {
		room, wait = longestIdle.Seconds(), longestIdle.Seconds()
	}

	actBy = now + travel.Span(min(room, wait, longestIdle.Seconds()))
	if d.intention != nil || room >= thorough.time {
		return thorough, actBy
	}
	return brief, actBy
}

// actUnreviewed is the emergency source of control. It starts on the timetable as it stands.
func (d *Node) actUnreviewed(now time.Duration, r *review) {
	if d.stale {
		d.refresh(now)
	}
	stops := d.tour.Stops()
	if len(stops) == 0 || stops[0].Charging != nil || d.departure(&stops[0]) > inSeconds(now) ||
		d.power.docked || d.guide != nil {
		return
	}

	const reason = "it is first in the timetable; the review takes long, and goes on meanwhile"
	decision := msgs.Decision{Outcome: msgs.DecisionAdopt, Trigger: r.trigger(), Reason: reason}
	d.takeUp(now, decision, opening(stops[0].Visit))
	r.events = events{{text: "the review is done"}}
}

// optimise uses a cycle in which no event is pending. It asks for the travel
// times that are lacking, and then searches for as long as the problem deserves.
func (d *Node) optimise(now time.Duration) {
	switch {
	case d.search != nil:
		if d.search.Work(d.quota - d.world.Work) {
			before := d.tour
			if d.disturb(); d.tour != before {
				d.refresh(now)
				d.report(now)
			}
		}
	case d.Strategy != AMSIA || d.survey != nil && d.awaited(d.survey, now):
	case d.unsurveyed:
		if q := d.gap(); len(q.legs) > 0 {
			d.survey = q
			d.ask(q, now, patience)
		} else if d.unsurveyed = false; d.survey != nil {
			d.survey = nil
			d.remind("the navigator has told of more ways")
		}
	case d.intention != nil && d.credit > 2*thorough.effort && d.Control.Unit == 0 && !d.meta.deferred:
		d.refresh(now)
		d.tour.Hold()
		d.search = d.newSearch(d.tour, d.credit)
	}
}

// earn gives the optimiser credit for a new mission. A quarter of the problem
// being new earns a thorough search.
func (d *Node) earn(m *mission) {
	const renewal = 4

	whole := schedule.Effort(d.size())
	d.credit = min(whole, d.credit+whole*renewal*len(m.job.Openers())/d.size())
}

// size returns about how many visits there are to choose from.
func (d *Node) size() int { return max(len(d.tour.Stops()), len(d.jobs)) }

func (d *Node) newSearch(t *schedule.Tour, effort int) *schedule.Search {
	d.searches++
	return t.Search(d.contenders(t), effort, d.searches)
}
