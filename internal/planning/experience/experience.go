// Package experience is what the robot has found out about its site by driving in it: how
// long each door stays shut and each lift takes to come, where it loses time, and where the floor ends. It
// knows no sensor and no route.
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
	// The prior counts as priorCount reopenings of a door, or clear passages through a spot. The
	// averages go back about historyLength reopenings or passages.
	priorCount    = 2
	historyLength = 10

	// A door is expected to stay shut for between minShut and maxShut seconds.
	minShut, maxShut = 5, 4 * 3600
)

// Experience is all that has been learned.
type Experience struct {
	// Revision changes whenever anything is learned.
	Revision int

	// Cliffs are the edges of the floor that have been found, the latest last.
	Cliffs []msgs.Cliff

	doors []msgs.DoorHabit // by the site's index, and then any doors that the site no longer has
	lifts []msgs.DoorHabit
	floor string
	slowSpots
}

// New returns an experience that starts from what was learned before. The robot's top speed is in m/s.
func New(s *site.Site, speed float64, before msgs.Experience) *Experience {
	e := &Experience{
		slowSpots: slowSpots{speed: speed, spots: slices.Clone(before.SlowSpots), current: outside},
		Cliffs:    slices.Clone(before.Cliffs),
		lifts:     slices.Clone(before.Lifts),
		floor:     s.Floor,
	}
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
	return geom.Clamp(mean, minShut, maxShut)
}

// StillShut records that a door is shut, as it was when last seen the given time ago. After
// a long absence it may have opened and shut again, so only part of a long absence counts.
func (e *Experience) StillShut(door int, since time.Duration) {
	const maxMeans = 3

	h := &e.doors[door]
	counted := min(since.Seconds(), maxMeans*e.StaysShut(door))
	h.ShutFor = min(h.ShutFor+counted, (historyLength+priorCount)*maxShut)
	e.Revision++
}

// Reopened records that a door is open, which was last seen shut the given time ago.
func (e *Experience) Reopened(door int, since time.Duration) {
	// The door opened at some time in between. It is taken to have been shut for the expected time.
	gap, mean := max(since, msgs.Cycle).Seconds(), e.StaysShut(door)
	shut := mean - gap/math.Expm1(gap/mean)

	h := &e.doors[door]
	h.ShutFor, h.Reopenings = h.ShutFor+shut, h.Reopenings+1
	if h.Reopenings > historyLength {
		h.ShutFor, h.Reopenings = h.ShutFor*historyLength/h.Reopenings, historyLength
	}
	e.Revision++
}

// RecordCliff remembers an edge of the floor. The pose is on the edge, and faces over it.
func (e *Experience) RecordCliff(at geom.Pose) {
	const same, maxCliffs = 0.05, 1000 // m, and how many are kept

	e.Cliffs = slices.DeleteFunc(e.Cliffs, func(c msgs.Cliff) bool {
		return at.Distance(geom.Point{X: c.X, Y: c.Y}) < same
	})
	e.Cliffs = append(e.Cliffs[max(0, len(e.Cliffs)+1-maxCliffs):], msgs.Cliff{X: at.X, Y: at.Y, Yaw: at.Yaw})
	e.Revision++
}

// Message returns all that has been learned, to publish and to store.
func (e *Experience) Message() (m msgs.Experience) {
	m.Floor, m.Lifts, m.Cliffs = e.floor, slices.Clone(e.lifts), slices.Clone(e.Cliffs)
	for i, habit := range e.doors {
		habit.StaysShut = e.StaysShut(i)
		if habit.ShutFor > 0 {
			m.Doors = append(m.Doors, habit)
		}
	}
	for _, spot := range e.spots {
		if spot.Delay >= minDelay {
			crossing := 2 * SpotRadius / e.speed
			spot.Traversability = crossing / (crossing + spot.Delay)
			m.SlowSpots = append(m.SlowSpots, spot)
		}
	}
	return m
}
