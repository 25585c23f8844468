package nav2goal

import (
	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/msgs"
)

// Distribution reports whether ROS 2 has a message type, as in "std_msgs/msg/String".
type Distribution func(messageType string) bool

func (d Distribution) hasAction(actionType string) bool { return d(actionType + "_Goal") }

// fromKilted reports whether lists of poses are nav_msgs/Goals, and navigators have error codes of their own.
func (d Distribution) fromKilted() bool { return d("nav2_msgs/msg/WaypointStatus") }

func (d Distribution) fromJazzy() bool { return d("nav2_msgs/msg/MissedWaypoint") || d.fromKilted() }

// goals is nav_msgs/Goals.
type goals struct{ Goals []msgs.PoseStamped }

// serve serves an action, if its type is installed.
func serve[G, F, R any](port bus.Port, d Distribution, action bus.Action[G, F, R],
	pursue bus.Pursuit[G, F, R]) {
	if d.hasAction(action.Type) {
		action.Serve(port, pursue)
	}
}

// errorCodes are the codes with which one of Nav2's actions fails.
type errorCodes struct{ unknown, frame, timeout, noPath, noProgress, kiltedFrame uint16 }

var (
	toPose = errorCodes{unknown: 200, frame: 202, timeout: 207, noPath: 208, noProgress: 105,
		kiltedFrame: 9002}
	throughPoses = errorCodes{unknown: 300, frame: 302, timeout: 307, noPath: 308, noProgress: 105,
		kiltedFrame: 9102}
	backingUp = errorCodes{unknown: 710, frame: 712, timeout: 711, noPath: 714, noProgress: 714}
	spinning  = errorCodes{unknown: 700, frame: 702, timeout: 701, noPath: 703, noProgress: 703}
)

// frameCode returns the code of a navigator whose goal is in an unknown frame.
func (d Distribution) frameCode(codes errorCodes) uint16 {
	if d.fromKilted() {
		return codes.kiltedFrame
	}
	return codes.frame
}
