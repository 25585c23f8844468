package deliberator

import (
	"math"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/internal/planning/schedule"
	"github.com/milou-robot/milou/msgs"
)

// step is a goto, a wait or a do of a mission, another robot's part in it, or the end of a sum or a max.
type step struct {
	mission *mission
	node    int
}

func missionOf(job *schedule.Job) *mission { return job.Owner.(*mission) }

// opening returns the first step of a visit.
func opening(v *schedule.Visit) step { return step{missionOf(v.Job()), v.Steps[0]} }

func (s step) String() string {
	if s.holds() {
		return "stay with " + s.mission.help.Lead
	}
	return s.mission.tree.Describe(s.node)
}

func (s step) task() *msgs.TaskNode { return &s.mission.tree.Nodes[s.node] }

func (s step) isGoto() bool { return s.task().Kind == msgs.TaskGoto }

// name is the step as a word in a list: the place, or what is done.
func (s step) name() string {
	if s.isGoto() {
		return s.task().Place.String()
	}
	return s.String()
}

// window returns when the step may start.
func (s step) window() (opens, closes time.Duration) {
	release, closes := s.mission.release(), never
	if s.closes() {
		return release, never
	}
	if s.task().Closes > 0 {
		closes = release + s.task().Closes
	}
	return release + s.task().Opens, closes
}

// place returns where the step is done, if that matters. A wait or a do belongs
// where the last goto before it ended.
func (s step) place() (msgs.Place, bool) {
	if s.isGoto() {
		return s.task().Place, true
	}

	tree := s.mission.tree
	if s.closes() || s.task().Kind == task.Part {
		return msgs.Place{}, false
	}
	for _, done := range slices.Backward(s.mission.Progress.Done) {
		if tree.Nodes[done].Kind == msgs.TaskGoto && tree.Precedes(int(done), s.node) {
			return tree.Nodes[done].Place, true
		}
	}
	return msgs.Place{}, false
}

func (s step) record() *record {
	m := s.mission
	if m.records == nil {
		m.records = map[int]*record{}
	}
	if m.records[s.node] == nil {
		m.records[s.node] = &record{nearest: math.Inf(1)}
	}
	return m.records[s.node]
}

func describe(steps []step) []string {
	texts := make([]string, len(steps))
	for i, s := range steps {
		texts[i] = s.String()
	}
	return texts
}

func stepsOf(m *mission, nodes []int) []step {
	steps := make([]step, len(nodes))
	for i, node := range nodes {
		steps[i] = step{m, node}
	}
	return steps
}
