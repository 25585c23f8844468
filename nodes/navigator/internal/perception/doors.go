package perception

import (
	"iter"
	"math"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/planning/staticmap"
)

const (
	// doorDepth is how far from a door's line a mark still belongs to it, in metres.
	doorDepth = 0.12

	// spotWidth is the width of the pieces in which a door is judged, in metres. Each piece
	// holds a cell, whichever way the door lies.
	spotWidth = 1.5 * grid.Pitch

	// minMarked is the share of a door that must be marked for it to be shut,
	// rather than narrowed by something beside a post.
	minMarked = 0.3

	// A shut door is open again after votesToOpen votes from readings that pass through it. An
	// echo from the door takes away twice its vote.
	votesToOpen = 4

	// markLife is how long the marks of a door outlast the sight of it. After that the shut door
	// is a belief, which is transient, and no longer an obstacle.
	markLife = 5 * time.Second
)

// doorVisibility says when one kind of reading can show that a door is open.
type doorVisibility struct {
	vote       float64 // what one reading counts for
	reach      float64 // m
	squareness float64 // the cosine of the widest angle at which a shut door surely answers
}

var (
	echoVisibility    = doorVisibility{1, staticmap.SonarMarkRange, 0.85}
	silenceVisibility = doorVisibility{0.5, staticmap.SonarMarkRange, 0.85}
	rayVisibility     = doorVisibility{0.2, staticmap.LidarMarkRange, 0.3}
)

// Doors holds what has been seen of the site's doors.
type Doors struct {
	costmap   *staticmap.Costmap
	obstacles *obstacleGrid
	shut      []shutDoor // in the order in which they were found
	opened    []int
	marked    []bool // scratch space
}

// shutDoor is a door that was shut when last seen.
type shutDoor struct {
	index  int
	seen   time.Duration
	marked []bool  // which pieces of the door were marked when it was last seen
	votes  float64 // the evidence that the door has opened
	onGrid bool    // its marks are still in the local grid
}

func newDoors(c *staticmap.Costmap, o *obstacleGrid) *Doors { return &Doors{costmap: c, obstacles: o} }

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

// observeRay lets a ray vote on the shut doors that it crosses. It went reach metres before
// it met anything.
func (d *Doors) observeRay(from, ray geom.Point, reach float64, v doorVisibility) {
	for i := range d.shut {
		door := &d.shut[i]
		leaf := d.costmap.Site.Doors[door.index].Segment
		along := leaf.Along()

		squareness := ray.Cross(along)
		distance := leaf.From.Sub(from).Cross(along) / squareness
		if math.Abs(squareness) < v.squareness || distance < 0 || distance > v.reach {
			continue
		}

		spot := int(math.Floor(from.Add(ray.Scale(distance)).Sub(leaf.From).Dot(along) / spotWidth))
		switch {
		case spot < 0 || spot >= len(door.marked) || !door.marked[spot]:
		case reach > distance+3*doorDepth:
			door.votes += v.vote
		default:
			door.votes = max(0, door.votes-2*v.vote)
		}
	}
}

// update ends a cycle of readings. A door is open if the robot has seen through it, or stands in it. It is
// not found shut while a person may be what fills it.
func (d *Doors) update(now time.Duration, robot geom.Point, personNear func(geom.Point) bool) {
	d.opened = d.opened[:0]
	d.shut = slices.DeleteFunc(d.shut, func(door shutDoor) bool {
		within := d.costmap.Site.Doors[door.index].Distance(robot) < d.costmap.Margins.HalfWidth/2
		if door.votes < votesToOpen && !within {
			return false
		}
		d.erase(door.index)
		d.opened = append(d.opened, door.index)
		return true
	})

	for index, door := range d.costmap.Site.Doors {
		if door.Distance(robot) < staticmap.LidarMarkRange && !personNear(door.From.Add(door.To).Scale(0.5)) {
			d.detectShut(now, index)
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
	for _, m := range d.marks(index, anyEvidence) {
		d.obstacles.erase(m)
	}
}

// detectShut finds a door shut if fresh marks leave no gap that the robot fits.
func (d *Doors) detectShut(now time.Duration, index int) {
	spots, fresh := int(math.Ceil(d.costmap.Site.Doors[index].Length()/spotWidth)), false
	d.marked = append(d.marked[:0], make([]bool, spots)...)
	for spot, m := range d.marks(index, obstacleEvidence) {
		d.marked[spot] = true
		fresh = fresh || d.obstacles.justHit(m)
	}
	if !fresh || !d.blocks(d.marked) {
		return
	}

	i := slices.IndexFunc(d.shut, func(door shutDoor) bool { return door.index == index })
	if i < 0 {
		i, d.shut = len(d.shut), append(d.shut, shutDoor{index: index})
	}
	door := &d.shut[i]
	door.seen, door.marked, door.onGrid = now, append(door.marked[:0], d.marked...), true
}

// blocks reports whether the marked pieces of a door leave no gap that the robot fits.
func (d *Doors) blocks(marked []bool) bool {
	count, gap, widest := 0, 0, 0
	for _, isMarked := range marked {
		gap++
		if isMarked {
			count, gap = count+1, 0
		}
		widest = max(widest, gap)
	}
	return float64(count) >= minMarked*float64(len(marked)) &&
		float64(widest)*spotWidth < 2*d.costmap.Margins.MinClearance()
}

// marks yields the marks of a door that have at least the given evidence, by their
// spot along it.
func (d *Doors) marks(index int, least float32) iter.Seq2[int, *mark] {
	return func(yield func(int, *mark) bool) {
		leaf := d.costmap.Site.Doors[index].Segment
		along, length := leaf.Along(), leaf.Length()

		for m := range d.obstacles.within(geom.BoxAround(leaf.From, leaf.To).Grow(doorDepth), least) {
			at := m.at.Sub(leaf.From).Unturn(along)
			if at.X >= 0 && at.X < length && math.Abs(at.Y) <= doorDepth && !yield(int(at.X/spotWidth), m) {
				return
			}
		}
	}
}
