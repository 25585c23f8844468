package route

import (
	"fmt"
	"iter"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/grid"
	"github.com/milou-robot/milou/internal/words"
	"github.com/milou-robot/milou/msgs"
)

// barred is the penalty of what may not be crossed.
const barred = math.MaxFloat32

// Closures says what a search is to avoid. A penalty is in metres of open floor.
type Closures struct {
	doors map[int]float32
	nodes map[int]float32

	// poorest bars all floor that is no more traversable than this.
	poorest float64
}

// forgetAfter is when a closure has all but surely opened again.
const forgetAfter = 3 * msgs.MeanReopening

// Memory is what the robot has found shut, and when it last saw it so.
type Memory struct {
	lattice *Lattice
	Doors   map[int]time.Duration
	nodes   map[int]time.Duration

	pinch     geom.Point // the last blockage
	pinchSeen time.Duration
}

// NewMemory returns a memory of nothing.
func NewMemory(l *Lattice) *Memory {
	return &Memory{lattice: l, Doors: map[int]time.Duration{}, nodes: map[int]time.Duration{}}
}

// Clear forgets everything.
func (m *Memory) Clear() { *m = *NewMemory(m.lattice) }

// plugRadius is the size of the plug that is put in a gap, in metres: too
// wide for a link to step over.
const plugRadius = 0.25

// Learn remembers that there is no way through at a pinch, nor where a clearance
// shows no room for the robot. It reports whether any of that is news since the
// given time.
func (m *Memory) Learn(now, since time.Duration, pinch geom.Point, around *grid.Clearance) (news bool) {
	l := m.lattice
	m.pinch, m.pinchSeen = pinch, now

	for i := range l.within(around.Box().Grow(-pitch)) {
		widest := 0.0
		for _, cell := range l.block(i).Cells {
			widest = max(widest, around.Of(cell))
		}

		if widest < l.chart.Room.Need() || l.point(i).Distance(pinch) < plugRadius {
			seen, known := m.nodes[i]
			news = news || !known || seen < since
			m.nodes[i] = now
		}
	}
	return news
}

// Forget drops the blockages that are stale and from before the given time.
func (m *Memory) Forget(now, before time.Duration) {
	maps.DeleteFunc(m.nodes, func(_ int, seen time.Duration) bool {
		return seen < before && now-seen > forgetAfter
	})
}

// Closures bars all that has been seen shut since the given time. For what was
// seen before, it charges the wait that is to be expected if it is still shut.
func (m *Memory) Closures(now, since time.Duration) *Closures {
	waitInMetres := msgs.MeanReopening.Seconds() * m.lattice.chart.Model.Speed.Linear

	penalties := func(sightings map[int]time.Duration) map[int]float32 {
		charged := map[int]float32{}
		for index, seen := range sightings {
			if seen >= since {
				charged[index] = barred
			} else if now-seen < forgetAfter {
				charged[index] = float32(msgs.StillShut(now-seen) * waitInMetres)
			}
		}
		return charged
	}
	return &Closures{doors: penalties(m.Doors), nodes: penalties(m.nodes)}
}

// Obstruction is something on a route that was found shut.
type Obstruction struct {
	What  string // as in "door a-main"
	Seen  time.Duration
	Index int // the point of the route that is at it
}

// ShutDoors yields the doors on a route, from a point of it onwards, that were
// shut when last seen.
func (m *Memory) ShutDoors(r *Route, from int) iter.Seq[Obstruction] {
	return func(yield func(Obstruction) bool) {
		for _, crossing := range r.Doors {
			if seen, shut := m.Doors[crossing.Door]; shut && crossing.Index >= from {
				if !yield(Obstruction{m.doorName(crossing.Door), seen, crossing.Index}) {
					return
				}
			}
		}
	}
}

func (m *Memory) doorName(door int) string { return "door " + m.lattice.chart.Site.Doors[door].Name }

// latest returns what was last seen shut on a route, if that was since the
// given time.
func (m *Memory) latest(r *Route, since time.Duration) (last Obstruction, found bool) {
	last.Seen = since
	for door := range m.ShutDoors(r, 0) {
		if door.Seen > last.Seen {
			last, found = door, true
		}
	}
	for i, w := range r.Points {
		if seen, shut := m.nodes[w.node]; shut && seen > last.Seen {
			last, found = Obstruction{Passage(w.Point), seen, i}, true
		}
	}
	return last, found
}

// Describe says what has been found shut since the given time, on the way to a goal.
func (m *Memory) Describe(since time.Duration, goal Goal) string {
	var facts []string
	for _, door := range slices.Sorted(maps.Keys(m.Doors)) {
		if m.Doors[door] >= since {
			facts = append(facts, m.doorName(door)+" is shut")
		}
	}
	if len(m.nodes) > 0 && m.pinchSeen >= since || len(facts) == 0 {
		fact := Passage(m.pinch) + " is blocked"
		if m.pinch.Distance(goal.Centre()) < goal.Radius+2*m.lattice.need() {
			fact += fmt.Sprintf(", as if something stood on %s", goal)
		}
		facts = append(facts, fact)
	}
	return words.List(facts, "and")
}
