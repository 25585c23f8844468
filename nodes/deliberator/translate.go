package deliberator

import (
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/internal/planning/schedule"
	"github.com/milou-robot/milou/msgs"
)

// maxVariants of one visit are offered to the scheduler, as when each of two
// calls at a place has several methods.
const maxVariants = 16

// inSeconds gives a time as the scheduler has it.
func inSeconds(t time.Duration) float64 {
	if t == never {
		return schedule.Never
	}
	return t.Seconds()
}

// translate turns what is left of an objective into visits for the scheduler.
// With behind, steps of its mission that are yet to be done come before it. The plan is
// nil if other robots have committed to all of it.
func (d *Node) translate(o *objective, behind bool) *schedule.Plan {
	m := o.mission
	if k := m.dealFor(o.node); k != nil {
		return d.awaiting(k)
	}
	if m.tree.IsStep(o.node) {
		return &schedule.Plan{Visit: d.visit(o.step, behind)}
	}

	open := d.open(m, o.node)
	if !o.expanded() && m.tree.Plain {
		if v := d.outline(nil, m, o.node, behind); v != nil {
			v.Service += planning(len(v.Steps)).time
			return &schedule.Plan{Visit: v}
		}
	}
	m.reach(open[0])

	switch o.task().Kind {
	case msgs.TaskSum:
		return d.translateSum(o, open, behind)
	case msgs.TaskMax:
		return d.translateMax(o, open, behind)
	case msgs.TaskAny:
		return d.oneOf(m, open, behind)
	case msgs.TaskSequence:
		return d.inOrder(m, open, behind, nil)
	default:
		return d.together(m, open, behind, nil)
	}
}

// combine returns the plan of those of some parts that are not nil.
func combine(kind schedule.Kind, parts []*schedule.Plan) *schedule.Plan {
	switch parts = slices.DeleteFunc(parts, func(p *schedule.Plan) bool { return p == nil }); len(parts) {
	case 0:
		return nil
	case 1:
		return parts[0]
	default:
		return &schedule.Plan{Kind: kind, Parts: parts}
	}
}

func (d *Node) oneOf(m *mission, nodes []int, behind bool) *schedule.Plan {
	parts := make([]*schedule.Plan, len(nodes))
	for i, node := range nodes {
		if parts[i] = d.translate(m.objectives[node], behind); parts[i] == nil {
			return nil
		}
	}
	return combine(schedule.Any, parts)
}

// inOrder returns the plan of some siblings in turn. That of each is first passed to adjust, which
// may be nil.
func (d *Node) inOrder(
	m *mission, nodes []int, behind bool, adjust func(int, *schedule.Plan),
) *schedule.Plan {
	var parts []*schedule.Plan
	for _, node := range nodes {
		part := d.translate(m.objectives[node], behind || len(parts) > 0)
		if part == nil {
			continue
		}
		if adjust != nil {
			adjust(node, part)
		}

		if last := len(parts) - 1; last >= 0 {
			if merged := d.merge(parts[last], part); merged != nil {
				parts, part = parts[:last], merged
			}
		}
		parts = append(parts, part)
	}
	return combine(schedule.Sequence, parts)
}

// together is the same for any order that their links allow.
func (d *Node) together(
	m *mission, nodes []int, behind bool, adjust func(int, *schedule.Plan),
) *schedule.Plan {
	var parts []*schedule.Plan
	for _, chain := range m.tree.Chains(nodes) {
		parts = append(parts, d.inOrder(m, chain, behind, adjust))
	}
	return combine(schedule.All, parts)
}

// open returns the children of a node that the scheduler may use. A step that
// cannot be interrupted has settled every choice above it, and a load rules out
// the alternatives that would leave it aboard.
func (d *Node) open(m *mission, node int) []int {
	open := m.tree.Open(m.state, node)
	if i := d.intention; i.engrosses(m) && m.tree.Nodes[node].Kind == msgs.TaskAny {
		if at := slices.IndexFunc(open, func(child int) bool { return m.tree.Within(i.node, child) }); at >= 0 {
			return open[at : at+1]
		}
	}
	if m.tree.Nodes[node].Kind == msgs.TaskAny {
		return m.tree.Deliverers(m.state, m.cargo, open)
	}
	return open
}

// visit returns that of one step.
func (d *Node) visit(s step, behind bool) *schedule.Visit {
	v := &schedule.Visit{
		Place: schedule.Here, Exit: schedule.Here, Closes: schedule.Never,
		Quality: s.task().Quality, Steps: []int{s.node},
	}
	i := d.intention
	if i.engrosses(s.mission) && i.step == s { // the timetable starts when this ends
		v.Tied = true
		return v
	}

	opens, closes := s.window()
	needs := actorFor(s).specify(d, s)
	v.Opens, v.Service, v.Doubt = max(inSeconds(opens), d.enabledAt(s)), needs.time, needs.doubt
	v.Cost = task.Mean(s.task().Costs)
	if d.skill(s).Drives {
		v.Driven = v.Service
	}
	if s.mission.Served[s.node] == 0 {
		v.Closes = inSeconds(closes)
	}

	if behind && !s.isGoto() {
		v.Tied = true
		return v
	}
	if place, matters := s.place(); matters {
		v.Place = d.travel.Number(place)
		v.Exit = v.Place
	}
	v.Tied = !s.isGoto() && d.floor == s.mission && s.mission.tree.Precedes(d.floorStep, s.node)
	return v
}

// outline adds to a visit, which may be nil, the steps of a node in the order of
// the task, by the first of any alternatives. It returns nil if windows forbid that.
func (d *Node) outline(v *schedule.Visit, m *mission, node int, behind bool) *schedule.Visit {
	if m.tree.IsStep(node) {
		next := d.visit(step{m, node}, behind || v != nil)
		if v == nil {
			return next
		}
		return d.join(v, next)
	}

	open := d.open(m, node)
	if m.tree.Nodes[node].Kind == msgs.TaskAny {
		open = open[:1]
	}
	for _, child := range open {
		if v = d.outline(v, m, child, behind); v == nil {
			return nil
		}
	}
	return v
}

// join returns one visit that does two, or nil if their windows forbid that. It
// may use up the first one's steps.
func (d *Node) join(a, b *schedule.Visit) *schedule.Visit {
	var leg schedule.Leg
	if a.Exit != schedule.Here && b.Place != schedule.Here && a.Exit != b.Place {
		leg = d.travel.Leg(a.Exit, b.Place, max(a.Opens, d.world.Now))
	}
	lead := a.Service + leg.Time
	if a.Opens+lead > b.Closes {
		return nil
	}

	v, idle := *a, max(0, b.Opens-lead-a.Closes)
	v.Opens, v.Closes = max(a.Opens, b.Opens-lead-idle), min(a.Closes, b.Closes-lead)
	v.Service, v.Driven = lead+idle+b.Service, a.Driven+leg.Time+b.Driven
	v.Doubt, v.Cost = a.Doubt+b.Doubt+d.travel.Doubt()*leg.Time, a.Cost+b.Cost
	v.Quality, v.Steps = min(a.Quality, b.Quality), append(v.Steps, b.Steps...)
	if b.Exit != schedule.Here {
		v.Exit = b.Exit
	}
	return &v
}

// merge makes single visits of a plan and of what is tied to its end, such as a
// goto and the call after it. It returns nil if they are not that simple.
func (d *Node) merge(first, second *schedule.Plan) *schedule.Plan {
	heads, tails := variants(first), variants(second)
	loose := slices.ContainsFunc(tails, func(v *schedule.Visit) bool { return !v.Tied })
	if loose || len(heads)*len(tails) > maxVariants {
		return nil
	}

	merged := &schedule.Plan{Kind: schedule.Any}
	for _, head := range heads {
		for _, tail := range tails {
			if len(tails) > 1 {
				head.Steps = slices.Clip(head.Steps)
			}
			if v := d.join(head, tail); v != nil {
				merged.Parts = append(merged.Parts, &schedule.Plan{Visit: v})
			}
		}
	}

	switch len(merged.Parts) {
	case 0:
		return nil
	case 1:
		return merged.Parts[0]
	default:
		return merged
	}
}

// variants returns the visits of a plan that is done by any one of them, or else none.
func variants(p *schedule.Plan) (visits []*schedule.Visit) {
	if p.Kind == schedule.Single {
		return []*schedule.Visit{p.Visit}
	}
	for _, part := range p.Parts {
		more := variants(part)
		if p.Kind != schedule.Any || more == nil {
			return nil
		}
		visits = append(visits, more...)
	}
	return visits
}
