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
	// A person looks stride metres ahead, and one who heeds the robot keeps berth
	// metres from it.
	stride = 0.5
	berth  = 0.1

	// A person steps aside by up to swerves times swerve radians.
	swerve  = 0.3
	swerves = 6

	// A distracted person who has walked into the robot heeds it for startled.
	// One who gets no nearer to the next point for thwarted goes on to the one after.
	startled = 4 * time.Second
	thwarted = 3 * time.Second
)

// walker is a person who walks a path to and fro. People pass through each other.
type walker struct {
	scenario.Person
	present bool
	at      geom.Point
	next    int     // the point of the path that they make for
	onward  int     // +1 or -1 along the path
	side    float64 // +1 or -1: to which they last stepped aside

	nearest    float64 // m that they have come to the next point
	gainedAt   time.Duration
	heedsUntil time.Duration
}

func newWalkers(people []scenario.Person) []walker {
	walkers := make([]walker, len(people))
	for i, p := range people {
		walkers[i] = walker{Person: p, at: p.Path[0], onward: 1, side: -1}
	}
	return walkers
}

// walk takes one step among fixed things, and reports whether the person has walked
// into the robot. Like an obstacle, nobody appears in the robot's place.
func (w *walker) walk(now time.Duration, fixed *raycast.Scene, body robot.Body, pose geom.Pose) (bumped bool) {
	gap := func(p geom.Point) float64 { return body.Gap(pose.Inner(p)) - w.Radius }
	if w.present = now >= w.Appears && now < w.Vanishes && (w.present || gap(w.at) > berth); !w.present {
		return false
	}

	heeds := !w.Distracted || now < w.heedsUntil
	ahead, left := w.aim(now)
	clears := func(p geom.Point) bool {
		return (!heeds || gap(p) >= min(berth, gap(w.at))) &&
			!fixed.Touches(robot.Body{Radius: w.Radius}, geom.Pose{Point: p})
	}

	for turn := range 2*swerves + 1 {
		side := w.side
		if turn > swerves {
			side, turn = -side, turn-swerves
		}
		way := ahead.Turn(geom.Direction(side * swerve * float64(turn)))
		next := w.at.Add(way.Scale(min(w.Speed*step.Seconds(), left)))
		if !clears(next) || !clears(w.at.Add(way.Scale(min(stride, left)))) {
			continue
		}

		if gap(next) <= 0 {
			w.heedsUntil = now + startled
			return true
		}
		w.at, w.side = next, side
		break
	}
	return false
}

// aim returns the direction and the distance to the point to make for.
func (w *walker) aim(now time.Duration) (geom.Point, float64) {
	const there, gain = 0.2, 0.1 // m

	left := w.at.Distance(w.Path[w.next])
	if left < w.nearest-gain {
		w.nearest, w.gainedAt = left, now
	}

	if left < there || now-w.gainedAt > thwarted {
		if after := w.next + w.onward; after < 0 || after == len(w.Path) {
			w.onward = -w.onward
		}
		w.next, w.nearest, w.gainedAt = w.next+w.onward, math.Inf(1), now
	}

	to := w.Path[w.next].Sub(w.at)
	return to.Unit(), to.Length()
}

// closesOn reports whether the part of a moving body that is nearest to a point,
// in its own frame, is moving towards that point.
func closesOn(body robot.Body, velocity robot.Motion, p geom.Point) bool {
	const (
		moment  = 0.001 // s
		stirred = 0.01  // m/s; any slower is standing
	)
	later := geom.Pose{}.Roll(velocity.Linear*moment, velocity.Angular*moment)
	return body.Gap(p)-body.Gap(later.Inner(p)) > stirred*moment
}
