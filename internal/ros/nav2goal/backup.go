package nav2goal

import (
	"errors"
	"math"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/rosmsg/nav2msgs"
	"github.com/milou-robot/milou/msgs"
)

// The parts of nav2_msgs/action/BackUp that have a meaning here.
type (
	backUpGoal struct {
		Target        struct{ X, Y, Z float64 } // X is the distance, whatever its sign
		TimeAllowance time.Duration
	}
	backUpFeedback struct{ DistanceTraveled float32 }
)

var backUpAction = bus.Action[backUpGoal, backUpFeedback, behaviourResult]{
	Name: "backup", Type: "nav2_msgs/action/BackUp",
}

// backUp sends a mission to the pose that lies straight behind the robot, which the navigator reaches in
// reverse. If that turns or stops short instead, the way behind is not clear.
func (s *server) backUp(goal backUpGoal, report func(backUpFeedback),
	finish func(behaviourResult)) (cancel func()) {
	const invalid, short, askew = 713, 0.05, 0.2 // an error code, m and rad

	began, distance := s.port.Now(), math.Abs(goal.Target.X)
	end := func(r nav2msgs.Result) { finish(s.behaviourResult(began, r)) }
	if !s.ready || !(distance <= msgs.MaxBackUp) || goal.Target.Y != 0 || goal.Target.Z != 0 {
		why := errors.New("the robot is not ready, or the target is aside or over 2 m away")
		end(s.reject(invalid, why))
		return func() {}
	}

	if !s.reverses {
		end(s.reject(invalid, errors.New("the robot's base does not reverse")))
		return func() {}
	}

	from := geom.NewPose(s.status.Pose.Planar())
	to := from.FromLocal(geom.Point{X: -distance})
	moved := func() geom.Pose { return from.MoveTo(geom.NewPose(s.status.Pose.Planar())) }
	backing := mission(msgs.TaskNode{
		Kind: msgs.TaskGoto, Place: msgs.Place{Floor: s.status.Floor, X: to.X, Y: to.Y, Yaw: from.Yaw,
			YawTolerance: site.DefaultYawTolerance},
	})
	backing.Deadline = goal.TimeAllowance

	turned := false
	cancel = s.send(backing, func(msgs.MissionFeedback) {
		report(backUpFeedback{float32(max(0, -moved().X))})
		if !turned && math.Abs(moved().Yaw) > askew {
			turned = true
			cancel()
		}
	}, func(result msgs.MissionResult) {
		if turned || result.Succeeded() && -moved().X < distance-short {
			end(nav2msgs.Result{
				ErrorCode: backingUp.noPath, Failed: true,
				ErrorMsg: "the robot cannot tell that the way behind it is clear",
			})
			return
		}
		end(outcome(result, backingUp, true))
	})
	return cancel
}
