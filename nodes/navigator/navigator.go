// Package navigator is the node that gets the robot to a place: the Thinking
// Cap of Saffiotti and others. In every control cycle it blends fuzzy behaviours
// as a B-plan directs, and reports how satisfied its goal is and how adequate
// the plan.
//
// It knows the site, the robot and what the sensors say. It may not know the
// missions, or the truth about the world.
package navigator

import (
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/grid"
	"github.com/milou-robot/milou/internal/robot"
	"github.com/milou-robot/milou/internal/site"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator/internal/behave"
	"github.com/milou-robot/milou/nodes/navigator/internal/bplan"
	"github.com/milou-robot/milou/nodes/navigator/internal/chart"
	"github.com/milou-robot/milou/nodes/navigator/internal/field"
	"github.com/milou-robot/milou/nodes/navigator/internal/monitor"
	"github.com/milou-robot/milou/nodes/navigator/internal/route"
)

// thought is the steps of planning and estimating in a cycle: a few
// milliseconds' worth.
const thought route.Budget = 20_000

// Atlas is a site that is prepared for one model of robot. It takes a while to
// make and never changes, so navigators can share one.
type Atlas struct {
	chart   *chart.Chart
	lattice *route.Lattice
}

// NewAtlas prepares a site.
func NewAtlas(s *site.Site, model *robot.Model) *Atlas {
	c := chart.New(s, model)
	return &Atlas{c, route.NewLattice(c)}
}

// Reaches reports whether the map has a way from a point to a place.
func (a *Atlas) Reaches(from geom.Point, place msgs.Place) bool {
	return a.lattice.Connects(from, a.lattice.Goal(place))
}

// navigator is the running node.
type navigator struct {
	*Atlas
	port bus.Port
	out  outlets

	senses     *senses
	memory     *route.Memory
	planner    *route.Planner
	estimates  estimates
	field      *field.Field
	controller *behave.Controller

	lastTick time.Duration
	pursuit  *pursuit // nil if there is no goal
	idleID   uint64   // of the intention that left it without a goal
	halt     string   // why the robot is held still, if it is

	// Scratch space, to spare the cycle allocations.
	points   []geom.Point
	tooClose []geom.Pose
	sensed   grid.Clearance
}

type outlets struct {
	command      func(msgs.TwistStamped)
	status       func(msgs.NavigatorStatus)
	satisfaction func(msgs.Float32)
	adequacy     func(msgs.Float32)
	path         func(msgs.Path)
	bplan        func(msgs.BPlan)
}

// Start runs a navigator for a robot that stands at the given pose.
func Start(port bus.Port, atlas *Atlas, start geom.Pose) {
	memory := route.NewMemory(atlas.lattice)
	n := &navigator{
		Atlas: atlas,
		port:  port,
		out: outlets{
			command:      msgs.CommandTopic.Publisher(port),
			status:       msgs.StatusTopic.Publisher(port),
			satisfaction: msgs.SatisfactionTopic.Publisher(port),
			adequacy:     msgs.AdequacyTopic.Publisher(port),
			path:         msgs.PlanTopic.Publisher(port),
			bplan:        msgs.BPlanTopic.Publisher(port),
		},
		senses:     newSenses(port, atlas.chart, start),
		memory:     memory,
		planner:    route.NewPlanner(atlas.lattice),
		estimates:  estimates{estimator: route.NewEstimator(memory)},
		field:      field.New(atlas.chart),
		controller: behave.NewController(atlas.chart.Model, atlas.chart.Room),
		lastTick:   port.Now(),
	}

	msgs.IntentionTopic.Subscribe(port, n.intend)
	msgs.EstimateService.Serve(port, n.estimates.accept)
	port.Every(msgs.Cycle, n.tick)
}

func (n *navigator) header() msgs.Header {
	return msgs.Header{Stamp: n.port.Now(), FrameID: msgs.MapFrame}
}

// intend takes up an intention, or renews the one that is held.
func (n *navigator) intend(intention msgs.Intention) {
	switch p := n.pursuit; {
	case intention.Stay:
		n.pursuit, n.idleID = nil, intention.ID
	case p != nil && p.intention == intention:
		p.renewed = n.port.Now()
	default:
		n.pursue(intention)
	}
}

// tick is the control cycle.
func (n *navigator) tick() {
	now := n.port.Now()
	if now < n.lastTick {
		n.rewind()
	}
	n.lastTick = now

	n.senses.endCycle(now)
	n.noteHalt(now)
	n.remember(now)

	budget := thought
	situation := behave.Situation{Pose: n.senses.pose(), Velocity: n.senses.velocity}
	rules := bplan.Still
	if p := n.pursuit; p != nil && n.halt == "" {
		n.advance(p, &budget)
		if p.state == msgs.StateDriving && n.drive(p, &situation) {
			rules = p.rules
		}
	}
	n.estimates.work(now, situation.Pose.Point, &budget)

	choice := n.controller.Choose(&situation, rules)
	n.out.command(msgs.TwistStamped{
		Header: msgs.Header{Stamp: now, FrameID: msgs.BaseFrame},
		Twist:  msgs.PlanarTwist(choice.Control.Linear, choice.Control.Angular),
	})

	status := n.status(choice)
	n.out.status(status)
	n.out.satisfaction(msgs.Float32{Data: float32(status.Satisfaction)})
	n.out.adequacy(msgs.Float32{Data: float32(status.Adequacy)})
}

// noteHalt finds whether stale input must hold the robot still.
func (n *navigator) noteHalt(now time.Duration) {
	halt := n.senses.fault(now)
	if p := n.pursuit; halt == "" && p != nil && p.lapsed(now) {
		halt = "the intention's lease has run out"
	}

	if halt != n.halt && halt != "" {
		n.port.Log().Warn("halted", zap.String("reason", halt))
	}
	n.halt = halt
}

// remember copies what has been seen of doors into the planner's memory.
func (n *navigator) remember(now time.Duration) {
	clear(n.memory.Doors)
	for door, seen := range n.senses.perception.Doors.Shut {
		n.memory.Doors[door] = seen
	}

	keepFrom := now
	if n.pursuit != nil {
		keepFrom = n.pursuit.since
		n.pursuit.opened = append(n.pursuit.opened, n.senses.perception.Doors.Opened()...)
	}
	n.memory.Forget(now, keepFrom)
}

// rewind drops all that has a time on it after the clock has jumped back, and
// keeps the pose and the goal.
func (n *navigator) rewind() {
	n.port.Log().Warn("the clock jumped back")
	n.senses.forget(n.port.Now())
	n.memory.Clear()
	if p := n.pursuit; p != nil && p.state != msgs.StateArrived {
		n.pursue(p.intention)
	}
}

// status reports on the cycle.
func (n *navigator) status(choice behave.Choice) msgs.NavigatorStatus {
	pose := n.senses.pose()
	status := msgs.NavigatorStatus{
		Header:       n.header(),
		IntentionID:  n.idleID,
		State:        msgs.StateIdle,
		Behaviours:   choice.Activations,
		DistanceToGo: unknown,
		TimeToGo:     unknown,
		Pose:         msgs.PlanarPose(pose.X, pose.Y, pose.Yaw),
		Uncertainty:  n.senses.filter.Uncertainty(),
	}

	goodness, competence, conflict := monitor.Full, monitor.Full, monitor.Conflict(0)
	if p := n.pursuit; p != nil {
		p.conflict.Observe(choice.Conflict)
		n.report(p, &status)
		goodness, competence, conflict = p.goodness, p.competence, p.conflict
	}
	if n.halt != "" {
		status.State, competence = msgs.StateHalted, monitor.Degree{Reason: n.halt}
	}

	monitor.Assess(&status, goodness, competence, conflict)
	return status
}
