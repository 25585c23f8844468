// Package behaviour is the type of a user's fuzzy behaviour. The navigator adds it to
// every B-plan, and blends it with its own.
//
// A behaviour only grades controls that are already known to be safe, so it cannot
// drive the robot into anything. It runs within the control cycle: it must be quick,
// must not block, and should give the same answer to the same question. If it panics or
// returns NaN, the robot stops and its status names the behaviour.
//
// Positions are in the map's frame, in metres and radians.
package behaviour

// Behaviour is a rule of a B-plan: in this context, prefer these controls.
type Behaviour struct {
	Name string // the name that the status shows
	When string // the context in words

	// Context says how far the behaviour applies now, from 0 to 1. It is called once in each
	// cycle in which the robot is following a route.
	Context func(*Situation) float64

	// Grade says how much the behaviour likes an arc, from 0 to 1. A 0 in a full context is a
	// veto. It is called for up to 150 arcs in each cycle whose context is above 0.
	Grade func(*Situation, Arc) float64
}

// Situation is what the navigator knows in one cycle. It is valid until the call returns.
type Situation struct {
	Pose     Pose
	Velocity Control

	ToGo   float64 // m of route left
	Course float64 // rad; the route's direction here
	Pace   float64 // m/s that the way ahead allows
	Zone   string  // the name of the poor zone that the robot is in, if any

	// Left and Right are the distances from the robot's centre to an obstacle on each side,
	// across the course. They are at most 2.5 m.
	Left, Right float64

	// People holds all that is seen to move.
	People []Person

	// Clearance returns the distance from a point to the nearest obstacle, mapped or sensed. It
	// covers at least 2 m round the robot, and returns 0 outside what it covers.
	Clearance func(x, y float64) float64
}

// Pose is a position with a heading.
type Pose struct{ X, Y, Yaw float64 }

// Control is a velocity, in m/s and rad/s.
type Control struct{ Linear, Angular float64 }

// Person is the nearest point of something that moves, and its velocity in m/s. Sonar gives
// only the part of the velocity that is towards the robot or away from it.
type Person struct{ X, Y, VX, VY float64 }

// Arc is the trajectory that the robot would follow if a control were held for a second or
// two, as in the dynamic window approach.
type Arc struct {
	Control     Control
	Middle, End Pose
}
