package experience

import (
	"cmp"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/msgs"
)

const (
	// SpotRadius is that of a slow spot, in metres: wide enough that no route dodges it
	// within a corridor.
	SpotRadius = 1.2

	// MaxSpots are kept. One more replaces the least.
	MaxSpots = 1000

	// A loss of noteworthy seconds makes a spot, and a delay of negligible is dropped.
	noteworthy = 3.0
	negligible = 0.3

	// worstLoss is the most that one passage counts for, in seconds.
	worstLoss = 120.0

	// A spot that is avoided is never found clear. So each fadePeriod of running leaves
	// only fadeShare of its delay, which halves it in about four hours.
	fadePeriod = 10 * time.Minute
	fadeShare  = 0.97

	outside = -1
)

// floor is where the robot has lost time.
type floor struct {
	speed float64
	spots []msgs.SlowSpot

	// The passage in hand: its spot or outside, where it began, and the seconds lost in it.
	within int
	began  geom.Point
	lost   float64

	unfaded time.Duration
}

// Spots returns the slow spots. Each keeps its index until it is replaced.
func (f *floor) Spots() []msgs.SlowSpot { return f.spots }

func centre(spot msgs.SlowSpot) geom.Point { return geom.Point{X: spot.X, Y: spot.Y} }

func (f *floor) spotAt(p geom.Point) int {
	found, least := outside, SpotRadius*SpotRadius
	for i, spot := range f.spots {
		if d := centre(spot).Distance2(p); d < least && spot.Delay >= negligible {
			found, least = i, d
		}
	}
	return found
}

// Drive takes in a cycle on the way, and the seconds that it lost to what is on no map.
func (e *Experience) Drive(at geom.Point, lost float64) {
	const overstep = 0.2 // m; a robot on the rim does not come and go

	switch {
	case e.within != outside && at.Distance(centre(e.spots[e.within])) > SpotRadius+overstep:
		// One that only touched the rim has shown nothing.
		if at.Distance(e.began) > SpotRadius || e.lost >= noteworthy {
			e.pass(e.within, e.lost)
		}
		e.within, e.began, e.lost = outside, at, 0

	case e.within != outside:
	case e.lost >= noteworthy:
		e.within = e.spotFor(at)
	case at.Distance(e.began) > SpotRadius:
		e.began, e.lost = at, 0
		fallthrough
	default:
		if e.within = e.spotAt(at); e.within != outside {
			e.began = at
		}
	}
	e.lost += lost
}

// Blocked takes in that there was no way through at a point. That is counted as a wait
// for it to clear.
func (e *Experience) Blocked(at geom.Point) {
	if e.pass(e.spotFor(at), msgs.MeanReopening.Seconds()); e.within != outside {
		e.within, e.began, e.lost = outside, at, 0
	}
}

func (e *Experience) pass(i int, lost float64) {
	spot := &e.spots[i]
	spot.Passages = min(spot.Passages+1, memory)
	spot.Delay += (geom.Clamp(lost, 0, worstLoss) - spot.Delay) / (spot.Passages + priorCount)
	e.Revision++
}

// spotFor returns the spot at a point, which it makes if there is none.
func (f *floor) spotFor(p geom.Point) int {
	if i := f.spotAt(p); i != outside {
		return i
	}

	spot := msgs.SlowSpot{X: p.X, Y: p.Y, Delay: negligible}
	if len(f.spots) > 0 {
		least := slices.MinFunc(f.spots, func(a, b msgs.SlowSpot) int { return cmp.Compare(a.Delay, b.Delay) })
		if i := slices.Index(f.spots, least); least.Delay < negligible || len(f.spots) >= MaxSpots {
			f.spots[i] = spot
			return i
		}
	}
	f.spots = append(f.spots, spot)
	return len(f.spots) - 1
}

// Age takes in a cycle of running.
func (e *Experience) Age() {
	if e.unfaded += msgs.Cycle; e.unfaded < fadePeriod || len(e.spots) == 0 {
		return
	}
	e.unfaded = 0
	for i := range e.spots {
		e.spots[i].Delay *= fadeShare
	}
	e.Revision++
}
