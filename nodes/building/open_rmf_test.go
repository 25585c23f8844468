package building_test

import (
	"maps"
	"slices"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/rosmsg/rmfmsgs"
)

// openRMF stands in for Open-RMF's supervisors and their devices. Its sessions never expire, its lift drops
// the requests of all but one session, and the cabin takes three seconds to reach another floor.
type openRMF struct {
	lift       rmfmsgs.LiftState
	bound      string // the floor that the cabin is making for
	travelled  int    // seconds
	liftSilent bool
	ended      []string // the sessions whose end has been asked for

	sessions   map[string]map[string]time.Duration // by door and requester
	doorMode   uint32
	doorsDeaf  bool
	dropCloses int
}

func startOpenRMF(port bus.Port) *openRMF {
	o := &openRMF{
		lift: rmfmsgs.LiftState{
			LiftName: "main", CurrentFloor: "ground", AvailableFloors: []string{"cellar", "ground", "upper"},
		},
		sessions: map[string]map[string]time.Duration{"gate": {}, "side door": {}},
	}
	rmfmsgs.LiftRequestTopic.Subscribe(port, o.onLiftRequest)
	beat := rmfmsgs.HeartbeatTopic.Publisher(port)
	rmfmsgs.DoorRequestTopic.Subscribe(port, func(request rmfmsgs.DoorRequest) {
		if !o.doorsDeaf {
			o.onDoorRequest(request)
			beat(o.heartbeat())
		}
	})

	tellLift, tellDoor := rmfmsgs.LiftStateTopic.Publisher(port), rmfmsgs.DoorStateTopic.Publisher(port)
	port.Every(time.Second, func() {
		o.moveLift()
		if !o.liftSilent {
			tellLift(o.lift)
		}
		for _, door := range slices.Sorted(maps.Keys(o.sessions)) {
			tellDoor(rmfmsgs.DoorState{DoorName: door, CurrentMode: rmfmsgs.DoorMode{Value: o.doorMode}})
		}
	})
	return o
}

func (o *openRMF) onLiftRequest(request rmfmsgs.LiftRequest) {
	if request.RequestType == rmfmsgs.EndSession {
		o.ended = append(o.ended, request.SessionID)
	}
	switch {
	case o.lift.SessionID != "" && o.lift.SessionID != request.SessionID:
	case request.RequestType == rmfmsgs.EndSession:
		o.lift.SessionID, o.bound = "", ""
	case request.DoorState == rmfmsgs.DoorOpen:
		o.lift.SessionID, o.bound = request.SessionID, request.DestinationFloor
	}
}

func (o *openRMF) moveLift() {
	o.lift.DoorState = rmfmsgs.DoorClosed
	if o.bound != "" && o.bound != o.lift.CurrentFloor {
		if o.travelled++; o.travelled == 3 {
			o.lift.CurrentFloor, o.travelled = o.bound, 0
		}
	}
	if o.bound == o.lift.CurrentFloor {
		o.lift.DoorState = rmfmsgs.DoorOpen
	}
}

func (o *openRMF) onDoorRequest(request rmfmsgs.DoorRequest) {
	sessions := o.sessions[request.DoorName]
	opened, has := sessions[request.RequesterID]
	switch {
	case request.RequestedMode.Value == rmfmsgs.DoorOpen:
		sessions[request.RequesterID] = max(opened, request.RequestTime)
	case has && o.dropCloses > 0:
		o.dropCloses--
	case request.RequestTime >= opened:
		delete(sessions, request.RequesterID)
	}
}

func (o *openRMF) heartbeat() (beat rmfmsgs.Heartbeat) {
	for _, door := range slices.Sorted(maps.Keys(o.sessions)) {
		listed := rmfmsgs.DoorSessions{DoorName: door}
		for _, requester := range o.requesters(door) {
			listed.Sessions = append(listed.Sessions,
				rmfmsgs.Session{RequesterID: requester, RequestTime: o.sessions[door][requester]})
		}
		beat.AllSessions = append(beat.AllSessions, listed)
	}
	return beat
}

func (o *openRMF) requesters(door string) []string { return slices.Sorted(maps.Keys(o.sessions[door])) }
