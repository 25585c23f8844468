// Package building is the node that stands behind the robots' requests for doors and lifts. It passes each
// request on to the user's skills or to Open-RMF, and withdraws it when the robot does or falls silent. One
// serves a whole building. It knows no robot's position, and no route.
package building

import (
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/msgs"
)

const (
	// period is the time between two cycles.
	period = 100 * time.Millisecond

	// statePeriod is the longest time between two states of a lift. It lets every second one be lost.
	statePeriod = 500 * time.Millisecond
)

// DefaultFleet is what the robots are called together in Open-RMF, unless the user says otherwise.
const DefaultFleet = "milou"

// Config is what the node is told.
type Config struct {
	Site *site.Site

	// Call starts one of the site's skills, with a JSON object for its arguments. It later calls done once, on
	// the bus's goroutine, when the work has stopped.
	Call func(skill, arguments string, done func(error)) (cancel func())

	// Fleet is the first part of the robots' names in Open-RMF, which works each door and lift that has no
	// skills. If it is empty, those are left to another program.
	Fleet string
}

// facility is a door or a lift that the node works, or all the doors that Open-RMF does.
type facility interface {
	// request takes in a robot's request or release.
	request(msgs.Access)

	// cycle drops the claims that have lapsed, and acts on the rest.
	cycle()

	// fault says what is wrong, if anything is.
	fault() string
}

// lift is a facility that reports its state.
type lift interface {
	facility

	// state returns what the lift is doing, unless it is too soon after the start to say.
	state() (_ msgs.LiftState, known bool)
}

// clock counts the node's cycles. Unlike the bus's clock it never jumps, so a clock that is set does not end
// the claim of a robot in a cabin.
type clock struct{ age time.Duration }

// Node works the doors and lifts of a building.
type Node struct {
	clock
	facilities []facility
	byName     map[string]facility
	lifts      []lift
	callers    []*caller

	publish func(msgs.LiftState)
	told    map[string]msgs.LiftState // by lift, as last published
}

// Start starts the node.
func Start(port bus.Port, config Config) *Node {
	n := &Node{
		byName: map[string]facility{}, told: map[string]msgs.LiftState{}, publish: msgs.LiftTopic.Publisher(port),
	}
	n.addDoors(port, config)
	n.addLifts(port, config)
	msgs.AccessTopic.Subscribe(port, n.onAccess)
	port.Every(period, n.cycle)
	return n
}

// Unskilled names the automatic doors and the lifts of a site that no skill works.
func Unskilled(s *site.Site) (doors, lifts []string) {
	for _, door := range s.Doors {
		if door.Automatic && door.Skills.Open == "" {
			doors = append(doors, door.Name)
		}
	}
	for _, lift := range s.Lifts {
		if lift.Skills.Call == nil {
			lifts = append(lifts, lift.Name)
		}
	}
	return doors, lifts
}

func (n *Node) addDoors(port bus.Port, config Config) {
	var bridged *rmfDoors
	for _, door := range config.Site.Doors {
		switch {
		case door.Skills.Open != "":
			n.add(door.Name, newSkillDoor(door, n.newCaller(port, config)))
		case door.Automatic && config.Fleet != "":
			if bridged == nil {
				bridged = newRMFDoors(port, &n.clock, fleet(config.Fleet))
			}
			bridged.add(door)
			n.byName[door.Name] = bridged
		}
	}
	if bridged != nil {
		n.facilities = append(n.facilities, bridged)
	}
}

func (n *Node) addLifts(port bus.Port, config Config) {
	var supervisor *liftSupervisor
	for i := range config.Site.Lifts {
		var worked lift
		switch described := &config.Site.Lifts[i]; {
		case described.Skills.Call != nil:
			worked = newSkillLift(described, n.newCaller(port, config))
		case config.Fleet == "":
			continue
		default:
			if supervisor == nil {
				supervisor = newLiftSupervisor(port, &n.clock, fleet(config.Fleet))
			}
			worked = supervisor.add(described)
		}
		n.lifts = append(n.lifts, worked)
		n.add(config.Site.Lifts[i].Name, worked)
	}
}

func (n *Node) add(name string, f facility) {
	n.facilities, n.byName[name] = append(n.facilities, f), f
}

func (n *Node) newCaller(port bus.Port, config Config) *caller {
	c := &caller{clock: &n.clock, site: config.Site, start: config.Call, log: port.Log()}
	n.callers = append(n.callers, c)
	return c
}

func (n *Node) onAccess(access msgs.Access) {
	if f := n.byName[access.Name]; f != nil && access.Robot != "" {
		f.request(access)
	}
}

func (n *Node) cycle() {
	n.age += period
	for _, f := range n.facilities {
		f.cycle()
	}
	for _, l := range n.lifts {
		if state, known := l.state(); known && (state != n.told[state.Name] || n.age%statePeriod == 0) {
			n.publish(state)
			n.told[state.Name] = state
		}
	}
}

// Faults says what is wrong with the doors and lifts.
func (n *Node) Faults() (faults []string) {
	for _, f := range n.facilities {
		if fault := f.fault(); fault != "" {
			faults = append(faults, fault)
		}
	}
	return faults
}

// Busy reports whether a skill is at work within its time.
func (n *Node) Busy() bool {
	for _, c := range n.callers {
		if c.running != nil && !c.overrun() {
			return true
		}
	}
	return false
}
