// Package policy is an agent that has been synthesised for some missions: a finite-state controller (a
// Moore machine) whose states each have one action. It knows missions, doors and places by name alone.
package policy

import (
	"fmt"
	"strings"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/text"
)

// Version is the version of the file format that is written, and the newest that is read.
const Version = 1

// MaxStates is the most states that a policy may have.
const MaxStates = 20_000

// The kinds of action.
const (
	Step   = "step"    // take a step of a mission
	GiveUp = "give_up" // give up a step whose place is cut off
	Pass   = "pass"    // drive through a door, unless it turns out to be shut
	Ride   = "ride"    // take a lift to a floor, unless it turns out to be out of service
	Goto   = "goto"    // drive to a place, for no mission
	Stop   = "stop"    // hand back to deliberation
)

// Kinds lists the kinds of action.
var Kinds = []string{Step, GiveUp, Pass, Ride, Goto, Stop}

// None is the state after an outcome that the policy does not allow for.
const None = -1

// Policy is a finite-state controller. It starts in its first state.
type Policy struct {
	Start geom.Point // where the robot is in the first state
	Floor string     // the floor of Start, in a building that has floors

	// Doors are the doors that may be shut, and the lifts that may be out of service. The robot goes through
	// such a door only by a Pass, and takes such a lift only by a Ride.
	Doors []string

	Missions    []string      // the names of the missions that the policy is for
	LastRelease time.Duration // the latest release time among the missions
	States      []State
}

// State is one state of a policy. The robot takes the action, and goes on to the state Then if it
// succeeded, or to the state Else if it failed.
type State struct {
	Action
	Then, Else int

	// Docks says that the robot may pause to charge, since no door that may shut is between it and its
	// dock.
	Docks bool
}

// Action is what a policy has the robot do.
type Action struct {
	Kind string

	// Name names the door, the lift, the place, or the step, as in "goto Lab".
	Name string

	Mission string
	Node    int // the index of the step in the mission's task tree

	// To is where a Pass or a Ride ends, beyond the door or the lift. Floor is its floor, in a building that
	// has floors.
	To    geom.Point
	Floor string
}

// Crosses reports whether the action tries a door or a lift.
func (a Action) Crosses() bool { return a.Kind == Pass || a.Kind == Ride }

func (a Action) String() string {
	switch a.Kind {
	case Step:
		return a.Name + " for " + a.Mission
	case GiveUp:
		return "give up " + a.Name + " for " + a.Mission
	case Pass:
		return "pass door " + a.Name + " to " + text.Position(a.To.X, a.To.Y)
	case Ride:
		return "ride lift " + a.Name + " to " + a.Floor
	default:
		return strings.TrimSpace(a.Kind + " " + a.Name)
	}
}

// Heading starts the text of a policy.
const Heading = `# A policy, as "milou synthesize" wrote it.`

const heading = Heading + ` docs/synthesis.md explains it.
# The robot starts in state 1. After a state's action it goes on to the state under "then",
# or to that under "else" if the door was shut or the step failed.
`

// Text returns the contents of the policy's YAML file.
func (p *Policy) Text() []byte {
	point := func(at geom.Point) string { return fmt.Sprintf("[%.2f, %.2f]", at.X, at.Y) }
	list := func(names []string) string {
		quoted := make([]string, len(names))
		for i, name := range names {
			quoted[i] = fmt.Sprintf("%q", name)
		}
		return "[" + strings.Join(quoted, ", ") + "]"
	}

	text := fmt.Appendf(nil, "%sagent: %d\nstart: %s\nuncertain: %s\nfor: %s\n",
		heading, Version, point(p.Start), list(p.Doors), list(p.Missions))
	if p.Floor != "" {
		text = fmt.Appendf(text, "floor: %q\n", p.Floor)
	}
	if p.LastRelease > 0 {
		text = fmt.Appendf(text, "last_release: %s\n", p.LastRelease)
	}

	text = append(text, "states:\n"...)
	for i, s := range p.States {
		text = fmt.Appendf(text, "  %d: {%s: ", i+1, s.Kind)
		switch s.Kind {
		case Step, GiveUp:
			text = fmt.Appendf(text, "%q, mission: %q, node: %d", s.Name, s.Mission, s.Node)
		case Pass, Ride:
			text = fmt.Appendf(text, "%q, to: %s", s.Name, point(s.To))
			if s.Floor != "" {
				text = fmt.Appendf(text, ", floor: %q", s.Floor)
			}
		case Goto:
			text = fmt.Appendf(text, "%q", s.Name)
		default:
			text = append(text, "true"...)
		}
		if s.Then != None {
			text = fmt.Appendf(text, ", then: %d", s.Then+1)
		}
		if s.Else != None {
			text = fmt.Appendf(text, ", else: %d", s.Else+1)
		}
		if s.Docks {
			text = append(text, ", docks: true"...)
		}
		text = append(text, "}\n"...)
	}
	return text
}
