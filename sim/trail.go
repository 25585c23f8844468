package sim

import (
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/geom"
)

const (
	// trailStep is how far a robot must move for its trail to get a new mark, in metres.
	trailStep = 0.001

	// A trail keeps at least its last keptMarks marks, which is an hour of driving.
	keptMarks = 36_000
)

// trail is where a robot has truly been. Standing still adds nothing to it.
type trail struct {
	marks  []mark
	forgot bool // older marks have been dropped
}

// mark is a position that the robot had from a time until the next mark.
type mark struct {
	time time.Duration
	at   geom.Point
}

func (t *trail) add(now time.Duration, at geom.Point) {
	if n := len(t.marks); n > 0 && t.marks[n-1].at.Distance(at) < trailStep {
		return
	}
	if len(t.marks) == 2*keptMarks {
		t.marks, t.forgot = slices.Delete(t.marks, 0, keptMarks), true
	}
	t.marks = append(t.marks, mark{now, at})
}

// timeWhere returns how long, from one time to another, the robot was at positions that count. Time that
// the trail has forgotten counts too.
func (t *trail) timeWhere(from, to time.Duration, counts func(geom.Point) bool) (total time.Duration) {
	for i := len(t.marks) - 1; i >= 0 && to > from; i-- {
		since := min(max(t.marks[i].time, from), to)
		if counts(t.marks[i].at) {
			total += to - since
		}
		to = since
	}
	if t.forgot && to > from {
		total += to - from
	}
	return total
}
