package nav2goal

import (
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/msgs"
)

// stateResponse is that of lifecycle_msgs/srv/GetState.
type stateResponse struct {
	CurrentState struct {
		ID    uint8
		Label string
	}
}

// serveState answers for one of Nav2's lifecycle nodes.
func serveState(port bus.Port, d Distribution, node string, state func() (active, answer bool)) {
	const inactiveID, activeID = 2, 3

	service := bus.Service[struct{}, stateResponse]{Name: node + "/get_state",
		Type: "lifecycle_msgs/srv/GetState"}
	if !d(service.Type + "_Request") {
		return
	}
	service.Serve(port, func(_ struct{}, reply func(stateResponse)) {
		var response stateResponse
		active, answer := state()
		response.CurrentState.ID, response.CurrentState.Label = inactiveID, "inactive"
		if active {
			response.CurrentState.ID, response.CurrentState.Label = activeID, "active"
		}
		if answer {
			reply(response)
		}
	})
}

// localisedPose is geometry_msgs/PoseWithCovarianceStamped.
type localisedPose struct {
	Header msgs.Header
	Pose   struct {
		Pose       msgs.Pose
		Covariance [36]float64
	}
}

var poseTopic = bus.Topic[localisedPose]{
	Name: "amcl_pose", Type: msgs.InitialPoseTopic.Type, Delivery: bus.Latched,
}

// standInForAMCL answers for AMCL and publishes its pose, unless the real one is there. An answer of Milou's
// would mislead that one's lifecycle manager.
func (p *planner) standInForAMCL() {
	const xx, yy, yawYaw = 0, 7, 35

	serveState(p.port, p.Distribution, "amcl", func() (active, answer bool) { return true, !p.HasAMCL() })
	var publish func(localisedPose)
	p.port.Every(time.Second, func() {
		if !p.Placed() || p.status.Header.FrameID == "" || p.HasAMCL() {
			return
		}
		if publish == nil {
			publish = poseTopic.Publisher(p.port)
		}
		message := localisedPose{Header: p.status.Header}
		c, sigma, yawSigma := &message.Pose.Covariance, p.status.Uncertainty, p.status.YawUncertainty
		message.Pose.Pose, c[xx], c[yy], c[yawYaw] = p.status.Pose, sigma*sigma, sigma*sigma, yawSigma*yawSigma
		publish(message)
	})
}
