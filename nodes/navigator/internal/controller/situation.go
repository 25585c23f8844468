// Package controller is the local controller: it holds the fuzzy behaviours and blends them. A behaviour
// grades every candidate control in [0, 1]; each is weighed by the truth of its context; and the blend
// is defuzzified once. The package knows no map and no sensor, only the situation that it is given.
package controller

import (
	"math"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/planning/staticmap"
	"github.com/milou-robot/milou/nodes/navigator/internal/navfield"
)

// Situation is what the behaviours and their contexts know in one cycle.
// Positions are in the map frame.
type Situation struct {
	// Pose and Velocity are those that the robot will have when a control begins to act, Delay seconds from
	// now.
	Pose     geom.Pose
	Velocity robot.Motion
	Delay    float64

	Descent   navfield.Descent // the way to go; it has no points if there is none
	Clearance *grid.Clearance  // nil if there is nowhere to go
	Walls     []geom.Segment   // the walls that are sensed
	Obstacles []geom.Point     // every obstacle point within Controller.Horizon
	TooClose  []geom.Pose      // the poses on the robot of sensors with something too close to measure

	// A robot is Wary where people have been about. Suspects are then the nearest points of things that may be
	// people, though they have not been seen to move.
	Wary     bool
	Suspects []geom.Point

	People  []Person
	Waiting bool // the robot is letting people go first
	Held    bool // people have kept it in one spot for a while; it may be what keeps them there
	Heeded  bool // they have long done so, and its lidar has seen none of them walk into it
	InLane  bool // the robot keeps to one side of corridors

	ToGo   float64    // m of route left
	Course geom.Point // the route's direction here
	Zone   string     // the name of the poor zone that the robot is in, if any
	Limit  float64    // m/s that a speed mask allows; 0 is no limit

	Stuck    bool // the monitor calls for an escape
	Rounding bool // the robot is rounding the bend at a point that it drives through
	Cornered bool // the way lies behind, and there is no room to turn

	// Steer is the motion that follows the path of a manoeuvre, if the robot is Manoeuvring.
	Manoeuvring bool
	Steer       robot.Motion

	// KeepOutDepth returns how far a point is within a keep-out zone, in metres. It is nil unless the body
	// reaches into one.
	KeepOutDepth func(geom.Point) float64

	// Turn is how far the robot has yet to turn on the spot, in radians, anticlockwise.
	Turn float64

	// The controller works out the rest.
	Gap     float64 // m from the body to the nearest obstacle
	Bearing float64 // rad from the heading to the way to go
	Pace    float64 // m/s that the way ahead allows

	model   *robot.Model
	margins staticmap.Margins
}

// lead is how many points down the way the robot looks to steer: 0.3 m.
const lead = 6

// usable returns the index of the last point of the descent that the robot fits.
func (s *Situation) usable() int {
	return len(s.Descent.Open()) - 1
}

// remaining returns the length of the way that the robot fits, in metres. Its first step is
// measured, since at the very end that is all there is.
func (s *Situation) remaining() float64 {
	last := s.usable()
	return s.Pose.Distance(s.Descent.Points[min(last, 1)]) + float64(max(last-1, 0))*navfield.Spacing
}

// LookaheadDistance returns how far the robot looks ahead at top speed, in metres.
func (s *Situation) LookaheadDistance() float64 { return s.model.Speed.Linear * s.margins.Lookahead }

// bearingFrom returns the angle from a heading to the way, as seen from a point
// that is level with the given index. At the very end there is no way to face.
func (s *Situation) bearingFrom(p, heading geom.Point, index int) float64 {
	points := s.Descent.Points
	towards := points[min(index+lead, len(points)-1)].Sub(p)
	if towards.Length() < navfield.Spacing/5 {
		return 0
	}
	return towards.Unturn(heading).Angle()
}

// project returns how far along the way a point is, how far off it, and the index that it is level with.
func (s *Situation) project(p geom.Point) (along, off float64, index int) {
	points := s.Descent.Points
	last := min(s.usable(), int(s.LookaheadDistance()/navfield.Spacing)+lead)

	// The way bends little within a few points, so they are tried coarsely first.
	least := points[0].Distance2(p)
	try := func(i int) {
		if d := points[min(max(i, 0), last)].Distance2(p); d < least {
			index, least = min(max(i, 0), last), d
		}
	}
	for i := 4; i < last+4; i += 4 {
		try(i)
	}
	for step := 2; step > 0; step-- {
		from := index
		try(from - step)
		try(from + step)
	}

	piece := geom.Segment{From: points[max(index-1, 0)], To: points[min(index+1, last)]}
	foot := piece.Nearest(p)
	return float64(max(index-1, 0))*navfield.Spacing + foot.Distance(piece.From), foot.Distance(p), index
}

// pace returns the speed from which the robot can slow in time for each narrow
// spot ahead, and for the end of the way.
func (s *Situation) pace() float64 {
	pace := s.model.Speed.Linear
	for i, point := range s.Descent.Points[:s.usable()+1] {
		allowed := s.margins.Pace(s.Clearance.At(point))
		braking := s.model.Acceleration.Linear * float64(i) * navfield.Spacing
		pace = min(pace, math.Sqrt(allowed*allowed+braking))
	}
	return pace
}

// wallBeside returns the line of the nearest sensed wall that runs beside the
// robot along its course, on the left (+1) or the right (-1).
func (s *Situation) wallBeside(side float64) (wall geom.Segment, found bool) {
	const (
		parallel = 0.94 // the cosine of 20°
		overrun  = 0.5  // m that the robot may be past a wall's end
	)

	least := math.Inf(1)
	for _, segment := range s.Walls {
		if segment.Along().Dot(s.Course) < 0 {
			segment.From, segment.To = segment.To, segment.From
		}

		toWall := segment.Nearest(s.Pose.Point).Sub(s.Pose.Point).Unturn(segment.Along())
		distance := side * toWall.Y
		if segment.Along().Dot(s.Course) > parallel && math.Abs(toWall.X) < overrun &&
			distance > 0 && distance < least {
			wall, least, found = segment, distance, true
		}
	}
	return wall, found
}

// SeesWall reports whether a wall is sensed on the left (+1) or the right (-1).
func (s *Situation) SeesWall(side float64) bool {
	_, found := s.wallBeside(side)
	return found
}
