package navigator

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/planning/estimates"
	"github.com/milou-robot/milou/internal/planning/experience"
	"github.com/milou-robot/milou/internal/planning/facilities"
	"github.com/milou-robot/milou/internal/planning/planner"
	"github.com/milou-robot/milou/internal/planning/sightings"
	"github.com/milou-robot/milou/msgs"
)

// A cabin lies up to cabinSigma metres and cabinYawSigma radians from where the site has it, as standard
// deviations.
const cabinSigma, cabinYawSigma = 0.1, 0.04

// floor is what the navigator keeps of one floor, wherever the robot is.
type floor struct {
	atlas      *Atlas
	experience *experience.Experience
	estimates  estimates.Server
	changes    msgs.MapChanges // what had been learned of its map when the robot last left it
}

func newFloors(config Config) (floors []*floor) {
	for level, s := range config.Atlas.site.EachFloor() {
		f := &floor{atlas: config.Atlas.On(s.Floor)}
		var before msgs.Experience
		if level < len(config.Experience) {
			before = config.Experience[level]
		}
		if level < len(config.MapChanges) {
			f.changes = config.MapChanges[level]
		}
		f.experience = experience.New(s, f.atlas.costmap.Model.Speed.Linear, before)
		floors = append(floors, f)
	}
	return floors
}

// building is the navigator's part in using a building's lifts and automatic doors. It implements
// facilities.Navigator.
type building struct {
	n       *Node
	site    *site.Site
	floors  []*floor
	onFloor func(*site.Site)

	publishPose func(msgs.PoseWithCovarianceStamped) // for an external localiser

	doors    facilities.Doors  // its requests are nil if the site has nothing to ask for
	rider    *facilities.Rider // nil unless the site has floors
	admitted string            // the lift that routes may lead into
}

func (b *building) start(n *Node, floors []*floor, config Config) {
	*b = building{n: n, site: config.Atlas.site, floors: floors, onFloor: config.OnFloor}
	for _, f := range floors {
		if f != n.floor {
			f.estimates.Use(f.atlas.site, planner.NewMemory(f.atlas.lattice, f.experience))
		}
	}
	if !b.site.HasFacilities() && len(b.site.Floors) == 0 {
		return
	}

	name := cmp.Or(config.Name, config.Robot)
	b.doors.Requests = facilities.NewRequests(name, msgs.AccessTopic.Publisher(n.port))
	if len(b.site.Floors) > 0 {
		b.rider = facilities.NewRider(facilities.Config{
			Site: b.site, Floor: n.costmap.Site.Floor, Reach: n.costmap.Margins.Reach,
			Speed: n.costmap.Model.Speed.Linear, Now: n.port.Now,
		}, b, b.doors.Requests)
		b.publishPose = msgs.InitialPoseTopic.Publisher(n.port)
		msgs.LiftTopic.Subscribe(n.port, b.rider.Hear)
		msgs.AccessTopic.Subscribe(n.port, b.rider.Overhear)
	}
}

func (b *building) intend(intention msgs.Intention) {
	if b.rider != nil {
		b.rider.Intend(intention)
	} else {
		b.n.onIntention(intention)
	}
}

func (b *building) estimate(request msgs.EstimateRequest, reply func(msgs.EstimateResponse)) {
	if b.rider != nil {
		b.rider.Estimate(request, reply)
	} else {
		b.n.estimates.Accept(request, reply)
	}
}

// work answers the requests for estimates on every floor.
func (b *building) work(now time.Duration, robot geom.Point, budget *planner.Budget) {
	for _, f := range b.floors {
		f.estimates.Work(now, robot, budget)
	}
}

func (b *building) clearing() bool { return b.rider != nil && b.rider.Clearing() }

func (b *building) steer() {
	if b.rider != nil {
		b.rider.Steer()
	}
}

// report ends a cycle. It completes the status, and sends the requests for doors and lifts.
func (b *building) report(status *msgs.NavigatorStatus) {
	status.Floor = b.n.costmap.Site.Floor
	if b.doors.Requests == nil {
		return
	}
	now := b.n.port.Now()
	b.doors.Hold(b.n.sensors.pose().Point, b.n.costmap.Margins.Reach, status.State == msgs.StateBlocked, now)
	if b.rider != nil {
		b.rider.Report(status)
	}
	b.doors.Requests.EndCycle(now)
}

// rules returns what the lifts add to a B-plan.
func (b *building) rules() []msgs.Rule {
	if b.rider == nil {
		return nil
	}
	return b.rider.Rules()
}

// EstimateOn implements facilities.Floors.
func (b *building) EstimateOn(name string, request msgs.EstimateRequest, reply func(msgs.EstimateResponse)) {
	b.floors[b.site.Level(name)].estimates.Accept(request, reply)
}

// HabitsOn implements facilities.Floors.
func (b *building) HabitsOn(name string) facilities.Habits {
	return b.floors[b.site.Level(name)].experience
}

// Pursue implements facilities.Navigator.
func (b *building) Pursue(intention msgs.Intention) { b.n.onIntention(intention) }

// Admit implements facilities.Navigator.
func (b *building) Admit(lift string) { b.admitted, b.n.memory.Admitted = lift, lift }

// ChangeFloor implements facilities.Navigator.
func (b *building) ChangeFloor(lift *site.Lift, to string) {
	belief := b.n.sensors.belief
	pose := lift.Carry(belief.Pose(), b.n.costmap.Site.Floor, to)
	sigma := math.Hypot(belief.Sigma(), cabinSigma)
	yawSigma := math.Hypot(belief.Leader().YawSigma(), cabinYawSigma)
	b.moveTo(to)
	belief.Reset(pose, sigma, yawSigma)
	b.n.startAfresh(b.n.port.Now())
	if b.n.sensors.claim.Yielded {
		told := msgs.PoseWithCovarianceStamped{Header: b.n.header()}
		told.Pose.Pose = msgs.PlanarPose(pose.X, pose.Y, pose.Yaw)
		c := &told.Pose.Covariance
		c[0], c[7], c[35] = sigma*sigma, sigma*sigma, yawSigma*yawSigma // x, y and yaw
		b.publishPose(told)
	}
}

// moveTo changes to the map of a floor. The caller gives the pose there.
func (b *building) moveTo(name string) {
	n, next := b.n, b.floors[b.site.Level(name)]
	if next == n.floor {
		return
	}
	if n.changes = n.learned.latest(); n.learned.located {
		n.learned.publish(n.changes)
	}
	n.out.experience(n.experience.Message())

	n.floor, n.active, n.hazards.bumps = next, nil, nil
	n.sightings = sightings.NewLog(n.experience, n.out.experience)
	n.openMap(next.atlas)
	if b.onFloor != nil {
		b.onFloor(next.atlas.site)
	}
	n.port.Log().Info("changed floor", zap.String("to", next.atlas.site.Floor))
}

// onInitialPose takes a frame such as "map/upper" to mean that the robot is on that floor.
func (b *building) onInitialPose(message msgs.PoseWithCovarianceStamped) {
	name, names := strings.CutPrefix(message.Header.FrameID, msgs.MapFrame+"/")
	if names && slices.Contains(b.site.FloorNames(), name) {
		b.moveTo(name)
		message.Header.FrameID = msgs.MapFrame
	}
	b.n.sensors.onInitialPose(message)
}
