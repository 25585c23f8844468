// Package agents has the abstract agents of the lecture notes: environments, runs, agents that perceive
// and keep state, and their tasks. It evaluates an agent, and synthesises one. In standard terms, an
// environment is a partially observable Markov decision process (POMDP), and an agent is a finite-state
// controller. The package knows no robot.
package agents

import "errors"

// Environment is a finite environment. Its states are numbered, and state 0 is the initial state.
// Whatever matters of the history is in the state.
type Environment interface {
	// Actions returns the actions that an agent may choose in a state. If there are none, the run has
	// ended.
	Actions(state int) []int

	// Next is the state transformer: it returns the possible outcomes of an action. If there are none, the
	// run has ended.
	Next(state, action int) []Outcome

	// See returns the percept of a state.
	See(state int) int
}

// Outcome is what an action may lead to. The utility of a run is the sum of the utilities of its
// outcomes.
type Outcome struct {
	State           int
	Chance, Utility float64
}

// Task is a predicate over runs: a run must reach a good state, and never a bad state. An achievement
// task has no Bad, and a maintenance task has no Good.
type Task struct{ Good, Bad func(state int) bool }

// Agent is a finite-state controller: each of its internal states has an action. It is in internal state
// 0 once it has seen the initial state. An agent is reactive if its next state depends on the percept
// alone.
type Agent struct {
	Action []int         // the action of each internal state
	Next   []map[int]int // the next internal state, by internal state and percept
}

// None is the action of an agent that has no choice.
const None = -1

// Turn is part of a run: an action, and the state that it led to. The state is None if the action ended
// the run.
type Turn struct{ Action, State int }

// ErrTooLarge says that a search was given up, and has shown nothing.
var ErrTooLarge = errors.New("the search has reached its limit")

// situation is a state of the environment, and whether the run to it has passed a good state.
type situation struct {
	state    int
	achieved bool
}

func (t Task) enter(state int, achieved bool) situation {
	return situation{state, achieved || t.Good == nil || t.Good(state)}
}

func (t Task) broken(s situation) bool { return t.Bad != nil && t.Bad(s.state) }

const (
	// precision is the difference within which two values count as equal.
	precision = 1e-10

	// maxSweeps bounds the sweeps over values that may never converge.
	maxSweeps = 20_000
)

// sweep iterates to a fixed point: it updates items from the last to the first, again and again until
// none changes. It reports whether that happened within the limit.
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
	a.Action = append(a.Action, action)
	a.Next = append(a.Next, map[int]int{})
	return len(a.Action) - 1
}
