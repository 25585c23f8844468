// Package localise tracks the robot's pose on its map with an extended Kalman
// filter. Besides the pose it learns how the odometry errs, which carries it
// along corridors that offer nothing to measure. With no map it has only odometry and
// earlier scans, and its uncertainty grows. It also watches for a pose that has gone wrong, and
// searches the map for the right one. It knows no goal and no unmapped obstacle.
package localise

import (
	"math"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/raycast"
)

// The parts of the state.
const (
	x = iota
	y
	yaw
	distanceScale // true distance over counted distance
	turnScale     // true turn over counted turn
	veer          // rad/m of turn that is not counted
	states
)

type vector [states]float64

var (
	// firstDoubt is the standard deviation of each state at the start: a robot
	// that is placed by hand, with wheels as they come from the factory.
	firstDoubt = vector{0.05, 0.05, 0.03, 0.03, 0.03, 0.004}

	// doubtPerMetre and doubtPerRadian are what a unit of motion adds.
	doubtPerMetre  = vector{0.015, 0.015, 0.01, 0.001, 0, 0.0002}
	doubtPerRadian = vector{0.005, 0.005, 0.015, 0, 0.001, 0}
)

// Filter is a belief about the robot's pose in the map frame.
type Filter struct {
	solids     *raycast.Scene
	state      vector
	covariance [states]vector

	// wear is how many times the usual variance the wheels have been found to add.
	wear float64

	// strangers holds the range at which each sonar last heard what is not on the map, or 0.
	strangers []float64

	// With no map, the pose is kept by a sketch. That is no surer than the robot was as it drew
	// it, so the uncertainty has a floor, in metres.
	sketch *sketch
	floor  float64

	// Scratch space.
	hits  []raycast.Hit
	beams []beam
}

// New returns a filter that starts from a known pose.
func New(solids *raycast.Scene, start geom.Pose) *Filter {
	f := &Filter{solids: solids, wear: 1, state: vector{start.X, start.Y, start.Yaw, 1, 1, 0}}
	for i, sigma := range firstDoubt {
		f.covariance[i][i] = sigma * sigma
	}
	return f
}

// Near returns a filter that starts from a pose which was pointed at on a map.
func Near(solids *raycast.Scene, guess geom.Pose) *Filter {
	const off, askew = 0.2, 0.12 // m and rad

	f := New(solids, guess)
	f.covariance[x][x], f.covariance[y][y], f.covariance[yaw][yaw] = off*off, off*off, askew*askew
	return f
}

// Slip allows for motion that the odometry may have missed: up to so far along
// the heading, and so much turn.
func (f *Filter) Slip(distance, turn float64) {
	along := geom.Direction(f.state[yaw]).Scale(distance / 2)
	f.covariance[x][x] += along.X * along.X
	f.covariance[y][y] += along.Y * along.Y
	f.covariance[x][y] += along.X * along.Y
	f.covariance[y][x] += along.X * along.Y
	f.covariance[yaw][yaw] += turn * turn / 4
}

// Remap changes to a newer map in the same frame.
func (f *Filter) Remap(solids *raycast.Scene) { f.solids, f.sketch, f.floor = solids, nil, 0 }

// Pose returns the likeliest pose.
func (f *Filter) Pose() geom.Pose {
	return geom.NewPose(f.state[x], f.state[y], geom.Wrap(f.state[yaw]))
}

// Uncertainty returns the standard deviation of the position along its worst
// axis, in metres.
func (f *Filter) Uncertainty() float64 {
	xx, yy, xy := f.covariance[x][x], f.covariance[y][y], f.covariance[x][y]
	return max(f.floor, math.Sqrt((xx+yy+math.Hypot(xx-yy, 2*xy))/2))
}

// YawUncertainty returns the standard deviation of the heading, in radians.
func (f *Filter) YawUncertainty() float64 { return math.Sqrt(f.covariance[yaw][yaw]) }

// Move takes in a move that the odometry counted, in the robot's frame.
func (f *Filter) Move(counted geom.Pose) {
	step := counted.Turn(geom.Direction(f.state[yaw]))
	scale := f.state[distanceScale]

	var jacobian [states]vector
	for i := range states {
		jacobian[i][i] = 1
	}
	jacobian[x][yaw], jacobian[x][distanceScale] = -scale*step.Y, step.X
	jacobian[y][yaw], jacobian[y][distanceScale] = scale*step.X, step.Y
	jacobian[yaw][turnScale], jacobian[yaw][veer] = counted.Yaw, counted.X

	f.state[x] += scale * step.X
	f.state[y] += scale * step.Y
	f.state[yaw] += f.state[turnScale]*counted.Yaw + f.state[veer]*counted.X

	f.covariance = timesTransposed(&jacobian, timesTransposed(&jacobian, f.covariance))
	for i := range states {
		f.covariance[i][i] += f.wear * (doubtPerMetre[i]*doubtPerMetre[i]*step.Length() +
			doubtPerRadian[i]*doubtPerRadian[i]*math.Abs(counted.Yaw))
	}
}

// adapt learns the wear from a scan. If that is right, the square of what the scan did to the
// heading is on average the variance that it took away.
func (f *Filter) adapt(before *Filter) {
	const (
		maxWear  = 25
		quickest = 0.15 // of the way to what one scan says
	)

	turned, prior := geom.Wrap(f.state[yaw]-before.state[yaw]), before.covariance[yaw][yaw]
	surprise := (turned*turned - (prior - f.covariance[yaw][yaw])) / prior
	f.wear = geom.Clamp(f.wear*(1+quickest*min(surprise, 4)), 1, maxWear)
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
	// One reading moves the pose by at most so many metres and radians, however
	// unsure the robot is. A large correction takes many readings that agree.
	maxShift = 0.02
	maxTwist = 0.005
)

// correct takes in one measurement: how much more it was than expected, how
// the expectation changes with the pose, and its noise. The further off a
// reading is, the less it counts.
func (f *Filter) correct(surprise float64, slope vector, sigma, gate float64) {
	var spread vector
	for i := range states {
		spread[i] = f.covariance[i].dot(&slope)
	}

	variance := spread.dot(&slope) + sigma*sigma
	off2 := surprise * surprise / variance
	if !(off2 < gate*gate) {
		return
	}
	variance = max(
		variance+sigma*sigma*off2,
		math.Abs(surprise)*math.Hypot(spread[x], spread[y])/maxShift,
		math.Abs(surprise*spread[yaw])/maxTwist)

	for i := range states {
		f.state[i] += spread[i] * surprise / variance
		for j := range states {
			f.covariance[i][j] -= spread[i] * spread[j] / variance
		}
	}
}
