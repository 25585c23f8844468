package controller

import (
	"math"

	"github.com/milou-robot/milou/behaviour/fuzzy"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/robot"
)

const (
	// Anyone may walk at the robot at walkingPace, in m/s, from any moment.
	walkingPace = 1.2

	// minWalkingSpeed is the least speed, in m/s, that shows where someone is going.
	minWalkingSpeed = 0.3

	// personLatency is the age of what is known of a person when braking begins, in seconds.
	personLatency = controlLatency + 0.1

	// personHalfWidth is how far a person reaches to each side of their nearest point, in metres.
	personHalfWidth = 0.25
)

// Person is the nearest point of something that moves, and its velocity.
type Person struct{ At, Velocity geom.Point }

// speedLimits holds the fastest that the robot may drive, in m/s, and turn, in rad/s.
type speedLimits struct{ forwards, backwards, turning float64 }

// limitsAmongPeople returns the speeds from which the robot can stop before any person could reach it.
func limitsAmongPeople(s *Situation) speedLimits {
	c := speedLimits{math.Inf(1), math.Inf(1), math.Inf(1)}
	for _, person := range s.People {
		at, pace := s.Pose.ToLocal(person.At), max(walkingPace, person.Velocity.Length())
		kept := s.margins.Margin + pace*s.Delay
		gap := s.model.Body.Gap(at) - kept

		// A person who is behind has to come alongside before driving on can matter. A person who is
		// walking away has to turn round first.
		flank := geom.Point{Y: math.Copysign(s.margins.HalfWidth, at.Y)}
		switch along := person.Velocity.Unturn(s.Pose.Heading()).X; {
		case at.X >= 0:
			c.forwards = min(c.forwards, speedToStopFor(s.model, gap, pace))
		case at.X > -s.margins.HalfWidth/2 || along > -minWalkingSpeed:
			toFlank := max(gap, at.Distance(flank)-kept)
			c.forwards = min(c.forwards, speedToStopFor(s.model, toFlank, pace))
		}

		c.backwards = min(c.backwards, speedToStopFor(s.model, gap, pace))
		if !s.model.Body.Round() {
			c.turning = min(c.turning, s.model.Acceleration.Angular*max(0, gap/pace-personLatency))
		}
	}
	return c
}

// speedToStopFor solves (v + pace)·personLatency + pace·v/a + v²/2a = gap for v.
func speedToStopFor(model *robot.Model, gap, pace float64) float64 {
	a := model.Acceleration.Linear
	b, spare := a*personLatency+pace, max(0, gap-pace*personLatency)
	return math.Sqrt(b*b+2*a*spare) - b
}

// GiveWay keeps out of people's way:
//
//	an arc that meets someone where they are heading is bad, and the sooner the worse.
var GiveWay = Behaviour{"give way", func(s *Situation, arcs []*Arc) {
	const politeGap = 0.4 // m

	for _, arc := range arcs {
		arc.Grade = 1
		for i := range arc.Trajectory {
			m, share := &arc.Trajectory[i], float64(i+1)/arcPoints
			for _, person := range s.People {
				then := person.At.Add(person.Velocity.Scale(share * s.margins.Lookahead))
				apart := fuzzy.Rising(m.At.Distance(then)-s.margins.HalfWidth, 0, personHalfWidth+politeGap)
				arc.Grade = min(arc.Grade, fuzzy.If(firmly-(firmly-mildly)*share, apart))
			}
		}
	}
}}
