// Package nav2goal serves what the clients of Nav2 and RViz are used to. It makes missions of their goals, so
// the deliberator still decides. As in Nav2, such a goal replaces the one before. The package knows no
// particular site.
//
//	goals.go        goal_pose and navigate_to_pose, and what all goals share
//	waypoints.go    navigate_through_poses and follow_waypoints
//	spin.go         spin
//	backup.go       backup
//	paths.go        the planner's actions and the costmaps' services, which the navigator serves
//	lifecycle.go    the answers that tell a client that all is ready
//	distribution.go how nav2_msgs differs between distributions
package nav2goal

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/rosmsg/nav2msgs"
	"github.com/milou-robot/milou/internal/rosmsg/tf"
	"github.com/milou-robot/milou/msgs"
)

// missionName is the name of every mission that comes from a pose.
const missionName = "pose goal"

// server turns pose goals into missions.
type server struct {
	Distribution
	port   bus.Port
	tree   *tf.Tree
	send   bus.Pursuit[msgs.MissionGoal, msgs.MissionFeedback, msgs.MissionResult]
	status msgs.NavigatorStatus // the latest
	ready  bool                 // the navigator has been able to drive

	reverses bool
	floors   int // how many the site has
}

// Start serves goal_pose, and those of Nav2's actions that move the robot and whose types are installed.
// Reverses says whether the base can back up. In a building, every pose is on the robot's present floor.
func Start(port bus.Port, d Distribution, building *site.Site, reverses bool) {
	s := &server{Distribution: d, port: port, tree: tf.Listen(port), send: msgs.MissionAction.Client(port)}
	s.reverses, s.floors = reverses, len(building.Floors)
	msgs.StatusTopic.Subscribe(port, func(status msgs.NavigatorStatus) {
		s.status, s.ready = status, s.ready || status.State != msgs.StateHalted
	})
	msgs.GoalPoseTopic.Subscribe(port, func(pose msgs.PoseStamped) {
		s.navigate(nav2msgs.Goal{Pose: pose}, func(nav2msgs.Feedback) {}, func(nav2msgs.Result) {})
	})
	if !d.hasAction(nav2msgs.NavigateAction.Type) {
		return
	}

	nav2msgs.NavigateAction.Serve(port, s.navigate)
	s.serveWaypoints()
	serve(port, d, spinAction, s.spin)
	serve(port, d, backUpAction, s.backUp)
	serveState(port, d, "bt_navigator", func() (active, answer bool) { return s.ready, true })
}

func (s *server) navigate(goal nav2msgs.Goal, report func(nav2msgs.Feedback),
	finish func(nav2msgs.Result)) (cancel func()) {
	return s.drive([]msgs.PoseStamped{goal.Pose}, toPose, report, finish)
}

// place returns a pose as a place on the map. It ignores the stamp, which RViz may take from the wall clock.
func place(tree *tf.Tree, pose msgs.PoseStamped) (msgs.Place, error) {
	frame := cmp.Or(pose.Header.FrameID, msgs.MapFrame)
	at, connected := tree.Place(pose.Pose, frame, msgs.MapFrame)
	if !connected {
		return msgs.Place{}, fmt.Errorf("unknown frame %q: tf does not connect it to map", frame)
	}
	return msgs.Place{X: at.X, Y: at.Y, Yaw: at.Yaw, YawTolerance: site.DefaultYawTolerance}, nil
}

// placeHere is like place, on the floor that the robot is on.
func (s *server) placeHere(pose msgs.PoseStamped) (msgs.Place, error) {
	if s.floors > 1 && s.status.Floor == "" {
		return msgs.Place{}, errors.New("the navigator has yet to say which floor the robot is on; try again")
	}
	at, err := place(s.tree, pose)
	at.Floor = s.status.Floor
	return at, err
}

// drive sends the mission that leads through some poses, and stops at the last.
func (s *server) drive(
	poses []msgs.PoseStamped, codes errorCodes, report func(nav2msgs.Feedback), finish func(nav2msgs.Result),
) (cancel func()) {
	const viaRadius = 0.5 // m

	var steps []msgs.TaskNode
	for i, pose := range poses {
		at, err := s.placeHere(pose)
		if err != nil {
			finish(s.reject(s.frameCode(codes), err))
			return func() {}
		}
		step := msgs.TaskNode{Kind: msgs.TaskGoto, Place: at, Via: i < len(poses)-1}
		if step.Via {
			step.Place = msgs.Place{Floor: at.Floor, X: at.X, Y: at.Y, Radius: viaRadius}
		}
		steps = append(steps, step)
	}

	began, hasWay := s.port.Now(), false
	return s.send(mission(steps...), func(feedback msgs.MissionFeedback) {
		left := len(poses) - len(feedback.Progress.Done)
		hasWay = geom.Finite(feedback.TimeToGo, feedback.DistanceToGo)
		if left == 0 || !hasWay {
			feedback.TimeToGo, feedback.DistanceToGo = 0, 0
		}
		report(nav2msgs.Feedback{
			CurrentPose:            msgs.PoseStamped{Header: s.status.Header, Pose: s.status.Pose},
			NavigationTime:         max(s.port.Now()-began, 0),
			EstimatedTimeRemaining: time.Duration(feedback.TimeToGo * float64(time.Second)),
			DistanceRemaining:      float32(feedback.DistanceToGo),
			NumberOfPosesRemaining: int16(left),
		})
	}, func(result msgs.MissionResult) { finish(outcome(result, codes, hasWay)) })
}

func mission(steps ...msgs.TaskNode) msgs.MissionGoal {
	return msgs.MissionGoal{
		Name: missionName, Replace: true, Task: append([]msgs.TaskNode{{Kind: msgs.TaskSequence}}, steps...),
	}
}

func (s *server) reject(code uint16, why error) nav2msgs.Result {
	s.port.Log().Warn(msgs.MissionRejected, zap.String("mission", missionName), zap.Error(why))
	return nav2msgs.Result{ErrorCode: code, ErrorMsg: msgs.MissionRejected + ": " + why.Error(), Failed: true}
}

// outcome returns how a mission ended, in Nav2's terms. A goal that was cancelled or replaced has no error.
func outcome(result msgs.MissionResult, codes errorCodes, hadWay bool) nav2msgs.Result {
	if result.Succeeded() {
		return nav2msgs.Result{}
	}
	r := nav2msgs.Result{ErrorMsg: result.Status + ": " + result.Reason, Failed: true}
	switch {
	case result.Status == msgs.MissionCancelled:
	case result.Status == msgs.MissionRejected:
		r.ErrorCode = codes.unknown
	case result.Status == msgs.MissionExpired:
		r.ErrorCode = codes.timeout
	case !hadWay:
		r.ErrorCode = codes.noPath
	default:
		r.ErrorCode = codes.noProgress
	}
	return r
}
