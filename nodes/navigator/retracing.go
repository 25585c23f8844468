package navigator

import (
	"math"
	"time"

	"github.com/milou-robot/milou/behaviour/fuzzy"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator/internal/controller"
	"github.com/milou-robot/milou/nodes/navigator/internal/manoeuvre"
)

// This file is the manoeuvre of going back over the floor that the robot has just driven.

// A robot with no sensor behind waits up to longestRearWait to reverse, while someone may be there. It backs
// away from someone in front only once they have stood face to face for faceToFace.
const longestRearWait, faceToFace = 45 * time.Second, 3 * time.Second

// A robot that someone has pinned steps back by shortestStepBack to longestStepBack metres.
const shortestStepBack, longestStepBack = 1.2, 4.0

// waitsToReverse holds a robot that is about to reverse blind, if someone may be behind it. It reports
// whether it does.
func (v *manoeuvres) waitsToReverse(a surroundings, s *controller.Situation) bool {
	if s.Steer.Linear >= 0 || v.model.Sees(math.Pi) || !a.bystanders.mayBeBehind() ||
		v.waited >= longestRearWait {
		return false
	}
	v.waited += msgs.Cycle
	s.Steer, s.Waiting = robot.Motion{}, true
	return true
}

// reconsider is for a robot that waits to reverse. Whoever hemmed it in may have gone meanwhile.
func (v *manoeuvres) reconsider(a surroundings, g *activeGoal, s *controller.Situation) {
	m := &g.manoeuvring
	m.path.Wait()
	switch {
	case m.berth == nil && s.Clearance.At(s.Pose.Point) >= roomToTurn(a) &&
		!a.bystanders.closeInFront(v.model.Body, s.Pose):
		m.path, s.Waiting = nil, false
		g.progress.EndEscape(true)
	case m.searched && v.waited%manoeuvrePause == 0 && len(s.Descent.Points) > 1:
		m.path = nil
		v.seek(a, m, s)
	}
}

// roomToTurn returns the clearance at which a manoeuvre is no longer needed, in metres.
func roomToTurn(a surroundings) float64 {
	const spare = 0.05 // m
	return a.costmap.Margins.Reach + a.costmap.Margins.Margin + spare
}

// stepBack starts to back away from someone who stands close in front, over the floor just driven, and
// reports whether it does. The robot may be what keeps them there. It backs blind only if it is in the way.
func (v *manoeuvres) stepBack(a surroundings, g *activeGoal, inTheWay bool) bool {
	if !v.model.Reverses() || !inTheWay && !v.model.Sees(math.Pi) ||
		!a.bystanders.closeInFront(v.model.Body, a.pose) {
		return false
	}
	path := v.trail.Retrace(a.pose, leastRetrace/2, func(p geom.Point) bool {
		off := p.Distance(a.pose.Point)
		return off > shortestStepBack && (off > longestStepBack/2 || !a.costmap.InTheWay(p))
	})
	if path != nil {
		g.manoeuvring = manoeuvring{path: path, stepsBack: true}
	}
	return path != nil
}

// leastRetrace is how far the robot backs from someone who stands close, before it turns, in metres.
const leastRetrace = 0.5

// retrace returns the path back over the floor that the robot has just driven, to where it can turn.
func (v *manoeuvres) retrace(a surroundings, from geom.Pose) *manoeuvre.Path {
	// Someone who stands close leaves no room to undo the robot's last turns on the spot.
	need, least := roomToTurn(a), leastRetrace*fuzzy.Crisp(a.bystanders.closeInFront(v.model.Body, from))
	return v.trail.Retrace(from, least/2, func(p geom.Point) bool {
		if p.Distance(from.Point) < least {
			return false
		}
		if _, _, _, covered := a.field.Clearance.Straddle(p); covered {
			return a.field.Clearance.At(p) >= need
		}
		return a.costmap.Clearance.At(p) >= need
	})
}
