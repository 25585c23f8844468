package nav2goal

import (
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/rosmsg/nav2msgs"
)

// stateResponse is the response of lifecycle_msgs/srv/GetState.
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

// standInForAMCL answers for AMCL and publishes its pose, unless the real one is there. An answer of Milou's
// would mislead that one's lifecycle manager.
func (p *planner) standInForAMCL() {
	serveState(p.port, p.Distribution, "amcl", func() (active, answer bool) { return true, !p.HasAMCL() })
	var publish func(nav2msgs.LocalisedPose)
	p.port.Every(time.Second, func() {
		if !p.Placed() || p.status.Header.FrameID == "" || p.HasAMCL() {
			return
		}
		if publish == nil {
			publish = nav2msgs.PoseTopic.Publisher(p.port)
		}
		publish(nav2msgs.NewLocalisedPose(p.status.Header, p.status.Pose, p.status.Uncertainty,
			p.status.YawUncertainty))
	})
}
