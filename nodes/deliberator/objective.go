package deliberator

import (
	"fmt"
	"slices"

	"github.com/milou-robot/milou/msgs"
)

// objective is an entry of the objectives blackboard: a node of a mission's task,
// which gives its class and its parameters. It exists once its father is expanded.
type objective struct {
	step
	unreachable string // why, if it is

	father   *objective
	subPlans [][]*objective // the alternatives; nil until it is expanded

	need, neededFor []*objective // achieved first, or not at all
	before, after   []*objective // an order, if both are achieved
}

func (o *objective) expanded() bool { return o.subPlans != nil || o.mission.tree.IsStep(o.node) }

func (o *objective) needs(other *objective) {
	o.need, other.neededFor = append(o.need, other), append(other.neededFor, o)
}

func (o *objective) comesAfter(other *objective) {
	o.after, other.before = append(o.after, other), append(other.before, o)
}

// unlink takes an objective that is over out of the links of others.
func (o *objective) unlink() {
	isThis := func(other *objective) bool { return other == o }
	for _, other := range slices.Concat(o.need, o.neededFor, o.before, o.after) {
		for _, links := range []*[]*objective{&other.need, &other.neededFor, &other.before, &other.after} {
			*links = slices.DeleteFunc(*links, isThis)
		}
	}
	o.need, o.neededFor, o.before, o.after = nil, nil, nil, nil
}

// beget puts the objectives of a node's children on the blackboard.
func (o *objective) beget() []*objective {
	var children []*objective
	for _, node := range o.mission.tree.Children(o.node) {
		child := &objective{step: step{o.mission, node}, father: o}
		o.mission.objectives[node], children = child, append(children, child)
	}
	return children
}

// reach returns the objective of a node, and runs the planning that it takes to have one.
func (m *mission) reach(node int) *objective {
	if m.objectives[node] == nil {
		father := m.reach(int(m.tree.Nodes[node].Parent))
		father.subPlans, m.stale = plannerFor(father)(father), true
	}
	return m.objectives[node]
}

// label is an objective's name.
func (o *objective) label() string { return fmt.Sprint(o.mission.name, "/", o.node) }

func labels(objectives []*objective) (names []string) {
	for _, o := range objectives {
		names = append(names, o.label())
	}
	return names
}

// list adds an objective and those beneath it to a list, up to a length.
func (o *objective) list(listed []msgs.Objective, subPlan, most int) []msgs.Objective {
	if len(listed) >= most || o.mission.state.Over(o.node) && o.unreachable == "" {
		return listed
	}

	entry := msgs.Objective{
		Name: o.label(), Kind: o.task().Kind, Parameters: o.String(), Unreachable: o.unreachable,
		SubPlan: uint32(subPlan), Need: labels(o.need), Before: labels(o.before), Expanded: o.expanded(),
	}
	if o.father != nil {
		entry.Father = o.father.label()
	}

	listed = append(listed, entry)
	for i, members := range o.subPlans {
		for _, member := range members {
			listed = member.list(listed, i, most)
		}
	}
	return listed
}
