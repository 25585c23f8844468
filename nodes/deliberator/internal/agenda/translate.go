package agenda

import (
	"slices"

	"github.com/milou-robot/milou/internal/planning/schedule"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/beliefs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/executive"
	"github.com/milou-robot/milou/nodes/deliberator/internal/missions"
)

// translator turns what is left of a mission's task into a plan of visits for the scheduler.
//
// Its methods take the flag behind, which is set if steps of the mission that are yet to be done come before
// the node. A plan is nil if other robots have committed to all of it.
type translator struct {
	m         *missions.Mission
	beliefs   *beliefs.Beliefs
	intention *executive.Intention // may be nil
	last      missions.Step        // the step that has just been done, if any
	freeAt    float64              // s; when the timetable starts
	notBefore float64              // s; the robot leaves for none of the mission's steps before then
}

func (a *Agenda) translator(m *missions.Mission) *translator {
	return &translator{
		m, a.Beliefs, a.Executive.Intention(), a.Executive.Last().Step, a.world.Now, a.refuge.barsUntil(m),
	}
}

// PlanningTime returns the seconds that it takes to expand an outline of so many steps: a cycle for each
// expansion of the timetable's start.
func PlanningTime(steps int) float64 { return msgs.Cycle.Seconds() * float64(1+steps/expandedSteps) }

// plan returns the plan of a node, by the kind of its task.
func (t *translator) plan(node int, behind bool) *schedule.Plan {
	m := t.m
	if part := m.Part(node); part != nil {
		return partPlan(part)
	}
	if m.Tree.IsStep(node) {
		return &schedule.Plan{Visit: t.visit(m.Step(node), behind)}
	}

	open := t.open(node)
	if !m.Objective(node).Expanded() && m.Tree.Plain {
		if v := t.outline(nil, node, behind); v != nil {
			v.Service += PlanningTime(len(v.Steps))
			return &schedule.Plan{Visit: v}
		}
	}
	m.Reach(open[0])

	switch m.Tree.Nodes[node].Kind {
	case msgs.TaskSum:
		return t.sum(node, open, behind)
	case msgs.TaskMax:
		return t.max(node, open, behind)
	case msgs.TaskAny:
		return t.oneOf(open, behind)
	case msgs.TaskSequence:
		return t.inOrder(open, behind, nil)
	default:
		return t.inAnyOrder(open, behind, nil)
	}
}

// open returns the children of a node that the scheduler may use. A step that cannot be interrupted has
// settled every choice above it, and a load rules out the alternatives that would leave it aboard. So does a
// condition that does not hold, unless that would leave none.
func (t *translator) open(node int) []int {
	m := t.m
	open := m.Tree.Open(m.State, node)
	switch m.Tree.Nodes[node].Kind {
	case msgs.TaskAny:
	case msgs.TaskMax, msgs.TaskSum:
		return m.Applicable(open)
	default:
		return open
	}
	if at := slices.IndexFunc(open, t.holdsIntention); at >= 0 {
		return open[at : at+1]
	}
	return m.Applicable(m.Tree.Deliverers(m.State, m.Cargo(), open))
}

// holdsIntention reports whether the robot is at uninterruptible work beneath a node.
func (t *translator) holdsIntention(node int) bool {
	return t.intention.Binds(t.m) && t.m.Tree.Within(t.intention.Node, node)
}

// combine returns one plan of the parts that are not nil.
func combine(kind schedule.Kind, parts []*schedule.Plan) *schedule.Plan {
	parts = slices.DeleteFunc(parts, func(p *schedule.Plan) bool { return p == nil })
	switch len(parts) {
	case 0:
		return nil
	case 1:
		return parts[0]
	default:
		return &schedule.Plan{Kind: kind, Parts: parts}
	}
}

// oneOf returns the plan that does any one of some siblings.
func (t *translator) oneOf(nodes []int, behind bool) *schedule.Plan {
	parts := make([]*schedule.Plan, len(nodes))
	for i, node := range nodes {
		parts[i] = t.plan(node, behind)
		if parts[i] == nil {
			return nil
		}
	}
	return combine(schedule.Any, parts)
}

// adjuster may change the plan of a node before it is combined with its siblings' plans.
type adjuster func(node int, plan *schedule.Plan)

// inOrder returns the plan that does some siblings in turn. The adjuster may be nil.
func (t *translator) inOrder(nodes []int, behind bool, adjust adjuster) *schedule.Plan {
	var parts []*schedule.Plan
	for _, node := range nodes {
		part := t.plan(node, behind || len(parts) > 0)
		if part == nil {
			continue
		}
		if adjust != nil {
			adjust(node, part)
		}

		if last := len(parts) - 1; last >= 0 {
			if merged := t.merge(parts[last], part); merged != nil {
				parts, part = parts[:last], merged
			}
		}
		parts = append(parts, part)
	}
	return combine(schedule.Sequence, parts)
}

// inAnyOrder returns the plan that does some siblings in any order that their links allow. The
// adjuster may be nil.
func (t *translator) inAnyOrder(nodes []int, behind bool, adjust adjuster) *schedule.Plan {
	var parts []*schedule.Plan
	for _, chain := range t.m.Tree.Chains(nodes) {
		parts = append(parts, t.inOrder(chain, behind, adjust))
	}
	return combine(schedule.All, parts)
}
