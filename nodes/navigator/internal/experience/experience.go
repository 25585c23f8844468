// Package experience is what the robot has found out about its site by driving in it: how
// long each door stays shut, and where it loses time. It knows no sensor and no route.
package experience

import (
	"math"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/msgs"
)

const (
	// What is assumed of a door counts as so many reopenings, and of the floor as so
	// many clear passages. Memory goes back about memory of either.
	priorCount = 2
	memory     = 10

	// A door is expected to stay shut for between so many seconds.
	briefest, longest = 5, 4 * 3600
)

// Experience is all that has been learned.
type Experience struct {
	// Revision changes whenever anything is learned.
	Revision int

	doors []msgs.DoorHabit // by the site's index, and then any that it no longer has
	floor
}

// New returns what was learned before, for a robot with a top speed.
func New(s *site.Site, speed float64, before msgs.Experience) *Experience {
	e := &Experience{floor: floor{speed: speed, spots: slices.Clone(before.SlowSpots), within: outside}}
	for _, door := range s.Doors {
		e.doors = append(e.doors, msgs.DoorHabit{Name: door.Name})
	}
	for _, habit := range before.Doors {
		if i := slices.IndexFunc(e.doors, func(h msgs.DoorHabit) bool { return h.Name == habit.Name }); i >= 0 {
			e.doors[i] = habit
		} else {
			e.doors = append(e.doors, habit)
		}
	}
	return e
}

// StaysShut returns the seconds that a shut door is expected to stay so. It is the
// mean of an exponential distribution: the time shut over the reopenings.
func (e *Experience) StaysShut(door int) float64 {
	h := e.doors[door]
	mean := (h.ShutFor + priorCount*msgs.MeanReopening.Seconds()) / (h.Reopenings + priorCount)
	return geom.Clamp(mean, briefest, longest)
}

// StillShut takes in that a door is shut, as it was so long ago. After a long absence
// it may have opened and shut again, so only so much of that counts.
func (e *Experience) StillShut(door int, since time.Duration) {
	const maxMeans = 3

	h := &e.doors[door]
	h.ShutFor = min(h.ShutFor+min(since.Seconds(), maxMeans*e.StaysShut(door)), (memory+priorCount)*longest)
	e.Revision++
}

// Reopened takes in that a door is open, which was shut so long ago.
func (e *Experience) Reopened(door int, since time.Duration) {
	// It opened at some time in between. This is that time's expectation.
	gap, mean := max(since, msgs.Cycle).Seconds(), e.StaysShut(door)
	shut := mean - gap/math.Expm1(gap/mean)

	h := &e.doors[door]
	h.ShutFor, h.Reopenings = h.ShutFor+shut, h.Reopenings+1
	if h.Reopenings > memory {
		h.ShutFor, h.Reopenings = h.ShutFor*memory/h.Reopenings, memory
	}
	e.Revision++
}

// Message returns it all, to publish and to keep.
func (e *Experience) Message() (m msgs.Experience) {
	for i, habit := range e.doors {
		if habit.StaysShut = e.StaysShut(i); habit.ShutFor > 0 {
			m.Doors = append(m.Doors, habit)
		}
	}
	for _, spot := range e.spots {
		if spot.Delay >= negligible {
			crossing := 2 * SpotRadius / e.speed
			spot.Traversability = crossing / (crossing + spot.Delay)
			m.SlowSpots = append(m.SlowSpots, spot)
		}
	}
	return m
}
