package task

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/milou-robot/milou/msgs"
)

// Part is the kind of a step that stands for a task which another robot does. The nodes beneath a part
// stay in Tree.Nodes, but are not among its children.
const Part = "part"

// MaxParts is the most parts that a tree may have.
const MaxParts = 16

// splitParts turns each task that names a robot into a step of the kind Part.
func (t *Tree) splitParts() *NodeError {
	for node := range t.Nodes {
		switch n := &t.Nodes[node]; {
		case n.Robot == "":
		case node == 0:
			return &NodeError{0, errors.New("to give a robot the whole task, name it for the mission")}
		case t.inPart(node):
			return &NodeError{node, errors.New("a task of another robot's cannot name a robot within it;" +
				" put the two side by side")}
		case len(t.parts) == MaxParts:
			return &NodeError{node, fmt.Errorf("a mission has at most %d tasks for other robots", MaxParts)}
		default:
			if t.parts == nil {
				t.parts = map[int][]msgs.TaskNode{}
			}
			t.parts[node] = t.extract(nil, node, 0)
			*n = msgs.TaskNode{
				Kind: Part, Parent: n.Parent, Robot: n.Robot, Enables: n.Enables,
				Quality: t.Best(t.Start(), nil, node),
			}
			t.children[node] = nil
		}
	}

	for node := range t.Nodes {
		if t.inPart(node) {
			t.Nodes[node].Loads, t.Nodes[node].Unloads = false, false
		}
	}
	return nil
}

// extract appends a task and everything beneath it to a list of nodes, renumbered as a tree of its own.
func (t *Tree) extract(nodes []msgs.TaskNode, node, parent int) []msgs.TaskNode {
	own := t.Nodes[node]
	self := len(nodes)
	own.Parent, own.Robot, own.Enables = int32(parent), "", nil
	if own.Kind == msgs.TaskDo && own.Retries == 0 {
		own.Retries = -1
	}

	nodes = append(nodes, own)
	for _, child := range t.children[node] {
		nodes = t.extract(nodes, child, self)
	}
	return nodes
}

// inPart reports whether a node is beneath a part.
func (t *Tree) inPart(node int) bool {
	for node != 0 && len(t.parts) > 0 {
		node = int(t.Nodes[node].Parent)
		if t.Nodes[node].Kind == Part {
			return true
		}
	}
	return false
}

// Parts returns the steps that stand for other robots' tasks, in order.
func (t *Tree) Parts() []int { return slices.Sorted(maps.Keys(t.parts)) }

// Task returns the task that a part stands for. Its windows count from the mission's release.
func (t *Tree) Task(part int) []msgs.TaskNode { return t.parts[part] }

// Own returns a mission's task as one robot sees it: the nodes that name that robot name none.
func Own(nodes []msgs.TaskNode, robot string) []msgs.TaskNode {
	named := func(node msgs.TaskNode) bool { return robot != "" && node.Robot == robot }
	if !slices.ContainsFunc(nodes, named) {
		return nodes
	}

	nodes = slices.Clone(nodes)
	for i := range nodes {
		if named(nodes[i]) {
			nodes[i].Robot = ""
		}
	}
	return nodes
}
