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

	// strolling is the least speed, in m/s, that shows where someone is going.
	strolling = 0.3

	// lateness is the age of what is known of a person when braking begins, in seconds.
	lateness = commitment + 0.1

	// shoulder is how far a person reaches to each side of their nearest point, in metres.
	shoulder = 0.25
)

// Person is the nearest point of something that moves, and its velocity.
type Person struct{ At, Velocity geom.Point }

// caution is how fast the robot may go among people, so that it is standing by the
// time that any of them could reach it.
type caution struct{ forwards, backwards, turning float64 }

func cautionAmong(s *Situation) caution {
	c := caution{math.Inf(1), math.Inf(1), math.Inf(1)}
	for _, person := range s.People {
		at, pace := s.Pose.Inner(person.At), max(walkingPace, person.Velocity.Length())
		gap := s.model.Body.Gap(at) - s.room.Margin

		// One who is behind has to come alongside before driving on can matter, and one
		// who is walking away has to turn round first.
		flank := geom.Point{Y: math.Copysign(s.room.HalfWidth, at.Y)}
		switch along := person.Velocity.Unturn(s.Pose.Heading()).X; {
		case at.X >= 0:
			c.forwards = min(c.forwards, speedToStopFor(s.model, gap, pace))
		case at.X > -s.room.HalfWidth/2 || along > -strolling:
			c.forwards = min(c.forwards, speedToStopFor(s.model, max(gap, at.Distance(flank)-s.room.Margin), pace))
		}

		c.backwards = min(c.backwards, speedToStopFor(s.model, gap, pace))
		if !s.model.Body.Round() {
			c.turning = min(c.turning, s.model.Acceleration.Angular*max(0, gap/pace-lateness))
		}
	}
	return c
}

// speedToStopFor solves (v + pace)·lateness + pace·v/a + v²/2a = gap for v.
func speedToStopFor(model *robot.Model, gap, pace float64) float64 {
	a := model.Acceleration.Linear
	b, spare := a*lateness+pace, max(0, gap-pace*lateness)
	return math.Sqrt(b*b+2*a*spare) - b
}

// GiveWay keeps out of people's way:
//
//	an arc that meets someone where they are heading is bad, and the sooner the worse.
var GiveWay = Behaviour{"give way", func(s *Situation, arcs []*Arc) {
	const politeGap = 0.4 // m

	for _, arc := range arcs {
		arc.Grade = 1
		for i := range arc.Moments {
			m, share := &arc.Moments[i], float64(i+1)/moments
			for _, person := range s.People {
				then := person.At.Add(person.Velocity.Scale(share * s.room.Lookahead))
				apart := fuzzy.Rising(m.At.Distance(then)-s.room.HalfWidth, 0, shoulder+politeGap)
				arc.Grade = min(arc.Grade, fuzzy.If(firmly-(firmly-mildly)*share, apart))
			}
		}
	}
}}
