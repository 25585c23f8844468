package deliberator

import (
	"fmt"
	"slices"

	"github.com/milou-robot/milou/internal/task"
	"github.com/milou-robot/milou/msgs"
)

// stillLaden ends the reason of a mission that has left a load on the robot.
const stillLaden = "the robot still carries its load"

// loaded reports whether the robot carries something for a mission, or is taking it on.
func (d *Node) loaded(m *mission) bool {
	return m.loads > 0 || d.intention.engrosses(m) && d.intention.task().Loads
}

// carriesFrom reports whether the robot has a load, and took one on within a node.
func (m *mission) carriesFrom(node int) bool {
	return m.loads > 0 && slices.ContainsFunc(m.Progress.Done, func(done int32) bool {
		return m.tree.Nodes[done].Loads && m.tree.Within(int(done), node)
	})
}

func (m *mission) unloadsIn(node int) bool {
	for i := node; i < len(m.tree.Nodes); i++ {
		if m.tree.Nodes[i].Unloads && m.tree.Within(i, node) {
			return true
		}
	}
	return false
}

// stranded reports whether a load is left because a step that was to unload it, or
// the branch that took it on, was not seen through. Any other load is delivered by
// the end of its mission.
func (m *mission) stranded() bool {
	for node := 1; m.loads > 0 && node < len(m.state); node++ {
		t := &m.tree.Nodes[node]
		abandoned := m.tree.Nodes[t.Parent].Kind == msgs.TaskAny && m.carriesFrom(node)
		if m.state[node] != task.Done && (abandoned || t.Unloads && m.tree.Precedes(m.lastLoading(), node)) {
			return true
		}
	}
	return false
}

func (m *mission) lastLoading() int {
	for _, done := range slices.Backward(m.Progress.Done) {
		if m.tree.Nodes[done].Loads {
			return int(done)
		}
	}
	return 0
}

// deliverers returns those of some alternatives that see to the load: the one
// that took it on, and any that unload. If there are none, it returns them all.
func (m *mission) deliverers(alternatives []int) []int {
	idle := func(node int) bool { return !m.carriesFrom(node) && !m.unloadsIn(node) }
	if m.loads == 0 || !slices.ContainsFunc(alternatives, func(node int) bool { return !idle(node) }) {
		return alternatives
	}
	return slices.DeleteFunc(alternatives, idle)
}

// whyStranded says how a mission came to its end with a load aboard.
func (m *mission) whyStranded() string {
	if len(m.Progress.Failed) == 0 {
		return "it was finished by a way that does not unload"
	}
	o := m.objectives[m.Progress.Failed[0]]
	return fmt.Sprintf("gave up %s because %s", o.step, o.unreachable)
}
