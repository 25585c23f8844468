package missions

import (
	"fmt"
	"slices"

	"github.com/milou-robot/milou/msgs"
)

// Objective is an entry of AMSIA's objectives blackboard. It stands for a node of a mission's task, which
// gives its class and its parameters. It exists once its parent has been expanded.
type Objective struct {
	Step
	unreachable string // why the objective was given up, if it was

	parent   *Objective
	subPlans [][]*Objective // the alternative ways to achieve it; nil until it is expanded

	needs, neededBy []*Objective // one is achieved first, or the other not at all
	after, before   []*Objective // an order, if both are achieved
}

// Root returns the objective of the whole task.
func (m *Mission) Root() *Objective { return m.objectives[0] }

// Objective returns the objective of a node, or nil if its parent has yet to be expanded.
func (m *Mission) Objective(node int) *Objective { return m.objectives[node] }

// Reach expands the objectives above a node, so that the node has one too.
func (m *Mission) Reach(node int) {
	if m.objectives[node] == nil {
		parent := int(m.Tree.Nodes[node].Parent)
		m.Reach(parent)
		m.objectives[parent].expand()
	}
}

// Expand reaches the first of some nodes, up to a quota, and returns what is left of the quota.
func (m *Mission) Expand(nodes []int, quota int) int {
	for _, node := range nodes[:min(len(nodes), quota)] {
		m.Reach(node)
	}
	return max(0, quota-len(nodes))
}

// Prerequisites returns the pending missions that must be achieved before this one.
func (m *Mission) Prerequisites() []*Mission { return missionsOf(m.Root().needs) }

// Follows returns the pending missions that come before this one, if they are done at all.
func (m *Mission) Follows() []*Mission { return missionsOf(m.Root().after) }

// Linked reports whether the mission needs or follows a pending one.
func (m *Mission) Linked() bool { return len(m.Root().needs)+len(m.Root().after) > 0 }

func missionsOf(objectives []*Objective) (list []*Mission) {
	for _, o := range objectives {
		list = append(list, o.Mission)
	}
	return list
}

// Expanded reports whether the objective needs no more planning.
func (o *Objective) Expanded() bool { return o.subPlans != nil || o.Mission.Tree.IsStep(o.Node) }

// expand is AMSIA's planning knowledge source. It gives an objective its sub-plans, by the kind of its task.
func (o *Objective) expand() {
	m := o.Mission
	var children []*Objective
	for _, node := range m.Tree.Children(o.Node) {
		m.objectives[node] = &Objective{Step: m.Step(node), parent: o}
		children = append(children, m.objectives[node])
	}

	o.subPlans, m.planStale = [][]*Objective{children}, true
	switch o.Task().Kind {
	case msgs.TaskSequence:
		for i := 1; i < len(children); i++ {
			children[i].need(children[i-1])
		}
	case msgs.TaskAny, msgs.TaskMax:
		o.subPlans = slices.Collect(slices.Chunk(children, 1))
	}
}

func (o *Objective) need(other *Objective) {
	o.needs, other.neededBy = append(o.needs, other), append(other.neededBy, o)
}

func (o *Objective) follow(other *Objective) {
	o.after, other.before = append(o.after, other), append(other.before, o)
}

// unlink takes an objective that is over out of the links of others.
func (o *Objective) unlink() {
	isThis := func(other *Objective) bool { return other == o }
	for _, other := range slices.Concat(o.needs, o.neededBy, o.before, o.after) {
		for _, links := range []*[]*Objective{&other.needs, &other.neededBy, &other.before, &other.after} {
			*links = slices.DeleteFunc(*links, isThis)
		}
	}
	o.needs, o.neededBy, o.before, o.after = nil, nil, nil, nil
}

// List appends the mission's objectives that are not achieved to a list, until that has a length of limit.
func (m *Mission) List(listed []msgs.Objective, limit int) []msgs.Objective {
	return m.Root().list(listed, 0, limit)
}

func (o *Objective) list(listed []msgs.Objective, subPlan, limit int) []msgs.Objective {
	if len(listed) >= limit || o.Mission.State.Over(o.Node) && o.unreachable == "" {
		return listed
	}

	entry := msgs.Objective{
		Name: o.label(), Kind: o.Task().Kind, Parameters: o.String(), Unreachable: o.unreachable,
		SubPlan: uint32(subPlan), Need: labels(o.needs), Before: labels(o.before), Expanded: o.Expanded(),
	}
	if o.parent != nil {
		entry.Father = o.parent.label()
	}

	listed = append(listed, entry)
	for i, members := range o.subPlans {
		for _, member := range members {
			listed = member.list(listed, i, limit)
		}
	}
	return listed
}

func (o *Objective) label() string { return fmt.Sprint(o.Mission.Name, "/", o.Node) }

func labels(objectives []*Objective) (names []string) {
	for _, o := range objectives {
		names = append(names, o.label())
	}
	return names
}
