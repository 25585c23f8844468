package localise

import (
	"math"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/planning/structure"
)

// overshoot sums up the beams of a scan that end a little behind a wall that they face. Nothing is seen from
// behind a wall. So if nothing else measures the position that way, the robot is further back than it thinks:
// its wheels have spun, or it has taken something else for that wall.
type overshoot struct {
	beams float64
	sum   geom.Point // m
}

func (o *overshoot) add(m *structure.Map, b *beam) {
	const longest = 3.0 // m

	toWall, _ := crossing(m, b)
	if !(b.length-toWall < longest) || toWall > b.length || m.Nearest(b.end()).Distance() < fitSlack {
		return
	}
	if wall := m.Nearest(b.from.Add(b.ray.Scale(toWall))); wall.MidWall &&
		math.Abs(wall.Normal().Dot(b.ray)) > facing {
		o.beams, o.sum = o.beams+1, o.sum.Add(b.ray.Scale(b.length-toWall))
	}
}

// widen makes a filter as unsure as the overshoot calls for.
func (o *overshoot) widen(f *Filter) {
	const minBeams = 2

	if by := o.sum.Scale(0.5 / max(o.beams, 1)); o.beams >= minBeams && f.SigmaAlong(by.Unit()) < by.Length() {
		f.widen(geom.Pose{Point: by})
	}
}
