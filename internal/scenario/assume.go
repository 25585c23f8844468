package scenario

import (
	"fmt"
	"slices"

	"github.com/milou-robot/milou/internal/model/apl"
)

// Assumptions say what the world may do, for the verifier and for synthesis. Each door is an index
// into the site's doors.
type Assumptions struct {
	Closed          []int // doors that are shut from the start, for good
	MayClose        []int // doors that may shut at any time, for good
	MayCloseBriefly []int // doors that may shut at any time, and open again

	// These name the lifts that may go out of service at any time: for good, and for a while.
	LiftsMayStop, LiftsMayPause []string

	// MayFail holds, by skill, how many calls may fail in a row, or AnyNumber.
	MayFail map[string]int

	// MayRefuse names the places at which a prompt may be declined, or get no answer.
	MayRefuse []string

	// SteadyBattery is set if the battery is assumed never to run low.
	SteadyBattery bool

	// Chances holds probabilities by the name of a door, a lift or a skill: that the door is shut when the
	// robot comes to it, that the lift goes out of service for a ride, or that a call of the skill fails.
	Chances map[string]float64

	// MinuteCost is the worth lost by a minute of work, and BreachCost the worth lost by breaking a
	// maintenance goal.
	MinuteCost, BreachCost float64
}

// AnyNumber stands for no bound on failures.
const AnyNumber = 1 << 30

// The kinds of property. Missions and Maintenance are checked by default, and have no condition.
const (
	Missions    = "missions"
	Maintenance = "maintenance"
	AfterEvery  = "after_every"
	AfterSome   = "after_some"
	Always      = "always"
	Eventually  = "eventually"
)

// The atoms that a property's condition can use besides a robot's beliefs.
const (
	Goal     = "goal"     // goal(LITERAL): some agent has the literal as a goal
	Achieved = "achieved" // achieved(MISSION)
	Failed   = "failed"   // failed(MISSION)
	Stranded = "stranded" // a robot needs its dock, and cannot get there
)

// Property is a claim about a scenario, which the verifier proves or refutes.
type Property struct {
	Kind      string
	Condition apl.Condition

	// Within is the most steps that an Eventually property may take, or 0 for no bound.
	Within int
}

func (p Property) String() string {
	switch {
	case p.Kind == Missions:
		return "every mission is achieved"
	case p.Kind == Maintenance:
		return "no maintenance goal is broken"
	case p.Kind == AfterEvery:
		return "after every execution: " + p.Condition.String()
	case p.Kind == AfterSome:
		return "after some execution: " + p.Condition.String()
	case p.Within > 0:
		return fmt.Sprintf("within %d steps: %s", p.Within, p.Condition)
	default:
		return p.Kind + ": " + p.Condition.String()
	}
}

// PropertiesToCheck returns the properties to verify: the scenario's own, or else the default ones.
func (s *Scenario) PropertiesToCheck() []Property {
	if len(s.Properties) > 0 {
		return s.Properties
	}
	return []Property{{Kind: Missions}, {Kind: Maintenance}}
}

// Checks reports whether a property of the given kind is to be verified.
func (s *Scenario) Checks(kind string) bool {
	return slices.ContainsFunc(s.PropertiesToCheck(), func(p Property) bool { return p.Kind == kind })
}
