package nav2goal

import (
	"errors"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/rosmsg/nav2msgs"
	"github.com/milou-robot/milou/internal/rosmsg/tf"
	"github.com/milou-robot/milou/msgs"
)

// Navigator is what the navigator's node offers to Nav2's clients.
type Navigator struct {
	Placed  func() bool // the robot has a pose on the map
	HasAMCL func() bool // Nav2's own AMCL runs
	Forget  func()      // drops the obstacles that have been sensed

	// Route finds the way from a point through some places. It calls done later, as the bus calls a node.
	Route func(from geom.Point, places []msgs.Place, done func([]geom.Point, error))
}

// The parts of ComputePathToPose and ComputePathThroughPoses that have a meaning here.
type (
	pathGoal struct {
		Goal, Start msgs.PoseStamped
		UseStart    bool
	}
	pathThroughGoal[Poses any] struct {
		Goals    Poses
		Start    msgs.PoseStamped
		UseStart bool
	}
	pathResult struct {
		Path         msgs.Path
		PlanningTime time.Duration
		ErrorCode    uint16 `ros:"optional"`
		ErrorMsg     string `ros:"optional"`
	}
)

func (r pathResult) Succeeded() bool { return r.ErrorCode == 0 }

// planner answers as Nav2's planner, costmaps and localiser do.
type planner struct {
	Navigator
	Distribution
	port   bus.Port
	tree   *tf.Tree
	status msgs.NavigatorStatus // the latest
}

// StartPlanner serves those of Nav2's interfaces that do not move the robot, and whose types are installed.
func StartPlanner(port bus.Port, d Distribution, navigator Navigator) {
	if !d.hasAction(nav2msgs.NavigateAction.Type) {
		return
	}
	p := &planner{Navigator: navigator, Distribution: d, port: port, tree: tf.Listen(port)}
	msgs.StatusTopic.Subscribe(port, func(status msgs.NavigatorStatus) { p.status = status })
	p.standInForAMCL()

	action := bus.Action[pathGoal, struct{}, pathResult]{
		Name: "compute_path_to_pose", Type: "nav2_msgs/action/ComputePathToPose",
	}
	serve(port, d, action, func(goal pathGoal, _ func(struct{}), finish func(pathResult)) func() {
		p.plan(goal.UseStart, goal.Start, []msgs.PoseStamped{goal.Goal}, toPose, finish)
		return func() {}
	})
	if d.fromKilted() {
		servePathThrough(p, func(g goals) []msgs.PoseStamped { return g.Goals })
	} else {
		servePathThrough(p, func(poses []msgs.PoseStamped) []msgs.PoseStamped { return poses })
	}

	for _, costmap := range []string{"local_costmap", "global_costmap"} {
		service := nav2msgs.ClearService(costmap)
		if d(service.Type + "_Request") {
			service.Serve(port, func(_ struct{}, reply func(struct{})) {
				p.Forget()
				reply(struct{}{})
			})
		}
	}
}

func servePathThrough[Poses any](p *planner, list func(Poses) []msgs.PoseStamped) {
	action := bus.Action[pathThroughGoal[Poses], struct{}, pathResult]{
		Name: "compute_path_through_poses", Type: "nav2_msgs/action/ComputePathThroughPoses",
	}
	serve(p.port, p.Distribution, action, func(
		goal pathThroughGoal[Poses], _ func(struct{}), finish func(pathResult),
	) func() {
		p.plan(goal.UseStart, goal.Start, list(goal.Goals), throughPoses, finish)
		return func() {}
	})
}

func (p *planner) plan(
	useStart bool, start msgs.PoseStamped, poses []msgs.PoseStamped, codes errorCodes, finish func(pathResult),
) {
	const maxPoses = 1000

	fail := func(code uint16, why error) { finish(pathResult{ErrorCode: code, ErrorMsg: why.Error()}) }
	switch {
	case len(poses) == 0 || len(poses) > maxPoses:
		fail(codes.unknown, errors.New("give 1 to 1,000 poses"))
		return
	case !useStart && !p.Placed():
		fail(codes.frame, errors.New("the robot does not know where it is; give a start"))
		return
	case !useStart:
		start = msgs.PoseStamped{Pose: p.status.Pose}
	}

	var places []msgs.Place
	for _, pose := range append([]msgs.PoseStamped{start}, poses...) {
		at, err := place(p.tree, pose)
		if err == nil && !geom.Finite(at.X, at.Y, at.Yaw) {
			err = errors.New("a pose is not a number")
		}
		if err != nil {
			fail(codes.frame, err)
			return
		}
		at.Radius = site.DefaultRadius
		places = append(places, at)
	}

	began := p.port.Now()
	p.Route(geom.Point{X: places[0].X, Y: places[0].Y}, places[1:], func(points []geom.Point, err error) {
		if err != nil {
			fail(codes.noPath, err)
			return
		}
		finish(pathResult{Path: p.path(points, places[len(places)-1].Yaw),
			PlanningTime: max(p.port.Now()-began, 0)})
	})
}

// path returns poses that face along some points, and end at a heading.
func (p *planner) path(points []geom.Point, lastYaw float64) msgs.Path {
	path := msgs.Path{Header: msgs.Header{Stamp: p.port.Now(), FrameID: msgs.MapFrame}}
	for i, at := range points {
		yaw := lastYaw
		if i+1 < len(points) {
			yaw = points[i+1].Sub(at).Angle()
		}
		path.Poses = append(path.Poses, msgs.PoseStamped{Header: path.Header,
			Pose: msgs.PlanarPose(at.X, at.Y, yaw)})
	}
	return path
}
