package deliberator

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/planning/schedule"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/travel"
)

const (
	// Costs within sameSeconds are alike. An intention is left only for an
	// option that is cheaper by that, and by switchShare of its own cost too.
	sameSeconds = 5
	switchShare = 0.1

	// A wait is left only to save worth, or for waitLoyalty seconds of cost.
	waitLoyalty = 600

	// Values are alike within sameShare of the least worth.
	sameShare = 0.05

	// noReturn is how long a step that was left is not gone back to, unless that
	// saves a deadline or nothing else is left.
	noReturn = time.Minute
)

// commit ends a review. It settles on a timetable, and does what that starts with.
func (d *Node) commit(now time.Duration, r *review) {
	if len(r.futures) == 0 && len(d.tour.Stops()) > 0 {
		r.futures = []future{{d.tour, d.tour.Appraise()}}
	}

	if r.audit && d.committed() {
		d.audit(r)
		return
	}
	if r.reviewer != mender {
		d.takeStock(r)
	}

	decision := msgs.Decision{Trigger: r.trigger(), Options: summary(r.futures)}
	switch {
	case d.intention.engrossed() || len(r.futures) == 0:
	case d.world.Held == nil:
		best := d.nearestOfTheBest(r.futures)
		d.tour, decision.Reason = best.Tour, d.explainChoice(now, r.futures, best)
	default:
		d.tour, decision.Reason = d.reconsider(r)
	}

	d.report(now)
	d.showBlackboard(r.events)
	d.unsurveyed, d.showAt = len(r.focus.places) > maxPaired, 0

	switch {
	case d.intention.engrossed():
	case d.intention == nil && !d.free(now):
		d.wake(now+msgs.Cycle, r.trigger())
	default:
		d.pursue(now, decision, r.events[0].routine)
	}
	d.watchTheClock()
	d.abandon()
}

func (d *Node) sameValue() float64 { return sameShare * d.world.MinWorth() }

// nearestOfTheBest returns the future with the nearest first step among those
// that are as good as the best, as far as estimates can tell. What is done
// early stays done, whatever happens next.
func (d *Node) nearestOfTheBest(futures []future) future {
	best := futures[0]
	equals := slices.DeleteFunc(slices.Clone(futures), func(f future) bool {
		return f.Value < best.Value-d.sameValue()/10 || f.Delay > best.Delay+sameSeconds ||
			f.first().mission != best.first().mission
	})
	return slices.MinFunc(equals, func(a, b future) int {
		return cmp.Compare(d.nearness(a.stop().Visit), d.nearness(b.stop().Visit))
	})
}

// reconsider chooses between the intention and leaving it.
func (d *Node) reconsider(r *review) (_ *schedule.Tour, reason string) {
	switch held, best := d.verdict(r); {
	case held == nil:
		return best.Tour, d.explainDesertion(*best)
	case best != held:
		return best.Tour, d.explainSwitch(*best, *held)
	case r.reviewer == mender:
		return held.Tour, d.trouble(held.first()) + "the timetable is not worth another look"
	default:
		return held.Tour, d.explainKeep(r.futures, *held)
	}
}

// displaces reports whether a future is enough better to leave an intention for.
func (d *Node) displaces(f, held future, now time.Duration) bool {
	if gain := f.Value - held.Value; gain > d.sameValue() || gain < -d.sameValue() {
		return gain > 0
	}

	record := f.first().mission.records[f.first().node]
	if record != nil && record.left && now-record.leftAt < noReturn {
		return false
	}
	return held.Delay-f.Delay > max(d.world.Loyalty, switchShare*min(held.Delay, d.nearness(held.stop().Visit)))
}

// pursue makes the intention what the timetable starts with: a step, the dock, or rest.
func (d *Node) pursue(now time.Duration, decision msgs.Decision, routine bool) {
	guided := d.guide != nil
	next, reason, some := d.next(now)
	i := d.intention
	decision.Reason = cmp.Or(reason, decision.Reason)

	switch {
	case guided && d.guide == nil: // it has handed back, which calls for another review
		return
	case !some && i == nil:
		d.resting = decision.Reason
		return
	case !some:
		d.resting, decision.Outcome = decision.Reason, msgs.DecisionPutOff
		d.decide(decision, i.step)
		d.drop()
		d.feedBack(i.mission)
		return
	case i == nil:
		decision.Outcome = msgs.DecisionAdopt
	case i.step == next || i.mission.chore && next.mission.chore:
		if decision.Outcome = msgs.DecisionKeep; !routine {
			d.decide(decision, i.step)
		}
		return
	default:
		decision.Outcome = msgs.DecisionSwitch
		i.record().left, i.record().leftAt = true, now
	}

	d.takeUp(now, decision, next)
}

// takeUp tells of a decision and acts on it. A robot that is to move undocks first.
func (d *Node) takeUp(now time.Duration, decision msgs.Decision, s step) {
	if _, away := d.destination(s); away || d.skill(s).Drives && !s.mission.chore {
		if undocking, needed := d.undocking(); needed {
			s, decision.Reason = undocking, fmt.Sprintf("the robot is to leave its dock for %s", s)
		}
	}
	if !s.closes() && s.mission.gated(s.node) {
		decision.Reason += "; it cannot start until another robot is ready"
	}
	d.decide(decision, s)
	d.adopt(now, s, decision.Reason)
}

// next returns the step to take now, if there is one. The reason is empty if that
// is the timetable's first.
func (d *Node) next(now time.Duration) (_ step, reason string, some bool) {
	if d.guide != nil {
		return d.guided(now)
	}
	if s, some := d.longShot(now); some {
		return s, "it looks set to miss its deadline, but may not, and trying makes nothing else late", true
	}

	stops, i := d.tour.Stops(), d.intention
	if len(stops) == 0 {
		reason = "there is nothing to do"
		if i != nil && !i.mission.chore {
			reason = i.mission.outlook.misfit
		}
		return d.rest(now, reason)
	}

	if s, reason, some, needed := d.recharge(now); needed {
		return s, reason, some
	}

	first := &stops[0]
	s, leave := opening(first.Visit), d.departure(first)
	if leave > inSeconds(now+msgs.Cycle) && (i == nil || i.step != s) {
		d.wake(travel.Span(leave), "it is time for "+s.String())
		wait := text.Seconds(first.Start - inSeconds(now))
		return step{}, fmt.Sprintf("%s is not due to start for %s", s, wait), false
	}

	if d.power.docked && d.dockFailed(now) {
		return step{}, d.powerFault(now), false
	}
	return s, "", true
}

// recharge returns what to do, if the timetable starts with a charge that is not over.
func (d *Node) recharge(now time.Duration) (_ step, reason string, some, needed bool) {
	stops := d.tour.Stops()
	if len(stops) == 0 || stops[0].Charging == nil {
		return step{}, "", false, false
	}

	s, leave, level := opening(stops[0].Visit), d.departure(&stops[0]), percent(stops[0].Charging.Level)
	switch {
	case !d.power.charging():
		s, reason, some = d.goCharge(now, fmt.Sprintf("the battery is at %s and its reserve is %s;"+
			" it is to charge to %s before %s", percent(d.power.level), percent(d.Site.Reserve.Share), level, s))
		return s, reason, some, true
	case leave > inSeconds(now+msgs.Cycle):
		d.wake(travel.Span(leave), "the battery has enough charge")
		return step{}, fmt.Sprintf("it charges to %s before %s", level, s), false, true
	default:
		return step{}, "", false, false
	}
}

// departure returns when to set off for a stop.
func (d *Node) departure(s *schedule.Stop) float64 {
	if c := s.Charging; c != nil {
		return max(c.Enough, c.Leave-d.world.Lead(s.Start-c.Leave))
	}
	return s.Opens - s.Leg.Time - d.world.Lead(s.Leg.Time+s.Leg.Worse)
}

// wake has the timetable reviewed at a time.
func (d *Node) wake(at time.Duration, why string) { d.wakeAt, d.wakeFor = at, why }

// watchTheClock notes when the step in hand would start to make others late.
func (d *Node) watchTheClock() {
	const minSlip = 5 // s

	d.arriveBy = schedule.Never
	if stops := d.tour.Stops(); len(stops) > 0 && d.intention != nil && !d.intention.mission.chore {
		d.arriveBy = d.world.Now + stops[0].Leg.Time + max(minSlip, d.tour.Slack())
	}
}
