package agents

import (
	"fmt"
	"math"
)

// Synthesise returns an agent that succeeds on every run, or nil if there is none: it is sound and
// complete. Among such agents it seeks one of high expected utility.
func Synthesise(env Environment, t Task, limit int) (*Agent, error) {
	a, err := newArena(env, t, false, limit)
	if err != nil {
		return nil, err
	}
	a.findWinning()
	if !a.nodes[0].won {
		return nil, nil
	}

	plain := a.agent()
	a.optimise(a.sure)
	if better := a.agent(); Evaluate(env, t, better).Succeeds { // the optimised agent may rely on luck
		return better, nil
	}
	return plain, nil
}

// Optimal returns an agent of the highest expected utility, in an environment where runs can always be
// ended and no loop gains anything.
func Optimal(env Environment, limit int) (*Agent, error) {
	a, err := newArena(env, Task{}, true, limit)
	if err != nil {
		return nil, err
	}
	a.optimise(func(option) bool { return true })
	if math.IsInf(a.nodes[0].value, -1) {
		return nil, ErrTooLarge
	}
	return a.agent(), nil
}

// agent returns the agent that makes the arena's choices.
func (a *arena) agent() *Agent {
	agent, states, queue := &Agent{}, map[int]int{}, []int(nil)
	state := func(node int) int {
		if _, known := states[node]; !known {
			action := None
			if n := &a.nodes[node]; n.choice != None {
				action = n.options[n.choice].action
			}
			states[node] = agent.add(action)
			queue = append(queue, node)
		}
		return states[node]
	}

	for state(0); len(queue) > 0; queue = queue[1:] {
		n := &a.nodes[queue[0]]
		for i := 0; n.choice != None && i < len(n.options[n.choice].branches); i++ {
			if b := n.options[n.choice].branches[i]; len(a.nodes[b.node].options) > 0 {
				next := state(b.node)
				agent.Next[states[queue[0]]][b.percept] = next
			}
		}
	}
	return agent.minimal()
}

// minimal returns the equivalent agent with the fewest states, by Moore's partition refinement.
func (a *Agent) minimal() *Agent {
	classes := make([]int, len(a.Action))
	for count := 0; ; {
		merged, numbers, refined := &Agent{}, map[string]int{}, make([]int, len(classes))
		for state, action := range a.Action {
			next := map[int]int{}
			for percept, to := range a.Next[state] {
				next[percept] = classes[to]
			}

			behaviour := fmt.Sprint(classes[state], action, next)
			if _, known := numbers[behaviour]; !known {
				numbers[behaviour] = merged.add(action)
				merged.Next[numbers[behaviour]] = next
			}
			refined[state] = numbers[behaviour]
		}
		if len(numbers) == count {
			return merged
		}
		classes, count = refined, len(numbers)
	}
}
