package run

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/internal/run/missionclient"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator"
	"github.com/milou-robot/milou/sim"
)

// user is the state of the simulated user, who sends the missions and changes them.
type user struct {
	saved        *deliberator.Saved // what the journal held at the start; nil if there is no journal
	publishEvent func(msgs.WorldEvent)

	queue      []int // the indices of the missions that are yet to be released, in order
	released   []int // the indices of the missions that have been released
	changes    []scenario.Change
	kills      []scenario.Kill
	partitions []scenario.Partition
	judges     map[string]*sim.Judge // by mission id
	open       int                   // how many missions have not ended
	cutShort   []int                 // the indices of the missions that the end of the run has cut short
	cutBy      string                // what has cut the run short, if anything has
}

func newUser(port bus.Port, s *scenario.Scenario, saved *deliberator.Saved) user {
	u := user{
		saved: saved, publishEvent: sim.EventTopic.Publisher(port), kills: s.World.Kills,
		partitions: s.World.Radio.Partitions,
		changes:    scenario.Changes(s.Missions), judges: map[string]*sim.Judge{}, open: len(s.Missions),
	}
	for i := range s.Missions {
		u.queue = append(u.queue, i)
	}
	slices.SortStableFunc(u.queue, func(a, b int) int {
		return cmp.Compare(s.Missions[a].Release, s.Missions[b].Release)
	})
	return u
}

func (r *runner) id(index int) string {
	return cmp.Or(r.scenario.Missions[index].ID, r.scenario.Missions[index].Name)
}

// playDue plays the faults, releases and changes that are due.
func (r *runner) playDue(now time.Duration) error {
	u := &r.user
	r.playTeamFaults(now)
	for ; len(u.queue) > 0 && r.scenario.Missions[u.queue[0]].Release <= now; u.queue = u.queue[1:] {
		if err := r.release(u.queue[0]); err != nil {
			return err
		}
	}

	for ; len(u.changes) > 0 && u.changes[0].At <= now; u.changes = u.changes[1:] {
		r.playChange(u.changes[0], now)
	}
	return nil
}

// playChange sends one of the scenario's changes, which may have come due while the robot was down.
func (r *runner) playChange(change scenario.Change, now time.Duration) {
	if late := (now - change.At).Truncate(msgs.Cycle); change.Deadline > 0 {
		change.Deadline = max(change.Deadline-late, time.Nanosecond)
	}
	r.amend(change.AmendRequest, func(msgs.AmendResponse) { r.list.notePlayed(change.At) })
}

// amend sends a change to a living robot, preferably to the robot that the mission was sent to.
func (r *runner) amend(change msgs.AmendRequest, reply func(msgs.AmendResponse)) {
	r.tellJudges(change)
	candidates := r.members
	if t := r.teamMissions[change.Mission]; t != nil && t.recipient != nil {
		candidates = append([]*member{t.recipient}, candidates...)
	}
	if i := slices.IndexFunc(candidates, func(m *member) bool { return !m.dead }); i >= 0 {
		candidates[i].amend(change, reply)
	}
}

// tellJudges tells a mission's judges of a change.
func (r *runner) tellJudges(change msgs.AmendRequest) {
	if judge := r.user.judges[change.Mission]; judge != nil {
		judge.Amend(change)
	}
	if t := r.teamMissions[change.Mission]; t != nil {
		t.judge.Amend(change)
		for _, judge := range t.judges {
			judge.Amend(change)
		}
	}
}

func (r *runner) release(index int) error {
	u := &r.user
	mission := r.scenario.Missions[index]
	goal := mission.MissionGoal
	goal.ID = r.id(index)
	goal.Age = r.bus.Now() - mission.Release // the release may lie between two cycles
	if !r.inTeam() {
		goal.Robot = r.scenario.Robot.Name
	}

	judge, err := r.newJudge(goal)
	blind := err != nil && u.saved.Knows(goal.ID)
	if blind { // the site has changed under it, which the robot will say
		judge, err = r.members[0].referee.Judge(msgs.MissionGoal{Task: []msgs.TaskNode{{Kind: msgs.TaskWait}}})
	}
	if err != nil {
		return err
	}
	r.noteRevision(index, goal)
	judge.Resumed = u.saved.Knows(goal.ID)
	u.judges[goal.ID] = judge
	u.released = append(u.released, index)

	if r.inTeam() {
		r.teamMissions[goal.ID] = &teamMission{index: index, goal: goal, judge: judge, blind: blind}
		if !r.resumeInTeam(r.teamMissions[goal.ID]) {
			r.dispatch(r.teamMissions[goal.ID])
		}
		return nil
	}
	r.members[0].send(goal, func(feedback msgs.MissionFeedback) {
		if !blind {
			judge.Claim(feedback)
		}
		r.result.Missions[index].noteFeedback(r.bus.Now(), feedback)
	}, func(claimed msgs.MissionResult) { r.end(index, judge.Verdict(claimed)) })
	return nil
}

// newJudge returns the judge of a goal. A team's journal holds a job without its methods.
func (r *runner) newJudge(goal msgs.MissionGoal) (_ *sim.Judge, err error) {
	if task.HasJobs(goal.Task) {
		if goal.Task, _, err = task.Expand(goal.Task, r.scenario.Site); err != nil {
			return nil, err
		}
	}
	return r.members[0].referee.Judge(goal)
}

// noteRevision says so if a goal changes a mission from the journal.
func (r *runner) noteRevision(index int, goal msgs.MissionGoal) {
	if r.user.saved == nil {
		return
	}
	if _, revised := r.user.saved.Holds(goal); !revised {
		return
	}
	outcome := "its new importance, deadline and times hold"
	if r.inTeam() {
		outcome = "a team keeps it as it was, so amend it"
	}
	r.result.Missions[index].Changed = !r.inTeam()
	r.say("mission " + goal.Name + " has changed since it was stored; " + outcome)
}

// noteFeedback records a mission's rounds, load and answers, and the first firm forecast.
func (m *Mission) noteFeedback(now time.Duration, feedback msgs.MissionFeedback) {
	m.Rounds, m.Missed = feedback.Progress.Rounds, feedback.Progress.Missed
	m.Aboard, m.Answers = feedback.Load.Robot, missionclient.AnswersOf(feedback.Progress.Receipts)
	if feedback.Rough || m.Expected > 0 || m.Misfit != "" {
		return
	}
	m.Misfit = feedback.Misfit
	if m.Misfit == "" {
		m.Expected = math.Round(10*(now.Seconds()+feedback.ExpectedFinish)) / 10
	}
}

// end records the verdict on a mission, unless it has one already.
func (r *runner) end(index int, verdict msgs.MissionResult) {
	u := &r.user
	mission := &r.result.Missions[index]
	if mission.Status != "" {
		return
	}

	if verdict.Status == msgs.MissionCancelled && u.cutBy != "" {
		u.cutShort, mission.Aboard = append(u.cutShort, index), cmp.Or(verdict.Aboard, mission.Aboard)
		verdict = msgs.MissionResult{
			Status: Unfinished, Reason: u.cutBy + " came " + verdict.Reason, Cost: verdict.Cost,
		}
		if judge := u.judges[r.id(index)]; judge != nil {
			if rounds, judged := judge.CutShort(); judged {
				verdict = rounds
			}
		}
	} else {
		mission.Aboard = verdict.Aboard
	}
	if len(verdict.Receipts) > 0 {
		mission.Answers = missionclient.AnswersOf(verdict.Receipts)
	}
	if verdict.Earlier { // it may have ended as it was resumed, or between its order and its following
		resumed := u.saved != nil && u.saved.Goals[r.id(index)] != nil
		verdict.Earlier = !resumed && !slices.Contains(r.orders.open, index)
	}
	mission.Status, mission.Reason = verdict.Status, verdict.Reason
	mission.Finished = seconds(r.bus.Now())
	mission.Earlier, mission.Robot, mission.LeftOut = verdict.Earlier, verdict.Robot, verdict.LeftOut
	mission.Quality, mission.Cost = math.Round(1e9*verdict.Quality)/1e9, math.Round(1e9*verdict.Cost)/1e9

	u.open--
	if r.Ended != nil {
		r.Ended(*mission)
	}
}

// finish ends the missions that the end of the run has cut short. With a journal, they stay in it for
// the next run. Otherwise they are cancelled, the last first, so that each can still say what held it
// up.
func (r *runner) finish(cutBy string) {
	u := &r.user
	r.followQueued(len(r.orders.queue))
	u.cutBy = cutBy
	for _, m := range r.members {
		if !m.dead {
			r.result.noteLoads(m.deliberator.Loads())
		}
	}
	if r.inTeam() {
		r.finishTeam()
	}

	for _, index := range slices.Backward(u.released) {
		switch {
		case r.result.Missions[index].Status != "":
		case r.State != "":
			r.end(index, msgs.MissionResult{Status: msgs.MissionCancelled,
				Reason: "first; it stays in the journal"})
		default:
			r.amend(msgs.AmendRequest{Mission: r.id(index), Cancel: true, Force: true}, func(msgs.AmendResponse) {})
		}
	}
	r.settle(r.bus.Now(), r.State == "") // no disk may hold up the stopping of the wheels
	for _, index := range u.released {   // any that no deliberator was there to cancel
		r.end(index, msgs.MissionResult{Status: msgs.MissionCancelled, Reason: "during a reload"})
	}
	for _, m := range r.members {
		r.result.Control.Add(m.deliberator.Tally())
		if !m.dead {
			m.deliberator.Stop()
		}
	}

	for _, index := range u.queue {
		r.end(index, msgs.MissionResult{Status: msgs.MissionCancelled, Reason: "before its release"})
	}
	r.result.Time = seconds(r.bus.Now())
}
