package localise

import (
	"math"

	"github.com/milou-robot/milou/internal/geom"
)

// The indices of the filter's state. The pose is on the map, in metres and radians.
const (
	x = iota
	y
	yaw
	distanceScale // true distance over counted distance
	turnScale     // true turn over counted turn
	yawDrift      // rad/m of turn that is not counted
	mountYaw      // rad by which the sensors are turned from their mounts

	// A map is warped: each part of it is a little out of place. The warp changes as the robot drives.
	warpX
	warpY
	warpYaw

	// The furniture in view is out of place by a shift, which changes likewise.
	shiftX
	shiftY

	states
)

type vector [states]float64

// The warp and the shift are Gauss-Markov processes. They are forgotten over these metres of driving.
const warpLength, shiftLength = 8.0, 3.0

var (
	// initialSigma is the standard deviation of each state at the start: a robot that is placed
	// by hand, with wheels as they come from the factory.
	initialSigma = vector{0.05, 0.05, 0.03, 0.03, 0.03, 0.004, 0.015, 0.03, 0.03, 0.005, 0.06, 0.06}

	// The process noise is the standard deviation that a metre of driving, and a radian of turning, add.
	sigmaPerMetre  = vector{0.007, 0.007, 0.006, 0.0003, 0, 0.0001}
	sigmaPerRadian = vector{0.003, 0.003, 0.008, 0, 0.0005, 0}
)

// Filter is an extended Kalman filter (EKF) of one hypothesis about the robot's pose. It also learns how the
// odometry and the sensors' mounts err, which carries it along corridors that offer nothing to measure.
type Filter struct {
	state      vector
	covariance [states]vector

	// noiseScale multiplies the variance of the process noise. It rises for wheels that slip.
	noiseScale float64

	// disorder is the truth that the furniture round the robot has been moved. Its shift is then larger.
	disorder float64

	// ignoresFurniture is set if no more readings agree with furniture than would by chance.
	ignoresFurniture bool

	// mapped is set if there is a map, with its warp and its furniture.
	mapped bool
}

func newFilter(start geom.Pose, mapped bool) Filter {
	const initialNoiseScale = 1.5

	f := Filter{noiseScale: initialNoiseScale, state: vector{start.X, start.Y, start.Yaw, 1, 1}, mapped: mapped}
	for i, sigma := range initialSigma {
		if mapped || i < mountYaw {
			f.covariance[i][i] = sigma * sigma
		}
	}
	return f
}

// moveTo puts the filter at a pose with the given standard deviations. It keeps what it has learned of the
// robot.
func (f *Filter) moveTo(pose geom.Pose, sigma, yawSigma float64) {
	f.state[x], f.state[y], f.state[yaw] = pose.X, pose.Y, pose.Yaw
	for i, s := range [...]float64{x: sigma, y: sigma, yaw: yawSigma} {
		for j := range states {
			f.covariance[i][j], f.covariance[j][i] = 0, 0
		}
		f.covariance[i][i] = s * s
	}
}

// slip adds uncertainty for motion that the odometry may have missed: up to a distance along
// the heading, in metres, and a turn, in radians.
func (f *Filter) slip(distance, turn float64) {
	f.widen(geom.Pose{Point: geom.Direction(f.state[yaw]).Scale(distance / 2)})
	f.widen(geom.Pose{Yaw: turn / 2})
}

// widen adds uncertainty of the pose in one direction. The argument is one standard deviation of it.
func (f *Filter) widen(by geom.Pose) {
	v := [...]float64{x: by.X, y: by.Y, yaw: by.Yaw}
	for i := range v {
		for j := range v {
			f.covariance[i][j] += v[i] * v[j]
		}
	}
}

// Pose returns the likeliest pose.
func (f *Filter) Pose() geom.Pose {
	return geom.NewPose(f.state[x], f.state[y], geom.Wrap(f.state[yaw]))
}

// Mount corrects a sensor's mount by what has been learned of it.
func (f *Filter) Mount(nominal geom.Pose) geom.Pose {
	nominal.Yaw += f.state[mountYaw]
	return nominal
}

// spread returns the covariance of the position.
func (f *Filter) spread() spread {
	return spread{f.covariance[x][x], f.covariance[y][y], f.covariance[x][y]}
}

// Sigma returns the standard deviation of the position along its worst axis, in metres.
func (f *Filter) Sigma() float64 { return math.Sqrt(f.spread().major()) }

// SigmaAlong returns the standard deviation of the position along a unit vector, in metres.
func (f *Filter) SigmaAlong(u geom.Point) float64 { return math.Sqrt(f.spread().along(u)) }

// YawSigma returns the standard deviation of the heading, in radians.
func (f *Filter) YawSigma() float64 { return math.Sqrt(f.covariance[yaw][yaw]) }

// predict is the filter's prediction step. It applies a move that the odometry counted, in the robot's frame.
func (f *Filter) predict(counted geom.Pose) {
	step := counted.Turn(geom.Direction(f.state[yaw] - f.state[warpYaw]))
	scale, length := f.state[distanceScale], step.Length()

	f.state[x] += scale * step.X
	f.state[y] += scale * step.Y
	f.state[yaw] += f.state[turnScale]*counted.Yaw + f.state[yawDrift]*counted.X

	for i, by := range [...]struct{ turning, scaling float64 }{x: {-step.Y, step.X}, y: {step.X, step.Y}} {
		f.couple(i, yaw, scale*by.turning)
		f.couple(i, warpYaw, -scale*by.turning)
		f.couple(i, distanceScale, by.scaling)
	}
	f.couple(yaw, turnScale, counted.Yaw)
	f.couple(yaw, yawDrift, counted.X)

	for i := range mountYaw {
		f.covariance[i][i] += f.noiseScale * (sigmaPerMetre[i]*sigmaPerMetre[i]*length +
			sigmaPerRadian[i]*sigmaPerRadian[i]*math.Abs(counted.Yaw))
	}
	if f.mapped {
		f.driveOverMap(length)
	}
}

// driveOverMap lets the warp and the shift change over some metres. The pose on the map changes with the
// warp.
func (f *Filter) driveOverMap(length float64) {
	kept := math.Exp(-length / warpLength)
	for i := warpX; i <= warpYaw; i++ {
		pose := i - warpX
		f.state[pose] += (kept - 1) * f.state[i]
		f.couple(pose, i, kept-1)
		added := f.fade(i, kept, initialSigma[i])
		f.covariance[pose][pose] += added
		f.covariance[pose][i] += added
		f.covariance[i][pose] += added
	}

	kept = math.Exp(-length * (1 + f.disorder) / shiftLength)
	f.fade(shiftX, kept, initialSigma[shiftX]*(1+f.disorder))
	f.fade(shiftY, kept, initialSigma[shiftY]*(1+f.disorder))
}

// fade keeps a share of a Gauss-Markov state. It returns the variance that it adds in place of the rest.
func (f *Filter) fade(i int, kept, sigma float64) (added float64) {
	added = (1 - kept*kept) * sigma * sigma
	f.state[i] *= kept
	f.couple(i, i, kept-1)
	f.covariance[i][i] += added
	return added
}

// couple changes the covariance as adding a multiple of state j to state i does.
func (f *Filter) couple(i, j int, multiple float64) {
	c := &f.covariance
	for k := range states {
		c[i][k] += multiple * c[j][k]
	}
	for k := range states {
		c[k][i] += multiple * c[k][j]
	}
}

// adaptNoise learns noiseScale from a scan's correction. If the scale is right, the square
// of the change of heading equals, on average, the variance that the scan took away.
func (f *Filter) adaptNoise(priorYaw, priorVariance float64) {
	const (
		maxNoiseScale = 60
		quickest      = 0.15 // the share of the way that the scale moves towards what one scan says
	)

	turned := geom.Wrap(f.state[yaw] - priorYaw)
	excess := (turned*turned - (priorVariance - f.covariance[yaw][yaw])) / priorVariance
	f.noiseScale = geom.Clamp(f.noiseScale*(1+quickest*min(excess, 4)), 1, maxNoiseScale)
}

// project returns the covariance of the state with a measurement, and the variance that the state gives the
// measurement. The Jacobian is how the measurement changes with the state.
func (f *Filter) project(jacobian *vector) (cross vector, variance float64) {
	for j, slope := range jacobian {
		if slope != 0 {
			for i := range states {
				cross[i] += slope * f.covariance[j][i]
			}
		}
	}
	return cross, cross.dot(jacobian)
}

// update is the filter's update step for one scalar measurement. The innovation is the measurement less its
// expected value. Cross comes from project. Variance is what project returns, plus the sensor's noise.
func (f *Filter) update(innovation float64, cross *vector, variance float64) {
	for i := range states {
		gain, row := cross[i]/variance, &f.covariance[i]
		f.state[i] += gain * innovation
		for j := range states {
			row[j] -= gain * cross[j]
		}
	}
}

func (v *vector) dot(w *vector) (sum float64) {
	for i := range v {
		sum += v[i] * w[i]
	}
	return sum
}
