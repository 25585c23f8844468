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

// Errand is a mission, with all that it names given as numbers.
type Errand struct {
	*scenario.Mission
	Robot        int // that it is pinned to, or None
	Needs, After []int

	Goals uint64     // or else it has a
	Tree  *task.Tree // in which other robots' parts are spelt out

	// By node:
	Place  []int // of a goto, or None
	Helper []int // the other robot that does it, or None

	stays    []time.Duration // from the arrival at its place to its end
	costly   bool
	anchors  []bool // it is a goto that a wait or a do may belong to
	anchored bool   // some goto is
	linked   bool
	laden    bool
}

// Work is how far a task has come.
type Work struct {
	Progress task.Progress
	Cargo    task.Cargo
	Anchor   int // the last goto that was done, if a later step belongs there; or else 0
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
		e.Goals, _ = l.Site.Rules.Aims(m.Goals) // the scenario has been checked
		return e
	}

	nodes, helpers := slices.Clone(m.Task), make([]string, len(m.Task))
	for i := range nodes {
		helpers[i], nodes[i].Robot = cmp.Or(nodes[i].Robot, helpers[nodes[i].Parent]), ""
		e.Helper = append(e.Helper, robot(helpers[i]))
	}
	e.Tree, _ = task.New(nodes, l.Site)

	e.Place, e.anchors = slices.Repeat([]int{None}, len(nodes)), make([]bool, len(nodes))
	for i := range e.Tree.Nodes {
		node := &e.Tree.Nodes[i]
		if e.linked, e.laden = e.linked || len(node.Enables) > 0, e.laden ||
			node.Loads; node.Kind == msgs.TaskGoto {
			e.Place[i] = l.number(node.Place)
		} else if anchor := e.before(i); anchor != 0 {
			e.anchored = true
			for other := range i {
				e.anchors[other] = e.anchors[other] || e.holds(other, i)
			}
		}
		e.stays, e.costly = append(e.stays, e.stay(i)), e.costly || len(node.Costs) > 0
	}
	return e
}

func duration(step *msgs.TaskNode) time.Duration { return step.Service + step.Wait + step.Takes }

// stay adds up a step and all that is tied before it, since the robot does not charge in between.
func (e *Errand) stay(step int) (sum time.Duration) {
	for other := e.before(step); other < step && e.Place[step] == None; other++ {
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

// cheapest returns the way to finish a node that gains most, with one task of any choice.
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

// holds reports whether a wait or a do could belong to a goto.
func (e *Errand) holds(anchor, step int) bool {
	return e.Tree.Nodes[anchor].Kind == msgs.TaskGoto && e.Helper[anchor] == e.Helper[step] &&
		e.Tree.IsStep(step) && e.Tree.Precedes(anchor, step)
}

// before returns the last goto in the task that a step could belong to, or 0.
func (e *Errand) before(step int) int {
	for anchor := step - 1; anchor > 0; anchor-- {
		if e.holds(anchor, step) {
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
	case w.Anchor != 0 && e.holds(w.Anchor, step):
		return e.Place[w.Anchor]
	default:
		return e.Place[e.before(step)]
	}
}

// Finish ends a step, in place.
func (e *Errand) Finish(w *Work, step int, succeeded bool) {
	if !succeeded {
		e.Tree.Finish(w.Progress, step, task.Failed)
		return
	}
	if e.Tree.Finish(w.Progress, step, task.Done); e.laden {
		w.Cargo = e.Tree.Carry(w.Cargo, step)
	}
	if e.anchors[step] {
		w.Anchor = step
	}
}

// Status returns how a task stands.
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

// forget clears what is beneath the highest node that a step has ended, where nothing reads it again.
func (e *Errand) forget(w *Work, step int) {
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

// OneOrder returns as few of the next steps as still lead to every outcome, if their order does not matter:
// the first, and any that it is an alternative to.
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

// Risk returns whether a step can fail for all its retries, and how likely that is. A skill with no
// chance stated is given the one that is passed in.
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
	if possible = success < 1; l.Assume.MayFail[step.Skill] > int(step.Retries) {
		failure, stated := l.Assume.Chances[step.Skill]
		if possible = true; !stated {
			failure = otherwise
		}
		success *= 1 - failure
	}
	return possible, math.Pow(1-success, float64(step.Retries+1))
}
