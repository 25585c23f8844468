package standing

import (
	"math"
	"slices"
	"time"

	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/beliefs"
)

const (
	// answerWait is how long a search waits for the navigator's estimates. It then goes by straight lines.
	answerWait = 5 * time.Second

	// slowPace is the seconds for each metre of such a line.
	slowPace = 4.0

	// shutPenalty is the seconds that are added to a way which was seen shut, and has no way round.
	shutPenalty = 3000.0
)

// option is a place where the robot might stand.
type option struct {
	place   msgs.Place
	penalty float64 // s that are added to the journey when options are compared
	refuge  string  // the refuge that the place is at or beside, if any

	// A search sets these.
	seconds float64 // of the journey
	shut    bool    // every way there was seen shut
}

func (o *option) cost() float64 {
	if o.shut {
		return o.seconds + o.penalty + shutPenalty
	}
	return o.seconds + o.penalty
}

// search compares some options by the navigator's estimates of the ways there.
type search struct {
	options  []option
	askedAt  time.Duration
	answered bool
}

// Estimator calls the navigator's estimate service.
type Estimator func(msgs.EstimateRequest, func(msgs.EstimateResponse))

func newSearch(b *beliefs.Beliefs, estimate Estimator, options []option) *search {
	s := &search{options: options, askedAt: b.Now(), answered: len(options) == 0}
	if s.answered {
		return s
	}

	request := msgs.EstimateRequest{Avoid: slices.Concat(b.Hours.ShutDoors(b.Now()), b.Site.LiftNames())}
	for i := range options {
		options[i].seconds = slowPace * b.DistanceTo(options[i].place)
		request.Legs = append(request.Legs, msgs.Leg{FromRobot: true, End: options[i].place})
	}
	estimate(request, func(response msgs.EstimateResponse) {
		if len(response.Estimates) == len(options) {
			s.take(response.Estimates)
		}
	})
	return s
}

func (s *search) take(estimates []msgs.LegEstimate) {
	s.answered = true
	for i, e := range estimates {
		switch o := &s.options[i]; {
		case !e.Direct.Possible:
			o.seconds = math.Inf(1)
		case e.Obstruction != "" && e.Detour.Possible:
			o.seconds = e.Detour.Time
		default:
			o.seconds, o.shut = e.Direct.Time, e.Obstruction != ""
		}
	}
}

func (s *search) done(now time.Duration) bool { return s.answered || now-s.askedAt >= answerWait }

// best returns the cheapest option that has a way and passes a test, or nil.
func (s *search) best(test func(*option) bool) (best *option) {
	for i := range s.options {
		if o := &s.options[i]; !math.IsInf(o.seconds, 1) && (best == nil || o.cost() < best.cost()) && test(o) {
			best = o
		}
	}
	return best
}
