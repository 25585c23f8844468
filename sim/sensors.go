package sim

import (
	"math"
	"time"

	"github.com/milou-robot/milou/hardware"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/raycast"
	"github.com/milou-robot/milou/internal/model/robot"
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

// lidarNoise is the standard deviation of a range, in metres.
const lidarNoise = 0.01

// sensors is the simulated sonar, lidar and odometry. It holds their latest readings.
type sensors struct {
	model    *robot.Model
	noise    noise
	odometer odometer

	odometry hardware.Odometry
	echoes   []hardware.Echo
	scan     hardware.Scan
	hits     []raycast.Hit
}

func newSensors(model *robot.Model, n noise) *sensors {
	s := &sensors{model: model, noise: n, odometer: newOdometer(n)}
	if model.Sonar != nil {
		s.echoes = make([]hardware.Echo, len(model.Sonar.Mounts))
	}
	if model.Lidar != nil {
		s.hits = make([]raycast.Hit, model.Lidar.Rays)
	}
	return s
}

func (s *sensors) Echoes() ([]hardware.Echo, error) { return s.echoes, nil }

func (s *sensors) Scan() (hardware.Scan, error) { return s.scan, nil }

func (s *sensors) count(now time.Duration, v robot.Motion) {
	counted := s.odometer.pose
	s.odometry = hardware.Odometry{
		Stamp: now, X: counted.X, Y: counted.Y, Yaw: counted.Yaw, Velocity: hardware.Velocity(v),
	}
}

func (s *sensors) measure(now time.Duration, solids *raycast.Scene, pose geom.Pose, v robot.Motion) {
	s.count(now, v)
	for i := range s.echoes {
		heard := s.ping(solids, pose.Then(s.model.Sonar.Mounts[i]))
		s.echoes[i] = hardware.Echo{Stamp: now, Range: heard}
	}
	if s.model.Lidar != nil {
		s.scan = s.sweep(solids, pose.Then(s.model.Lidar.Mount))
		s.scan.Stamp = now
	}
}

// ping returns the range to the nearest thing in the cone that sends an echo back.
func (s *sensors) ping(solids *raycast.Scene, sensor geom.Pose) float64 {
	sonar := s.model.Sonar
	cone := raycast.Cone(sensor, sonar.Cone, sonar.MaxRange)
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

func (s *sensors) sweep(solids *raycast.Scene, sensor geom.Pose) hardware.Scan {
	lidar := s.model.Lidar
	scan := hardware.Scan{
		FirstAngle: -lidar.Span / 2, Step: lidar.Step(), Ranges: make([]float32, lidar.Rays),
	}
	solids.Cast(raycast.Fan{
		From: sensor.Point, First: sensor.Yaw + scan.FirstAngle, Step: scan.Step, Range: lidar.MaxRange,
	}, s.hits)

	for i, hit := range s.hits {
		seen := hit.Range + s.noise.normal(lidarNoise)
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
