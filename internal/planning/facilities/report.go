package facilities

import (
	"math"
	"slices"
	"time"

	"github.com/milou-robot/milou/behaviour/fuzzy"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/planning/monitor"
	"github.com/milou-robot/milou/msgs"
)

// newsLife is how long an opportunity stays in the status, in case a status is dropped.
const newsLife = 10 * time.Second

// Report takes the navigator's status, which must name its floor, and makes it the status of the whole
// intention.
func (r *Rider) Report(status *msgs.NavigatorStatus) {
	carried := status.Floor != r.status.Floor
	if r.trip.settling() && status.State == msgs.StateHalted && status.Cause == msgs.CauseInput {
		status.State, status.Goodness, status.Competence = msgs.StateIdle, 1, 1
	}
	r.status = *status
	if carried { // by hand, and the navigator has dropped its goal
		r.direction = msgs.Intention{Stay: true}
		r.course.resume()
		r.trip.finish()
	}
	for len(r.news) > 0 && (r.Now()-r.news[0].SeenAt).Abs() > newsLife {
		r.news = r.news[1:]
	}
	if len(r.news) > 0 {
		status.Opportunities = slices.Concat(status.Opportunities, r.news)
	}
	if r.trip.phase > away && r.trip.stop() != nil && r.trip.inLift() {
		status.Lift = r.trip.lift.Name
	}
	if r.trip.phase == away && r.course.level && !r.course.cutOff() {
		return
	}

	goodness := monitor.Full.And(status.Goodness, troubleOf(status))
	competence := monitor.Full.And(status.Competence, troubleOf(status))
	status.IntentionID, status.Satisfaction, status.Alternatives = r.intention.ID, 0, nil
	switch {
	case r.lapsed():
		status.State, competence = msgs.StateHalted, monitor.Degree{Trouble: monitor.Lapsed}
		fallthrough
	case status.State == msgs.StateHalted:
		status.DistanceToGo, status.TimeToGo = math.Inf(1), math.Inf(1)
	case r.intention.Stay:
		status.State, status.DistanceToGo, status.TimeToGo = msgs.StateIdle, math.Inf(1), math.Inf(1)
	case r.course.ride == nil || r.trip.phase <= clearing || r.trip.stop() == nil:
		competence = r.course.report(status)
	default:
		goodness = goodness.And(r.course.rest.Goodness, monitor.Trouble{
			Cause: msgs.CauseMap, Reason: "the way from the lift is poor", Remedy: "open a better way",
		})
		competence = r.trip.report(status, competence)
	}
	status.Cause, status.Reason, status.Remedy = "", "", ""
	monitor.Assess(status, goodness, competence, monitor.Conflict(status.Conflict))
}

// settling reports whether the robot stands in a cabin, and has yet to get its first readings on a new map.
func (t *trip) settling() bool {
	return (t.phase == riding || t.phase == leaving) && (t.Now()-t.changedAt).Abs() <= msgs.Cycle
}

func troubleOf(status *msgs.NavigatorStatus) monitor.Trouble {
	return monitor.Trouble{Cause: status.Cause, Reason: status.Reason, Remedy: status.Remedy}
}

// report fills in the status of a goal for which there is no ride, and returns its competence.
func (c *course) report(status *msgs.NavigatorStatus) monitor.Degree {
	status.DistanceToGo, status.TimeToGo = math.Inf(1), math.Inf(1)
	switch {
	case !c.planned || c.level || c.ride != nil:
		status.State = msgs.StatePlanning
		return monitor.Full
	case c.ruledOut != "":
		status.State = msgs.StateUnreachable
		return monitor.Degree{Trouble: monitor.RuledOut(c.ruledOut)}
	default:
		status.State = msgs.StateBlocked
		return monitor.Degree{Trouble: monitor.Trouble{
			Cause: msgs.CauseLift, Reason: "no way to floor " + c.goal.Floor + " may be used",
			Remedy: "open a lift, or the way to one",
		}}
	}
}

// report fills in the status of a goal that lies beyond the lift. It returns the competence, given the
// navigator's own.
func (t *trip) report(status *msgs.NavigatorStatus, competence monitor.Degree) monitor.Degree {
	const distant = 0.4 // the competence of a plan whose lift is in doubt, and has yet to be reached

	driving := status.State == msgs.StateDriving && geom.Finite(status.TimeToGo)
	if t.phase == approaching && !driving && status.State != msgs.StateArrived {
		if status.State == msgs.StateUnreachable {
			status.State = msgs.StateBlocked
		}
		return competence
	}
	if t.phase != approaching || !driving {
		status.DistanceToGo, status.TimeToGo = 0, 0
	}
	if status.State != msgs.StateBlocked || t.phase != leaving {
		status.State = msgs.StateDriving
	}
	status.DistanceToGo += t.course.rest.Distance + grid.Pitch
	status.TimeToGo += t.timeLeft() + t.course.rest.Time

	why, _, _ := t.lift.doubt(t.Now())
	switch expected := t.expectedWait(); {
	case why != "" && (t.phase == waiting || t.phase == riding || t.phase == retreating):
		status.State, status.DistanceToGo, status.TimeToGo = msgs.StateBlocked, math.Inf(1), math.Inf(1)
		return monitor.Degree{Trouble: t.lift.trouble(why)}
	case why != "" && t.phase == approaching:
		return competence.And(distant, t.lift.trouble(why))
	case t.phase == waiting:
		due := fuzzy.Falling(t.waited.Seconds(), (expected + grace/3).Seconds(), (2*expected + grace).Seconds())
		if t.lift.busy(t.Now()) {
			due = max(due, distant)
		}
		return competence.And(due, t.lift.trouble("is slow to come"))
	default:
		return competence
	}
}

// timeLeft returns the seconds from the waiting spot, or from now if that is later, until the robot is off
// the lift.
func (t *trip) timeLeft() float64 {
	half, ride := t.journeys.transfer/2, t.lift.Ride(t.status.Floor, t.course.ride.to).Seconds()
	switch lasted := t.lasted.Seconds(); t.phase {
	case boarding:
		return max(1, half-lasted) + ride + half
	case riding:
		return max(1, ride-lasted) + half
	case leaving:
		return max(1, half-lasted) + ride
	default:
		wait := t.course.ride.wait
		return max(wait-t.waited.Seconds(), wait/2) + ride + 2*half
	}
}
