package sim

import (
	"math"
	"slices"
	"time"

	"github.com/milou-robot/milou/hardware"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/raycast"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/scenario"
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

	faults scenario.Sensing

	past  []moment  // the latest first
	late  int       // steps
	askew geom.Pose // the error of each mount

	odometry hardware.Odometry
	counts   delayLine[hardware.Odometry]
	echoes   []hardware.Echo
	lidars   []*lidar
}

func newSensors(model *robot.Model, n noise, start geom.Pose, faults scenario.Sensing) *sensors {
	s := &sensors{model: model, noise: n, odometer: newOdometer(n), faults: faults}
	if !n.off {
		s.late, s.askew.Yaw = lateSteps, math.Copysign(mountError, n.uniform(-1, 1))
	}
	if model.Sonar != nil {
		s.echoes = make([]hardware.Echo, len(model.Sonar.Mounts))
	}

	longestSweep := 0
	for _, spec := range model.Lidars() {
		l := newLidar(spec, s)
		s.lidars, longestSweep = append(s.lidars, l), max(longestSweep, l.sweepSteps)
	}
	s.past = make([]moment, lateSteps+longestSweep+1)
	s.placeAt(start)
	return s
}

// delayLine holds readings back.
type delayLine[T any] struct{ held []delayed[T] }

type delayed[T any] struct {
	reading T
	due     time.Duration
}

func (d *delayLine[T]) put(reading T, due time.Duration) {
	d.held = append(d.held, delayed[T]{reading, due})
}

// deliver sets the latest reading to the last that is due.
func (d *delayLine[T]) deliver(now time.Duration, latest *T) {
	due := 0
	for ; due < len(d.held) && d.held[due].due <= now; due++ {
		*latest = d.held[due].reading
	}
	d.held = slices.Delete(d.held, 0, due)
}

// placeAt makes it as if the robot had stood at a pose for a while.
func (s *sensors) placeAt(pose geom.Pose) {
	for i := range s.past {
		s.past[i] = moment{pose: pose, counted: s.odometer.pose}
	}
}

// follow records the end of a step.
func (s *sensors) follow(pose geom.Pose, velocity robot.Motion) {
	copy(s.past[1:], s.past)
	s.past[0] = moment{pose, s.odometer.pose, velocity}
}

func (s *sensors) Echoes() ([]hardware.Echo, error) { return s.echoes, nil }

// stamp returns the time of the readings that are handed over now.
func (s *sensors) stamp(now time.Duration) time.Duration {
	return max(0, now-time.Duration(s.late)*step)
}

func (s *sensors) count(now time.Duration) {
	then := s.past[s.late]
	s.counts.put(hardware.Odometry{
		Stamp: s.stamp(now) + s.faults.BaseClock, X: then.counted.X, Y: then.counted.Y, Yaw: then.counted.Yaw,
		Velocity: hardware.Velocity(then.velocity),
	}, now+s.faults.Delay)
	s.counts.deliver(now, &s.odometry)
}

// measure reads the sensors that keep to the control cycle.
func (s *sensors) measure(now time.Duration, solids *raycast.Scene) {
	s.count(now)
	for i := range s.echoes {
		s.echoes[i] = hardware.Echo{Stamp: s.stamp(now), Range: s.ping(solids, i)}
	}
	for _, l := range s.lidars {
		if l.Quirks.Period == 0 {
			l.sweep(now, solids)
		}
	}
}

// step does what falls between two cycles: lidars end their turns, and late readings arrive.
func (s *sensors) step(now time.Duration, solids func() *raycast.Scene) {
	s.counts.deliver(now, &s.odometry)
	for _, l := range s.lidars {
		l.turned += step
		if l.Quirks.Period > 0 && l.turned >= l.Quirks.Period {
			l.sweep(now, solids())
		}
		l.scans.deliver(now, &l.scan)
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
