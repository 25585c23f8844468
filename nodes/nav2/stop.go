package nav2

import (
	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/planning/monitor"
	"github.com/milou-robot/milou/msgs"
)

var latchedTrouble = monitor.Trouble{
	Cause: msgs.CauseInput, Reason: "the emergency stop is latched", Remedy: "release the emergency stop",
}

// emergencyStop is the latch that the skills node has on a robot without Nav2.
type emergencyStop struct {
	port    bus.Port
	latched bool
	halt    func() // called as soon as the stop is engaged
	publish func(msgs.SkillsStatus)
}

func newEmergencyStop(port bus.Port, halt func()) *emergencyStop {
	s := &emergencyStop{port: port, halt: halt, publish: msgs.SkillsStatusTopic.Publisher(port)}
	msgs.EmergencyStopTopic.Subscribe(port, func(stop msgs.Bool) {
		if stop.Data && !s.latched {
			s.set(true)
		}
	})
	msgs.ReleaseService.Serve(port, func(_ struct{}, reply func(msgs.TriggerResponse)) {
		s.set(false)
		reply(msgs.TriggerResponse{Success: true, Message: "released"})
	})
	s.set(false)
	return s
}

func (s *emergencyStop) set(latched bool) {
	status := msgs.SkillsStatus{Header: msgs.Header{Stamp: s.port.Now()}, EmergencyStop: latched}
	s.latched = latched
	if latched {
		status.Hold = latchedTrouble.Reason
		s.halt()
	}
	s.publish(status)
}
