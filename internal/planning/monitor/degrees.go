package monitor

import (
	"math"
	"time"

	"github.com/milou-robot/milou/behaviour/fuzzy"
	"github.com/milou-robot/milou/internal/planning/planner"
	"github.com/milou-robot/milou/msgs"
)

const (
	// The robot aims to be inside a goal's radius by aimMargin metres, or by its Margin if that is more. It
	// need not come nearer to the centre than closest metres.
	aimMargin = 0.2
	closest   = 0.025

	// A map may be out of true by mapError metres.
	mapError = 0.1

	// fringe is how far beyond its radius a goal is partly satisfied, in metres.
	fringe = 0.7

	// settling is how long the robot tries for the last few centimetres.
	settling = stuckTime

	// maxBeforeArrival is the highest satisfaction of a goal that has not been reached.
	maxBeforeArrival = 0.99
)

// Margin returns how far inside a goal's radius the robot must think itself, to be sure that it is. Sigma is
// the standard deviation of its position on the map, in metres.
func Margin(goal planner.Goal, sigma float64) float64 {
	allowance := min(mapError, goal.Leeway()/3)
	return max(allowance+sigma, math.Hypot(3*sigma, allowance/2))
}

// OfParticles returns the sigma to allow for, under a particle filter such as AMCL whose particles have a
// given standard deviation. In simulation, the mean of AMCL's was out by a fifth to a third of that, at the
// median.
func OfParticles(spread float64) float64 { return spread / 5 }

// RadiusFor returns the least radius within which a robot with a given sigma can be sure that it is.
func RadiusFor(sigma float64) float64 {
	return min(closest+math.Hypot(3*sigma, mapError/2), 5*sigma)
}

// Closest returns how near to a goal's centre the robot can be asked to come, in metres.
func Closest(goal planner.Goal) float64 { return min(goal.Radius/3, closest) }

// arrivalDistance returns the distance from a goal's centre at which the robot has arrived.
func arrivalDistance(goal planner.Goal, sigma float64) float64 {
	const spare = 0.02 // m; the pose may yet change a little
	return max(Closest(goal), goal.Radius-max(aimMargin, Margin(goal, sigma)+spare))
}

// Arrived reports whether the robot, at the given distance from a goal's centre, need drive no further: it
// is well inside the radius, or inside it and as near as it can get.
func Arrived(goal planner.Goal, distance, sigma float64, stalled time.Duration) bool {
	return distance <= arrivalDistance(goal, sigma) ||
		stalled >= settling && distance <= goal.Radius-Margin(goal, 0)
}

// Satisfaction is the truth of "the robot is at the goal" before it has
// arrived. The distance is measured along the route, so a wall in between counts.
func Satisfaction(goal planner.Goal, distance, sigma float64) float64 {
	near := fuzzy.Falling(distance, arrivalDistance(goal, sigma), goal.Radius+fringe)
	return fuzzy.And(maxBeforeArrival, near)
}

// Localised is the truth that the robot knows well enough where it is.
func Localised(uncertainty float64) float64 {
	const sure, lost = 0.3, 2.0 // m
	return fuzzy.Falling(uncertainty, sure, lost)
}

// Degree is a fuzzy truth, with the reason why it falls short of 1.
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

// Weaker returns the weaker of two degrees, as And does.
func (d Degree) Weaker(other Degree) Degree { return d.And(other.Truth, other.Trouble) }

// Conflict is a moving average of the disagreement of behaviours, so that a moment's tug
// between them does not count against the plan.
type Conflict float64

// Observe adds one cycle's conflict.
func (c *Conflict) Observe(conflict float64) {
	const memory = 2 * time.Second
	*c += (Conflict(conflict) - *c) * Conflict(msgs.Cycle) / Conflict(memory)
}

// explainBelow is the adequacy below which a status gives a reason.
const explainBelow = 0.95

// Assess puts adequacy, its three parts and its trouble into a status.
func Assess(status *msgs.NavigatorStatus, goodness, competence Degree, conflict Conflict) {
	adequacy := competence.
		And(goodness.Truth, goodness.Trouble).
		And(fuzzy.Not(float64(conflict)), Disagree)

	status.Goodness, status.Competence = goodness.Truth, competence.Truth
	status.Conflict, status.Adequacy = float64(conflict), adequacy.Truth
	if adequacy.Truth < explainBelow {
		status.Cause, status.Reason, status.Remedy = adequacy.Cause, adequacy.Reason, adequacy.Remedy
	}
}
