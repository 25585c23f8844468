// Package negotiation is the deliberator's side of working in a team. A Bidder values missions for the team's
// auctions (a contract net). A Lead asks other robots for their parts in this robot's missions, and a Helper
// answers when other robots ask. Package team carries the messages.
package negotiation

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/agenda"
	"github.com/milou-robot/milou/nodes/deliberator/internal/beliefs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/custody"
	"github.com/milou-robot/milou/nodes/deliberator/internal/events"
	"github.com/milou-robot/milou/nodes/deliberator/internal/executive"
	"github.com/milou-robot/milou/nodes/deliberator/internal/ledger"
	"github.com/milou-robot/milou/nodes/deliberator/internal/metalevel"
	"github.com/milou-robot/milou/nodes/deliberator/internal/missions"
	"github.com/milou-robot/milou/nodes/deliberator/internal/notices"
	"github.com/milou-robot/milou/nodes/deliberator/internal/team"
)

// The pause before help is asked for again, or tried again, doubles from firstPause to maxPause.
const firstPause, maxPause = 2 * time.Second, 32 * time.Second

// Deps is what the negotiating parts work with.
type Deps struct {
	Robot string // this robot's name
	Log   *zap.Logger

	Beliefs   *beliefs.Beliefs
	Events    *events.Board
	Ledger    *ledger.Ledger
	Missions  *missions.Store
	Reporter  missions.Reporter
	Meta      *metalevel.Controller
	Executive *executive.Executive
	Agenda    *agenda.Agenda
	Board     *notices.Board
	Books     *custody.Books

	// Ready reports whether the robot may start on anything.
	Ready func() bool

	// Fault says what keeps missions from being worked on, if anything does.
	Fault func() string

	// OnChange is told the id of a mission of the team that has changed.
	OnChange func(id string)

	// Accept makes a goal this robot's own, and Amend cancels or changes such a mission.
	Accept func(msgs.MissionGoal, *missions.Help, missions.Follower)
	Amend  func(*missions.Mission, msgs.AmendRequest)
}

// shared is what the Bidder, the Lead and the Helper have in common.
type shared struct {
	Deps
	member *team.Member // nil unless the robot is in a team
	berth  msgs.Berth   // goes with each message
}

// unfit says why the robot can take nothing on, if it cannot.
func (s *shared) unfit() string {
	switch status := &s.Beliefs.Status; {
	case status.State == msgs.StateHalted:
		return "it is halted: " + status.Reason
	case s.Beliefs.EmergencyStop:
		return "its emergency stop is latched"
	case s.Beliefs.Mode == msgs.ModeEvacuate:
		return "it is evacuating"
	case s.Beliefs.Suspended():
		return "it is paused"
	default:
		return s.Fault()
	}
}

func (s *shared) fit() bool { return s.unfit() == "" }

// Team is the robot's membership of a team. Until Join is called, it answers as for a robot that works alone.
type Team struct {
	shared shared
	Bidder Bidder
	Lead   Lead
	Helper Helper
}

// Init prepares a robot that works alone.
func (t *Team) Init(deps Deps) {
	s := &t.shared
	*t = Team{
		shared: shared{Deps: deps},
		Bidder: Bidder{s}, Helper: Helper{s}, Lead: Lead{s, map[*missions.Part]*negotiation{}},
	}
}

// Join makes the robot a member of a team. It takes up the team's missions that a journal held.
func (t *Team) Join(config team.Config, kept []team.Kept, send func(msgs.Gossip)) {
	t.shared.member = team.Join(config, host{t.Bidder, t.Helper, send}, kept)
}

// Joined reports whether the robot is in a team.
func (t *Team) Joined() bool { return t.shared.member != nil }

// Settled reports whether the robot knows which missions are its own.
func (t *Team) Settled() bool { return !t.Joined() || t.shared.member.Settled() }

// Fault says what is wrong with the team, if anything is.
func (t *Team) Fault() string {
	if !t.Joined() {
		return ""
	}
	return t.shared.member.Fault()
}

// Working reports whether another robot stands at a step that has an end.
func (t *Team) Working(name string) bool { return t.Joined() && t.shared.member.Working(name) }

// Halted reports whether another robot says that it is halted.
func (t *Team) Halted(name string) bool { return t.Joined() && t.shared.member.Halted(name) }

// Loads returns what the other robots carry for pending missions.
func (t *Team) Loads() []msgs.Load {
	if !t.Joined() {
		return nil
	}
	return t.shared.member.Loads()
}

// Answer passes an answer on to the robot whose prompt it is meant for, and says what has been done.
func (t *Team) Answer(answer msgs.Answer) (outcome string, _ error) {
	if !t.Joined() {
		return "", executive.ErrNoPrompt
	}
	prompt, open := t.shared.member.PromptFor(answer)
	if !open {
		return "", executive.ErrNoPrompt
	}
	choice, err := executive.CheckAnswer(answer, prompt)
	if err != nil {
		return "", err
	}
	t.shared.member.PassOn(answer, prompt)
	return fmt.Sprintf("%q goes to %s, as the answer to mission %s", choice, prompt.Robot, prompt.Mission), nil
}

// CountDowntime ages the team's missions by a time for which this robot was down.
func (t *Team) CountDowntime(down time.Duration) {
	if t.Joined() && down > 0 {
		t.shared.member.CountDowntime(down)
	}
}

// Acting reports whether the rules of any of the team's missions have an action under way.
func (t *Team) Acting() bool { return t.Joined() && t.shared.member.Acting() }

// Told returns the facts that the rules of the team's other missions have told since a mission's release.
func (t *Team) Told(m *missions.Mission) []string {
	if !t.Joined() {
		return nil
	}
	return t.shared.member.Told(m.ID, m.Release())
}

// Hear takes in a message from the team, which the robot must have joined.
func (t *Team) Hear(g msgs.Gossip) {
	t.shared.Board.Hear(&g)
	t.shared.member.Hear(g)
}

// Tell sets what the team is told of where the robot stands. A new claim or wish goes out at once.
func (t *Team) Tell(berth msgs.Berth) {
	s := &t.shared
	if berth.Place != s.berth.Place || len(berth.Wanted) != len(s.berth.Wanted) {
		s.member.Hurry()
	}
	s.berth = berth
}

// Status describes the team, which the robot must have joined.
func (t *Team) Status() msgs.Team { return t.shared.member.Status() }

// Tend does a cycle's work on a mission that is help, or that needs help.
func (t *Team) Tend(m *missions.Mission) {
	active := func() bool { return m.Admitted && !m.Ended() }
	if m.Help != nil && active() {
		t.Helper.postpone(m)
		t.Helper.withdrawIfUnscheduled(m)
	}
	for i := 0; i < len(m.Parts) && active(); i++ {
		n := t.Lead.over(m.Parts[i])
		if n.giveUpAt > 0 && t.Lead.halted(n) {
			n.giveUpAt += msgs.Cycle.Seconds()
		}
		if t.shared.Ready() {
			t.Lead.negotiate(n)
		}
	}
}

// Tick does a cycle's work for the team.
func (t *Team) Tick() {
	s := &t.shared
	s.Agenda.Estimates.RunWaiting(s.fit)
	if t.Joined() {
		if s.Board.Unsent() {
			s.member.Hurry()
		}
		s.member.Tick()
		s.Executive.MakeWay(s.Ready() || s.Beliefs.Mode == msgs.ModeEvacuate && s.Beliefs.Status.Lift == "")
	}
}

// Submit gives a user's goal to the team, and returns the function that cancels it.
func (t *Team) Submit(goal msgs.MissionGoal, f missions.Follower) (cancel func(), _ error) {
	s := &t.shared
	m, err := s.Missions.Draft(goal, goal.Robot)
	if err != nil {
		return nil, err
	}
	if goal.ID == "" {
		goal.ID = s.member.NewID()
	}

	order := team.Order{Goal: goal}
	for _, part := range m.Parts {
		order.Barred = append(order.Barred, part.Helper())
	}
	return func() { s.cancel(goal.ID) }, s.member.Submit(order, Print(goal),
		func(feedback msgs.MissionFeedback) { s.Ledger.After(func() { f.Report(feedback) }) },
		func(r team.Result) { s.Ledger.After(func() { f.Finish(r.MissionResult) }) })
}

// Print returns a goal's print as the team's table has it.
func Print(goal msgs.MissionGoal) team.Print {
	fingerprint := ledger.Fingerprint(goal)
	return team.Print{
		Steps: binary.BigEndian.Uint64(fingerprint.Steps[:]),
		Whole: binary.BigEndian.Uint64(fingerprint.Whole[:]),
	}
}

// Member returns the robot's part in its team, or nil if it works alone.
func (t *Team) Member() *team.Member { return t.shared.member }

// cancel cancels one of the team's missions, unless it has ended.
func (s *shared) cancel(id string) {
	_, _ = s.member.Amend(msgs.AmendRequest{Mission: id, Cancel: true})
}

// Amend passes a change on to whichever robots have the missions, and says what will become of them.
func (t *Team) Amend(request msgs.AmendRequest) (outcome string, _ error) {
	names, err := t.shared.member.Amend(request)
	if errors.Is(err, team.ErrUnknown) {
		return "", fmt.Errorf("no pending mission of the team has the id or name %q", request.Mission)
	} else if err != nil {
		return "", err
	}

	change := " is to be " + missions.Change(request)
	return "mission " + strings.Join(names, change+"; mission ") + change, nil
}
