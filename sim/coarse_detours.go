package sim

import (
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/planning/planner"
	"github.com/milou-robot/milou/msgs"
)

// lookAgainAfter is how long the robot waits at a door when every way is shut, before it goes to look at the
// others again. A navigator waits as long.
const lookAgainAfter = 20 * time.Second

// detourState is what a journey in the coarse world has found of the ways round shut doors.
type detourState struct {
	barredSince time.Duration // a door that was seen shut before then may have opened
	barred      []int         // the doors that were barred when a way round was last sought
	waited      time.Duration // how long the robot has stood at doors since it last doubted the others
}

// wait counts a cycle at a shut door. After long enough, the doors that are out of sight are barred no more.
func (d *detourState) wait(now time.Duration) {
	if d.waited += msgs.Cycle; d.waited >= lookAgainAfter {
		*d = detourState{barredSince: now}
	}
}

// firstRoute returns the route with which the robot sets out. If it remembers a door on the direct route as
// shut, it goes round when that costs less than the wait that it expects at the door.
func (c *Coarse) firstRoute() route {
	start, avoid := c.here(), planner.Closable(c.roads.site, c.intention.Avoid)
	direct := c.roads.plan(start, c.goal, avoid)
	seen := c.doors.estimate(direct)
	if seen.Obstruction == "" {
		return direct
	}

	mean := msgs.MeanReopening.Seconds()
	wait := mean * msgs.StillShut(c.port.Now()-seen.SeenAt, mean)
	detour, avoided := c.wayRound(start, c.goal, avoid, c.doors.shutSince(0))
	if detour.Direct.Possible && detour.Direct.Cost() < direct.Direct.Cost()+wait {
		return c.roads.plan(start, c.goal, avoided)
	}
	return direct
}

// reroute changes to a way round, if there is one, when a door ahead is barred.
func (c *Coarse) reroute() {
	shut := c.doors.shutSince(c.detours.barredSince)
	if c.done == 1 || slices.Equal(shut, c.detours.barred) {
		return
	}
	c.detours.barred = shut

	bars := func(x doorCrossing) bool { return x.share > c.done && slices.Contains(shut, x.door) }
	if !slices.ContainsFunc(c.route.crossings, bars) {
		return
	}
	start := c.here()
	detour, avoided := c.wayRound(start, c.goal, planner.Closable(c.roads.site, c.intention.Avoid), shut)
	if detour.Direct.Possible {
		c.follow(c.roads.plan(start, c.goal, avoided))
	}
}

// wayRound estimates the route that passes neither a door to avoid nor a shut one. It also returns the doors
// that the search had to avoid. A shut door is added to those only once a route has led through it, so
// that the roads' cache answers however many other doors are shut.
func (c *coarseFloor) wayRound(start geom.Point, goal msgs.Place, avoid, shut []int) (route, []int) {
	avoid = slices.Clone(avoid)
	for {
		r := c.roads.estimate(start, goal, avoid)
		i := slices.IndexFunc(r.crossings, func(x doorCrossing) bool {
			return slices.Contains(shut, x.door) && !slices.Contains(avoid, x.door)
		})
		if i < 0 {
			return r, avoid
		}
		avoid = append(avoid, r.crossings[i].door)
	}
}
