package navfield

import (
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/planning/planner"
)

const (
	// border is the distance kept between the sources and the edge of the field, in metres, so
	// that obstacles just outside the field do not matter.
	border = 0.4

	// The robot may leave the field up to exitReach metres to each side of the route, at exitCost a metre.
	exitReach = 1.5
	exitCost  = 0.6

	// If the goal's target is occupied, any spot within targetShare of its leeway will do, up to
	// maxTargetReach metres. Each metre off the target costs targetCost, which is more than any
	// floor that the robot fits, so the target is preferred.
	targetShare    = 0.7
	maxTargetReach = 1.0
	targetCost     = 12
)

// SeedFromRoute puts the field's sources, which the robot descends to, where a route leaves
// the field after the given point. If the route ends first, it puts them at the goal.
//
// Earlier is the Exit of the last field on this route, or 0. That is kept while the field covers it. An exit
// that moved back would call off a short cut to it, and the robot would swing between the two ways.
func (f *Field) SeedFromRoute(r *planner.Route, index, earlier int) {
	if earlier > index && f.Clearance.Box().Grow(-border/4).Contains(r.Points[earlier].Point) {
		index = earlier
	}
	inner := f.Clearance.Box().Grow(-border)
	for index < len(r.Points)-1 && inner.Contains(r.Points[index+1].Point) {
		index++
	}

	if index == len(r.Points)-1 {
		f.seedGoal(r.Goal)
	} else {
		f.seedExit(r.Points[index].Point, r.Heading(index).Left())
	}
	f.Exit = index
}

// seedExit puts sources on a line across the route. To each side the line ends at the first
// obstacle, other than one that stands on the route itself.
func (f *Field) seedExit(middle, across geom.Point) {
	margins := f.costmap.Margins
	for _, side := range [2]geom.Point{across, across.Scale(-1)} {
		reach := f.costmap.Clearance.Run(middle, side, margins.HalfWidth, exitReach)
		begun := f.Clearance.At(middle) > margins.HalfWidth/2

		for off := 0.0; off <= reach; off += grid.Pitch / 2 {
			cell := grid.CellAt(middle.Add(side.Scale(off)))
			free := f.Clearance.Of(cell) > margins.HalfWidth/2
			if begun && !free {
				break
			}
			begun = free
			f.addSource(cell, exitCost*off)
		}
	}
}

func (f *Field) seedGoal(goal planner.Goal) {
	f.target = &goal.Target
	reach := max(min(targetShare*goal.Leeway(), maxTargetReach), grid.Pitch)
	cost := targetCost / max(f.costmap.Traversability(grid.CellAt(goal.Target)), 0.01)

	for _, cell := range grid.Around(goal.Target, reach).Cells {
		off := cell.Centre().Distance(goal.Target)
		if off <= reach && f.costmap.Clearance.Sees(goal.Target, cell.Centre()) {
			f.addSource(cell, cost*off)
		}
	}
}
