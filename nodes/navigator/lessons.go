package navigator

import (
	"slices"
	"time"

	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator/internal/planner"
)

const (
	// An opportunity is reported for so long, so that a lost status does not lose it.
	opportunityLife = 10 * time.Second

	// lessonPause is the least time between two messages of experience.
	lessonPause = 5 * time.Second
)

// lessons is what the navigator has told others of what it has seen.
type lessons struct {
	opportunities []msgs.Opportunity // never changed in place, since statuses hold it
	revision      int                // of the experience, as last published
	publishedAt   time.Duration
}

// remember copies what has been seen of doors into the planner's memory, and learns from it.
func (n *Node) remember(now time.Duration) {
	doors := n.senses.perception.Doors
	for door, seen := range doors.Shut {
		if before, known := n.memory.Doors[door]; known && seen > before && n.halt.Reason == "" {
			n.experience.StillShut(door, seen-before)
		}
		n.memory.Doors[door] = seen
	}

	for _, door := range doors.Opened() {
		if seen, known := n.memory.Doors[door]; known {
			n.experience.Reopened(door, now-seen)
			n.offer(now, n.memory.DoorName(door), " is open again")
			delete(n.memory.Doors, door)
		}
	}

	keepFrom := now
	if n.pursuit != nil {
		keepFrom = n.pursuit.since
		n.pursuit.opened = append(n.pursuit.opened, doors.Opened()...)
	}
	n.memory.Forget(now, keepFrom)

	for _, pinch := range n.memory.Reopen(now, n.senses.perception.SeesClear) {
		n.offer(now, planner.Passage(pinch), " is clear again")
		if p := n.pursuit; p != nil {
			p.cleared = planner.Passage(pinch) + " is clear again"
		}
	}
	n.share(now)
}

func (n *Node) offer(now time.Duration, what, news string) {
	n.opportunities = append(slices.Clip(n.opportunities),
		msgs.Opportunity{SeenAt: now, What: what, Text: what + news})
}

// share drops old opportunities, and passes on what has been learned.
func (n *Node) share(now time.Duration) {
	for len(n.opportunities) > 0 && (now-n.opportunities[0].SeenAt).Abs() > opportunityLife {
		n.opportunities = n.opportunities[1:]
	}

	n.experience.Age()
	if n.experience.Revision != n.revision && (now-n.publishedAt).Abs() >= lessonPause {
		n.revision, n.publishedAt = n.experience.Revision, now
		n.memory.Repaint()
		n.out.experience(n.experience.Message())
	}
}

// Experience returns all that has been learned of the site, for Config to give to a later run.
func (n *Node) Experience() msgs.Experience { return n.experience.Message() }
