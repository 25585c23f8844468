package agenda

import (
	"cmp"
	"slices"

	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/internal/planning/schedule"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/clock"
	"github.com/milou-robot/milou/nodes/deliberator/internal/executive"
	"github.com/milou-robot/milou/nodes/deliberator/internal/missions"
	"github.com/milou-robot/milou/nodes/deliberator/internal/travel"
)

// maxVariants is how many variants of one visit are offered to the scheduler, as when each of two calls at a
// place has several methods.
const maxVariants = 16

// anywhere returns a visit for a node that has no place and no window, and takes no time.
func anywhere(node int, quality float64) *schedule.Visit {
	return &schedule.Visit{
		Place: schedule.Here, Exit: schedule.Here, Closes: schedule.Never, Steps: []int{node}, Quality: quality,
	}
}

// loadBit stands for the load of a step, among those of its mission.
func loadBit(node int) uint64 { return 1 << (node % 64) }

// visit returns the visit that does one step.
func (t *translator) visit(s missions.Step, behind bool) *schedule.Visit {
	v := anywhere(s.Node, s.Task().Quality)
	v.Load = task.Taken(s.Task()) - task.Freed(t.m.Tree.Nodes, s.Node)
	v.Unloads, v.MaxAboard = s.Task().Unloads && !t.m.Tree.InRecovery(s.Node), s.Task().MaxAboard.Seconds()
	if v.MaxAboard > 0 {
		v.Takes = loadBit(s.Node)
	}
	for _, loading := range task.Sources(t.m.Tree.Nodes, s.Node) {
		v.Frees |= loadBit(loading)
	}
	if t.intention.Uninterruptible() && t.intention.Is(s) { // the timetable starts when this step ends
		v.Tied = true
		return v
	}

	opens, closes := s.Window()
	v.Service, v.Variance = executive.Estimate(t.beliefs.Travel, s)
	v.Opens, v.Cost = max(clock.Seconds(opens), t.enabledAt(s)), task.Mean(s.Task().Costs)
	if s.Drives(t.beliefs.Site) {
		v.Driven = v.Service
	}
	if t.m.Served[s.Node] == 0 {
		v.Closes = clock.Seconds(closes)
	}

	if behind && !s.IsGoto() {
		v.Tied = true
		return v
	}
	v.Tied = !s.IsGoto() && t.last.Mission == t.m && t.m.Tree.Precedes(t.last.Node, s.Node) ||
		s.Task().Kind == msgs.TaskAsk && s.Begun() // a restart has cut it off, and someone may be at the robot
	if place, matters := s.Place(); matters {
		v.Place = t.beliefs.Travel.Number(place)
		v.Exit = v.Place
		if !v.Tied && t.m.Served[s.Node] == 0 {
			v.Shut = t.beliefs.Hours.Shut(place.Name)
		}
	}
	return v
}

// enabledAt returns when a step may start, given the commitments of other robots and any wait that the robot
// may not leave for it.
func (t *translator) enabledAt(s missions.Step) (at float64) {
	at = t.notBefore
	if t.m.Help != nil {
		at = max(at, clock.Seconds(t.m.Help.ClearedBy))
	}
	for _, part := range t.m.Parts {
		if part.Stage == missions.Agreed && t.m.Tree.Waits(s.Node, part.Node) {
			at = max(at, part.Promised)
		}
	}
	if table := t.beliefs.Travel; at > 0 && (s.IsGoto() || at == t.notBefore) { // a visit starts on arrival
		if place, matters := s.Place(); matters {
			at += table.Leg(travel.Robot, table.Number(place), at).Time
		}
	}
	return at
}

// partPlan returns the visit that stands for another robot's part, or nil once that robot
// has committed to it.
func partPlan(part *missions.Part) *schedule.Plan {
	if part.Stage == missions.Agreed {
		return nil
	}
	v := anywhere(part.Node, part.Task().Quality)
	v.Opens = clock.Seconds(part.Mission.Release())
	if part.Stage == missions.Unasked {
		v.Opens = max(v.Opens, clock.Seconds(part.Since))
	}
	return &schedule.Plan{Visit: v}
}

// outline adds to a visit, which may be nil, the steps of a node in the order of the task, by the first of
// any alternatives. It returns nil if windows forbid that.
func (t *translator) outline(v *schedule.Visit, node int, behind bool) *schedule.Visit {
	if t.m.Tree.IsStep(node) {
		next := t.visit(t.m.Step(node), behind || v != nil)
		if v == nil {
			return next
		}
		return t.join(v, next)
	}

	open := t.open(node)
	if t.m.Tree.Nodes[node].Kind == msgs.TaskAny {
		open = open[:1]
	}
	for _, child := range open {
		v = t.outline(v, child, behind)
		if v == nil {
			return nil
		}
	}
	return v
}

// join returns one visit that does two, or nil if their windows, hours or loads forbid that. It may overwrite
// what follows the first visit's steps in their array.
func (t *translator) join(a, b *schedule.Visit) *schedule.Visit {
	var leg schedule.Leg
	if a.Exit != schedule.Here && b.Place != schedule.Here && a.Exit != b.Place {
		leg = t.beliefs.Travel.Leg(a.Exit, b.Place, max(a.Opens, t.freeAt))
	}
	lead := a.Service + leg.Time
	ride := leg.Time + max(0, b.Opens-a.Closes-lead) // the least time between the two
	if a.Opens+lead > b.Closes || len(b.Shut) > 0 || leg.Wait > 0 && t.waitsForHours(a, b) ||
		a.MaxAboard > 0 && a.MaxAboard <= ride {
		return nil
	}

	v, idle := *a, max(0, b.Opens-lead-a.Closes)
	v.Opens, v.Closes = max(a.Opens, b.Opens-lead-idle), min(a.Closes, b.Closes-lead)
	v.Service, v.Driven = lead+idle+b.Service, a.Driven+leg.Time+b.Driven
	v.Variance = a.Variance + b.Variance + t.beliefs.Travel.Variance()*leg.Time
	v.Cost, v.Quality = a.Cost+b.Cost, min(a.Quality, b.Quality)
	v.Steps = append(v.Steps, b.Steps...)
	if b.Exit != schedule.Here {
		v.Exit = b.Exit
	}

	v.Load, v.Peak = a.Load+b.Load, max(a.Peak, a.Load, a.Load+b.Peak, a.Load+b.Load)
	v.Unloads, v.Frees, v.Takes, v.MaxAboard = a.Unloads || b.Unloads, a.Frees|b.Frees, b.Takes, b.MaxAboard
	if a.MaxAboard > 0 && !b.Delivers(a) { // the ride goes on
		v.Takes |= a.Takes
		v.MaxAboard = max(min(a.MaxAboard-ride-b.Service, cmp.Or(b.MaxAboard, schedule.Never)),
			msgs.Cycle.Seconds())
	}
	return &v
}

// waitsForHours reports whether a door's opening hours hold up the way from one visit to another.
func (t *translator) waitsForHours(a, b *schedule.Visit) bool {
	wait, _ := t.beliefs.Travel.DoorWait(a.Exit, b.Place, max(a.Opens, t.freeAt))
	return wait > 0
}

// merge makes single visits of a plan and of what is tied to its end, such as a goto and the call after it.
// It returns nil if they are not that simple.
func (t *translator) merge(first, second *schedule.Plan) *schedule.Plan {
	heads, tails := variants(first), variants(second)
	loose := slices.ContainsFunc(tails, func(v *schedule.Visit) bool { return !v.Tied })
	if loose || len(heads)*len(tails) > maxVariants {
		return nil
	}

	var merged []*schedule.Plan
	for _, head := range heads {
		for _, tail := range tails {
			if len(tails) > 1 {
				head.Steps = slices.Clip(head.Steps)
			}
			if v := t.join(head, tail); v != nil {
				merged = append(merged, &schedule.Plan{Visit: v})
			}
		}
	}
	return combine(schedule.Any, merged)
}

// variants returns the visits of a plan that is done by any one of them. For any other plan it returns none.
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
