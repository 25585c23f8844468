package transition

import (
	"slices"

	"github.com/milou-robot/milou/internal/model/apl"
	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/msgs"
)

// maxFreeAtoms is how many beliefs of a job's conditions are tried in every combination. With more, the
// conditions are taken to be able to hold or fail in any way.
const maxFreeAtoms = 10

// conditionsOn says what the conditions of methods can do to a step that comes next: whether they may let it
// be begun, and whether they may leave its job with no method.
func (s *System) conditionsOn(j Journey) (mayApply, mayStall bool) {
	tree, progress := s.Errands[j.Mission].Tree, s.now.Missions[j.Mission].Progress
	mayApply = true
	for node := j.Node; node != 0 && tree.HasConditions(); node = int(tree.Nodes[node].Parent) {
		if tree.Nodes[node].When == "" || progress[node] != task.Pending {
			continue
		}
		applies, stalls := s.tryBeliefs(tree, node, tree.Open(progress, int(tree.Nodes[node].Parent)))
		mayApply, mayStall = mayApply && applies, mayStall || stalls
	}
	return mayApply, mayStall
}

// tryBeliefs reports whether the robot could have beliefs by which a method applies, and beliefs by which
// none of some rivals does. The rivals include the method.
func (s *System) tryBeliefs(tree *task.Tree, method int, rivals []int) (applies, stalls bool) {
	var free []string
	for _, rival := range rivals {
		tree.Applies(rival, func(a apl.Atom) bool {
			if _, sure := s.surely(a); !sure && !slices.Contains(free, a.Text) {
				free = append(free, a.Text)
			}
			return false
		})
	}
	if len(free) > maxFreeAtoms {
		return true, true
	}

	for held := range 1 << len(free) {
		holds := func(m int) bool {
			return tree.Applies(m, func(a apl.Atom) bool {
				if truth, sure := s.surely(a); sure {
					return truth
				}
				return held>>slices.Index(free, a.Text)&1 == 1
			})
		}
		applies, stalls = applies || holds(method), stalls || !slices.ContainsFunc(rivals, holds)
	}
	return applies, stalls
}

// surely returns the truth of a belief that the assumptions leave the world no way to change.
func (l *Layout) surely(a apl.Atom) (truth, sure bool) {
	switch a.Name {
	case apl.Shut:
		door := slices.Index(l.Site.DoorNames(), a.Argument)
		assumed := slices.Concat(l.Assume.Closed, l.Assume.MayClose, l.Assume.MayCloseBriefly)
		return false, !slices.Contains(assumed, door) && len(l.Site.Doors[door].Hours) == 0
	case task.Open:
		place, _ := l.Site.Place(a.Argument)
		return true, len(place.Hours) == 0
	case apl.Battery:
		return false, l.Assume.SteadyBattery
	default:
		return false, false
	}
}

// MayRefuse reports whether a step is a prompt that can fail at a place, which may be None.
func (l *Layout) MayRefuse(step *msgs.TaskNode, place int) bool {
	return step.Kind == msgs.TaskAsk && place != None &&
		slices.Contains(l.Assume.MayRefuse, l.Places[place].Name) &&
		(step.DefaultAnswer == "" || len(step.Declines) > 0)
}

// Overloads reports whether a step would take on more than a capacity, given the loads that must be aboard
// then.
func (e *Errand) Overloads(w *Work, step int, capacity float64) bool {
	if capacity == 0 || e.Tree == nil || !e.Tree.Nodes[step].Loads {
		return false
	}
	var before []int32
	for other := range step {
		if e.Tree.IsStep(other) && w.Progress[other] == task.Done && e.Tree.Precedes(other, step) {
			before = append(before, int32(other))
		}
	}
	return task.Room(e.Tree.Nodes, append(before, int32(step))) > capacity*(1+1e-9)
}

// tooSmall reports whether a robot loses the auction for a mission because another has the room that it
// lacks.
func (s *System) tooSmall(robot int, e *Errand) bool {
	lacksRoom := func(robot int) bool {
		capacity := s.Floors[robot].Capacity
		return capacity > 0 && e.Tree != nil && slices.ContainsFunc(e.Tree.Nodes, func(node msgs.TaskNode) bool {
			return task.Taken(&node) > capacity
		})
	}
	for other := range s.Floors {
		if lacksRoom(robot) && !lacksRoom(other) && !slices.Contains(e.Helper, other) {
			return true
		}
	}
	return false
}
