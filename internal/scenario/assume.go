package scenario

import (
	"fmt"
	"slices"

	"github.com/milou-robot/milou/internal/model/apl"
)

// Assumptions say what the world may do. Doors are indices into the site's.
type Assumptions struct {
	Closed          []int // from the start, for good
	MayClose        []int // at any time, for good
	MayCloseBriefly []int

	// MayFail has how many calls of a skill may fail in a row, or AnyNumber.
	MayFail map[string]int

	// SteadyBattery is set if a battery is taken never to run low.
	SteadyBattery bool

	// Chances are that a door is shut when the robot comes to it, and that a call fails, by name.
	Chances map[string]float64

	// The worth that is lost by a minute of work, and by breaking a maintenance goal.
	MinuteCost, BreachCost float64
}

// AnyNumber stands for no bound on failures.
const AnyNumber = 1 << 30

// The kinds of property. The first two are the default ones, and have no condition.
const (
	Missions    = "missions"
	Maintenance = "maintenance"
	AfterEvery  = "after_every"
	AfterSome   = "after_some"
	Always      = "always"
	Eventually  = "eventually"
)

// The names of what a property can say beyond a robot's beliefs.
const (
	Goal     = "goal"     // a literal: some agent has it as a goal
	Achieved = "achieved" // a mission
	Failed   = "failed"   // a mission
	Stranded = "stranded" // a robot needs its dock, and cannot get there
)

// Property is something to be verified.
type Property struct {
	Kind      string
	Condition apl.Condition

	// Within bounds the steps until an Eventually; it is 0 if nothing does.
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

// Checked returns the scenario's properties, or else the default ones.
func (s *Scenario) Checked() []Property {
	if len(s.Properties) > 0 {
		return s.Properties
	}
	return []Property{{Kind: Missions}, {Kind: Maintenance}}
}

// Checks reports whether any of those is of a kind.
func (s *Scenario) Checks(kind string) bool {
	return slices.ContainsFunc(s.Checked(), func(p Property) bool { return p.Kind == kind })
}
