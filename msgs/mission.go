package msgs

import (
	"cmp"
	"time"
)

// Succeeded reports whether the mission was achieved.
func (r MissionResult) Succeeded() bool { return r.Status == MissionAchieved }

// Succeeded reports whether the skill did its work.
func (r SkillResult) Succeeded() bool { return r.Success }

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
