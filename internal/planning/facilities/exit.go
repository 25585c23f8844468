package facilities

import (
	"slices"
	"time"
)

// exitPatience is how long the robot tries to leave a cabin, beyond the time of the drive.
const exitPatience = 30 * time.Second

// leave drives out of the cabin and its doorway.
func (t *trip) leave() {
	switch {
	case !t.inLift():
		t.course.resume()
		t.enter(clearing)
		if !t.intention.Stay {
			t.finish()
		}
		return
	case t.whollyIn() && !t.lift.openAt(t.status.Floor, t.Now()):
		t.enter(riding)
		t.stand(false)
	case t.lasted > exitPatience+t.crossing() && t.lift.working():
		t.giveUpExit()
	case t.blockedFor > blockedPatience && t.status.Awaits == "" || t.arrived():
		t.nextSpot()
		fallthrough
	default:
		t.drive(t.spots[0])
	}
	t.claim(t.status.Floor)
}

// giveUpExit sends the robot back into the cabin, to get out on another floor.
func (t *trip) giveUpExit() {
	now, floor := t.Now(), t.status.Floor
	if t.ruledOut() {
		t.lift.refuse(floor, now)
	}
	t.lift.fail("has no way out on floor "+floor, now)
	t.noExit, t.callAt = append(t.noExit, floor), now+doubtLife
	t.enter(retreating)
}

// retreat drives back into the cabin. If that fails too, the robot tries to leave again.
func (t *trip) retreat() {
	cabin := t.stop().Cabin.Point
	switch {
	case t.whollyIn() && (t.arrived() || t.blockedFor > time.Second):
		t.enter(riding)
		t.stand(false)
	case !t.inLift() || t.lasted > clearingTime+t.crossing():
		t.enter(leaving)
	default:
		t.drive(placeAt(t.stop(), cabin, cabinRadius))
	}
	t.claim(t.status.Floor)
}

// escape returns the floor on which to get out, when the one that was meant has no way out. That is where the
// robot got in, or else any stop that it has yet to try.
func (t *trip) escape() string {
	floors := []string{t.boardedOn}
	for _, stop := range t.lift.Stops {
		floors = append(floors, stop.Floor)
	}
	for _, floor := range floors {
		if t.lift.Stop(floor) != nil && !slices.Contains(t.noExit, floor) {
			return floor
		}
	}
	t.noExit = nil
	return t.status.Floor
}

// getClear takes a robot with no goal off the landing.
func (t *trip) getClear() {
	if t.arrived() || t.lasted > clearingTime+duration(nearSpot/t.Speed) {
		t.finish()
		return
	}
	if t.blockedFor > time.Second {
		t.nextSpot()
	}
	t.drive(t.spots[0])
}
