package facilities

import (
	"math"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/msgs"
)

// Navigator is a navigator of one floor at a time, which a Rider directs.
type Navigator interface {
	Floors

	// Pursue gives it an intention for its present floor.
	Pursue(msgs.Intention)

	// Admit lets its routes pass the door of one lift. An empty name allows none.
	Admit(lift string)

	// ChangeFloor tells it that a lift has carried the robot to a floor.
	ChangeFloor(lift *site.Lift, to string)
}

// Config is what a Rider is told.
type Config struct {
	Site  *site.Site // the building
	Floor string     // where the robot starts
	Reach float64    // m from the robot's centre to its furthest point
	Speed float64    // m/s
	Now   func() time.Duration
}

// Rider stands between the deliberator and a navigator of one floor. It passes an intention for this floor on
// as it is. For another floor it chooses a lift, and gives the navigator one goal after another: a spot
// beside the lift, the cabin, and the landing. Whatever the intention, it gets the robot out of a cabin.
type Rider struct {
	Config
	navigator Navigator
	requests  *Requests
	lifts     []*lift
	journeys  journeys

	intention msgs.Intention // the deliberator's
	renewed   time.Duration
	course    course
	trip      trip

	status    msgs.NavigatorStatus // the navigator's own, from the last cycle
	direction msgs.Intention       // the last that the navigator was given
	news      []msgs.Opportunity
}

// NewRider returns a rider with no intention.
func NewRider(config Config, navigator Navigator, requests *Requests) *Rider {
	r := &Rider{Config: config, navigator: navigator, requests: requests, intention: msgs.Intention{Stay: true}}
	for i := range config.Site.Lifts {
		r.lifts = append(r.lifts, &lift{
			Lift: &config.Site.Lifts[i], heardAt: config.Now(),
			rivals: map[string]time.Duration{}, misfits: map[string]time.Duration{},
		})
	}
	r.journeys, r.trip.Rider, r.course.Rider = newJourneys(r), r, r
	r.status.Floor, r.status.Uncertainty, r.course.level = config.Floor, math.Inf(1), true
	return r
}

func (r *Rider) lift(name string) *lift {
	if i := slices.IndexFunc(r.lifts, func(l *lift) bool { return l.Name == name }); i >= 0 {
		return r.lifts[i]
	}
	return nil
}

// Hear takes in the state of a lift.
func (r *Rider) Hear(state msgs.LiftState) {
	l, now := r.lift(state.Name), r.Now()
	if l == nil {
		return
	}
	wasOut := l.outOfService(now) != ""
	if state.Floor != l.state.Floor || state.Open != l.state.Open {
		l.movedAt = now
	}
	l.state, l.heardAt = state, now
	if wasOut && l.working() {
		l.failure = ""
		r.news = append(slices.Clip(r.news),
			msgs.Opportunity{SeenAt: now, What: l.obstruction(), Text: l.obstruction() + " is in service again"})
	}
	if state.Holder == r.requests.robot {
		r.requests.disown(l.Name)
	}
}

// Overhear takes in any robot's request, so that the rider knows the queue for each lift.
func (r *Rider) Overhear(request msgs.Access) {
	switch l := r.lift(request.Name); {
	case l == nil || request.Robot == r.requests.robot:
	case request.Release:
		delete(l.rivals, request.Robot)
	case len(l.rivals) < msgs.MaxRobots:
		l.rivals[request.Robot] = r.Now()
	}
}

// Intend takes in an intention of the deliberator, or its renewal.
func (r *Rider) Intend(intention msgs.Intention) {
	if intention.Stay != r.intention.Stay || !intention.Renews(&r.intention) {
		r.course.begin(intention)
	}
	r.intention, r.renewed = intention, r.Now()
	if r.trip.phase == away && r.course.level {
		r.passOn()
	}
}

// Clearing reports whether the robot is getting out of a lift's way, as it may against a one-way zone.
func (r *Rider) Clearing() bool { return r.trip.phase == clearing || r.trip.phase >= leaving }

// Intention returns the deliberator's latest.
func (r *Rider) Intention() msgs.Intention { return r.intention }

// Estimate serves the service of that name.
func (r *Rider) Estimate(request msgs.EstimateRequest, reply func(msgs.EstimateResponse)) {
	r.journeys.plan(request, r.origin(), r.Now, func(itineraries []itinerary) {
		var response msgs.EstimateResponse
		for _, i := range itineraries {
			response.Estimates = append(response.Estimates, i.LegEstimate)
		}
		reply(response)
	})
}

func (r *Rider) origin() origin {
	from := origin{floor: r.Site.On(r.status.Floor).Floor}
	if cabin := r.Site.CabinAt(from.floor, r.position()); cabin != nil {
		from.cabin = r.lift(cabin.Name)
	}
	if r.trip.called() {
		from.called = r.trip.lift
	}
	return from
}

func (r *Rider) position() geom.Point { return geom.NewPose(r.status.Pose.Planar()).Point }

func (r *Rider) lapsed() bool {
	return !r.intention.Stay && r.intention.Lapsed((r.Now() - r.renewed).Abs())
}

// halted reports whether the robot may not move.
func (r *Rider) halted() bool { return r.status.State == msgs.StateHalted || r.lapsed() }

// passOn gives the navigator the deliberator's intention.
func (r *Rider) passOn() {
	intention := r.intention
	if intention.Via && r.course.floorOf(intention.Onward) != r.status.Floor {
		intention.Via, intention.Onward = false, msgs.Place{}
	}
	r.direction = intention
	r.navigator.Pursue(intention)
}

// drive has the navigator go to a place, unless the intention has lapsed.
func (r *Rider) drive(to msgs.Place) {
	if r.lapsed() {
		r.stand(false)
	} else {
		r.direct(msgs.Intention{Goal: to, Avoid: r.intention.Avoid})
	}
}

// stand has the navigator keep the robot still, or only make way for others.
func (r *Rider) stand(makeWay bool) {
	r.direct(msgs.Intention{Stay: true, MakeWay: makeWay && !r.lapsed()})
}

func (r *Rider) direct(direction msgs.Intention) {
	direction.ID = r.intention.ID
	was := &r.direction
	if direction.Stay != was.Stay || direction.MakeWay != was.MakeWay || !direction.Renews(was) {
		r.direction = direction
		r.navigator.Pursue(direction)
	}
}

// Steer does a cycle's work. Call it before the navigator's own, and Report after that.
func (r *Rider) Steer() {
	if !geom.Finite(r.status.Uncertainty) && r.trip.phase == away {
		return
	}
	r.course.update()
	r.trip.update()
}

// Rules returns what the lifts add to the B-plan.
func (r *Rider) Rules() []msgs.Rule {
	if r.trip.phase == away {
		return nil
	}
	name, to := r.trip.lift.obstruction(), r.trip.destination()
	return []msgs.Rule{
		{Context: "near " + name + ", and it is not open for the robot", Behaviour: "call the lift"},
		{Context: name + " is open for the robot, on another floor than " + to, Behaviour: "enter the lift"},
		{Context: "in " + name + ", and it is open on " + to, Behaviour: "leave the lift"},
	}
}
