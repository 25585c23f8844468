package navigator

import (
	"math"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/planning/monitor"
	"github.com/milou-robot/milou/internal/planning/planner"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
)

// Furniture that blocks the way has often come from somewhere near, and the map still has it there. So a
// robot with no way left goes to see whether mapped furniture is gone. It learns the map there as it does
// anywhere.
const (
	// For one intention, the robot stops looking once that has been in vain maxInPlace times.
	maxInPlace = 10

	// The robot looks from within viewRadius metres of where it meant to, for up to longestLook.
	viewRadius  = 0.3
	longestLook = 3 * time.Second
)

type inspectionPhase int

const (
	notInspecting inspectionPhase = iota
	prospecting                   // the next furniture to look at is being sought
	approaching
	watching
)

// inspection is the state of going to see whether mapped furniture is gone.
type inspection struct {
	phase   inspectionPhase
	sight   planner.Sight
	looked  time.Duration
	inPlace []geom.Point    // the spots that are still barred, though the robot has looked
	blocked monitor.Trouble // why there is no way
}

// trouble says what the robot is doing, and why.
func (i *inspection) trouble() monitor.Trouble {
	t := i.blocked
	t.Reason += ", so the robot is going to see whether mapped furniture is gone"
	return t
}

// beginInspection starts the search for furniture to look at. It reports whether that is worth a try.
func (n *Node) beginInspection(g *activeGoal, blocked monitor.Trouble) bool {
	i := &g.inspection
	i.phase = notInspecting
	if !n.sensors.changes.Learns() || !n.sensors.comparesWithMap() || len(i.inPlace) >= maxInPlace {
		return false
	}
	if n.prospect == nil {
		n.prospect = planner.NewProspect(n.lattice)
	}

	closures := n.closures(g)
	n.prospect.Begin(n.sensors.pose().Point, g.errand, closures, n.memory.Filled(closures, g.barredSince),
		i.inPlace)
	i.phase, i.blocked = prospecting, blocked
	g.goal, g.routeState, g.arrival, g.setback = g.errand, routeState{}, arrival{}, blocked
	g.block(n.port.Now())
	return true
}

// inspect does a cycle's work of an inspection. It reports whether that is all that the cycle has to do.
func (n *Node) inspect(g *activeGoal, budget *planner.Budget) bool {
	i, pose := &g.inspection, n.sensors.pose()
	if i.phase == prospecting {
		n.seekSight(g, budget)
		return true
	}

	off := pose.Distance(i.sight.From)
	switch {
	case n.costmap.Clearance.At(i.sight.Spot) > n.costmap.Margins.MinClearance() && n.memory.Free(i.sight.Spot):
		i.phase = notInspecting
		n.headFor(g, g.errand, "something that the map has is gone")
		return false
	case g.state == msgs.StateBlocked && i.phase == approaching, i.looked > longestLook:
		i.inPlace = append(i.inPlace, i.sight.Spot)
		if !n.beginInspection(g, i.blocked) {
			g.goal, g.routeState, g.arrival = g.errand, routeState{}, arrival{}
			n.blockAtGoal(g, i.blocked)
		}
		return true
	case off < viewRadius/2, off < 2*viewRadius && g.progress.Stalled() > startingUp:
		i.phase = watching
	}
	if i.phase != watching {
		return false
	}

	const facing = 0.1 // rad
	i.looked += msgs.Cycle
	g.state, g.arrival = msgs.StateDriving, arrival{begun: true}
	if turn := pose.ToLocal(i.sight.Spot).Angle(); math.Abs(turn) > facing {
		g.arrival.turn = turn
	}
	return true
}

// seekSight carries on the search for furniture to look at, and sets off for it.
func (n *Node) seekSight(g *activeGoal, budget *planner.Budget) {
	i := &g.inspection
	switch sight, found, over := n.prospect.Work(budget); {
	case over:
		i.phase = notInspecting
	case found && n.sensors.pose().Distance(sight.From) < viewRadius:
		i.phase, i.sight, i.looked = watching, sight, 0
	case found:
		i.phase, i.sight, i.looked = approaching, sight, 0
		from := msgs.Place{X: sight.From.X, Y: sight.From.Y, Radius: viewRadius}
		n.headFor(g, n.lattice.Goal(from), i.blocked.Reason+
			", so the robot goes to see whether the furniture near "+text.Position(sight.Spot.X,
			sight.Spot.Y)+" is gone")
	}
}
