package facilities

import (
	"time"

	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/planning/monitor"
	"github.com/milou-robot/milou/msgs"
)

const (
	// stateLife is how long a lift's state is believed. Several in a row must be lost before a lift counts as
	// silent, after silence.
	stateLife, silence = 1500 * time.Millisecond, 10 * time.Second

	// Another robot's request counts for rivalLife.
	rivalLife = 4 * repeatPause

	// A lift that has failed the robot is in doubt for doubtLife.
	doubtLife = time.Minute

	// outage is how long a lift is expected to stay out of service.
	outage = 5 * time.Minute
)

// Habits keeps how long the robot has waited for a lift on one floor. Package experience implements it.
type Habits interface {
	// LiftWait returns the seconds to expect, given those to assume with no experience.
	LiftWait(lift string, prior float64) float64

	// WaitedForLift records a wait, and whether the lift came in the end.
	WaitedForLift(lift string, waited time.Duration, came bool)
}

// lift is what the robot knows of one lift.
type lift struct {
	*site.Lift
	state   msgs.LiftState
	heardAt time.Duration
	movedAt time.Duration // when its floor or its door last changed

	rivals map[string]time.Duration // the other robots that ask for it, and when each last did

	misfits map[string]time.Duration // the floors on which the map has no way through its door, and since when

	failure  string // how it last failed the robot, as in "is full"
	failedAt time.Duration
}

// openAt reports whether the lift is known to stand open at a floor.
func (l *lift) openAt(floor string, now time.Duration) bool {
	return l.state.Open && l.state.Floor == floor && (now-l.heardAt).Abs() <= stateLife
}

// queue returns how many other robots want the lift.
func (l *lift) queue(robot string, now time.Duration) (count int) {
	for _, at := range l.rivals {
		if (now - at).Abs() <= rivalLife {
			count++
		}
	}
	if holder := l.state.Holder; holder != "" && holder != robot {
		return max(count, 1)
	}
	return count
}

// busy reports whether the lift has moved of late, as one does that serves others.
func (l *lift) busy(now time.Duration) bool { return (now - l.movedAt).Abs() < l.Takes+grace/2 }

func (l *lift) working() bool { return l.state.Service == msgs.ServiceWorking }

// outOfService says why the lift takes no requests, as in "is in fire mode", if it does not.
func (l *lift) outOfService(now time.Duration) string {
	switch {
	case (now - l.heardAt).Abs() > silence:
		return "does not answer"
	case l.state.Service == msgs.ServiceFire:
		return "is in fire mode"
	case l.state.Service != "" && !l.working():
		return "is out of service"
	default:
		return ""
	}
}

// doubt says why the lift may not serve, if there is a reason. It also returns when that was last seen, and
// how long it is expected to last.
func (l *lift) doubt(now time.Duration) (why string, seen, lasts time.Duration) {
	switch why := l.outOfService(now); {
	case why != "":
		return why, now, outage
	case l.failure != "" && (now-l.failedAt).Abs() < doubtLife:
		return l.failure, l.failedAt, doubtLife
	default:
		return "", 0, 0
	}
}

func (l *lift) inDoubt(now time.Duration) bool {
	why, _, _ := l.doubt(now)
	return why != ""
}

func (l *lift) fail(how string, now time.Duration) { l.failure, l.failedAt = how, now }

// refuse notes that the map has no way between the cabin and a floor.
func (l *lift) refuse(floor string, now time.Duration) { l.misfits[floor] = now }

// serves reports whether the robot can use a stop, as far as it knows. It tries again after an outage, since
// a map is learned.
func (l *lift) serves(floor string, now time.Duration) bool {
	at, found := l.misfits[floor]
	return !found || (now-at).Abs() > outage
}

// obstruction names the lift as an estimate or an opportunity does.
func (l *lift) obstruction() string { return "lift " + l.Name }

func (l *lift) trouble(what string) monitor.Trouble {
	return monitor.Trouble{
		Cause: msgs.CauseLift, Reason: l.obstruction() + " " + what, Remedy: "see to " + l.obstruction(),
	}
}

// usualWait returns the seconds that a lift which stands at any of its stops takes to open at one, on
// average.
func (l *lift) usualWait() float64 {
	return (2*site.DoorTime + l.Takes*time.Duration(len(l.Stops))/3).Seconds()
}
