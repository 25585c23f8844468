package task

import (
	"errors"
	"slices"

	"github.com/milou-robot/milou/msgs"
)

// A recovery is the last child of an any. It is open only once its siblings have failed, and the any fails
// when the recovery is over, however that went. It puts things right, as by taking a load back.

// checkRecovery checks a node that is marked as a recovery.
func (t *Tree) checkRecovery(node int) error {
	parent := t.Nodes[node].Parent
	if node == 0 || t.Nodes[parent].Kind != msgs.TaskAny || slices.Index(t.children[parent], node) < 1 ||
		slices.Max(t.children[parent]) != node {
		return errors.New("a recovery is the last child of an any, and not its only one")
	}
	return nil
}

// recovering reports whether a node has come to its recovery, and if so returns its state.
func (t *Tree) recovering(p Progress, node int) (_ State, recovering bool) {
	children := t.children[node]
	last := len(children) - 1
	switch {
	case last < 0 || !t.Nodes[children[last]].Recovery:
		return Pending, false
	case p.Over(children[last]):
		return Failed, true
	default:
		return Started, !slices.ContainsFunc(children[:last], func(child int) bool { return p[child] != Failed })
	}
}

// InRecovery reports whether a node is a recovery, or lies within one.
func (t *Tree) InRecovery(node int) bool {
	for node != 0 && !t.Nodes[node].Recovery {
		node = int(t.Nodes[node].Parent)
	}
	return node != 0
}

// Recoverable reports whether a recovery would follow the failure of a step.
func (t *Tree) Recoverable(step int) bool {
	for node := step; node != 0 && !t.Nodes[node].Recovery; node = int(t.Nodes[node].Parent) {
		if siblings := t.children[t.Nodes[node].Parent]; t.Nodes[siblings[len(siblings)-1]].Recovery {
			return true
		}
	}
	return false
}

// openRecoveries fails the siblings of each recovery that holds a step.
func (t *Tree) openRecoveries(p Progress, step int) {
	for node := step; node != 0; node = int(t.Nodes[node].Parent) {
		for _, sibling := range t.children[t.Nodes[node].Parent] {
			if t.Nodes[node].Recovery && sibling != node && !p.Over(sibling) {
				p[sibling] = Failed
			}
		}
	}
}
