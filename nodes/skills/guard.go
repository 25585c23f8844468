package skills

import (
	"math"
	"time"

	"github.com/milou-robot/milou/hardware"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/robot"
)

const (
	// reaction is how long a velocity acts before braking can begin, in seconds:
	// a period, the link, and the base's own loop.
	reaction = 0.1

	// guardGap is kept to all that is sensed, in metres. It is less than the
	// navigator keeps, so the guard acts only when that has gone wrong.
	guardGap = 0.015

	// grain is the spacing of sensed points, and of the poses checked, in metres.
	grain = 0.025

	// towards is the cosine of the widest angle that counts as moving towards
	// something whose range is not known.
	towards = 0.5

	// A bump bars its direction until the robot is backOff metres away, or has
	// felt nothing for bumpLife.
	backOff  = 0.1
	bumpLife = 10 * time.Second
)

// guard refuses any velocity from which the robot could not stop short of what
// its sensors report. It goes by each sensor's latest reading and by odometry
// alone, and shares nothing with the navigator.
type guard struct {
	model     *robot.Model
	reach     float64 // of the body
	sight     float64 // beyond which nothing can matter, from a sensor
	odometry  hardware.Odometry
	sightings []sighting // by sonar, and then the lidar's

	blindBehind bool // the only sensor that looks there is switched off
	bumps       [2]bump
	heading     int // of the last motion that was allowed

	refusal   string
	refusedAt time.Duration
	near      []hazard
}

// The directions of travel.
const (
	forwards = iota
	backwards
)

type bump struct {
	cause string // empty if there is none
	at    geom.Point
	felt  time.Duration
}

// hazard is a sensed point in the robot's frame, and the gap to keep to it.
type hazard struct {
	at   geom.Point
	keep float64
}

func newGuard(model *robot.Model) *guard {
	g := &guard{model: model, reach: model.Body.Reach(), sightings: make([]sighting, 1), refusedAt: never}
	g.odometry.Stamp = never
	g.sight = g.stoppingDistance(model.Speed.Linear) + model.Speed.Linear/2 + 2*g.reach
	if model.Sonar != nil {
		g.sightings = make([]sighting, len(model.Sonar.Mounts)+1)
	}
	return g
}

// rely says which of the robot's sensors are on.
func (g *guard) rely(seeing *robot.Model) {
	g.blindBehind = g.model.Sees(math.Pi) && !seeing.Sees(math.Pi)
	lidar := len(g.sightings) - 1
	if seeing.Sonar == nil {
		clear(g.sightings[:lidar])
	}
	if seeing.Lidar == nil {
		clear(g.sightings[lidar:])
	}
}

func (g *guard) stoppingDistance(speed float64) float64 {
	return math.Abs(speed)*reaction + speed*speed/(2*g.model.Acceleration.Linear)
}

func (g *guard) poseAt(stamp time.Duration) geom.Pose {
	o := g.odometry
	lag := geom.Clamp((stamp - o.Stamp).Seconds(), -1, 1)
	return geom.NewPose(o.X, o.Y, o.Yaw).Roll(o.Velocity.Linear*lag, o.Velocity.Angular*lag)
}

// feel takes in the bumpers. A stall counts as a bump in the direction of travel.
func (g *guard) feel(now time.Duration, felt hardware.Contact) {
	here := g.poseAt(now).Point
	if felt.Stalled && !felt.Front && !felt.Rear {
		g.bumps[g.heading] = bump{"a wheel has stalled", here, now}
	}
	if felt.Front {
		g.bumps[forwards] = bump{"the front bumper was hit", here, now}
	}
	if felt.Rear {
		g.bumps[backwards] = bump{"the rear bumper was hit", here, now}
	}
}

// refuses judges a velocity. To stand still is never refused.
func (g *guard) refuses(now time.Duration, velocity robot.Motion) bool {
	if velocity == (robot.Motion{}) {
		return false
	}

	pose, heading := g.poseAt(now), forwards
	if velocity.Linear < 0 {
		heading = backwards
	}
	b := g.bumps[heading]
	bumped := b.cause != "" && !stale(now, b.felt, bumpLife) && pose.Distance(b.at) < backOff

	switch {
	case bumped && (velocity.Linear != 0 || !g.model.Body.Round()):
		g.refusal = b.cause
	case heading == backwards && g.blindBehind:
		g.refusal = "the skill that looks behind is switched off"
	case g.nearsTooClose(velocity):
		g.refusal = "something is too close to measure"
	case !g.stopsShort(pose, velocity):
		g.refusal = "the robot could not stop short of an obstacle"
	default:
		if velocity.Linear != 0 {
			g.heading = heading
		}
		return false
	}
	g.refusedAt = now
	return true
}

// lately says why a velocity was refused within the last second, if one was.
func (g *guard) lately(now time.Duration) string {
	if stale(now, g.refusedAt, time.Second) {
		return ""
	}
	return g.refusal
}

func (g *guard) nearsTooClose(velocity robot.Motion) bool {
	for _, s := range g.sightings {
		for _, sensor := range s.tooClose {
			motion := sensor.Left().Scale(velocity.Angular).Add(geom.Point{X: velocity.Linear})
			if motion.Unit().Dot(sensor.Heading()) > towards {
				return true
			}
		}
	}
	return false
}

// stopsShort follows the robot as it holds a velocity and then brakes. Where it
// is within its gap already, it may do what brings it no nearer. A point inside
// the body is part of the robot.
func (g *guard) stopsShort(pose geom.Pose, velocity robot.Motion) bool {
	const rounding = 1e-6 // m

	body, horizon := g.model.Body, g.stoppingDistance(velocity.Linear)+g.reach+guardGap
	facing := pose.Heading()
	g.near = g.near[:0]
	for _, s := range g.sightings {
		for _, point := range s.points {
			if point.Distance2(pose.Point) > horizon*horizon {
				continue
			}
			at := point.Sub(pose.Point).Unturn(facing)
			if gap := body.Gap(at); gap > 0 {
				g.near = append(g.near, hazard{at, min(gap, guardGap) - rounding})
			}
		}
	}

	var ahead geom.Pose
	for held := reaction; len(g.near) > 0 && velocity != (robot.Motion{}); {
		dt := min(grain/(math.Abs(velocity.Linear)+math.Abs(velocity.Angular)*g.reach), reaction)
		next := velocity
		if held > 0 {
			dt = min(dt, held)
			held -= dt
		} else {
			next = g.model.Approach(velocity, robot.Motion{}, dt)
		}

		ahead = ahead.Roll((velocity.Linear+next.Linear)/2*dt, (velocity.Angular+next.Angular)/2*dt)
		if velocity = next; g.grazes(ahead) {
			return false
		}
	}
	return true
}

func (g *guard) grazes(pose geom.Pose) bool {
	facing, within := pose.Heading(), g.reach+guardGap
	for _, h := range g.near {
		spoke := h.at.Sub(pose.Point)
		if spoke.Dot(spoke) < within*within && g.model.Body.Gap(spoke.Unturn(facing)) < h.keep {
			return true
		}
	}
	return false
}
