package team

import (
	"fmt"

	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/msgs"
)

// Loads returns what the other robots carry for pending missions.
func (t *Member) Loads() (loads []msgs.Load) {
	for _, e := range t.pending {
		if !e.over() && e.laden() && e.Owner != t.Name {
			loads = append(loads, e.Report.Load)
		}
	}
	return loads
}

// PromptFor returns the prompt of another robot that an answer is meant for, if one is open.
func (t *Member) PromptFor(answer msgs.Answer) (_ msgs.Prompt, open bool) {
	for _, e := range t.pending {
		if p := e.Report.Prompt; answer.Prompt != "" && answer.IsTo(p) && e.Owner != t.Name && !e.over() &&
			!t.orphaned(e) {
			return p, !e.answers(p) && !e.endsAtOnce()
		}
	}
	return msgs.Prompt{}, false
}

// answers reports whether the last answer that was passed on is to a prompt. If two robots have worked on the
// round, it may have been given to the other's prompt of the same id.
func (e *entry) answers(p msgs.Prompt) bool {
	return p.ID != "" && e.Amendment.Answer.Prompt == p.ID && task.Duplicate(e.Work) == ""
}

// endsAtOnce reports whether a mission is cancelled, and has no load to deliver first.
func (e *entry) endsAtOnce() bool {
	return e.Amendment.Cancel && (e.Amendment.Force || !e.laden() || e.Report.Load.Unsure)
}

// PassOn sends an answer to the robot that shows a prompt.
func (t *Member) PassOn(answer msgs.Answer, prompt msgs.Prompt) {
	e := t.byID[prompt.MissionID]
	answer.Prompt = prompt.ID
	t.update(e, func() {
		a := &e.Amendment
		a.Revision, a.By, a.Answer = a.Revision+1, t.Name, answer
	})
}

// abandonLoad ends a round whose load is aboard a robot that is silent. The load stays on the books, and a
// mission that repeats goes on with its next round.
func (t *Member) abandonLoad(e *entry, status, reason string) {
	load, aboard := e.Report.Load, ""
	if !t.host.Cleared(load.ID) {
		load.Stranded, aboard = status+": "+reason, load.Robot
		t.host.Presume(load)
		reason += "; its load is on " + load.Robot
	}

	goal, p := &e.order.Goal, e.Report.Progress
	t.update(e, func() {
		if !goal.Repeats() || goal.Robot != "" || e.Amendment.Cancel || p.Rounds+1 == goal.Times {
			e.Result = msgs.TeamResult{Status: status, Reason: reason, Robot: t.Name, Aboard: aboard,
				Receipts: p.Receipts}
			return
		}
		p.Rounds, p.Missed, p.LastMiss = p.Rounds+1, p.Missed+1, fmt.Sprintf("round %d: %s", p.Rounds+1, reason)
		if goal.Calendar != "" {
			p.Released++ // a time between two rounds stands for the later one
		}
		e.Report.Progress = p
		e.assign("")
	})
}
