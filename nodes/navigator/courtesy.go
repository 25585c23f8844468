package navigator

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/planning/planner"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator/internal/bplan"
	"github.com/milou-robot/milou/nodes/navigator/internal/controller"
)

// This file is how the robot shares the floor with people, and with robots that it cannot hear. It keeps to
// one side of a corridor, lets people through a doorway first, and slows for blind corners.
const (
	// The robot keeps to its side for laneMemory after it has seen someone.
	laneMemory = 15 * time.Second

	// The robot waits for a doorway with doorwayRoom metres between it and the posts, so that people get by.
	// After longestDoorWait it takes the next gap, however short. It waits three times as long if nobody could
	// pass it on the far side.
	doorwayRoom     = 0.8
	longestDoorWait = 15 * time.Second

	// Someone who has claimed a doorway and gone out of sight is waited for for doorwayMemory.
	doorwayMemory = 2 * time.Second

	// While a silent robot may be near, the robot takes a blind corner at creepingSpeed m/s, until it is
	// crossingLength metres past. A silent robot near by is taken to come on as fast.
	creepingSpeed, crossingLength = 0.2, 1.6
)

// courtesy is the state of sharing one route with people. The lists are nil until they are needed.
type courtesy struct {
	lane     []geom.Segment
	hasLane  bool
	doorways []bplan.Doorway
	busyDoor *bplan.Doorway // the doorway that someone else may pass first, if there is one
	drawnUp  bool           // the robot is beside a doorway that people use, and leaves it free
	nearby   []geom.Point   // scratch space

	claimedUntil time.Duration // when the last person to claim a doorway is forgotten, if they go out of sight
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
	if c.busyDoor != nil {
		return []geom.Segment{c.busyDoor.Approach(a.costmap, hand, a.costmap.Margins.Reach+doorwayRoom)}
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
	busy := c.busyDoor
	c.busyDoor, c.drawnUp = nil, false
	if len(s.People) > 0 || a.now < c.claimedUntil {
		c.waitAtDoorway(a, g, s)
	}
	g.laneChanged = g.laneChanged || busy != c.busyDoor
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

// waitAtDoorway holds the robot clear of the next doorway while someone is in it, or coming through it.
func (c *courtesy) waitAtDoorway(a surroundings, g *activeGoal, s *controller.Situation) {
	const sight, overrun, about = 4.0, 0.35, 2.5 // m

	if c.doorways == nil {
		c.doorways = bplan.Doorways(a.costmap, g.route)
	}
	for i, door := range c.doorways {
		if math.Abs(s.ToGo-door.ToGo+overrun) < grid.Pitch {
			g.doorWait = 0
		}
		toLine := s.ToGo - door.ToGo - a.costmap.Margins.Reach - doorwayRoom
		patient := g.doorWait < longestDoorWait || !door.RoomBeyond && g.doorWait < 3*longestDoorWait
		claims := func(p controller.Person) bool { return claimsDoorway(p, door, s.Pose.Point, patient) }
		off := s.Pose.Sub(door.Through).Unturn(door.Direction)
		if toLine < doorwayRoom && math.Abs(off.Y) < a.costmap.Margins.Reach+doorwayRoom {
			toLine = min(toLine, -off.X-a.costmap.Margins.Reach-doorwayRoom) // the way from beside it is longer
		}
		entered := toLine < -overrun && (off.X > 0 || math.Abs(off.Y) < a.costmap.Margins.Reach+overrun/2)
		if entered || toLine > sight {
			continue
		}

		c.drawnUp = c.drawnUp || toLine < overrun && math.Abs(off.Y) > a.costmap.Margins.Reach

		// Someone near the doorway may turn back at any moment, and it is then too late to draw aside.
		near := func(p controller.Person) bool { return p.Centre.Distance(door.Through) < about }
		claimed := slices.ContainsFunc(s.People, claims)
		if claimed {
			c.claimedUntil = a.now + doorwayMemory
		} else if !slices.ContainsFunc(s.People, near) {
			claimed = a.now < c.claimedUntil // the wall may hide them
		}
		if claimed || toLine > overrun && slices.ContainsFunc(s.People, near) {
			c.busyDoor = cmp.Or(c.busyDoor, &c.doorways[i])
		}
		if !claimed {
			continue
		}
		slowBy(s, a.costmap.Model, 0, toLine)
		if toLine < overrun && !a.team.heldUp() {
			g.doorWait += msgs.Cycle
			s.Waiting = true
		}
	}
}

// claimsDoorway reports whether a person is to pass a doorway before the robot. A patient robot also waits
// for someone who will soon be there. It follows someone through only if they could pass it, should they come
// back.
func claimsDoorway(p controller.Person, door bplan.Doorway, robot geom.Point, patient bool) bool {
	const within, beyond, soon, walking = 0.7, 1.2, 3.0, 0.3 // m, m, s and m/s

	leads := p.Velocity.Dot(door.Direction) > walking
	behind := p.Centre.Distance(door.Through) > robot.Distance(door.Through) &&
		p.Centre.Sub(door.Through).Dot(door.Direction) < 0
	switch {
	case leads && (behind || !patient || door.RoomBeyond):
		return false
	case !patient:
		return p.Centre.Distance(door.Through) < within
	}
	way := geom.Segment{From: p.Centre, To: p.Centre.Add(p.Velocity.Scale(soon))}
	passage := geom.Segment{From: door.Through, To: door.Through.Add(door.Direction.Scale(beyond))}
	return way.Distance(door.Through) < within || !door.RoomBeyond && passage.Distance(p.Centre) < within
}
