package deliberator

import (
	"cmp"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/internal/planning/schedule"
	"github.com/milou-robot/milou/msgs"
)

// closes reports whether the step is a sum or a max itself, which it ends with what has been done.
func (s step) closes() bool { return !s.mission.tree.IsStep(s.node) }

func (m *mission) secured(node int) float64 { return m.tree.Secured(m.state, m.got, node) }

func (m *mission) best(node int) float64 { return m.tree.Best(m.state, m.got, node) }

// binding returns those of some children that cannot be left out: that with a step which nothing
// may interrupt, and any that has a load aboard.
func (d *Node) binding(m *mission, children []int) []int {
	return slices.DeleteFunc(slices.Clone(children), func(child int) bool {
		return !m.tree.Carries(m.state, m.cargo, child) &&
			(!d.intention.engrosses(m) || !m.tree.Within(d.intention.node, child))
	})
}

// closing returns the plan that ends a sum or a max as it is, or nil if it has nothing yet.
func (d *Node) closing(o *objective, behind bool) *schedule.Plan {
	if !o.mission.tree.Endable(o.mission.state, o.node) {
		return nil
	}
	return &schedule.Plan{Visit: &schedule.Visit{
		Place: schedule.Here, Exit: schedule.Here, Closes: schedule.Never, Steps: []int{o.node},
		Quality: o.mission.secured(o.node), Tied: behind || d.floor == o.mission,
	}}
}

// translateMax offers each child that is expected to beat what has been had.
func (d *Node) translateMax(o *objective, open []int, behind bool) *schedule.Plan {
	m := o.mission
	if binding := d.binding(m, open); len(binding) > 0 {
		return d.oneOf(m, binding, behind)
	}

	closing := d.closing(o, behind)
	open = slices.DeleteFunc(open, func(child int) bool {
		return closing != nil && m.best(child) <= m.secured(o.node)
	})
	if len(open) == 0 {
		return closing
	}
	more := d.oneOf(m, open, behind)
	if more == nil || closing == nil {
		return more
	}
	return combine(schedule.Any, []*schedule.Plan{more, closing})
}

// translateSum offers each choice of the terms that are left. The scheduler takes a plan's
// quality for the least of its visits', so each visit gets what the other terms add.
func (d *Node) translateSum(o *objective, open []int, behind bool) *schedule.Plan {
	m := o.mission
	base, binding := 0.0, d.binding(m, open)
	for _, child := range m.tree.Children(o.node) {
		if m.state[child] == task.Done {
			base += m.secured(child)
		}
	}

	// Terms that other robots are seeing to count in every choice.
	var own, others []int
	for _, child := range open {
		if d.translate(m.objectives[child], behind) != nil {
			own = append(own, child)
		} else {
			others, base = append(others, child), base+m.best(child)
		}
	}

	// Of orders that are otherwise alike, that with the best term first has most to end with.
	slices.SortStableFunc(own, func(a, b int) int { return cmp.Compare(m.best(a), m.best(b)) })

	var choices []*schedule.Plan
	for set := 1<<len(own) - 1; set > 0; set-- {
		terms, total := []int(nil), base
		for i, child := range own {
			if set&(1<<i) != 0 {
				terms, total = append(terms, child), total+m.best(child)
			}
		}
		lacks := func(child int) bool { return slices.Contains(own, child) && !slices.Contains(terms, child) }
		if slices.ContainsFunc(binding, lacks) || !m.tree.Suffice(m.state, slices.Concat(terms, others)) {
			continue
		}

		choices = append(choices, d.together(m, terms, behind, func(term int, p *schedule.Plan) {
			raise(p, total-m.best(term), o.task().Quality)
		}))
	}

	if len(binding)+len(others) == 0 {
		choices = append(choices, d.closing(o, behind))
	}
	return combine(schedule.Any, choices)
}

// raise adds to the quality of a plan's visits, up to a limit.
func raise(p *schedule.Plan, by, most float64) {
	if p.Visit != nil {
		p.Visit.Quality = min(most, p.Visit.Quality+by)
	}
	for _, part := range p.Parts {
		raise(part, by, most)
	}
}

// bank ends a mission that is about to be late with what it has, if that is anything.
func (d *Node) bank(m *mission, now time.Duration) {
	if now+msgs.Cycle <= m.Due || now > m.Due || d.loaded(m) || m.secured(0) == 0 {
		return
	}

	for node := len(m.state) - 1; node >= 0; node-- {
		if m.tree.Live(m.state, node) && m.tree.Endable(m.state, node) {
			d.finish(step{m, node}, task.Done)
		}
	}
	d.feedBack(m)
	d.conclude(m)
}
