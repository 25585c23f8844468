package facilities

import (
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/msgs"
)

// await drives to the lift, calls it, and waits clear of its door.
func (t *trip) await() {
	now, spot := t.Now(), geom.Point{X: t.spots[0].X, Y: t.spots[0].Y}
	near := t.position().Distance(spot) < nearSpot && !t.Site.On(t.status.Floor).BehindWall(t.position(), spot)
	inTheWay := t.Site.On(t.status.Floor).NoStoppingAt(t.position(), t.Reach)
	switch {
	case t.phase == waiting && (!near || inTheWay && t.lasted > clearingTime):
		t.enter(approaching)
	case t.phase == waiting:
	case t.arrived() || near && t.blockedFor > time.Second && !inTheWay:
		t.enter(waiting)
	case t.blockedFor > blockedPatience && (near || t.status.State == msgs.StateUnreachable):
		t.nextSpot()
	}

	if t.phase == approaching {
		t.drive(t.spots[0])
	} else {
		t.stand(true)
	}
	pausing := now < t.callAt && t.callAt-now <= doubtLife
	queuing := t.called() && t.position().Distance(spot) < 2*nearSpot
	soon := t.status.TimeToGo < callAhead && t.lasted > msgs.Cycle
	if pausing || t.lift.outOfService(now) != "" && !t.lift.working() || !near && !queuing && !soon {
		return
	}

	if !t.called() {
		t.queued = t.journeys.queueing(t.lift, now)
	}
	t.claim(t.status.Floor)
	if t.phase == waiting && !t.halted() {
		t.waited += msgs.Cycle
	}
	if t.granted() && !t.halted() {
		t.recordWait(true)
		t.lift.failure, t.overdue = "", false
		t.enter(boarding)
	} else if t.overdue || t.forsaken() {
		t.overdue = true
		t.lift.fail("has not come", now)
	}
}

func (t *trip) recordWait(came bool) {
	if (t.waited > 0 || came) && t.shutOuts == 0 {
		t.navigator.HabitsOn(t.status.Floor).WaitedForLift(t.lift.Name, t.waited, came)
	}
	t.waited = 0
}

// expectedWait returns how long the lift should take to come.
func (t *trip) expectedWait() time.Duration {
	return duration(t.journeys.wait(t.lift, t.status.Floor) + t.queued)
}

// called reports whether the robot has a place in the lift's queue.
func (t *trip) called() bool {
	if t.phase < approaching {
		return false
	}
	_, claimed := t.requests.ClaimedFor(t.lift.Name, t.Now())
	return claimed
}

// forsaken reports whether the lift is so late that it may never come. One that is seen to serve others gets
// longer.
func (t *trip) forsaken() bool {
	return t.waited > 2*t.expectedWait()+grace && (!t.lift.busy(t.Now()) || t.waited > busyPatience)
}
