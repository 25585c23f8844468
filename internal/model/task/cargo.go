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

// Room returns the room that a task's loads take once some steps are done, in order. The task need not have
// been checked.
func Room(nodes []msgs.TaskNode, done []int32) (room float64) {
	loads := 0
	for _, step := range done {
		if step < 0 || int(step) >= len(nodes) {
			continue
		}
		node := &nodes[step]
		if node.Unloads {
			loads, room = max(0, loads-1), room-Freed(nodes, node)
			room = max(room, min(float64(loads), 1)*smallestLoad(nodes))
		}
		if loads == 0 {
			room = 0
		}
		if node.Loads {
			loads, room = loads+1, room+Taken(node)
		}
	}
	return room
}

// Taken returns the room that a step takes up.
func Taken(step *msgs.TaskNode) float64 {
	if !step.Loads {
		return 0
	}
	return cmp.Or(step.LoadSize, 1)
}

// Freed returns the room that a step of a task is sure to free.
func Freed(nodes []msgs.TaskNode, step *msgs.TaskNode) float64 {
	if !step.Unloads {
		return 0
	}
	return cmp.Or(step.UnloadSize, smallestLoad(nodes))
}

func smallestLoad(nodes []msgs.TaskNode) (size float64) {
	for i := range nodes {
		if taken := Taken(&nodes[i]); taken > 0 {
			size = min(cmp.Or(size, taken), taken)
		}
	}
	return size
}
