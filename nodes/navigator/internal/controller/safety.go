package controller

import (
	"math"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/nodes/navigator/internal/staticmap"
)

const (
	// commitment is how long a control acts before the next can undo it, in
	// seconds: a cycle, and the skills' delay.
	commitment = 0.14

	// brakingStep is the furthest that the body moves between checks, in metres.
	brakingStep = 0.03

	// minGap is not given up even where something else is nearer, in metres.
	minGap = 0.02

	// phantomDepth is how far inside the body a point cannot be real, in
	// metres. It is a speck of unknown space that the robot was started on.
	phantomDepth = 0.05

	// towards is the cosine of the widest angle that counts as moving towards
	// a reading. Wider than 60° is sliding past it.
	towards = 0.5
)

// safety says which controls the robot could still stop on. It measures from
// the real footprint to exact points, afresh in every cycle.
type safety struct {
	model      *robot.Model
	room       staticmap.Room
	seesBehind bool

	velocity robot.Motion
	tooClose []geom.Pose
	hazards  []hazard

	verdicts []verdict
}

// verdict is on all the controls that give one velocity after the commitment.
type verdict struct {
	reached robot.Motion
	clear   bool
}

// hazard is an obstacle point in the robot's frame, the gap to it, and the gap to keep.
type hazard struct {
	at        geom.Point
	gap, keep float64
}

// horizon returns how far from the centre an obstacle can matter, in metres.
func (y *safety) horizon(velocity robot.Motion) float64 {
	fastest := math.Abs(velocity.Linear) + y.model.Acceleration.Linear*commitment
	stopping := fastest*commitment + fastest*fastest/(2*y.model.Acceleration.Linear)
	return stopping + y.room.Reach + y.room.Margin + brakingStep
}

// prepare takes in a cycle's situation. A robot that is already within its
// margin may do whatever brings it no nearer.
func (y *safety) prepare(s *Situation) {
	y.velocity, y.tooClose = s.Velocity, s.TooClose
	y.hazards, y.verdicts = y.hazards[:0], y.verdicts[:0]

	keep, heading := y.room.Margin, s.Pose.Heading()
	horizon := y.horizon(s.Velocity)
	for _, p := range s.Obstacles {
		at := p.Sub(s.Pose.Point).Unturn(heading)
		if at.Length() > horizon {
			continue
		}
		if gap := y.model.Body.Gap(at); gap > -phantomDepth {
			y.hazards = append(y.hazards, hazard{at: at, gap: gap})
			keep = min(keep, gap)
		}
	}

	const rounding = 1e-6 // m
	for i := range y.hazards {
		y.hazards[i].keep = min(y.hazards[i].gap, max(keep, minGap)) - rounding
	}
}

// allows reports whether the robot can obey a control and then still stop clear
// of everything. To stop is always allowed.
func (y *safety) allows(control robot.Motion) bool {
	if control == (robot.Motion{}) {
		return true
	}
	if control.Linear < 0 && !y.seesBehind || y.nearsTooClose(control) {
		return false
	}
	if len(y.hazards) == 0 {
		return true
	}

	reached := y.model.Approach(y.velocity, control, commitment)
	for _, v := range y.verdicts {
		if v.reached == reached {
			return v.clear
		}
	}
	y.verdicts = append(y.verdicts, verdict{reached, y.stopsClear(reached)})
	return y.verdicts[len(y.verdicts)-1].clear
}

func (y *safety) nearsTooClose(control robot.Motion) bool {
	for _, sensor := range y.tooClose {
		facing := sensor.Heading()
		driven := geom.Point{X: control.Linear}.Unit()
		swung := sensor.Left().Scale(control.Angular).Unit()
		if driven.Dot(facing) > towards || swung.Dot(facing) > towards {
			return true
		}
	}
	return false
}

// stopsClear follows the robot as it changes to a velocity and then brakes. It
// takes the change to be sudden when that goes further.
func (y *safety) stopsClear(reached robot.Motion) bool {
	var pose geom.Pose
	var unchecked float64 // m that any part of the body can go before it could graze
	motion, committed := reached, commitment
	if math.Abs(y.velocity.Linear) > math.Abs(reached.Linear) {
		motion = y.velocity
	}

	for committed > 0 || motion != (robot.Motion{}) {
		fastest := math.Abs(motion.Linear) + math.Abs(motion.Angular)*y.room.Reach
		dt := min(brakingStep/fastest, commitment)

		target := robot.Motion{}
		if committed > 0 {
			target, dt = reached, min(dt, committed)
			committed -= dt
		}

		next := y.model.Approach(motion, target, dt)
		distance, turn := (motion.Linear+next.Linear)/2*dt, (motion.Angular+next.Angular)/2*dt
		pose, motion = pose.Roll(distance, turn), next
		if unchecked -= math.Abs(distance) + math.Abs(turn)*y.room.Reach; unchecked < 0 {
			if unchecked = y.spare(pose); unchecked < 0 {
				return false
			}
		}
	}
	return true
}

// spare returns the least by which the body at a pose keeps more than its gap, in metres.
func (y *safety) spare(pose geom.Pose) float64 {
	heading, least := pose.Heading(), math.Inf(1)
	moved := pose.Length() + math.Abs(pose.Yaw)*y.room.Reach
	for _, h := range y.hazards {
		spoke, reach := h.at.Sub(pose.Point), y.room.Reach+h.keep+least
		if h.gap-moved-h.keep < least && spoke.Dot(spoke) < reach*reach {
			if least = min(least, y.model.Body.Gap(spoke.Unturn(heading))-h.keep); least < 0 {
				break
			}
		}
	}
	return least
}
