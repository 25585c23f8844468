package task

import (
	"fmt"
	"slices"

	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
)

// State is how far one node has come.
type State uint8

// The states of a node.
const (
	Pending State = iota
	Started       // some step beneath the node is done
	Done
	Failed
)

// Progress holds the state of each node of a tree.
type Progress []State

// Start returns the progress of a task that has not begun.
func (t *Tree) Start() Progress { return make(Progress, len(t.Nodes)) }

// Over reports whether a node is done or has failed.
func (p Progress) Over(node int) bool { return p[node] >= Done }

// Next returns the steps that may come next, in the order of the tree.
//
// A sequence offers its first unfinished child, and an all offers every unfinished child. An any offers
// every child until one has started. It then stays with that child unless the child fails, but still
// offers the children that are marked as emergencies. A sum or a max offers every child; once a child is
// done it also offers itself, as the step that ends it. A task is not offered until all the tasks that
// enable it are done.
func (t *Tree) Next(p Progress) []int {
	return t.appendSteps(make([]int, 0, len(t.children[0])), p, 0, false)
}

// Remaining returns the steps that may come next or later.
func (t *Tree) Remaining(p Progress) []int { return t.appendSteps(nil, p, 0, true) }

// appendSteps appends the steps within a node that may come next. If later is set, it also appends the
// steps that may come after those.
func (t *Tree) appendSteps(steps []int, p Progress, node int, later bool) []int {
	if p.Over(node) || !later && !t.enabled(p, node) {
		return steps
	}
	if t.IsStep(node) {
		return append(steps, node)
	}

	children := t.children[node]
	first := t.Nodes[node].Kind == msgs.TaskSequence && !later
	if t.Nodes[node].Kind == msgs.TaskAny {
		children = t.Open(p, node)
	}
	for _, child := range children {
		steps = t.appendSteps(steps, p, child, later)
		if first && !p.Over(child) {
			break
		}
	}
	if t.Endable(p, node) {
		steps = append(steps, node)
	}
	return steps
}

// Open returns the children of a node that are still to be done or chosen from.
func (t *Tree) Open(p Progress, node int) []int {
	children := slices.DeleteFunc(slices.Clone(t.children[node]), p.Over)
	if t.Nodes[node].Kind != msgs.TaskAny {
		return children
	}
	if last := len(children) - 1; last > 0 && t.Nodes[children[last]].Recovery {
		children = children[:last]
	}

	for i, child := range slices.Backward(children) {
		if p[child] == Started && t.Nodes[child].Emergency {
			return children[i : i+1]
		}
	}
	if slices.ContainsFunc(children, func(child int) bool { return p[child] == Started }) {
		return slices.DeleteFunc(children, func(c int) bool { return p[c] != Started && !t.Nodes[c].Emergency })
	}
	return children
}

// Finish marks a step Done or Failed, and carries the outcome up the tree. A sequence or an all fails as
// soon as one child fails that is not optional. An any, a sum or a max fails once every child has failed. A
// task also fails when a task that was to enable it fails.
func (t *Tree) Finish(p Progress, step int, outcome State) {
	p[step] = outcome
	for node := step; node != 0 && !p.Over(int(t.Nodes[node].Parent)); {
		t.forbidReloading(p, node)
		node = int(t.Nodes[node].Parent)
		p[node] = t.combine(p, node)
	}

	for _, l := range t.links {
		if p[l.from] == Failed && t.Live(p, l.to) {
			t.Finish(p, l.to, Failed)
		}
	}
}

// Live reports whether a node and all its ancestors are unfinished.
func (t *Tree) Live(p Progress, node int) bool {
	for node != 0 && !p.Over(node) {
		node = int(t.Nodes[node].Parent)
	}
	return !p.Over(node)
}

// combine returns the state of a node that follows from the states of its children.
func (t *Tree) combine(p Progress, node int) State {
	if state, recovering := t.recovering(p, node); recovering {
		return state
	}

	var count [Failed + 1]int
	for _, child := range t.children[node] {
		if p[child] == Failed && t.Nodes[child].Optional {
			count[Done]++
		} else {
			count[p[child]]++
		}
	}

	needed := len(t.children[node])
	if kind := t.Nodes[node].Kind; kind == msgs.TaskAny {
		needed = 1
	} else if accumulates(kind) {
		needed = max(1, needed-count[Failed])
	}

	switch {
	case count[Done] >= needed:
		return Done
	case len(t.children[node])-count[Failed] < needed:
		return Failed
	case count[Done]+count[Started] > 0:
		return Started
	default:
		return Pending
	}
}

// Allows reports whether a step can be the next to be done. It is for observers that are not told of
// failed steps, so it lets an any change to another alternative, and optional tasks be left out.
func (t *Tree) Allows(p Progress, step int) bool {
	if step < 0 || step >= len(p) {
		return false
	}
	open := slices.Clone(p)
	for node, state := range open {
		if state == Started {
			open[node] = Pending
		}
	}
	t.openRecoveries(open, step)
	t.Retry(open, step)
	t.LeaveOut(open, step)
	return slices.Contains(t.Next(open), step)
}

// Missed says in words how many rounds a repeating mission has missed, and why it missed the last.
func Missed(p msgs.Progress) string {
	return fmt.Sprintf("it missed %d of %s; %s", p.Missed, text.Count(int(p.Rounds), "round"), p.LastMiss)
}

// Duplicate says in words which robots have worked on the same round of a mission, if several have.
func Duplicate(work []msgs.TeamWork) string {
	var shares []string
	for _, w := range work {
		rival := func(other msgs.TeamWork) bool { return other.Round == w.Round && other.Robot != w.Robot }
		if slices.ContainsFunc(work, rival) {
			shares = append(shares, w.Robot+" did "+text.Count(int(w.Steps), "step"))
		}
	}
	return text.List(shares, "and")
}
