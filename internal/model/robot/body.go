package robot

import (
	"math"

	"github.com/milou-robot/milou/internal/geom"
)

// Body is a footprint: an outline, or else a circle about the origin.
type Body struct {
	Radius  float64 // m; 0 if there is an outline
	Outline geom.Polygon
}

// Round reports whether the body is a circle.
func (b Body) Round() bool { return len(b.Outline) == 0 }

// HalfWidth returns the clearance that the body needs to drive straight on, in metres.
func (b Body) HalfWidth() float64 {
	half := b.Radius
	for _, corner := range b.Outline {
		half = max(half, math.Abs(corner.Y))
	}
	return half
}

// Reach returns the circumscribed radius, in metres: the clearance that the body needs to turn on the
// spot.
func (b Body) Reach() float64 {
	reach := b.Radius
	for _, corner := range b.Outline {
		reach = max(reach, corner.Length())
	}
	return reach
}

// Gap returns the signed distance from a point in the robot's frame to the body. It is negative inside.
func (b Body) Gap(p geom.Point) float64 {
	if b.Round() {
		return p.Length() - b.Radius
	}

	least := math.Inf(1)
	for i := range b.Outline {
		if d := b.Outline.Edge(i).Nearest(p).Distance2(p); d < least {
			least = d
		}
	}
	if b.Outline.Contains(p) {
		return -math.Sqrt(least)
	}
	return math.Sqrt(least)
}

// Touches reports whether the body, at a pose, meets a segment.
func (b Body) Touches(pose geom.Pose, s geom.Segment) bool {
	if b.Round() {
		return s.Distance(pose.Point) <= b.Radius
	}

	s = geom.Segment{From: pose.ToLocal(s.From), To: pose.ToLocal(s.To)}
	for i := range b.Outline {
		if b.Outline.Edge(i).Gap(s) == 0 {
			return true
		}
	}
	return b.Outline.Contains(s.From)
}
