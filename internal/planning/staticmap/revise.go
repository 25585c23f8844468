package staticmap

import (
	"maps"
	"slices"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/planning/structure"
)

// RevisionReach is how far from a change the clearance is measured again, in metres. Further off it may be
// too low, which only makes the robot a little more careful.
const RevisionReach = 1.0

// Fork returns a costmap that can be revised. It shares the original's memory until it is.
func (c *Costmap) Fork() *Costmap {
	fork := *c
	fork.original = c
	fork.SolidClearance = new(*c.SolidClearance)
	fork.Clearance = fork.SolidClearance
	if c.FenceClearance != nil {
		fork.Clearance = new(*c.Clearance)
	}
	return &fork
}

// Revise brings a fork up to date with the furniture that is gone, in and round a box.
func (c *Costmap) Revise(box geom.Box, gone func(structure.Cell) bool) {
	if c.revision == nil {
		c.revision, c.edges = &grid.Clearance{}, maps.Clone(c.edges)
		c.SolidClearance.Metres = slices.Clone(c.SolidClearance.Metres)
		if c.FenceClearance != nil {
			c.Clearance.Metres = slices.Clone(c.Clearance.Metres)
		}
	}

	first, last := tileAt(box.Grow(structure.Pitch).Min), tileAt(box.Grow(structure.Pitch).Max)
	for y := first.y; y <= last.y; y++ {
		for x := first.x; x <= last.x; x++ {
			c.reviseEdges(tile{x, y}, gone)
		}
	}

	wide := box.Grow(2 * RevisionReach)
	c.points = c.edges.appendWithin(c.points[:0], wide)
	c.revision.Measure(grid.Covering(wide.Grow(grid.Pitch)), c.points)
	for _, cell := range grid.Covering(box.Grow(RevisionReach)).Cells {
		i, ok := c.SolidClearance.Index(cell)
		if !ok {
			continue
		}
		metres := c.original.SolidClearance.Metres[i]
		if metres > 0 || gone(structure.CellAt(cell.Centre())) {
			metres = max(metres, float32(min(c.revision.Of(cell), RevisionReach)))
		}
		c.SolidClearance.Metres[i] = metres
		if c.FenceClearance != nil {
			c.Clearance.Metres[i] = min(metres, c.FenceClearance.Metres[i])
		}
	}
}

// reviseEdges drops a tile's edge points that belong to nothing but what is gone. Where only a part of a
// thing is gone, it adds the new edge of the rest.
func (c *Costmap) reviseEdges(t tile, gone func(structure.Cell) bool) {
	const touch = 0.1 * structure.Pitch

	around := func(p geom.Point) (removed, remains bool) {
		for _, corner := range [...]geom.Point{{X: -1, Y: -1}, {X: 1, Y: -1}, {X: -1, Y: 1}, {X: 1, Y: 1}} {
			cell := structure.CellAt(p.Add(corner.Scale(touch)))
			removed = removed || gone(cell)
			remains = remains || !gone(cell) && c.Structure.Kind(cell) != structure.Floor
		}
		return removed, remains
	}

	var points []geom.Point
	for _, p := range c.original.edges[t] {
		if removed, remains := around(p); !removed || remains {
			points = append(points, p)
		}
	}
	const side = int(tileSide / grid.Pitch)
	for i := range side * side {
		p := geom.Point{X: float64(t.x*side + i%side), Y: float64(t.y*side + i/side)}.Scale(grid.Pitch)
		if removed, remains := around(p); removed && remains {
			points = append(points, p)
		}
	}
	c.edges[t] = points
}
