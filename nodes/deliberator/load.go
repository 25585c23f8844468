package deliberator

import (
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

// stranded reports whether a load is left from a branch that was not seen through.
// Any other load is delivered by the end of its mission.
func (m *mission) stranded() bool {
	for node := 1; m.loads > 0 && node < len(m.state); node++ {
		if m.state[node] != task.Done && m.tree.Nodes[m.tree.Nodes[node].Parent].Kind == msgs.TaskAny &&
			m.carriesFrom(node) {
			return true
		}
	}
	return false
}
