package run

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator"
	"github.com/milou-robot/milou/sim"
)

// user is the one who hands over the missions, and changes them.
type user struct {
	saved *deliberator.Saved // may be nil
	tell  func(msgs.WorldEvent)

	queue      []int // the missions that are yet to be released, in order
	released   []int
	changes    []scenario.Change
	kills      []scenario.Kill
	partitions []scenario.Partition
	judges     map[string]*sim.Judge // by id
	open       int                   // missions that have not ended
	cut        string                // what has cut the run short
}

func newUser(port bus.Port, s *scenario.Scenario, saved *deliberator.Saved) user {
	u := user{
		saved: saved, tell: sim.EventTopic.Publisher(port), kills: s.World.Kills,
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

// cue makes the releases and the changes that are due.
func (r *runner) cue(now time.Duration) error {
	u := &r.user
	r.cueTeam(now)
	for ; len(u.queue) > 0 && r.scenario.Missions[u.queue[0]].Release <= now; u.queue = u.queue[1:] {
		if err := r.release(u.queue[0]); err != nil {
			return err
		}
	}

	for ; len(u.changes) > 0 && u.changes[0].At <= now; u.changes = u.changes[1:] {
		r.amend(u.changes[0].AmendRequest, func(msgs.AmendResponse) {})
	}
	return nil
}

// amend asks a living robot for a change: if it can, the one that was given the mission.
func (r *runner) amend(change msgs.AmendRequest, reply func(msgs.AmendResponse)) {
	if judge := r.user.judges[change.Mission]; judge != nil {
		judge.Amend(change)
	}

	desks := r.members
	if f := r.followed[change.Mission]; f != nil && f.desk != nil {
		desks = append([]*member{f.desk}, desks...)
		for _, judge := range f.judges {
			judge.Amend(change)
		}
	}
	if i := slices.IndexFunc(desks, func(m *member) bool { return !m.dead }); i >= 0 {
		desks[i].amend(change, reply)
	}
}

func (r *runner) release(index int) error {
	u, mission := &r.user, r.scenario.Missions[index]
	goal := mission.MissionGoal
	goal.ID, goal.Age = r.id(index), r.bus.Now()-mission.Release // which may lie between cycles
	if !r.inTeam() {
		goal.Robot = r.scenario.Robot.Name
	}

	judge, err := r.members[0].referee.Judge(goal)
	if err != nil {
		return err
	}
	judge.Resumed = u.saved.Knows(goal.ID)
	u.judges[goal.ID], u.released = judge, append(u.released, index)

	if r.inTeam() {
		r.followed[goal.ID] = &followed{index: index, goal: goal, judge: judge}
		r.hand(r.followed[goal.ID])
		return nil
	}
	r.members[0].send(goal, func(feedback msgs.MissionFeedback) {
		judge.Claim(feedback)
		r.result.Missions[index].follow(r.bus.Now(), feedback)
	}, func(claimed msgs.MissionResult) { r.end(index, judge.Verdict(claimed)) })
	return nil
}

func (m *Mission) follow(now time.Duration, feedback msgs.MissionFeedback) {
	m.Rounds, m.Missed = feedback.Progress.Rounds, feedback.Progress.Missed
	if feedback.Rough || m.Expected > 0 || m.Misfit != "" {
		return
	}
	if m.Misfit = feedback.Misfit; m.Misfit == "" {
		m.Expected = math.Round(10*(now.Seconds()+feedback.ExpectedFinish)) / 10
	}
}

func (r *runner) end(index int, verdict msgs.MissionResult) {
	u, mission := &r.user, &r.result.Missions[index]
	if mission.Status != "" {
		return
	}

	if verdict.Status == msgs.MissionCancelled && u.cut != "" {
		verdict = msgs.MissionResult{
			Status: Unfinished, Reason: u.cut + " came " + verdict.Reason, Cost: verdict.Cost,
		}
		if judge := u.judges[r.id(index)]; judge != nil {
			if rounds, some := judge.CutShort(); some {
				verdict = rounds
			}
		}
	}
	mission.Status, mission.Reason, mission.Finished = verdict.Status, verdict.Reason, seconds(r.bus.Now())
	mission.Earlier, mission.Robot = verdict.Earlier, verdict.Robot
	mission.Quality, mission.Cost = math.Round(1e9*verdict.Quality)/1e9, math.Round(1e9*verdict.Cost)/1e9

	if u.open--; r.Ended != nil {
		r.Ended(*mission)
	}
}

// close ends the missions that have been cut short. With a journal they stay
// there. Otherwise they are withdrawn, the last first, so that each can still say
// what held it up.
func (r *runner) close(cut string) {
	u := &r.user
	if u.cut = cut; r.inTeam() {
		r.closeTeam()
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
	r.bus.RunUntil(r.bus.Now())
	for _, m := range r.members {
		if r.result.Control.Add(m.deliberator.Tally()); !m.dead {
			m.deliberator.Stop()
		}
	}

	for _, index := range u.queue {
		r.end(index, msgs.MissionResult{Status: msgs.MissionCancelled, Reason: "before its release"})
	}
	r.result.Time = seconds(r.bus.Now())
}
