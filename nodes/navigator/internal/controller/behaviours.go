package controller

import (
	"math"

	"github.com/milou-robot/milou/behaviour/fuzzy"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/planning/staticmap"
)

// These say how strongly a rule insists: the share of its grade that an arc loses by
// breaking the rule outright.
const (
	mildly   = 0.35
	firmly   = 0.85
	strictly = 0.98
)

// These are the errors of heading, in radians, at which a heading is half as good as the ideal.
const (
	roughly = 0.7
	closely = 0.35
)

// GoTo descends the cost-to-go field:
//
//	keep up the pace that the way allows;
//	if the robot is off the way, come back to it;
//	if the way leads left or right, turn that way.
var GoTo = Behaviour{"go to place", func(s *Situation, arcs []*Arc) {
	// Near the end of the way less of each arc counts, or the robot would crawl in.
	reach := min(s.Pace*s.margins.Lookahead, s.remaining())
	counted := max(int(math.Round(arcPoints*reach/(s.Pace*s.margins.Lookahead))), arcPoints/2)
	leeway := geom.Clamp(s.Gap, 0.08, 0.2) + 0.05*s.LookaheadDistance()

	follows := func(m *TrajectoryPoint) (along, grade float64) {
		along, off, index := s.project(m.At)
		onTheWay := fuzzy.About(off, 0, leeway)
		facing := fuzzy.About(s.bearingFrom(m.At, m.Heading, index), 0, roughly)
		return along, fuzzy.Both(onTheWay, facing)
	}

	for _, arc := range arcs {
		_, midway := follows(&arc.Trajectory[counted/2-1])
		along, finally := follows(&arc.Trajectory[counted-1])
		advances := fuzzy.If(firmly, fuzzy.Rising(along, 0, reach))
		arc.Grade = fuzzy.Both(advances, math.Sqrt(midway*finally))
	}
}}

// Avoid keeps the robot off obstacles:
//
//	the nearer an arc passes to something, the slower it must be;
//	an arc that runs into something is bad, and the sooner the worse.
var Avoid = Behaviour{"avoid obstacles", func(s *Situation, arcs []*Arc) {
	const reckless = 2 // times the prudent speed

	contact := min(s.margins.Margin, s.Gap) / 2
	for _, arc := range arcs {
		arc.Grade = 1
		for i := range arc.Trajectory {
			m := &arc.Trajectory[i]
			soon := strictly - (strictly-mildly)*float64(i)/arcPoints
			if m.Gap < contact {
				arc.Grade = min(arc.Grade, fuzzy.Not(soon))
				break
			}
			prudent := fuzzy.Falling(m.Speed/s.margins.Speed(m.Gap), 1, reckless)
			arc.Grade = min(arc.Grade, fuzzy.If(soon, prudent))
		}
	}
}}

// Face turns towards the way to go before driving:
//
//	if the way lies to one side, turn that way;
//	do not drive on meanwhile.
var Face = Behaviour{"face", func(s *Situation, arcs []*Arc) {
	heading := s.Pose.Heading()
	for _, arc := range arcs {
		turned := arc.Middle().Heading.Unturn(heading).Angle()
		facing := fuzzy.About(s.Bearing-turned, 0, roughly)
		waits := fuzzy.Falling(math.Abs(arc.Control.Linear), 0, s.model.Speed.Linear/2)
		arc.Grade = fuzzy.Both(facing, fuzzy.If(firmly, waits))
	}
}}

// FollowCorridor keeps between the walls that are sensed on both sides:
//
//	if the robot is off the centre line, and keeps to no side, steer towards it;
//	run parallel to the walls.
var FollowCorridor = Behaviour{"follow corridor", func(s *Situation, arcs []*Arc) {
	left, _ := s.wallBeside(+1)
	right, _ := s.wallBeside(-1)
	axis := left.Along().Add(right.Along()).Unit()

	for _, arc := range arcs {
		end := arc.End()
		toLeft, toRight := -beside(left, end.At), beside(right, end.At)
		centred := fuzzy.About(toLeft-toRight, 0, (toLeft+toRight)/2)
		centred = max(centred, fuzzy.Crisp(s.InLane))
		arc.Grade = fuzzy.If(mildly, fuzzy.Both(centred, parallel(end, axis)))
	}
}}

// FollowWall runs along the wall that is sensed on the left (+1) or right (-1):
//
//	if the wall is nearer than is comfortable, steer away from it;
//	run parallel to it.
func FollowWall(side float64) Behaviour {
	return Behaviour{"follow wall", func(s *Situation, arcs []*Arc) {
		wall, _ := s.wallBeside(side)

		for _, arc := range arcs {
			end := arc.End()
			gap := -side*beside(wall, end.At) - s.margins.HalfWidth
			comfortable := fuzzy.Rising(gap, -staticmap.ComfortableGap, staticmap.ComfortableGap)
			arc.Grade = fuzzy.If(mildly, fuzzy.Both(comfortable, parallel(end, wall.Along())))
		}
	}}
}

// CrossDoor takes a doorway squarely, through the given point and direction:
//
//	if the robot is off the line through the doorway, steer towards it;
//	head straight through;
//	do not rush.
func CrossDoor(through, direction geom.Point) Behaviour {
	const leeway = 0.2 // m off the line that is half as good as on it

	line := geom.Segment{From: through, To: through.Add(direction)}

	return Behaviour{"cross door", func(_ *Situation, arcs []*Arc) {
		for _, arc := range arcs {
			m := arc.Middle()
			square := fuzzy.Both(fuzzy.About(beside(line, m.At), 0, leeway), parallel(m, direction))
			unhurried := fuzzy.Falling(arc.Control.Linear, staticmap.DoorwaySpeed, 3*staticmap.DoorwaySpeed)
			arc.Grade = fuzzy.Both(fuzzy.If(mildly, square), fuzzy.If(firmly, unhurried))
		}
	}}
}

// Escape gets a stuck robot out, backwards if it can see behind:
//
//	move to where there is more room;
//	anything is better than standing still.
var Escape = Behaviour{"escape", func(s *Situation, arcs []*Arc) {
	const worthwhile = 0.15 // m of room gained, or of ground covered

	room := s.Clearance.At(s.Pose.Point)
	for _, arc := range arcs {
		end := arc.End()
		roomier := fuzzy.Rising(s.Clearance.At(end.At)-room, -worthwhile/2, worthwhile)
		moves := fuzzy.About(end.At.Distance(s.Pose.Point), worthwhile, worthwhile/2)
		arc.Grade = fuzzy.Both(fuzzy.If(strictly, roomier), moves)
	}
}}

// BackOut leaves a dead end in reverse:
//
//	go backwards along the way;
//	keep the tail pointing down it.
var BackOut = Behaviour{"back out", func(s *Situation, arcs []*Arc) {
	for _, arc := range arcs {
		end := arc.End()
		along, off, index := s.project(end.At)
		reach := min(fastestReverse*s.margins.Lookahead, s.remaining())
		advances := fuzzy.If(strictly, fuzzy.Rising(along, 0, reach))
		square := fuzzy.About(s.bearingFrom(end.At, end.Heading.Scale(-1), index), 0, closely)
		arc.Grade = fuzzy.Both(advances, fuzzy.Both(fuzzy.About(off, 0, 2*s.margins.Margin), square))
	}
}}

// Manoeuvre follows a path of short moves out of a spot that is too tight to turn in:
//
//	drive and turn as the path does.
var Manoeuvre = Behaviour{"manoeuvre", func(s *Situation, arcs []*Arc) {
	const slight = 0.001 // m/s and rad/s

	want := s.Steer
	for _, arc := range arcs {
		drives := fuzzy.About(arc.Control.Linear, want.Linear, slight+math.Abs(want.Linear)/3)
		arc.Grade = fuzzy.Both(drives, fuzzy.About(arc.Control.Angular, want.Angular,
			slight+math.Abs(want.Angular)/3))
	}
}}

// turnEasing is the rate of a turn on the spot for each radian to go, so that its last part is taken gently.
const turnEasing = 2 // per second

// TakeHeading turns on the spot, as to the heading of the goal:
//
//	turn its way, no faster than can be stopped in time;
//	do not drive.
var TakeHeading = Behaviour{"take heading", func(s *Situation, arcs []*Arc) {
	left := math.Abs(s.Turn)
	rate := math.Copysign(min(math.Sqrt(s.model.Acceleration.Angular*left), turnEasing*left), s.Turn)
	for _, arc := range arcs {
		turning := fuzzy.About(arc.Control.Angular, rate, math.Abs(rate)/2)
		arc.Grade = fuzzy.Both(turning, fuzzy.Crisp(arc.Control.Linear == 0))
	}
}}

// StayStill wants the wheels stopped, and nothing else.
var StayStill = Behaviour{"stay still", func(_ *Situation, arcs []*Arc) {
	for _, arc := range arcs {
		arc.Grade = fuzzy.Crisp(arc.Control == robot.Motion{})
	}
}}

// beside returns how far a point is to the left of a segment's line.
func beside(line geom.Segment, p geom.Point) float64 { return line.Along().Cross(p.Sub(line.From)) }

func parallel(m *TrajectoryPoint, direction geom.Point) float64 {
	return fuzzy.About(m.Heading.Distance(direction), 0, closely)
}

// Names returns the names of the built-in behaviours.
func Names() []string {
	return []string{
		GoTo.Name, Avoid.Name, Face.Name, FollowCorridor.Name, FollowWall(0).Name,
		CrossDoor(geom.Point{}, geom.Point{}).Name, GiveWay.Name, BackOut.Name, TakeHeading.Name,
		Escape.Name, StayStill.Name, Manoeuvre.Name,
	}
}
