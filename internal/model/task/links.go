package task

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/milou-robot/milou/msgs"
)

// MaxLinks is the most links that a tree may have.
const MaxLinks = 200

// link is the "enables" relation of TAEMS: the task to may start only once the task from is done. The
// branches are the two siblings that contain those tasks.
type link struct{ from, to, fromBranch, toBranch int }

// resolveLinks checks the links, and puts the branches that they join in order.
func (t *Tree) resolveLinks() *NodeError {
	for from := range t.Nodes {
		for _, to := range t.Nodes[from].Enables {
			l, err := t.newLink(from, int(to))
			if err != nil {
				return &NodeError{from, err}
			}
			t.links = append(t.links, l)
		}
	}
	if len(t.links) == 0 {
		return nil
	}

	t.chain, t.rank = map[int]int{}, map[int]int{}
	for _, l := range t.links {
		t.mergeChains(l.fromBranch, l.toBranch)
	}
	for _, l := range t.links {
		if !t.rankBranch(l.toBranch) {
			return &NodeError{l.from, errors.New("the links make two tasks wait for each other; write them as a" +
				" sequence")}
		}
	}
	return nil
}

func (t *Tree) newLink(from, to int) (link, error) {
	switch {
	case len(t.links) == MaxLinks:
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
		l.fromBranch = int(t.Nodes[l.fromBranch].Parent)
		if t.isChoice(l.fromBranch) {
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

// isChoice reports whether a node may be done without some of its children.
func (t *Tree) isChoice(node int) bool {
	return t.Nodes[node].Kind == msgs.TaskAny || accumulates(t.Nodes[node].Kind)
}

// mergeChains puts two branches, and the chains that they are in, into one chain.
func (t *Tree) mergeChains(a, b int) {
	kept, merged := cmp.Or(t.chain[a], a), cmp.Or(t.chain[b], b)
	t.chain[a], t.chain[b] = kept, kept
	for node, chain := range t.chain {
		if chain == merged {
			t.chain[node] = kept
		}
	}
}

// rankBranch gives a branch its rank, after all the branches that enable it: a topological sort by
// depth-first search. It reports false if the links form a cycle.
func (t *Tree) rankBranch(branch int) bool {
	const visiting = -1

	if rank := t.rank[branch]; rank != 0 {
		return rank != visiting
	}
	t.rank[branch] = visiting
	for _, l := range t.links {
		if l.toBranch == branch && !t.rankBranch(l.fromBranch) {
			return false
		}
	}

	last := 0
	for _, rank := range t.rank {
		last = max(last, rank)
	}
	t.rank[branch] = last + 1
	return true
}

// chained reports whether links put sibling a before sibling b, where no sequence orders them.
func (t *Tree) chained(a, b int) bool {
	return t.chain[a] != 0 && t.chain[a] == t.chain[b] && t.rank[a] < t.rank[b] &&
		t.Nodes[t.Nodes[a].Parent].Kind != msgs.TaskSequence
}

// Chains groups siblings into chains, each of which must be done in order. A sibling with no link is a
// chain by itself.
func (t *Tree) Chains(siblings []int) (chains [][]int) {
	at := map[int]int{}
	for _, node := range siblings {
		i, begun := at[t.chain[node]]
		if !begun || t.chain[node] == 0 {
			i = len(chains)
			at[t.chain[node]] = i
			chains = append(chains, nil)
		}
		chains[i] = append(chains[i], node)
	}
	for _, chain := range chains {
		slices.SortFunc(chain, func(a, b int) int { return t.rank[a] - t.rank[b] })
	}
	return chains
}

// Suffice reports whether some siblings can be done by themselves: none of them waits for a link from
// another sibling.
func (t *Tree) Suffice(p Progress, siblings []int) bool {
	return !slices.ContainsFunc(t.links, func(l link) bool {
		return p[l.from] != Done && slices.Contains(siblings, l.toBranch) &&
			!slices.Contains(siblings, l.fromBranch)
	})
}

func (t *Tree) enabled(p Progress, node int) bool {
	return !slices.ContainsFunc(t.links, func(l link) bool { return l.to == node && p[l.from] != Done })
}

// Enables reports whether a task enables a step, or a task that contains the step.
func (t *Tree) Enables(from, step int) bool {
	return slices.ContainsFunc(t.Nodes[from].Enables, func(to int32) bool { return t.Within(step, int(to)) })
}

// Waits reports whether a step cannot start until an earlier step is done, because of a link or a
// sequence.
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
