package planner

import "github.com/milou-robot/milou/internal/geom"

// Busy is floor that people keep walking on: all that is within Radius metres of some spots.
type Busy struct {
	Spots  []geom.Point
	Radius float64
	Effort float64 // what a metre there costs, beside the usual
}

// At returns the effort that is added to a metre at a point.
func (b *Busy) At(p geom.Point) float64 {
	for _, spot := range b.Spots {
		if spot.Distance2(p) < b.Radius*b.Radius {
			return b.Effort
		}
	}
	return 0
}

// Shun makes a search charge for busy floor.
func (c *Closures) Shun(busy Busy) *Closures {
	if len(busy.Spots) > 0 {
		return c.WithToll(busy.At)
	}
	return c
}
