package deliberator

import (
	"cmp"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/task"
)

// A deliberation compares at most mostOptions next steps, and looks at most
// mostSteps ahead in all. That bounds its work however many missions wait.
const (
	mostOptions = 8
	mostSteps   = 24
)

// Of the options, so many go to the most important missions and the most urgent.
const (
	mostImportant = 3
	mostUrgent    = 2
)

// options returns the steps that are worth comparing as the next: the present
// intention, those of the most important and urgent missions, and those that
// are nearest for their worth. A step that is known to be unreachable comes last.
func (d *Node) options(now time.Duration) []step {
	var options []step
	for _, m := range d.desires {
		if len(m.plan.bound) > 0 {
			return stepsOf(m, m.plan.bound[:min(len(m.plan.bound), mostOptions)])
		}
		options = append(options, stepsOf(m, m.plan.next)...)
	}

	robot := geom.NewPose(d.status.Pose.Planar())
	distance := func(s step) float64 {
		if s.isWait() {
			return 0
		}
		return robot.Distance(geom.Point{X: s.place().X, Y: s.place().Y})
	}
	shutOut := func(s step) time.Duration { return min(s.mission.records[s.node].blockedFor(now), 1) }

	var chosen []step
	if d.intention != nil {
		chosen = append(chosen, d.intention.step)
	}

	// choose adds the best steps by an order, up to a total. With fresh, each is
	// from a mission that has none yet.
	choose := func(total int, fresh bool, order func(a, b step) int) {
		slices.SortStableFunc(options, func(a, b step) int {
			return cmp.Or(cmp.Compare(shutOut(a), shutOut(b)), order(a, b), cmp.Compare(distance(a), distance(b)))
		})
		for _, s := range options {
			same := func(other step) bool { return other == s || fresh && other.mission == s.mission }
			if len(chosen) < total && !slices.ContainsFunc(chosen, same) {
				chosen = append(chosen, s)
			}
		}
	}

	urgency := func(a, b step) int { return cmp.Compare(a.mission.due, b.mission.due) }
	choose(mostImportant, true, func(a, b step) int {
		return cmp.Or(cmp.Compare(b.mission.worth, a.mission.worth), urgency(a, b))
	})
	choose(mostImportant+mostUrgent, true, urgency)
	choose(mostOptions, false, func(a, b step) int {
		return cmp.Compare(distance(a)/a.mission.worth, distance(b)/b.mission.worth)
	})
	return chosen
}

func stepsOf(m *mission, nodes []int) []step {
	steps := make([]step, len(nodes))
	for i, node := range nodes {
		steps[i] = step{m, node}
	}
	return steps
}

// horizon returns the options, and after them the later steps of their
// missions, taken from each mission in turn. With one option, of a mission that
// is under way, there is nothing to compare or to check, and so no need to look ahead.
func horizon(options []step, missions []*mission) []step {
	steps := slices.Clone(options)
	if len(options) == 1 && missions[0].plan.progress[0] != task.Pending {
		return steps
	}

	later := make([][]step, len(missions))
	for i, m := range missions {
		later[i] = slices.DeleteFunc(stepsOf(m, m.plan.tree.Remaining(m.plan.progress)),
			func(s step) bool { return slices.Contains(options, s) })
	}

	for depth := range mostSteps {
		for _, queue := range later {
			if depth < len(queue) && len(steps) < mostSteps {
				steps = append(steps, queue[depth])
			}
		}
	}
	return steps
}
