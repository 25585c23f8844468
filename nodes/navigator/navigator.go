// Package navigator is the node that gets the robot to a place: the Thinking Cap of
// Saffiotti and others. In every control cycle it blends fuzzy behaviours as a B-plan
// directs, and reports how satisfied its goal is and how adequate the plan.
//
// It knows the site, the robot and what the sensors say. It may not know the missions, or
// the truth about the world.
//
// Start reading at Node.tick, which is the control cycle. The files are:
//
//	navigator.go     the node, its topics and its cycle
//	sensors.go       sonar input, and the check for stale input
//	scans.go         the scans of each lidar: their timing, and whether it is blind
//	localiser.go     the pose: odometry, initialpose and map → odom
//	lost.go          doubt about the pose, and where the robot is declared lost
//	inquiry.go       driving to a lookout, to find out where the robot is
//	inspection.go    going to see whether mapped furniture is gone
//	keepout.go       the margin from keep-out zones
//	hazards.go       what the bumpers and the cliff sensors have found
//	odometry.go      where the robot was when a late reading was made
//	surroundings.go  what the parts below may read of the floor round the robot
//	goal.go          the active goal, and planning routes to it
//	drive.go         following a route, and noticing that it is blocked
//	manoeuvring.go   getting out of a spot that is too tight to turn in
//	bystanders.go    the people who are tracked, and those who may be about
//	courtesy.go      keeping to a side, waiting at doorways, and slowing for blind corners
//	busy_ways.go     going round floor that people keep busy
//	waiting.go       waiting out of the way
//	field.go         when to rebuild the navigation field round the robot
//	arrival.go       the last turn at a goal, and the claim to have arrived
//	backing.go       reversing to a goal that lies straight behind
//	passing.go       driving through a goal without stopping
//	certainty.go     whether the pose is surely within a goal
//	floors.go        changing floors, and what is kept of each
//	doors.go         automatic doors, and the zones that the route must keep out of
//	status.go        the status: satisfaction, adequacy and their reasons
//	learning.go      what is remembered of doors and blockages
//	map_changes.go   applying and publishing what is learned of the map
//	underfoot.go     driving off furniture that the map has under the robot
//	team.go          messages to and from other robots
//	right_of_way.go  stopping for other robots
//	yielding.go      driving to a passing place to let one by
//	atlas.go         the static costmap and planner graph, which navigators can share
//	survey.go        how well the robot could localise at a place, for milou check
//	checkpoint.go    what outlasts a restart
//	recall.go        checking the last pose against the sensors, after the robot has been off
//
// The algorithms are in the packages under internal, which know no topic:
//
//	localise    the hypotheses about the pose, their Kalman filters, and relocalisation
//	mapchange   which furniture is gone, and which new things stay
//	perception  the local obstacle grid, doors, walls and tracks of people
//	navfield    the local navigation function, by fast marching
//	bplan       the rules of a B-plan, from a route
//	controller  the fuzzy behaviours, their blending, and the braking check
//	manoeuvre   paths of short moves, with the real footprint
//	traffic     right of way between robots
//
// What any navigator needs is under internal/planning, at the top of the module:
//
//	staticmap   the static costmap, and the robot's margins
//	structure   which parts of the map are walls, and which furniture
//	planner     the global planner: A* on a lattice
//	facilities  riding lifts, and asking for doors
//	estimates   the service that estimates journeys
//	monitor     satisfaction, adequacy and progress
//	sightings   what has been seen shut, and open again
//	experience  statistics of doors and slow spots
package navigator

import (
	"cmp"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/behaviour"
	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/planning/monitor"
	"github.com/milou-robot/milou/internal/planning/planner"
	"github.com/milou-robot/milou/internal/planning/sightings"
	"github.com/milou-robot/milou/internal/planning/staticmap"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator/internal/bplan"
	"github.com/milou-robot/milou/nodes/navigator/internal/controller"
)

// cycleBudget is the steps of search for planning and estimating in one cycle: about half a
// millisecond's worth. A robot that stands waiting for a search gets more, up to maxCycleBudget.
const (
	cycleBudget    planner.Budget = 10_000
	maxCycleBudget                = 6 * cycleBudget
)

// pointsCapacity is the initial capacity of a list of obstacle points: enough for a cluttered floor.
const pointsCapacity = 4096

const jumpedBack = "the clock jumped back"

// Config is what a navigator is told.
type Config struct {
	Atlas *Atlas

	// Start is where the robot stands. If it is nil, the robot waits for initialpose or another localiser.
	Start *geom.Pose

	// Last is where an earlier run left the robot. If it is not nil, the robot stands until its readings bear
	// out that pose, Start or another.
	Last *LastPose

	// AwaitFrames is how long to wait for tf_static to say where the sensors are. After that,
	// the mounts in the robot file are used.
	AwaitFrames time.Duration

	// Behaviours are the user's own, to add to every B-plan.
	Behaviours []behaviour.Behaviour

	// Floor names the floor of Start, in a building that has floors. The default is the first.
	Floor string

	// Experience is what an earlier run learned, and MapChanges how it found the floor to differ from the map.
	// Each has an entry for each floor, or none.
	Experience []msgs.Experience
	MapChanges []msgs.MapChanges

	// OnFloor is told when the robot has come to another floor. It may be nil.
	OnFloor func(floor *site.Site)

	// Robot is the name by which the robot asks for doors and lifts, if it is in no team.
	Robot string

	// Name is the robot's name in its team. If it is empty, the robot is alone.
	Name string

	// Hold says why the robot may not drive, and is called in every cycle. It may be nil.
	Hold func() string

	// Watched makes the navigator publish its preference in each cycle, which only displays need.
	Watched bool
}

// Node is the running navigator.
type Node struct {
	*floor   // the one that the robot is on
	building building
	costmap  *staticmap.Costmap
	lattice  *planner.Lattice
	port     bus.Port
	out      publishers

	sensors       *sensors
	memory        *planner.Memory
	planner       *planner.Planner
	prospect      *planner.Prospect // nil until it is needed
	onwardPlanner *planner.Planner  // nil until it is needed
	field         *localField
	controller    *controller.Controller
	user          *bplan.UserBehaviours
	learned       learnedMap
	inquiry       inquiry
	fences        fences
	hazards       hazards
	bystanders    bystanders
	manoeuvres    manoeuvres
	sightings     *sightings.Log
	routes        monitor.Routes
	team          *team // nil if the robot is alone

	start      *LastPose     // Config.Start with its floor, or nil
	hold       func() string // nil, or Config.Hold
	speedLimit float64       // m/s that LimitSpeed has set, or 0

	lastTick time.Duration
	budget   planner.Budget  // the steps of search for the next cycle
	braking  time.Duration   // how much longer the robot is held after a jump of the clock
	active   *activeGoal     // nil if there is no goal
	idleID   uint64          // the ID of the last intention to stay
	halt     monitor.Trouble // why the robot is held still, if it is
	logged   monitor.Trouble // the halt as the log has it, which leaves out a short wait for input at a start

	// Scratch space, to spare the cycle allocations.
	points    []geom.Point
	through   []geom.Point
	tooClose  []geom.Pose
	sensed    grid.Clearance
	situation controller.Situation
	lists     lists
}

type publishers struct {
	command      func(msgs.TwistStamped)
	status       func(msgs.NavigatorStatus)
	satisfaction func(msgs.Float32)
	adequacy     func(msgs.Float32)
	path         func(msgs.Path)
	bplan        func(msgs.BPlan)
	experience   func(msgs.Experience)
	preference   func(msgs.Preference) // nil unless Config.Watched is set
}

// Start runs a navigator.
func Start(port bus.Port, config Config) *Node {
	floors := newFloors(config)
	here := floors[config.Atlas.site.Level(config.Floor)]
	atlas, costmap := here.atlas, here.atlas.costmap.Fork()
	n := &Node{
		floor: here, port: port, hold: config.Hold,
		out: publishers{
			command:      msgs.CommandTopic.Publisher(port),
			status:       msgs.StatusTopic.Publisher(port),
			satisfaction: msgs.SatisfactionTopic.Publisher(port),
			adequacy:     msgs.AdequacyTopic.Publisher(port),
			path:         msgs.PlanTopic.Publisher(port),
			bplan:        msgs.BPlanTopic.Publisher(port),
			experience:   msgs.ExperienceTopic.Publisher(port),
		},
		sensors:    newSensors(port, config, costmap, here.changes),
		tooClose:   make([]geom.Pose, 0, 4),
		controller: controller.New(atlas.costmap.Model, atlas.costmap.Margins),
		user:       bplan.NewUserBehaviours(config.Behaviours),
		learned: learnedMap{
			kept: here.changes, publish: msgs.MapChangesTopic.Publisher(port), publishedAt: port.Now(),
		},
		lastTick: port.Now(),
		points:   make([]geom.Point, 0, pointsCapacity),
		budget:   cycleBudget,
	}
	n.fences, n.manoeuvres = fences{n.sensors.localiser}, newManoeuvres(costmap.Model)
	n.sightings = sightings.NewLog(n.experience, n.out.experience)
	n.useAtlas(atlas, costmap)
	if config.Name != "" {
		n.joinTeam(config.Name)
	}
	if config.Watched {
		n.out.preference = msgs.PreferenceTopic.Publisher(port)
	}

	n.building.start(n, floors, config)
	if config.Start != nil {
		n.start = &LastPose{Floor: here.atlas.site.Floor, Pose: *config.Start}
	}
	if config.Last != nil {
		n.beginRecall(*config.Last)
	}
	msgs.IntentionTopic.Subscribe(port, n.building.intend)
	msgs.InitialPoseTopic.Subscribe(port, n.building.onInitialPose)
	msgs.ContactTopic.Subscribe(port, n.onContact)
	msgs.EstimateService.Serve(port, n.building.estimate)
	port.Every(msgs.Cycle, n.tick)
	return n
}

// Fault says why the robot is held still. It is empty if the robot is free to drive.
func (n *Node) Fault() string {
	if n.halt.Cause == msgs.CauseLost {
		return n.halt.Reason + "; " + n.halt.Remedy
	}
	return n.halt.Reason
}

// Placed reports whether the robot has a pose on the map.
func (n *Node) Placed() bool { return n.sensors.placed }

// ForgetObstacles drops the blockages and obstacles that have been sensed. It keeps those that are close to
// the robot, which a sensor may not see again in time.
func (n *Node) ForgetObstacles() {
	const kept = 1.0 // m from the body

	n.memory.Clear()
	n.sensors.perception.ForgetBeyond(n.sensors.pose().Point, n.costmap.Margins.Reach+kept)
}

// LimitSpeed sets a limit in m/s that holds everywhere. One that is not above 0 lifts it.
func (n *Node) LimitSpeed(limit float64) {
	n.speedLimit = 0
	if limit > 0 {
		n.speedLimit = limit
	}
}

// Stop stops the robot, for a navigator that is about to end.
func (n *Node) Stop() { n.command(robot.Motion{}) }

// Behaviours returns the names of all behaviours that a status can list: the built-in and the user's own.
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

// onIntention starts on a new intention, or renews the lease of the active one.
func (n *Node) onIntention(intention msgs.Intention) {
	switch g := n.active; {
	case intention.Stay:
		n.active = nil
		n.idleID = intention.ID
		n.out.path(msgs.Path{Header: n.header()})
		if n.team != nil {
			n.team.stay, n.team.stayAt = intention, n.port.Now()
		}
	case g != nil && intention.Renews(&g.intention):
		g.renewed = n.port.Now()
	case g != nil && g.carriesOn(&intention):
		g.intention, g.renewed = intention, n.port.Now()
		n.inquiry.restart()
		n.publishPlan(g, []*planner.Route{g.route})
		n.planOnward(g)
	default:
		n.user.Fault = ""
		n.inquiry.restart()
		n.startGoal(intention)
	}
}

// tick is the control cycle.
func (n *Node) tick() {
	now := n.port.Now()
	n.braking -= msgs.Cycle
	if now < n.lastTick {
		n.port.Log().Warn(jumpedBack)
		n.braking = time.Duration(n.costmap.Model.StoppingTime()*float64(time.Second)) + msgs.ReadingLife
		n.sensors.claim.RivalAt = min(n.sensors.claim.RivalAt, now)
		n.startAfresh(now)
	}
	n.lastTick = now

	n.building.steer()
	budget := n.budget
	if n.sensors.recall != nil {
		n.workOnRecall(now)
	} else {
		n.sensors.checkPose(&budget)
	}
	n.sensors.syncTransform(now)
	if n.sensors.jumped {
		n.learned.undo()
		before := n.sensors.perception
		n.startAfresh(now)
		n.sensors.perception.KeepClose(before, n.sensors.pose())
	}

	if n.team != nil {
		n.team.beginCycle(n.sensors.perception)
	}
	n.sensors.endCycle(now)
	n.bystanders.notice(n.costmap.Model.Body, n.sensors.pose(), n.sensors.perception)
	n.sensors.perception.Hazards = n.hazardPoints(now)
	n.endCoast(n.active, now)
	n.updateHalt(now)
	n.sensors.jumped = false
	n.updateMemory(now)
	n.sensors.changes.Scrutinising = n.active != nil && n.active.inspection.phase >= approaching
	if n.learned.update(now, n.halt.Reason != "", &budget) && n.active != nil {
		n.active.onCostmapRevised()
	}

	situation := &n.situation
	*situation = controller.Situation{Delay: n.sensors.response.Delay() + n.sensors.lateness()}
	situation.Pose, situation.Velocity = n.sensors.ahead(now)
	g, rules := n.active, bplan.Still
	if g != nil && n.halt.Reason == "" {
		if n.pass(g, &budget) {
			g = n.active
		}
		n.advance(g, &budget)
	}
	if n.team != nil {
		rules = turnTaker{n.around(), n, n.halt.Reason != ""}.driveInTeam(g, situation, &budget)
		n.team.broadcast(n.sensors)
	} else if g != nil && n.halt.Reason == "" {
		rules = n.drive(g, situation)
	}
	if n.sensors.placed && !n.costmap.Site.AwaitsMap {
		n.building.work(now, situation.Pose.Point, &budget)
	}

	if budget > 0 || g != nil && g.state == msgs.StateDriving && n.halt.Reason == "" {
		n.budget = cycleBudget
	} else {
		n.budget = min(n.budget+cycleBudget/2, maxCycleBudget)
	}

	choice := n.controller.Choose(situation, rules)
	if n.user.Fault != "" {
		choice.Control = robot.Motion{}
	}
	n.command(choice.Control)
	n.manoeuvres.observe(n.sensors.pose(), choice.Control, n.sensors.velocity)
	if g != nil && n.halt.Reason == "" {
		n.reviewChoice(g, choice)
	}

	status := n.status(choice)
	n.building.report(&status)
	n.out.status(status)
	n.out.satisfaction(msgs.Float32{Data: float32(status.Satisfaction)})
	n.out.adequacy(msgs.Float32{Data: float32(status.Adequacy)})
	if n.out.preference != nil {
		n.out.preference(n.controller.Preference(status.Header, choice.Control))
	}
}

func (n *Node) command(control robot.Motion) {
	n.sensors.response.Command(n.port.Now(), control)
	n.out.command(msgs.TwistStamped{
		Header: msgs.Header{Stamp: n.port.Now(), FrameID: n.sensors.baseFrame},
		Twist:  msgs.PlanarTwist(control.Linear, control.Angular),
	})
}

// updateHalt decides whether the robot must stand still: for stale input, a faulty
// behaviour, or being lost.
func (n *Node) updateHalt(now time.Duration) {
	fault := n.sensors.fault(now)
	if fault == "" && n.hold != nil {
		fault = n.hold()
	}
	switch g := n.active; {
	case n.braking > 0:
		fault = jumpedBack
	case n.costmap.Site.AwaitsMap:
		fault = monitor.NoMap.Reason
	case fault == "" && g != nil && g.leaseExpired(now):
		fault = monitor.Lapsed.Reason
	}

	halt := n.sensors.lostReason()
	switch {
	case n.sensors.jumped && n.halt == recallingTrouble:
		halt = n.halt
	case n.sensors.jumped && n.sensors.comparesWithMap(): // the readings were dropped, and are not at fault
		halt = cmp.Or(halt, checkingTrouble)
	case fault != "":
		halt = monitor.Input(fault)
		if n.sensors.skills.EmergencyStop {
			halt.Remedy = "release the emergency stop"
		}
	case n.user.Fault != "":
		halt = monitor.Trouble{Cause: msgs.CauseConflict, Reason: n.user.Fault, Remedy: "correct the behaviour"}
	}

	n.halt = halt
	if settled := (now - n.sensors.clearedAt).Abs() >= firstReadingTime; settled ||
		halt.Cause != msgs.CauseInput {
		if halt != n.logged && halt.Reason != "" {
			n.port.Log().Warn("halted", zap.String("reason", halt.Reason))
		}
		n.logged = halt
	}
}

// startAfresh drops all that was sensed, after the clock or the pose has jumped. It keeps
// the pose and the goal.
func (n *Node) startAfresh(now time.Duration) {
	n.sensors.clearReadings(now)
	n.memory.Clear()
	n.manoeuvres.trail.Clear()
	n.inquiry.question, n.inquiry.seeking, n.inquiry.visited = noQuestion, false, nil
	if n.team != nil {
		n.team.holdPosition()
	}
	if g := n.active; g != nil && g.passing.coasting {
		n.endCoast(g, now+2*longestCoast)
	} else if g != nil && g.state != msgs.StateArrived {
		n.startGoal(g.intention)
	}
}
