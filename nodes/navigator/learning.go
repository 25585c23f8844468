package navigator

import (
	"time"

	"github.com/milou-robot/milou/msgs"
)

// updateMemory copies what perception has seen of doors and blockages into the planner's
// memory and the experience.
func (n *Node) updateMemory(now time.Duration) {
	for door, seen := range n.shutDoors {
		n.sightings.DoorShut(door, seen, n.halt.Reason == "")
	}
	for _, door := range n.sensors.perception.Doors.Opened() {
		expected := n.costmap.Site.Doors[door].Automatic || n.costmap.Site.Doors[door].Lift != ""
		if (n.sightings.DoorOpen(door, now) || !expected) && n.active != nil {
			n.active.opened = append(n.active.opened, door)
		}
	}

	keepFrom := now
	if n.active != nil {
		keepFrom = n.active.barredSince
	}
	n.memory.Forget(now, keepFrom)

	if news := n.sightings.Reopen(now, n.sensors.perception.SeesClear); news != "" && n.active != nil {
		n.active.cleared = news
	}
	n.sightings.EndCycle(now)
}

// Learned returns all that has been learned of each floor, for Config to give to a later run.
func (n *Node) Learned() (experience []msgs.Experience, changes []msgs.MapChanges) {
	n.changes = n.learned.latest()
	for _, f := range n.building.floors {
		experience, changes = append(experience, f.experience.Message()), append(changes, f.changes)
	}
	return experience, changes
}
