package standing

import (
	"maps"
	"time"

	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/berths"
)

const (
	// linger is how long an idle robot waits for work before it parks. It is longer than the wait before it
	// goes to charge. A robot that is in the way waits only for briefly.
	linger, briefly = 12 * time.Second, time.Second

	// searchPause is the time between two searches that find nothing, and shunned is how long a place that
	// could not be reached is left alone.
	searchPause, shunned = 10 * time.Second, 5 * time.Minute

	// unmarked is the seconds that a robot in the way drives further for a parking place than for any spot.
	unmarked = 120.0

	// inTheWaySeconds is the drive that a robot in the way can always afford.
	inTheWaySeconds = 45.0
)

// Parker takes an idle robot to a free parking place on its floor. It takes a robot that is in the way to a
// clear spot, if there is no such place.
type Parker struct {
	Deps

	// Allowance returns the seconds for which an idle robot may drive to park. They are 0 if it is to stay
	// where it is, and negative if it may not even get out of the way.
	Allowance func() float64

	trip     *trip
	search   *search
	searchAt time.Duration
	still    stillness
	failedAt map[msgs.Place]time.Duration
}

// Tend does a cycle's work. Idle is set if the robot may drive, and has been left with nothing to do.
func (p *Parker) Tend(idle bool) {
	b := p.Beliefs
	stood := min(p.still.observe(b), b.Now()-p.Executive.IdleSince())
	switch {
	case p.underWay(p.trip):
		p.watch()
	case p.Executive.Intention() != nil || b.Docked || b.Status.Lift != "":
		p.trip, p.search = nil, nil
	case !idle || b.Halted() || stood < briefly:
	case p.search != nil:
		p.conclude()
	case b.Now() >= p.searchAt:
		p.begin(stood)
	}
}

func (p *Parker) watch() {
	if m := p.Berths.Rival(p.trip.place, p.trip.seconds); m != nil {
		p.Executive.PutOff(m.Name+" has taken "+p.trip.place.String(), "the robot parks elsewhere")
		p.trip = nil
	} else if p.troubled(p.trip) {
		p.Executive.PutOff("the robot cannot get to "+p.trip.place.String(), "the robot parks elsewhere")
		p.shun(p.trip.place)
		p.trip = nil
	}
}

func (p *Parker) shun(place msgs.Place) {
	now := p.Beliefs.Now()
	if p.failedAt == nil {
		p.failedAt = map[msgs.Place]time.Duration{}
	}
	maps.DeleteFunc(p.failedAt, func(_ msgs.Place, at time.Duration) bool { return now-at >= shunned })
	p.failedAt[place] = now
}

// inTheWay says why the robot may not stay where it is, if it may not.
func (p *Parker) inTheWay(f floor) string {
	switch here := p.Beliefs.Position(); {
	case f.closed(here):
		return "the robot stands in a closed zone"
	case f.barred(here):
		return "the robot stands where there is no stopping"
	case f.beforeDock(here, 0):
		return "the robot stands in the way at a dock"
	default:
		return ""
	}
}

// free reports whether the robot may park at a place. A dock that another robot may want is no such place.
func (p *Parker) free(f floor, place msgs.Place) bool {
	at, failed := p.failedAt[place]
	return (!failed || p.Beliefs.Now()-at >= shunned) && p.Berths.Holder(place) == nil &&
		!f.closed(berths.Centre(place)) && !f.onDock(berths.Centre(place))
}

// begin looks for a place, unless the robot is well where it is.
func (p *Parker) begin(stood time.Duration) {
	b, f := p.Beliefs, floorOf(p.Berths)
	p.searchAt = b.Now() + briefly
	if t := p.trip; t != nil && t.place.Name != "" && p.at(t.place) && !f.closed(b.Position()) {
		return
	}

	p.trip = nil
	inTheWay, allowance := p.inTheWay(f) != "", p.Allowance()
	if allowance < 0 || !inTheWay && (allowance == 0 || stood < linger) {
		return
	}

	var options []option
	for _, place := range f.nearest(b.Site.Parking) {
		if p.free(f, place) && p.at(place) {
			p.trip = p.newTrip(msgs.ParkingMission, option{place: place})
			return
		}
		if p.free(f, place) && len(options) < maxPlaces {
			options = append(options, option{place: place})
		}
	}
	if inTheWay {
		options = append(options, f.clearSpots(unmarked)...)
	}
	p.search = newSearch(b, p.Estimate, options)
}

// conclude sets off for the best place that a search has found.
func (p *Parker) conclude() {
	b, f := p.Beliefs, floorOf(p.Berths)
	if !p.search.done(b.Now()) {
		return
	}

	trigger, allowance := p.inTheWay(f), p.Allowance()
	if trigger == "" {
		trigger = "the robot is idle"
	} else if allowance >= 0 {
		allowance = max(allowance, inTheWaySeconds)
	}
	best := p.search.best(func(o *option) bool {
		return !o.shut && o.seconds <= allowance && p.free(f, o.place)
	})
	if best == nil && allowance >= 0 && f.beforeDock(b.Position(), 0) {
		// What shuts it in may be a robot that waits for the dock. Only a journey has it look again.
		best = p.search.best(func(o *option) bool { return o.shut && p.free(f, o.place) })
	}
	p.search = nil
	if best == nil {
		p.searchAt = b.Now() + searchPause
		return
	}

	reason := "it is the nearest free parking place"
	if best.place.Name == "" {
		reason = "it is out of the way, and no parking place is free and near"
	}
	p.trip = p.newTrip(msgs.ParkingMission, *best)
	p.Adopt(msgs.Decision{Outcome: msgs.DecisionAdopt, Trigger: trigger, Reason: reason}, p.trip.step)
}

// Describe fills in any claim to a parking place.
func (p *Parker) Describe(berth *msgs.Berth) { p.describe(p.trip, berth) }
