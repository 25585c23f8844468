package monitor

import (
	"time"

	"github.com/milou-robot/milou/behaviour/fuzzy"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator/internal/planner"
)

const (
	// The robot aims to be inside a goal's radius by aimMargin metres, or by
	// three times its uncertainty, but need not come within closest.
	aimMargin = 0.2
	closest   = 0.05

	// fringe is how far beyond its radius a goal is partly satisfied, in metres.
	fringe = 0.7

	// settling is how long the robot tries for the last few centimetres.
	settling = stuckTime

	// unlatched is the most satisfaction short of arrival.
	unlatched = 0.99
)

// aim returns the distance from a goal's centre at which the robot has arrived.
func aim(goal planner.Goal, uncertainty float64) float64 {
	return max(min(goal.Radius/3, closest), goal.Radius-max(aimMargin, 3*uncertainty))
}

// Arrived reports whether the robot, at the given distance from a goal's
// centre, is there: well inside the radius, or surely inside it and as near as
// it can get.
func Arrived(goal planner.Goal, distance, uncertainty float64, stalled time.Duration) bool {
	sure := goal.Radius - min(max(2*uncertainty, closest), goal.Leeway()/3)
	return distance <= aim(goal, uncertainty) || stalled >= settling && distance <= sure
}

// Satisfaction is the truth of "the robot is at the goal" before it has
// arrived. The distance is that to travel, so a wall between counts.
func Satisfaction(goal planner.Goal, distance, uncertainty float64) float64 {
	return fuzzy.And(unlatched, fuzzy.Falling(distance, aim(goal, uncertainty), goal.Radius+fringe))
}

// Localised is the truth that the robot knows well enough where it is.
func Localised(uncertainty float64) float64 {
	const sure, lost = 0.3, 2.0 // m
	return fuzzy.Falling(uncertainty, sure, lost)
}

// Degree is a truth, with why it falls short of 1.
type Degree struct {
	Truth float64
	Trouble
}

// Full is the degree of something that is wholly true.
var Full = Degree{Truth: 1}

// And returns the weaker of two degrees.
func (d Degree) And(truth float64, trouble Trouble) Degree {
	if truth < d.Truth {
		return Degree{truth, trouble}
	}
	return d
}

// Conflict smooths the disagreement of behaviours, so that a moment's tug
// between them does not count against the plan.
type Conflict float64

// Observe takes in one cycle's conflict.
func (c *Conflict) Observe(conflict float64) {
	const memory = 2 * time.Second
	*c += (Conflict(conflict) - *c) * Conflict(msgs.Cycle) / Conflict(memory)
}

// unremarkable is the adequacy above which no reason is given.
const unremarkable = 0.95

// Assess puts adequacy, its three parts and its trouble into a status.
func Assess(status *msgs.NavigatorStatus, goodness, competence Degree, conflict Conflict) {
	adequacy := competence.
		And(goodness.Truth, goodness.Trouble).
		And(fuzzy.Not(float64(conflict)), Disagree)

	status.Goodness, status.Competence = goodness.Truth, competence.Truth
	status.Conflict, status.Adequacy = float64(conflict), adequacy.Truth
	if adequacy.Truth < unremarkable {
		status.Cause, status.Reason, status.Remedy = adequacy.Cause, adequacy.Reason, adequacy.Remedy
	}
}
