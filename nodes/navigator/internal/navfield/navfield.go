// Package navfield is the local navigation function: the cost-to-go over the robot's surroundings,
// with the obstacles that the sensors have added to the map. Descending it leads round obstacles and
// out of pockets, where steering by a bearing would be trapped. It knows no sensor and no behaviour.
package navfield

import (
	"math"
	"slices"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/planning/planner"
	"github.com/milou-robot/milou/internal/planning/staticmap"
)

// access says whether the robot fits the way from a cell to the sources. It is 0 until the cell is settled.
type access uint8

const (
	open     access = iota + 1 // the cell has a way that the robot fits
	squeezed                   // every way from the cell is too tight somewhere
)

const (
	// The field reaches minReach metres beyond the robot, or reachTime seconds at top speed if that is more.
	minReach  = 2.75
	reachTime = 2.0

	// overshoot is how far the field is grown past the robot, in metres of cost.
	overshoot = 0.7

	// heuristicWeight draws the front towards the robot, as A* does, and so spares most of the
	// window. Nearer to 1 it would bend the field.
	heuristicWeight = 0.7

	// squeezeEffort multiplies the effort of cells that are too tight. It makes a blocked way
	// lead to the blockage's thinnest part, where a closer look may yet find a gap.
	squeezeEffort = 20

	// snapDistance is how far the robot may be from a cell that it fits, in metres.
	snapDistance = 0.2
)

// Field is the cost-to-go around the robot, found by the fast marching method.
type Field struct {
	// Clearance is the distance to the nearest obstacle, mapped or not.
	Clearance grid.Clearance

	// Lane holds the lines that the robot had best keep to, if any. Set it before the field grows.
	Lane []geom.Segment

	// StrictLane is set if the lane leaves a doorway free, so that no corner of it may be cut.
	StrictLane bool

	// Busy is the floor that the robot had best keep off. Set it before the field grows.
	Busy planner.Busy

	// Exit is the index of the last point of its route that the field covers.
	Exit int

	phase     access // the access of the cells that are being settled; 0 until the field starts to grow
	robotCell int    // the index of the cell nearest to the robot

	costmap  *staticmap.Costmap
	robot    geom.Point
	target   *geom.Point // the goal's target; nil unless the route ends within the field
	cells    []cell
	queue    grid.Queue
	deferred []int // the too-tight cells that the open ones border
	path     []geom.Point
}

type cell struct {
	cost      float32 // +Inf until it is reached
	settled   float32 // +Inf until the cost is final
	effort    float32 // per metre; 0 until it is known
	heuristic float32 // a low estimate of the cost on to the robot
	access    access
	tight     bool // the robot does not fit here
}

var infinity = float32(math.Inf(1))

// New returns an empty field.
func New(c *staticmap.Costmap) *Field { return &Field{costmap: c} }

// Window returns the cells that a field around a point covers.
func (f *Field) Window(robot geom.Point) grid.Window {
	return grid.Around(robot, max(minReach+f.costmap.Margins.Reach, reachTime*f.costmap.Model.Speed.Linear))
}

// Centre returns where the robot was when the field was made.
func (f *Field) Centre() geom.Point { return f.robot }

// Reset starts a field around the robot, among the costmap's obstacles and the unmapped
// ones. Call SeedFromRoute next, and then Grow.
func (f *Field) Reset(robot geom.Point, unmapped []geom.Point) {
	window := f.Window(robot)
	f.Clearance.Overlay(f.costmap.Clearance, window, unmapped)
	f.robot, f.target, f.phase = robot, nil, 0

	f.cells = slices.Grow(f.cells[:0], window.Len())[:window.Len()]
	grid.Fill(f.cells, cell{cost: infinity, settled: infinity})
	f.queue.Clear()
	f.deferred = slices.Grow(f.deferred[:0], window.Len()/4)
}

// addSource makes a cell somewhere to go, with the cost that remains from there.
func (f *Field) addSource(at grid.Cell, remaining float64) {
	if i, ok := f.Clearance.Index(at); ok && f.effort(i) < infinity {
		f.relax(i, float32(remaining), open)
	}
}

// Grow spreads the cost out from the sources, by up to the given number of cells. It reports
// whether the field is done, which it is once the cost has passed the robot.
func (f *Field) Grow(cells int) (done bool) {
	if f.phase == 0 {
		var found bool
		f.robotCell, found = f.nearest(f.robot, func(i int) bool {
			return f.effort(i) < infinity && !f.cells[i].tight
		})
		f.phase = open
		if !found {
			f.robotCell, _ = f.Clearance.Index(grid.CellAt(f.robot))
		}
	}

	f.march(&cells)
	if cells > 0 && f.phase == open && f.cells[f.robotCell].access == 0 {
		for _, i := range f.deferred {
			f.push(i)
		}
		f.phase = squeezed
		f.march(&cells)
	}
	return cells > 0
}

func (f *Field) march(cells *int) {
	width, robotCell, phase := f.Clearance.Width, &f.cells[f.robotCell], f.phase
	for f.queue.Len() > 0 && *cells > 0 {
		i, cost := f.queue.Pop()
		if f.cells[i].access != 0 {
			continue
		}
		if cost > robotCell.settled+overshoot {
			return
		}

		*cells--
		f.cells[i].access, f.cells[i].settled = phase, f.cells[i].cost
		for _, j := range [4]int{i - 1, i + 1, i - width, i + width} {
			if f.cells[j].access == 0 && f.effort(j) < infinity {
				f.relax(j, f.arrival(j), phase)
			}
		}
	}
}

func (f *Field) relax(i int, cost float32, phase access) {
	c := &f.cells[i]
	if cost >= c.cost {
		return
	}

	c.cost = cost
	if c.tight && phase == open {
		f.deferred = append(f.deferred, i)
	} else {
		f.push(i)
	}
}

func (f *Field) push(i int) {
	f.queue.Push(i, f.cells[i].cost+f.cells[i].heuristic)
}

// arrival solves the eikonal equation at a cell from its settled neighbours.
func (f *Field) arrival(i int) float32 {
	cells, width := f.cells, f.Clearance.Width
	x := min(cells[i-1].settled, cells[i+1].settled)
	y := min(cells[i-width].settled, cells[i+width].settled)
	step := f.cells[i].effort * grid.Pitch

	if apart := x - y; apart < step && apart > -step {
		return (x + y + float32(math.Sqrt(float64(2*step*step-apart*apart)))) / 2
	}
	return min(x, y) + step
}

// settled returns a cell's cost if its access is no worse than worst, and else +Inf.
func (f *Field) settled(i int, worst access) float32 {
	if c := &f.cells[i]; c.access != 0 && c.access <= worst {
		return c.cost
	}
	return infinity
}

// effort returns the cost of a metre in a cell. It is +Inf where the map
// itself forbids the robot, and on the window's border.
func (f *Field) effort(i int) float32 {
	if f.cells[i].effort == 0 {
		f.evaluate(i)
	}
	return f.cells[i].effort
}

func (f *Field) evaluate(i int) {
	c, window, margins := &f.cells[i], &f.Clearance.Window, &f.costmap.Margins
	x, y := int(uint32(i)%uint32(window.Width)), int(uint32(i)/uint32(window.Width))
	at, clearance := window.First.Shift(x, y), float64(f.Clearance.Metres[i])
	traversability := f.costmap.Traversability(at)

	c.heuristic = float32(heuristicWeight * at.Centre().Distance(f.robot))
	tightOnMap := clearance < margins.MinClearance() && f.costmap.Clearance.Of(at) < margins.MinClearance()
	c.tight = tightOnMap || clearance < margins.WorthTrying

	// The planner may pass a gap that the robot barely fits, and in which the cells here do not join up. Such a
	// gap counts as a pinch point, so that the field still reaches the robot.
	shut := tightOnMap && f.costmap.Clearance.Of(at) < margins.MinClearance()-grid.Pitch
	switch {
	case x == 0 || y == 0 || x == window.Width-1 || y == window.Height-1 || traversability == 0 || shut:
		c.effort, c.tight = infinity, true
	case c.tight:
		c.effort = float32(squeezeEffort * margins.Effort(clearance) / traversability)
	default:
		c.effort = float32((margins.Effort(clearance) + f.offLane(at.Centre()) +
			f.Busy.At(at.Centre())) / traversability)
	}
}

// offLane returns the effort that a metre at a point costs for being off the lane.
func (f *Field) offLane(p geom.Point) float64 {
	const usual, strict, width = 2.0, 8.0, 0.6 // efforts, and m

	if len(f.Lane) == 0 {
		return 0
	}
	least := width * width
	for _, line := range f.Lane {
		least = min(least, line.Nearest(p).Distance2(p))
	}
	if f.StrictLane {
		return strict * math.Sqrt(least) / width
	}
	return usual * math.Sqrt(least) / width
}

// nearest returns the nearest cell within snapDistance of a point that passes a test.
func (f *Field) nearest(p geom.Point, accept func(int) bool) (index int, found bool) {
	least := snapDistance * snapDistance
	for _, at := range grid.Around(p, snapDistance).Cells {
		i, ok := f.Clearance.Index(at)
		if d := at.Centre().Distance2(p); ok && d < least && accept(i) {
			index, least, found = i, d, true
		}
	}
	return index, found
}
