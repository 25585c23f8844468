package controller

import (
	"math"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/planning/staticmap"
)

const (
	// controlLatency is how long a control acts before the next can undo it, in seconds: a
	// cycle, and the skills' delay.
	controlLatency = 0.14

	// brakingStep is the furthest that the body moves between checks, in metres.
	brakingStep = 0.03

	// minGap is the gap, in metres, that is kept even where something else is already nearer.
	minGap = 0.02

	// ManoeuvreGap is the gap, in metres, that is kept in a manoeuvre. Its path keeps more wherever it can.
	ManoeuvreGap = 0.01

	// phantomDepth is how far inside the body a point must be to be ignored, in metres. Such a
	// point is a speck of unknown space that the robot was started on.
	phantomDepth = 0.05

	// towards is the cosine of the widest angle that counts as moving towards
	// a reading. Wider than 60° is sliding past it.
	towards = 0.5
)

// brakingCheck finds the admissible controls: those after which the robot could still stop clear
// of everything. It measures from the real footprint to exact points, afresh in every cycle.
type brakingCheck struct {
	model      *robot.Model
	margins    staticmap.Margins
	seesBehind bool
	outline    []geom.Point // points round the body

	manoeuvring bool
	overlap     overlap
	velocity    robot.Motion
	tooClose    []geom.Pose
	hazards     []hazard

	verdicts []verdict
}

// verdict caches the result for all the controls that reach one velocity within the control latency.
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
func (b *brakingCheck) horizon(velocity robot.Motion) float64 {
	fastest := math.Abs(velocity.Linear) + b.model.Acceleration.Linear*controlLatency
	stopping := fastest*controlLatency + fastest*fastest/(2*b.model.Acceleration.Linear)
	return stopping + b.margins.Reach + b.margins.Margin + brakingStep
}

// prepare reads a cycle's situation. A robot that is already within its margin may do
// whatever brings it no nearer.
func (b *brakingCheck) prepare(s *Situation) {
	b.velocity, b.tooClose = s.Velocity, s.TooClose
	b.hazards, b.verdicts = b.hazards[:0], b.verdicts[:0]

	b.manoeuvring, b.overlap = s.Manoeuvring, newOverlap(s, b.outline)

	keep, heading := b.margins.Margin, s.Pose.Heading()
	horizon := b.horizon(s.Velocity)
	for _, p := range s.Obstacles {
		at := p.Sub(s.Pose.Point).Unturn(heading)
		if at.Length() > horizon {
			continue
		}
		if gap := b.model.Body.Gap(at); gap > -phantomDepth {
			b.hazards = append(b.hazards, hazard{at: at, gap: gap})
			keep = min(keep, gap)
		}
	}

	const rounding = 1e-6 // m
	keep = max(keep, minGap)
	if s.Manoeuvring {
		keep = ManoeuvreGap
	}
	for i := range b.hazards {
		b.hazards[i].keep = min(b.hazards[i].gap, keep) - rounding
	}
}

// allows reports whether the robot can obey a control and then still stop clear
// of everything. To stop is always allowed.
func (b *brakingCheck) allows(control robot.Motion) bool {
	if control == (robot.Motion{}) {
		return true
	}
	if control.Linear < 0 && !b.seesBehind && !b.manoeuvring || b.nearsTooClose(control) {
		return false
	}
	if b.overlap.deepens(control) {
		return false
	}
	if len(b.hazards) == 0 {
		return true
	}

	reached := b.model.Approach(b.velocity, control, controlLatency)
	for _, v := range b.verdicts {
		if v.reached == reached {
			return v.clear
		}
	}
	b.verdicts = append(b.verdicts, verdict{reached, b.stopsClear(reached)})
	return b.verdicts[len(b.verdicts)-1].clear
}

func (b *brakingCheck) nearsTooClose(control robot.Motion) bool {
	for _, sensor := range b.tooClose {
		facing := sensor.Heading()
		driven := geom.Point{X: control.Linear}.Unit()
		swung := sensor.Left().Scale(control.Angular).Unit()
		if b.manoeuvring { // it is slow enough to go by where the sensor really moves
			driven, swung = sensor.Left().Scale(control.Angular).Add(geom.Point{X: control.Linear}).Unit(),
				geom.Point{}
		}
		if driven.Dot(facing) > towards || swung.Dot(facing) > towards {
			return true
		}
	}
	return false
}

// stopsClear follows the robot as it changes to a velocity and then brakes. It
// takes the change to be sudden when that goes further.
func (b *brakingCheck) stopsClear(reached robot.Motion) bool {
	var pose geom.Pose
	var unchecked float64 // m that any part of the body can go before it could graze
	motion, committed := reached, controlLatency
	if math.Abs(b.velocity.Linear) > math.Abs(reached.Linear) {
		motion = b.velocity
	}

	for committed > 0 || motion != (robot.Motion{}) {
		fastest := math.Abs(motion.Linear) + math.Abs(motion.Angular)*b.margins.Reach
		dt := min(brakingStep/fastest, controlLatency)

		target := robot.Motion{}
		if committed > 0 {
			target, dt = reached, min(dt, committed)
			committed -= dt
		}

		next := b.model.Approach(motion, target, dt)
		distance, turn := (motion.Linear+next.Linear)/2*dt, (motion.Angular+next.Angular)/2*dt
		pose, motion = pose.Roll(distance, turn), next
		if unchecked -= math.Abs(distance) + math.Abs(turn)*b.margins.Reach; unchecked < 0 {
			if unchecked = b.spare(pose); unchecked < 0 {
				return false
			}
		}
	}
	return true
}

// spare returns the smallest surplus, in metres, of the body's gap at a pose over the gap to keep.
func (b *brakingCheck) spare(pose geom.Pose) float64 {
	heading, least := pose.Heading(), math.Inf(1)
	moved := pose.Length() + math.Abs(pose.Yaw)*b.margins.Reach
	for _, h := range b.hazards {
		spoke, reach := h.at.Sub(pose.Point), b.margins.Reach+h.keep+least
		if h.gap-moved-h.keep < least && spoke.Dot(spoke) < reach*reach {
			if least = min(least, b.model.Body.Gap(spoke.Unturn(heading))-h.keep); least < 0 {
				break
			}
		}
	}
	return least
}
