// Package nav2goal serves what users of Nav2 and RViz are used to: the goal_pose
// topic and the navigate_to_pose action. It makes missions of their goals, so the
// deliberator still decides. As in Nav2, such a goal replaces the one before.
// The package knows no particular site.
package nav2goal

import (
	"cmp"
	"fmt"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/rosmsg/tf"
	"github.com/milou-robot/milou/msgs"
)

// missionName is the name of every mission that comes from a pose.
const missionName = "pose goal"

// The parts of nav2_msgs/action/NavigateToPose that have a meaning here.
type (
	// Goal is where to go, and which way to face there.
	Goal struct{ Pose msgs.PoseStamped }

	// Feedback has an infinite distance, and the longest time, while there is no plan.
	Feedback struct {
		CurrentPose                            msgs.PoseStamped
		NavigationTime, EstimatedTimeRemaining time.Duration
		DistanceRemaining                      float32
	}

	// Result is empty on Humble.
	Result struct {
		ErrorCode uint16 `ros:"optional"`
		ErrorMsg  string `ros:"optional"`
	}
)

// Nav2's error codes.
const (
	unknownError uint16 = 9000
	frameError   uint16 = 9002
)

// Succeeded reports whether the robot arrived.
func (r Result) Succeeded() bool { return r.ErrorCode == 0 }

// NavigateAction is Nav2's action navigate_to_pose.
var NavigateAction = bus.Action[Goal, Feedback, Result]{
	Name: "navigate_to_pose", Type: "nav2_msgs/action/NavigateToPose",
}

// server turns pose goals into missions.
type server struct {
	port bus.Port
	tree *tf.Tree
	send bus.Pursuit[msgs.MissionGoal, msgs.MissionFeedback, msgs.MissionResult]
	pose msgs.PoseStamped // the robot's pose, from the navigator's latest status
}

// Start serves goal_pose. If nav2 is set, it also serves navigate_to_pose, whose type must be installed.
func Start(port bus.Port, nav2 bool) {
	s := &server{port: port, tree: tf.Listen(port), send: msgs.MissionAction.Client(port)}
	msgs.GoalPoseTopic.Subscribe(port, func(pose msgs.PoseStamped) {
		s.navigate(Goal{pose}, func(Feedback) {}, func(Result) {})
	})

	if nav2 {
		NavigateAction.Serve(port, s.navigate)
		msgs.StatusTopic.Subscribe(port, func(status msgs.NavigatorStatus) {
			s.pose = msgs.PoseStamped{Header: status.Header, Pose: status.Pose}
		})
	}
}

// navigate sends the mission for a goal. It ignores the goal's stamp, which RViz may take from the
// wall clock.
func (s *server) navigate(goal Goal, report func(Feedback), finish func(Result)) (cancel func()) {
	frame := cmp.Or(goal.Pose.Header.FrameID, msgs.MapFrame)
	target, connected := s.tree.Place(goal.Pose.Pose, frame, msgs.MapFrame)
	if !connected {
		reason := fmt.Sprintf("unknown frame %q: tf does not connect it to map", frame)
		s.port.Log().Warn(msgs.MissionRejected, zap.String("mission", missionName), zap.String("error", reason))
		finish(Result{frameError, msgs.MissionRejected + ": " + reason})
		return func() {}
	}

	mission := msgs.MissionGoal{
		Name: missionName, Replace: true,
		Task: []msgs.TaskNode{{Kind: msgs.TaskGoto, Place: msgs.Place{
			X: target.X, Y: target.Y, Yaw: target.Yaw, YawTolerance: site.DefaultYawTolerance,
		}}},
	}
	began := s.port.Now()

	return s.send(mission, func(feedback msgs.MissionFeedback) {
		const maxTimeToGo = 1e9 // s
		if len(feedback.Progress.Done) > 0 {
			feedback.TimeToGo, feedback.DistanceToGo = 0, 0
		}
		report(Feedback{
			CurrentPose:            s.pose,
			NavigationTime:         max(s.port.Now()-began, 0),
			EstimatedTimeRemaining: time.Duration(min(feedback.TimeToGo, maxTimeToGo) * float64(time.Second)),
			DistanceRemaining:      float32(feedback.DistanceToGo),
		})
	}, func(result msgs.MissionResult) {
		if result.Succeeded() {
			finish(Result{})
		} else {
			finish(Result{unknownError, result.Status + ": " + result.Reason})
		}
	})
}
