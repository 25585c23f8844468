package perception

import (
	"iter"
	"math"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/nodes/navigator/internal/staticmap"
)

const (
	// doorDepth is how far from a door's line a mark still belongs to it, in metres.
	doorDepth = 0.12

	// spotWidth is that of the pieces in which a door is judged, in metres. Each
	// holds a cell, whichever way the door lies.
	spotWidth = 1.5 * grid.Pitch

	// minMarked is the share of a door that must be marked for it to be shut,
	// rather than narrowed by something beside a post.
	minMarked = 0.3

	// A shut door is open again after so many votes of seeing through it. An
	// echo from the door takes away twice its vote.
	votesToOpen = 4

	// markLife is how long the marks of a door outlast the sight of it. After
	// that the door is a belief, which is transient, and no longer an obstacle.
	markLife = 5 * time.Second
)

// gaze says when a kind of reading can show that a door is open.
type gaze struct {
	vote       float64
	reach      float64 // m
	squareness float64 // the cosine of the widest angle at which a shut door surely answers
}

var (
	echoGaze    = gaze{1, staticmap.SonarTrust, 0.85}
	silenceGaze = gaze{0.5, staticmap.SonarTrust, 0.85}
	rayGaze     = gaze{0.2, staticmap.LidarTrust, 0.3}
)

// Doors holds what has been seen of the site's doors.
type Doors struct {
	chart    *staticmap.Chart
	evidence *evidence
	shut     []shutDoor // in the order of finding
	opened   []int
	marked   []bool // scratch space
}

// shutDoor is a door that was shut when last seen.
type shutDoor struct {
	index  int
	seen   time.Duration
	marked []bool // by spot, when last seen
	votes  float64
	onGrid bool // its marks are still in the local grid
}

func newDoors(c *staticmap.Chart, e *evidence) *Doors { return &Doors{chart: c, evidence: e} }

// Shut yields each door that was shut when last seen, and when that was.
func (d *Doors) Shut(yield func(door int, seen time.Duration) bool) {
	for _, door := range d.shut {
		if !yield(door.index, door.seen) {
			return
		}
	}
}

// Opened returns the doors that were shut, and were seen open in this cycle.
func (d *Doors) Opened() []int { return d.opened }

// look takes in a ray that went so far before it met anything.
func (d *Doors) look(from, ray geom.Point, reach float64, g gaze) {
	for i := range d.shut {
		door := &d.shut[i]
		leaf := d.chart.Site.Doors[door.index].Segment
		along := leaf.Along()

		squareness := ray.Cross(along)
		distance := leaf.From.Sub(from).Cross(along) / squareness
		if math.Abs(squareness) < g.squareness || distance < 0 || distance > g.reach {
			continue
		}

		spot := int(math.Floor(from.Add(ray.Scale(distance)).Sub(leaf.From).Dot(along) / spotWidth))
		switch {
		case spot < 0 || spot >= len(door.marked) || !door.marked[spot]:
		case reach > distance+3*doorDepth:
			door.votes += g.vote
		default:
			door.votes = max(0, door.votes-2*g.vote)
		}
	}
}

// inspect ends a cycle of readings. A door is open if the robot has seen
// through it, or stands in it.
func (d *Doors) inspect(now time.Duration, robot geom.Point) {
	d.opened = d.opened[:0]
	d.shut = slices.DeleteFunc(d.shut, func(door shutDoor) bool {
		within := d.chart.Site.Doors[door.index].Distance(robot) < d.chart.Room.HalfWidth/2
		if door.votes < votesToOpen && !within {
			return false
		}
		d.erase(door.index)
		d.opened = append(d.opened, door.index)
		return true
	})

	for index, door := range d.chart.Site.Doors {
		if door.Distance(robot) < staticmap.LidarTrust {
			d.inspectDoor(now, index)
		}
	}

	for i := range d.shut {
		if door := &d.shut[i]; door.onGrid && now-door.seen > markLife {
			door.onGrid = false
			d.erase(door.index)
		}
	}
}

func (d *Doors) erase(index int) {
	for _, m := range d.marks(index, trace) {
		d.evidence.erase(m)
	}
}

// inspectDoor finds a door shut if fresh marks leave no gap that the robot fits.
func (d *Doors) inspectDoor(now time.Duration, index int) {
	spots, fresh := int(math.Ceil(d.chart.Site.Doors[index].Length()/spotWidth)), false
	d.marked = append(d.marked[:0], make([]bool, spots)...)
	for spot, m := range d.marks(index, believed) {
		d.marked[spot], fresh = true, fresh || d.evidence.justHit(m)
	}
	if !fresh || !d.bars(d.marked) {
		return
	}

	i := slices.IndexFunc(d.shut, func(door shutDoor) bool { return door.index == index })
	if i < 0 {
		i, d.shut = len(d.shut), append(d.shut, shutDoor{index: index})
	}
	door := &d.shut[i]
	door.seen, door.marked, door.onGrid = now, append(door.marked[:0], d.marked...), true
}

func (d *Doors) bars(marked []bool) bool {
	count, gap, widest := 0, 0, 0
	for _, isMarked := range marked {
		if gap++; isMarked {
			count, gap = count+1, 0
		}
		widest = max(widest, gap)
	}
	return float64(count) >= minMarked*float64(len(marked)) &&
		float64(widest)*spotWidth < 2*d.chart.Room.Need()
}

// marks yields the marks of a door that have at least the given evidence, by their
// spot along it.
func (d *Doors) marks(index int, least float32) iter.Seq2[int, *mark] {
	return func(yield func(int, *mark) bool) {
		leaf := d.chart.Site.Doors[index].Segment
		along, length := leaf.Along(), leaf.Length()

		for m := range d.evidence.within(geom.BoxAround(leaf.From, leaf.To).Grow(doorDepth), least) {
			at := m.at.Sub(leaf.From).Unturn(along)
			if at.X >= 0 && at.X < length && math.Abs(at.Y) <= doorDepth && !yield(int(at.X/spotWidth), m) {
				return
			}
		}
	}
}
