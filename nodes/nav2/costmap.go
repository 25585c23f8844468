package nav2

import (
	"math"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/rosmsg/nav2msgs"
	"github.com/milou-robot/milou/internal/rosmsg/tf"
	"github.com/milou-robot/milou/msgs"
)

// In a costmap as Nav2 publishes it, an obstacle is lethal, and a cell at which the robot would touch one is
// inscribed.
const (
	uncharted = -1
	inscribed = 99
	lethal    = 100
)

// costmap is Nav2's global costmap.
type costmap struct {
	layout grid.Occupancy // it has no cells
	costs  []int8
	fresh  bool // it has changed since it was last looked at
}

func followCostmap(port bus.Port, updates bool) *costmap {
	c := &costmap{}
	nav2msgs.CostmapTopic.Subscribe(port, c.replace)
	if updates {
		nav2msgs.CostmapUpdateTopic.Subscribe(port, c.patch)
	}
	return c
}

func (c *costmap) replace(m msgs.OccupancyGrid) {
	if uint64(m.Info.Width)*uint64(m.Info.Height) != uint64(len(m.Data)) || !(m.Info.Resolution > 0) ||
		tf.Name(m.Header.FrameID) != msgs.MapFrame {
		return
	}
	c.layout = grid.Occupancy{
		Width: int(m.Info.Width), Height: int(m.Info.Height), Resolution: float64(m.Info.Resolution),
		Origin: geom.NewPose(m.Info.Origin.Planar()),
	}
	c.costs, c.fresh = append(c.costs[:0], m.Data...), true
}

func (c *costmap) patch(u nav2msgs.CostmapUpdate) {
	x, y, width, height := int(u.X), int(u.Y), int(u.Width), int(u.Height)
	if x < 0 || y < 0 || x+width > c.layout.Width || y+height > c.layout.Height || width*height != len(u.Data) {
		return
	}
	for row := range height {
		copy(c.costs[(y+row)*c.layout.Width+x:], u.Data[row*width:(row+1)*width])
	}
	c.fresh = true
}

// at returns the cost at a point.
func (c *costmap) at(p geom.Point) int8 {
	cell := c.layout.Locate(p)
	if !(cell.X >= 0 && cell.Y >= 0 && cell.X < float64(c.layout.Width) && cell.Y < float64(c.layout.Height)) {
		return uncharted
	}
	return c.costs[int(math.Floor(cell.Y))*c.layout.Width+int(math.Floor(cell.X))]
}

// widestGap returns the longest stretch of a doorway that has no obstacle in it or just before it, in metres.
func (c *costmap) widestGap(door geom.Segment) (widest float64) {
	const depth = 4 // cells of grid.Pitch on either side, for a pose or a door that is a little out

	across, gap := door.Along().Left().Scale(grid.Pitch), 0.0
	for p := range door.Points(grid.Pitch) {
		gap += grid.Pitch
		for i := -depth; i <= depth; i++ {
			if c.at(p.Add(across.Scale(float64(i)))) == lethal {
				gap = 0
			}
		}
		widest = max(widest, gap)
	}
	return widest
}

// obstaclesIn returns the points of a window that are lethal.
func (c *costmap) obstaclesIn(window grid.Window) (points []geom.Point) {
	for _, cell := range window.Cells {
		if c.at(cell.Centre()) == lethal {
			points = append(points, cell.Centre())
		}
	}
	return points
}
