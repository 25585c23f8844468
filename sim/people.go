package sim

import (
	"math"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/raycast"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/scenario"
)

const (
	lookAhead     = 0.5 // m ahead that a person checks the way
	personalSpace = 0.1 // m that an attentive person keeps from the robot

	// A person steps aside in turns of swerve radians, and tries up to swerves of them to each side.
	swerve  = 0.3
	swerves = 6

	// attentionSpan is how long a distracted person pays attention after walking into the robot.
	attentionSpan = 4 * time.Second

	// stuckTimeout is how long a person may get no nearer to a waypoint before skipping it.
	stuckTimeout = 3 * time.Second
)

// walker is a person who walks a path to and fro. People pass through each other.
type walker struct {
	scenario.Person
	present   bool
	at        geom.Point
	next      int     // the index of the waypoint that the person is heading for
	direction int     // +1 or -1 along the path
	side      float64 // +1 or -1: the side to which the person last stepped

	nearest        float64       // the least distance to the waypoint so far, in m
	progressAt     time.Duration // when the person last got nearer to the waypoint
	attentiveUntil time.Duration

	gait     gait
	touching bool // the person has walked into the robot, and has yet to come clear of it
}

func newWalkers(people []scenario.Person) []walker {
	walkers := make([]walker, len(people))
	for i, p := range people {
		walkers[i] = walker{Person: p, direction: 1, side: -1}
		if len(p.Path) > 0 {
			walkers[i].at = p.Path[0]
		}
	}
	return walkers
}

// touch takes in the gap from the person to the robot, and reports whether a contact has begun.
func (w *walker) touch(gap float64) (begun bool) {
	const parted = 0.05 // m

	begun = gap <= 0 && !w.touching
	w.touching = gap <= 0 || w.touching && gap < parted
	return begun
}

// appendSolids adds what sensors and robots meet of the person.
func (w *walker) appendSolids(circles []geom.Circle) []geom.Circle {
	switch {
	case !w.present || w.touching && w.Track != nil:
		return circles
	case w.Track != nil:
		legs := w.gait.legs(w.at)
		return append(circles, legs[:]...)
	default:
		return append(circles, geom.Circle{Centre: w.at, Radius: w.Radius})
	}
}

// walk takes one step among fixed things, and reports whether the person has walked into a robot. GapTo gives
// the gap to the nearest robot. Like an obstacle, nobody appears in a robot's place.
func (w *walker) walk(now time.Duration, fixed *raycast.Scene, gapTo func(geom.Circle) float64) bool {
	if w.Track != nil {
		return w.replay(now, gapTo)
	}

	gap := func(p geom.Point) float64 { return gapTo(geom.Circle{Centre: p, Radius: w.Radius}) }
	w.present = now >= w.Appears && now < w.Vanishes && (w.present || gap(w.at) > max(personalSpace, w.Berth))
	if !w.present {
		return false
	}

	attentive := !w.Distracted || now < w.attentiveUntil
	ahead, left := w.aim(now)
	clears := func(p geom.Point) bool {
		return (!attentive || gap(p) >= min(personalSpace, gap(w.at))) &&
			!fixed.Touches(robot.Body{Radius: w.Radius}, geom.Pose{Point: p})
	}

	for turn := range 2*swerves + 1 {
		side := w.side
		if turn > swerves {
			side, turn = -side, turn-swerves
		}
		way := ahead.Turn(geom.Direction(side * swerve * float64(turn)))
		next := w.at.Add(way.Scale(min(w.Speed*step.Seconds(), left)))
		if !clears(next) || !clears(w.at.Add(way.Scale(min(lookAhead, left)))) {
			continue
		}

		if gap(next) <= 0 {
			w.attentiveUntil = now + attentionSpan
			return w.touch(0)
		}
		w.at, w.side = next, side
		break
	}
	return w.touch(max(gap(w.at), math.SmallestNonzeroFloat64))
}

// aim returns the direction and the distance to the person's waypoint. It first moves on to the next
// waypoint if the person has arrived or is stuck.
func (w *walker) aim(now time.Duration) (geom.Point, float64) {
	const arrived, minProgress = 0.2, 0.1 // m

	left := w.at.Distance(w.Path[w.next])
	if left < w.nearest-minProgress {
		w.nearest, w.progressAt = left, now
	}

	if left < arrived || now-w.progressAt > stuckTimeout {
		if after := w.next + w.direction; after < 0 || after == len(w.Path) {
			w.direction = -w.direction
		}
		w.next += w.direction
		w.nearest, w.progressAt = math.Inf(1), now
	}

	to := w.Path[w.next].Sub(w.at)
	return to.Unit(), to.Length()
}

// closesOn reports whether the nearest part of a moving body is approaching a point, which is given in
// the body's frame.
func closesOn(body robot.Body, velocity robot.Motion, p geom.Point) bool {
	const (
		dt       = 0.001 // s
		minSpeed = 0.01  // m/s; any slower is standing
	)
	later := geom.Pose{}.Roll(velocity.Linear*dt, velocity.Angular*dt)
	return body.Gap(p)-body.Gap(later.ToLocal(p)) > minSpeed*dt
}
