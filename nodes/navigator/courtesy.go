package navigator

import (
	"cmp"
	"math"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/planning/planner"
	"github.com/milou-robot/milou/nodes/navigator/internal/bplan"
	"github.com/milou-robot/milou/nodes/navigator/internal/controller"
)

// This file is how the robot shares the floor with people, and with robots that it cannot hear. It keeps to
// one side of a corridor, lets people through a doorway first, and slows for blind corners.
const (
	// The robot keeps to its side for laneMemory after it has seen someone.
	laneMemory = 15 * time.Second

	// While a silent robot may be near, the robot takes a blind corner at creepingSpeed m/s, until it is
	// crossingLength metres past. A silent robot near by is taken to come on as fast.
	creepingSpeed, crossingLength = 0.2, 1.6
)

// courtesy is the state of sharing one route with people. The lists are nil until they are needed.
type courtesy struct {
	lane     []geom.Segment
	hasLane  bool
	doorways doorways
	nearby   []geom.Point // scratch space
}

// limit lowers the speed that a situation allows.
func limit(s *controller.Situation, speed float64) {
	const standing = 1e-3 // m/s; a limit of 0 would be none
	s.Limit = min(cmp.Or(s.Limit, math.Inf(1)), max(speed, standing))
}

// slowBy lowers the limit so that the robot is down to a speed in some metres.
func slowBy(s *controller.Situation, model *robot.Model, speed, metres float64) {
	limit(s, math.Sqrt(speed*speed+model.Acceleration.Linear*max(0, metres)))
}

// laneOn returns the lines that the robot is to keep to on a route. With no side named in the site,
// it keeps to the right, and only while people are about.
func (c *courtesy) laneOn(a surroundings, route *planner.Route) []geom.Segment {
	side, people := a.costmap.Site.KeepTo, a.perception.SawPeopleWithin(laneMemory)
	if side == site.NoSide && !people {
		return nil
	}
	hand := float64(cmp.Or(side, site.Right))
	if !c.hasLane {
		c.lane, c.hasLane = bplan.Lane(a.costmap, route, hand), true
	}
	if door := c.doorways.busy; door != nil {
		return []geom.Segment{door.Approach(a.costmap, hand, a.costmap.Margins.Reach+doorwayRoom)}
	}
	return c.lane
}

// apply slows or holds the robot for whoever may be about. The situation must have its people.
func (c *courtesy) apply(a surroundings, g *activeGoal, s *controller.Situation) {
	silent := a.team.silentPeerNear(s.Pose.Point)
	slowForCorners(a, g.route, s, silent)
	if silent {
		c.mindUnmapped(a, s)
	}
	busy := c.doorways.busy
	c.doorways.giveWay(a, g, s)
	g.laneChanged = g.laneChanged || busy != c.doorways.busy
}

func slowForCorners(a surroundings, route *planner.Route, s *controller.Situation, silentPeer bool) {
	speed, past := a.costmap.Margins.CornerSpeed, 0.0
	if silentPeer {
		speed, past = creepingSpeed, crossingLength
	}
	if speed >= a.costmap.Model.Speed.Linear {
		return
	}
	for _, corner := range route.BlindCorners() {
		if ahead := s.ToGo - route.Points[corner].Distance; ahead > -past {
			slowBy(s, a.costmap.Model, speed, ahead-planner.CornerApproach)
		}
	}
}

// mindUnmapped slows the robot for the unmapped things ahead, since any of them may be a robot that sets off.
func (c *courtesy) mindUnmapped(a surroundings, s *controller.Situation) {
	const reach, beside, squeezing = 2.0, 0.75, 0.08 // m, the cosine of 41°, and m/s

	model := a.costmap.Model
	c.nearby = a.perception.AppendUnmapped(c.nearby[:0], geom.BoxAround(s.Pose.Point).Grow(reach))
	for _, p := range c.nearby {
		at := s.Pose.ToLocal(p)
		if at.X <= 0 {
			continue
		}
		speed := controller.SpeedToStopFor(model, model.Body.Gap(at)-a.costmap.Margins.Margin, creepingSpeed)
		if at.Unit().X < beside || math.Abs(at.Y) > a.costmap.Margins.HalfWidth {
			speed = max(speed, squeezing)
		}
		limit(s, speed)
	}
}
