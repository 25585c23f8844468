package navigator

import (
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/planning/monitor"
	"github.com/milou-robot/milou/internal/planning/planner"
	"github.com/milou-robot/milou/nodes/navigator/internal/controller"
)

// A robot that people have held up for heldFor seeks a way that keeps off the floor where they have been.
// Each time, a metre of that floor costs busyEffort metres more.
const (
	heldFor    = 5 * time.Second
	busyEffort = 4.0

	// The robot remembers up to maxFootsteps spots where it has seen someone, for footstepLife each.
	maxFootsteps, footstepLife = 64, 20 * time.Second
)

// footsteps are where people have been seen lately, the latest last.
type footsteps []footstep

type footstep struct {
	geom.Point
	seen time.Duration
}

func (f *footsteps) observe(now time.Duration, people []controller.Person) {
	const spacing = 0.25 // m

	*f = slices.DeleteFunc(*f, func(s footstep) bool {
		return (now - s.seen).Abs() > footstepLife
	})
	for _, person := range people {
		near := func(s footstep) bool { return s.Distance(person.Centre) < spacing }
		if i := slices.IndexFunc(*f, near); i >= 0 {
			(*f)[i].seen = now
		} else if !person.Behind {
			*f = append(slices.Delete(*f, 0, max(0, len(*f)+1-maxFootsteps)), footstep{person.Centre, now})
		}
	}
}

// goesRoundPeople starts the search for a quieter way, if people have held the robot up. It reports whether
// it has. A sonar cannot tell well enough where people are.
func (n *Node) goesRoundPeople(g *activeGoal) bool {
	const shoulders = 0.3 // m from a person's centre

	now := n.port.Now()
	if now-g.wentRoundAt > 2*footstepLife {
		g.busy = planner.Busy{}
	}
	if g.aside.going || !g.progress.Waiting() || g.progress.Delay() < heldFor ||
		now-g.wentRoundAt < 2*heldFor ||
		len(n.footsteps) == 0 || n.costmap.Model.Lidar == nil {
		return false
	}

	busy := planner.Busy{Radius: shoulders + n.costmap.Margins.HalfWidth, Effort: g.busy.Effort + busyEffort}
	for _, s := range n.footsteps {
		busy.Spots = append(busy.Spots, s.Point)
	}
	g.busy, g.wentRoundAt = busy, now
	n.plan(g, monitor.Trouble{})
	g.replanReason = "people keep the way busy"
	return true
}
