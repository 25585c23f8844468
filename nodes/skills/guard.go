package skills

import (
	"math"
	"time"

	"github.com/milou-robot/milou/hardware"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/rosmsg/intake"
)

const (
	// A velocity acts for holdTime before the next can undo it. With the drive's delay, which is measured,
	// at least minReactionTime is allowed before braking begins. Both are in seconds.
	holdTime, minReactionTime = 0.04, 0.1

	// maxReactionTime is the longest that is allowed for, in seconds.
	maxReactionTime = 0.5

	// guardGap is the clearance that the guard keeps to all that is sensed, in metres. It is less
	// than the navigator keeps, so the guard acts only when the navigator has gone wrong.
	guardGap = 0.015

	// resolution is the spacing of sensed points, and of the poses checked, in metres.
	resolution = 0.025

	// minApproachCosine is the cosine of the widest angle that counts as moving towards
	// something whose range is not known.
	minApproachCosine = 0.5

	// A bump bars its direction until the robot is backOff metres away, or has had no contact for
	// bumpLife.
	backOff  = 0.1
	bumpLife = 10 * time.Second
)

// guard is the wheel guard, a collision monitor. It refuses any velocity from which the robot
// could not stop short of what its sensors report. It goes by each sensor's latest reading and by
// odometry alone, and shares nothing with the navigator.
type guard struct {
	model            *robot.Model
	reach            float64 // how far the body reaches from the robot's centre, in metres
	maxRelevantRange float64 // the range from a sensor beyond which nothing can matter, in metres
	odometry         hardware.Odometry
	response         *robot.Response
	observations     []observation // one for each sonar, and then one for each lidar

	blindBehind bool    // the only sensor that looks behind is switched off
	overCliff   bool    // a cliff sensor finds no floor
	bumps       [2]bump // by direction of travel
	direction   int     // the direction of travel of the last motion that was allowed

	refusal   string // why a velocity was last refused
	refusedAt time.Duration
	near      []nearPoint // scratch space for stopsShort
}

// The directions of travel.
const (
	forwards = iota
	backwards
)

// bump is a bumper's contact, or a wheel's stall.
type bump struct {
	cause string     // empty if there is none
	at    geom.Point // where the robot was, in the odometry frame
	when  time.Duration
}

// nearPoint is a sensed point in the robot's frame, and the gap to keep to it.
type nearPoint struct {
	at   geom.Point
	keep float64
}

func newGuard(model *robot.Model, now time.Duration) *guard {
	g := &guard{model: model, reach: model.Body.Reach(), refusedAt: never}
	g.response = robot.NewResponse(model, now)
	g.observations = make([]observation, model.Sonars()+len(model.Lidars()))
	g.odometry.Stamp = never
	g.maxRelevantRange = g.stoppingDistance(model.Speed.Linear, maxReactionTime) +
		model.Speed.Linear*intake.MaxLife.Seconds() + 2*g.reach
	return g
}

// setSensors tells the guard which sensors are on: active is the robot with only those sensors.
func (g *guard) setSensors(active *robot.Model) {
	g.blindBehind = g.model.Sees(math.Pi) && !active.Sees(math.Pi)
	lidar := g.model.Sonars()
	if active.Sonar == nil {
		clear(g.observations[:lidar])
	}
	if active.Lidar == nil {
		clear(g.observations[lidar:])
	}
}

func (g *guard) stoppingDistance(speed, reactionTime float64) float64 {
	return math.Abs(speed)*reactionTime + speed*speed/(2*g.model.Acceleration.Linear)
}

// poseAt extrapolates the latest odometry to a time, by one second at most.
func (g *guard) poseAt(stamp time.Duration) geom.Pose {
	o := g.odometry
	lag := geom.Clamp((stamp - o.Stamp).Seconds(), -1, 1)
	return geom.NewPose(o.X, o.Y, o.Yaw).Roll(o.Velocity.Linear*lag, o.Velocity.Angular*lag)
}

// addContact takes in the bumpers. A stall counts as a bump in the direction of travel.
func (g *guard) addContact(now time.Duration, contact hardware.Contact) {
	here := g.poseAt(now).Point
	if contact.Stalled && !contact.Front && !contact.Rear {
		g.bumps[g.direction] = bump{"a wheel has stalled", here, now}
	}
	if contact.Front {
		g.bumps[forwards] = bump{"the front bumper was hit", here, now}
	}
	g.overCliff = contact.Cliff
	if contact.Rear {
		g.bumps[backwards] = bump{"the rear bumper was hit", here, now}
	}
}

// refuses reports whether a velocity is unsafe, and records why. To stand still is never refused.
func (g *guard) refuses(now time.Duration, velocity robot.Motion) bool {
	if velocity == (robot.Motion{}) {
		return false
	}

	pose := g.poseAt(now)
	direction := forwards
	if velocity.Linear < 0 {
		direction = backwards
	}
	b := g.bumps[direction]
	bumped := b.cause != "" && !stale(now, b.when, bumpLife) && pose.Distance(b.at) < backOff

	switch {
	case direction == forwards && velocity.Linear > 0 && g.overCliff:
		g.refusal = "there is no floor ahead"
	case bumped && (velocity.Linear != 0 || !g.model.Body.Round()):
		g.refusal = b.cause
	case direction == backwards && g.blindBehind:
		g.refusal = "the skill that looks behind is switched off"
	case g.approachesUnmeasurable(velocity):
		g.refusal = "something is too close to measure"
	case !g.stopsShort(now, pose, velocity):
		g.refusal = "the robot could not stop short of an obstacle"
	default:
		if velocity.Linear != 0 {
			g.direction = direction
		}
		return false
	}
	g.refusedAt = now
	return true
}

// recentRefusal says why a velocity was refused within the last second, if one was.
func (g *guard) recentRefusal(now time.Duration) string {
	if stale(now, g.refusedAt, time.Second) {
		return ""
	}
	return g.refusal
}

// approachesUnmeasurable reports whether a velocity moves any sensor towards something that is too
// close for it to measure.
func (g *guard) approachesUnmeasurable(velocity robot.Motion) bool {
	for _, s := range g.observations {
		for _, sensor := range s.tooClose {
			motion := sensor.Left().Scale(velocity.Angular).Add(geom.Point{X: velocity.Linear})
			if motion.Unit().Dot(sensor.Heading()) > minApproachCosine {
				return true
			}
		}
	}
	return false
}

// stopsShort simulates the robot as it obeys the commands on their way, holds a velocity and then brakes. It
// reports whether it keeps its gap to every sensed point. Where it is within the gap already, it
// may do what brings it no nearer. A point inside the body is part of the robot.
func (g *guard) stopsShort(now time.Duration, pose geom.Pose, velocity robot.Motion) bool {
	const rounding = 1e-6 // m

	body, o := g.model.Body, g.odometry
	hold := max(holdTime, minReactionTime-g.response.Delay())
	move, _ := g.response.Ahead(now, o.Stamp, robot.Motion(o.Velocity))
	ahead := pose.MoveTo(geom.NewPose(o.X, o.Y, o.Yaw).Then(move))
	horizon := ahead.Length() + g.stoppingDistance(velocity.Linear, hold) + g.reach + guardGap
	facing := pose.Heading()
	g.near = g.near[:0]
	for _, s := range g.observations {
		for _, point := range s.points {
			if point.Distance2(pose.Point) > horizon*horizon {
				continue
			}
			at := point.Sub(pose.Point).Unturn(facing)
			if gap := body.Gap(at); gap > 0 {
				g.near = append(g.near, nearPoint{at, min(gap, guardGap) - rounding})
			}
		}
	}

	for held := hold; len(g.near) > 0 && velocity != (robot.Motion{}); {
		dt := min(resolution/(math.Abs(velocity.Linear)+math.Abs(velocity.Angular)*g.reach), minReactionTime)
		next := velocity
		if held > 0 {
			dt = min(dt, held)
			held -= dt
		} else {
			next = g.model.Approach(velocity, robot.Motion{}, dt)
		}

		ahead = ahead.Roll((velocity.Linear+next.Linear)/2*dt, (velocity.Angular+next.Angular)/2*dt)
		velocity = next
		if g.breachesGap(ahead) {
			return false
		}
	}
	return true
}

// breachesGap reports whether the body, at a pose, is closer to any near point than it may be.
func (g *guard) breachesGap(pose geom.Pose) bool {
	facing := pose.Heading()
	within := g.reach + guardGap
	for _, h := range g.near {
		offset := h.at.Sub(pose.Point)
		if offset.Dot(offset) < within*within && g.model.Body.Gap(offset.Unturn(facing)) < h.keep {
			return true
		}
	}
	return false
}
