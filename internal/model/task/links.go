package task

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/milou-robot/milou/msgs"
)

// MaxLinks is the limit of a tree.
const MaxLinks = 200

// links are what enables what.
type links struct {
	all []link

	// Siblings that links join, directly or through tasks beneath them, are done in a chain.
	// These give each its chain, by one of the members, and its turn in that.
	chain, turn map[int]int
}

// link has one task enable another. The branches are the siblings that hold the two.
type link struct{ from, to, fromBranch, toBranch int }

// link checks the links, and puts the branches that they join in order.
func (t *Tree) link() *Flaw {
	for from := range t.Nodes {
		for _, to := range t.Nodes[from].Enables {
			l, err := t.newLink(from, int(to))
			if err != nil {
				return &Flaw{from, err}
			}
			t.all = append(t.all, l)
		}
	}
	if len(t.all) == 0 {
		return nil
	}

	t.chain, t.turn = map[int]int{}, map[int]int{}
	for _, l := range t.all {
		t.join(l.fromBranch, l.toBranch)
	}
	for _, l := range t.all {
		if !t.order(l.toBranch) {
			return &Flaw{l.from, errors.New("the links make two tasks wait for each other; write them as a" +
				" sequence")}
		}
	}
	return nil
}

func (t *Tree) newLink(from, to int) (link, error) {
	switch {
	case len(t.all) == MaxLinks:
		return link{}, fmt.Errorf("a task has at most %d links", MaxLinks)
	case to < 0 || to >= len(t.Nodes):
		return link{}, fmt.Errorf("it enables node %d, and there is none", to)
	case t.Within(from, to) || t.Within(to, from):
		return link{}, errors.New("a task cannot enable itself, or one that it holds or is part of")
	case t.inPart(from) || t.inPart(to):
		return link{}, errors.New("a link cannot reach into another robot's task; put it on the whole of that")
	}

	l := link{from, to, from, to}
	for !t.Within(to, int(t.Nodes[l.fromBranch].Parent)) {
		if l.fromBranch = int(t.Nodes[l.fromBranch].Parent); t.chooses(l.fromBranch) {
			return l, errors.New("this task may be left out, so it cannot enable one elsewhere;" +
				" put the link on the choice that holds it")
		}
	}
	fork := int(t.Nodes[l.fromBranch].Parent)
	for int(t.Nodes[l.toBranch].Parent) != fork {
		l.toBranch = int(t.Nodes[l.toBranch].Parent)
	}

	switch kind := t.Nodes[fork].Kind; {
	case kind == msgs.TaskAny || kind == msgs.TaskMax:
		return l, errors.New("one alternative cannot enable another; put the two in a sequence")
	case kind == msgs.TaskSequence && l.toBranch < l.fromBranch:
		return l, errors.New("this task enables one that the sequence has before it; change their order")
	}
	return l, nil
}

func (t *Tree) chooses(node int) bool {
	return t.Nodes[node].Kind == msgs.TaskAny || accumulates(t.Nodes[node].Kind)
}

func (t *Tree) join(a, b int) {
	kept, merged := cmp.Or(t.chain[a], a), cmp.Or(t.chain[b], b)
	t.chain[a], t.chain[b] = kept, kept
	for node, chain := range t.chain {
		if chain == merged {
			t.chain[node] = kept
		}
	}
}

// order gives a branch its turn, after all that enable it. It reports false of a circle.
func (t *Tree) order(branch int) bool {
	const visiting = -1

	if turn := t.turn[branch]; turn != 0 {
		return turn != visiting
	}
	t.turn[branch] = visiting
	for _, l := range t.all {
		if l.toBranch == branch && !t.order(l.fromBranch) {
			return false
		}
	}

	last := 0
	for _, turn := range t.turn {
		last = max(last, turn)
	}
	t.turn[branch] = last + 1
	return true
}

// chained reports whether links put one of two siblings, which no sequence orders, before the other.
func (t *Tree) chained(a, b int) bool {
	return t.chain[a] != 0 && t.chain[a] == t.chain[b] && t.turn[a] < t.turn[b] &&
		t.Nodes[t.Nodes[a].Parent].Kind != msgs.TaskSequence
}

// Chains sorts some siblings into the runs that must be done in order. One that has no link is alone.
func (t *Tree) Chains(siblings []int) (chains [][]int) {
	at := map[int]int{}
	for _, node := range siblings {
		i, begun := at[t.chain[node]]
		if !begun || t.chain[node] == 0 {
			i, at[t.chain[node]], chains = len(chains), len(chains), append(chains, nil)
		}
		chains[i] = append(chains[i], node)
	}
	for _, chain := range chains {
		slices.SortFunc(chain, func(a, b int) int { return t.turn[a] - t.turn[b] })
	}
	return chains
}

// Suffice reports whether some siblings can be done with none of the others that are left.
func (t *Tree) Suffice(p Progress, siblings []int) bool {
	return !slices.ContainsFunc(t.all, func(l link) bool {
		return p[l.from] != Done && slices.Contains(siblings, l.toBranch) &&
			!slices.Contains(siblings, l.fromBranch)
	})
}

func (t *Tree) enabled(p Progress, node int) bool {
	return !slices.ContainsFunc(t.all, func(l link) bool { return l.to == node && p[l.from] != Done })
}

// Enables reports whether a task enables a step, or one that holds it.
func (t *Tree) Enables(from, step int) bool {
	return slices.ContainsFunc(t.Nodes[from].Enables, func(to int32) bool { return t.Within(step, int(to)) })
}

// Waits reports whether a step cannot start until another is done, by a link or by a sequence.
func (t *Tree) Waits(step, earlier int) bool {
	for node := earlier; !t.Within(step, node); node = int(t.Nodes[node].Parent) {
		parent := int(t.Nodes[node].Parent)
		if t.Enables(node, step) ||
			t.Nodes[parent].Kind == msgs.TaskSequence && t.Within(step, parent) && t.Precedes(earlier, step) {
			return true
		}
	}
	return false
}
