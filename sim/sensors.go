package sim

import (
	"math"
	"time"

	"github.com/milou-robot/milou/hardware"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/raycast"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/msgs"
)

// The faults of sonar.
const (
	sonarNoise      = 0.01 // m, the standard deviation at zero range
	sonarNoiseShare = 0.01 // what each metre of range adds to the standard deviation

	// A smooth surface reflects the pulse away (specular reflection) when the angle of incidence is above
	// a critical angle. That angle is drawn for each pulse from this range, in radians.
	minCriticalAngle, maxCriticalAngle = 25 * math.Pi / 180, 60 * math.Pi / 180

	dropoutChance   = 0.01 // the chance of hearing nothing, whatever is there
	falseEchoChance = 0.01 // the chance of hearing another sonar's pulse first (crosstalk)
)

// The faults of lidar.
const (
	lidarNoise    = 0.01 // m, the standard deviation of a range
	lostRayChance = 0.02 // the chance that a ray sees nothing, whatever is there

	// turnSteps is the steps that a lidar's beam takes to go once round.
	turnSteps = int(msgs.Cycle / step)
)

const (
	// lateSteps is the age of a reading when it is handed over, in steps.
	lateSteps = 2

	// mountError is how far the sensors are turned from what the robot file says, to either side, in radians.
	mountError = math.Pi / 180
)

// moment is the state of a robot at the end of one step.
type moment struct {
	pose, counted geom.Pose // the true pose, and the pose by odometry
	velocity      robot.Motion
}

// sensors is the simulated sonar, lidar and odometry. It holds their latest readings.
type sensors struct {
	model    *robot.Model
	noise    noise
	odometer odometer

	past       [lateSteps + turnSteps + 1]moment // the latest first
	late       int                               // steps
	sweepSteps int                               // the steps that a scan takes
	askew      geom.Pose                         // the error of each mount

	odometry hardware.Odometry
	echoes   []hardware.Echo
	scan     hardware.Scan
	hits     []raycast.Hit
}

func newSensors(model *robot.Model, n noise, start geom.Pose) *sensors {
	s := &sensors{model: model, noise: n, odometer: newOdometer(n)}
	s.placeAt(start)
	if !n.off {
		s.late, s.askew.Yaw = lateSteps, math.Copysign(mountError, n.uniform(-1, 1))
	}
	if model.Sonar != nil {
		s.echoes = make([]hardware.Echo, len(model.Sonar.Mounts))
	}
	if model.Lidar != nil {
		s.hits = make([]raycast.Hit, model.Lidar.Rays)
	}
	if model.Lidar != nil && !n.off {
		s.sweepSteps = int(math.Round(float64(turnSteps) * model.Lidar.Span / (2 * math.Pi)))
	}
	return s
}

// placeAt makes it as if the robot had stood at a pose for a while.
func (s *sensors) placeAt(pose geom.Pose) {
	for i := range s.past {
		s.past[i] = moment{pose: pose, counted: s.odometer.pose}
	}
}

// follow records the end of a step.
func (s *sensors) follow(pose geom.Pose, velocity robot.Motion) {
	copy(s.past[1:], s.past[:])
	s.past[0] = moment{pose, s.odometer.pose, velocity}
}

func (s *sensors) Echoes() ([]hardware.Echo, error) { return s.echoes, nil }

func (s *sensors) Scan() (hardware.Scan, error) { return s.scan, nil }

// stamp returns the time of the readings that are handed over now.
func (s *sensors) stamp(now time.Duration) time.Duration {
	return max(0, now-time.Duration(s.late)*step)
}

func (s *sensors) count(now time.Duration) {
	then := s.past[s.late]
	s.odometry = hardware.Odometry{
		Stamp: s.stamp(now), X: then.counted.X, Y: then.counted.Y, Yaw: then.counted.Yaw,
		Velocity: hardware.Velocity(then.velocity),
	}
}

func (s *sensors) measure(now time.Duration, solids *raycast.Scene) {
	s.count(now)
	for i := range s.echoes {
		s.echoes[i] = hardware.Echo{Stamp: s.stamp(now), Range: s.ping(solids, i)}
	}
	if s.model.Lidar != nil {
		s.scan = s.sweep(solids)
		s.scan.Stamp = s.stamp(now)
		s.scan.Sweep = min(time.Duration(s.sweepSteps)*step, s.scan.Stamp)
	}
}

// sensorAgo returns the true pose of a sensor, some steps before the readings that are handed over now.
func (s *sensors) sensorAgo(steps int, mount geom.Pose) geom.Pose {
	return s.past[s.late+steps].pose.Then(mount).Then(s.askew)
}

// ping returns the range to the nearest thing in a sonar's cone that sends an echo back.
func (s *sensors) ping(solids *raycast.Scene, index int) float64 {
	sonar := s.model.Sonar
	cone := raycast.Cone(s.sensorAgo(0, sonar.Mounts[index]), sonar.Cone, sonar.MaxRange)
	if !s.noise.off {
		cone.Audible = math.Cos(s.noise.uniform(minCriticalAngle, maxCriticalAngle))
	}
	var hits [raycast.ConeRays]raycast.Hit
	solids.Cast(cone, hits[:])

	heard := math.Inf(1)
	for _, hit := range hits {
		if hit.Range < heard && hit.Squareness() >= cone.Audible {
			heard = hit.Range
		}
	}

	switch {
	case s.noise.chance(dropoutChance):
		heard = math.Inf(1)
	case s.noise.chance(falseEchoChance):
		heard = min(heard, s.noise.uniform(0, sonar.MaxRange))
	case geom.Finite(heard):
		heard += s.noise.normal(sonarNoise + sonarNoiseShare*heard)
	}
	return withinRange(heard, sonar.MinRange, sonar.MaxRange)
}

// sweep makes a scan. The robot moves while the beam turns, so each step has a sector of its own.
func (s *sensors) sweep(solids *raycast.Scene) hardware.Scan {
	lidar := s.model.Lidar
	scan := hardware.Scan{
		FirstAngle: -lidar.Span / 2, Step: lidar.Step(), Ranges: make([]float32, lidar.Rays),
	}

	sectors := max(s.sweepSteps, 1)
	for sector := range sectors {
		first, end := sector*lidar.Rays/sectors, (sector+1)*lidar.Rays/sectors
		from := s.sensorAgo(s.sweepSteps-sector, lidar.Mount)
		to := s.sensorAgo(max(s.sweepSteps-sector-1, 0), lidar.Mount)
		if first < end {
			solids.Cast(raycast.Fan{
				From:  from.Towards(to.Point, 0.5),
				First: from.Yaw + scan.FirstAngle + float64(first)*scan.Step,
				Step:  max(scan.Step+geom.Wrap(to.Yaw-from.Yaw)/float64(end-first), scan.Step/2),
				Range: lidar.MaxRange,
			}, s.hits[first:end])
		}
	}

	for i, hit := range s.hits {
		seen := hit.Range + s.noise.normal(lidarNoise)
		if s.noise.chance(lostRayChance) {
			seen = math.Inf(1)
		}
		scan.Ranges[i] = float32(withinRange(seen, lidar.MinRange, lidar.MaxRange))
	}
	return scan
}

// withinRange codes a reading that is out of range as REP 117 asks.
func withinRange(reading, minRange, maxRange float64) float64 {
	switch {
	case reading < minRange:
		return math.Inf(-1)
	case reading > maxRange:
		return math.Inf(1)
	default:
		return reading
	}
}
