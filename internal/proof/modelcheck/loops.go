package modelcheck

import "math"

// components visits the strongly connected components that can be reached from some roots, each after all
// the components that it leads to. It is Pearce's form of Tarjan's algorithm, with an explicit stack.
func (g *Graph) components(roots []int, follow func(edge) bool, visit func(members []uint32)) {
	const done = math.MaxUint32

	type frame struct{ state, next, rank uint32 }
	var frames []frame
	var open []uint32
	low := make([]uint32, g.States())
	count := uint32(0)
	enter := func(state int) {
		count++
		low[state] = count
		open = append(open, uint32(state))
		frames = append(frames, frame{uint32(state), 0, count})
	}

	for _, root := range roots {
		if low[root] == 0 {
			enter(root)
		}
		for len(frames) > 0 {
			f := &frames[len(frames)-1]
			if out := g.out(int(f.state)); int(f.next) < len(out) {
				switch e := out[f.next]; {
				case !follow(e):
					f.next++
				case low[e.to()] == 0:
					enter(e.to())
				default:
					low[f.state] = min(low[f.state], low[e.to()])
					f.next++
				}
				continue
			}

			frames = frames[:len(frames)-1]
			if low[f.state] == f.rank {
				first := len(open) - 1
				for ; open[first] != f.state; first-- {
					low[open[first]] = done
				}
				low[f.state] = done
				visit(open[first:])
				open = open[:first]
			}
		}
	}
}

// classes is a bit set of fairness classes. It never holds Optional.
type classes uint16

func (e edge) classes() classes {
	return 1 << (e.label() >> classShift) &^ (1 << (Optional >> classShift))
}

// fairLoops finds the sets of states within which a fair run can stay for ever, by refining strongly
// connected components. It returns the number of each state's set, counted from 1, or 0. It looks only at
// the states of inside, which it clears.
func (g *Graph) fairLoops(inside Set) []uint32 {
	loops := make([]uint32, g.States())
	count := uint32(0)
	for {
		var roots []int
		for state, is := range inside {
			if is {
				roots = append(roots, state)
			}
		}
		if roots == nil {
			return loops
		}

		var again []uint32
		g.components(roots, func(e edge) bool { return e.classes() != 0 && inside[e.to()] },
			func(members []uint32) {
				count++
				again = append(again, g.markIfFair(members, count, loops)...)
			})
		clear(inside)
		for _, state := range again {
			inside[state] = true
		}
	}
}

// markIfFair gives a component its number if it is fair. If it is not, markIfFair returns the members
// among which a smaller fair component may be.
func (g *Graph) markIfFair(members []uint32, number uint32, loops []uint32) (candidates []uint32) {
	for _, state := range members {
		loops[state] = number
	}
	taken := g.taken(members, loops)

	for _, state := range members {
		var open classes
		for _, e := range g.out(int(state)) {
			open |= e.classes()
		}
		if taken != 0 && open&^taken == 0 {
			candidates = append(candidates, state)
		}
	}
	if len(candidates) == len(members) {
		return nil
	}
	for _, state := range members {
		loops[state] = 0
	}
	return candidates
}

// taken returns the classes of the moves that stay within a loop.
func (g *Graph) taken(members, loops []uint32) (taken classes) {
	for _, state := range members {
		for _, e := range g.out(int(state)) {
			if loops[e.to()] == loops[state] {
				taken |= e.classes()
			}
		}
	}
	return taken
}

// fairCycle returns a fair cycle from a state to itself. The cycle takes a move of each class that is
// enabled along it.
func (g *Graph) fairCycle(from int, loops []uint32) (hops []Hop) {
	within := func(e edge) bool { return loops[e.to()] == loops[from] && e.classes() != 0 }

	var open, taken classes
	for at := from; len(hops) == 0 || at != from || open != taken; {
		wanted := func(e edge) bool { return within(e) && e.to() == from }
		if open != taken {
			wanted = func(e edge) bool { return within(e) && e.classes()&open&^taken != 0 }
		}

		more := g.search(at, within, wanted)
		for _, h := range more {
			taken |= g.edgeOf(h).classes()
			for _, e := range g.out(h.From) {
				open |= e.classes()
			}
		}
		hops = append(hops, more...)
		at = g.end(at, more)
	}
	return hops
}

// Unbounded is the count of what a run can do any number of times.
const Unbounded = math.MaxInt32

// Most returns the most moves with the label counted that any run makes before it reaches the set until,
// which may be nil.
func (g *Graph) Most(counted Label, until Set) int { return int(g.longest(counted, until)[0]) }

// longest returns the result of Most for the runs from each state: the longest paths in the graph of
// strongly connected components.
func (g *Graph) longest(counted Label, until Set) []int32 {
	const inComponent = -1

	most := make([]int32, g.States())
	open := func(e edge) bool { return until == nil || !until[e.to()] }
	if !open(0) {
		return most
	}

	measure := func(members []uint32) {
		for _, state := range members {
			most[state] = inComponent
		}

		best := 0
		for _, state := range members {
			for _, e := range g.out(int(state)) {
				switch counts, beyond := e.label()&counted != 0, int(most[e.to()]); {
				case counts && beyond == inComponent:
					best = Unbounded
				case counts:
					best = max(best, min(beyond, Unbounded-1)+1)
				default:
					best = max(best, beyond)
				}
			}
		}
		for _, state := range members {
			most[state] = int32(best)
		}
	}

	if g.hasBackEdge {
		g.components([]int{0}, open, measure)
		return most
	}
	for state := g.States() - 1; state >= 0; state-- {
		if until == nil || !until[state] {
			measure([]uint32{uint32(state)})
		}
	}
	return most
}
