package task

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/job"
	"github.com/milou-robot/milou/msgs"
)

// maxJobDepth is how deep jobs may use other jobs.
const maxJobDepth = 8

// expansion is a task whose jobs are being replaced by their methods.
type expansion struct {
	site    *site.Site
	nodes   []msgs.TaskNode
	origins []int // for each node, the node of the order that it is, or that it is a part of
}

// Expand has the planners of each job in a task offer their methods. The job becomes an any that keeps its
// name and arguments, with one child for each method. Origins holds, for each new node, the given node that
// it stands for. An error is a *NodeError about a given node.
func Expand(nodes []msgs.TaskNode, s *site.Site) (expanded []msgs.TaskNode, origins []int, _ error) {
	e := &expansion{site: s}
	if flaw := e.add(nodes, 0, -1, 0); flaw != nil {
		return nil, nil, flaw
	}
	return e.nodes, e.origins, nil
}

// add appends a tree beneath a parent. Origin is the node of the order that it belongs to, or -1 if the tree
// is the order.
func (e *expansion) add(nodes []msgs.TaskNode, parent, origin, depth int) *NodeError {
	moved := make([]int, len(nodes)) // the new index of each node
	for i, node := range nodes {
		from := origin
		if origin < 0 {
			from = i
		}
		switch above := int(node.Parent); {
		case len(e.nodes) == MaxNodes:
			return &NodeError{from,
				fmt.Errorf("with its jobs, the task has over %d nodes, which is the limit", MaxNodes)}
		case i == 0:
			node.Parent = int32(parent)
		case above < 0 || above >= i || nodes[above].Kind == msgs.TaskJob:
			return &NodeError{from, fmt.Errorf("the parent of node %d is not an earlier node that has tasks", i)}
		default:
			node.Parent = int32(moved[above])
		}
		moved[i] = len(e.nodes)
		e.nodes, e.origins = append(e.nodes, node), append(e.origins, from)
		if node.Kind == msgs.TaskJob {
			if flaw := e.addMethods(moved[i], from, depth); flaw != nil {
				return flaw
			}
		}
	}
	for _, index := range moved {
		e.nodes[index].Enables = renumber(e.nodes[index].Enables, moved)
	}
	return nil
}

// renumber returns links by new indices. A link to no node leads to none afterwards.
func renumber(links []int32, moved []int) (renumbered []int32) {
	for _, to := range links {
		if to >= 0 && int(to) < len(moved) {
			to = int32(moved[to])
		} else if to > 0 {
			to = max(to, MaxNodes)
		}
		renumbered = append(renumbered, to)
	}
	return renumbered
}

func (e *expansion) addMethods(index, origin, depth int) *NodeError {
	e.nodes[index].Kind = msgs.TaskAny
	name := e.nodes[index].Job
	if depth == maxJobDepth {
		return &NodeError{origin, fmt.Errorf("job %s is used within %d others, which is the limit;"+
			" check that it does not use itself", name, maxJobDepth)}
	}
	methods, err := plan(name, e.nodes[index].Arguments, e.site)
	if err != nil {
		return &NodeError{origin, err}
	}

	for i, m := range methods {
		if len(m.Task) == 0 {
			return &NodeError{origin, fmt.Errorf("a method of job %s has no task", name)}
		}
		tree := job.Sequence(m.Task)
		tree[0].Method = cmp.Or(m.Name, fmt.Sprint("method ", i+1))
		tree[0].When, tree[0].Quality = m.When, m.Quality
		if flaw := e.add(tree, index, origin, depth+1); flaw != nil {
			return flaw
		}
	}
	return nil
}

// plan returns the methods that all the planners of a job offer for an order.
func plan(name, arguments string, s *site.Site) (methods []job.Method, err error) {
	class, known := s.Job(name)
	if !known {
		return nil, errors.New(text.Unknown("job", name, s.JobNames()))
	}
	if len(arguments) > MaxArguments {
		return nil, fmt.Errorf("the arguments of job %s are over %d KiB, which is the limit", name,
			MaxArguments>>10)
	}
	order, err := class.Order(arguments, s)
	if err != nil {
		return nil, err
	}

	defer func() {
		if cause := recover(); cause != nil { // a planner may be the user's code
			err = fmt.Errorf("a planner of job %s has failed: %v", name, cause)
		}
	}()
	for _, planner := range class.Planners {
		more, err := planner(order)
		if err != nil {
			return nil, fmt.Errorf("job %s: %w", name, err)
		}
		methods = append(methods, more...)
	}
	switch {
	case len(class.Planners) == 0:
		return nil, fmt.Errorf(`job %s has no method; list some under "methods", or add a planner in Go`, name)
	case len(methods) == 0:
		return nil, fmt.Errorf(
			"no method of job %s is for this order; check its arguments against their conditions", name)
	default:
		return methods, nil
	}
}

// Collapse undoes Expand. It returns a task as it was ordered, whatever methods its jobs have.
func Collapse(nodes []msgs.TaskNode) (ordered []msgs.TaskNode) {
	const gone = -1
	moved := make([]int, len(nodes))
	for i, node := range nodes {
		if above := int(node.Parent); i > 0 && above >= 0 && above < i {
			if moved[above] == gone || nodes[above].Job != "" {
				moved[i] = gone
				continue
			}
			node.Parent = int32(moved[above])
		}
		if node.Job != "" {
			node.Kind = msgs.TaskJob
		}
		moved[i], ordered = len(ordered), append(ordered, node)
	}
	for i := range ordered {
		ordered[i].Enables = renumber(ordered[i].Enables, moved)
	}
	return ordered
}

// HasJobs reports whether a task has a job that has yet to be expanded.
func HasJobs(nodes []msgs.TaskNode) bool {
	return slices.ContainsFunc(nodes, func(node msgs.TaskNode) bool { return node.Kind == msgs.TaskJob })
}

// MethodOf returns the innermost method that holds a node, if there is one.
func (t *Tree) MethodOf(node int) (method int, found bool) {
	for node != 0 && t.Nodes[node].Method == "" {
		node = int(t.Nodes[node].Parent)
	}
	return node, node != 0
}

// forbidReloading fails the methods of a job that would collect a load again, once the method that has it
// aboard has failed.
func (t *Tree) forbidReloading(p Progress, method int) {
	aboard := 0
	for i := method; i < len(p) && t.Nodes[method].Method != "" && p[method] == Failed; i++ {
		if p[i] == Done && t.Within(i, method) {
			aboard = t.Carry(Cargo{Loads: aboard}, i).Loads
		}
	}
	if aboard == 0 {
		return
	}
	for _, other := range t.children[t.Nodes[method].Parent] {
		if !p.Over(other) && t.anyWithin(other, func(i int) bool { return t.Nodes[i].Loads }) {
			p[other] = Failed
		}
	}
}
