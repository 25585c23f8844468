package deliberator

import (
	"cmp"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/geom"
)

// A deliberation compares at most mostOptions next steps, and looks at most
// mostSteps ahead in all. That bounds its work however many missions wait.
const (
	mostOptions = 8
	mostSteps   = 24
)

// options returns the steps that are worth comparing as the next: the present
// intention, those of the most important and urgent missions, and those that
// are nearest for their worth. A step that is known to be unreachable comes last.
func (d *deliberator) options(now time.Duration) []step {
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
	standing := func(s step) int {
		switch {
		case d.intention != nil && s == d.intention.step:
			return 0
		case s.mission.records[s.node].blockedFor(now) == 0:
			return 1
		default:
			return 2
		}
	}

	slices.SortStableFunc(options, func(a, b step) int {
		return cmp.Or(
			cmp.Compare(standing(a), standing(b)),
			cmp.Compare(b.mission.worth, a.mission.worth),
			cmp.Compare(a.mission.due, b.mission.due),
			cmp.Compare(distance(a), distance(b)))
	})
	slices.SortStableFunc(options[min(len(options), mostOptions/2):], func(a, b step) int {
		return cmp.Or(
			cmp.Compare(standing(a), standing(b)),
			cmp.Compare(distance(a)/a.mission.worth, distance(b)/b.mission.worth))
	})
	return options[:min(len(options), mostOptions)]
}

func stepsOf(m *mission, nodes []int) []step {
	steps := make([]step, len(nodes))
	for i, node := range nodes {
		steps[i] = step{m, node}
	}
	return steps
}

// horizon returns the options, and after them the later steps of their
// missions, taken from each mission in turn. With one option there is nothing
// to compare, and so no need to look ahead.
func horizon(options []step, missions []*mission) []step {
	steps := slices.Clone(options)
	if len(options) == 1 {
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
