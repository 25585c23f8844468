package manoeuvre

import (
	"math"
	"slices"

	"github.com/milou-robot/milou/internal/geom"
)

// The poses of a trail are trailSpacing metres or trailTurn radians apart. It has at most maxTrail of them.
const trailSpacing, trailTurn, maxTrail = 0.06, 0.15, 2048

// Trail is the floor that a robot has just driven. One with no sensor behind may back out over that.
type Trail struct {
	steps []Step // the latest last
	limit float64
}

// NewTrail returns a trail that keeps the last metres.
func NewTrail(metres float64) *Trail {
	t := &Trail{limit: metres}
	if metres > 0 {
		t.steps = make([]Step, 0, 2*maxTrail)
	}
	return t
}

// Clear forgets the trail, for when the pose has jumped.
func (t *Trail) Clear() { t.steps = t.steps[:0] }

// Add takes in the robot's pose. Floor that it has backed over is dropped.
func (t *Trail) Add(pose geom.Pose) {
	if t.limit == 0 {
		return
	}
	for n := len(t.steps); n > 1 && apart(pose, t.steps[n-2].Pose) < apart(pose, t.steps[n-1].Pose); n-- {
		t.steps = t.steps[:n-1]
	}
	if len(t.steps) == 0 {
		t.steps = append(t.steps, Step{Pose: pose})
	}

	last := t.steps[len(t.steps)-1].Pose
	if apart(pose, last) < 1 {
		return
	}
	t.steps = append(t.steps, Step{pose, gearBetween(last, pose)})
	if len(t.steps) == cap(t.steps) {
		t.steps = slices.Delete(t.steps, 0, maxTrail)
	}
}

// apart returns how far two poses are apart, in steps of the trail.
func apart(a, b geom.Pose) float64 {
	return math.Hypot(a.Distance(b.Point)/trailSpacing, geom.Wrap(a.Yaw-b.Yaw)/trailTurn)
}

func gearBetween(from, to geom.Pose) Gear {
	switch along := from.ToLocal(to.Point).X; {
	case math.Abs(along) < trailSpacing/6:
		return OnTheSpot
	case along < 0:
		return Reverse
	default:
		return Forward
	}
}

// back yields the steps that may be backed over, the latest first.
func (t *Trail) back(yield func(Step) bool) {
	gone := 0.0
	for i := len(t.steps) - 1; i >= 0 && gone <= t.limit && yield(t.steps[i]); i-- {
		gone += t.steps[i].Distance(t.steps[max(i-1, 0)].Point)
	}
}

// Covers reports whether the robot has lately had about a pose, within the last few metres.
func (t *Trail) Covers(pose geom.Pose) bool {
	const within, latest = 1.5, 60 // steps

	count := 0
	for step := range t.back {
		if count++; count > latest {
			return false
		}
		if apart(pose, step.Pose) < within {
			return true
		}
	}
	return false
}

// Retrace returns the path from a pose back along the trail, to the first point that passes a test. It
// returns nil if there is no such point. The first metres are backed in one bend, however they were driven.
func (t *Trail) Retrace(from geom.Pose, first float64, farEnough func(geom.Point) bool) *Path {
	path := &Path{steps: []Step{{Pose: from}}}
	for step := range t.back {
		last := path.steps[len(path.steps)-1].Pose
		if apart(last, step.Pose) < 0.5 || len(path.steps) == 1 && step.Distance(from.Point) < first {
			continue
		}
		path.steps = append(path.steps, Step{step.Pose, gearBetween(last, step.Pose)})
		if farEnough(step.Point) {
			return path
		}
	}
	return nil
}
