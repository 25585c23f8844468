package core

import (
	"math"
	"slices"

	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/executive"
	"github.com/milou-robot/milou/nodes/deliberator/internal/missions"
)

// tendStanding does a cycle's work on where the robot stands when it is not at work: at a refuge, at a dock
// or at a parking place. In a team, it then brings the robot's word to the others up to date.
func (c *Core) tendStanding() {
	c.Evacuator.Tend()
	ready := c.Ready()
	if ready {
		c.Attendant.Attend()
	}
	c.Parker.Tend(ready && c.Executive.Free() && c.Events.Empty() && !c.Agenda.View().Reviewing())
	if c.Team.Joined() {
		c.Team.Tell(c.berth())
	}
}

// berth returns what the team is told of where this robot stands.
func (c *Core) berth() msgs.Berth {
	b, here := &c.Beliefs, c.Beliefs.Position()
	if !b.Heard() {
		return msgs.Berth{Docks: c.Battery.Docks.All}
	}

	atWork := c.Executive.Occupied() && !c.Executive.Intention().In(executive.Driving, executive.Gated)
	berth := msgs.Berth{
		Floor: b.Status.Floor, X: here.X, Y: here.Y, Reach: c.Berths.Reach, Awaits: b.Status.Awaits,
		Fixed: atWork || b.Disabled() || b.Halted() && b.Mode != msgs.ModeEvacuate,
	}
	c.Parker.Describe(&berth)
	c.Battery.Describe(&berth)
	c.Evacuator.Describe(&berth)
	return berth
}

// parkingAllowance returns the seconds for which an idle robot may drive to park, as standing.Parker has
// them. The drive must leave time for the next step, and charge for a wait at the docks.
func (c *Core) parkingAllowance() float64 {
	const (
		// A robot with less than soon before its next step does not park. Within imminent it does not move.
		soon, imminent = 120.0, 30.0 // s

		// share is how much of the idle time, or of the spare charge, the drive may use.
		share = 0.25
	)

	if _, clearing := c.Battery.Docks.Clearing(); clearing {
		return 0
	}
	if !c.Source.FollowsTimetable() {
		return -1
	}
	allowance, timetable := math.Inf(1), c.Agenda.View()
	if first := timetable.First(); first != nil && !c.Battery.Docks.Waiting() {
		switch idle := timetable.Departure(first) - c.Beliefs.Now().Seconds(); {
		case idle < imminent:
			return -1
		case idle < soon:
			return 0
		default:
			allowance = share * idle
		}
	}

	// Rules may read where the robot is, and a lead may be about to call for a step.
	expectant := func(m *missions.Mission) bool {
		return !m.Ended() && (len(m.Goal.Goals) > 0 || m.Help != nil)
	}
	if slices.ContainsFunc(c.Missions.All(), expectant) || c.Battery.DockFailed() {
		return 0
	}
	return min(allowance, share*c.Battery.Range())
}
