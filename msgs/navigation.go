package msgs

import (
	"math"
	"time"

	"github.com/milou-robot/milou/internal/words"
)

// Place is a fuzzy location in the map frame.
type Place struct {
	Name   string // empty for a bare position
	X, Y   float64
	Radius float64 // m; within this the robot is there
}

// String returns the name, or else the position.
func (p Place) String() string {
	if p.Name != "" {
		return p.Name
	}
	return words.Position(p.X, p.Y)
}

// Intention tells the navigator what to achieve.
type Intention struct {
	// ID tells intentions apart. Sending the same intention again renews it.
	ID uint64

	// Stay asks the robot to stand still, and Goal is then ignored.
	Stay bool
	Goal Place

	// Lease is how long the intention holds without renewal; 0 is for ever.
	Lease time.Duration

	Reason string
}

// The states of the navigator.
const (
	StateIdle        = "idle"        // it has no goal
	StatePlanning    = "planning"    // it has a goal, and no B-plan yet
	StateDriving     = "driving"     // it is following a B-plan
	StateArrived     = "arrived"     // the goal is satisfied
	StateBlocked     = "blocked"     // every way is shut for now; it will try again
	StateUnreachable = "unreachable" // the map has no way, even with all doors open
	StateHalted      = "halted"      // its sensors or its intention are stale
)

// NavigatorStatus says how the current intention is going. Degrees are in
// [0, 1].
type NavigatorStatus struct {
	Header      Header
	IntentionID uint64
	State       string

	Satisfaction float64 // the truth of the fuzzy goal
	Adequacy     float64 // the least of Goodness, Competence and 1 - Conflict
	Goodness     float64 // what the map expects of the rest of the B-plan
	Competence   float64 // how true its preconditions are now
	Conflict     float64 // how far the active behaviours disagree

	// Reason says what holds adequacy down. It is empty when nothing does.
	Reason string

	Behaviours []Activation // those with a context above 0

	// DistanceToGo (m) and TimeToGo (s) are 0 only on arrival, and +Inf
	// without a B-plan.
	DistanceToGo, TimeToGo float64

	Pose        Pose    // where the robot believes that it is
	Uncertainty float64 // m, the standard deviation along the worst axis
}

// Activation is the truth of one behaviour's context.
type Activation struct {
	Behaviour string
	Degree    float64
}

// BPlan describes the navigator's plan, or its lack of one, when that changes.
type BPlan struct {
	Header      Header
	IntentionID uint64
	Cause       string       // why it planned again, or has no way; empty for a first plan
	Failed      bool         // the cause brought adequacy to 0
	Rules       []Rule       // empty if there is no way
	Ways        []WaySummary // best first; the rules follow the first
}

// Rule is one rule of a B-plan: in this context, use this behaviour.
type Rule struct{ Context, Behaviour string }

// WaySummary describes one way to a goal.
type WaySummary struct {
	Possible bool
	Distance float64  // m
	Time     float64  // s
	Goodness float64  // in [0, 1]
	Via      []string // the named doors and poor zones on the way
}

// Cost is the measure by which ways are compared: the time in seconds,
// worsened by low goodness.
func (w WaySummary) Cost() float64 { return w.Time / w.Goodness }

// MeanReopening is how long a shut door or blocked passage is expected to stay
// so. In a building that is in use, that is not long.
const MeanReopening = time.Minute

// StillShut returns the chance that what was seen shut so long ago still is.
func StillShut(age time.Duration) float64 {
	return math.Exp(-max(age, 0).Seconds() / MeanReopening.Seconds())
}

// Leg is a journey to estimate.
type Leg struct {
	FromRobot bool // start where the robot is, and ignore From
	From, To  Place
}

// EstimateRequest asks what some journeys would be like.
type EstimateRequest struct{ Legs []Leg }

// EstimateResponse holds an estimate for each leg, in order.
type EstimateResponse struct{ Estimates []LegEstimate }

// LegEstimate says what a journey would be like.
type LegEstimate struct {
	// Direct is the best way if all that was found shut has opened again.
	Direct WaySummary

	// RuledOut says why the map has no way from the robot, with every door open.
	RuledOut string

	// Obstruction says what was found shut on Direct; it is empty if nothing
	// was. The other fields have a meaning only if it is set.
	Obstruction string
	SeenAt      time.Duration // when it was last seen shut
	TimeToReach float64       // s along Direct

	// Detour is the best way if it is all still shut.
	Detour WaySummary
}
