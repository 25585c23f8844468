package perception

import (
	"math"
	"time"

	"github.com/milou-robot/milou/internal/geom"
)

// target is one thing that is tracked.
type target struct {
	centre, velocity geom.Point
	nearest          geom.Point // its point that is nearest to the lidar, relative to its centre

	// The covariance is the same along each axis.
	positionVariance, covariance, velocityVariance float64

	stamp, seenAt time.Duration
	movedAt       time.Duration // when it was last seen to move
	moved         bool          // it has been seen to move
	stirredAt     time.Duration // when it was last seen to move, or only to shuffle
	sureAt        time.Duration // when it last surely shuffled
	stirred       bool          // it has been seen to shuffle
	origin, rest  geom.Point    // where it was first seen, and where it last stood
	behind        bool          // it is close by, where the lidar does not look
	beside        bool          // it all but touches the robot
	walked        bool          // it has gone some way from its origin
	pace          float64       // m/s; its top speed, of which older ones count less
	scans         int           // in which it was seen
}

func (t *target) predict(now time.Duration) {
	dt := (now - t.stamp).Seconds()
	t.centre, t.stamp = t.centre.Add(t.velocity.Scale(dt)), now
	t.positionVariance += dt * (2*t.covariance + dt*t.velocityVariance)
	t.covariance += dt * t.velocityVariance
	t.velocityVariance += velocityNoise * velocityNoise * math.Abs(dt)
}

func (t *target) correct(measured geom.Point) {
	off, variance := measured.Sub(t.centre), t.positionVariance+centreSigma*centreSigma
	byPosition, byVelocity := t.positionVariance/variance, t.covariance/variance
	t.centre, t.velocity = t.centre.Add(off.Scale(byPosition)), t.velocity.Add(off.Scale(byVelocity))
	t.velocityVariance -= byVelocity * t.covariance
	t.positionVariance, t.covariance = t.positionVariance*(1-byPosition), t.covariance*(1-byPosition)
	if speed := t.velocity.Length(); speed > maxTrackSpeed {
		t.velocity = t.velocity.Scale(maxTrackSpeed / speed)
	}
}

// knownPace returns the target's pace, or 0 until it has been seen to walk.
func (t *target) knownPace() float64 {
	if !t.walked {
		return 0
	}
	return t.pace
}

// timeout returns how long the target is kept while it is not seen.
func (t *target) timeout() time.Duration {
	const paused = 2 * time.Second

	switch {
	case !t.behind:
		return hiddenTimeout
	case t.walked && t.seenAt-t.stirredAt > paused:
		return standingTimeout
	default:
		return behindTimeout
	}
}

// noteMotion judges whether a target that has just been measured is on the move. Sure says that it stands
// where the lidar saw nothing, or has left where it stood.
func (t *target) noteMotion(sure bool) {
	const shuffle, walk = 0.12, 1.0 // m

	if t.scans == 1 {
		t.origin, t.rest = t.centre, t.centre
	}
	t.walked = t.walked || t.centre.Distance(t.origin) > walk
	if sure && t.velocity.Length() > minTrackSpeed {
		t.moved, t.movedAt, t.stirredAt = true, t.stamp, t.stamp
	}
	if t.centre.Distance(t.rest) > shuffle {
		t.rest = t.centre
		if sure {
			t.sureAt = t.stamp
		}
		// The centre of a fixed thing can jitter, so shuffling alone keeps nothing a person for long.
		if sure || t.stirredWithin(personMemory) && t.stamp-max(t.sureAt, t.movedAt) < 2*pauseMemory {
			t.stirred, t.stirredAt = true, t.stamp
		}
	}
}

// mayWalk reports whether the target is someone who may walk on at any moment. One who has walked up to the
// robot, or stands at the edge of the lidar's span, counts for longer.
func (t *target) mayWalk() bool {
	return t.stirredWithin(pauseMemory) ||
		(t.behind && t.walked || t.beside && (t.walked || t.moved)) && t.stirredWithin(personMemory)
}

func (t *target) stirredWithin(span time.Duration) bool {
	return (t.moved || t.stirred) && t.stamp-t.stirredAt < span
}

func (t *target) movedWithin(span time.Duration) bool { return t.moved && t.stamp-t.movedAt < span }
