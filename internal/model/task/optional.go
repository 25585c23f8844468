package task

import (
	"errors"
	"fmt"
	"slices"

	"github.com/milou-robot/milou/msgs"
)

// An optional task is one that its sequence or its all can do without. If it fails it is left out, and its
// parent goes on as if it were done. It may be tried again for as long as the parent is unfinished.

// checkOptional checks a node that is marked as optional.
func (t *Tree) checkOptional(node int) error {
	parent := int(t.Nodes[node].Parent)
	if kind := t.Nodes[parent].Kind; node == 0 || kind != msgs.TaskSequence && kind != msgs.TaskAll {
		return errors.New(`only a task under "sequence", "all" or "via" can be optional`)
	}
	for within := node; within < len(t.Nodes); within++ {
		if n := &t.Nodes[within]; (n.Loads || n.Unloads || n.Robot != "") && t.Within(within, node) {
			return errors.New("an optional task cannot load or unload, or be for another robot")
		}
	}

	siblings := t.children[parent]
	if next := slices.Index(siblings, node) + 1; next < len(siblings) &&
		t.Nodes[parent].Kind == msgs.TaskSequence {
		if step := t.firstStep(siblings[next]); t.Nodes[step].Kind != msgs.TaskGoto {
			return fmt.Errorf("if this task is left out, %s would be done in the wrong place;"+
				" put both in one optional sequence, or a goto between them", t.Describe(step))
		}
	}
	return nil
}

func (t *Tree) firstStep(node int) int {
	for len(t.children[node]) > 0 {
		node = t.children[node][0]
	}
	return node
}

// Optional returns the innermost optional task that holds a node, if there is one.
func (t *Tree) Optional(node int) (task int, found bool) {
	for node != 0 && !t.Nodes[node].Optional {
		node = int(t.Nodes[node].Parent)
	}
	return node, node != 0
}

// LeftOut returns the optional tasks that have failed.
func (t *Tree) LeftOut(p Progress) []int {
	return slices.DeleteFunc(slices.Clone(t.optional), func(node int) bool { return p[node] != Failed })
}

// Retries returns the first step of each task that was left out at that step, and can still be tried again.
func (t *Tree) Retries(p Progress) (steps []int) {
	for _, node := range t.LeftOut(p) {
		if step := t.firstStep(node); p[step] == Failed && t.Live(p, int(t.Nodes[node].Parent)) {
			steps = append(steps, step)
		}
	}
	return steps
}

// Retry makes pending again a task that was left out at a step. It does nothing for any other step.
func (t *Tree) Retry(p Progress, step int) {
	if !slices.Contains(t.Retries(p), step) {
		return
	}
	for node := step; p[node] == Failed; node = int(t.Nodes[node].Parent) {
		p[node] = Pending
	}
}

// LeaveOut fails each unfinished optional task that does not hold a given node.
func (t *Tree) LeaveOut(p Progress, but int) {
	if len(t.optional) == 0 {
		return
	}
	changed := make([]bool, len(p)) // by node: a child's state has changed
	for node := len(p) - 1; node >= 0; node-- {
		switch {
		case p.Over(node):
			continue
		case t.Nodes[node].Optional && !t.Within(but, node):
			p[node] = Failed
		case !changed[node] || t.combine(p, node) < Done:
			continue
		default:
			p[node] = t.combine(p, node)
		}
		if node > 0 {
			changed[t.Nodes[node].Parent] = true
		}
	}
}

// NextGoto returns the goto that must come straight after a step, if there is one.
func (t *Tree) NextGoto(p Progress, step int) (next int, found bool) {
	for node := step; node != 0; node = int(t.Nodes[node].Parent) {
		parent := int(t.Nodes[node].Parent)
		if t.Nodes[parent].Kind == msgs.TaskAny {
			continue
		}
		if t.Nodes[parent].Kind != msgs.TaskSequence {
			return 0, false
		}
		at, _ := slices.BinarySearch(t.children[parent], node)
		for _, next = range t.children[parent][at+1:] {
			if p.Over(next) {
				continue
			}
			for t.Nodes[next].Kind == msgs.TaskSequence {
				next = t.children[next][0]
			}
			return next, t.Nodes[next].Kind == msgs.TaskGoto
		}
	}
	return 0, false
}
