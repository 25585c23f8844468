package agenda

import (
	"cmp"
	"slices"

	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/internal/planning/schedule"
)

// This file translates sum and max, the quality accumulation functions of TAEMS.

// binding returns the children that cannot be left out: any with a load aboard, or with uninterruptible work.
func (t *translator) binding(children []int) []int {
	return slices.DeleteFunc(slices.Clone(children), func(child int) bool {
		return !t.m.Tree.Carries(t.m.State, t.m.Cargo(), child) && !t.holdsIntention(child)
	})
}

// closing returns the plan that ends a sum or a max as it is, or nil if it has nothing yet.
func (t *translator) closing(node int, behind bool) *schedule.Plan {
	if !t.m.Tree.Endable(t.m.State, node) {
		return nil
	}
	v := anywhere(node, t.m.Secured(node))
	v.Tied = behind || t.last.Mission == t.m
	return &schedule.Plan{Visit: v}
}

// max offers each child that is expected to beat the quality so far.
func (t *translator) max(node int, open []int, behind bool) *schedule.Plan {
	if binding := t.binding(open); len(binding) > 0 {
		return t.oneOf(binding, behind)
	}

	closing := t.closing(node, behind)
	open = slices.DeleteFunc(open, func(child int) bool {
		return closing != nil && t.m.Best(child) <= t.m.Secured(node)
	})
	if len(open) == 0 {
		return closing
	}
	more := t.oneOf(open, behind)
	if more == nil {
		return nil
	}
	return combine(schedule.Any, []*schedule.Plan{more, closing})
}

// sum offers each subset of the terms that are left. The scheduler takes a plan's quality to be the lowest of
// its visits', so each visit also gets what the other terms add.
func (t *translator) sum(node int, open []int, behind bool) *schedule.Plan {
	m := t.m
	base, binding := 0.0, t.binding(open)
	for _, child := range m.Tree.Children(node) {
		if m.State[child] == task.Done {
			base += m.Secured(child)
		}
	}

	// Terms that other robots are seeing to count in every subset.
	var own, others []int
	for _, child := range open {
		if t.plan(child, behind) != nil {
			own = append(own, child)
		} else {
			others = append(others, child)
			base += m.Best(child)
		}
	}

	// Of orders that are otherwise alike, the one with the best term first has most to end with.
	slices.SortStableFunc(own, func(a, b int) int { return cmp.Compare(m.Best(a), m.Best(b)) })

	var choices []*schedule.Plan
	for subset := 1<<len(own) - 1; subset > 0; subset-- {
		terms, total := []int(nil), base
		for i, child := range own {
			if subset&(1<<i) != 0 {
				terms = append(terms, child)
				total += m.Best(child)
			}
		}
		lacks := func(child int) bool { return slices.Contains(own, child) && !slices.Contains(terms, child) }
		if slices.ContainsFunc(binding, lacks) || !m.Tree.Suffice(m.State, slices.Concat(terms, others)) {
			continue
		}

		choices = append(choices, t.inAnyOrder(terms, behind, func(term int, p *schedule.Plan) {
			raise(p, total-m.Best(term), m.Tree.Nodes[node].Quality)
		}))
	}

	if len(binding)+len(others) == 0 {
		choices = append(choices, t.closing(node, behind))
	}
	return combine(schedule.Any, choices)
}

// raise adds to the quality of a plan's visits, up to a limit.
func raise(p *schedule.Plan, by, limit float64) {
	if p.Visit != nil {
		p.Visit.Quality = min(limit, p.Visit.Quality+by)
	}
	for _, part := range p.Parts {
		raise(part, by, limit)
	}
}
