package missions

import "github.com/milou-robot/milou/internal/model/task"

// Source is a knowledge source that chooses the robot's next step. Package nextstep has the three of them:
// the timetable, the user's rules, and a synthesised policy.
type Source interface {
	// Think gives the source a cycle in which to work out next steps.
	Think()

	// Next returns what the robot is to do, at the end of a review.
	Next() Choice

	// FollowsTimetable reports whether the timetable's first step may be started without a call of Next.
	FollowsTimetable() bool

	// Undecided says, as a clause, why the source has yet to choose a mission's next step. The clause is empty
	// if it has chosen. With stuck, the source can do nothing until the world changes.
	Undecided(m *Mission) (clause string, stuck bool)

	// Avoid returns the doors that the journey to a step may not use.
	Avoid(s Step) []string

	Outcomes
}

// Outcomes is how a Source learns what came of its steps.
type Outcomes interface {
	// RuledOut is told that the map has no way to a step which lies ahead. If it returns true, the source sees
	// to the rest of that mission. Otherwise the step is given up.
	RuledOut(s Step) (handled bool)

	// Driving is told of each status on the way to a step; noWay is set once the journey is hopeless. If it
	// returns true, the source has ended the journey.
	Driving(s Step, noWay bool) (handled bool)

	// StepEnded is told of each step as it is marked done or failed.
	StepEnded(s Step, outcome task.State)

	// GaveUp decides what becomes of a mission after one of its steps has been given up. If that ends the
	// round, status and reason are the result.
	GaveUp(m *Mission, status, reason string)

	// Conclude ends a mission's round if nothing is left of it to do.
	Conclude(m *Mission)

	// NewRound is told that a mission has started its next round.
	NewRound(m *Mission)
}

// Choice is a Source's answer.
type Choice struct {
	// Step is the zero value if the robot is to rest.
	Step Step

	// Reason is empty if the step is simply the timetable's first.
	Reason string

	// HandedBack is set if the source has given up choosing, and has called for another review.
	HandedBack bool
}
