// Package navfield is the cost-to-go over the robot's surroundings, with what the
// sensors have added to the map. Descending it leads round obstacles and out
// of pockets, where steering by a bearing would be trapped. It knows no sensor
// and no behaviour.
package navfield

import (
	"math"
	"slices"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/nodes/navigator/internal/staticmap"
)

// standing is how a cell's cost was found.
type standing uint8

const (
	open     standing = iota + 1 // there is a way from it that the robot fits
	squeezed                     // its only ways are too tight somewhere
)

const (
	// minReach and reachTime size the field, in metres and in seconds at top speed.
	minReach  = 2.75
	reachTime = 2.0

	// beyond is how far the field is grown past the robot, in metres of cost.
	beyond = 0.7

	// focus draws the front towards the robot, as A* does, and so spares most
	// of the window. Nearer to 1 it would bend the field.
	focus = 0.7

	// squeezeEffort makes a blocked way lead to its thinnest part, where a
	// closer look may yet find a gap.
	squeezeEffort = 20

	// nudge is how far the robot may be from a cell that it fits, in metres.
	nudge = 0.2
)

// Field is the cost-to-go around the robot, found by the fast marching method.
type Field struct {
	// Clearance is to all obstacles, on the map or not.
	Clearance grid.Clearance

	// Exit is the index of the last point of its route that the field covers.
	Exit int

	phase  standing // 0 until it starts to grow
	anchor int      // the robot's cell

	chart *staticmap.Chart
	robot geom.Point
	berth *geom.Point // if the field is aimed at one
	cells []cell
	queue grid.Queue
	later []int // the too-tight cells that the open ones border
	path  []geom.Point
}

type cell struct {
	cost     float32 // +Inf until it is reached
	settled  float32 // +Inf until it has a standing
	effort   float32 // per metre; 0 until it is known
	pull     float32 // a low guess at the cost on to the robot
	standing standing
	tight    bool
}

var infinity = float32(math.Inf(1))

// New returns an empty field.
func New(c *staticmap.Chart) *Field { return &Field{chart: c} }

// Window returns the cells that a field around a point covers.
func (f *Field) Window(robot geom.Point) grid.Window {
	return grid.Around(robot, max(minReach+f.chart.Room.Reach, reachTime*f.chart.Model.Speed.Linear))
}

// Centre returns where the robot was when the field was made.
func (f *Field) Centre() geom.Point { return f.robot }

// Reset starts a field around the robot among the chart's obstacles and some more. Aim it,
// then Grow it.
func (f *Field) Reset(robot geom.Point, unmapped []geom.Point) {
	window := f.Window(robot)
	f.Clearance.Overlay(f.chart.Clearance, window, unmapped)
	f.robot, f.berth, f.phase = robot, nil, 0

	f.cells = slices.Grow(f.cells[:0], window.Len())[:window.Len()]
	grid.Fill(f.cells, cell{cost: infinity, settled: infinity})
	f.queue.Clear()
	f.later = slices.Grow(f.later[:0], window.Len()/4)
}

// Aim makes a cell somewhere to go, with a cost that remains from there.
func (f *Field) Aim(at grid.Cell, remaining float64) {
	if i, ok := f.Clearance.Index(at); ok && f.effort(i) < infinity {
		f.offer(i, float32(remaining), open)
	}
}

// Grow spreads the cost out from the aims, to so many cells more. It reports whether the field
// is done, which it is once the cost has passed the robot.
func (f *Field) Grow(cells int) (done bool) {
	if f.phase == 0 {
		var found bool
		f.anchor, found = f.nearest(f.robot, func(i int) bool {
			return f.effort(i) < infinity && !f.cells[i].tight
		})
		if f.phase = open; !found {
			f.anchor, _ = f.Clearance.Index(grid.CellAt(f.robot))
		}
	}

	if f.march(&cells); cells > 0 && f.phase == open && f.cells[f.anchor].standing == 0 {
		for _, i := range f.later {
			f.push(i)
		}
		f.phase = squeezed
		f.march(&cells)
	}
	return cells > 0
}

func (f *Field) march(cells *int) {
	width, anchor, phase := f.Clearance.Width, &f.cells[f.anchor], f.phase
	for f.queue.Len() > 0 && *cells > 0 {
		i, cost := f.queue.Pop()
		if f.cells[i].standing != 0 {
			continue
		}
		if cost > anchor.settled+beyond {
			return
		}

		*cells--
		f.cells[i].standing, f.cells[i].settled = phase, f.cells[i].cost
		for _, j := range [4]int{i - 1, i + 1, i - width, i + width} {
			if f.cells[j].standing == 0 && f.effort(j) < infinity {
				f.offer(j, f.arrival(j), phase)
			}
		}
	}
}

func (f *Field) offer(i int, cost float32, phase standing) {
	c := &f.cells[i]
	if cost >= c.cost {
		return
	}

	c.cost = cost
	if c.tight && phase == open {
		f.later = append(f.later, i)
	} else {
		f.push(i)
	}
}

func (f *Field) push(i int) {
	f.queue.Push(i, f.cells[i].cost+f.cells[i].pull)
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

// settled returns a cell's cost if its standing is at least so good, else +Inf.
func (f *Field) settled(i int, worst standing) float32 {
	if c := &f.cells[i]; c.standing != 0 && c.standing <= worst {
		return c.cost
	}
	return infinity
}

// effort returns the cost of a metre in a cell. It is +Inf where the map
// itself forbids the robot, and on the window's border.
func (f *Field) effort(i int) float32 {
	if f.cells[i].effort == 0 {
		f.appraise(i)
	}
	return f.cells[i].effort
}

func (f *Field) appraise(i int) {
	c, window, room := &f.cells[i], &f.Clearance.Window, &f.chart.Room
	x, y := int(uint32(i)%uint32(window.Width)), int(uint32(i)/uint32(window.Width))
	at, clearance := window.First.Shift(x, y), float64(f.Clearance.Metres[i])
	traversability := f.chart.Traversability(at)

	c.pull, c.tight = float32(focus*at.Centre().Distance(f.robot)), clearance < room.Need()
	switch {
	case x == 0 || y == 0 || x == window.Width-1 || y == window.Height-1 || traversability == 0 ||
		c.tight && f.chart.Clearance.Of(at) < room.Need():
		c.effort, c.tight = infinity, true
	case c.tight:
		c.effort = float32(squeezeEffort * room.Effort(clearance) / traversability)
	default:
		c.effort = float32(room.Effort(clearance) / traversability)
	}
}

// nearest returns the nearest cell within a nudge of a point that passes a test.
func (f *Field) nearest(p geom.Point, accept func(int) bool) (index int, found bool) {
	least := nudge * nudge
	for _, at := range grid.Around(p, nudge).Cells {
		i, ok := f.Clearance.Index(at)
		if d := at.Centre().Distance2(p); ok && d < least && accept(i) {
			index, least, found = i, d, true
		}
	}
	return index, found
}
