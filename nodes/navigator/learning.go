package navigator

import (
	"slices"
	"time"

	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator/internal/planner"
)

const (
	// opportunityLife is how long an opportunity stays in the status, in case a status is dropped.
	opportunityLife = 10 * time.Second

	// experiencePause is the least time between two experience messages.
	experiencePause = 5 * time.Second
)

// announced is what the navigator has told other nodes of what it has seen.
type announced struct {
	opportunities []msgs.Opportunity // never changed in place, since statuses hold it
	revision      int                // the revision of the experience that was last published
	publishedAt   time.Duration
}

// updateMemory copies what perception has seen of doors and blockages into the planner's
// memory and the experience.
func (n *Node) updateMemory(now time.Duration) {
	doors := n.sensors.perception.Doors
	for door, seen := range doors.Shut {
		if before, known := n.memory.Doors[door]; known && seen > before && n.halt.Reason == "" {
			n.experience.StillShut(door, seen-before)
		}
		n.memory.Doors[door] = seen
	}

	for _, door := range doors.Opened() {
		if seen, known := n.memory.Doors[door]; known {
			n.experience.Reopened(door, now-seen)
			n.addOpportunity(now, n.memory.DoorName(door), " is open again")
			delete(n.memory.Doors, door)
		}
	}

	keepFrom := now
	if n.active != nil {
		keepFrom = n.active.barredSince
		n.active.opened = append(n.active.opened, doors.Opened()...)
	}
	n.memory.Forget(now, keepFrom)

	for _, pinch := range n.memory.Reopen(now, n.sensors.perception.SeesClear) {
		n.addOpportunity(now, planner.Passage(pinch), " is clear again")
		if g := n.active; g != nil {
			g.cleared = planner.Passage(pinch) + " is clear again"
		}
	}
	n.announce(now)
}

func (a *announced) addOpportunity(now time.Duration, what, news string) {
	a.opportunities = append(slices.Clip(a.opportunities),
		msgs.Opportunity{SeenAt: now, What: what, Text: what + news})
}

// announce drops old opportunities, and publishes the experience if it has changed.
func (n *Node) announce(now time.Duration) {
	for len(n.opportunities) > 0 && (now-n.opportunities[0].SeenAt).Abs() > opportunityLife {
		n.opportunities = n.opportunities[1:]
	}

	n.experience.Fade()
	if n.experience.Revision != n.revision && (now-n.publishedAt).Abs() >= experiencePause {
		n.revision, n.publishedAt = n.experience.Revision, now
		n.memory.UpdateDelays()
		n.out.experience(n.experience.Message())
	}
}

// Experience returns all that has been learned of the site, for Config to give to a later run.
func (n *Node) Experience() msgs.Experience { return n.experience.Message() }
