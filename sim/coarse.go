package sim

import (
	"math"
	"math/rand/v2"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/internal/planning/estimates"
	"github.com/milou-robot/milou/internal/planning/experience"
	"github.com/milou-robot/milou/internal/planning/monitor"
	"github.com/milou-robot/milou/internal/planning/planner"
	"github.com/milou-robot/milou/internal/planning/sightings"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/msgs"
)

const (
	// journeySpread is the sigma of the log-normal factor by which a journey differs from its estimate.
	journeySpread = 0.02

	// coarseStream keeps the coarse world's random draws apart from others with the same seed.
	coarseStream = 0xc0a25e
)

// Coarse is a kinematic stand-in for the navigator, the skills node and the simulator, for runs that
// would take too long in full. The robot slides along the navigator's route in the estimated time, give
// or take some noise. It goes round a door that it has seen shut, and waits at the door if there is no way
// round. It waits at any obstacle in its way. Robots pass through each other.
type Coarse struct {
	port         bus.Port
	scenario     *scenario.Scenario
	*coarseFloor // the one that the robot is on
	lifts        coarseLifts
	random       *rand.Rand

	at        geom.Point
	yaw       float64 // the heading of the last goal that was reached
	intention msgs.Intention
	renewed   time.Duration // when the intention last came
	detours   detourState
	goal      msgs.Place // the intention's goal, with its position
	route     route
	done      float64 // the share of the route that has been covered
	rate      float64 // the share of the route that is covered in a cycle

	stopped bool // the emergency stop is latched

	publishStatus func(msgs.NavigatorStatus)
	publishPose   func(Truth)
}

// coarseFloor is one floor of a coarse world.
type coarseFloor struct {
	roads      *Roads
	resolver   *estimates.Resolver
	world      *world
	self       *occupant
	doors      coarseDoors
	experience *experience.Experience
}

func newCoarseFloor(s *scenario.Scenario, roads *Roads, now time.Duration) *coarseFloor {
	f := &coarseFloor{
		roads: roads, resolver: estimates.NewResolver(s.Site), world: newWorld(s),
		experience: experience.New(s.Site, s.Robot.Model.Speed.Linear, msgs.Experience{}),
	}
	f.self = f.world.enter(s.Robot)
	f.world.advance(now)
	f.doors = newCoarseDoors(f.world)
	return f
}

// StartCoarse runs a coarse world by the port's clock.
func StartCoarse(port bus.Port, s *scenario.Scenario, roads *Roads, seed uint64) *Coarse {
	c := &Coarse{
		port: port, scenario: s,
		random: rand.New(rand.NewPCG(seed, coarseStream)),
		at:     s.Robot.Start.Point, intention: msgs.Intention{Stay: true},
		publishStatus: msgs.StatusTopic.Publisher(port), publishPose: PoseTopic.Publisher(port),
	}
	c.lifts.start(c, roads)
	if rider := c.lifts.rider; rider != nil {
		msgs.IntentionTopic.Subscribe(port, rider.Intend)
		msgs.EstimateService.Serve(port, rider.Estimate)
	} else {
		msgs.IntentionTopic.Subscribe(port, c.intend)
		msgs.EstimateService.Serve(port, func(request msgs.EstimateRequest, reply func(msgs.EstimateResponse)) {
			reply(c.estimate(request, c.here()))
		})
	}
	msgs.EmergencyStopTopic.Subscribe(port, func(stop msgs.Bool) { c.stopped = c.stopped || stop.Data })
	msgs.ReleaseService.Serve(port, func(_ struct{}, reply func(msgs.TriggerResponse)) {
		c.stopped = false
		reply(msgs.TriggerResponse{Success: true})
	})
	port.Every(msgs.Cycle, c.tick)
	return c
}

// here returns where the robot's routes start: a point of the roads' grid, unless that is beyond a shut door.
func (c *Coarse) here() geom.Point {
	rounded := c.roads.lattice.Round(c.at, roadPitch)
	if c.doors.between(c.at, rounded) {
		return c.at
	}
	return rounded
}

func (c *Coarse) intend(intention msgs.Intention) {
	c.renewed = c.port.Now()
	if intention.Stay == c.intention.Stay && intention.Renews(&c.intention) {
		return
	}
	c.intention = intention
	if intention.Stay {
		return
	}

	c.goal, c.done = intention.Goal, 0
	c.detours = detourState{barredSince: c.port.Now() - sightings.Life}
	if err := task.Resolve(&c.goal, c.roads.site); err != nil {
		c.route = route{LegEstimate: msgs.LegEstimate{RuledOut: err.Error()}}
		return
	}
	c.follow(c.firstRoute())
}

// follow sets out along a route.
func (c *Coarse) follow(r route) {
	c.route, c.done = r, 0
	takes := c.route.Direct.Time
	if !c.scenario.World.Noiseless {
		takes *= math.Exp(journeySpread * c.random.NormFloat64())
	}
	c.rate = msgs.Cycle.Seconds() / max(takes, msgs.Cycle.Seconds())
}

// estimate answers a request, for a robot whose routes start at a point.
func (c *coarseFloor) estimate(request msgs.EstimateRequest, here geom.Point) msgs.EstimateResponse {
	var response msgs.EstimateResponse
	legs, invalid, ok := c.resolver.Resolve(request)
	if !ok {
		return response
	}

	avoid := planner.Closable(c.roads.site, request.Avoid)
	response.Estimates = make([]msgs.LegEstimate, len(legs))
	for i, leg := range legs {
		start := geom.Point{X: leg.Start.X, Y: leg.Start.Y}
		if leg.FromRobot {
			start = here
		}
		direct := c.roads.estimate(start, leg.End, avoid)
		response.Estimates[i] = c.doors.estimate(direct)
		if response.Estimates[i].Obstruction != "" {
			detour, _ := c.wayRound(start, leg.End, avoid, c.doors.shutSince(0))
			response.Estimates[i].Detour = detour.Direct
		}
	}
	for i, reason := range invalid {
		response.Estimates[i] = msgs.LegEstimate{RuledOut: reason}
	}
	return response
}

func (c *Coarse) tick() {
	now := c.port.Now()
	c.lifts.steer(now)
	if now%time.Second == 0 {
		c.self.pose.Point = c.at
		c.world.advance(now)
	}

	status := msgs.NavigatorStatus{
		Header: msgs.Header{Stamp: now, FrameID: msgs.MapFrame}, IntentionID: c.intention.ID,
		State:    msgs.StateIdle,
		Adequacy: 1, Goodness: 1, Competence: 1, DistanceToGo: math.Inf(1), TimeToGo: math.Inf(1),
	}
	status.Opportunities = c.doors.look(now, c.at)
	status.ShutDoors = c.doors.shutNames()
	if c.stopped {
		status.State = msgs.StateHalted
		stop := monitor.Trouble{Cause: msgs.CauseInput, Reason: "the emergency stop is latched"}
		monitor.Assess(&status, monitor.Full, monitor.Degree{Trouble: stop}, 0)
	} else if !c.intention.Stay {
		c.drive(&status)
	}

	status.Pose = msgs.PlanarPose(c.at.X, c.at.Y, c.yaw)
	status.Floor = c.roads.site.Floor
	c.lifts.report(&status)
	level := c.scenario.Site.Level(status.Floor)
	c.publishPose(truthOf(status.Header, geom.Pose{Point: c.at, Yaw: c.yaw}, level))
	c.publishStatus(status)
}

func (c *Coarse) drive(status *msgs.NavigatorStatus) {
	stop := func(state string, why monitor.Trouble) {
		status.State = state
		monitor.Assess(status, monitor.Full, monitor.Degree{Trouble: why}, 0)
	}

	c.reroute()
	way, done := c.route.Direct, min(1, c.done+c.rate)
	switch {
	case !way.Possible && c.route.RuledOut == "":
		stop(msgs.StateBlocked, monitor.Blockage("every way but by what is to be avoided"))
		return
	case !way.Possible:
		stop(msgs.StateUnreachable, monitor.RuledOut(c.route.RuledOut))
		return
	case c.done < 1 && c.intention.Lapsed(c.port.Now()-c.renewed):
		stop(msgs.StateHalted, monitor.Lapsed)
		return
	}

	next := c.along(done)
	if door := c.doors.shutAhead(c.route, c.done); c.done < 1 && door != "" {
		c.detours.wait(c.port.Now())
		stop(msgs.StateBlocked, monitor.ShutDoor(door, "is closed"))
		return
	}
	if c.done < 1 && c.blockedAt(next) {
		stop(msgs.StateBlocked, monitor.Blockage("the way"))
		return
	}

	c.at = next
	c.done = done
	status.State, status.Goodness, status.Adequacy = msgs.StateDriving, way.Goodness, way.Goodness
	status.DistanceToGo, status.TimeToGo = (1-done)*max(way.Distance, grid.Pitch), (1-done)*way.Time
	if done == 1 {
		status.State, status.Satisfaction, status.Adequacy, status.Goodness = msgs.StateArrived, 1, 1, 1
		c.yaw = c.goal.Yaw
	}
}

// along returns the point that lies a share of the way along the route.
func (c *Coarse) along(share float64) geom.Point {
	path := c.route.path
	index, between := math.Modf(share * float64(len(path)-1))
	return path[int(index)].Towards(path[min(int(index)+1, len(path)-1)], between)
}

// blockedAt reports whether the robot would touch an obstacle at a point.
func (c *Coarse) blockedAt(p geom.Point) bool {
	for i, obstacle := range c.world.obstacles {
		if c.world.present[i] && obstacle.Overlaps(c.self.body, geom.Pose{Point: p}) {
			return true
		}
	}
	return false
}

// AtRest reports whether the robot is standing still.
func (c *Coarse) AtRest() bool {
	return (c.intention.Stay || c.done == 1) && !c.lifts.inside || c.stopped
}
