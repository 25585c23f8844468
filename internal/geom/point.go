// Package geom is plane geometry in metres and radians, with axes as in
// REP 103: x ahead, y to the left, angles anticlockwise. It knows no robot.
package geom

import "math"

// Point is a position or a displacement.
type Point struct{ X, Y float64 }

// Direction returns the unit vector at the given angle.
func Direction(angle float64) Point {
	sin, cos := math.Sincos(angle)
	return Point{cos, sin}
}

// Add returns p + q.
func (p Point) Add(q Point) Point { return Point{p.X + q.X, p.Y + q.Y} }

// Sub returns p - q.
func (p Point) Sub(q Point) Point { return Point{p.X - q.X, p.Y - q.Y} }

// Scale returns p stretched by k.
func (p Point) Scale(k float64) Point { return Point{p.X * k, p.Y * k} }

// Dot returns the scalar product.
func (p Point) Dot(q Point) float64 { return p.X*q.X + p.Y*q.Y }

// Cross returns the 2D cross product, which is positive when q lies to the left of p.
func (p Point) Cross(q Point) float64 { return p.X*q.Y - p.Y*q.X }

// Length returns the distance from the origin.
func (p Point) Length() float64 { return math.Sqrt(p.Dot(p)) }

// Distance returns how far q is from p.
func (p Point) Distance(q Point) float64 { return p.Sub(q).Length() }

// Distance2 returns the square of Distance, which is cheaper to compare.
func (p Point) Distance2(q Point) float64 {
	d := p.Sub(q)
	return d.Dot(d)
}

// Angle returns the bearing of p from the origin.
func (p Point) Angle() float64 { return math.Atan2(p.Y, p.X) }

// Left returns p turned a quarter turn anticlockwise.
func (p Point) Left() Point { return Point{-p.Y, p.X} }

// Unit returns p scaled to length 1. The zero vector stays zero.
func (p Point) Unit() Point {
	if length := p.Length(); length > 0 {
		return p.Scale(1 / length)
	}
	return p
}

// Turn rotates p anticlockwise by an angle, which is given as the unit vector by.
func (p Point) Turn(by Point) Point {
	return Point{p.X*by.X - p.Y*by.Y, p.X*by.Y + p.Y*by.X}
}

// Unturn undoes Turn.
func (p Point) Unturn(by Point) Point { return Point{p.Dot(by), by.Cross(p)} }

// Towards interpolates linearly: it returns the point that lies the given share of the way from p to q.
func (p Point) Towards(q Point, share float64) Point {
	return p.Add(q.Sub(p).Scale(share))
}

// Wrap normalises an angle into [-π, π].
func Wrap(angle float64) float64 {
	return angle - 2*math.Pi*math.Round(angle/(2*math.Pi))
}

// Clamp limits x to [low, high].
func Clamp(x, low, high float64) float64 {
	if x < low {
		return low
	}
	if x > high {
		return high
	}
	return x
}

// Finite reports whether no value is NaN or infinite.
func Finite(values ...float64) bool {
	for _, v := range values {
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return false
		}
	}
	return true
}
