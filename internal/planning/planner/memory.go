package planner

import (
	"fmt"
	"iter"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/planning/experience"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
)

// barred is the penalty of what may not be crossed.
const barred = math.MaxFloat32

// Closures says what a search is to avoid. A penalty is in metres of open floor.
type Closures struct {
	doors map[int]float32 // penalties by door
	nodes map[int]float32 // penalties by node

	zones []geom.Polygon // these may be left, and not entered

	bothWays bool // one-way zones do not count

	// poorest bars all floor that is no more traversable than this.
	poorest float64

	disc geom.Circle // a disc that is barred, unless it has no radius

	toll func(geom.Point) float64 // what robots, people and doubt add to a metre at a point; it may be nil

	// delays are the seconds that experience adds to each metre, by node. They are nil if it adds none.
	delays []float32
}

// Bar forbids crossing a door.
func (c *Closures) Bar(door int) { c.doors[door] = barred }

func (c *Closures) delay(node int) float32 {
	if c.delays == nil {
		return 0
	}
	return max(c.delays[node], 0) // UpdateDelays leaves rounding errors
}

// A closure has all but surely opened again after forgetShare times its mean duration. For a
// closure of which there is no experience, that time is forgetAfter.
const (
	forgetShare = 3
	forgetAfter = forgetShare * msgs.MeanReopening
)

// maxPinches is how many pinch points are watched for being clear again.
const maxPinches = 16

// Memory is what the robot has found shut, and when it last saw it so.
type Memory struct {
	lattice    *Lattice
	experience *experience.Experience
	doorNames  []string

	// Admitted names the one lift whose door a route may pass. It may be empty.
	Admitted string

	Doors     map[int]time.Duration // when each shut door was last seen shut
	nodes     map[int]time.Duration // when each blocked node was last seen blocked
	suspected map[int]time.Duration // when each node last seemed blocked, from too far off to be sure
	filled    map[int]time.Duration // when sensed obstacles alone last left each block no room
	pinches   []pinch               // the latest last

	delays        []float32       // s that slow spots and new things add to each metre, by node
	added         map[int]int     // how many cells of new things are in the way at a node
	applied       []msgs.SlowSpot // the slow spots as they are counted in delays
	delayRevision int             // changes whenever delays or the lattice does
}

// pinch is a point at which there was no way through.
type pinch struct {
	geom.Point
	seen time.Duration
}

// NewMemory returns a memory of nothing shut.
func NewMemory(l *Lattice, learned *experience.Experience) *Memory {
	m := &Memory{
		lattice: l, experience: learned, Doors: map[int]time.Duration{}, nodes: map[int]time.Duration{},
		suspected: map[int]time.Duration{}, filled: map[int]time.Duration{}, added: map[int]int{},
	}
	for _, door := range l.costmap.Site.Doors {
		m.doorNames = append(m.doorNames, "door "+door.Name)
	}
	m.UpdateDelays()
	return m
}

// Lattice returns the graph that the memory is of.
func (m *Memory) Lattice() *Lattice { return m.lattice }

// Clear forgets all that was found shut.
func (m *Memory) Clear() {
	clear(m.Doors)
	clear(m.nodes)
	clear(m.suspected)
	clear(m.filled)
	m.pinches = nil
}

// UpdateDelays brings the delays of the nodes up to date with the experience's slow spots.
func (m *Memory) UpdateDelays() {
	apply := func(spot msgs.SlowSpot, sign float64) {
		centre := geom.Point{X: spot.X, Y: spot.Y}
		for i := range m.lattice.blocks(geom.BoxAround(centre).Grow(experience.SpotRadius)) {
			if m.lattice.middle(i).Distance(centre) < experience.SpotRadius {
				m.delays[i] += float32(sign * spot.Delay / (2 * experience.SpotRadius))
			}
		}
	}

	for i, spot := range m.experience.Spots() {
		if m.delays == nil {
			m.delays = make([]float32, len(m.lattice.nodes))
		}
		if i == len(m.applied) {
			m.applied = append(m.applied, msgs.SlowSpot{})
		}
		if spot != m.applied[i] {
			apply(m.applied[i], -1)
			apply(spot, +1)
			m.applied[i] = spot
			m.delayRevision++
		}
	}
}

// Closures bars all that has been seen shut since the given time. For what was
// seen before, it charges the wait that is to be expected if it is still shut.
func (m *Memory) Closures(now, since time.Duration) *Closures {
	const afterAll = math.MaxInt64

	penalties := func(
		sightings map[int]time.Duration, since time.Duration, staysShut func(int) float64,
	) map[int]float32 {
		charged := map[int]float32{}
		for index, seen := range sightings {
			if mean := staysShut(index); seen >= since {
				charged[index] = barred
			} else if (now - seen).Seconds() < forgetShare*mean {
				charged[index] = float32(msgs.StillShut(now-seen, mean) * mean * m.lattice.costmap.Model.Speed.Linear)
			}
		}
		return charged
	}

	usually := func(int) float64 { return msgs.MeanReopening.Seconds() }
	nodes := penalties(m.suspected, afterAll, usually)
	maps.Copy(nodes, penalties(m.nodes, since, usually))
	shut := penalties(m.Doors, since, m.experience.StaysShut)
	closures := &Closures{doors: shut, nodes: nodes, delays: m.delays}
	doors := m.lattice.costmap.Site.Doors
	for i := len(doors) - 1; i >= 0 && doors[i].Lift != ""; i-- { // a floor lists them last
		if doors[i].Lift != m.Admitted {
			closures.Bar(i)
		}
	}
	return closures
}

// Avoiding returns Closures, with the named doors and zones barred too.
func (m *Memory) Avoiding(now, since time.Duration, names []string) *Closures {
	return m.lattice.bar(m.Closures(now, since), Closable(m.lattice.costmap.Site, names))
}

// likelyClosures bars all that may well be shut still.
func (m *Memory) likelyClosures(now time.Duration) *Closures {
	closures := m.Closures(now, now-forgetAfter)
	for door, seen := range m.Doors {
		delete(closures.doors, door)
		if (now - seen).Seconds() < forgetShare*m.experience.StaysShut(door) {
			closures.doors[door] = barred
		}
	}
	return closures
}

// Obstruction is something on a route that was found shut.
type Obstruction struct {
	What      string // as in "door a-main"
	Seen      time.Duration
	StaysShut float64 // s, on average
	Index     int     // the point of the route that is at it
}

// ShutDoors yields the doors on a route, from a point of it onwards, that were
// shut when last seen.
func (m *Memory) ShutDoors(r *Route, from int) iter.Seq[Obstruction] {
	return func(yield func(Obstruction) bool) {
		for _, crossing := range r.Doors {
			if seen, shut := m.Doors[crossing.Door]; shut && crossing.Index >= from {
				name, staysShut := m.doorNames[crossing.Door], m.experience.StaysShut(crossing.Door)
				if !yield(Obstruction{name, seen, staysShut, crossing.Index}) {
					return
				}
			}
		}
	}
}

// DoorName returns a name as in "door a-main".
func (m *Memory) DoorName(door int) string { return m.doorNames[door] }

// latest returns what was last seen shut on a route, if it may well be so still.
func (m *Memory) latest(r *Route, now time.Duration) (last Obstruction, found bool) {
	take := func(o Obstruction) {
		if (now-o.Seen).Seconds() < forgetShare*o.StaysShut && (!found || o.Seen > last.Seen) {
			last, found = o, true
		}
	}

	for door := range m.ShutDoors(r, 0) {
		take(door)
	}
	for i, w := range r.Points {
		if seen, shut := m.nodes[w.node]; shut && (!found || seen > last.Seen) {
			take(Obstruction{Passage(w.Point), seen, msgs.MeanReopening.Seconds(), i})
		}
	}
	return last, found
}

// Describe says what has been found shut since the given time, on the way to a goal, and what
// would open a way. It also reports whether all of that is doors.
func (m *Memory) Describe(since time.Duration, goal Goal) (reason, remedy string, doorsAlone bool) {
	var facts, remedies []string
	for _, door := range slices.Sorted(maps.Keys(m.Doors)) {
		if m.Doors[door] >= since {
			facts = append(facts, m.doorNames[door]+" is shut")
			remedies = append(remedies, "open "+m.doorNames[door])
		}
	}

	last := pinch{goal.Centre(), since}
	if len(m.pinches) > 0 {
		last = m.pinches[len(m.pinches)-1]
	}
	if doorsAlone = len(facts) > 0 && (len(m.pinches) == 0 || last.seen < since); !doorsAlone {
		fact := Passage(last.Point) + " is blocked"
		if last.Distance(goal.Centre()) < goal.Radius+2*m.lattice.need() {
			fact += fmt.Sprintf(", as if something stood on %s", goal)
		}
		facts, remedies = append(facts, fact), append(remedies, "clear "+Passage(last.Point))
	}
	return text.List(facts, "and"), text.List(remedies, "or"), doorsAlone
}

// FoundShut reports whether any door or passage has been found shut since a time.
func (m *Memory) FoundShut(since time.Duration) bool {
	recent := func(seen time.Duration) bool { return seen >= since }
	return slices.ContainsFunc(slices.Collect(maps.Values(m.Doors)), recent) ||
		slices.ContainsFunc(slices.Collect(maps.Values(m.nodes)), recent)
}
