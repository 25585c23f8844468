package navigator

import (
	"time"

	"github.com/milou-robot/milou/internal/planning/monitor"
	"github.com/milou-robot/milou/internal/planning/planner"
)

// A robot that people have held up for heldFor seeks a way that keeps off the floor where they have been.
// Each time, a metre of that floor costs busyEffort metres more.
const (
	heldFor    = 5 * time.Second
	busyEffort = 4.0
)

// goesRoundPeople starts the search for a quieter way, if people have held the robot up. It reports whether
// it has. A sonar cannot tell well enough where people are.
func (n *Node) goesRoundPeople(g *activeGoal) bool {
	const shoulders = 0.3 // m from a person's centre

	now := n.port.Now()
	if now-g.wentRoundAt > 2*footstepLife {
		g.busy = planner.Busy{}
	}
	if g.aside.going || g.manoeuvring.stepsBack || !g.progress.Waiting() || g.progress.Delay() < heldFor ||
		now-g.wentRoundAt < 2*heldFor || g.courtesy.doorways.busy != nil && g.doorWait < longestDoorWait ||
		len(n.bystanders.footsteps) == 0 || n.costmap.Model.Lidar == nil {
		return false
	}

	busy := planner.Busy{Radius: shoulders + n.costmap.Margins.HalfWidth, Effort: g.busy.Effort + busyEffort}
	for _, s := range n.bystanders.footsteps {
		busy.Spots = append(busy.Spots, s.Point)
	}
	g.busy, g.wentRoundAt = busy, now
	n.plan(g, monitor.Trouble{})
	g.replanReason = "people keep the way busy"
	return true
}
