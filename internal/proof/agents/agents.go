// Package agents has the abstract agents of the lecture notes: environments, runs, agents that
// perceive and keep state, and their tasks. It evaluates an agent, and synthesises one. It knows no robot.
package agents

import "errors"

// Environment is a finite one. Its states are numbered from 0, the initial one. Whatever of the
// history matters is in the state.
type Environment interface {
	// Actions returns those that an agent may choose in a state. With none, the run has ended.
	Actions(state int) []int

	// Next is the state transformer. With no outcome, the run has ended.
	Next(state, action int) []Outcome

	// See returns the percept of a state.
	See(state int) int
}

// Outcome is what an action may lead to. The utility of a run is the sum of its outcomes'.
type Outcome struct {
	State           int
	Chance, Utility float64
}

// Task is a predicate over runs: that they come to a good state, and never to a bad one. An achievement
// task has no Bad, and a maintenance task no Good.
type Task struct{ Good, Bad func(state int) bool }

// Agent has internal states, each with an action. It is in the first once it has seen the initial state.
// A reactive agent is one whose next state depends on the percept alone.
type Agent struct {
	Action []int
	Next   []map[int]int // by percept
}

// None is the action of an agent that has no choice.
const None = -1

// Turn is part of a run: an action, and the state that it led to. That is None if it ended the run.
type Turn struct{ Action, State int }

// ErrTooLarge says that a search was given up, and has shown nothing.
var ErrTooLarge = errors.New("the search has reached its limit")

// situation is a state, and whether the run to it has achieved what it must.
type situation struct {
	state    int
	achieved bool
}

func (t Task) enter(state int, achieved bool) situation {
	return situation{state, achieved || t.Good == nil || t.Good(state)}
}

func (t Task) broken(s situation) bool { return t.Bad != nil && t.Bad(s.state) }

const (
	// Values are alike within precision.
	precision = 1e-10

	// maxSweeps are made over values that may never settle.
	maxSweeps = 20_000
)

// sweep updates items from the last to the first, again and again until none changes. It reports whether
// that came about.
func sweep(count int, update func(int) (changed bool)) (settled bool) {
	for range maxSweeps + count {
		settled = true
		for i := count - 1; i >= 0; i-- {
			settled = !update(i) && settled
		}
		if settled {
			break
		}
	}
	return settled
}

func (a *Agent) add(action int) int {
	a.Action, a.Next = append(a.Action, action), append(a.Next, map[int]int{})
	return len(a.Action) - 1
}
