package transition

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/msgs"
)

// Errand is the fixed description of a mission, with the robots, missions and places that it names given
// as numbers. The changing state of a mission is a Mission.
type Errand struct {
	*scenario.Mission
	Robot int   // the robot that the mission is pinned to, or None
	Needs []int // the missions that must be achieved first
	After []int // the missions that must be over first

	Goals uint64     // a bit for each goal, in a mission of goals
	Tree  *task.Tree // the task, with other robots' parts left in; nil in a mission of goals

	Place  []int // for each node, the place of a goto, or None
	Helper []int // for each node, the other robot that does it, or None

	stays   []time.Duration // for each node, the time from the arrival at its place to its end
	anchors []bool          // for each node, whether it is a goto at whose place a wait or a do may be done

	anchored bool // some node is an anchor
	costly   bool // some call has a cost
	linked   bool // some node enables another
	laden    bool // some step loads
}

// Work is how far a task has come.
type Work struct {
	Progress task.Progress
	Cargo    task.Cargo
	Anchor   int // the last finished goto at whose place a later step may be done, or 0
}

func (l *Layout) newErrand(index int) *Errand {
	m, names := &l.Missions[index], l.Names()
	robot := func(name string) int {
		if name == "" {
			return None
		}
		return slices.Index(names, name)
	}
	links := func(mentions []string) (missions []int) {
		for _, name := range mentions {
			missions = append(missions, slices.IndexFunc(l.Missions, func(m scenario.Mission) bool {
				return m.Name == name
			}))
		}
		return missions
	}

	e := &Errand{Mission: m, Robot: robot(m.Robot), Needs: links(m.Needs), After: links(m.ComesAfter)}
	if len(names) == 1 {
		e.Robot = 0
	}
	if len(m.Goals) > 0 {
		e.Goals, _ = l.Site.Rules.GoalSet(m.Goals) // the scenario has been checked
		return e
	}

	nodes, helpers := slices.Clone(m.Task), make([]string, len(m.Task))
	for i := range nodes {
		helpers[i] = cmp.Or(nodes[i].Robot, helpers[nodes[i].Parent])
		nodes[i].Robot = ""
		e.Helper = append(e.Helper, robot(helpers[i]))
	}
	e.Tree, _ = task.New(nodes, l.Site)

	e.Place = slices.Repeat([]int{None}, len(nodes))
	e.anchors = make([]bool, len(nodes))
	for i := range e.Tree.Nodes {
		node := &e.Tree.Nodes[i]
		e.linked = e.linked || len(node.Enables) > 0
		e.laden = e.laden || node.Loads
		if node.Kind == msgs.TaskGoto {
			e.Place[i] = l.number(node.Place)
		} else if anchor := e.lastAnchor(i); anchor != 0 {
			e.anchored = true
			for other := range i {
				e.anchors[other] = e.anchors[other] || e.mayAnchor(other, i)
			}
		}
		e.stays = append(e.stays, e.stay(i))
		e.costly = e.costly || len(node.Costs) > 0
	}
	return e
}

func duration(step *msgs.TaskNode) time.Duration { return step.Service + step.Wait + step.Takes }

// stay adds up the durations of a step and of the steps that are tied before it, since the robot does not
// charge in between.
func (e *Errand) stay(step int) (sum time.Duration) {
	for other := e.lastAnchor(step); other < step && e.Place[step] == None; other++ {
		if e.Tree.IsStep(other) && e.Tree.Waits(step, other) {
			sum += duration(&e.Tree.Nodes[other])
		}
	}
	return sum + duration(&e.Tree.Nodes[step])
}

// Stay returns the time from the robot's arrival at a step's place to the end of the step.
func (e *Errand) Stay(step int) time.Duration { return e.stays[step] }

// Pays reports whether what is left of a task would earn more than its calls use up.
func (e *Errand) Pays(w *Work) bool {
	if !e.costly {
		return true
	}
	cost, quality := e.cheapest(w.Progress, 0)
	return cost == 0 || (e.Importance+1)*quality > cost
}

// cheapest returns the cost and quality of the way to finish a node that gains most, taking one child of
// any choice.
func (e *Errand) cheapest(p task.Progress, node int) (cost, quality float64) {
	n := &e.Tree.Nodes[node]
	if e.Tree.IsStep(node) || e.Tree.Endable(p, node) {
		return task.Mean(n.Costs), n.Quality
	}

	quality, worth := n.Quality, e.Importance+1
	for i, child := range e.Tree.Open(p, node) {
		switch c, q := e.cheapest(p, child); {
		case n.Kind == msgs.TaskSequence || n.Kind == msgs.TaskAll:
			cost, quality = cost+c, min(quality, q)
		case i == 0 || worth*q-c > worth*quality-cost:
			cost, quality = c, q
		}
	}
	return cost, quality
}

// mayAnchor reports whether a wait or a do could be done at the place of a goto.
func (e *Errand) mayAnchor(anchor, step int) bool {
	return e.Tree.Nodes[anchor].Kind == msgs.TaskGoto && e.Helper[anchor] == e.Helper[step] &&
		e.Tree.IsStep(step) && e.Tree.Precedes(anchor, step)
}

// lastAnchor returns the last goto in the task at whose place a step could be done, or 0.
func (e *Errand) lastAnchor(step int) int {
	for anchor := step - 1; anchor > 0; anchor-- {
		if e.mayAnchor(anchor, step) {
			return anchor
		}
	}
	return 0
}

// Where returns the place at which a step is done, or None if that does not matter.
func (e *Errand) Where(w *Work, step int) int {
	switch {
	case e.Place[step] != None:
		return e.Place[step]
	case w.Anchor != 0 && e.mayAnchor(w.Anchor, step):
		return e.Place[w.Anchor]
	default:
		return e.Place[e.lastAnchor(step)]
	}
}

// Finish ends a step. It changes w.
func (e *Errand) Finish(w *Work, step int, succeeded bool) {
	if !succeeded {
		e.Tree.Finish(w.Progress, step, task.Failed)
		return
	}
	e.Tree.Finish(w.Progress, step, task.Done)
	if e.laden {
		w.Cargo = e.Tree.Carry(w.Cargo, step)
	}
	if e.anchors[step] {
		w.Anchor = step
	}
}

// Status returns the status of a mission whose task has come as far as w.
func (e *Errand) Status(w *Work) Status {
	switch {
	case !w.Progress.Over(0):
		return Running
	case w.Progress[0] == task.Done && !e.Tree.Stranded(w.Progress, w.Cargo):
		return Achieved
	default:
		return Failed
	}
}

// clearEnded resets the progress beneath the highest node that a step has ended, if nothing reads it
// again. States that differ only there then become one.
func (e *Errand) clearEnded(w *Work, step int) {
	top := step
	for top != 0 && w.Progress.Over(int(e.Tree.Nodes[top].Parent)) {
		top = int(e.Tree.Nodes[top].Parent)
	}
	if top != step && !e.linked && !e.laden {
		for node := top + 1; node < len(w.Progress) && e.Tree.Within(node, top); node++ {
			w.Progress[node] = task.Pending
		}
	}
}

// OneOrder is a partial-order reduction. It returns as few of the next steps as still lead to every
// outcome, if their order does not matter: the first step, and its alternatives.
func (e *Errand) OneOrder(next []int) []int {
	if e.linked || len(next) == 0 {
		return next
	}
	choice := next[0]
	for node := choice; node != 0; {
		node = int(e.Tree.Nodes[node].Parent)
		if kind := e.Tree.Nodes[node].Kind; kind != msgs.TaskSequence && kind != msgs.TaskAll {
			choice = node
		}
	}
	return slices.DeleteFunc(next, func(step int) bool { return !e.Tree.Within(step, choice) })
}

// Risk returns whether a step can fail in spite of all its retries, and how likely that is. A skill with
// no stated chance of failure is given the chance otherwise.
func (l *Layout) Risk(step *msgs.TaskNode, otherwise float64) (possible bool, chance float64) {
	if step.Kind != msgs.TaskDo {
		return false, 0
	}

	success := 1.0
	for _, quality := range step.Qualities {
		if quality.Value == 0 {
			success -= quality.Probability
		}
	}
	possible = success < 1
	if l.Assume.MayFail[step.Skill] > int(step.Retries) {
		failure, stated := l.Assume.Chances[step.Skill]
		possible = true
		if !stated {
			failure = otherwise
		}
		success *= 1 - failure
	}
	return possible, math.Pow(1-success, float64(step.Retries+1))
}
