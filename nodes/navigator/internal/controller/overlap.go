package controller

import (
	"math"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/robot"
)

// overlap is how far the body reaches into keep-out zones, as when the robot was set down over the edge of
// one. The robot may then make only those moves that take it no deeper.
type overlap struct {
	depth   func(geom.Point) float64 // nil if there is no overlap
	pose    geom.Pose
	outline []geom.Point
	round   bool

	deepest, total float64 // m, over the outline
}

// outline returns points round a body.
func outline(body robot.Body) (points []geom.Point) {
	const spacing = 0.05 // m

	for angle := 0.0; body.Round() && angle < 2*math.Pi; angle += spacing / body.Radius {
		points = append(points, geom.Direction(angle).Scale(body.Radius))
	}
	return append(points, footprintSamples(body, spacing)...)
}

func newOverlap(s *Situation, outline []geom.Point) overlap {
	o := overlap{depth: s.KeepOutDepth, pose: s.Pose, outline: outline, round: s.model.Body.Round()}
	if o.depth != nil {
		o.deepest, o.total = o.measure(s.Pose)
	}
	return o
}

func (o *overlap) measure(pose geom.Pose) (deepest, total float64) {
	heading := pose.Heading()
	if o.round {
		heading = geom.Point{X: 1} // a turn changes nothing
	}
	for _, p := range o.outline {
		depth := o.depth(pose.Add(p.Turn(heading)))
		deepest, total = max(deepest, depth), total+depth
	}
	return deepest, total
}

// deepens reports whether a control would take the body deeper into a keep-out zone, or more of it in.
func (o *overlap) deepens(control robot.Motion) bool {
	if o.depth == nil {
		return false
	}
	for _, seconds := range [...]float64{controlLatency, 4 * controlLatency} {
		deepest, total := o.measure(o.pose.Roll(control.Linear*seconds, control.Angular*seconds))
		if deepest > o.deepest || total > o.total {
			return true
		}
	}
	return false
}
