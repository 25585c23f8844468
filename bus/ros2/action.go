//go:build ros2

package ros2

import (
	"time"

	"github.com/milou-robot/milou/bus"
)

// An action is three services and two topics, whose messages are below.

type goalID struct{ UUID [16]uint8 }

type goalInfo struct {
	GoalID goalID
	Stamp  time.Duration
}

type (
	goalRequest struct {
		GoalID goalID
		Goal   any
	}
	goalResponse struct {
		Accepted bool
		Stamp    time.Duration
	}

	resultRequest  struct{ GoalID goalID }
	resultResponse struct {
		Status goalState
		Result any
	}

	cancelRequest  struct{ GoalInfo goalInfo }
	cancelResponse struct {
		ReturnCode     int8
		GoalsCanceling []goalInfo
	}

	feedbackMessage struct {
		GoalID   goalID
		Feedback any
	}

	statusMessage struct{ StatusList []goalStatus }
	goalStatus    struct {
		GoalInfo goalInfo
		Status   goalState
	}
)

// goalState is the status field of action_msgs/GoalStatus.
type goalState int8

const (
	unknownGoal goalState = iota
	_                     // accepted; a goal here executes at once
	executing
	cancelling
	succeeded
	cancelled
	aborted
)

func (s goalState) over() bool { return s >= succeeded }

// The return codes of action_msgs/CancelGoal.
const (
	cancelAccepted int8 = iota
	cancelRefused
	cancelUnknown
	cancelTooLate
)

// actionParts are the three services and two topics of an action.
type actionParts struct{ goal, result, cancel, feedback, status bus.Endpoint }

// partsOf returns the endpoints of an action. It remaps the action's name as a whole, which rcl
// does only from Kilted on.
func (n *Node) partsOf(action bus.Endpoint) actionParts {
	name, err := n.rcl.Resolve(action.Name)
	n.bus.Fail(err)
	name += "/_action/"

	return actionParts{
		goal: bus.Endpoint{
			Name: name + "send_goal", Type: action.Type + "_SendGoal",
			Body: goalRequest{Goal: action.Body}, Reply: goalResponse{},
		},
		result: bus.Endpoint{
			Name: name + "get_result", Type: action.Type + "_GetResult",
			Body: resultRequest{}, Reply: resultResponse{Result: action.Reply},
		},
		cancel: bus.Endpoint{
			Name: name + "cancel_goal", Type: "action_msgs/srv/CancelGoal",
			Body: cancelRequest{}, Reply: cancelResponse{},
		},
		feedback: bus.Endpoint{
			Name: name + "feedback", Type: action.Type + "_FeedbackMessage",
			Body: feedbackMessage{Feedback: action.Report},
		},
		status: bus.Endpoint{
			Name: name + "status", Type: "action_msgs/msg/GoalStatusArray",
			Body: statusMessage{}, Delivery: bus.Latched,
		},
	}
}
