package task

import (
	"cmp"
	"slices"

	"github.com/milou-robot/milou/msgs"
)

// Cargo is what the robot carries for a task.
type Cargo struct {
	Loads int // the number of loads aboard
	Last  int // the step that last took a load on
}

// Carry returns the cargo after a step is done.
func (t *Tree) Carry(c Cargo, step int) Cargo {
	if t.Nodes[step].Unloads {
		c.Loads = max(0, c.Loads-1)
	}
	if t.Nodes[step].Loads {
		c = Cargo{c.Loads + 1, step}
	}
	return c
}

// anyWithin reports whether a node, or any node beneath it, passes a test.
func (t *Tree) anyWithin(node int, test func(int) bool) bool {
	return test(node) || slices.ContainsFunc(t.children[node], func(child int) bool {
		return t.anyWithin(child, test)
	})
}

// Carries reports whether the robot has a load aboard, and has done a step within a node that loads.
func (t *Tree) Carries(p Progress, c Cargo, node int) bool {
	return c.Loads > 0 && t.anyWithin(node, func(i int) bool { return t.Nodes[i].Loads && p[i] == Done })
}

// Stranded reports whether a load is still aboard because the step that was to unload it, or the
// alternative that loaded it, was not finished. Any other load counts as delivered when its mission ends.
func (t *Tree) Stranded(p Progress, c Cargo) bool {
	for node := 1; c.Loads > 0 && node < len(p); node++ {
		n := &t.Nodes[node]
		abandoned := t.Nodes[n.Parent].Kind == msgs.TaskAny && t.Carries(p, c, node)
		if p[node] != Done && (abandoned || n.Unloads && t.Precedes(c.Last, node)) {
			return true
		}
	}
	return false
}

// Deliverers filters alternatives to the ones that can deliver the load aboard: the alternative that
// loaded it, and any that unload. If none can, it returns them all. It may change the slice.
func (t *Tree) Deliverers(p Progress, c Cargo, alternatives []int) []int {
	idle := func(node int) bool {
		return !t.Carries(p, c, node) && !t.anyWithin(node, func(i int) bool { return t.Nodes[i].Unloads })
	}
	if c.Loads == 0 || !slices.ContainsFunc(alternatives, func(node int) bool { return !idle(node) }) {
		return alternatives
	}
	return slices.DeleteFunc(alternatives, idle)
}

// NextWith is like Next, but leaves out the alternatives that would leave a load aboard.
func (t *Tree) NextWith(p Progress, c Cargo) []int {
	if c.Loads == 0 {
		return t.Next(p)
	}
	return slices.DeleteFunc(t.Next(p), func(node int) bool {
		for ; node != 0; node = int(t.Nodes[node].Parent) {
			parent := int(t.Nodes[node].Parent)
			if t.Nodes[parent].Kind == msgs.TaskAny &&
				!slices.Contains(t.Deliverers(p, c, t.Open(p, parent)), node) {
				return true
			}
		}
		return false
	})
}

// Aboard returns the steps whose loads are aboard once some steps are done, in order. The task need not have
// been checked.
func Aboard(nodes []msgs.TaskNode, done []int32) (loadings []int) {
	for _, step := range done {
		if step < 0 || int(step) >= len(nodes) {
			continue
		}
		if off := likeliest(nodes, int(step), loadings); nodes[step].Unloads && len(off) > 0 {
			loadings = slices.DeleteFunc(loadings, func(loading int) bool { return loading == off[0] })
		}
		if nodes[step].Loads {
			loadings = append(loadings, int(step))
		}
	}
	return loadings
}

// Room returns the room that the loads of Aboard take.
func Room(nodes []msgs.TaskNode, done []int32) (room float64) {
	for _, loading := range Aboard(nodes, done) {
		room += Taken(&nodes[loading])
	}
	return room
}

// Sources returns the steps whose load a step may take off, the smallest load first.
func Sources(nodes []msgs.TaskNode, step int) []int {
	var loadings []int
	for i := 0; i < len(nodes) && nodes[step].Unloads; i++ {
		if nodes[i].Loads && i != step && (i < step || nodes[shared(nodes, i, step)].Kind != msgs.TaskSequence) {
			loadings = append(loadings, i)
		}
	}
	return likeliest(nodes, step, loadings)
}

// likeliest returns those of some loading steps that an unloading step most likely goes with, the smallest
// load first. They are those with its item, then with its size, and then the nearest in the task.
func likeliest(nodes []msgs.TaskNode, step int, loadings []int) []int {
	for _, match := range []func(*msgs.TaskNode) bool{
		func(n *msgs.TaskNode) bool { return n.Item != "" && n.Item == nodes[step].Item },
		func(n *msgs.TaskNode) bool { return Taken(n) == nodes[step].UnloadSize },
	} {
		some := slices.DeleteFunc(slices.Clone(loadings), func(i int) bool { return !match(&nodes[i]) })
		if len(some) > 0 {
			loadings = some
		}
	}

	nearest := 0
	for _, i := range loadings {
		nearest = max(nearest, shared(nodes, i, step))
	}
	further := func(i int) bool { return shared(nodes, i, step) < nearest }
	best := slices.DeleteFunc(slices.Clone(loadings), further)
	slices.SortStableFunc(best, func(a, b int) int { return cmp.Compare(Taken(&nodes[a]), Taken(&nodes[b])) })
	return best
}

// shared returns the lowest node that has two nodes within it.
func shared(nodes []msgs.TaskNode, a, b int) int {
	for a != b {
		a, b = min(a, b), max(a, b)
		b = max(0, min(int(nodes[b].Parent), b-1)) // a task that has not been checked may have any parents
	}
	return a
}

// Taken returns the room that a step takes up.
func Taken(step *msgs.TaskNode) float64 {
	if !step.Loads {
		return 0
	}
	return cmp.Or(step.LoadSize, 1)
}

// Freed returns the room that a step of a task is sure to free.
func Freed(nodes []msgs.TaskNode, step int) float64 {
	if sources := Sources(nodes, step); len(sources) > 0 {
		return Taken(&nodes[sources[0]])
	}
	return 0
}
