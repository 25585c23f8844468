// Package apl is the agent programming language of users' rules, after SimpleAPL: a
// belief-desire-intention (BDI) language. It parses a rule file, and defines the one step of reasoning
// that the running agent takes and the verifier explores. It knows places, doors and skills by name
// alone.
package apl

import (
	"errors"
	"slices"

	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
)

// The limits of a rule file.
const (
	MaxBytes = 256 << 10
	MaxAtoms = 256
	MaxRules = 200
	MaxGoals = 64
	MaxSteps = 4000 // statements, in all plans together
	maxDepth = 32   // levels of nesting
)

// Strategy says how plans are executed.
type Strategy string

// Atomic finishes a plan before it applies another rule. Interleaved may, in each cycle, apply
// a rule or take a step of any plan.
const (
	Atomic      Strategy = "atomic"
	Interleaved Strategy = "interleaved"
)

// Resolution is the conflict resolution strategy: it says which rule is applied when several could be.
type Resolution string

// Depth takes the rule that became applicable last, and Breadth the rule that has been applicable
// longest. Among equals, both take the first in the file.
const (
	Depth   Resolution = "depth"
	Breadth Resolution = "breadth"
)

// Every strategy and every resolution, each with the default first.
var (
	Strategies  = []Strategy{Atomic, Interleaved}
	Resolutions = []Resolution{Depth, Breadth}
)

// Program is a compiled rule file, with the way in which it is run. It never changes.
type Program struct {
	Strategy   Strategy
	Resolution Resolution
	Turns      map[string]Turns // the script of each mission's agent; may be nil

	Atoms     []Atom
	Beliefs   Set   // the initial beliefs
	Sensed    Set   // the atoms that the robot's senses set
	Exclusive []Set // sets of atoms of which at most one should be believed

	Goals   []Literal
	Rules   []Rule
	Actions []Action
	Code    []Instruction

	checksum uint64 // a hash of the file's tokens, by which a saved mind is matched to its rules
}

// Rule gives a plan for a goal, when its guard is believed.
type Rule struct {
	Position
	Goal  int // an index into Program.Goals
	Guard *Formula
	Entry int // the first instruction of the rule's plan
}

// Action is a basic action.
type Action struct {
	Position
	Name string

	// Step is the goto, wait or do that the action is bound to. It has no kind if the action only changes
	// beliefs.
	Step msgs.TaskNode

	// Tells is the atom that the other agents come to believe, or None.
	Tells int

	// The first case whose precondition is believed gives the postconditions.
	Cases []Case

	// Recovers says that a failure ends only the action's own plan, and makes the literals of Failure
	// believed.
	Recovers bool
	Failure  []Literal
}

// Case is a precondition with its postconditions.
type Case struct {
	Pre  *Formula
	Post []Literal
}

// None stands for no atom, and for the end of a plan.
const None = -1

// Instruction is a step of a plan: an action, or else the test of an if or a while.
type Instruction struct {
	Rule       int
	Action     int
	Test       *Formula
	Next, Else int // the instructions that follow; Else is for a test that is false
}

// Under returns a copy of the program with another strategy and resolution.
func (p *Program) Under(s Strategy, r Resolution) *Program {
	other := *p
	other.Strategy, other.Resolution = s, r
	return &other
}

// Find returns the index of the atom that has a canonical spelling, or None.
func (p *Program) Find(source string) int {
	return slices.IndexFunc(p.Atoms, func(a Atom) bool { return a.Text == source })
}

// Reads reports whether the program tests any belief that has a name, such as "shut".
func (p *Program) Reads(name string) bool {
	return slices.ContainsFunc(p.Atoms, func(a Atom) bool { return a.Name == name && a.Tested })
}

// Patient reports whether news could free a stuck agent while the robot stands still.
func (p *Program) Patient() bool { return p.Reads(Told) || p.Reads(Shut) || p.Reads(Battery) }

// GoalSet parses goals, and returns them as a bit set. Each must be the goal of some rule.
func (p *Program) GoalSet(texts []string) (goals uint64, _ error) {
	if p == nil {
		return 0, errors.New(`a goal needs rules; name a rule file under "rules" in the site or scenario`)
	}

	known := p.GoalNames(^uint64(0))
	for _, source := range texts {
		name, err := canonical(source)
		if err != nil {
			return 0, err
		}
		index := slices.Index(known, name)
		if index < 0 {
			return 0, errors.New("no rule is for this goal: " + text.Unknown("goal", name, known))
		}
		goals |= 1 << index
	}
	return goals, nil
}

// GoalNames returns the text of each goal in a bit set.
func (p *Program) GoalNames(goals uint64) (names []string) {
	for i, goal := range p.Goals {
		if goals&(1<<i) != 0 {
			names = append(names, goal.text(p.Atoms))
		}
	}
	return names
}

// Names returns the text of each atom in a set.
func (p *Program) Names(s Set) (names []string) {
	for atom := range s.All {
		names = append(names, p.Atoms[atom].Text)
	}
	return names
}

// Perceive returns the sensed atoms that pass a test.
func (p *Program) Perceive(holds func(Atom) bool) (sensed Set) {
	for atom := range p.Sensed.All {
		sensed.Put(atom, holds(p.Atoms[atom]))
	}
	return sensed
}
