// Package planner is the global planner. It finds routes across the costmap by A* and Dijkstra's
// algorithm, and says how long and how good each is. Its searches count their steps, and can be
// spread over many cycles. It is told what has been found shut, and knows no sensor and no behaviour.
package planner

import (
	"math"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/planning/staticmap"
)

const (
	// stride is the side of a node's block, in cells.
	stride = 3
	pitch  = stride * grid.Pitch

	// longestLink joins the far corners of two blocks, in metres.
	longestLink = 2 * pitch * math.Sqrt2

	// allowance is kept beyond what the robot needs, in metres, so that a
	// route is still open when the robot gets there and measures for itself.
	allowance = 0.005

	nowhere = -1
)

var neighbours = [8][2]int{{1, 0}, {0, 1}, {1, 1}, {-1, 1}, {-1, 0}, {0, -1}, {-1, -1}, {1, -1}}

// Lattice is the graph that is searched. Each node stands for a block of cells, and sits at the cell with
// most clearance. So the graph is coarse, yet finds the middle of a narrow door.
// Only a fork of a lattice ever changes.
type Lattice struct {
	costmap       *staticmap.Costmap
	width, height int
	nodes         []node
	offsets       [len(neighbours)]int
	doorsNear     map[int][]int      // by node
	oneWay        map[int]geom.Point // the direction of travel, by node; nil if the site has no one-way zone
	unit          float32            // the unit of landmarkCosts, in metres of open floor
	shortcut      float32            // the most metres that a revision has saved, unknown to the landmarks
	mainRegion    int32              // the label of the largest region
	revised       bool               // the nodes are a fork's own
}

type node struct {
	effort        float32 // per metre; 0 if the robot cannot be here
	landmarkCosts landmarkCosts
	region        int32 // the connected component
	dx, dy        uint8 // its cell within the block
	links         uint8 // a bit for each of neighbours
	nearDoor      bool
}

// NewLattice builds the graph of a costmap.
func NewLattice(c *staticmap.Costmap) *Lattice {
	l := &Lattice{
		costmap:   c,
		width:     c.Clearance.Width / stride,
		height:    c.Clearance.Height / stride,
		doorsNear: map[int][]int{},
	}
	l.nodes = make([]node, l.width*l.height)
	for i, d := range neighbours {
		l.offsets[i] = d[1]*l.width + d[0]
	}

	for i := range l.nodes {
		l.place(i)
	}
	for i := range l.nodes {
		l.link(i)
	}
	if seed := l.labelRegions(); seed != nowhere {
		l.mainRegion = l.nodes[seed].region
		l.placeLandmarks(seed)
	}

	l.markOneWays() // after the landmarks, whose costs are the same both ways

	near := longestLink + l.need()
	for index, door := range c.Site.Doors {
		for i := range l.blocks(geom.BoxAround(door.From, door.To).Grow(near)) {
			if door.Distance(l.point(i)) <= near {
				l.nodes[i].nearDoor = true
				l.doorsNear[i] = append(l.doorsNear[i], index)
			}
		}
	}
	return l
}

func (l *Lattice) need() float64 { return l.costmap.Margins.MinClearance() + allowance }

func (l *Lattice) block(i int) grid.Window {
	x, y := uint32(i)%uint32(l.width), uint32(i)/uint32(l.width)
	first := l.costmap.Clearance.First.Shift(int(x)*stride, int(y)*stride)
	return grid.Window{First: first, Width: stride, Height: stride}
}

func (l *Lattice) cell(i int) grid.Cell {
	return l.block(i).First.Shift(int(l.nodes[i].dx), int(l.nodes[i].dy))
}

func (l *Lattice) point(i int) geom.Point { return l.cell(i).Centre() }

// middle returns the middle of a node's block, which no revision moves.
func (l *Lattice) middle(i int) geom.Point {
	return l.block(i).First.Shift(stride/2, stride/2).Centre()
}

// at returns the node whose block holds a point.
func (l *Lattice) at(p geom.Point) int {
	x, y := l.blockAt(p)
	return y*l.width + x
}

func (l *Lattice) blockAt(p geom.Point) (x, y int) {
	cell, first := grid.CellAt(p), l.costmap.Clearance.First
	return min(max((cell.X-first.X)/stride, 0), l.width-1),
		min(max((cell.Y-first.Y)/stride, 0), l.height-1)
}

// blocks yields the nodes whose blocks meet a box.
func (l *Lattice) blocks(box geom.Box) func(yield func(int) bool) {
	return func(yield func(int) bool) {
		left, bottom := l.blockAt(box.Min)
		right, top := l.blockAt(box.Max)
		for y := bottom; y <= top; y++ {
			for x := left; x <= right; x++ {
				if !yield(y*l.width + x) {
					return
				}
			}
		}
	}
}

// within yields the usable nodes whose blocks meet a box.
func (l *Lattice) within(box geom.Box) func(yield func(int) bool) {
	return func(yield func(int) bool) {
		l.blocks(box)(func(i int) bool { return l.nodes[i].effort == 0 || yield(i) })
	}
}

// place puts a node at the best cell of its block.
func (l *Lattice) place(i int) {
	block, n := l.block(i), &l.nodes[i]
	at, best := l.bestCell(block, l.costmap.Clearance)
	n.dx, n.dy = uint8(at.X-block.First.X), uint8(at.Y-block.First.Y)
	if best < l.need() {
		return
	}

	traversability := 1.0
	for _, cell := range block.Cells {
		traversability = min(traversability, l.costmap.Traversability(cell))
	}
	if traversability > 0 {
		n.effort = float32(l.costmap.Margins.Effort(best) / traversability)
	}
}

// bestCell returns the cell of a block that has the most clearance, and that clearance. Where there is room
// to spare it is the middle one, which keeps routes straight.
func (l *Lattice) bestCell(block grid.Window, c *grid.Clearance) (at grid.Cell, best float64) {
	plenty := l.costmap.Margins.Reach + staticmap.ComfortableGap

	at = block.First.Shift(stride/2, stride/2)
	best = c.Of(at)
	for _, cell := range block.Cells {
		if clearance := c.Of(cell); clearance > best && best < plenty {
			at, best = cell, clearance
		}
	}
	return at, best
}

// link joins a node to half of its neighbours, and them to it. Blocks on the
// border are out of bounds, so a usable node has all eight.
func (l *Lattice) link(i int) {
	if l.nodes[i].effort == 0 {
		return
	}

	const half = len(neighbours) / 2
	for direction, offset := range l.offsets[:half] {
		if j := i + offset; l.nodes[j].effort > 0 && l.passable(l.costmap.Clearance, l.point(i), l.point(j)) {
			l.nodes[i].links |= 1 << direction
			l.nodes[j].links |= 1 << (direction + half)
		}
	}
}

func (l *Lattice) passable(c *grid.Clearance, from, to geom.Point) bool {
	length := from.Distance(to)
	need := l.costmap.Margins.MinClearance()
	return c.Run(from, to.Sub(from).Unit(), need, length) >= length
}

// labelRegions labels the connected components. It returns a node of the largest, or nowhere.
func (l *Lattice) labelRegions() (largest int) {
	var stack []int
	largest, most := nowhere, 0
	for first := range l.nodes {
		if l.nodes[first].effort == 0 || l.nodes[first].region != 0 {
			continue
		}

		region, size := int32(first+1), 0
		l.nodes[first].region = region
		for stack = append(stack, first); len(stack) > 0; size++ {
			i := stack[len(stack)-1]
			stack = stack[:len(stack)-1]

			for direction, offset := range l.offsets {
				if j := i + offset; l.nodes[i].links&(1<<direction) != 0 && l.nodes[j].region == 0 {
					l.nodes[j].region = region
					stack = append(stack, j)
				}
			}
		}
		if size > most {
			largest, most = first, size
		}
	}
	return largest
}

// nearest returns the nearest node within reach of a point and in sight of it
// that passes a test, or nowhere.
func (l *Lattice) nearest(p geom.Point, reach float64, accept func(int) bool) int {
	found := nowhere
	for i := range l.within(geom.BoxAround(p).Grow(reach)) {
		distance := l.point(i).Distance(p)
		if distance < reach && l.nodes[i].links != 0 && accept(i) && l.costmap.Clearance.Sees(p, l.point(i)) {
			found, reach = i, distance
		}
	}
	return found
}

// grazesDoor reports whether a move brings the robot too near an end of a barred door. That
// end may stand free, as it does between the leaves of a double door.
func (l *Lattice) grazesDoor(move geom.Segment, closures *Closures) bool {
	if len(closures.doors) == 0 {
		return false
	}
	for _, index := range l.doorsNear[l.at(move.From)] {
		door := l.costmap.Site.Doors[index]
		for _, end := range [...]geom.Point{door.From, door.To} {
			if closures.doors[index] == barred && end.Distance(move.To) < min(l.need(), end.Distance(move.From)) {
				return true
			}
		}
	}
	return false
}
