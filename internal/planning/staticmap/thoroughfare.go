package staticmap

import (
	"math"

	"github.com/milou-robot/milou/internal/geom"
)

// InTheWay reports whether a robot that stood at a point would be in a doorway, just before one, in a
// crossing, or where the site allows no stopping.
func (c *Costmap) InTheWay(p geom.Point) bool {
	const (
		rays       = 24
		personRoom = 0.2  // m of clearance that someone needs
		open       = 2.2  // m that a way out of a crossing runs on
		passing    = 0.65 // m that someone needs to get by
	)

	if c.Site.NoStoppingAt(p, c.Margins.Reach) {
		return true
	}

	var runs [rays]float64
	for i := range runs {
		runs[i] = c.SolidClearance.Run(p, geom.Direction(2*math.Pi*float64(i)/rays), personRoom, open)
	}
	ways, free := 0, 0
	for i, run := range runs {
		if run == open {
			free++
			if runs[(i+1)%rays] < open {
				ways++
			}
		}
	}
	if ways >= 3 && free <= rays*2/3 {
		return true
	}

	// A way that leads through a doorway has little room where it passes the posts, and more beyond.
	narrow, near := c.Margins.HalfWidth+passing/2, c.Margins.Reach+passing
	for i, run := range runs {
		along := geom.Direction(2 * math.Pi * float64(i) / rays)
		for gone := 0.0; gone <= near && run >= gone+passing; gone += personRoom {
			if at := p.Add(along.Scale(gone)); c.SolidClearance.At(at) < narrow &&
				c.SolidClearance.Run(at, along.Left(), personRoom/2, 2*narrow)+
					c.SolidClearance.Run(at, along.Left().Scale(-1), personRoom/2, 2*narrow) < 2*narrow-personRoom/2 {
				return true
			}
		}
	}
	return false
}
