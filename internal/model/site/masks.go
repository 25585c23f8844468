package site

import (
	"math"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
)

// KeepOutZone is the zone name that stands for everything that the keep-out mask covers.
const KeepOutZone = "keepout"

// Masks are grids that say where the robot may go and how fast, with the meanings that Nav2's costmap
// filters give them. Either may be nil.
type Masks struct {
	// KeepOut forbids the cells whose value is grid.Full. A lower value makes a cell less traversable in
	// proportion.
	KeepOut *grid.Mask

	Speed *SpeedMask
}

// SpeedMask limits speed to Base + Multiplier × its value, where that value is not 0.
type SpeedMask struct {
	*grid.Mask
	Base, Multiplier float64
	Percent          bool // the limit is a percentage of the robot's top speed, and not in m/s

	Also *SpeedMask // another mask, whose limits hold too; it may be nil
}

// Of returns the limit that a value stands for, in the mask's unit.
func (m *SpeedMask) Of(value int) float64 { return m.Base + m.Multiplier*float64(value) }

// SpeedLimit returns how fast a robot with a top speed may go at a point. As in Nav2, a
// limit of 0 is none.
func (m Masks) SpeedLimit(p geom.Point, top float64) float64 {
	const rounding = 1e-9

	least := math.Inf(1)
	for mask := m.Speed; mask != nil; mask = mask.Also {
		value := mask.ValueAt(p)
		switch limit := mask.Of(value); {
		case value == 0 || limit < rounding:
		case mask.Percent:
			least = min(least, top*limit/100)
		default:
			least = min(least, limit)
		}
	}
	return least
}

// KeepsOut reports whether the keep-out mask forbids a point.
func (m Masks) KeepsOut(p geom.Point) bool {
	return m.KeepOut != nil && m.KeepOut.ValueAt(p) == grid.Full
}
