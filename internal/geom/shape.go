package geom

import (
	"iter"
	"math"
)

// Segment is the straight line between two points.
type Segment struct{ From, To Point }

// Length returns the distance between the ends.
func (s Segment) Length() float64 { return s.From.Distance(s.To) }

// Middle returns the point half way along.
func (s Segment) Middle() Point { return s.From.Towards(s.To, 0.5) }

// Along returns the unit vector from the first end to the second.
func (s Segment) Along() Point { return s.To.Sub(s.From).Unit() }

// Nearest returns the point of s that is nearest to p.
func (s Segment) Nearest(p Point) Point {
	span := s.To.Sub(s.From)
	length2 := span.Dot(span)
	if length2 == 0 {
		return s.From
	}
	return s.From.Towards(s.To, Clamp(p.Sub(s.From).Dot(span)/length2, 0, 1))
}

// Distance returns how far p is from s.
func (s Segment) Distance(p Point) float64 { return s.Nearest(p).Distance(p) }

// Crosses reports whether t passes from one side of s to the other. An end
// that lies on the line counts as being on the right, so that a chain of
// segments that passes through s crosses it exactly once.
func (s Segment) Crosses(t Segment) bool {
	return s.hasOnLeft(t.From) != s.hasOnLeft(t.To) &&
		t.hasOnLeft(s.From) != t.hasOnLeft(s.To)
}

// Cuts reports whether the segments cross away from their ends.
func (s Segment) Cuts(t Segment) bool {
	return s.Crosses(t) && Segment{s.To, s.From}.Crosses(Segment{t.To, t.From})
}

func (s Segment) hasOnLeft(p Point) bool {
	return s.To.Sub(s.From).Cross(p.Sub(s.From)) > 0
}

// Gap returns the least distance between two segments.
func (s Segment) Gap(t Segment) float64 {
	if s.Crosses(t) {
		return 0
	}
	return min(s.Distance(t.From), s.Distance(t.To), t.Distance(s.From), t.Distance(s.To))
}

// Points yields both ends, and points between them at most spacing apart.
func (s Segment) Points(spacing float64) iter.Seq[Point] {
	return func(yield func(Point) bool) {
		pieces := max(1, math.Ceil(s.Length()/spacing-1e-9))
		for i := 0.0; i <= pieces; i++ {
			if !yield(s.From.Towards(s.To, i/pieces)) {
				return
			}
		}
	}
}

// Circle is a disc.
type Circle struct {
	Centre Point
	Radius float64
}

// Polygon is a closed outline. Its last corner joins its first.
type Polygon []Point

// Edge returns the side that starts at corner i.
func (g Polygon) Edge(i int) Segment { return Segment{g[i], g[(i+1)%len(g)]} }

// Edges returns all the sides.
func (g Polygon) Edges() (sides []Segment) {
	for i := range g {
		sides = append(sides, g.Edge(i))
	}
	return sides
}

// Contains reports whether p is inside, by the even-odd rule.
func (g Polygon) Contains(p Point) bool {
	inside := false
	for i := range g {
		edge := g.Edge(i)
		rising := edge.To.Y > p.Y
		if rising != (edge.From.Y > p.Y) && rising == edge.hasOnLeft(p) {
			inside = !inside
		}
	}
	return inside
}

// Area returns the enclosed area of a simple polygon.
func (g Polygon) Area() float64 {
	twice := 0.0
	for i := range g {
		edge := g.Edge(i)
		twice += edge.From.Cross(edge.To)
	}
	return math.Abs(twice) / 2
}

// Box is a rectangle that is aligned with the axes.
type Box struct{ Min, Max Point }

// BoxAround returns the smallest box that holds one or more points.
func BoxAround(points ...Point) Box {
	box := Box{points[0], points[0]}
	for _, p := range points {
		box.Min = Point{min(box.Min.X, p.X), min(box.Min.Y, p.Y)}
		box.Max = Point{max(box.Max.X, p.X), max(box.Max.Y, p.Y)}
	}
	return box
}

// Grow returns the box with a margin added on every side.
func (b Box) Grow(margin float64) Box {
	corner := Point{margin, margin}
	return Box{b.Min.Sub(corner), b.Max.Add(corner)}
}

// Size returns the width and height.
func (b Box) Size() Point { return b.Max.Sub(b.Min) }

// Contains reports whether p is inside or on the edge.
func (b Box) Contains(p Point) bool {
	return p.X >= b.Min.X && p.X <= b.Max.X && p.Y >= b.Min.Y && p.Y <= b.Max.Y
}

// Meets reports whether two boxes have a point in common.
func (b Box) Meets(c Box) bool {
	return b.Max.X >= c.Min.X && b.Max.Y >= c.Min.Y && b.Min.X <= c.Max.X && b.Min.Y <= c.Max.Y
}

// Outline returns the corners, anticlockwise.
func (b Box) Outline() Polygon {
	return Polygon{b.Min, {b.Max.X, b.Min.Y}, b.Max, {b.Min.X, b.Max.Y}}
}

// Clip returns the part of a segment that is within the box, if any part is (Liang-Barsky clipping).
func (b Box) Clip(s Segment) (_ Segment, some bool) {
	first, last := 0.0, 1.0
	within := func(from, to, low, high float64) {
		if from != to {
			enters, leaves := (low-from)/(to-from), (high-from)/(to-from)
			first, last = max(first, min(enters, leaves)), min(last, max(enters, leaves))
		} else if from < low || from > high {
			last = -1
		}
	}

	within(s.From.X, s.To.X, b.Min.X, b.Max.X)
	within(s.From.Y, s.To.Y, b.Min.Y, b.Max.Y)
	return Segment{s.From.Towards(s.To, first), s.From.Towards(s.To, last)}, first <= last
}
