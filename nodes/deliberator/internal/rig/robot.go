package rig

import (
	"maps"
	"math"
	"strings"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/core"
	"github.com/milou-robot/milou/nodes/deliberator/internal/ledger"
	"github.com/milou-robot/milou/nodes/deliberator/internal/missions"
	"github.com/milou-robot/milou/nodes/deliberator/internal/report"
	"github.com/milou-robot/milou/nodes/deliberator/internal/team"
)

// Robot is a deliberator's core, with fakes of its navigator, its skills and its journal.
type Robot struct {
	*core.Core

	// Published holds the latest message of some of the core's views.
	Published struct {
		Beliefs   msgs.Beliefs
		Agenda    msgs.Agenda
		Timetable msgs.Timetable
		Prompt    msgs.Prompt
		Loads     msgs.Loads
		Feedback  map[string]msgs.MissionFeedback // by the mission's id
	}

	rig     *Rig
	name    string
	journal map[string][]byte
	off     bool // the robot does nothing, and hears nothing

	x         float64           // m along the street
	intention msgs.Intention    // the latest that the navigator was sent
	ways      map[string]string // the state of the way to a place, as the command "way" sets it
	mute      bool              // the navigator answers no request for estimates

	outcomes map[string][]string // by skill, how the next calls end, as the command "skill" sets that
	answer   func()              // ends the call that is under way; nil if there is none or it hangs
	answerAt time.Duration
	lent     bool // the wheels are lent to a skill
}

func newRobot(r *Rig, name string, x float64) *Robot {
	return &Robot{
		rig: r, name: name, x: x,
		journal: map[string][]byte{}, ways: map[string]string{}, outcomes: map[string][]string{},
	}
}

func (r *Robot) start() error {
	saved, err := ledger.Read(r.journal)
	if err != nil {
		return err
	}
	config := core.Config{
		Site: r.rig.Site, SiteName: "street", Name: r.name, Speed: 1.4, GiveUpAfter: &r.rig.patience,
		Journal: r, Saved: saved, Now: func() time.Duration { return r.rig.now }, Log: zap.NewNop(),
	}
	if len(r.rig.robots) > 1 {
		config.Team = &team.Config{Name: r.name, Life: 1}
	}

	r.Published.Feedback = map[string]msgs.MissionFeedback{}
	r.intention, r.answer = msgs.Intention{Stay: true}, nil
	r.Core = core.New(config, r.outputs())
	r.OnStatus(r.status())
	return nil
}

func (r *Robot) outputs() core.Outputs {
	return core.Outputs{
		Topics: report.Topics{
			Decision:   r.onDecision,
			Move:       r.onMove,
			Beliefs:    func(m msgs.Beliefs) { r.Published.Beliefs = m },
			Agenda:     func(m msgs.Agenda) { r.Published.Agenda = m },
			Timetable:  func(m msgs.Timetable) { r.Published.Timetable = m },
			Blackboard: func(msgs.Blackboard) {},
			Prompt:     func(m msgs.Prompt) { r.Published.Prompt = m },
			Loads:      func(m msgs.Loads) { r.Published.Loads = m },
		},
		Intention: r.onIntention, Estimate: r.estimate, CallSkill: r.callSkill, SkillSwitch: r.onSkillSwitch,
		Gossip: r.broadcast, Control: func(msgs.Control) {}, Team: func(msgs.Team) {},
	}
}

// show prints a line of output, if the test has asked for its kind. In a team, the line names the robot.
func (r *Robot) show(kind Output, line string) {
	if len(r.rig.robots) > 1 {
		line = r.name + ": " + line
	}
	if r.rig.shows(kind) {
		r.rig.Printf("%s", line)
	}
}

// Write implements ledger.Journal.
func (r *Robot) Write(changes map[string][]byte, done func(error)) {
	r.rig.post(func() {
		maps.Copy(r.journal, changes)
		maps.DeleteFunc(r.journal, func(_ string, value []byte) bool { return value == nil })
		done(nil)
	})
}

// Follower returns a sender of a goal, which keeps the feedback and shows the result.
func (r *Robot) Follower(name string) missions.Follower {
	return missions.Follower{
		Report: func(f msgs.MissionFeedback) { r.Published.Feedback[f.ID] = f },
		Finish: func(result msgs.MissionResult) {
			line := name + " " + result.Status
			if result.Robot != "" {
				line += " by " + result.Robot
			}
			if result.Earlier {
				line += " earlier"
			}
			r.show(Results, withReason(line, result.Reason))
		},
	}
}

func (r *Robot) onDecision(d msgs.Decision) {
	r.show(Decisions, strings.TrimSpace(d.Outcome+" "+d.Step)+" ("+d.Trigger+")")
	if r.rig.shows(Reasons) {
		r.rig.lines = append(r.rig.lines, "  because "+d.Reason)
	}
}

func (r *Robot) onMove(move msgs.Move) {
	if move.Kind == msgs.MoveCycle {
		r.show(Cycles, move.Mission+" "+move.Text)
	}
}

func (r *Robot) broadcast(g msgs.Gossip) {
	for _, other := range r.rig.robots {
		if other != r && !other.off {
			r.rig.post(func() { other.OnGossip(g) })
		}
	}
}

func (r *Robot) onIntention(i msgs.Intention) {
	switch {
	case i.ID == r.intention.ID: // a renewal
	case i.Stay:
		r.show(Intentions, "navigator: stay")
	case len(i.Avoid) > 0:
		r.show(Intentions, "navigator: drive to "+i.Goal.String()+", not by "+strings.Join(i.Avoid, ", "))
	default:
		r.show(Intentions, "navigator: drive to "+i.Goal.String())
	}
	r.intention = i
}

// Drive moves the robot for a cycle, ends any call whose time has come, and returns the navigator's status.
func (r *Robot) Drive() msgs.NavigatorStatus {
	if r.status().State == msgs.StateDriving {
		r.x += math.Copysign(msgs.Cycle.Seconds(), r.intention.Goal.X-r.x)
	}
	if answer := r.answer; answer != nil && r.rig.now >= r.answerAt {
		r.answer = nil
		answer()
	}
	return r.status()
}

func (r *Robot) status() msgs.NavigatorStatus {
	s := msgs.NavigatorStatus{
		IntentionID: r.intention.ID, State: msgs.StateIdle, Pose: msgs.PlanarPose(r.x, 0, 0),
		Adequacy: 1, Goodness: 1, Competence: 1,
	}
	if r.intention.Stay {
		return s
	}

	left := math.Abs(r.intention.Goal.X - r.x)
	s.State, s.DistanceToGo, s.TimeToGo = msgs.StateDriving, left, left
	switch way := r.ways[r.intention.Goal.Name]; {
	case way == "shut":
		s.State, s.Reason, s.ShutDoors = msgs.StateBlocked, "door front is shut", []string{"front"}
		s.Adequacy, s.Competence, s.DistanceToGo, s.TimeToGo = 0, 0, math.Inf(1), math.Inf(1)
	case way == "walled":
		s.State, s.Reason, s.Adequacy = msgs.StateUnreachable, "it is walled in", 0
	case left < msgs.Cycle.Seconds()/2:
		s.State, s.Satisfaction = msgs.StateArrived, 1
	case way == "crowded":
		s.Adequacy, s.Reason = 0.2, "a crowd is in the way"
	}
	return s
}

func (r *Robot) estimate(request msgs.EstimateRequest, reply func(msgs.EstimateResponse)) {
	var response msgs.EstimateResponse
	var asked []string
	for _, leg := range request.Legs {
		if leg.FromRobot {
			leg.Start = msgs.Place{Name: "robot", X: r.x}
		}
		asked = append(asked, leg.Start.String()+"→"+leg.End.String())

		length := math.Abs(leg.End.X - leg.Start.X)
		direct := msgs.WaySummary{Possible: true, Distance: length, Time: length, Goodness: 1}
		e := msgs.LegEstimate{Direct: direct}
		switch r.ways[leg.End.Name] {
		case "shut":
			e.Obstruction, e.SeenAt = "door front", r.rig.now
		case "walled":
			e = msgs.LegEstimate{RuledOut: "it is walled in"}
		}
		response.Estimates = append(response.Estimates, e)
	}

	r.show(Requests, "estimate "+strings.Join(asked, " "))
	if !r.mute {
		r.rig.post(func() { reply(response) })
	}
}

func (r *Robot) callSkill(
	goal msgs.SkillGoal, _ func(msgs.SkillFeedback), finish func(msgs.SkillResult),
) (cancel func()) {
	r.show(Calls, "skills: call "+goal.Skill)
	outcome := "succeeds"
	if next := r.outcomes[goal.Skill]; len(next) > 0 {
		outcome, r.outcomes[goal.Skill] = next[0], next[1:]
	}

	r.answerAt = r.rig.now + goal.Takes
	switch outcome {
	case "succeeds":
		r.answer = func() { finish(msgs.SkillResult{Success: true}) }
	case "fails":
		r.answer = func() { finish(msgs.SkillResult{Reason: "it is jammed"}) }
	}
	return func() {
		r.show(Calls, "skills: cancel "+goal.Skill)
		if outcome != "dies" {
			r.answerAt, r.answer = 0, func() { finish(msgs.SkillResult{Reason: "it was cancelled"}) }
		}
	}
}

func (r *Robot) onSkillSwitch(m msgs.SkillSwitch) {
	switch {
	case m.LendWheels && !r.lent:
		r.show(Calls, "skills: the wheels are lent")
	case r.lent && !m.LendWheels:
		r.show(Calls, "skills: the wheels are taken back")
	}
	r.lent = m.LendWheels
}
