// Package rmfmsgs holds the parts of Open-RMF's door and lift topics that a fleet uses. It knows no node.
package rmfmsgs

import (
	"time"

	"github.com/milou-robot/milou/bus"
)

// A fleet's requests go to a supervisor, which alone commands the devices. The lift supervisor hears only
// publishers that are transient local. States are taken as best effort, which suits any publisher.
var (
	LiftRequestTopic = bus.Topic[LiftRequest]{
		Name: "adapter_lift_requests", Type: "rmf_lift_msgs/msg/LiftRequest", Delivery: bus.Kept,
	}
	LiftStateTopic = bus.Topic[LiftState]{
		Name: "lift_states", Type: "rmf_lift_msgs/msg/LiftState", Delivery: bus.Lossy,
	}
	DoorRequestTopic = bus.Topic[DoorRequest]{
		Name: "adapter_door_requests", Type: "rmf_door_msgs/msg/DoorRequest",
	}
	DoorStateTopic = bus.Topic[DoorState]{
		Name: "door_states", Type: "rmf_door_msgs/msg/DoorState", Delivery: bus.Lossy,
	}
	HeartbeatTopic = bus.Topic[Heartbeat]{
		Name: "door_supervisor_heartbeat", Type: "rmf_door_msgs/msg/SupervisorHeartbeat", Delivery: bus.Lossy,
	}
)

// The states of a door. A lift's door has only the first three.
const (
	DoorClosed = iota
	DoorMoving
	DoorOpen
	DoorOffline
)

// The types of a request for a lift. In AGV mode, the door stays open wherever the cabin stops.
const (
	EndSession = iota
	RequestAGV
)

// The motions of a lift.
const (
	Stopped = iota
	MovingUp
	MovingDown
)

// The modes of a lift.
const (
	ModeUnknown = iota
	ModeHuman
	ModeAGV
	ModeFire
	ModeOffline
	ModeEmergency
)

// LiftRequest begins, continues or ends a session with a lift.
type LiftRequest struct {
	LiftName         string
	RequestTime      time.Duration
	SessionID        string
	RequestType      uint8
	DestinationFloor string
	DoorState        uint8
}

// LiftState is what a lift says of itself.
type LiftState struct {
	LiftName        string
	AvailableFloors []string
	CurrentFloor    string
	DoorState       uint8
	MotionState     uint8
	CurrentMode     uint8
	SessionID       string // the session that the lift obeys; empty for none
}

// DoorMode holds one of the states of a door.
type DoorMode struct{ Value uint32 }

// DoorRequest says that a requester wants a door open, or no longer does.
type DoorRequest struct {
	RequestTime   time.Duration
	RequesterID   string
	DoorName      string
	RequestedMode DoorMode
}

// DoorState is what a door says of itself.
type DoorState struct {
	DoorName    string
	CurrentMode DoorMode
}

// Heartbeat is the door supervisor's answer to any request. It lists who wants each door open.
type Heartbeat struct{ AllSessions []DoorSessions }

// DoorSessions lists who wants one door open.
type DoorSessions struct {
	DoorName string
	Sessions []Session
}

// Session is one requester's wish for an open door. A request to close that is stamped before it is ignored.
type Session struct {
	RequestTime time.Duration
	RequesterID string
}
