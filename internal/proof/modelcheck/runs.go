package modelcheck

import "slices"

// Hop is one move of a run: the state that it is from, and which of that state's successors it is.
type Hop struct{ From, Successor int }

// Run is a path from the initial state, or a lasso: after its Lead it repeats its Loop for ever, if it
// has one.
type Run struct {
	Lead, Loop []Hop
}

func (g *Graph) edgeOf(h Hop) edge { return g.out(h.From)[h.Successor] }

// end returns where some hops from a state lead.
func (g *Graph) end(from int, hops []Hop) int {
	if len(hops) == 0 {
		return from
	}
	return g.edgeOf(hops[len(hops)-1]).to()
}

// search is a breadth-first search. It returns the fewest hops from a state that end with a wanted edge,
// or nil. It goes on only by the edges that follow accepts.
func (g *Graph) search(from int, follow, wanted func(edge) bool) []Hop {
	g.via = append(g.via, make([]uint32, g.States()-len(g.via))...)
	queue := []uint32{uint32(from)}
	defer func() {
		for _, state := range queue {
			g.via[state] = 0
		}
	}()

	for i := 0; i < len(queue); i++ {
		state := int(queue[i])
		for successor, e := range g.out(state) {
			if wanted(e) {
				return append(g.retrace(from, state), Hop{state, successor})
			}
			if g.via[e.to()] == 0 && e.to() != from && follow(e) {
				g.via[e.to()] = g.first[state] + uint32(successor) + 1
				queue = append(queue, uint32(e.to()))
			}
		}
	}
	return nil
}

func (g *Graph) retrace(from, state int) (hops []Hop) {
	for state != from {
		index := g.via[state] - 1
		state = g.source(index)
		hops = append(hops, Hop{state, int(index - g.first[state])})
	}
	slices.Reverse(hops)
	return hops
}

// Reach returns a shortest run to a wanted state, or nil. The run passes through no state of the set
// without, which may be nil.
func (g *Graph) Reach(wanted func(state int) bool, without Set) *Run {
	open := func(state int) bool { return without == nil || !without[state] }
	if !open(0) {
		return nil
	}
	if wanted(0) {
		return &Run{}
	}

	follow := func(e edge) bool { return open(e.to()) }
	if hops := g.search(0, follow, func(e edge) bool { return follow(e) && wanted(e.to()) }); hops != nil {
		return &Run{Lead: hops}
	}
	return nil
}

// Avoid returns a fair run that never reaches a set, or nil: a counterexample to "eventually". The run is
// the shortest that ends, or else has the shortest lead to a loop.
func (g *Graph) Avoid(set Set) *Run {
	for state, in := range set {
		if !in && g.Ends(state) {
			if run := g.Reach(g.Ends, set); run != nil {
				return run
			}
			break
		}
	}
	if set[0] || !g.hasBackEdge {
		return nil
	}

	inside := make(Set, g.States())
	g.components([]int{0}, func(e edge) bool { return !set[e.to()] }, func(members []uint32) {
		for _, state := range members {
			inside[state] = len(members) > 1 || g.hasSelfLoop(int(state))
		}
	})
	loops := g.fairLoops(inside)

	run := g.Reach(func(state int) bool { return loops[state] != 0 }, set)
	if run != nil {
		run.Loop = g.fairCycle(g.end(0, run.Lead), loops)
	}
	return run
}

func (g *Graph) hasSelfLoop(state int) bool {
	return slices.ContainsFunc(g.out(state), func(e edge) bool { return e.to() == state })
}

// Exceed returns a run that takes more than the given number of steps before it reaches a set, or nil.
func (g *Graph) Exceed(steps int, set Set) *Run {
	most := g.longest(Step, set)
	if set[0] || int(most[0]) <= steps {
		return nil
	}

	run := &Run{}
	at := 0
	for left := steps + 1; left > 0; left-- {
		enough := func(e edge, needed int) bool {
			return needed == 0 || !set[e.to()] && int(most[e.to()]) >= needed
		}
		hops := g.search(at,
			func(e edge) bool { return e.label()&Step == 0 && enough(e, left) },
			func(e edge) bool { return e.label()&Step != 0 && enough(e, left-1) })
		run.Lead = append(run.Lead, hops...)
		at = g.end(at, hops)
	}
	return run
}

// Fewest returns the fewest steps in which any run reaches a set. It is a 0-1 breadth-first search, since
// only some moves are steps.
func (g *Graph) Fewest(set Set) (steps int, some bool) {
	seen := make(Set, g.States())
	for now, later := []int{0}, []int(nil); len(now) > 0; now, later, steps = later, nil, steps+1 {
		for i := 0; i < len(now); i++ {
			state := now[i]
			if set[state] {
				return steps, true
			}
			if seen[state] {
				continue
			}

			seen[state] = true
			for _, e := range g.out(state) {
				if e.label()&Step != 0 {
					later = append(later, e.to())
				} else {
					now = append(now, e.to())
				}
			}
		}
	}
	return 0, false
}
