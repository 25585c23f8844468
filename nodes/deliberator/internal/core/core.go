// Package core is the deliberator without a bus: its parts wired together, its cycle, and a method for each
// input. Every output is a function that it is given.
package core

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/agenda"
	"github.com/milou-robot/milou/nodes/deliberator/internal/battery"
	"github.com/milou-robot/milou/nodes/deliberator/internal/beliefs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/berths"
	"github.com/milou-robot/milou/nodes/deliberator/internal/closures"
	"github.com/milou-robot/milou/nodes/deliberator/internal/custody"
	"github.com/milou-robot/milou/nodes/deliberator/internal/deliberation"
	"github.com/milou-robot/milou/nodes/deliberator/internal/events"
	"github.com/milou-robot/milou/nodes/deliberator/internal/executive"
	"github.com/milou-robot/milou/nodes/deliberator/internal/intake"
	"github.com/milou-robot/milou/nodes/deliberator/internal/ledger"
	"github.com/milou-robot/milou/nodes/deliberator/internal/metalevel"
	"github.com/milou-robot/milou/nodes/deliberator/internal/missions"
	"github.com/milou-robot/milou/nodes/deliberator/internal/modes"
	"github.com/milou-robot/milou/nodes/deliberator/internal/negotiation"
	"github.com/milou-robot/milou/nodes/deliberator/internal/notices"
	"github.com/milou-robot/milou/nodes/deliberator/internal/pause"
	"github.com/milou-robot/milou/nodes/deliberator/internal/report"
	"github.com/milou-robot/milou/nodes/deliberator/internal/roster"
	"github.com/milou-robot/milou/nodes/deliberator/internal/standing"
)

// Core is the deliberator's state machine. Its parts are listed from the lowest up. Each uses those before it
// directly, and reaches those after it only through a small interface or a function in its Deps.
type Core struct {
	Beliefs      beliefs.Beliefs
	Events       events.Board
	Ledger       ledger.Ledger
	Board        notices.Board
	Missions     missions.Store
	Books        custody.Books
	Pause        pause.Switch
	Modes        modes.Switch
	Closures     closures.Keeper
	Berths       berths.Register
	Meta         metalevel.Controller
	Executive    executive.Executive
	Battery      battery.Monitor
	Agenda       agenda.Agenda
	Reporter     report.Reporter
	Team         negotiation.Team
	Source       missions.Source
	Deliberation deliberation.Loop
	Attendant    battery.Attendant
	Parker       standing.Parker
	Evacuator    standing.Evacuator
	Roster       roster.Roster
	Intake       intake.Desk

	// These are as in the last cycle.
	dayInDoubt bool
	shutDoors  []string // by their hours
}

// Tick does the work of one control cycle.
func (c *Core) Tick() {
	c.Agenda.RenewBudget()
	c.keepUp()
	c.Executive.Act()
	c.Executive.Expire()
	c.Source.Think()
	c.Deliberation.Think()
	c.tendStanding()

	for _, m := range c.Missions.Watched() {
		c.Missions.CloseBeforeDeadline(m)
		c.Team.Tend(m)
	}
	c.Team.Tick()

	c.Executive.Renew()
	c.Agenda.Forecasts.Tell()
	c.Reporter.Show()
	c.Intake.Tick()
	c.Roster.Tick()
}

// OnStatus takes in the navigator's status.
func (c *Core) OnStatus(status msgs.NavigatorStatus) {
	c.Agenda.BeforeStatus(&status)
	c.Beliefs.Observe(status)
	c.Executive.OnStatus()
}

// OnGossip takes in a message from the team.
func (c *Core) OnGossip(g msgs.Gossip) {
	c.Berths.Hear(&g)
	c.Team.Hear(g)
}

// OnGoal takes on a user's mission, or gives it to the team, or rejects it with a reason.
func (c *Core) OnGoal(
	goal msgs.MissionGoal, feedBack func(msgs.MissionFeedback), finish func(msgs.MissionResult),
) (cancel func()) {
	goal.Name = cmp.Or(goal.Name, "unnamed")
	goal.Ordered = cmp.Or(goal.Ordered, c.Beliefs.Day.SecondsAt(c.Beliefs.Now()-goal.Age))
	follower := missions.Follower{Report: feedBack, Finish: finish}

	if c.Team.Joined() {
		cancel, err := c.Team.Submit(goal, follower)
		if err == nil {
			return cancel
		}
		c.Missions.Reject(goal, err, follower)
	} else if m := c.accept(goal, nil, follower); m != nil {
		return func() { c.Missions.Withdraw(m, false, "") }
	}
	return func() {}
}

// accept makes a goal this robot's own, and returns its mission, or nil if that is not pending.
func (c *Core) accept(goal msgs.MissionGoal, help *missions.Help, f missions.Follower) *missions.Mission {
	m, isNew := c.Missions.Accept(goal, help, f)
	if isNew {
		c.enqueue(m)
		c.Agenda.AdmitArrivals()
	}
	return m
}

// enqueue has a mission that is new, or resumed from the journal, wait for a place in the timetable.
func (c *Core) enqueue(m *missions.Mission) {
	c.Executive.RecoverCall(m)
	switch {
	case m.Ended():
	case m.Help != nil: // a commitment should rest on the navigator's estimates
		c.Agenda.Estimates.Then([]*missions.Mission{m}, func() { c.Agenda.Enqueue(m) })
	default:
		c.Agenda.Enqueue(m)
		c.Source.Conclude(m)
	}
}

// OnAmend cancels or changes pending missions, and replies once that is durable.
func (c *Core) OnAmend(request msgs.AmendRequest, reply func(msgs.AmendResponse)) {
	outcome, err := c.amendAll(request)
	c.respond(outcome, err, func(ok bool, message string) {
		reply(msgs.AmendResponse{Success: ok, Message: message})
	})
}

func (c *Core) amendAll(request msgs.AmendRequest) (outcome string, _ error) {
	if err := missions.CheckAmendment(request); err != nil {
		return "", err
	}
	if c.Team.Joined() {
		return c.Team.Amend(request)
	}

	mentioned, err := c.Missions.Mentioned(request.Mission)
	for _, m := range mentioned {
		if err := request.CheckFor(&m.Goal); err != nil {
			return "", err
		}
	}
	var outcomes []string
	for _, m := range mentioned {
		outcomes = append(outcomes, fmt.Sprintf("mission %s %s", m.Name, c.amend(m, request)))
	}
	return strings.Join(outcomes, "; "), err
}

// amend cancels or changes one mission, and says what has become of it.
func (c *Core) amend(m *missions.Mission, request msgs.AmendRequest) (outcome string) {
	switch {
	case !request.Cancel:
		c.Missions.Amend(m, request)
		c.review(m, missions.Change(request))
		return "is " + missions.Change(request)
	case c.Missions.Withdraw(m, request.Force, ""):
		return "is cancelled"
	default:
		return "carries a load, and is cancelled once that is delivered"
	}
}

// review calls for a review because a mission has been changed in some way.
func (c *Core) review(m *missions.Mission, change string) {
	event := events.Event{Text: fmt.Sprintf("mission %s was %s", m.Name, change), Worth: m.Job.Worth,
		News: events.Amendment}
	if m.Paused || m.Held != "" { // meta-level control may not pass over that
		c.Events.Post(event)
	} else {
		c.Meta.Hear(event)
	}
}

// Ready reports whether the robot may start on anything. Before the navigator is heard, an intention could
// share its ID with one from before a restart.
func (c *Core) Ready() bool {
	return c.Beliefs.Heard() && c.Ledger.Fault() == nil && c.Battery.Ready() && c.Team.Settled() &&
		!c.Beliefs.Suspended() && c.Executive.Settled()
}

// Fault says what keeps missions from being worked on. It is empty if nothing does.
func (c *Core) Fault() string {
	switch {
	case c.Ledger.Fault() != nil:
		return "the journal cannot be written: " + c.Ledger.Fault().Error()
	case c.Beliefs.Silent():
		return "the navigator is silent; start it, in the same namespace"
	default:
		return cmp.Or(c.Team.Fault(), c.Battery.Fault())
	}
}
