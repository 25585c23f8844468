package missions

import (
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/internal/planning/schedule"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/clock"
)

// Step is a node of a mission that the robot can intend: a goto, a wait, a do, an ask, another robot's part,
// or the end of a sum or a max. The zero value is no step.
type Step struct {
	Mission *Mission
	Node    int
}

// Step returns the step at a node.
func (m *Mission) Step(node int) Step { return Step{m, node} }

// Steps returns the steps at some nodes.
func (m *Mission) Steps(nodes []int) []Step {
	steps := make([]Step, len(nodes))
	for i, node := range nodes {
		steps[i] = m.Step(node)
	}
	return steps
}

// Remaining returns the nodes of the steps that may yet be taken in this round.
func (m *Mission) Remaining() []int { return m.Tree.Remaining(m.State) }

// Next returns the nodes of the steps that could be taken now.
func (m *Mission) Next() []int { return m.Tree.Next(m.State) }

// FirstOf returns the first step of one of the scheduler's visits.
func FirstOf(v *schedule.Visit) Step { return Of(v.Job()).Step(v.Steps[0]) }

// Exists reports whether s is a step, and not the zero value.
func (s Step) Exists() bool { return s.Mission != nil }

// Task returns the step's node of the task tree.
func (s Step) Task() *msgs.TaskNode { return &s.Mission.Tree.Nodes[s.Node] }

// IsGoto reports whether the step is a goto.
func (s Step) IsGoto() bool { return s.Task().Kind == msgs.TaskGoto }

// IsClosing reports whether the step ends a sum or a max with what has been done.
func (s Step) IsClosing() bool { return !s.Mission.Tree.IsStep(s.Node) }

// IsHold reports whether the step is the wait in which a helper stays for the robot that it helps.
func (s Step) IsHold() bool {
	m := s.Mission
	return m.Help != nil && m.Help.Holds && s.Node == len(m.State)-1
}

// Live reports whether the step may yet be taken.
func (s Step) Live() bool { return s.Mission.Tree.Live(s.Mission.State, s.Node) }

// Gated reports whether the step waits for a task that is not done, or for word from the robot that it helps.
func (s Step) Gated() bool {
	m := s.Mission
	return m.Help != nil && m.Help.Gated || !m.Tree.Plain && !slices.Contains(m.Next(), s.Node)
}

// Drives reports whether the step calls a skill that moves the robot.
func (s Step) Drives(on *site.Site) bool {
	skill, _ := on.Skill(s.Task().Skill)
	return skill.Drives
}

func (s Step) String() string {
	if s.IsHold() {
		return "stay with " + s.Mission.Help.Lead
	}
	return s.Mission.Tree.Describe(s.Node)
}

// Name returns a short form of the step for a list: a goto's place, or else what is done.
func (s Step) Name() string {
	if s.IsGoto() {
		return s.Task().Place.String()
	}
	return s.String()
}

// Window returns when the step may start. That allows for its own window, a prompt that has been put off, and
// a load that may not stay aboard for long.
func (s Step) Window() (opens, closes time.Duration) {
	m, t := s.Mission, s.Task()
	opens, closes = m.Release(), clock.Never
	if s.IsClosing() {
		return opens, closes
	}
	if t.Closes > 0 {
		closes = opens + t.Closes
	}
	opens += t.Opens
	if dated, has := m.timing.windows[s.Node]; has {
		opens, closes = max(opens, dated[0]), min(closes, dated[1])
	}
	if put, has := m.PutOff[s.Node]; has {
		opens = max(opens, put.Until)
	}
	return opens, min(closes, s.unloadBy())
}

// unloadBy returns when the step must start, for the sake of a load that may not stay aboard for long.
func (s Step) unloadBy() time.Duration {
	m, by := s.Mission, clock.Never
	if len(m.UnloadBy) == 0 || m.Tree.InRecovery(s.Node) {
		return by
	}
	for _, loading := range task.Sources(m.Tree.Nodes, s.Node) {
		if limit, has := m.UnloadBy[loading]; has {
			by = min(by, limit)
		}
	}
	return by
}

// Closing says when the step's window closes, as it was written.
func (s Step) Closing() string {
	_, closes := s.Window()
	if t := s.Task(); t.ClosesAt != "" && s.Mission.timing.windows[s.Node][1] == closes {
		return t.ClosesAt
	}
	return text.Span(closes - s.Mission.Release())
}

// Begun reports whether the step is a call or a prompt that has been started, and has had no answer.
func (s Step) Begun() bool { return slices.Contains(s.Mission.Progress.Begun, int32(s.Node)) }

// Place returns where the step is done, if that matters. A wait or a do belongs where the last goto before
// it ended.
func (s Step) Place() (_ msgs.Place, matters bool) {
	if s.IsGoto() {
		return s.Task().Place, true
	}
	if s.IsClosing() || s.Task().Kind == task.Part {
		return msgs.Place{}, false
	}

	tree := s.Mission.Tree
	for _, done := range slices.Backward(s.Mission.Progress.Done) {
		if tree.Nodes[done].Kind == msgs.TaskGoto && tree.Precedes(int(done), s.Node) {
			return tree.Nodes[done].Place, true
		}
	}
	return msgs.Place{}, false
}

// Serve counts some time as spent on the step's wait or service. The step then counts as begun.
func (s Step) Serve(spent time.Duration) {
	m := s.Mission
	if m.Served == nil {
		m.Served = map[int]time.Duration{}
	}
	m.Served[s.Node] += max(spent, time.Nanosecond)
	m.planStale = true
}

// SetQuality notes what the step came to. The step must be the next to be listed as done.
func (s Step) SetQuality(quality float64) {
	p := &s.Mission.Progress
	p.Qualities = append(slices.Concat(p.Qualities, make([]float64, len(p.Done)-len(p.Qualities))), quality)
	s.Mission.setQuality(s.Node, quality)
}
