package facilities

import (
	"cmp"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/msgs"
)

// phase is how far the robot has come with a lift.
type phase int

const (
	away        phase = iota // it has nothing to do with one
	clearing                 // it has left a lift, and gets off the landing
	approaching              // it drives to a spot beside the door
	waiting
	boarding
	riding
	leaving
	retreating // it has found no way out, and goes back into the cabin
)

const (
	// The lift is called from callAhead seconds away.
	callAhead = 4.0

	// A robot that is held up within nearSpot metres of its waiting spot waits where it is.
	nearSpot = 3.0

	// The robot gives up boarding after being blocked for blockedPatience, and calls again after fullPause.
	blockedPatience, fullPause = 4 * time.Second, 15 * time.Second

	// A lift is overdue once it has taken twice its time, and grace more. A busy one has busyPatience.
	grace, busyPatience = 30 * time.Second, 3 * time.Minute

	// A robot that is halted inside the cabin lets others have the lift after haltPatience.
	haltPatience = 30 * time.Second

	// The robot tries each way off the landing for clearingTime.
	clearingTime = 15 * time.Second
)

// trip is the robot's use of one lift. Each phase ends by what the robot and the lift are found to be doing,
// so the trip goes on from wherever a restart or a fault leaves it.
type trip struct {
	*Rider
	phase phase
	lift  *lift
	to    string // the floor that the lift was last asked for

	lasted     time.Duration // how long the phase has, apart from halts
	blockedFor time.Duration // how long the navigator has been held up
	haltedFor  time.Duration
	waited     time.Duration // for the lift to come, since that was last recorded
	queued     float64       // the seconds that the robots which called it before will take
	overdue    bool          // the lift has been waited for too long
	shutOuts   int           // how often the door has shut before the robot since it last rode
	changedAt  time.Duration // when the navigator last changed its map
	callAt     time.Duration // the lift is not called before then

	boardedOn string   // the floor on which the robot got in
	noExit    []string // the floors on which it has since found no way out

	spots []msgs.Place // where to wait or to go on leaving; the first is the one that is made for
}

func (t *trip) stop() *site.Stop { return t.lift.Stop(t.status.Floor) }

// inBy reports whether the robot's centre is in the cabin, some metres past its door.
func (t *trip) inBy(metres float64) bool {
	return t.stop().Depth(t.position()) > metres && t.Site.On(t.status.Floor).InCabin(t.stop(), t.position())
}

func (t *trip) whollyIn() bool { return t.inBy(t.Reach + clearGap) }

// inLift reports whether any part of the robot may be in the cabin or its doorway.
func (t *trip) inLift() bool {
	return t.phase >= boarding &&
		(t.inBy(0) || t.stop().Door.Distance(t.position()) < t.Reach+clearGap)
}

// granted reports whether floor, door and claim all agree.
func (t *trip) granted() bool {
	return t.lift.openAt(t.status.Floor, t.Now()) && t.lift.state.Holder == t.requests.robot && t.lift.working()
}

// destination returns the floor to which the robot means to ride.
func (t *trip) destination() string {
	if ride := t.course.ride; ride != nil && ride.lift == t.lift {
		return ride.to
	}
	return cmp.Or(t.to, t.status.Floor)
}

func (t *trip) enter(p phase) {
	t.phase, t.lasted, t.blockedFor = p, 0, 0
	admitted := ""
	if p >= boarding {
		admitted = t.lift.Name
	}
	t.navigator.Admit(admitted)

	switch p {
	case approaching, clearing:
		at := t.position()
		t.spots = waitingSpots(t.Site.On(t.status.Floor), t.stop(), t.Reach)
		far := func(s msgs.Place) float64 { return at.Distance(geom.Point{X: s.X, Y: s.Y}) }
		slices.SortStableFunc(t.spots[:min(2, len(t.spots))], func(a, b msgs.Place) int {
			return cmp.Compare(far(a), far(b))
		})
	case leaving:
		t.spots = slices.Insert(waitingSpots(t.Site.On(t.status.Floor), t.stop(), t.Reach), 0,
			landing(t.stop(), t.Reach))
	case boarding:
		t.boardedOn, t.noExit = t.status.Floor, nil
	case riding:
		t.overdue, t.shutOuts = false, 0
	default:
	}
}

// update does a cycle's work.
func (t *trip) update() {
	t.count()
	if cabin := t.origin().cabin; cabin != nil && (t.phase < boarding || cabin != t.lift) {
		t.lift, t.to, t.boardedOn, t.noExit = cabin, "", "", nil
		t.enter(riding)
		t.course.resume()
	}
	if t.phase > away && t.stop() == nil { // the robot has been told that it is on another floor
		t.enter(away)
	}
	if t.phase <= waiting {
		t.choose()
	}

	switch t.phase {
	case away:
	case clearing:
		t.getClear()
	case approaching, waiting:
		t.await()
	case boarding:
		t.board()
	case riding:
		t.ride()
	case leaving:
		t.leave()
	case retreating:
		t.retreat()
	}
}

// count keeps the times of the phase.
func (t *trip) count() {
	s := &t.status
	if t.halted() {
		t.haltedFor += msgs.Cycle
		return
	}
	t.haltedFor, t.lasted, t.blockedFor = 0, t.lasted+msgs.Cycle, t.blockedFor+msgs.Cycle
	if s.State != msgs.StateBlocked && s.State != msgs.StateUnreachable && s.Awaits == "" {
		t.blockedFor = 0
	}
}

// choose starts or ends the approach to a lift, as the course says.
func (t *trip) choose() {
	switch ride := t.course.ride; {
	case ride != nil && t.course.needs(ride.lift) && ride.lift.Stop(t.status.Floor) != nil:
		if t.phase <= clearing || t.lift != ride.lift {
			t.recordWait(false)
			t.lift, t.to, t.overdue = ride.lift, "", false
			t.enter(approaching)
		}
	case t.phase == clearing && t.intention.Stay:
	case t.phase > away:
		t.recordWait(false)
		t.finish()
	case !t.course.level:
		t.stand(true)
	}
}

// finish hands the robot back to the intention.
func (t *trip) finish() {
	t.enter(away)
	if t.course.level {
		t.passOn()
	} else {
		t.stand(true)
	}
}

// claim asks for the lift at a floor, unless a halt has made that needless.
func (t *trip) claim(floor string) {
	if t.haltedFor == 0 || t.inLift() && (t.haltedFor < haltPatience || !t.whollyIn()) {
		t.requests.Claim(t.lift.Name, floor, t.Now())
	}
}

// arrived reports whether the navigator has got to the goal that it was given.
func (t *trip) arrived() bool {
	return t.lasted > msgs.Cycle && t.status.State == msgs.StateArrived
}

// ruledOut reports whether the map has no way to the goal that the navigator was given.
func (t *trip) ruledOut() bool {
	return t.lasted > msgs.Cycle && t.status.State == msgs.StateUnreachable && t.status.Cause == msgs.CauseMap
}

// nextSpot gives up the spot that the robot is making for.
func (t *trip) nextSpot() { t.spots, t.blockedFor = append(t.spots[1:], t.spots[0]), 0 }

// crossing returns a generous time for the drive between a waiting spot and the cabin.
func (t *trip) crossing() time.Duration {
	metres := nearSpot + t.stop().Depth(t.stop().Cabin.Point)
	return duration(2 * metres / t.Speed)
}

func duration(seconds float64) time.Duration { return time.Duration(seconds * float64(time.Second)) }

// board drives into the cabin.
func (t *trip) board() {
	const (
		centred  = 0.15             // m
		patience = 25 * time.Second // beyond the time of the drive
	)

	now, cabin := t.Now(), t.stop().Cabin.Point
	crowded := t.blockedFor > blockedPatience && t.status.Awaits == "" || t.lasted > patience+t.crossing()
	switch {
	case !t.course.needs(t.lift) && (t.course.planned || t.course.level):
		t.enter(leaving)
	case t.ruledOut() && !t.whollyIn():
		t.lift.refuse(t.status.Floor, now)
		t.course.resume()
		t.enter(leaving)
	case t.whollyIn() && (t.arrived() || t.position().Distance(cabin) < centred || crowded || !t.granted()):
		t.enter(riding)
	case crowded:
		t.lift.fail("is full", now)
		t.callAt = now + fullPause
		t.enter(leaving)
	case !t.lift.working() || !t.inLift() && t.lift.state.Holder != t.requests.robot:
		t.enter(leaving)
	case !t.granted() && !t.inLift():
		t.shutOut()
	default:
		t.drive(placeAt(t.stop(), cabin, cabinRadius))
	}
	t.claim(t.status.Floor)
}

// shutOut waits for a door that has shut before the robot got in. The robot keeps its place and its claim, so
// that it is nearer when the door opens again.
func (t *trip) shutOut() {
	const tries = 4

	if t.shutOuts++; t.shutOuts%tries != 0 {
		t.enter(waiting)
		t.stand(false)
		return
	}
	t.lift.fail("shuts its door too soon", t.Now())
	t.callAt = t.Now() + fullPause
	t.enter(leaving)
}

// ride keeps the robot still in the cabin, until the door opens where it is to leave.
func (t *trip) ride() {
	now, l := t.Now(), t.lift
	t.stand(false)
	if at := l.state.Floor; at != t.status.Floor && l.openAt(at, now) && l.Stop(at) != nil &&
		t.inBy(t.Reach/2) {
		t.navigator.ChangeFloor(l.Lift, at)
		t.changedAt = now
		t.status.Floor, t.status.Pose = at, carried(t.status.Pose, l.Lift, t.status.Floor, at)
	}

	last := len(l.Stops) - 1
	t.overdue = t.lasted > 2*l.Ride(l.Stops[0].Floor, l.Stops[last].Floor)+grace
	if t.overdue {
		l.fail("is not moving as it was asked", now)
	}
	open, goesOn := l.openAt(t.status.Floor, now), t.course.ride != nil && t.course.ride.lift == l
	undecided := !t.course.planned && !t.course.level
	t.to = t.destination()
	if open && !undecided && (!goesOn || t.overdue || !l.working()) {
		t.to = t.status.Floor
	}
	if slices.Contains(t.noExit, t.to) && l.working() {
		t.to = t.escape()
	}
	if !t.whollyIn() { // the lift must not go without a part of the robot
		t.to = t.status.Floor
	}

	t.claim(t.to)
	if open && t.to == t.status.Floor && !undecided && (l.state.Holder != "" || !l.working() || !t.whollyIn()) {
		t.enter(leaving)
	}
}

func carried(pose msgs.Pose, l *site.Lift, from, to string) msgs.Pose {
	moved := l.Carry(geom.NewPose(pose.Planar()), from, to)
	return msgs.PlanarPose(moved.X, moved.Y, moved.Yaw)
}
