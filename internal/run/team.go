package run

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/fxamacker/cbor/v2"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/sim"
)

// teamMission is a mission of a team. The user follows it in the robots' gossip, and so learns its
// outcome even if the robot that it was sent to dies.
type teamMission struct {
	index int // the mission's place in the scenario; for help, the place of the mission that is helped
	goal  msgs.MissionGoal

	recipient    *member // the robot that the mission was sent to
	acknowledged bool    // the recipient has sent feedback

	judge  *sim.Judge             // made at the release; each owner's judge is derived from it
	blind  bool                   // the site no longer has what the task names, so no claim can be judged
	judges map[*member]*sim.Judge // a judge for each robot that has owned the mission
	epochs map[*member]uint32     // the epoch of ownership in each robot's latest report
	last   msgs.TeamReport        // the owner's latest report
	owner  string
	work   []msgs.TeamWork // how many steps each robot has done in each round
	fault  string          // the first false claim by a helper
}

// dispatch sends a mission to the robot that it names. Missions that name none are dealt round the
// living robots. Linked missions all go to the first living robot, so that it knows every mission that
// they refer to.
func (r *runner) dispatch(t *teamMission) {
	living := slices.DeleteFunc(slices.Clone(r.members), func(m *member) bool { return m.dead })
	if len(living) == 0 {
		return
	}
	t.recipient = living[t.index%len(living)]
	if r.linked[t.goal.Name] {
		t.recipient = living[0]
	} else if own := r.member(t.goal.Robot); own != nil && !own.dead {
		t.recipient = own
	}

	goal := t.goal
	goal.Age = r.bus.Now() - r.scenario.Missions[t.index].Release
	acknowledge := func(msgs.MissionFeedback) { t.acknowledged = true }
	t.recipient.send(goal, acknowledge, func(result msgs.MissionResult) {
		if result.Status == msgs.MissionRejected {
			r.end(t.index, result)
		}
	})
}

// resumeInTeam reports whether the team's journals know a mission, which is then not sent again. If it has
// ended, it gets its result.
func (r *runner) resumeInTeam(t *teamMission) bool {
	saved := r.user.saved
	if !saved.Knows(t.goal.ID) {
		return false
	}
	if saved.Ended(t.goal) {
		result := saved.Pasts[t.goal.ID].Result
		result.Earlier = true
		r.end(t.index, result)
		return true
	}
	t.acknowledged, _ = saved.Holds(t.goal)
	return t.acknowledged
}

func (r *runner) member(name string) *member {
	if i := slices.IndexFunc(r.members, func(m *member) bool { return m.Robot.Name == name }); i >= 0 {
		return r.members[i]
	}
	return nil
}

// kill stops a robot's nodes. The missions that it has not acknowledged are sent to another robot.
func (r *runner) kill(m *member) {
	m.dead, m.deliberator.Dead = true, true
	r.bus.Kill(m.space, "deliberator", "navigator", "skills", "coarse")
	m.brake()
	m.publishEvent(msgs.WorldEvent{Header: msgs.Header{Stamp: r.bus.Now()}, Text: "the robot dies"})

	for _, index := range r.user.released {
		t := r.teamMissions[r.id(index)]
		if t.recipient == m && !t.acknowledged && r.result.Missions[index].Status == "" {
			r.dispatch(t)
		}
	}
}

// onGossip judges what a robot tells its team about the missions that it owns.
func (r *runner) onGossip(message local.Message) {
	g, is := message.Body.(msgs.Gossip)
	if !is {
		return
	}

	r.result.Messages++
	for i := range g.Missions {
		said := &g.Missions[i]
		t := cmp.Or(r.teamMissions[said.ID], r.followHelp(said))
		if t == nil {
			continue
		}
		t.noteWork(said.Work)
		if said.Owner == g.Robot && !t.blind {
			r.judgeClaim(t, said)
		}
		if said.Result.Robot == g.Robot {
			r.judgeResult(t, said.Result, said.Owner)
		}
		if t.goal.ID == r.id(t.index) {
			r.result.Missions[t.index].Duplicate = task.Duplicate(t.work)
		}
	}
}

func (t *teamMission) noteWork(work []msgs.TeamWork) {
	for _, w := range work {
		same := func(other msgs.TeamWork) bool { return other.Robot == w.Robot && other.Round == w.Round }
		if i := slices.IndexFunc(t.work, same); i >= 0 {
			t.work[i].Steps = max(t.work[i].Steps, w.Steps)
		} else {
			t.work = append(t.work, w)
		}
	}
}

// followHelp starts to follow one robot's part in another robot's mission. It returns nil if said is
// not such a part, or is followed already.
func (r *runner) followHelp(said *msgs.TeamMission) *teamMission {
	var order struct {
		Goal msgs.MissionGoal
		Help *struct {
			Mission string
			Holds   bool
		}
	}
	if r.teamMissions[said.ID] != nil || cbor.Unmarshal(said.Order, &order) != nil || order.Help == nil {
		return nil
	}

	if order.Help.Holds { // the helper waits only for as long as the lead's call really takes
		steps := order.Goal.Task
		steps[len(steps)-1].Wait, steps[len(steps)-1].Opens = time.Nanosecond, 0
	}
	judge, err := r.members[0].referee.Judge(order.Goal)
	if helped := r.teamMissions[order.Help.Mission]; helped != nil && err == nil {
		r.teamMissions[said.ID] = &teamMission{index: helped.index, goal: order.Goal, judge: judge}
	}
	return r.teamMissions[said.ID]
}

// judgeClaim checks the progress that a mission's owner reports.
func (r *runner) judgeClaim(t *teamMission, said *msgs.TeamMission) {
	m := r.member(said.Owner)
	report := said.Report
	// A mission that has come back from another robot starts again, with a new judge.
	afresh := said.Epoch > t.epochs[m] && len(report.Progress.Done) == 0
	if t.judges[m] == nil || afresh {
		judge, err := m.referee.Again(t.judge, said.Owner, report.Progress)
		if err != nil {
			return
		}
		if t.judges == nil {
			t.judges, t.epochs = map[*member]*sim.Judge{}, map[*member]uint32{}
		}
		t.judges[m] = judge
	}

	t.epochs[m] = said.Epoch
	judge := t.judges[m]
	whole := r.teamMissions[r.id(t.index)]
	feedback := msgs.MissionFeedback{
		Progress: report.Progress, Misfit: report.Misfit, Load: report.Load,
		Rough:          report.Rough || math.IsInf(report.Finish, 1) && report.Misfit == "",
		ExpectedFinish: report.Finish - said.Age.Seconds(),
	}
	judge.Claim(feedback)
	if t != whole {
		whole.fault = cmp.Or(whole.fault, judge.Fault())
		return
	}
	t.last, t.owner = report, said.Owner
	r.result.Missions[t.index].noteFeedback(r.bus.Now(), feedback)
}

// judgeResult checks the result that a robot reports, and ends the mission with the verdict.
func (r *runner) judgeResult(t *teamMission, said msgs.TeamResult, owner string) {
	mission := &r.result.Missions[t.index]
	if t.goal.ID != r.id(t.index) || mission.Status == msgs.MissionAchieved ||
		mission.Status == sim.MissionMissed {
		return
	}

	verdict := msgs.MissionResult{
		Status: said.Status, Reason: said.Reason, Quality: said.Quality, Cost: said.Cost, Robot: said.Robot,
		LeftOut: said.LeftOut, Aboard: said.Aboard, Receipts: said.Receipts,
	}
	by := r.member(said.Robot)
	if judge := t.judges[by]; judge != nil && verdict.Succeeded() && !by.journal.endedBefore(t.goal.ID) {
		// A robot that has just lost the mission to another does not list its last step.
		if owner == said.Robot || judge.Fault() != "" {
			verdict = judge.Verdict(verdict)
		}
		if t.fault != "" {
			verdict = msgs.MissionResult{Status: sim.MissionMissed, Reason: "of another robot's part, " + t.fault}
		}
		verdict.Robot = said.Robot
	}
	if mission.Status != "" && verdict.Succeeded() { // it was achieved on the other side of a partition
		mission.Status = ""
		r.user.open++
	}
	r.end(t.index, verdict)
}

// finishTeam ends the team's missions that the end of the run has cut short.
func (r *runner) finishTeam() {
	for _, index := range r.user.released {
		t := r.teamMissions[r.id(index)]
		reason := "before any robot had taken it"
		switch owner := r.member(t.owner); {
		case owner != nil && owner.dead:
			reason = "while it waited for " + t.owner + ", which is dead"
		case t.last.Step != "":
			reason = "during " + t.last.Step + ", by " + t.owner
		case t.last.Misfit != "":
			reason = "with no place in the timetable of " + t.owner + ": " + t.last.Misfit
		case r.scenario.EvacuatesAt(r.bus.Now()):
			reason = "during an evacuation"
		case t.owner != "":
			reason = "while it waited its turn with " + t.owner
		}
		if m := r.member(t.owner); t.judges[m] != nil {
			r.user.judges[t.goal.ID] = t.judges[m]
		}
		r.end(index, msgs.MissionResult{Status: msgs.MissionCancelled, Reason: reason})
	}
}

// playTeamFaults kills the robots, and announces the radio partitions, that are due.
func (r *runner) playTeamFaults(now time.Duration) {
	u := &r.user
	for ; len(u.kills) > 0 && u.kills[0].At <= now; u.kills = u.kills[1:] {
		if m := r.member(u.kills[0].Robot); !m.dead {
			r.kill(m)
		}
	}

	for ; len(u.partitions) > 0 && u.partitions[0].At <= now; u.partitions = u.partitions[1:] {
		line := "the robots can all hear each other again"
		if apart := u.partitions[0].CutOff; len(apart) > 0 {
			line = "a partition cuts " + text.List(apart, "and") + " off from the rest"
		}
		u.publishEvent(msgs.WorldEvent{Header: msgs.Header{Stamp: now}, Text: line})
	}
}
