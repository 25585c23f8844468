package nav2goal

import (
	"errors"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/rosmsg/nav2msgs"
	"github.com/milou-robot/milou/msgs"
)

// The parts of NavigateThroughPoses and FollowWaypoints that have a meaning here.
type (
	throughGoal[Poses any] struct{ Poses Poses }

	waypointsGoal struct {
		Poses         []msgs.PoseStamped
		NumberOfLoops uint32 `ros:"optional"` // beyond the first
		GoalIndex     uint32 `ros:"optional"` // where the first loop starts
	}
	waypointsFeedback struct{ CurrentWaypoint uint32 }

	waypointsResult[Missed any] struct {
		MissedWaypoints []Missed
		ErrorCode       uint16 `ros:"optional"`
		ErrorMsg        string `ros:"optional"`
		Failed          bool   `ros:"optional"`
	}

	// missedWaypoint is Jazzy's MissedWaypoint, and waypointStatus is what took its place.
	missedWaypoint struct {
		Index     uint32
		Goal      msgs.PoseStamped
		ErrorCode uint16
	}
	waypointStatus struct {
		WaypointStatus uint8
		WaypointIndex  uint32
		WaypointPose   msgs.PoseStamped
		ErrorCode      uint16
	}
)

func (r waypointsResult[Missed]) Succeeded() bool { return !r.Failed }

func (s *server) serveWaypoints() {
	const failed = 3 // WaypointStatus.FAILED

	if s.fromKilted() {
		serveThrough(s, func(g goals) []msgs.PoseStamped { return g.Goals })
	} else {
		serveThrough(s, func(poses []msgs.PoseStamped) []msgs.PoseStamped { return poses })
	}

	switch {
	case s.fromKilted():
		serveFollow(s, func(m missedWaypoint) waypointStatus {
			return waypointStatus{failed, m.Index, m.Goal,
				m.ErrorCode}
		})
	case s.fromJazzy():
		serveFollow(s, func(m missedWaypoint) missedWaypoint { return m })
	default:
		serveFollow(s, func(m missedWaypoint) int32 { return int32(m.Index) })
	}
}

func serveThrough[Poses any](s *server, list func(Poses) []msgs.PoseStamped) {
	action := bus.Action[throughGoal[Poses], nav2msgs.Feedback, nav2msgs.Result]{
		Name: "navigate_through_poses", Type: "nav2_msgs/action/NavigateThroughPoses",
	}
	serve(s.port, s.Distribution, action, func(goal throughGoal[Poses], report func(nav2msgs.Feedback),
		finish func(nav2msgs.Result)) func() {
		return s.drive(list(goal.Poses), throughPoses, report, finish)
	})
}

func serveFollow[Missed any](s *server, convert func(missedWaypoint) Missed) {
	action := bus.Action[waypointsGoal, waypointsFeedback, waypointsResult[Missed]]{
		Name: "follow_waypoints", Type: "nav2_msgs/action/FollowWaypoints",
	}
	serve(s.port, s.Distribution, action, func(
		goal waypointsGoal, report func(waypointsFeedback), finish func(waypointsResult[Missed]),
	) func() {
		r := &round{server: s, waypointsGoal: goal, report: report, cancel: func() {}}
		r.finish = func(end nav2msgs.Result) {
			result := waypointsResult[Missed]{ErrorCode: end.ErrorCode, ErrorMsg: end.ErrorMsg, Failed: end.Failed}
			for _, missed := range r.missed {
				result.MissedWaypoints = append(result.MissedWaypoints, convert(missed))
			}
			finish(result)
		}
		r.start()
		return func() {
			r.cancelled = true
			r.cancel()
		}
	})
}

// round visits waypoints, with one mission for each. It passes over those that it cannot reach.
type round struct {
	*server
	floor         string // the robot's, when the goal came
	waypointsGoal        // GoalIndex and NumberOfLoops count on
	report        func(waypointsFeedback)
	finish        func(nav2msgs.Result)

	missed    []missedWaypoint
	cancel    func()
	cancelled bool
}

func (r *round) start() {
	const unknown, maxVisits = 600, 10_000

	if int(r.GoalIndex) >= len(r.Poses) || uint64(len(r.Poses))*(uint64(r.NumberOfLoops)+1) > maxVisits {
		r.finish(r.reject(unknown, errors.New("give 1 to 10,000 waypoints in all, and an index of one")))
		return
	}
	for _, pose := range r.Poses {
		if _, err := r.placeHere(pose); err != nil {
			r.finish(r.reject(unknown, err))
			return
		}
	}
	r.floor = r.status.Floor
	r.visit()
}

func (r *round) visit() {
	at, _ := place(r.tree, r.Poses[r.GoalIndex]) // tf forgets no frame
	at.Floor = r.floor
	r.cancel = r.send(mission(msgs.TaskNode{Kind: msgs.TaskGoto, Place: at, Optional: true}),
		func(msgs.MissionFeedback) { r.report(waypointsFeedback{r.GoalIndex}) }, r.onResult)
}

func (r *round) onResult(result msgs.MissionResult) {
	if r.cancelled || result.Status == msgs.MissionCancelled {
		r.finish(nav2msgs.Result{Failed: true})
		return
	}
	if !result.Succeeded() || result.LeftOut != "" {
		r.missed = append(r.missed, missedWaypoint{r.GoalIndex, r.Poses[r.GoalIndex], toPose.noPath})
	}

	switch r.GoalIndex++; {
	case int(r.GoalIndex) < len(r.Poses):
		r.visit()
	case r.NumberOfLoops > 0:
		r.NumberOfLoops, r.GoalIndex = r.NumberOfLoops-1, 0
		r.visit()
	default:
		r.finish(nav2msgs.Result{})
	}
}
