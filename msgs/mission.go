package msgs

import (
	"cmp"
	"fmt"
	"time"
)

// Conflict is in the reason for rejecting a goal whose id is taken.
const Conflict = "belongs to another mission"

// Succeeded reports whether the mission was achieved.
func (r MissionResult) Succeeded() bool { return r.Status == MissionAchieved }

// Succeeded reports whether the skill did its work.
func (r SkillResult) Succeeded() bool { return r.Success }

// Repeats reports whether the mission has rounds.
func (g MissionGoal) Repeats() bool { return g.Every > 0 || g.Calendar != "" }

// IsTo reports whether the answer is meant for a prompt that is open.
func (a Answer) IsTo(p Prompt) bool {
	return p.ID != "" &&
		(a.Prompt == "" || a.Prompt == p.ID || a.Prompt == p.MissionID || a.Prompt == p.Mission)
}

// Identified returns the goal with an ID, unless it has one of its own.
func (g MissionGoal) Identified(id string) any {
	g.ID = cmp.Or(g.ID, id)
	return g
}

// Given returns the goal that would resume the mission from some feedback.
func (g MissionGoal) Given(feedback any) any {
	g.Progress = feedback.(MissionFeedback).Progress
	return g
}

// After returns the goal as it should be sent once the given time has elapsed. Its release stays
// the same.
func (g MissionGoal) After(elapsed time.Duration) any {
	g.Age += elapsed
	return g
}

// Empty reports whether a request asks for nothing.
func (r AmendRequest) Empty() bool {
	return !r.Cancel && !r.SetImportance && !r.SetDeadline && !r.SetPaused && r.Calendar == ""
}

// CheckFor returns why a request does not suit a mission, if it does not.
func (r AmendRequest) CheckFor(goal *MissionGoal) error {
	if r.Calendar != "" && goal.Calendar == "" {
		return fmt.Errorf("mission %s goes by no calendar; cancel it, and order it again with one", goal.Name)
	}
	return nil
}
