package localise

import (
	"math"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/raycast"
	"github.com/milou-robot/milou/internal/planning/structure"
)

const (
	// A sensor is relied on to find things within reliableShare of its range.
	reliableShare = 0.7

	// A reading is rejected if it is gate standard deviations too long, or shortGate too short.
	// The short side is stricter, because anything that is not on the map makes a reading short.
	gate, shortGate = 3, 1.5

	// minSquareness leaves out rays that graze a surface (at over 70°).
	minSquareness = 0.35

	// leverArm is the typical range of a reading, in metres. It converts a turn into a distance.
	leverArm = 2.5
)

// A reading agrees with the map to within fitSlack metres and fitShare of its range.
const fitSlack, fitShare = 0.15, 0.02

func tolerance(measured float64) float64 {
	return min(fitSlack+fitShare*measured, structure.Far-structure.Pitch)
}

// agreement counts readings, and how many of them end where the map has something.
type agreement struct{ agree, total float64 }

func (a *agreement) count(agrees bool) {
	a.total++
	if agrees {
		a.agree++
	}
}

// surfaceOf returns what the structure says of the surface that a ray has hit. In the middle of a wall, it
// replaces the normal of a bump with the wall's own: one bump cannot be told from the next.
func surfaceOf(m *structure.Map, from geom.Point, hit *raycast.Hit) structure.Surface {
	const alike, across = 0.94, 0.4 // the cosines of 20° and 66°

	s := m.Nearest(from.Add(hit.Ray.Scale(hit.Range)))
	likeness := math.Abs(hit.Normal.Dot(s.Normal()))
	if s.MidWall && likeness < alike && (likeness > across || hit.Normal == geom.Point{}) {
		hit.Normal = s.Normal()
	}
	return s
}

// blindAxis is the direction in which the position is far less known than across it, as along a corridor. It
// is zero if there is none.
type blindAxis struct {
	geom.Point
	sigma float64 // m
}

func (f *Filter) blindAxis() blindAxis {
	const minSigma, minRatio = 0.02, 2

	s := f.spread()
	major := s.major()
	if major < minSigma*minSigma || major < minRatio*minRatio*s.minor() {
		return blindAxis{}
	}
	return blindAxis{s.worstAxis(), math.Sqrt(major)}
}

// constrain returns the direction in which a surface with a given normal measures the position, and the
// error that goes with it. A surface that runs nearly along the blind axis is taken to say nothing of that
// axis. Otherwise the noise in a rough wall's normals would add up to a false certainty.
func (b blindAxis) constrain(normal geom.Point) (direction geom.Point, sigma float64) {
	const nearlyAlong = 0.26 // the sine of 15°

	slant := normal.Dot(b.Point)
	if b.sigma == 0 || math.Abs(slant) > nearlyAlong {
		return normal, 0
	}
	return normal.Sub(b.Scale(slant)).Unit(), math.Abs(slant) * b.sigma
}

// correct applies one reading that should end on a surface. The innovation is how far the surface lies
// beyond the reading's end in a direction, and lever is from the robot to the surface. Looseness is the
// truth that the surface is furniture.
//
// An innovation of more than gate standard deviations is rejected as an outlier. Within the
// gate, the further off a reading is, the less it counts.
func (f *Filter) correct(innovation float64, direction, lever geom.Point, looseness, sigma, gate float64) {
	// One reading moves the pose by at most maxShift metres and maxTwist radians, however unsure
	// the robot is. A large correction takes many readings that agree.
	const maxShift, maxTwist = 0.02, 0.005

	turning, shifting := lever.Cross(direction), direction.Scale(looseness)
	jacobian := vector{
		x: direction.X, y: direction.Y, yaw: turning, mountYaw: turning, shiftX: shifting.X, shiftY: shifting.Y,
	}
	innovation -= shifting.X*f.state[shiftX] + shifting.Y*f.state[shiftY]

	cross, variance := f.project(&jacobian)
	variance += sigma * sigma
	if mahalanobis2 := innovation * innovation / variance; mahalanobis2 < gate*gate {
		f.update(innovation, &cross, max(
			variance+sigma*sigma*mahalanobis2,
			math.Abs(innovation)*geom.Point{X: cross[x], Y: cross[y]}.Length()/maxShift,
			math.Abs(innovation*cross[yaw])/maxTwist))
	}
}

// placesSurely reports whether a beam's misfit cannot be put down to the pose.
func (f *Filter) placesSurely(b *beam) bool { return f.SigmaAlong(b.ray) < fitSlack/2 && !f.skids() }

// skids reports whether the wheels err far more than they should. The odometry is then no strong evidence.
func (f *Filter) skids() bool {
	const skidding = 3
	return f.noiseScale > skidding
}
