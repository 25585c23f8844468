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

// followed is a mission of a team. The user overhears what becomes of it, and so learns that
// even if the robot which it was given to dies.
type followed struct {
	index int // in the scenario; that of the mission which it helps, if it is help
	goal  msgs.MissionGoal

	desk         *member // that it was given to
	acknowledged bool

	judge  *sim.Judge // as it was given
	judges map[*member]*sim.Judge
	epochs map[*member]uint32
	last   msgs.TeamReport
	owner  string
	work   []msgs.TeamWork
	fault  string // a false claim of a helper's
}

// hand gives a mission to the robot that it is for, or else to each living robot in turn. Linked
// missions all go to the first, which is then sure to know what each mentions.
func (r *runner) hand(f *followed) {
	living := slices.DeleteFunc(slices.Clone(r.members), func(m *member) bool { return m.dead })
	if len(living) == 0 {
		return
	}
	f.desk = living[f.index%len(living)]
	if r.linked[f.goal.Name] {
		f.desk = living[0]
	} else if own := r.member(f.goal.Robot); own != nil && !own.dead {
		f.desk = own
	}

	goal := f.goal
	goal.Age = r.bus.Now() - r.scenario.Missions[f.index].Release
	f.desk.send(goal, func(msgs.MissionFeedback) { f.acknowledged = true }, func(result msgs.MissionResult) {
		if result.Status == msgs.MissionRejected {
			r.end(f.index, result)
		}
	})
}

func (r *runner) member(name string) *member {
	if i := slices.IndexFunc(r.members, func(m *member) bool { return m.Robot.Name == name }); i >= 0 {
		return r.members[i]
	}
	return nil
}

// kill ends a robot's nodes. Only the missions that it has not acknowledged are sent again.
func (r *runner) kill(m *member) {
	m.dead = true
	r.bus.Kill(m.space, "deliberator", "navigator", "skills", "coarse")
	m.brake()
	m.tell(msgs.WorldEvent{Header: msgs.Header{Stamp: r.bus.Now()}, Text: "the robot dies"})

	for _, index := range r.user.released {
		if f := r.followed[r.id(index)]; f.desk == m && !f.acknowledged && r.result.Missions[index].Status == "" {
			r.hand(f)
		}
	}
}

// overhear takes in what a robot says of its own missions.
func (r *runner) overhear(message local.Message) {
	g, is := message.Body.(msgs.Gossip)
	if !is {
		return
	}

	r.result.Messages++
	for i := range g.Missions {
		said := &g.Missions[i]
		f := cmp.Or(r.followed[said.ID], r.followHelp(said))
		if f == nil {
			continue
		}
		f.noteWork(said.Work)
		if said.Owner == g.Robot {
			r.judgeClaim(f, said)
		}
		if said.Result.Robot == g.Robot {
			r.judgeResult(f, said.Result, said.Owner)
		}
		if f.goal.ID == r.id(f.index) {
			r.result.Missions[f.index].Duplicate = task.Duplicate(f.work)
		}
	}
}

func (f *followed) noteWork(work []msgs.TeamWork) {
	for _, w := range work {
		same := func(other msgs.TeamWork) bool { return other.Robot == w.Robot && other.Round == w.Round }
		if i := slices.IndexFunc(f.work, same); i >= 0 {
			f.work[i].Steps = max(f.work[i].Steps, w.Steps)
		} else {
			f.work = append(f.work, w)
		}
	}
}

// followHelp starts to follow one robot's part in another's mission. It returns nil for anything else.
func (r *runner) followHelp(said *msgs.TeamMission) *followed {
	var order struct {
		Goal msgs.MissionGoal
		Help *struct {
			Mission string
			Holds   bool
		}
	}
	if r.followed[said.ID] != nil || cbor.Unmarshal(said.Order, &order) != nil || order.Help == nil {
		return nil
	}

	if steps := order.Goal.Task; order.Help.Holds { // for as long as the lead's call really takes
		steps[len(steps)-1].Wait, steps[len(steps)-1].Opens = time.Nanosecond, 0
	}
	judge, err := r.members[0].referee.Judge(order.Goal)
	if helped := r.followed[order.Help.Mission]; helped != nil && err == nil {
		r.followed[said.ID] = &followed{index: helped.index, goal: order.Goal, judge: judge}
	}
	return r.followed[said.ID]
}

func (r *runner) judgeClaim(f *followed, said *msgs.TeamMission) {
	m, report := r.member(said.Owner), said.Report
	afresh := said.Epoch > f.epochs[m] && len(report.Progress.Done) == 0 // it has come back from another robot
	if f.judges[m] == nil || afresh {
		judge, err := m.referee.Again(f.judge, said.Owner, report.Progress)
		if err != nil {
			return
		}
		if f.judges == nil {
			f.judges, f.epochs = map[*member]*sim.Judge{}, map[*member]uint32{}
		}
		f.judges[m] = judge
	}

	f.epochs[m] = said.Epoch
	judge, whole := f.judges[m], r.followed[r.id(f.index)]
	feedback := msgs.MissionFeedback{
		Progress: report.Progress, Misfit: report.Misfit, Rough: report.Rough || math.IsInf(report.Finish, 1) &&
			report.Misfit == "",
		ExpectedFinish: report.Finish - said.Age.Seconds(),
	}
	if judge.Claim(feedback); f != whole {
		whole.fault = cmp.Or(whole.fault, judge.Fault())
		return
	}
	f.last, f.owner = report, said.Owner
	r.result.Missions[f.index].follow(r.bus.Now(), feedback)
}

func (r *runner) judgeResult(f *followed, said msgs.TeamResult, owner string) {
	mission := &r.result.Missions[f.index]
	if f.goal.ID != r.id(f.index) || mission.Status == msgs.MissionAchieved ||
		mission.Status == sim.MissionMissed {
		return
	}

	verdict := msgs.MissionResult{
		Status: said.Status, Reason: said.Reason, Quality: said.Quality, Cost: said.Cost, Robot: said.Robot,
	}
	if judge := f.judges[r.member(said.Robot)]; judge != nil && verdict.Succeeded() {
		if owner == said.Robot || judge.Fault() != "" { // one that has just lost it does not list its last step
			verdict = judge.Verdict(verdict)
		}
		if f.fault != "" {
			verdict = msgs.MissionResult{Status: sim.MissionMissed, Reason: "of another robot's part, " + f.fault}
		}
		verdict.Robot = said.Robot
	}
	if mission.Status != "" && verdict.Succeeded() { // on the other side of a partition
		mission.Status, r.user.open = "", r.user.open+1
	}
	r.end(f.index, verdict)
}

// closeTeam ends the missions that a run has cut short.
func (r *runner) closeTeam() {
	for _, index := range r.user.released {
		f := r.followed[r.id(index)]
		reason := "before any robot had taken it"
		switch owner := r.member(f.owner); {
		case owner != nil && owner.dead:
			reason = "while it waited for " + f.owner + ", which is dead"
		case f.last.Step != "":
			reason = "during " + f.last.Step + ", by " + f.owner
		case f.last.Misfit != "":
			reason = "with no place in the timetable of " + f.owner + ": " + f.last.Misfit
		case f.owner != "":
			reason = "while it waited its turn with " + f.owner
		}
		if m := r.member(f.owner); f.judges[m] != nil {
			r.user.judges[f.goal.ID] = f.judges[m]
		}
		r.end(index, msgs.MissionResult{Status: msgs.MissionCancelled, Reason: reason})
	}
}

// cueTeam plays the deaths and partitions that are due.
func (r *runner) cueTeam(now time.Duration) {
	u := &r.user
	for ; len(u.kills) > 0 && u.kills[0].At <= now; u.kills = u.kills[1:] {
		if m := r.member(u.kills[0].Robot); !m.dead {
			r.kill(m)
		}
	}

	for ; len(u.partitions) > 0 && u.partitions[0].At <= now; u.partitions = u.partitions[1:] {
		line := "the robots can all hear each other again"
		if apart := u.partitions[0].Apart; len(apart) > 0 {
			line = "a partition cuts " + text.List(apart, "and") + " off from the rest"
		}
		u.tell(msgs.WorldEvent{Header: msgs.Header{Stamp: now}, Text: line})
	}
}
