package nav2goal

import (
	"errors"
	"math"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/rosmsg/nav2msgs"
	"github.com/milou-robot/milou/msgs"
)

// The parts of nav2_msgs/action/Spin that have a meaning here. BackUp has the same result.
type (
	spinGoal struct {
		TargetYaw     float32 // rad, from the present heading
		TimeAllowance time.Duration
	}
	spinFeedback    struct{ AngularDistanceTraveled float32 }
	behaviourResult struct {
		TotalElapsedTime time.Duration
		ErrorCode        uint16 `ros:"optional"`
		ErrorMsg         string `ros:"optional"`
		Failed           bool   `ros:"optional"`
	}
)

func (r behaviourResult) Succeeded() bool { return !r.Failed }

func (s *server) behaviourResult(began time.Duration, r nav2msgs.Result) behaviourResult {
	return behaviourResult{max(s.port.Now()-began, 0), r.ErrorCode, r.ErrorMsg, r.Failed}
}

var spinAction = bus.Action[spinGoal, spinFeedback, behaviourResult]{Name: "spin",
	Type: "nav2_msgs/action/Spin"}

// spin sends a mission of headings to take where the robot stands. They are so close that the shorter way
// to each is the one that is asked for.
func (s *server) spin(goal spinGoal, report func(spinFeedback),
	finish func(behaviourResult)) (cancel func()) {
	const maxStep, maxTurn, tolerance = 2.4, 100, 0.08 // rad

	began, turn := s.port.Now(), float64(goal.TargetYaw)
	end := func(r nav2msgs.Result) {
		finish(s.behaviourResult(began, r))
	}
	if !s.ready || !(math.Abs(turn) <= maxTurn) {
		end(s.reject(spinning.unknown, errors.New("the robot is not ready, or the spin is over 100 rad")))
		return func() {}
	}

	from := geom.NewPose(s.status.Pose.Planar())
	steps := make([]msgs.TaskNode, int(math.Abs(turn)/maxStep)+1)
	headingAfter := func(done int) float64 { return turn * float64(done) / float64(len(steps)) }
	for i := range steps {
		steps[i] = msgs.TaskNode{Kind: msgs.TaskGoto, Place: msgs.Place{
			Floor: s.status.Floor, X: from.X, Y: from.Y,
			Yaw: geom.Wrap(from.Yaw + headingAfter(i+1)), YawTolerance: tolerance,
		}}
	}
	turning := mission(steps...)
	turning.Deadline = goal.TimeAllowance
	return s.send(turning, func(feedback msgs.MissionFeedback) {
		_, _, yaw := s.status.Pose.Planar()
		last := headingAfter(len(feedback.Progress.Done))
		report(spinFeedback{float32(last + geom.Wrap(yaw-from.Yaw-last))})
	}, func(result msgs.MissionResult) { end(outcome(result, spinning, true)) })
}
