package building

import (
	"time"

	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/msgs"
)

// skillLift is a lift that the user's skills work. It obeys the robot that has asked for longest. All that it
// knows of the cabin is which call last succeeded.
type skillLift struct {
	*site.Lift
	caller *caller
	claims claims

	served claim // the claim for which the cabin was last called; zero once a release has begun
	floor  string
	open   bool

	// releaseAt is when the lift is next to be released, if no robot wants it. At the start a robot may be in
	// the cabin, so that robot has a whole lease in which to ask again.
	releaseAt time.Duration
	released  bool
}

func newSkillLift(described *site.Lift, c *caller) *skillLift {
	return &skillLift{Lift: described, caller: c, releaseAt: msgs.AccessLease}
}

func (l *skillLift) request(access msgs.Access) {
	if access.Release || l.Stop(access.Floor) != nil {
		l.claims.take(access, l.caller.age)
		l.cycle()
	}
}

func (l *skillLift) cycle() {
	now := l.caller.age
	l.claims.expire(now)
	l.caller.watch()

	first := l.claims.first()
	inUse := l.served.robot != ""
	if inUse && (first.robot != l.served.robot || first.floor != l.served.floor) {
		l.open = false
		l.caller.cancel()
	}

	switch {
	case !l.caller.free():
	case inUse && first.robot != l.served.robot, first.robot == "" && !l.released && now >= l.releaseAt:
		l.release()
	case first.robot != "" && !l.open:
		l.served, l.released, l.releaseAt = first, false, now
		l.caller.call(order{skill: l.Skills.Call[first.floor], lift: l.Name, floor: first.floor}, func() {
			l.floor, l.open = first.floor, true
		})
	}
}

func (l *skillLift) release() {
	l.served = claim{}
	if l.released = l.Skills.Release == ""; !l.released {
		l.caller.call(order{skill: l.Skills.Release, lift: l.Name}, func() { l.released = true })
	}
}

func (l *skillLift) state() (msgs.LiftState, bool) {
	state := msgs.LiftState{Name: l.Name, Floor: l.floor, Open: l.open, Service: msgs.ServiceWorking}
	if l.caller.overrun() || l.caller.resting() && l.served.robot != "" { // a failed release stops no one
		state.Service = msgs.ServiceOffline
	} else {
		state.Holder = l.claims.first().robot
	}
	return state, true
}

func (l *skillLift) fault() string { return l.caller.faultOf("lift " + l.Name) }
