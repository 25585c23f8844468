package standing

import (
	"slices"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/berths"
)

// The penalties, in seconds, put the options in order: a refuge of the robot's own, a spot beside a refuge, a
// refuge that was found blocked, and any clear spot.
const (
	besidePenalty  = 1000.0
	blockedPenalty = 1500.0
	clearPenalty   = 10_000.0

	// heldPenalty is for a place on the way to which the robot was held up, far from the place itself.
	heldPenalty = 30.0
)

const (
	// beside is how far from a refuge a robot may stand when that is taken, in metres. Spots are sought round
	// the nearest maxCrowded refuges.
	beside     = 3.0
	maxCrowded = 3

	// retryPause is the time between two searches while the robot has no refuge.
	retryPause = 5 * time.Second

	// returnAfter is how long a robot that has made way stands before it goes back.
	returnAfter = 4 * time.Second
)

// Evacuator takes the robot to a refuge on its own floor, and keeps it there.
type Evacuator struct {
	Deps
	Log *zap.Logger

	// Undocking reports whether the robot is leaving its dock, which must not be broken off.
	Undocking func() bool

	state evacuation
}

// evacuation is what is forgotten when an evacuation ends.
type evacuation struct {
	trip      *trip
	search    *search
	searchAt  time.Duration
	still     stillness
	penalties map[msgs.Place]float64 // s, for the places that the robot has failed to reach
	said      string                 // why the robot stands
}

// Tend does a cycle's work, in any mode.
func (e *Evacuator) Tend() {
	b, s := e.Beliefs, &e.state
	if b.Mode != msgs.ModeEvacuate {
		if e.underWay(s.trip) {
			e.Executive.PutOff("the evacuation is over", "the robot need not reach its refuge")
		}
		if s.said != "" {
			e.Executive.Rest("")
		}
		*s = evacuation{}
		return
	}

	if !e.underWay(s.trip) && !e.Undocking() {
		e.Executive.BreakOff(b.Suspension(), "it goes on when the team is back at work")
	}
	stood := s.still.observe(b)
	switch {
	case b.Status.Lift != "": // told to stay, the navigator leaves the lift at the nearest floor
		e.Executive.StopDriving()
		s.trip, s.search = nil, nil
		e.say("the robot leaves lift " + b.Status.Lift + " at the nearest floor")
	case b.Silent() || e.Undocking():
	case s.search != nil:
		e.conclude()
	case e.underWay(s.trip):
		e.watch()
	case e.Refuge() != "":
		e.say("the robot stays " + whereAt(&s.trip.option))
	case b.Now() >= s.searchAt && (s.trip == nil || !s.trip.step.Mission.Ended() || stood >= returnAfter):
		e.begin()
	}
}

// Refuge names the refuge that the robot stands at or beside, if it does.
func (e *Evacuator) Refuge() string {
	if t := e.state.trip; t != nil && !e.underWay(t) && !e.Beliefs.Docked && e.at(t.place) &&
		!floorOf(e.Berths).closed(e.Beliefs.Position()) {
		return t.refuge
	}
	return ""
}

func whereAt(o *option) string {
	if o.place.Name == "" {
		return "beside refuge " + o.refuge + ", which is taken or blocked"
	}
	return "at refuge " + o.refuge
}

// say publishes why the robot stands, if that is new.
func (e *Evacuator) say(why string) {
	if why != e.state.said || e.Executive.Resting() == "" {
		e.Executive.Rest(why)
		e.Executive.Reporter.Changed()
	}
	if why != e.state.said {
		e.state.said = why
		e.Log.Warn("evacuation: " + why)
	}
}

// watch looks for another place if the present one is lost, or the robot cannot get there. The robot drives
// on meanwhile.
func (e *Evacuator) watch() {
	b, s, t := e.Beliefs, &e.state, e.state.trip
	troubled := e.troubled(t)
	switch {
	case e.Berths.Rival(t.place, t.seconds) != nil:
		e.Executive.StopDriving()
		s.trip = nil
		e.begin()
	case b.Now() < s.searchAt:
	case troubled:
		if s.penalties == nil {
			s.penalties = map[msgs.Place]float64{}
		}
		if b.DistanceTo(t.place) < beside {
			s.penalties[t.place] += blockedPenalty
		} else {
			s.penalties[t.place] += heldPenalty
		}
		t.movedAt = b.Now()
		e.begin()
	}
}

// taken reports whether another robot has a place. One that is on its way there, and is further from it, has
// yet to: if it kept the place, the two would have to pass each other.
func (e *Evacuator) taken(place msgs.Place) bool {
	m := e.Berths.Holder(place)
	return m != nil && (m.There || m.Fixed ||
		berths.Centre(place).Distance(geom.Point{X: m.X, Y: m.Y}) < e.Beliefs.DistanceTo(place)+e.Berths.Reach)
}

func (e *Evacuator) begin() {
	b, s, f := e.Beliefs, &e.state, floorOf(e.Berths)
	s.searchAt = b.Now() + retryPause

	var options []option
	crowded := 0
	for _, refuge := range f.nearest(b.Site.Refuges) {
		centre, taken := berths.Centre(refuge), e.taken(refuge)
		if f.closed(centre) {
			continue
		}
		if !taken && len(options) < maxPlaces+crowded*maxSpots {
			options = append(options, option{place: refuge, refuge: refuge.Name})
		}
		if (taken || s.penalties[refuge] >= blockedPenalty) && crowded < maxCrowded {
			crowded++
			inSight := func(p geom.Point) bool { return !f.BehindWall(p, centre) }
			for _, spot := range f.spots(centre, beside, inSight) {
				penalty := besidePenalty + slowPace*centre.Distance(berths.Centre(spot))
				options = append(options, option{place: spot, refuge: refuge.Name, penalty: penalty})
			}
		}
	}
	options = append(options, e.clearSpots(f)...)
	for i := range options {
		options[i].penalty += s.penalties[options[i].place]
	}
	s.search = newSearch(b, e.Estimate, options)
}

// clearSpots returns where the robot may stand if it reaches no refuge. There are none if it is clear
// already.
func (e *Evacuator) clearSpots(f floor) []option {
	here := e.Beliefs.Position()
	inDoorway := func(d site.Door) bool { return d.Distance(here) < e.Berths.Reach }
	switch {
	case f.barred(here) || slices.ContainsFunc(f.Doors, inDoorway):
		return f.clearSpots(clearPenalty)
	case !f.fits(here, roomFor*e.Berths.Reach-2*spotRadius) && !e.Beliefs.Docked:
		return slices.DeleteFunc(f.clearSpots(clearPenalty), func(o option) bool {
			return !f.roomy(berths.Centre(o.place))
		})
	default:
		return nil
	}
}

// conclude sets off for the best place that a search has found.
func (e *Evacuator) conclude() {
	b, s := e.Beliefs, &e.state
	if !s.search.done(b.Now()) {
		return
	}
	outdated := false
	best := s.search.best(func(o *option) bool {
		other := !e.underWay(s.trip) || o.place != s.trip.place
		taken := other && e.taken(o.place)
		outdated = outdated || taken
		return !taken && (!other || e.Berths.Rival(o.place, o.seconds) == nil)
	})
	s.search = nil

	switch {
	case best == nil && outdated:
		e.begin()
	case best == nil:
		e.Executive.StopDriving()
		s.trip = nil
		e.say(e.lack() + ", so it stands clear")
	case !e.underWay(s.trip) || best.place != s.trip.place:
		reason := e.lack() + ", so it stands clear"
		if best.refuge != "" {
			reason = "the robot is to stay " + whereAt(best)
		}
		s.trip = e.newTrip(msgs.EvacuationMission, *best)
		e.Adopt(msgs.Decision{Outcome: msgs.DecisionAdopt, Trigger: b.Suspension(), Reason: reason}, s.trip.step)
	}
}

// lack says why the robot has no refuge.
func (e *Evacuator) lack() string {
	if len(floorOf(e.Berths).nearest(e.Beliefs.Site.Refuges)) == 0 {
		return "the robot has no refuge on its floor"
	}
	return "the robot has no way to a refuge on its floor"
}

// Describe fills in any claim to a refuge.
func (e *Evacuator) Describe(berth *msgs.Berth) { e.describe(e.state.trip, berth) }
