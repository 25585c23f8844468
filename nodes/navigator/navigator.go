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

	"github.com/milou-robot/milou/behaviour"
	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator/internal/bplan"
	"github.com/milou-robot/milou/nodes/navigator/internal/controller"
	"github.com/milou-robot/milou/nodes/navigator/internal/experience"
	"github.com/milou-robot/milou/nodes/navigator/internal/monitor"
	"github.com/milou-robot/milou/nodes/navigator/internal/navfield"
	"github.com/milou-robot/milou/nodes/navigator/internal/planner"
	"github.com/milou-robot/milou/nodes/navigator/internal/staticmap"
)

// thought is the steps of planning and estimating in a cycle: about half a millisecond's
// worth. A robot that is kept standing by them gets more, up to maxThought.
const (
	thought    planner.Budget = 10_000
	maxThought                = 6 * thought
)

// defaultPoints is room for the obstacles round a robot among clutter. There may be more.
const defaultPoints = 4096

const jumpedBack = "the clock jumped back"

// Config is what a navigator is told.
type Config struct {
	Atlas *Atlas

	// Start is where the robot stands. If it is nil, the robot waits to be told.
	Start *geom.Pose

	// AwaitFrames is how long tf_static is given to say where the sensors are,
	// before the robot file is believed.
	AwaitFrames time.Duration

	// Behaviours are the user's own, to add to every B-plan.
	Behaviours []behaviour.Behaviour

	// Experience is what an earlier run learned of the site.
	Experience msgs.Experience

	// Name is the robot's in its team. If it is empty, the robot is alone.
	Name string

	// Watched has it publish its preference in each cycle, which only onlookers need.
	Watched bool
}

// Node is the running navigator.
type Node struct {
	chart   *staticmap.Chart
	lattice *planner.Lattice
	port    bus.Port
	out     outlets

	senses     *senses
	memory     *planner.Memory
	planner    *planner.Planner
	estimates  estimates
	field      *navfield.Field
	nextField  *navfield.Field
	known      []geom.Point // the unmapped obstacles, as the latest field has them
	controller *controller.Controller
	own        *bplan.Own
	experience *experience.Experience
	lessons
	team *team // nil if the robot is alone

	lastTick time.Duration
	budget   planner.Budget  // for the next cycle
	braking  time.Duration   // how much longer a jump of the clock holds the robot
	pursuit  *pursuit        // nil if there is no goal
	idleID   uint64          // of the intention that left it without a goal
	halt     monitor.Trouble // why the robot is held still, if it is

	// Scratch space, to spare the cycle allocations.
	points    []geom.Point
	tooClose  []geom.Pose
	sensed    grid.Clearance
	people    []controller.Person
	situation controller.Situation
	lists     lists
	doubts    map[string]monitor.Trouble // of each door that may still be shut
}

type outlets struct {
	command      func(msgs.TwistStamped)
	status       func(msgs.NavigatorStatus)
	satisfaction func(msgs.Float32)
	adequacy     func(msgs.Float32)
	path         func(msgs.Path)
	bplan        func(msgs.BPlan)
	experience   func(msgs.Experience)
	preference   func(msgs.Preference) // nil unless it is watched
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
			experience:   msgs.ExperienceTopic.Publisher(port),
		},
		senses:     newSenses(port, config),
		estimates:  estimates{site: atlas.chart.Site},
		controller: controller.NewController(atlas.chart.Model, atlas.chart.Room),
		own:        bplan.NewOwn(config.Behaviours),
		experience: experience.New(atlas.chart.Site, atlas.chart.Model.Speed.Linear, config.Experience),
		doubts:     map[string]monitor.Trouble{},
		lastTick:   port.Now(),
		points:     make([]geom.Point, 0, defaultPoints),
		known:      make([]geom.Point, 0, defaultPoints),
		budget:     thought,
	}
	n.open(atlas)
	if config.Name != "" {
		n.join(config.Name)
	}
	if config.Watched {
		n.out.preference = msgs.PreferenceTopic.Publisher(port)
	}
	n.out.experience(n.experience.Message())

	msgs.IntentionTopic.Subscribe(port, n.intend)
	msgs.EstimateService.Serve(port, n.estimates.accept)
	port.Every(msgs.Cycle, n.tick)
	return n
}

// Fault says why the robot is held still. It is empty if it is not.
func (n *Node) Fault() string {
	if n.halt.Cause == msgs.CauseLost {
		return n.halt.Reason + "; " + n.halt.Remedy
	}
	return n.halt.Reason
}

// Stop stops the robot, for a navigator that is about to end.
func (n *Node) Stop() { n.command(robot.Motion{}) }

// Behaviours returns the names that a status can hold, with those of the user's own.
func Behaviours(own []behaviour.Behaviour) []string {
	names := controller.Names()
	for _, b := range own {
		names = append(names, b.Name)
	}
	return names
}

func (n *Node) header() msgs.Header {
	return msgs.Header{Stamp: n.port.Now(), FrameID: msgs.MapFrame}
}

// intend takes up an intention, or renews the one that is held.
func (n *Node) intend(intention msgs.Intention) {
	switch p := n.pursuit; {
	case intention.Stay:
		n.pursuit, n.idleID = nil, intention.ID
		n.out.path(msgs.Path{Header: n.header()})
		if n.team != nil {
			n.team.leave, n.team.leaveAt = intention, n.port.Now()
		}
	case p != nil && same(&p.intention, &intention):
		p.renewed = n.port.Now()
	default:
		n.own.Fault = ""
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

	budget := n.budget
	n.senses.keepWatch(now, &budget)
	if n.senses.exchange(now); n.senses.leapt {
		n.senses.leapt = false
		n.startAfresh(now)
	}

	if n.team != nil {
		n.listen()
	}
	n.senses.endCycle(now)
	n.noteHalt(now)
	n.remember(now)

	situation := &n.situation
	*situation = controller.Situation{Pose: n.senses.pose(), Velocity: n.senses.velocity}
	p, rules := n.pursuit, bplan.Still
	if p != nil && n.halt.Reason == "" {
		n.advance(p, &budget)
	}
	if n.team != nil {
		rules = n.takeTurns(p, situation, &budget)
		n.speak()
	} else if p != nil && n.halt.Reason == "" {
		rules = n.drive(p, situation)
	}
	if n.senses.placed && !n.chart.Site.AwaitsMap {
		n.estimates.work(now, situation.Pose.Point, &budget)
	}

	if budget > 0 || p != nil && p.state == msgs.StateDriving && n.halt.Reason == "" {
		n.budget = thought
	} else {
		n.budget = min(n.budget+thought/2, maxThought)
	}

	choice := n.controller.Choose(situation, rules)
	if n.own.Fault != "" {
		choice.Control = robot.Motion{}
	}
	n.command(choice.Control)
	if p != nil && n.halt.Reason == "" {
		n.review(p, choice)
	}

	status := n.status(choice)
	n.out.status(status)
	n.out.satisfaction(msgs.Float32{Data: float32(status.Satisfaction)})
	n.out.adequacy(msgs.Float32{Data: float32(status.Adequacy)})
	if n.out.preference != nil {
		n.out.preference(n.controller.Preference(status.Header, choice.Control))
	}
}

func (n *Node) command(control robot.Motion) {
	n.out.command(msgs.TwistStamped{
		Header: msgs.Header{Stamp: n.port.Now(), FrameID: n.senses.baseFrame},
		Twist:  msgs.PlanarTwist(control.Linear, control.Angular),
	})
}

// noteHalt finds whether stale input or any other doubt must hold the robot still.
func (n *Node) noteHalt(now time.Duration) {
	fault := n.senses.fault(now)
	switch p := n.pursuit; {
	case n.braking > 0:
		fault = jumpedBack
	case n.chart.Site.AwaitsMap:
		fault = "no map has come on the map topic; start a map server, or name a map file in the site"
	case fault == "" && p != nil && p.lapsed(now):
		fault = "the intention's lease has run out"
	}

	halt := n.senses.bewilderment()
	switch {
	case fault != "":
		if halt = monitor.Input(fault); n.senses.skills.EmergencyStop {
			halt.Remedy = "release the emergency stop"
		}
	case n.own.Fault != "":
		halt = monitor.Trouble{Cause: msgs.CauseConflict, Reason: n.own.Fault, Remedy: "correct the behaviour"}
	}

	if halt != n.halt && halt.Reason != "" {
		n.port.Log().Warn("halted", zap.String("reason", halt.Reason))
	}
	n.halt = halt
}

// startAfresh drops all that was sensed, after the clock or the pose has leapt.
// It keeps the pose and the goal.
func (n *Node) startAfresh(now time.Duration) {
	n.senses.forget(now)
	n.memory.Clear()
	if n.team != nil {
		n.team.standFast()
	}
	if p := n.pursuit; p != nil && p.state != msgs.StateArrived {
		n.pursue(p.intention)
	}
}
