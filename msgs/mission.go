package msgs

import "time"

// Succeeded reports whether the mission was achieved.
func (r MissionResult) Succeeded() bool { return r.Status == MissionAchieved }

// Given returns the goal that would resume the mission from some feedback.
func (g MissionGoal) Given(feedback any) any {
	g.Done = feedback.(MissionFeedback).Done
	return g
}

// After returns the goal with the same due time, for a receipt so much later.
func (g MissionGoal) After(elapsed time.Duration) any {
	if g.Deadline > 0 {
		g.Deadline = max(g.Deadline-elapsed, time.Nanosecond)
	}
	return g
}
