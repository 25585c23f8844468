package facilities

import (
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/planning/estimates"
	"github.com/milou-robot/milou/msgs"
)

// Floors is a navigator's knowledge of each floor by itself.
type Floors interface {
	// EstimateOn answers a request whose legs all lie on one floor. Only the robot's floor is asked about legs
	// from the robot.
	EstimateOn(floor string, request msgs.EstimateRequest, reply func(msgs.EstimateResponse))

	// HabitsOn returns the record of waits for lifts on a floor.
	HabitsOn(floor string) Habits
}

// origin is where the robot is, as far as the choice of lifts goes.
type origin struct {
	floor string
	cabin *lift // nil unless the robot is in one

	called *lift // the one in whose queue it has a place, if any
}

// journeys estimates journeys through a building. It has each floor estimate the walks to, from and between
// its lifts, and joins those by rides.
type journeys struct {
	site     *site.Site
	floors   Floors
	resolver *estimates.Resolver
	landings []landingOf
	robot    string

	// transfer is the seconds that it takes to get into a cabin and out again, beyond the walks.
	transfer float64
}

// landingOf is a node of the graph of lifts.
type landingOf struct {
	*lift
	msgs.Place
}

func newJourneys(r *Rider) journeys {
	const manoeuvring, pace = 2.0, 0.5 // s to stop, turn and start; m/s at most in a doorway

	j := journeys{site: r.Site, floors: r.navigator, resolver: estimates.NewResolver(r.Site)}
	j.robot = r.requests.robot
	for _, l := range r.lifts {
		for i := range l.Stops {
			stop := &l.Stops[i]
			j.landings = append(j.landings, landingOf{l, landing(stop, r.Reach)})
			way := stop.Depth(stop.Cabin.Point) + r.Reach + exitGap
			j.transfer = max(j.transfer, manoeuvring+2*way/min(r.Speed, pace))
		}
	}
	return j
}

// plan answers a request with an itinerary for each leg. It gives none if the request is refused.
func (j *journeys) plan(
	request msgs.EstimateRequest, from origin, now func() time.Duration, reply func([]itinerary),
) {
	legs, invalid, ok := j.resolver.Resolve(request)
	if !ok {
		reply(nil)
		return
	}

	s := &survey{journeys: j, avoid: request.Avoid, origin: from, walks: map[msgs.Leg]msgs.LegEstimate{}}
	s.gather(s.questions(legs, invalid), func(answered bool) {
		var all []itinerary
		s.now = now()
		for i := 0; answered && i < len(legs); i++ {
			if reason, is := invalid[i]; is {
				all = append(all, itinerary{LegEstimate: msgs.LegEstimate{RuledOut: reason}})
			} else {
				all = append(all, s.itinerary(legs[i]))
			}
		}
		reply(all)
	})
}

// survey is the work on one request.
type survey struct {
	*journeys
	origin
	avoid []string
	now   time.Duration
	walks map[msgs.Leg]msgs.LegEstimate
}

// floorOf returns the floor on which a leg starts.
func (s *survey) floorOf(leg msgs.Leg) string {
	if leg.FromRobot {
		return s.floor
	}
	return leg.Start.Floor
}

// questions returns the walks that some legs may be made of. Those with one start come together, so that they
// can share a search.
func (s *survey) questions(legs []msgs.Leg, invalid map[int]string) (walks []msgs.Leg) {
	ask := func(start msgs.Leg, end msgs.Place) {
		start.End = end
		if _, asked := s.walks[start]; !asked && s.floorOf(start) == end.Floor && !s.inCabin(start) {
			s.walks[start], walks = msgs.LegEstimate{}, append(walks, start)
		}
	}
	for i, leg := range legs {
		if _, is := invalid[i]; !is {
			ask(leg, leg.End)
			for _, l := range s.landings {
				ask(leg, l.Place)
			}
		}
	}
	for _, l := range s.landings {
		for _, other := range s.landings {
			if other.lift != l.lift {
				ask(msgs.Leg{Start: l.Place}, other.Place)
			}
		}
		for _, leg := range legs {
			ask(msgs.Leg{Start: l.Place}, leg.End)
		}
	}
	return walks
}

func (s *survey) inCabin(leg msgs.Leg) bool { return leg.FromRobot && s.cabin != nil }

// gather has each floor estimate its walks, and then says whether all have been answered.
func (s *survey) gather(walks []msgs.Leg, then func(answered bool)) {
	waiting, answered := 1, true
	arrive := func() {
		if waiting--; waiting == 0 {
			then(answered)
		}
	}

	for _, floor := range s.site.FloorNames() {
		own := slices.DeleteFunc(slices.Clone(walks), func(leg msgs.Leg) bool { return leg.End.Floor != floor })
		if len(own) == 0 {
			continue
		}
		waiting++
		request := msgs.EstimateRequest{Legs: own, Avoid: s.avoid}
		s.floors.EstimateOn(floor, request, func(r msgs.EstimateResponse) {
			answered = answered && len(r.Estimates) == len(own)
			for i := 0; answered && i < len(own); i++ {
				s.walks[own[i]] = r.Estimates[i]
			}
			arrive()
		})
	}
	arrive()
}

// wait returns the seconds that the robot expects to wait for a lift on a floor.
func (j *journeys) wait(l *lift, floor string) float64 {
	return j.floors.HabitsOn(floor).LiftWait(l.Name, l.usualWait())
}

// queueing returns the seconds that the robots which want a lift now will need it for.
func (j *journeys) queueing(l *lift, now time.Duration) float64 {
	turn := j.transfer + l.usualWait() + l.Takes.Seconds()
	return max(0, float64(l.queue(j.robot, now))-0.5) * turn
}
