package building

import (
	"cmp"
	"fmt"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/rosmsg/rmfmsgs"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
)

// probePeriod is the time between two requests for the door supervisor's list of sessions.
const probePeriod = 2 * time.Second

// rmfDoors is all the doors that Open-RMF works. Each robot has its own session with a door, and the
// supervisor keeps the door open while it has any. Sessions never expire, so each is ended from here.
type rmfDoors struct {
	*clock
	fleet   fleet
	port    bus.Port
	publish func(rmfmsgs.DoorRequest)

	doors     []*rmfDoor
	byName    map[string]*rmfDoor // by the site's names, of which several may stand for one door
	byRMFName map[string]*rmfDoor

	listed     []rmfmsgs.DoorSessions // the supervisor's latest list, until it has been checked
	answeredAt time.Duration
}

type rmfDoor struct {
	name    string // in Open-RMF
	aliases []*doorClaims
	offline bool
	heardAt time.Duration
}

// doorClaims is the claims on a door under one of the site's names for it.
type doorClaims struct {
	name string
	claims
}

func newRMFDoors(port bus.Port, c *clock, f fleet) *rmfDoors {
	d := &rmfDoors{
		clock: c, fleet: f, port: port, publish: rmfmsgs.DoorRequestTopic.Publisher(port),
		byName: map[string]*rmfDoor{}, byRMFName: map[string]*rmfDoor{},
	}
	rmfmsgs.HeartbeatTopic.Subscribe(port, func(beat rmfmsgs.Heartbeat) {
		d.listed, d.answeredAt = beat.AllSessions, d.age
	})
	rmfmsgs.DoorStateTopic.Subscribe(port, func(state rmfmsgs.DoorState) {
		if door := d.byRMFName[state.DoorName]; door != nil {
			door.offline, door.heardAt = state.CurrentMode.Value == rmfmsgs.DoorOffline, d.age
		}
	})
	return d
}

func (d *rmfDoors) add(described site.Door) {
	name := cmp.Or(described.RMFName, described.Name)
	door := d.byRMFName[name]
	if door == nil {
		door = &rmfDoor{name: name}
		d.doors, d.byRMFName[name] = append(d.doors, door), door
	}
	door.aliases, d.byName[described.Name] = append(door.aliases, &doorClaims{name: described.Name}), door
}

func (door *rmfDoor) wantedBy(robot string) bool {
	for _, alias := range door.aliases {
		if alias.has(robot) {
			return true
		}
	}
	return false
}

// request passes a request straight on, so it is repeated as often as the robot repeats it.
func (d *rmfDoors) request(access msgs.Access) {
	door := d.byName[access.Name]
	for _, alias := range door.aliases {
		if alias.name == access.Name {
			alias.take(access, d.age)
		}
	}
	d.tell(door, access.Robot)
}

// tell says to the supervisor whether a robot wants a door open.
func (d *rmfDoors) tell(door *rmfDoor, robot string) {
	mode := uint32(rmfmsgs.DoorClosed)
	if door.wantedBy(robot) {
		mode = rmfmsgs.DoorOpen
	}
	d.send(door.name, robot, mode, d.port.Now())
}

func (d *rmfDoors) send(door, robot string, mode uint32, stamp time.Duration) {
	d.publish(rmfmsgs.DoorRequest{
		RequestTime: stamp, RequesterID: d.fleet.session(robot), DoorName: door,
		RequestedMode: rmfmsgs.DoorMode{Value: mode},
	})
}

func (d *rmfDoors) cycle() {
	for _, door := range d.doors {
		for _, alias := range door.aliases {
			for _, robot := range alias.expire(d.age) {
				d.port.Log().Warn("a claim has lapsed", zap.String("door", alias.name), zap.String("robot", robot))
				d.tell(door, robot)
			}
		}
	}

	// The supervisor lists its sessions only in answer to a request. To end a session that never began does
	// nothing else.
	if d.age%probePeriod == 0 {
		d.endStraySessions()
		d.send(d.doors[0].name, "", rmfmsgs.DoorClosed, d.port.Now())
	}
}

// endStraySessions ends the fleet's sessions that no robot claims. Their end was lost, or they date from
// before a restart. A robot may be in the doorway then, so it first has a whole lease in which to ask again.
func (d *rmfDoors) endStraySessions() {
	if d.age <= msgs.AccessLease {
		return
	}
	for _, listed := range d.listed {
		door := d.byRMFName[listed.DoorName]
		for _, session := range listed.Sessions {
			if robot := d.fleet.robot(session.RequesterID); robot != "" && (door == nil || !door.wantedBy(robot)) {
				d.send(listed.DoorName, robot, rmfmsgs.DoorClosed, max(d.port.Now(), session.RequestTime))
			}
		}
	}
	d.listed = nil
}

func (d *rmfDoors) fault() string {
	var silent, offline []string
	for _, door := range d.doors {
		if d.age-door.heardAt > silence {
			silent = append(silent, door.name)
		} else if door.offline {
			offline = append(offline, door.name)
		}
	}

	switch {
	case d.age-d.answeredAt > silence:
		return "Open-RMF's door supervisor does not answer; start it"
	case len(offline) > 0:
		return "offline: " + nameDoors(offline)
	case len(silent) > 0:
		return fmt.Sprintf("%s says nothing of %s; start the doors' adapters, or check their names",
			rmfmsgs.DoorStateTopic.Name, nameDoors(silent))
	default:
		return ""
	}
}

func nameDoors(names []string) string {
	if len(names) == 1 {
		return "door " + names[0]
	}
	return "door " + names[0] + " and " + text.Count(len(names)-1, "other")
}
