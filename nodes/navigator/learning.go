package navigator

import (
	"time"

	"github.com/milou-robot/milou/msgs"
)

// updateMemory copies what perception has seen of doors and blockages into the planner's
// memory and the experience.
func (n *Node) updateMemory(now time.Duration) {
	doors := n.sensors.perception.Doors
	for door, seen := range doors.Shut {
		n.sightings.DoorShut(door, seen, n.halt.Reason == "")
	}
	for _, door := range doors.Opened() {
		n.sightings.DoorOpen(door, now)
	}

	keepFrom := now
	if n.active != nil {
		keepFrom = n.active.barredSince
		n.active.opened = append(n.active.opened, doors.Opened()...)
	}
	n.memory.Forget(now, keepFrom)

	if news := n.sightings.Reopen(now, n.sensors.perception.SeesClear); news != "" && n.active != nil {
		n.active.cleared = news
	}
	n.sightings.EndCycle(now)
}

// Experience returns all that has been learned of the site, for Config to give to a later run.
func (n *Node) Experience() msgs.Experience { return n.experience.Message() }
