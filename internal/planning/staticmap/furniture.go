package staticmap

import (
	"math"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/planning/structure"
)

// OnlyFurnitureBars reports whether mapped furniture is near a point, and the robot would fit there if all
// of that were gone.
func (c *Costmap) OnlyFurnitureBars(p geom.Point) bool {
	const near = 2 * structure.Pitch // beyond what the robot needs

	need := c.Margins.MinClearance()
	if c.Structure == nil || c.Traversability(grid.CellAt(p)) == 0 || !c.Site.Bounds.Grow(-need).Contains(p) ||
		c.FenceClearance != nil && c.FenceClearance.At(p) < need {
		return false
	}

	centre, reach, furniture := structure.CellAt(p), int(math.Ceil((need+near)/structure.Pitch)), false
	for y := -reach; y <= reach; y++ {
		for x := -reach; x <= reach; x++ {
			switch cell := centre.Shift(x, y); c.Structure.Kind(cell) {
			case structure.Floor:
			case structure.Movable:
				furniture = true
			default:
				if cell.Centre().Distance2(p) < need*need {
					return false
				}
			}
		}
	}
	return furniture && c.Clearance.At(p) < need+near
}
