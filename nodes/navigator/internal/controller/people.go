package controller

import (
	"cmp"
	"math"
	"slices"

	"github.com/milou-robot/milou/behaviour/fuzzy"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/robot"
)

const (
	// Anyone may walk at the robot from any moment, as fast as they have walked lately. That pace is taken to
	// be from strollingPace to walkingPace, in m/s, and the latter while it is not known.
	strollingPace, walkingPace = 0.5, 1.2

	// minWalkingSpeed is the least speed, in m/s, that shows where someone is going.
	minWalkingSpeed = 0.3

	// personLatency is the age of what is known of a person when braking begins, in seconds.
	personLatency = controlLatency + 0.1

	// sonarDoubt is how much nearer than their echo someone may be, in metres. They can be anywhere on its arc.
	sonarDoubt = 0.1

	// A robot that people have held edges past those who stand beside it, at slippingPace m/s. If they heed it,
	// it edges wherever there is room.
	slippingPace = 0.1

	// A bend is wide if its radius is wideBend times the body's reach. The tail then swings out by under
	// tailSwing times that reach.
	wideBend, tailSwing = 1.2, 0.3

	// personHalfWidth is how far a person reaches to each side of their centre, in metres.
	personHalfWidth = 0.25
)

// Person is something that moves: its nearest point, its centre and its velocity.
type Person struct {
	At, Centre, Velocity geom.Point
	Pace                 float64 // m/s; the fastest that they have gone lately, or 0 if that is not known
	Behind               bool    // they went out of sight close by, and may be anywhere unseen
}

// speedLimits holds the fastest that the robot may drive, in m/s, and turn, in rad/s.
type speedLimits struct{ forwards, backwards, turning float64 }

// noLimits allows any speed.
var noLimits = speedLimits{math.Inf(1), math.Inf(1), math.Inf(1)}

// within returns the limits that keep to both l and other.
func (l speedLimits) within(other speedLimits) speedLimits {
	return speedLimits{
		min(l.forwards, other.forwards), min(l.backwards, other.backwards), min(l.turning, other.turning),
	}
}

// keepFromTurning reports whether the limits all but keep a robot from turning to a way that lies to one
// side.
func (l speedLimits) keepFromTurning(s *Situation) bool {
	const crawl = 0.2 // rad/s
	return l.turning < crawl && math.Abs(s.Bearing) > roughly
}

// limitsAmongPeople returns the speeds from which the robot can stop before any person could reach it.
func limitsAmongPeople(s *Situation) speedLimits {
	l := noLimits
	for _, person := range s.People {
		l = l.within(s.limitsFor(person))
	}
	return l
}

// limitsFor returns the speeds from which the robot can stop before one person could reach it.
func (s *Situation) limitsFor(person Person) speedLimits {
	at, velocity := s.Pose.ToLocal(person.At), person.Velocity.Unturn(s.Pose.Heading())
	pace := max(min(cmp.Or(person.Pace, walkingPace), walkingPace), strollingPace, velocity.Length())
	gap := s.model.Body.Gap(at) - s.margins.Margin - pace*s.Delay
	if s.model.Lidar == nil {
		gap -= sonarDoubt
	}

	l, centre := noLimits, s.Pose.ToLocal(person.Centre)
	l.forwards = s.speedPast(centre, velocity, shoulders(s.model.Body, 1), gap, pace)
	astern := geom.Point{X: -centre.X, Y: centre.Y}
	velocity.X = -velocity.X
	l.backwards = s.speedPast(astern, velocity, shoulders(s.model.Body, -1), gap, pace)
	if person.Behind && math.Abs(s.Velocity.Linear) < minWalkingSpeed {
		l.backwards, gap = 0, 0
	}
	if !s.model.Body.Round() {
		l.turning = s.model.Acceleration.Angular * max(0, gap/pace-personLatency)
		if centre.X < 0 && person.Velocity.Dot(s.Pose.Sub(person.Centre)) <= 0 &&
			s.model.Body.Gap(at) > tailSwing*s.margins.Reach {
			// In a wide bend, the tail hardly leaves the floor that the robot has just covered.
			l.turning = max(l.turning, s.Velocity.Linear/(wideBend*s.margins.Reach))
		}
	}
	if s.Heeded && !person.Behind {
		l.forwards, l.backwards = max(l.forwards, slippingPace), max(l.backwards, slippingPace)
		l.turning = max(l.turning, slippingPace/s.margins.Reach)
	}
	return l
}

// shoulders returns how far ahead of its centre a body is still at its widest, when it goes forwards (+1) or
// backwards (-1).
func shoulders(body robot.Body, way float64) float64 {
	const tie = 1e-3 // of two corners that are as far out, the one that leads counts

	if body.Round() {
		return 0
	}
	outermost := func(side float64) float64 {
		return way * slices.MaxFunc(body.Outline, func(a, b geom.Point) int {
			return cmp.Compare(side*a.Y+tie*way*a.X, side*b.Y+tie*way*b.X)
		}).X
	}
	return min(outermost(1), outermost(-1))
}

// speedPast returns how fast the robot may drive along its x axis, with a person centred on a point of its
// frame.
func (s *Situation) speedPast(at, velocity geom.Point, shoulders, gap, pace float64) float64 {
	const leastShare = 0.5 // the robot may turn towards someone who is to one side

	// Driving on brings the robot nearer only to someone who is ahead of its shoulders. A person who is further
	// back has to come alongside them first, and one who is walking away has to turn round.
	shoulder := geom.Point{X: shoulders, Y: math.Copysign(s.margins.HalfWidth+personHalfWidth, at.Y)}
	switch {
	case at.X >= shoulder.X:
		return speedToStop(s.model, gap, pace, max(leastShare, at.Unit().X))
	case at.X > -s.margins.HalfWidth/2 || velocity.X > -minWalkingSpeed:
		gap = max(gap, at.Distance(shoulder)-s.margins.Margin-pace*s.Delay)
		slips := s.Held && at.X < shoulder.X-s.margins.Margin && velocity.Length() < minWalkingSpeed
		return max(speedToStop(s.model, gap, pace, leastShare), slippingPace*fuzzy.Crisp(slips))
	default:
		return math.Inf(1)
	}
}

// SpeedToStopFor returns the speed from which a robot can stop before something reaches it that comes
// straight at it, at a pace in m/s and from a gap in metres.
func SpeedToStopFor(model *robot.Model, gap, pace float64) float64 {
	return speedToStop(model, gap, pace, 1)
}

// speedToStop solves share·(v·personLatency + v²/2a) + pace·(personLatency + v/a) = gap for v. The share is
// how much of the robot's way closes the gap.
func speedToStop(model *robot.Model, gap, pace, share float64) float64 {
	a := model.Acceleration.Linear
	b, spare := a*personLatency+pace/share, max(0, gap-pace*personLatency)/share
	return math.Sqrt(b*b+2*a*spare) - b
}

// GiveWay keeps out of people's way:
//
//	an arc that meets someone where they are heading is bad, and the sooner the worse;
//	so is one that cuts across just in front of them, where passing behind is not.
var GiveWay = Behaviour{"give way", func(s *Situation, arcs []*Arc) {
	const politeGap, rightOfWay = 0.4, 1.0 // m, and s of a person's way

	for _, arc := range arcs {
		arc.Grade = 1
	}
	for _, person := range s.People {
		if person.At.Distance(s.Pose.Point) > s.LookaheadDistance()+2*politeGap+s.margins.Reach+
			person.Velocity.Length()*(s.margins.Lookahead+rightOfWay) {
			continue
		}
		for i := range arcPoints {
			share := float64(i+1) / arcPoints
			then := person.Centre.Add(person.Velocity.Scale(share * s.margins.Lookahead))
			way := geom.Segment{From: then, To: then.Add(person.Velocity.Scale(rightOfWay))}
			for _, arc := range arcs {
				gap := way.Distance(arc.Trajectory[i].At) - s.margins.HalfWidth
				apart := fuzzy.Rising(gap, 0, personHalfWidth+politeGap)
				arc.Grade = min(arc.Grade, fuzzy.If(firmly-(firmly-mildly)*share, apart))
			}
		}
	}
}}
