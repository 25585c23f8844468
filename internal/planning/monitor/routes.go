package monitor

import (
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/planning/planner"
	"github.com/milou-robot/milou/msgs"
)

// Routes grades routes by the map and by what has been found shut. It keeps the words of its troubles, to
// spare a cycle allocations.
type Routes struct {
	doors map[string]Trouble // by door

	poorZone    *site.Zone // the last zone that limited goodness
	zoneTrouble Trouble    // the trouble that names poorZone
}

// Goodness is what the map expects of the rest of a route.
func (r *Routes) Goodness(here planner.Waypoint) Degree {
	zone := here.LimitingZone()
	if zone == nil {
		return Full.And(here.Goodness(), Trouble{msgs.CauseMap, "the way is narrow", "open a wider way"})
	}
	if zone != r.poorZone {
		r.poorZone = zone
		r.zoneTrouble = Trouble{msgs.CauseMap, "the way leads through " + zone.Name,
			"open a way round " + zone.Name}
	}
	return Full.And(here.Goodness(), r.zoneTrouble)
}

// DoorsOpen is the truth that the doors of a route will be open, for a robot at one of its points.
func (r *Routes) DoorsOpen(
	memory *planner.Memory, route *planner.Route, index int, now time.Duration,
) Degree {
	if r.doors == nil {
		r.doors = map[string]Trouble{}
	}

	degree := Full
	for found := range memory.ShutDoors(route, index) {
		travel := route.Points[index].Time - route.Points[found.Index].Time
		if _, known := r.doors[found.What]; !known {
			r.doors[found.What] = ShutDoor(found.What, "may still be shut")
		}
		degree = degree.And(1-msgs.StillShut(now-found.Seen+seconds(travel), found.StaysShut),
			r.doors[found.What])
	}
	return degree
}

// NoRoute says why a search from a point has found no route, and gives the state for that. Only what has been
// found shut since the given time was barred.
func NoRoute(
	memory *planner.Memory, from geom.Point, goal planner.Goal, since time.Duration,
) (state string, why Trouble) {
	if ruledOut := memory.Lattice().RuledOut(from, goal); ruledOut != "" {
		return msgs.StateUnreachable, RuledOut(ruledOut)
	}
	if memory.Lattice().NoRoomAt(from) {
		return msgs.StateBlocked, Trouble{
			msgs.CauseMap, "the map leaves the robot no room to move from where it is",
			"move the robot onto free floor, or " + TellPose,
		}
	}

	reason, remedy, doorsAlone := memory.Describe(since, goal)
	if doorsAlone {
		return msgs.StateBlocked, Trouble{msgs.CauseDoor, reason, remedy}
	}
	return msgs.StateBlocked, Trouble{msgs.CauseObstacle, reason, remedy}
}

// TooUnsure is the trouble with a goal that is too small for an external localiser's doubt.
func TooUnsure(goal planner.Goal) Trouble {
	return Trouble{
		msgs.CauseLost, "the localiser is too unsure to tell whether the robot is at " + goal.String(),
		"give the goal a larger radius, or " + TellPose,
	}
}
