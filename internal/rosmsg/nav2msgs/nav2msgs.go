// Package nav2msgs holds the parts of Nav2's interfaces that have a meaning in Milou, as their client or as
// their server. It knows no node.
package nav2msgs

import (
	"math"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/msgs"
)

// The parts of nav2_msgs/action/NavigateToPose.
type (
	// Goal is where to go, and which way to face there.
	Goal struct{ Pose msgs.PoseStamped }

	// Feedback has a distance and a time of 0 while there is no plan. It serves navigate_through_poses too.
	Feedback struct {
		CurrentPose                            msgs.PoseStamped
		NavigationTime, EstimatedTimeRemaining time.Duration
		NumberOfRecoveries                     int16
		DistanceRemaining                      float32
		NumberOfPosesRemaining                 int16 `ros:"optional"`
	}

	// Result is empty on Humble. No distribution has Failed.
	Result struct {
		ErrorCode uint16 `ros:"optional"`
		ErrorMsg  string `ros:"optional"`
		Failed    bool   `ros:"optional"`
	}
)

// Succeeded reports whether the robot arrived.
func (r Result) Succeeded() bool { return !r.Failed && r.ErrorCode == 0 }

// NavigateAction is Nav2's action navigate_to_pose.
var NavigateAction = bus.Action[Goal, Feedback, Result]{
	Name: "navigate_to_pose", Type: "nav2_msgs/action/NavigateToPose",
}

// ClearService returns the service that empties "local_costmap" or "global_costmap".
func ClearService(costmap string) bus.Service[struct{}, struct{}] {
	return bus.Service[struct{}, struct{}]{
		Name: costmap + "/clear_entirely_" + costmap, Type: "nav2_msgs/srv/ClearEntireCostmap",
	}
}

// CostmapUpdate is map_msgs/OccupancyGridUpdate: a window of cells.
type CostmapUpdate struct {
	X, Y          int32
	Width, Height uint32
	Data          []int8
}

// LocalisedPose is geometry_msgs/PoseWithCovarianceStamped, with its covariance.
type LocalisedPose struct {
	Header msgs.Header
	Pose   struct {
		Pose       msgs.Pose
		Covariance [36]float64
	}
}

// These are indexes into a covariance.
const xx, xy, yy, yawYaw = 0, 1, 7, 35

// NewLocalisedPose returns a pose with the standard deviations of its position and its heading.
func NewLocalisedPose(header msgs.Header, pose msgs.Pose, sigma, yawSigma float64) LocalisedPose {
	p := LocalisedPose{Header: header}
	c := &p.Pose.Covariance
	p.Pose.Pose, c[xx], c[yy], c[yawYaw] = pose, sigma*sigma, sigma*sigma, yawSigma*yawSigma
	return p
}

// Sigmas returns the standard deviations of the position along its worst axis, and of the heading. Both are
// infinite if the covariance is not a number.
func (p *LocalisedPose) Sigmas() (position, yaw float64) {
	c := &p.Pose.Covariance
	if !geom.Finite(c[xx], c[xy], c[yy], c[yawYaw]) {
		return math.Inf(1), math.Inf(1)
	}
	worst := (c[xx]+c[yy])/2 + math.Hypot((c[xx]-c[yy])/2, c[xy])
	return math.Sqrt(max(worst, 0)), math.Sqrt(max(c[yawYaw], 0))
}

// Topics that Nav2's nodes publish.
var (
	PoseTopic = bus.Topic[LocalisedPose]{Name: "amcl_pose", Type: msgs.InitialPoseTopic.Type,
		Delivery: bus.Latched}
	PlanTopic = bus.Topic[msgs.Path]{Name: msgs.PlanTopic.Name, Type: msgs.PlanTopic.Type}

	CostmapTopic = bus.Topic[msgs.OccupancyGrid]{
		Name: "global_costmap/costmap", Type: msgs.MapTopic.Type, Delivery: bus.Latched,
	}
	CostmapUpdateTopic = bus.Topic[CostmapUpdate]{
		Name: "global_costmap/costmap_updates", Type: "map_msgs/msg/OccupancyGridUpdate",
	}
)
