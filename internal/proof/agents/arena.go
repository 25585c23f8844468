package agents

import (
	"cmp"
	"encoding/binary"
	"maps"
	"math"
	"slices"
)

// arena is the game between an agent and its environment, made by the subset construction. Each node is a
// belief state: the situations that the agent may be in after some percepts, and how likely each is.
type arena struct {
	env     Environment
	task    Task
	weighed bool // nodes with the same situations but other chances are kept apart

	nodes   []node
	numbers map[string]int // the index of each node, by its key
}

// node is a belief state.
type node struct {
	members  []member
	achieved bool // every member has passed a good state
	broken   bool // some member is in a bad state
	options  []option

	won    bool    // an agent can succeed from here, whatever happens
	choice int     // the index of the chosen option, or None
	value  float64 // the expected utility from here
}

type member struct {
	situation
	chance float64
}

// option is an action in a node, with a branch for each percept that may follow.
type option struct {
	action   int
	utility  float64
	fatal    bool // the action may end the run with nothing achieved
	branches []branch
}

type branch struct {
	percept, node int
	chance        float64
}

func newArena(env Environment, t Task, weighed bool, limit int) (*arena, error) {
	a := &arena{env: env, task: t, weighed: weighed, numbers: map[string]int{}}
	a.number([]member{{t.enter(0, false), 1}})
	for i := 0; i < len(a.nodes); i++ {
		if len(a.nodes) > limit {
			return nil, ErrTooLarge
		}

		var actions []int
		for _, m := range a.nodes[i].members {
			actions = append(actions, env.Actions(m.state)...)
		}
		slices.Sort(actions)
		for _, action := range slices.Compact(actions) {
			o := a.option(a.nodes[i].members, action)
			a.nodes[i].options = append(a.nodes[i].options, o)
		}
	}
	return a, nil
}

func (a *arena) option(members []member, action int) option {
	o := option{action: action}
	seen := map[int][]member{}
	for _, m := range members {
		outcomes := a.env.Next(m.state, action)
		o.fatal = o.fatal || len(outcomes) == 0 && !m.achieved
		for _, next := range outcomes {
			percept, chance := a.env.See(next.State), m.chance*next.Chance
			seen[percept] = append(seen[percept], member{a.task.enter(next.State, m.achieved), chance})
			o.utility += chance * next.Utility
		}
	}

	for _, percept := range slices.Sorted(maps.Keys(seen)) {
		merged, chance := merge(seen[percept])
		o.branches = append(o.branches, branch{percept, a.number(merged), chance})
	}
	return o
}

// merge sorts members, joins the members that have the same situation, and scales their chances to add up
// to 1. It also returns the sum of the chances before scaling.
func merge(members []member) (merged []member, total float64) {
	slices.SortFunc(members, func(a, b member) int { return cmp.Compare(a.code(), b.code()) })
	for _, m := range members {
		total += m.chance
		if len(merged) > 0 && merged[len(merged)-1].situation == m.situation {
			merged[len(merged)-1].chance += m.chance
		} else {
			merged = append(merged, m)
		}
	}
	for i := range merged {
		merged[i].chance /= total
		if total == 0 {
			merged[i].chance = 1 / float64(len(merged))
		}
	}
	return merged, total
}

func (s situation) code() uint64 {
	if s.achieved {
		return uint64(s.state)<<1 | 1
	}
	return uint64(s.state) << 1
}

func (a *arena) key(members []member) string {
	var key []byte
	for _, m := range members {
		key = binary.AppendUvarint(key, m.code())
		if a.weighed && len(members) > 1 {
			key = binary.AppendUvarint(key, uint64(math.Round(m.chance/precision)))
		}
	}
	return string(key)
}

func (a *arena) number(members []member) int {
	key := a.key(members)
	if number, known := a.numbers[key]; known {
		return number
	}

	n := node{members: members, achieved: true, choice: None}
	for _, m := range members {
		n.achieved = n.achieved && m.achieved
		n.broken = n.broken || a.task.broken(m.situation)
	}
	a.numbers[key] = len(a.nodes)
	a.nodes = append(a.nodes, n)
	return len(a.nodes) - 1
}

// sure reports whether an option leads only to nodes that are won.
func (a *arena) sure(o option) bool {
	return !o.fatal && !slices.ContainsFunc(o.branches, func(b branch) bool { return !a.nodes[b.node].won })
}

// findWinning finds the nodes from which an agent can succeed whatever happens, and gives each a winning
// choice. It first solves a safety game: the achieved nodes from which bad states can be avoided for
// ever. It then solves a reachability game: all nodes from which the agent can force its way to them.
func (a *arena) findWinning() {
	for i := range a.nodes {
		a.nodes[i].won = a.nodes[i].achieved && !a.nodes[i].broken
	}
	sweep(len(a.nodes), func(i int) bool {
		n := &a.nodes[i]
		if !n.won || len(n.options) == 0 {
			return false
		}
		n.choice = slices.IndexFunc(n.options, a.sure)
		n.won = n.choice != None
		return !n.won
	})

	sweep(len(a.nodes), func(i int) bool {
		n := &a.nodes[i]
		if n.won || n.broken {
			return false
		}
		n.choice = slices.IndexFunc(n.options, a.sure)
		n.won = n.choice != None
		return n.won
	})
}

// optimise gives each node its best choice among the allowed options, by value iteration. The values rise
// from below, so that no choice is a loop that gains nothing.
func (a *arena) optimise(allowed func(option) bool) {
	for i := range a.nodes {
		a.nodes[i].value = 0
		if len(a.nodes[i].options) > 0 {
			a.nodes[i].value = math.Inf(-1)
		}
	}

	sweep(len(a.nodes), func(i int) (changed bool) {
		n := &a.nodes[i]
		for choice, o := range n.options {
			value := o.utility
			for _, b := range o.branches {
				if math.IsInf(a.nodes[b.node].value, -1) {
					value = math.Inf(-1)
				} else {
					value += b.chance * a.nodes[b.node].value
				}
			}
			if value > n.value+precision && allowed(o) {
				n.value, n.choice, changed = value, choice, true
			}
		}
		return changed
	})
}
