package scenario

import (
	"cmp"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/geom"
)

// Track is where a real person was recorded, in order of time.
type Track []Sighting

// Sighting is one position of a track.
type Sighting struct {
	Time time.Duration
	At   geom.Point
}

// At interpolates the position at a time. It reports whether the track covers that time.
func (t Track) At(now time.Duration) (geom.Point, bool) {
	if len(t) == 0 || now < t[0].Time || now >= t[len(t)-1].Time {
		return geom.Point{}, false
	}
	next, _ := slices.BinarySearchFunc(t, now+1,
		func(s Sighting, at time.Duration) int { return cmp.Compare(s.Time, at) })
	from, to := t[next-1], t[next]
	return from.At.Towards(to.At, float64(now-from.Time)/float64(to.Time-from.Time)), true
}
