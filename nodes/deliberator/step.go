package deliberator

import (
	"math"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/task"
	"github.com/milou-robot/milou/msgs"
)

// plan is a mission's intention tree, and how far it has come.
type plan struct {
	tree     *task.Tree
	progress task.Progress
	next     []int // the steps that may come next

	// bound holds the waits that the last step led straight to. They are meant
	// for where that step ended, so nothing may come between.
	bound []int
}

func newPlan(tree *task.Tree) plan {
	progress := tree.Start()
	return plan{tree: tree, progress: progress, next: tree.Next(progress)}
}

func (p *plan) over() bool { return p.progress.Over(0) }

// finish ends a step. It leaves earlier copies of the plan as they were.
func (p *plan) finish(node int, outcome task.State) {
	wasNext, wasBound := make([]bool, len(p.progress)), p.bound
	for _, next := range p.next {
		wasNext[next] = true
	}
	p.progress = slices.Clone(p.progress)
	p.tree.Finish(p.progress, node, outcome)
	p.next, p.bound = p.tree.Next(p.progress), nil

	for _, next := range p.next {
		switch {
		case outcome == task.Failed && slices.Contains(wasBound, next):
		case outcome == task.Failed || wasNext[next]:
			continue
		case p.tree.Nodes[next].Kind != msgs.TaskWait:
			p.bound = nil
			return
		}
		p.bound = append(p.bound, next)
	}
}

// step is a goto or a wait of a mission.
type step struct {
	mission *mission
	node    int
}

func (s step) String() string { return s.mission.plan.tree.Describe(s.node) }

func (s step) task() msgs.TaskNode { return s.mission.plan.tree.Nodes[s.node] }

func (s step) isWait() bool { return s.task().Kind == msgs.TaskWait }

func (s step) place() msgs.Place { return s.task().Place }

// name is the step as a word in a list: the place, or the wait.
func (s step) name() string {
	if s.isWait() {
		return s.String()
	}
	return s.place().String()
}

func (s step) record() *record {
	if s.mission.records[s.node] == nil {
		s.mission.records[s.node] = &record{nearest: math.Inf(1)}
	}
	return s.mission.records[s.node]
}

// breakthrough is how much nearer than ever before the robot must come, in
// metres, for a goal that was unreachable to count as reachable again.
const breakthrough = 2.0

// record is what the deliberator believes of a goto from having tried it.
type record struct {
	observedAt time.Duration
	nearest    float64 // the least distance to go

	blocked        bool          // every way has been found shut, with no breakthrough since
	shutOut        time.Duration // for so long, until observedAt
	nearestBlocked float64

	helpless time.Duration // how long adequacy has been 0 without a break

	left   bool // it was put off for another step
	leftAt time.Duration
}

func (r *record) observe(now time.Duration, status msgs.NavigatorStatus) {
	if math.IsInf(r.nearest, 1) {
		r.nearestBlocked = status.DistanceToGo // a first plan is no breakthrough
	}
	r.nearest = min(r.nearest, status.DistanceToGo)

	if r.helpless += min(now-r.observedAt, msgs.Cycle); status.Adequacy > 0 {
		r.helpless = 0
	}
	r.shutOut, r.observedAt = r.blockedFor(now), now

	switch {
	case status.State == msgs.StateBlocked && !r.blocked:
		r.blocked, r.nearestBlocked = true, r.nearest
	case r.nearest < r.nearestBlocked-breakthrough:
		r.blocked = false
	}
}

// blockedFor returns how long the goal has been unreachable. A long absence
// counts only for as long as the robot has reason to believe that nothing opened.
func (r *record) blockedFor(now time.Duration) time.Duration {
	if r == nil || !r.blocked {
		return 0
	}
	return r.shutOut + min(max(0, now-r.observedAt), msgs.MeanReopening)
}
