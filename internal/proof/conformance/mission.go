package conformance

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/milou-robot/milou/internal/model/apl"
	"github.com/milou-robot/milou/internal/model/policy"
	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
)

// The checks in this file return an objection in words, or "" if the architecture allows the move.

// mission is the abstract state of a pending mission.
type mission struct {
	given *scenario.Mission // the scenario's mission, which may be another robot's if help is set
	help  bool              // the robot does a part of another robot's mission

	tree     *task.Tree
	progress task.Progress
	cargo    task.Cargo
	done     []int

	goals   uint64     // a bit for each goal, in a mission of goals
	agent   *apl.Agent // nil until the agent has begun
	outcome task.State // the outcome of the agent's current action
}

// allowedStep is a step that a mission allows next, and the place where it must be done, if any.
type allowedStep struct {
	step  *msgs.TaskNode
	place *msgs.Place
}

func (r *robot) allowedStep(m *mission, node int) allowedStep {
	if m.tree == nil {
		d := allowedStep{step: &m.agent.Action(&m.agent.Mind).Step}
		if place, has := r.Site.Place(cmp.Or(d.step.Place.Name, m.agent.Place)); has {
			d.place = new(task.Goal(place))
		}
		return d
	}

	d := allowedStep{step: &m.tree.Nodes[node]}
	for _, step := range slices.Backward(append(slices.Clip(m.done), node)) {
		if m.tree.Nodes[step].Kind == msgs.TaskGoto && (step == node || m.tree.Precedes(step, node)) {
			d.place = &m.tree.Nodes[step].Place
			break
		}
	}
	return d
}

// next returns the nodes of the steps that a mission allows next. An agent has at most one such step,
// which is given the number 0.
func (m *mission) next() []int {
	switch {
	case m.tree != nil:
		return append(m.tree.NextWith(m.progress, m.cargo), m.tree.Retries(m.progress)...)
	case m.agent != nil && m.agent.Doing != apl.None && m.outcome == task.Pending:
		return []int{0}
	default:
		return nil
	}
}

func (r *robot) anyAllowed(test func(allowedStep) bool) bool {
	for _, m := range r.missions {
		nodes := m.next()
		if m.tree != nil && !m.tree.Plain { // the robot may go back to where it is to wait for another robot
			nodes = append(nodes, slices.DeleteFunc(m.tree.Remaining(m.progress), func(node int) bool {
				return m.tree.Nodes[node].Kind == msgs.TaskGoto
			})...)
		}
		if slices.ContainsFunc(nodes, func(node int) bool { return test(r.allowedStep(m, node)) }) {
			return true
		}
	}
	return false
}

// mayDrive checks that the robot has a reason to drive to a place.
func (r *robot) mayDrive(to msgs.Place) string {
	guided := r.Site.Policy != nil && slices.ContainsFunc(r.Site.Policy.States, func(s policy.State) bool {
		return s.Crosses() && s.Floor == to.Floor && s.To.X == to.X && s.To.Y == to.Y ||
			s.Kind == policy.Goto && s.Name == to.Name
	})
	if guided || r.standsAside || r.Site.Reserve != nil && slices.Contains(r.Site.Reserve.Docks(), to.Name) ||
		r.anyAllowed(func(d allowedStep) bool { return d.place != nil && *d.place == to }) {
		return ""
	}
	return "no mission has a step there that may come next"
}

// mayCall checks that the robot has a reason to call a skill where it is.
func (r *robot) mayCall(skill string) string {
	calls := func(d allowedStep) bool { return d.step.Skill == skill }
	callsHere := func(d allowedStep) bool { return calls(d) && (d.place == nil || r.isAt(*d.place)) }

	switch {
	case r.docks(skill) || skill == r.Site.AskForWay || r.anyAllowed(callsHere):
		return ""
	case r.anyAllowed(calls):
		return "the robot is not at the place that the call belongs to"
	default:
		return "no mission has such a call that may come next"
	}
}

// move checks one mission event that the deliberator reports, and applies it.
func (c *Checker) move(r *robot, move *msgs.Move) string {
	m := r.missions[move.ID]
	switch {
	case move.Kind == msgs.MoveTake:
		return c.take(r, move)
	case move.Kind == msgs.MoveEnd && m == nil && move.Progress.Rounds > 0:
		return "" // its last round has ended already
	case m == nil:
		return "that mission is not pending"
	case move.Kind == msgs.MoveEnd:
		delete(r.missions, move.ID)
		return r.end(m, move)
	case move.Kind == msgs.MoveDone || move.Kind == msgs.MoveFailed:
		if move.Kind == msgs.MoveFailed && r.blocked && !c.shutForGood(r.shut) && !c.stoppedForGood() {
			c.noteUnassumed("the way to " + r.goal.String() + " stayed blocked")
		}
		if move.Kind == msgs.MoveFailed && len(move.Task) > 0 && move.Task[0].Kind == msgs.TaskAsk &&
			!slices.Contains(c.Assume.MayRefuse, r.goal.Name) {
			c.noteUnassumed("a prompt at " + r.goal.String() + " was declined, or got no answer")
		}
		return r.finish(m, int(move.Index), move.Kind == msgs.MoveDone)
	case m.tree != nil:
		return "that mission has a task, and no agent"
	default:
		return c.reason(r, m, move)
	}
}

func (c *Checker) take(r *robot, move *msgs.Move) string {
	at := slices.IndexFunc(c.Missions, func(m scenario.Mission) bool { return m.Name == move.Mission })
	if at < 0 {
		c.err = fmt.Errorf("the scenario has no mission %s", move.Mission)
		return ""
	}
	m := &mission{given: &c.Missions[at]}
	m.help = len(c.Mates) > 0 && move.ID != cmp.Or(m.given.ID, m.given.Name)
	r.missions[move.ID] = m

	same := reflect.DeepEqual(move.Task, task.Own(m.given.Task, r.Robot.Name)) &&
		slices.Equal(move.Goals, m.given.Goals)
	switch {
	case !same && !m.help:
		c.err = fmt.Errorf("the scenario has another task for mission %s", move.Mission)
	case len(move.Goals) == 0:
		c.err = m.resume(move, c)
	default:
		m.goals, c.err = c.Site.Rules.GoalSet(move.Goals)
		if c.err == nil && move.Progress.Mind.Rules != 0 {
			m.agent, c.err = c.Site.Rules.Restore(move.Mission, &move.Progress.Mind)
		}
	}
	return ""
}

// resume starts to follow a task. Any steps from before the recording are taken on trust.
func (m *mission) resume(move *msgs.Move, c *Checker) (err error) {
	m.tree, err = task.New(move.Task, c.Site)
	if err != nil {
		return err
	}
	m.progress = m.tree.Start()
	for i, node := range slices.Concat(move.Progress.Done, move.Progress.Failed) {
		if node < 0 || int(node) >= len(m.progress) {
			return fmt.Errorf("mission %s has no node %d", move.Mission, node)
		}
		m.mark(int(node), i < len(move.Progress.Done))
	}
	return nil
}

func (m *mission) mark(node int, done bool) {
	m.outcome = task.Failed
	if done {
		m.outcome = task.Done
	}
	if m.tree == nil {
		return
	}
	m.tree.Retry(m.progress, node)
	m.tree.Finish(m.progress, node, m.outcome)
	if done {
		m.cargo = m.tree.Carry(m.cargo, node)
		m.done = append(m.done, node)
	}
}

// finish checks the claim that a step is done, or has failed.
func (r *robot) finish(m *mission, node int, done bool) string {
	allowed := m.next()
	if m.tree == nil {
		node = 0
	} else if !done {
		allowed = append(allowed, m.tree.Remaining(m.progress)...)
	}
	if !slices.Contains(allowed, node) {
		return "the mission does not allow that step now"
	}

	d := r.allowedStep(m, node)
	called := d.step.Kind == msgs.TaskDo && r.call == d.step.Skill && r.answered != nil
	succeeded := called && r.answered.Success
	m.mark(node, done)
	if called {
		r.answered = nil
	}

	switch {
	case done && d.step.Kind == msgs.TaskGoto && !r.isAt(*d.place):
		return "satisfaction has not reached 1 for that place"
	case done && d.step.Kind == msgs.TaskDo && !succeeded:
		return "that skill has not succeeded"
	case done && d.step.Kind == msgs.TaskAsk && d.place != nil && !r.isAt(*d.place):
		return "the robot is not at the place that the prompt belongs to"
	case done || called && !succeeded || d.step.Closes > 0 || d.step.ClosesAt != "" ||
		d.step.Kind == task.Part || m.help:
		return ""
	// people and conditions have their say
	case d.step.Kind == msgs.TaskAsk || m.tree != nil && m.tree.HasConditions():
		return ""
	case d.place != nil && (r.blocked && r.goal == *d.place || slices.Contains(r.ruledOut, *d.place)):
		return ""
	case r.Site.Policy != nil && (len(r.shut) > 0 || r.liftFailed):
		return ""
	default:
		return "nothing has been found against it: adequacy is not 0, and no call has failed"
	}
}

// end checks the status with which a mission ends.
func (r *robot) end(m *mission, move *msgs.Move) string {
	over := m.agent != nil && len(m.next())+len(m.agent.Choices(nil, &m.agent.Mind)) == 0
	achieved := false
	if m.tree != nil {
		over, achieved = m.progress.Over(0), m.progress[0] == task.Done && !m.tree.Stranded(m.progress, m.cargo)
	} else if m.agent != nil {
		achieved = m.agent.Mind.Goals == 0
	}

	// Time and charge are left out of the architecture, so it lets a mission end for want of either.
	g := m.given
	timed := g.Deadline > 0 || g.DueAt != "" || g.Repeats() || len(g.Changes) > 0 ||
		slices.ContainsFunc(g.Task, func(node msgs.TaskNode) bool {
			return node.Closes+node.MaxAboard > 0 || node.ClosesAt != ""
		})
	costly := slices.ContainsFunc(g.Task, func(node msgs.TaskNode) bool { return len(node.Costs) > 0 })
	excused := m.help || timed || costly || r.Robot.Model.Capacity > 0 || r.Site.Reserve != nil ||
		scenario.Linked(r.Missions)[g.Name] ||
		r.dropped == g.Name || m.tree == nil && len(m.next()) == 0 || m.tree != nil && !m.tree.Plain

	switch {
	case move.Text == msgs.MissionAchieved && !achieved:
		return "it is not achieved"
	case move.Text == msgs.MissionExpired && !timed && !m.help:
		return "it has no deadline or window"
	case move.Text == msgs.MissionFailed && (achieved || !over) && !excused:
		return "nothing has made it fail"
	default:
		return ""
	}
}

// reason follows an agent through one move, and compares the result with the mind that the agent reports.
func (c *Checker) reason(r *robot, m *mission, move *msgs.Move) string {
	rules, reported := c.Site.Rules, &move.Progress.Mind
	claimed, err := rules.Restore(move.Mission, reported)
	if err != nil {
		c.err = fmt.Errorf("of mission %s, %w", move.Mission, err)
		return ""
	}

	switch {
	case move.Kind == msgs.MoveSense:
		sensed := rules.Perceive(func(a apl.Atom) bool {
			// What is told may arrive late, and a robot that makes way leaves its place without a goto.
			claims := slices.Contains(reported.Beliefs, a.Text)
			return a.Name == apl.Told && claims && slices.Contains(c.told, a.Text) ||
				r.believes(a) && (claims || a.Name != apl.At || !r.intention.MakeWay)
		})
		if objection := m.sense(rules, sensed); objection != "" {
			return objection
		}
	case m.agent != nil && slices.Contains(rules.Choices(nil, &m.agent.Mind), int(move.Index)):
		m.agent.Take(int(move.Index))
		c.told = slices.Compact(slices.Sorted(slices.Values(append(c.told, rules.Names(m.agent.Told)...))))
	default:
		return fmt.Sprintf("%s execution does not allow that now", rules.Strategy)
	}
	return differences(rules, &m.agent.Mind, &claimed.Mind)
}

func (m *mission) sense(rules *apl.Program, sensed apl.Set) string {
	switch {
	case m.agent == nil:
		m.agent = &apl.Agent{Program: rules, Mind: rules.Start(m.goals, sensed)}
	case m.agent.Doing == apl.None:
		m.agent.Mind = rules.Sense(m.agent.Mind, sensed)
	case m.outcome == task.Pending:
		return "its action has not ended"
	default:
		m.agent.Report(m.outcome == task.Done, sensed)
		m.outcome = task.Pending
	}
	return ""
}

func differences(rules *apl.Program, want, got *apl.Mind) string {
	unfounded, lacking := got.Beliefs.Without(want.Beliefs), want.Beliefs.Without(got.Beliefs)
	switch {
	case unfounded.Count() > 0:
		return "it then believes " + text.List(rules.Names(unfounded), "and") + ", for which it has no ground"
	case lacking.Count() > 0:
		return "it then fails to believe " + text.List(rules.Names(lacking), "and")
	case got.Goals != want.Goals || got.Doing != want.Doing || !slices.Equal(got.Plans, want.Plans) ||
		!slices.Equal(got.Agenda, want.Agenda):
		return fmt.Sprintf("its goals, plans or agenda are then not as %s execution and %s resolution have them",
			rules.Strategy, rules.Resolution)
	default:
		return ""
	}
}
