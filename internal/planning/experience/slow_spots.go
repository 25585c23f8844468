package experience

import (
	"cmp"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/msgs"
)

const (
	// SpotRadius is the radius of a slow spot, in metres: wide enough that no route dodges it
	// within a corridor.
	SpotRadius = 1.2

	// maxSpots is how many slow spots are kept. A new one then replaces the spot with the least delay.
	maxSpots = 1000

	// A loss of minLoss seconds makes a slow spot. A spot whose delay is under minDelay seconds is dropped.
	minLoss  = 3.0
	minDelay = 0.3

	// maxLoss is the most that one passage counts for, in seconds.
	maxLoss = 120.0

	// A spot that is avoided is never found clear. So each fadePeriod of running leaves
	// only fadeShare of its delay, which halves it in about four hours.
	fadePeriod = 10 * time.Minute
	fadeShare  = 0.97

	// outside is the index that stands for no spot.
	outside = -1
)

// slowSpots holds the places where the robot has lost time.
type slowSpots struct {
	speed float64 // m/s; the robot's top speed
	spots []msgs.SlowSpot

	current  int        // the spot of the current passage, or outside
	began    geom.Point // where the current passage began
	timeLost float64    // s lost in the current passage

	unfaded time.Duration // the running time since the delays last faded
}

// Spots returns the slow spots. Each keeps its index until it is replaced.
func (f *slowSpots) Spots() []msgs.SlowSpot { return f.spots }

func centre(spot msgs.SlowSpot) geom.Point { return geom.Point{X: spot.X, Y: spot.Y} }

func (f *slowSpots) spotAt(p geom.Point) int {
	found, least := outside, SpotRadius*SpotRadius
	for i, spot := range f.spots {
		if d := centre(spot).Distance2(p); d < least && spot.Delay >= minDelay {
			found, least = i, d
		}
	}
	return found
}

// RecordCycle records a cycle of driving, and the seconds that it lost to people and unmapped obstacles.
func (e *Experience) RecordCycle(at geom.Point, timeLost float64) {
	const overstep = 0.2 // m; a robot on the rim does not come and go

	switch {
	case e.current != outside && at.Distance(centre(e.spots[e.current])) > SpotRadius+overstep:
		// A robot that only touched the rim has shown nothing.
		if at.Distance(e.began) > SpotRadius || e.timeLost >= minLoss {
			e.recordPassage(e.current, e.timeLost)
		}
		e.current, e.began, e.timeLost = outside, at, 0

	case e.current != outside:
	case e.timeLost >= minLoss:
		e.current = e.spotFor(at)
	case at.Distance(e.began) > SpotRadius:
		e.began, e.timeLost = at, 0
		fallthrough
	default:
		if e.current = e.spotAt(at); e.current != outside {
			e.began = at
		}
	}
	e.timeLost += timeLost
}

// RecordBlockage records that there was no way through at a point. It counts as a wait for
// the way to clear.
func (e *Experience) RecordBlockage(at geom.Point) {
	e.recordPassage(e.spotFor(at), msgs.MeanReopening.Seconds())
	if e.current != outside {
		e.current, e.began, e.timeLost = outside, at, 0
	}
}

func (e *Experience) recordPassage(i int, timeLost float64) {
	spot := &e.spots[i]
	spot.Passages = min(spot.Passages+1, historyLength)
	spot.Delay += (geom.Clamp(timeLost, 0, maxLoss) - spot.Delay) / (spot.Passages + priorCount)
	e.Revision++
}

// spotFor returns the spot at a point, which it makes if there is none.
func (f *slowSpots) spotFor(p geom.Point) int {
	if i := f.spotAt(p); i != outside {
		return i
	}

	spot := msgs.SlowSpot{X: p.X, Y: p.Y, Delay: minDelay}
	if len(f.spots) > 0 {
		least := slices.MinFunc(f.spots, func(a, b msgs.SlowSpot) int { return cmp.Compare(a.Delay, b.Delay) })
		if i := slices.Index(f.spots, least); least.Delay < minDelay || len(f.spots) >= maxSpots {
			f.spots[i] = spot
			return i
		}
	}
	f.spots = append(f.spots, spot)
	return len(f.spots) - 1
}

// Fade counts a cycle of running, and lets the delays of the spots fade.
func (e *Experience) Fade() {
	e.unfaded += msgs.Cycle
	if e.unfaded < fadePeriod || len(e.spots) == 0 {
		return
	}
	e.unfaded = 0
	for i := range e.spots {
		e.spots[i].Delay *= fadeShare
	}
	e.Revision++
}
