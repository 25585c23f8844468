package sim

import (
	"cmp"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/msgs"
)

const (
	// A hasty door shuts after hastyOpen, for the first hastyTries times that a robot has it open.
	hastyOpen, hastyTries = 1500 * time.Millisecond, 2

	// astrayOpen is how long a lift stands open at a wrong floor.
	astrayOpen = 6 * time.Second
)

// lift is the controller of one lift. It obeys the oldest of its claims, and its door never shuts on
// anything.
type lift struct {
	*site.Lift
	faults []scenario.LiftFault
	age    time.Duration

	at     int           // the stop at which the cabin stands, or which it last passed
	way    int           // +1 or -1 while the cabin is between stops, and else 0
	moved  time.Duration // since it left that stop
	door   time.Duration // how far the door is open, from 0 to site.DoorTime
	openAt time.Duration // when the door last became fully open

	claims []liftClaim
	detour int  // the wrong stop that the cabin is making for, or -1
	shuts  int  // how often the door has shut hastily on the present claim
	hasty  bool // the door is shutting hastily
}

// liftClaim is a robot's request. That of a person names no robot.
type liftClaim struct {
	robot string
	stop  int
	at    time.Duration // when it was last made
}

func newLift(l *site.Lift, truth scenario.SimulatedLift) *lift {
	return &lift{Lift: l, faults: truth.Faults, at: max(0, l.Index(truth.At)), detour: -1}
}

// is reports whether the lift has a kind of fault now.
func (l *lift) is(kind string) bool {
	return slices.ContainsFunc(l.faults, func(f scenario.LiftFault) bool {
		return f.Kind == kind && f.At <= l.age && l.age < f.Until
	})
}

func (l *lift) floor() string { return l.Stops[l.at].Floor }

func (l *lift) open() bool { return l.door == site.DoorTime }

// passable reports whether the door is more open than shut.
func (l *lift) passable() bool { return l.door > site.DoorTime/2 }

func (l *lift) state() msgs.LiftState {
	state := msgs.LiftState{Name: l.Name, Floor: l.floor(), Open: l.open(), Service: msgs.ServiceWorking}
	switch {
	case l.is(scenario.Fire):
		state.Service = msgs.ServiceFire
	case l.is(scenario.Offline):
		state.Service = msgs.ServiceOffline
	case len(l.claims) > 0:
		state.Holder = l.claims[0].robot
	}
	return state
}

// request takes in a claim or a release.
func (l *lift) request(r msgs.Access) {
	i := slices.IndexFunc(l.claims, func(c liftClaim) bool { return c.robot == r.Robot })
	stop := l.Index(r.Floor)
	switch {
	case r.Release && i >= 0:
		l.claims = slices.Delete(l.claims, i, i+1)
	case r.Release || stop < 0:
		return
	case i < 0:
		l.claims, i = append(l.claims, liftClaim{r.Robot, stop, l.age}), len(l.claims)
	case l.claims[i].stop == stop:
		l.claims[i].at = l.age
		return
	default:
		l.claims[i] = liftClaim{r.Robot, stop, l.age}
	}

	if i == 0 {
		l.shuts, l.detour = 0, -1
		if !r.Release && stop != l.at && l.is(scenario.Astray) {
			l.detour = l.wrongStop(stop)
		}
	}
}

// wrongStop returns a stop other than the right one. That is the present stop if there is no third.
func (l *lift) wrongStop(right int) int {
	for i := range l.Stops {
		if i != right && i != l.at {
			return i
		}
	}
	return l.at
}

// target returns the stop that the cabin is to be at, and whether its door is to be open there.
func (l *lift) target() (stop int, open bool) {
	switch {
	case l.is(scenario.Fire):
		return 0, true
	case l.is(scenario.Offline):
		return l.at + l.way, true
	case len(l.claims) == 0:
		return l.at + l.way, false
	case l.detour >= 0:
		return l.detour, true
	default:
		return l.claims[0].stop, !l.hasty
	}
}

// advance moves the lift on to an age of its scenario. Obstructed tells whether anything is in its doorway.
func (l *lift) advance(age time.Duration, obstructed func() bool) {
	span := age - l.age
	l.age = age
	l.claims = slices.DeleteFunc(l.claims, func(c liftClaim) bool {
		return age-c.at > msgs.AccessLease || l.is(scenario.Fire) || l.is(scenario.Offline)
	})
	if l.is(scenario.Stuck) {
		return
	}
	l.misbehave()

	switch stop, open := l.target(); {
	case l.way != 0:
		if l.moved += span; l.moved >= l.Takes {
			l.at, l.way, l.moved = l.at+l.way, 0, 0
		}
	case stop == l.at && open || l.passable() && obstructed():
		if !l.open() {
			l.openAt = age
		}
		l.door = min(l.door+span, site.DoorTime)
	case l.door > 0:
		l.door = max(l.door-span, 0)
	case stop != l.at:
		l.way = cmp.Compare(stop, l.at)
	}
}

// misbehave shuts a hasty door, and ends a stop at a wrong floor.
func (l *lift) misbehave() {
	switch stood := l.age - l.openAt; {
	case l.detour == l.at && l.open() && stood > astrayOpen:
		l.detour = -1
	case l.hasty:
		l.hasty = l.door > 0 && l.is(scenario.Hasty)
	case l.open() && stood > hastyOpen && l.shuts < hastyTries && l.is(scenario.Hasty):
		l.hasty, l.shuts = true, l.shuts+1
	}
}

// follow takes the state of a lift that another process simulates.
func (l *lift) follow(state msgs.LiftState) {
	l.at, l.door = max(0, l.Index(state.Floor)), 0
	if state.Open {
		l.door = site.DoorTime
	}
}

// unseenCabinWalls returns the sides of the cabins on a floor, where its map has never seen them.
func unseenCabinWalls(floor *site.Site) (walls []geom.Segment) {
	const beyond = 0.2 // m

	for i := 0; floor.Map != nil && i < len(floor.Lifts); i++ {
		stop := floor.Lifts[i].Stop(floor.Floor)
		if stop == nil {
			continue
		}
		for _, side := range stop.Outline().Edges() {
			middle := side.From.Towards(side.To, 0.5)
			outside := stop.Cabin.Towards(middle, 1+beyond/stop.Cabin.Distance(middle))
			unseen := floor.Map.StateAt(outside) == grid.Unknown && !floor.BehindWall(stop.Cabin.Point, outside)
			if unseen && stop.Depth(middle) > beyond {
				walls = append(walls, side)
			}
		}
	}
	return walls
}
