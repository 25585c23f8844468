// Package localise estimates the robot's pose on its map. It knows no goal and no unmapped obstacle.
//
// Filter is an extended Kalman filter that tracks the pose. It also learns how the odometry
// errs, which carries it along corridors that offer nothing to measure. With no map it has
// only odometry and earlier scans, and its uncertainty grows.
//
// KidnapDetector notices that the readings have ceased to fit the pose, and Search then looks
// for the right pose on the whole map. The navigator's lost.go ties the three together.
package localise

import (
	"math"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/raycast"
)

// The indices of the filter's state. The pose is in metres and radians.
const (
	x = iota
	y
	yaw
	distanceScale // true distance over counted distance
	turnScale     // true turn over counted turn
	yawDrift      // rad/m of turn that is not counted
	states
)

type vector [states]float64

var (
	// initialSigma is the standard deviation of each state at the start: a robot that is placed
	// by hand, with wheels as they come from the factory.
	initialSigma = vector{0.05, 0.05, 0.03, 0.03, 0.03, 0.004}

	// The process noise is the standard deviation that a metre of driving, and a radian of turning, add.
	sigmaPerMetre  = vector{0.015, 0.015, 0.01, 0.001, 0, 0.0002}
	sigmaPerRadian = vector{0.005, 0.005, 0.015, 0, 0.001, 0}
)

// Filter is an extended Kalman filter (EKF) of the robot's pose in the map frame.
type Filter struct {
	solids     *raycast.Scene
	state      vector
	covariance [states]vector

	// noiseScale multiplies the variance of the process noise. It rises for wheels that slip.
	noiseScale float64

	// outliers holds the range at which each sonar last heard something unmapped, in metres, or 0.
	outliers []float64

	// With no map, scans are matched with a local map. That is no more accurate than the poses
	// it was built from, so the uncertainty cannot fall below minUncertainty metres.
	localMap       *localMap
	minUncertainty float64

	// Scratch space.
	hits  []raycast.Hit
	beams []beam
}

// New returns a filter that starts from a known pose.
func New(solids *raycast.Scene, start geom.Pose) *Filter {
	f := &Filter{solids: solids, noiseScale: 1, state: vector{start.X, start.Y, start.Yaw, 1, 1, 0}}
	for i, sigma := range initialSigma {
		f.covariance[i][i] = sigma * sigma
	}
	return f
}

// NewRough returns a filter that starts from a rough guess, such as a pose clicked on a map.
func NewRough(solids *raycast.Scene, guess geom.Pose) *Filter {
	const off, askew = 0.2, 0.12 // m and rad

	f := New(solids, guess)
	f.covariance[x][x], f.covariance[y][y], f.covariance[yaw][yaw] = off*off, off*off, askew*askew
	return f
}

// Slip adds uncertainty for motion that the odometry may have missed: up to a distance along
// the heading, in metres, and a turn, in radians.
func (f *Filter) Slip(distance, turn float64) {
	along := geom.Direction(f.state[yaw]).Scale(distance / 2)
	f.covariance[x][x] += along.X * along.X
	f.covariance[y][y] += along.Y * along.Y
	f.covariance[x][y] += along.X * along.Y
	f.covariance[y][x] += along.X * along.Y
	f.covariance[yaw][yaw] += turn * turn / 4
}

// SetMap changes to a newer map in the same frame.
func (f *Filter) SetMap(solids *raycast.Scene) {
	f.solids = solids
	f.localMap, f.minUncertainty = nil, 0
}

// Pose returns the likeliest pose.
func (f *Filter) Pose() geom.Pose {
	return geom.NewPose(f.state[x], f.state[y], geom.Wrap(f.state[yaw]))
}

// Uncertainty returns the standard deviation of the position along its worst
// axis, in metres.
func (f *Filter) Uncertainty() float64 {
	xx, yy, xy := f.covariance[x][x], f.covariance[y][y], f.covariance[x][y]
	return max(f.minUncertainty, math.Sqrt((xx+yy+math.Hypot(xx-yy, 2*xy))/2))
}

// YawUncertainty returns the standard deviation of the heading, in radians.
func (f *Filter) YawUncertainty() float64 { return math.Sqrt(f.covariance[yaw][yaw]) }

// Predict is the filter's prediction step. It applies a move that the odometry counted, in
// the robot's frame.
func (f *Filter) Predict(counted geom.Pose) {
	step := counted.Turn(geom.Direction(f.state[yaw]))
	scale := f.state[distanceScale]

	var jacobian [states]vector
	for i := range states {
		jacobian[i][i] = 1
	}
	jacobian[x][yaw], jacobian[x][distanceScale] = -scale*step.Y, step.X
	jacobian[y][yaw], jacobian[y][distanceScale] = scale*step.X, step.Y
	jacobian[yaw][turnScale], jacobian[yaw][yawDrift] = counted.Yaw, counted.X

	f.state[x] += scale * step.X
	f.state[y] += scale * step.Y
	f.state[yaw] += f.state[turnScale]*counted.Yaw + f.state[yawDrift]*counted.X

	f.covariance = timesTransposed(&jacobian, timesTransposed(&jacobian, f.covariance))
	for i := range states {
		f.covariance[i][i] += f.noiseScale * (sigmaPerMetre[i]*sigmaPerMetre[i]*step.Length() +
			sigmaPerRadian[i]*sigmaPerRadian[i]*math.Abs(counted.Yaw))
	}
}

// adaptNoise learns noiseScale from a scan's correction. If the scale is right, the square
// of the change of heading equals, on average, the variance that the scan took away.
func (f *Filter) adaptNoise(before *Filter) {
	const (
		maxNoiseScale = 25
		quickest      = 0.15 // the share of the way that the scale moves towards what one scan says
	)

	turned, prior := geom.Wrap(f.state[yaw]-before.state[yaw]), before.covariance[yaw][yaw]
	excess := (turned*turned - (prior - f.covariance[yaw][yaw])) / prior
	f.noiseScale = geom.Clamp(f.noiseScale*(1+quickest*min(excess, 4)), 1, maxNoiseScale)
}

// timesTransposed returns a times the transpose of b.
func timesTransposed(a *[states]vector, b [states]vector) (product [states]vector) {
	for i := range states {
		for j := range states {
			product[i][j] = a[i].dot(&b[j])
		}
	}
	return product
}

func (v *vector) dot(w *vector) (sum float64) {
	for i := range v {
		sum += v[i] * w[i]
	}
	return sum
}

const (
	// One reading moves the pose by at most maxShift metres and maxTwist radians, however unsure
	// the robot is. A large correction takes many readings that agree.
	maxShift = 0.02
	maxTwist = 0.005
)

// correct is the filter's update step, for one scalar measurement. The innovation is the
// measurement less its expected value, the Jacobian is how that value changes with the
// state, and sigma is the measurement's noise.
//
// An innovation of more than gate standard deviations is rejected as an outlier. Within the
// gate, the further off a reading is, the less it counts.
func (f *Filter) correct(innovation float64, jacobian vector, sigma, gate float64) {
	var cross vector // the covariance of the state with the measurement
	for i := range states {
		cross[i] = f.covariance[i].dot(&jacobian)
	}

	variance := cross.dot(&jacobian) + sigma*sigma
	mahalanobis2 := innovation * innovation / variance
	if !(mahalanobis2 < gate*gate) {
		return
	}
	variance = max(
		variance+sigma*sigma*mahalanobis2,
		math.Abs(innovation)*math.Hypot(cross[x], cross[y])/maxShift,
		math.Abs(innovation*cross[yaw])/maxTwist)

	for i := range states {
		f.state[i] += cross[i] * innovation / variance
		for j := range states {
			f.covariance[i][j] -= cross[i] * cross[j] / variance
		}
	}
}
