// Package bplan turns a route into a B-plan: a set of rules, context →
// behaviour, with no program counter. It cuts the route into open space,
// corridors, walls and doorways by clearance, so users draw no graph. It knows
// no sensor.
package bplan

import (
	"fmt"
	"math"

	"github.com/milou-robot/milou/behaviour/fuzzy"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/planning/planner"
	"github.com/milou-robot/milou/internal/planning/staticmap"
	"github.com/milou-robot/milou/nodes/navigator/internal/controller"
)

// Still is the B-plan of a robot that has nowhere to go.
var Still = []controller.Rule{{
	When:      "there is nowhere to go",
	Context:   always,
	Behaviour: controller.StayStill,
}}

// Waiting is the B-plan of a robot that must let another go first.
var Waiting = []controller.Rule{
	{When: "another robot goes first", Context: always, Behaviour: controller.StayStill},
}

// Turning is the B-plan of a robot that is at its goal, but for the heading.
var Turning = []controller.Rule{{When: "at the goal", Context: always, Behaviour: controller.TakeHeading}}

// Manoeuvring is the B-plan of a robot that is working its way out of a tight spot.
var Manoeuvring = []controller.Rule{
	{When: "there is no room to turn", Context: always, Behaviour: controller.Manoeuvre},
}

// Sweeping is the B-plan of a robot that has yet to see what is between the cones of its sonars.
var Sweeping = []controller.Rule{
	{When: "setting out for the first time", Context: always, Behaviour: controller.TakeHeading},
}

func always(*controller.Situation) float64 { return 1 }

// Derive returns the B-plan for a route.
func Derive(c *staticmap.Costmap, r *planner.Route) []controller.Rule {
	rules := []controller.Rule{
		{When: "there is a way to " + r.Goal.String(), Context: underWay, Behaviour: controller.GoTo},
		{When: "an obstacle is near", Context: obstacleNear, Behaviour: controller.Avoid},
		{When: "the way lies to one side", Context: wayAside, Behaviour: controller.Face},
		{When: "someone is near", Context: peopleNear, Behaviour: controller.GiveWay},
		{When: "the way lies behind, with no room to turn", Context: cornered, Behaviour: controller.BackOut},
		{When: "stuck", Context: stuck, Behaviour: controller.Escape},
		{When: "there is no way", Context: noWay, Behaviour: controller.StayStill},
	}

	for _, d := range doorways(c, r) {
		rules = append(rules, d.rule())
	}
	for _, s := range stretches(c, r) {
		rules = append(rules, s.rule(r))
	}
	return rules
}

func stuck(s *controller.Situation) float64 { return fuzzy.Crisp(s.Stuck) }

func noWay(s *controller.Situation) float64 {
	return fuzzy.Crisp(len(s.Descent.Points) == 0 && !s.Stuck)
}

func cornered(s *controller.Situation) float64 { return fuzzy.Crisp(s.Cornered && !s.Stuck) }

func underWay(s *controller.Situation) float64 {
	return fuzzy.Crisp(len(s.Descent.Points) > 0 && !s.Stuck && !s.Cornered)
}

func peopleNear(s *controller.Situation) float64 {
	return fuzzy.And(underWay(s), fuzzy.Crisp(len(s.People) > 0))
}

func obstacleNear(s *controller.Situation) float64 {
	return fuzzy.Falling(s.Gap, s.LookaheadDistance(), s.LookaheadDistance()+staticmap.ComfortableGap)
}

func wayAside(s *controller.Situation) float64 {
	const ahead, aside = 0.7, 1.3 // rad
	return fuzzy.And(underWay(s), fuzzy.Crisp(!s.Rounding), fuzzy.Rising(math.Abs(s.Bearing), ahead, aside))
}

// runsAlong is the truth that the way ahead keeps to a direction. It fails at
// bends, and where something is in the way.
func runsAlong(s *controller.Situation, direction geom.Point) float64 {
	const straight, bent = 0.2, 0.5 // rad

	if underWay(s) == 0 {
		return 0
	}
	bend := func(metres float64) float64 {
		return math.Abs(s.Descent.Ahead(metres).Sub(s.Pose.Point).Unturn(direction).Angle())
	}
	return fuzzy.Falling(max(bend(s.LookaheadDistance()/2), bend(1.5*s.LookaheadDistance())), straight, bent)
}

// fade is the distance over which a context comes and goes, in metres.
const fade = 0.5

func (t stretch) rule(r *planner.Route) controller.Rule {
	first, last := r.Points[t.first], r.Points[t.last]
	where := fmt.Sprintf("from (%.1f, %.1f) to (%.1f, %.1f)", first.X, first.Y, last.X, last.Y)

	context := func(sides ...float64) func(*controller.Situation) float64 {
		return func(s *controller.Situation) float64 {
			within := fuzzy.Rising(min(first.Distance-s.ToGo, s.ToGo-last.Distance), 0, fade)
			for _, side := range sides {
				if within == 0 || !s.SeesWall(side) {
					return 0
				}
			}
			return fuzzy.And(within, runsAlong(s, s.Course))
		}
	}

	if t.kind == corridor {
		return controller.Rule{
			When: "in the corridor " + where, Context: context(+1, -1), Behaviour: controller.FollowCorridor,
		}
	}

	side := +1.0
	if t.kind == wallOnRight {
		side = -1
	}
	return controller.Rule{
		When: "by the wall " + where, Context: context(side), Behaviour: controller.FollowWall(side),
	}
}

func (d doorway) rule() controller.Rule {
	const before, after = 0.5, 0.1 // m of route in which the robot is fully at the door

	return controller.Rule{
		When: "at " + d.name,
		Context: func(s *controller.Situation) float64 {
			toDoor := s.ToGo - d.toGo
			at := fuzzy.And(
				fuzzy.Falling(toDoor, before, before+fade),
				fuzzy.Falling(-toDoor, after, after+fade/2))
			if at == 0 {
				return 0
			}
			return fuzzy.And(at, underWay(s), fuzzy.Crisp(!s.Descent.Pinched))
		},
		Behaviour: controller.CrossDoor(d.through, d.direction),
	}
}
