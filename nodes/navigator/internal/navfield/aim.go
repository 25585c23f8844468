package navfield

import (
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/nodes/navigator/internal/planner"
)

const (
	// border is kept between the aims and the edge of the field, in metres, so
	// that obstacles just outside it do not matter.
	border = 0.4

	// gateReach is how far to each side of the route the robot may leave the
	// field, in metres, at gateCost a metre.
	gateReach = 1.5
	gateCost  = 0.6

	// berthShare of a goal's leeway, up to widestBerth metres, will do if the
	// berth itself is taken. Each metre off it costs more than any floor that
	// the robot fits, so the berth is preferred.
	berthShare  = 0.7
	widestBerth = 1.0
	berthCost   = 12
)

// AimAlong aims the field at where a route leaves it, going on from the given
// point. If the route ends first it aims at the goal.
func (f *Field) AimAlong(r *planner.Route, index int) {
	inner := f.Clearance.Box().Grow(-border)
	for index < len(r.Points)-1 && inner.Contains(r.Points[index+1].Point) {
		index++
	}

	if index == len(r.Points)-1 {
		f.aimAtBerth(r.Goal)
	} else {
		f.aimAtGate(r.Points[index].Point, r.Heading(index).Left())
	}
	f.Exit = index
}

// aimAtGate aims at a line across the route. To each side it ends at the first
// obstacle, other than one that stands on the route itself.
func (f *Field) aimAtGate(middle, across geom.Point) {
	room := f.chart.Room
	for _, side := range [2]geom.Point{across, across.Scale(-1)} {
		reach := f.chart.Clearance.Run(middle, side, room.HalfWidth, gateReach)
		begun := f.Clearance.At(middle) > room.HalfWidth/2

		for off := 0.0; off <= reach; off += grid.Pitch / 2 {
			cell := grid.CellAt(middle.Add(side.Scale(off)))
			free := f.Clearance.Of(cell) > room.HalfWidth/2
			if begun && !free {
				break
			}
			begun = free
			f.Aim(cell, gateCost*off)
		}
	}
}

func (f *Field) aimAtBerth(goal planner.Goal) {
	f.berth = &goal.Berth
	reach := max(min(berthShare*goal.Leeway(), widestBerth), grid.Pitch)
	cost := berthCost / max(f.chart.Traversability(grid.CellAt(goal.Berth)), 0.01)

	for _, cell := range grid.Around(goal.Berth, reach).Cells {
		off := cell.Centre().Distance(goal.Berth)
		if off <= reach && f.chart.Clearance.Sees(goal.Berth, cell.Centre()) {
			f.Aim(cell, cost*off)
		}
	}
}
