package site

import (
	"math"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/geom"
)

// DoorTime is how long a lift's door or an automatic door is expected to take to open or to shut.
const DoorTime = 2 * time.Second

// Lift joins floors.
type Lift struct {
	Name  string
	Takes time.Duration // between neighbouring stops
	Stops []Stop        // in the order of the building's floors

	Skills LiftSkills
}

// Stop is a lift on one floor.
type Stop struct {
	Floor string

	// Cabin is the middle of the cabin, and the heading of its front. A pose in the cabin's frame is the same
	// on every floor.
	Cabin geom.Pose

	Door geom.Segment
}

// Lift finds a lift by name.
func (s *Site) Lift(name string) *Lift {
	if i := slices.Index(s.LiftNames(), name); i >= 0 {
		return &s.Lifts[i]
	}
	return nil
}

// LiftNames lists the names of the lifts.
func (s *Site) LiftNames() []string { return names(s.Lifts, func(l Lift) string { return l.Name }) }

// CabinAt returns the lift whose cabin holds a point of a floor, or nil.
func (s *Site) CabinAt(floor string, p geom.Point) *Lift {
	for i := range s.Lifts {
		if stop := s.Lifts[i].Stop(floor); stop != nil && s.On(floor).InCabin(stop, p) {
			return &s.Lifts[i]
		}
	}
	return nil
}

// InCabin reports whether a point of this floor is in the cabin at a stop. A narrow cabin ends at its walls.
func (s *Site) InCabin(stop *Stop, p geom.Point) bool {
	return stop.Holds(p) && !s.BehindWall(p, stop.Cabin.Point)
}

// Index returns the number of the lift's stop on a floor, or -1.
func (l *Lift) Index(floor string) int {
	return slices.IndexFunc(l.Stops, func(s Stop) bool { return s.Floor == floor })
}

// Stop returns the lift's stop on a floor, or nil.
func (l *Lift) Stop(floor string) *Stop {
	if i := l.Index(floor); i >= 0 {
		return &l.Stops[i]
	}
	return nil
}

// Ride returns how long the lift takes between two of its floors, from open door to open door.
func (l *Lift) Ride(from, to string) time.Duration {
	stops := l.Index(to) - l.Index(from)
	if stops == 0 {
		return 0
	}
	return 2*DoorTime + time.Duration(max(stops, -stops))*l.Takes
}

// Carry returns the pose on one floor of what has a pose in the cabin on another.
func (l *Lift) Carry(pose geom.Pose, from, to string) geom.Pose {
	return l.Stop(to).Cabin.Then(l.Stop(from).Cabin.MoveTo(pose))
}

// DoorName returns the name under which a floor lists the lift's door.
func (l *Lift) DoorName(floor string) string { return l.Name + " on " + floor }

// Threshold returns the middle of the door, facing into the cabin.
func (s *Stop) Threshold() geom.Pose {
	middle, in := s.Door.From.Towards(s.Door.To, 0.5), s.Door.Along().Left()
	if in.Dot(s.Cabin.Sub(middle)) < 0 {
		in = in.Scale(-1)
	}
	return geom.Pose{Point: middle, Yaw: in.Angle()}
}

// Depth returns how far a point is beyond the line of the door, in metres. It is negative on the landing.
func (s *Stop) Depth(p geom.Point) float64 { return s.Threshold().ToLocal(p).X }

// Outline returns the floor of the cabin. It is taken to be square, unless its door is wider.
func (s *Stop) Outline() geom.Polygon {
	threshold := s.Threshold()
	middle := threshold.ToLocal(s.Cabin.Point)
	half := max(middle.X, s.Door.Length()/2+math.Abs(middle.Y))
	return rectangle(threshold, geom.Point{Y: middle.Y - half}, geom.Point{X: 2 * middle.X, Y: middle.Y + half})
}

// Holds reports whether a point is in the cabin.
func (s *Stop) Holds(p geom.Point) bool { return s.Outline().Contains(p) }

// landingDepth is how far before a lift's door people need the floor, to come out. It is in metres.
const landingDepth = 1.8

// Landing returns the floor before the door that a robot which waits keeps clear.
func (s *Stop) Landing() geom.Polygon {
	half := s.Door.Length() / 2
	return rectangle(s.Threshold(), geom.Point{X: -landingDepth, Y: -half}, geom.Point{Y: half})
}

// rectangle returns the outline of a box that is given in a frame.
func rectangle(frame geom.Pose, low, high geom.Point) geom.Polygon {
	outline := geom.Box{Min: low, Max: high}.Outline()
	for i, corner := range outline {
		outline[i] = frame.FromLocal(corner)
	}
	return outline
}
