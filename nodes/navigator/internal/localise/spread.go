package localise

import (
	"math"

	"github.com/milou-robot/milou/internal/geom"
)

// spread is the second moments of a vector in the plane, such as the covariance of a position.
type spread struct{ xx, yy, xy float64 }

func (s *spread) add(v geom.Point, weight float64) {
	s.xx, s.yy, s.xy = s.xx+weight*v.X*v.X, s.yy+weight*v.Y*v.Y, s.xy+weight*v.X*v.Y
}

// plus returns the spread with a variance added in every direction.
func (s spread) plus(variance float64) spread { return spread{s.xx + variance, s.yy + variance, s.xy} }

// along returns the moment along a unit vector.
func (s spread) along(u geom.Point) float64 { return max(0, u.X*u.X*s.xx+2*u.X*u.Y*s.xy+u.Y*u.Y*s.yy) }

// major returns the moment along the worst axis.
func (s spread) major() float64 {
	return max(0, s.xx+s.yy+math.Sqrt((s.xx-s.yy)*(s.xx-s.yy)+4*s.xy*s.xy)) / 2
}

// minor returns the moment along the best axis.
func (s spread) minor() float64 { return s.xx + s.yy - s.major() }

// worstAxis returns the unit vector along which the moment is greatest, with either sign.
func (s spread) worstAxis() geom.Point {
	switch major := s.major(); {
	case s.xy == 0 && s.xx >= s.yy:
		return geom.Point{X: 1}
	case s.xx >= s.yy:
		return geom.Point{X: major - s.yy, Y: s.xy}.Unit()
	default:
		return geom.Point{X: s.xy, Y: major - s.xx}.Unit()
	}
}

func square(value float64) float64 { return value * value }
