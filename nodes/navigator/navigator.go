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

const jumpedBack = "the clock jumped back"

// Config is what a navigator is told.
type Config struct {
	Atlas *Atlas

	// Start is where the robot stands. If it is nil, the robot waits to be told.
	Start *geom.Pose

	// AwaitFrames is how long tf_static is given to say where the sensors are,
	// before the robot file is believed.
	AwaitFrames time.Duration
}

// Node is the running navigator.
type Node struct {
	chart   *chart.Chart
	lattice *route.Lattice
	port    bus.Port
	out     outlets

	senses     *senses
	memory     *route.Memory
	planner    *route.Planner
	estimates  estimates
	field      *field.Field
	controller *behave.Controller

	lastTick time.Duration
	braking  time.Duration // how much longer a jump of the clock holds the robot
	pursuit  *pursuit      // nil if there is no goal
	idleID   uint64        // of the intention that left it without a goal
	halt     string        // why the robot is held still, if it is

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

// Start runs a navigator.
func Start(port bus.Port, config Config) *Node {
	atlas := config.Atlas
	n := &Node{
		port: port,
		out: outlets{
			command:      msgs.CommandTopic.Publisher(port),
			status:       msgs.StatusTopic.Publisher(port),
			satisfaction: msgs.SatisfactionTopic.Publisher(port),
			adequacy:     msgs.AdequacyTopic.Publisher(port),
			path:         msgs.PlanTopic.Publisher(port),
			bplan:        msgs.BPlanTopic.Publisher(port),
		},
		senses:     newSenses(port, config),
		estimates:  estimates{site: atlas.chart.Site},
		controller: behave.NewController(atlas.chart.Model, atlas.chart.Room),
		lastTick:   port.Now(),
	}
	n.open(atlas)

	msgs.IntentionTopic.Subscribe(port, n.intend)
	msgs.EstimateService.Serve(port, n.estimates.accept)
	port.Every(msgs.Cycle, n.tick)
	return n
}

// Fault says why the robot is held still. It is empty if it is not.
func (n *Node) Fault() string { return n.halt }

// Stop stops the robot, for a navigator that is about to end.
func (n *Node) Stop() { n.command(robot.Motion{}) }

// Behaviours returns the names that a status can hold.
func Behaviours() []string { return behave.Names() }

func (n *Node) header() msgs.Header {
	return msgs.Header{Stamp: n.port.Now(), FrameID: msgs.MapFrame}
}

// intend takes up an intention, or renews the one that is held.
func (n *Node) intend(intention msgs.Intention) {
	switch p := n.pursuit; {
	case intention.Stay:
		n.pursuit, n.idleID = nil, intention.ID
		n.out.path(msgs.Path{Header: n.header()})
	case p != nil && p.intention == intention:
		p.renewed = n.port.Now()
	default:
		n.pursue(intention)
	}
}

// tick is the control cycle.
func (n *Node) tick() {
	now := n.port.Now()
	if n.braking -= msgs.Cycle; now < n.lastTick {
		n.port.Log().Warn(jumpedBack)
		n.braking = time.Duration(n.chart.Model.StoppingTime()*float64(time.Second)) + msgs.ReadingLife
		n.senses.claim.RivalAt = min(n.senses.claim.RivalAt, now)
		n.startAfresh(now)
	}
	n.lastTick = now

	if n.senses.exchange(now); n.senses.leapt {
		n.senses.leapt = false
		n.startAfresh(now)
	}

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
	if n.senses.placed && !n.chart.Site.AwaitsMap {
		n.estimates.work(now, situation.Pose.Point, &budget)
	}

	choice := n.controller.Choose(&situation, rules)
	n.command(choice.Control)

	status := n.status(choice)
	n.out.status(status)
	n.out.satisfaction(msgs.Float32{Data: float32(status.Satisfaction)})
	n.out.adequacy(msgs.Float32{Data: float32(status.Adequacy)})
}

func (n *Node) command(control robot.Motion) {
	n.out.command(msgs.TwistStamped{
		Header: msgs.Header{Stamp: n.port.Now(), FrameID: n.senses.baseFrame},
		Twist:  msgs.PlanarTwist(control.Linear, control.Angular),
	})
}

// noteHalt finds whether stale input must hold the robot still.
func (n *Node) noteHalt(now time.Duration) {
	halt := n.senses.fault(now)
	switch p := n.pursuit; {
	case n.braking > 0:
		halt = jumpedBack
	case n.chart.Site.AwaitsMap:
		halt = "no map has come on the map topic; start a map server, or name a map file in the site"
	case halt == "" && p != nil && p.lapsed(now):
		halt = "the intention's lease has run out"
	}

	if halt != n.halt && halt != "" {
		n.port.Log().Warn("halted", zap.String("reason", halt))
	}
	n.halt = halt
}

// remember copies what has been seen of doors into the planner's memory.
func (n *Node) remember(now time.Duration) {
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

// startAfresh drops all that was sensed, after the clock or the pose has leapt.
// It keeps the pose and the goal.
func (n *Node) startAfresh(now time.Duration) {
	n.senses.forget(now)
	n.memory.Clear()
	if p := n.pursuit; p != nil && p.state != msgs.StateArrived {
		n.pursue(p.intention)
	}
}

// status reports on the cycle.
func (n *Node) status(choice behave.Choice) msgs.NavigatorStatus {
	pose := n.senses.pose()
	status := msgs.NavigatorStatus{
		Header:       n.header(),
		IntentionID:  n.idleID,
		State:        msgs.StateIdle,
		Behaviours:   choice.Activations,
		DistanceToGo: unknown,
		TimeToGo:     unknown,
		Pose:         msgs.PlanarPose(pose.X, pose.Y, pose.Yaw),
		Uncertainty:  n.senses.uncertainty(),
	}
	for door := range n.senses.perception.Doors.Shut {
		status.ShutDoors = append(status.ShutDoors, n.chart.Site.Doors[door].Name)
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
