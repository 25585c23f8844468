package navigator

import (
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/planning/staticmap"
	"github.com/milou-robot/milou/internal/planning/structure"
)

// A robot that has stood on mapped furniture for underfootTime has a wrong map or a wrong pose. It can mend
// neither until it moves. So it drives off by its sensors, as if the furniture within underfootRadius metres
// of its body were not on the map. None of that is learned.
const underfootTime, underfootRadius = 5 * time.Second, 0.8

// underfoot is the mapped furniture that is set aside, so that the robot can drive off it.
type underfoot struct {
	area     geom.Circle // it has no radius while nothing is set aside
	overlaps bool
	since    time.Duration // when the overlap began
}

// update takes in the robot's position, and returns the boxes in which the costmap is now out of date.
func (u *underfoot) update(c *staticmap.Costmap, at geom.Point, now time.Duration) []geom.Box {
	box := geom.BoxAround(u.area.Centre).Grow(u.area.Radius)
	switch {
	case u.area.Radius > 0 && at.Distance(u.area.Centre) > u.area.Radius+2*c.Margins.Reach:
		*u = underfoot{}
		return []geom.Box{box}
	case u.area.Radius > 0:
	case c.Structure == nil || c.Clearance.At(at) > c.Margins.HalfWidth-structure.Pitch/2:
		u.overlaps = false
	case !u.overlaps:
		u.overlaps, u.since = true, now
	case now-u.since > underfootTime:
		u.area = geom.Circle{Centre: at, Radius: c.Margins.Reach + underfootRadius}
		return []geom.Box{geom.BoxAround(at).Grow(u.area.Radius)}
	}
	return nil
}

func (u *underfoot) covers(c *staticmap.Costmap, cell structure.Cell) bool {
	return cell.Centre().Distance(u.area.Centre) < u.area.Radius && c.Structure.Kind(cell) == structure.Movable
}
