package deliberator

import (
	"time"

	"github.com/milou-robot/milou/internal/planning/schedule"
	"github.com/milou-robot/milou/msgs"
)

// The knowledge sources are of three sorts. Planners give an objective its
// sub-plans, actors achieve a step, and reviewers keep the timetable. Where an
// objective has several, the scheduler chooses by their resources.

// planner is a knowledge source that returns the sub-plans of an objective.
type planner func(*objective) [][]*objective

func plannerFor(o *objective) planner {
	switch o.task().Kind {
	case msgs.TaskSequence:
		return planInOrder
	case msgs.TaskAny, msgs.TaskMax:
		return planAlternatives
	default:
		return planInAnyOrder
	}
}

// planning returns what the planners need for so many steps: a cycle for each
// expansion of the timetable's start.
func planning(steps int) resources {
	return resources{time: msgs.Cycle.Seconds() * float64(1+steps/expandedSteps)}
}

func planInOrder(o *objective) [][]*objective {
	members := o.beget()
	for i := 1; i < len(members); i++ {
		members[i].needs(members[i-1])
	}
	return [][]*objective{members}
}

func planInAnyOrder(o *objective) [][]*objective { return [][]*objective{o.beget()} }

func planAlternatives(o *objective) (subPlans [][]*objective) {
	for _, member := range o.beget() {
		subPlans = append(subPlans, []*objective{member})
	}
	return subPlans
}

// resources is what a knowledge source needs, once the robot is in place.
type resources struct {
	time, doubt float64 // s, and their variance
}

// actor is a knowledge source that achieves a step.
type actor interface {
	specify(d *Node, s step) resources

	// perform starts on the step, with the robot in place and the window open.
	perform(d *Node, i *intention, now time.Duration)
}

func actorFor(s step) actor {
	switch {
	case s.task().Kind == msgs.TaskDo:
		return caller{}
	case s.holds():
		return holder{}
	default:
		return stayer{}
	}
}

// stayer stands for a goto's service time, or for what is left of a wait.
type stayer struct{}

func (stayer) left(s step) time.Duration {
	return max(0, s.task().Service+s.task().Wait-s.mission.Served[s.node])
}

func (a stayer) specify(_ *Node, s step) resources { return resources{time: a.left(s).Seconds()} }

func (a stayer) perform(d *Node, i *intention, now time.Duration) {
	if i.enter(staying, now, now+a.left(i.step)); i.until <= now {
		d.achieve(i.step)
	}
}

// reviewer is a knowledge source that keeps the timetable.
type reviewer struct {
	time   float64 // s, with the navigator's answer
	effort int     // the most steps of search
	rivals int     // other first steps to compare with
}

// The reviewers, best first. With no time for either, the robot follows the
// timetable as it stands.
var (
	thorough = reviewer{time: 0.6, effort: 2 * thought, rivals: 3}
	brief    = reviewer{time: 0.3, effort: thought / 4, rivals: 1}

	// mender only keeps it feasible. It is for when meta-level control spends nothing on more.
	mender = reviewer{time: 0.2}
)

// expandedSteps of the timetable are planned in full. Beyond them, an objective
// is scheduled in outline until it draws near.
const expandedSteps = 32

// expand runs the planners that the first of some steps wait for, and returns
// how many more steps could be had.
func (m *mission) expand(steps []int, quota int) int {
	for _, node := range steps[:min(len(steps), quota)] {
		m.reach(node)
	}
	return max(0, quota-len(steps))
}

// expandNear plans the start of the timetable.
func (d *Node) expandNear() {
	quota, stops := expandedSteps, d.tour.Stops()
	for i := 0; i < len(stops) && quota > 0; i++ {
		m := missionOf(stops[i].Job())
		quota = m.expand(stops[i].Steps, quota)
		d.stale = d.stale || m.stale
	}
}

// outlined reports whether a visit holds steps that have not been planned.
func outlined(v *schedule.Visit) bool {
	m := missionOf(v.Job())
	return m.objectives[v.Steps[len(v.Steps)-1]] == nil
}
