package facilities

import (
	"slices"
	"time"

	"github.com/milou-robot/milou/msgs"
)

// coursePause is how often a robot that has yet to board looks for a better lift.
const coursePause = 5 * time.Second

// course is the rider's choice of a way to the intention's goal.
type course struct {
	*Rider
	goal  msgs.Place // with its floor
	level bool       // the goal needs no lift, as far as is known

	ride     *stage          // the next ride; nil until it is planned, or if there is no way
	rest     msgs.WaySummary // the way from the end of that ride
	planned  bool
	ruledOut string

	sought  bool // the lifts have been searched for a way to a goal on this floor
	asked   int  // the number of the latest request, so that an older answer is dropped
	askedAt time.Duration
	pending bool
}

// floorOf returns the floor of a place. A malformed one counts as on the robot's floor.
func (c *course) floorOf(place msgs.Place) string {
	if named, known := c.Site.Place(place.Name); known {
		return named.Floor
	}
	if place.Name != "" || !slices.Contains(c.Site.FloorNames(), place.Floor) {
		return c.status.Floor
	}
	return place.Floor
}

// begin starts on an intention.
func (c *course) begin(intention msgs.Intention) {
	goal := intention.Goal
	if goal.Floor == "" {
		goal.Floor = c.floorOf(goal)
	}
	*c = course{Rider: c.Rider, goal: goal, asked: c.asked + 1}
	c.level = intention.Stay || c.floorOf(goal) == c.status.Floor && c.trip.phase != riding
}

// resume starts on the rest of the way, once a ride is over.
func (c *course) resume() {
	intention := c.intention
	intention.Goal = c.goal
	c.begin(intention)
}

// cutOff reports whether the navigator has found no way to a goal on its floor, and a way by lifts has yet to
// be sought.
func (c *course) cutOff() bool {
	return c.level && !c.sought && c.trip.phase == away && c.status.State == msgs.StateUnreachable &&
		c.status.IntentionID == c.intention.ID && c.status.Cause == msgs.CauseMap
}

// update plans the way if that is due.
func (c *course) update() {
	now := c.Now()
	if c.cutOff() {
		c.level, c.sought = false, true
	}
	settled := c.planned && (c.trip.phase > waiting || (now-c.askedAt).Abs() < coursePause)
	if c.level || c.pending || settled {
		return
	}

	c.asked, c.askedAt, c.pending = c.asked+1, now, true
	number, request := c.asked, msgs.EstimateRequest{
		Legs: []msgs.Leg{{FromRobot: true, End: c.goal}}, Avoid: c.intention.Avoid,
	}
	c.journeys.plan(request, c.origin(), c.Now, func(found []itinerary) {
		if c.asked == number {
			c.adopt(found)
		}
	})
}

// adopt takes the answer to a request. The robot keeps to the lift that it is making for, unless that fails
// it, or has a longer queue and has yet to be called.
func (c *course) adopt(found []itinerary) {
	c.pending = false
	if len(found) == 0 || c.planned && c.trip.phase > waiting {
		return
	}
	ride, rest := found[0].firstRide()
	shorter := c.ride != nil && ride != nil && !c.trip.called() &&
		ride.lift.queue(c.requests.robot, c.Now()) < c.ride.lift.queue(c.requests.robot, c.Now())
	if c.ride != nil && !shorter && !c.ride.lift.inDoubt(c.Now()) && c.status.State != msgs.StateBlocked &&
		c.status.State != msgs.StateUnreachable {
		return
	}
	c.planned, c.ride, c.rest, c.ruledOut = true, ride, rest, found[0].RuledOut
	c.level = ride == nil && c.floorOf(c.goal) == c.status.Floor
	if c.level && c.trip.phase == away {
		c.passOn()
	}
}

// needs reports whether the way goes on by a lift, from the robot's floor.
func (c *course) needs(l *lift) bool {
	return c.ride != nil && c.ride.lift == l && c.ride.to != c.status.Floor
}
