package core

import (
	"slices"

	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/intake"
	"github.com/milou-robot/milou/nodes/deliberator/internal/missions"
	"github.com/milou-robot/milou/nodes/deliberator/internal/roster"
)

// wireOrders connects the parts that serve the mission client. The robot must have joined any team.
func (c *Core) wireOrders() {
	c.Roster = roster.Roster{
		Beliefs: &c.Beliefs, Ledger: &c.Ledger, Board: &c.Board, Describe: c.describeTeam,
		Source: roster.Own{Missions: &c.Missions, Feedback: c.Reporter.Feedback},
	}
	if c.Team.Joined() {
		c.Roster.Source = roster.Shared{Member: c.Team.Member(), Beliefs: &c.Beliefs}
	}
	c.Intake = intake.Desk{
		Ledger: &c.Ledger, Missions: &c.Missions, Team: &c.Team, Source: c.Roster.Source,
		Take: func(goal msgs.MissionGoal, f missions.Follower) { c.OnGoal(goal, f.Report, f.Finish) },
	}
}

func (c *Core) describeTeam(r *msgs.RosterResponse) {
	r.Mode, r.ModeBy, r.Paused, r.Closed = c.Beliefs.Mode, c.Beliefs.ModeBy, c.Pause.Holds(), c.Closures.Holds()
	r.Loads, r.Cleared = c.Books.All()
	if c.Team.Joined() {
		status := c.Team.Status()
		r.Robots = slices.Concat(status.Robots, status.Silent)
	}
}
