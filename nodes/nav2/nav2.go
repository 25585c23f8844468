// Package nav2 is a navigator that has Nav2 do the driving. It turns each intention into goals of
// navigate_to_pose, and derives satisfaction and adequacy from the pose, Nav2's plan, the slip of time and
// Nav2's recoveries. It estimates journeys with Milou's own planner, so Nav2's is never held up.
//
// It knows the site, the robot's body and what Nav2 publishes. It may not know the missions, or the truth
// about the world. Start reading at Node.tick. The files are:
//
//	nav2.go      the node, its topics and its cycle
//	client.go    the goals that Nav2 has been sent, and what it says of them
//	pose.go      the robot's pose, from tf and amcl_pose
//	costmap.go   Nav2's global costmap
//	sight.go     the doors and blockages that the costmap shows
//	journey.go   the active intention: planning a route, and following how Nav2 gets on
//	steering.go  keeping Nav2 from ways that the site or the intention forbids
//	fences.go    how near the robot and Nav2's plans come to keep-out zones
//	arrival.go   the last corrections, and the claim to have arrived
//	progress.go  the slip of time, and Nav2's recoveries
//	status.go    satisfaction, adequacy and their reasons
//	stop.go      the emergency stop
package nav2

import (
	"math"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/planning/estimates"
	"github.com/milou-robot/milou/internal/planning/experience"
	"github.com/milou-robot/milou/internal/planning/monitor"
	"github.com/milou-robot/milou/internal/planning/planner"
	"github.com/milou-robot/milou/internal/planning/sightings"
	"github.com/milou-robot/milou/internal/planning/staticmap"
	"github.com/milou-robot/milou/msgs"
)

// cycleBudget is the steps of search for planning and estimating in one cycle: a few milliseconds' worth.
const cycleBudget planner.Budget = 60_000

// Atlas is the static costmap and planner graph of a site, for one robot. It takes a while to build.
type Atlas struct {
	costmap *staticmap.Costmap
	lattice *planner.Lattice
}

// NewAtlas builds the atlas of a site. Of the robot, only the body and the limits of its motion count.
func NewAtlas(s *site.Site, model *robot.Model) *Atlas {
	seeing := *model // what it senses is Nav2's concern
	seeing.Sonar, seeing.Lidar = nil, &robot.Lidar{Span: 2 * math.Pi, MaxRange: staticmap.LidarMarkRange}
	c := staticmap.New(s, &seeing)
	return &Atlas{c, planner.NewLattice(c)}
}

// Config is what the node is told.
type Config struct {
	Atlas *Atlas

	// BaseFrame is the robot's frame on tf.
	BaseFrame string

	// Experience is what an earlier run learned of the site.
	Experience msgs.Experience

	// CostmapUpdates makes the node follow global_costmap/costmap_updates, whose type may not be installed.
	CostmapUpdates bool

	// Hold says why Nav2 may not be sent a goal, and is called in every cycle. It may be nil.
	Hold func() string
}

// Node is the running node.
type Node struct {
	port bus.Port
	out  publishers
	*Atlas

	nav2      *client
	pose      *poseListener
	seen      *costmap
	stop      *emergencyStop
	sight     sight
	outside   func() string // Config.Hold
	planner   *planner.Planner
	estimates estimates.Server
	routes    monitor.Routes

	experience *experience.Experience
	sightings  *sightings.Log

	// pace is how long Nav2 takes for a second of an estimate.
	pace float64

	active   *journey        // nil if there is no goal
	idleID   uint64          // the ID of the last intention to stay
	halt     monitor.Trouble // why the robot is held still, if it is
	lastTick time.Duration
}

type publishers struct {
	status                 func(msgs.NavigatorStatus)
	satisfaction, adequacy func(msgs.Float32)
	experience             func(msgs.Experience)
	bplan                  func(msgs.BPlan)
}

// Start runs the node.
func Start(port bus.Port, config Config) *Node {
	c := config.Atlas.costmap
	n := &Node{
		port: port,
		out: publishers{
			status: msgs.StatusTopic.Publisher(port), bplan: msgs.BPlanTopic.Publisher(port),
			satisfaction: msgs.SatisfactionTopic.Publisher(port), adequacy: msgs.AdequacyTopic.Publisher(port),
		},
		nav2: newClient(port), pose: listenForPose(port, config.BaseFrame),
		seen: followCostmap(port, config.CostmapUpdates), outside: config.Hold,
		experience: experience.New(c.Site, c.Model.Speed.Linear, config.Experience),
		pace:       firstPace, lastTick: port.Now(),
	}
	n.stop = newEmergencyStop(port, n.nav2.cancel)
	n.out.experience = msgs.ExperienceTopic.Publisher(port)
	n.sightings = sightings.NewLog(n.experience, n.out.experience)
	n.SetAtlas(config.Atlas)

	msgs.IntentionTopic.Subscribe(port, n.onIntention)
	msgs.EstimateService.Serve(port, n.onEstimate)
	port.Every(msgs.Cycle, n.tick)
	return n
}

// SetAtlas changes to a newer map of the same site, in the same frame.
func (n *Node) SetAtlas(atlas *Atlas) {
	before := n.sightings.Memory
	n.Atlas, n.planner = atlas, planner.NewPlanner(atlas.lattice)
	n.sightings.Memory = planner.NewMemory(atlas.lattice, n.experience)
	if before != nil {
		n.sightings.Memory.Doors = before.Doors
	}
	n.estimates.Use(atlas.costmap.Site, n.sightings.Memory)

	if j := n.active; j != nil && j.state != msgs.StateArrived && !j.malformed {
		j.goal = n.lattice.Goal(j.goal.Place)
		n.replan(j, "the map has changed")
	}
}

// SetSite changes to the atlas of a site that has been edited. What has been seen of the doors is dropped,
// and any goal is begun again.
func (n *Node) SetSite(atlas *Atlas) {
	c, before := atlas.costmap, n.active
	n.nav2.cancel()
	n.experience = experience.New(c.Site, c.Model.Speed.Linear, n.experience.Message())
	n.sightings, n.sight, n.active = sightings.NewLog(n.experience, n.out.experience), sight{}, nil
	n.SetAtlas(atlas)
	if before != nil && before.intention.Lease == 0 && before.state != msgs.StateArrived {
		n.begin(before.intention)
	}
}

// Fault says why the robot is held still. It is empty if the robot is free to drive.
func (n *Node) Fault() string { return n.halt.Reason }

// Busy reports whether Nav2 may have a goal from this node, or be sent one in this cycle.
func (n *Node) Busy() bool {
	return len(n.nav2.open) > 0 || n.active != nil && n.active.state != msgs.StateArrived
}

// Experience returns all that has been learned of the site, for Config to give to a later run.
func (n *Node) Experience() msgs.Experience { return n.experience.Message() }

// Stop cancels Nav2's goal, for a node that is about to end.
func (n *Node) Stop() { n.nav2.cancel() }

// Latched reports whether the emergency stop is latched.
func (n *Node) Latched() bool { return n.stop.latched }

// Latch engages the emergency stop.
func (n *Node) Latch() { n.stop.set(true) }

func (n *Node) header() msgs.Header { return msgs.Header{Stamp: n.port.Now(), FrameID: msgs.MapFrame} }

// onIntention starts on a new intention, or renews the lease of the active one.
func (n *Node) onIntention(intention msgs.Intention) {
	switch j := n.active; {
	case intention.Stay:
		n.active, n.idleID = nil, intention.ID
		n.nav2.cancel()
	case j != nil && intention.Renews(&j.intention):
		j.renewed = n.port.Now()
	default:
		n.begin(intention)
	}
}

// onEstimate answers with the planner's times, at Nav2's pace.
func (n *Node) onEstimate(request msgs.EstimateRequest, reply func(msgs.EstimateResponse)) {
	n.estimates.Accept(request, func(response msgs.EstimateResponse) {
		for i := range response.Estimates {
			e := &response.Estimates[i]
			e.Direct.Time, e.Detour.Time, e.TimeToReach = n.pace*e.Direct.Time, n.pace*e.Detour.Time,
				n.pace*e.TimeToReach
		}
		reply(response)
	})
}

// tick is the control cycle.
func (n *Node) tick() {
	now, budget := n.port.Now(), cycleBudget
	if now < n.lastTick { // the clock has jumped back
		n.nav2.cancel()
		n.sightings.Memory.Clear()
		if j := n.active; j != nil && j.state != msgs.StateArrived {
			n.begin(j.intention)
		}
	}
	n.lastTick = now

	n.pose.update(now)
	hold := n.hold(now)
	if hold.Reason == "" {
		n.look(now)
	}
	if n.active == nil || hold.Reason != "" {
		n.nav2.cancel()
	} else {
		n.advance(n.active, &budget)
	}

	if hold.Reason == "" && n.active != nil && n.active.state == msgs.StateDriving {
		hold = n.nav2.trouble()
	}
	if hold != n.halt && hold.Reason != "" {
		n.port.Log().Warn("halted", zap.String("reason", hold.Reason))
	}
	n.halt = hold

	if n.pose.known && !n.costmap.Site.AwaitsMap {
		n.estimates.Work(now, n.pose.Point, &budget)
	}
	n.sightings.EndCycle(now)

	status := n.status()
	n.out.status(status)
	n.out.satisfaction(msgs.Float32{Data: float32(status.Satisfaction)})
	n.out.adequacy(msgs.Float32{Data: float32(status.Adequacy)})
}

// hold returns why Nav2 may have no goal now, if there is a reason.
func (n *Node) hold(now time.Duration) monitor.Trouble {
	outside := ""
	if n.outside != nil {
		outside = n.outside()
	}

	switch j := n.active; {
	case n.stop.latched:
		return latchedTrouble
	case outside != "":
		return monitor.Input(outside)
	case n.costmap.Site.AwaitsMap:
		return monitor.NoMap
	case n.pose.fault != "":
		return monitor.Input(n.pose.fault)
	case n.nav2.unheard:
		return monitor.Trouble{
			Cause: msgs.CauseInput, Reason: "Nav2's plan is not heard, so its way cannot be checked",
			Remedy: "remap the topic plan to that of Nav2's planner",
		}
	case j != nil && j.state != msgs.StateArrived && j.intention.Lapsed(now-j.renewed):
		return monitor.Lapsed
	default:
		return monitor.Trouble{}
	}
}
