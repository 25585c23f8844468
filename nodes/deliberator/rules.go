package deliberator

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/model/apl"
	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
)

// The task of a mission of goals is a sequence that its agent writes afresh after each action. It has
// the last goto, which is done; the action in hand; and a forecast of what follows, for the timetable.
const (
	lastGoto = 1
	inHand   = 2
)

// maxCycles of reasoning are made for a mission in a control cycle.
const maxCycles = 20

// reasoner is the knowledge source that follows the user's rules, for one mission.
type reasoner struct {
	goals uint64
	agent *apl.Agent // nil until it has begun

	idleSince time.Duration // it has had no action in hand
	stuck     bool
	setback   string // why its last action failed
	outdated  bool   // its forecast has a goto that is known to fail
	replanned bool   // its task has yet to be given a place
}

// ponders reports whether a mission has nothing for the robot to do until its agent has reasoned.
func (m *mission) ponders() bool {
	r := m.reasoner
	return r != nil && (r.agent == nil || r.agent.Doing == apl.None || m.state.Over(inHand))
}

// plant returns a mission of goals, new or with the mind that its progress has.
func (d *Node) plant(goal msgs.MissionGoal, s standing) (*mission, error) {
	if len(goal.Task) > 0 || len(goal.Goals) > apl.MaxGoals {
		return nil, fmt.Errorf("a mission has a task or up to %d goals, and not both", apl.MaxGoals)
	}
	goals, err := d.Site.Rules.Aims(goal.Goals)
	r := &reasoner{goals: goals, idleSince: d.clock.now()}
	if p := &s.Progress; err == nil && p.Mind.Rules != 0 {
		r.agent, err = d.Site.Rules.Restore(goal.Name, &p.Mind)
	}
	if err != nil {
		return nil, err
	}

	tree, err := d.forecast(r, goal.Name)
	if err != nil {
		return nil, err
	}
	p := &s.Progress
	if slices.ContainsFunc(slices.Concat(p.Done, p.Failed, p.Begun),
		func(node int32) bool { return node > inHand }) {
		return nil, errors.New("its progress goes beyond the action in hand")
	}
	if len(p.Done) == 0 {
		p.Done = []int32{lastGoto}
	}

	m := newMission(goal, tree, s)
	m.reasoner, r.setback = r, "its action was given up before a restart"
	return m, nil
}

// forecast returns the task that an agent expects to have.
func (d *Node) forecast(r *reasoner, name string) (*task.Tree, error) {
	agent := r.agent
	if agent == nil {
		agent = d.newAgent(r, name, nil)
	}

	nothing := msgs.TaskNode{Kind: msgs.TaskWait}
	nodes := []msgs.TaskNode{{Kind: msgs.TaskSequence}, nothing}
	if agent.Place != "" {
		nodes[lastGoto] = msgs.TaskNode{Kind: msgs.TaskGoto, Place: msgs.Place{Name: agent.Place}}
	}

	// It ends before a goto that is known to fail, since what follows that is not known.
	for _, node := range agent.Forecast(apl.Foresight) {
		place := node.Place
		if len(nodes) > inHand && node.Kind == msgs.TaskGoto && task.Resolve(&place, d.Site) == nil &&
			d.travel.RuledOut(place) != "" {
			break
		}
		nodes = append(nodes, node)
	}
	if len(nodes) == inHand {
		nodes = append(nodes, nothing)
	}
	return task.New(nodes, d.Site)
}

func (d *Node) newAgent(r *reasoner, name string, heard []string) *apl.Agent {
	rules := d.Site.Rules
	return &apl.Agent{Program: rules, Mind: rules.Start(r.goals, d.percepts(heard)), Mission: name}
}

// reason gives each mission of goals a control cycle's reasoning.
func (d *Node) reason(now time.Duration) {
	d.reasoners = slices.DeleteFunc(d.reasoners, func(m *mission) bool { return m.ended })
	for _, m := range d.reasoners {
		d.listen(m)
	}
	for _, m := range d.reasoners {
		switch i := d.intention; {
		case m.ended || !d.ready():
		case m.ponders():
			d.ponder(m, now)
		case m.reasoner.outdated && (i == nil || i.mission != m):
			d.replan(m, now)
		}
	}
}

// ponder has an agent reason until it has an action for the robot, or is stuck, or has used its time.
func (d *Node) ponder(m *mission, now time.Duration) {
	r, before := m.reasoner, m.Progress.Mind.Cycles
	if r.agent == nil && (m.release() > now || len(m.root().need)+len(m.root().after) > 0) {
		return
	}

	sensed := d.sense(m, now)
	for r.agent.Cycles-before < maxCycles {
		choice, some := r.agent.Choose()
		if r.stuck = !some && r.agent.Doing == apl.None; !some {
			break
		}
		text := r.agent.Describe(&r.agent.Mind, choice)
		r.agent.Take(choice)
		d.save(m)
		d.tellMove(m, msgs.Move{Kind: msgs.MoveCycle, Index: int32(choice), Text: text})
	}

	if sensed || r.agent.Cycles != before {
		d.replan(m, now)
		d.spread(m)
	}
	if m.ponders() {
		d.stall(m, now)
	}
}

// sense starts an agent, or tells it how its action went, or what has changed while it was stuck.
func (d *Node) sense(m *mission, now time.Duration) (sensed bool) {
	r, heard := m.reasoner, m.Progress.Mind.Heard
	switch {
	case r.agent == nil:
		r.agent, r.idleSince = d.newAgent(r, m.name, heard), now
	case r.agent.Doing != apl.None:
		r.agent.Report(m.state[inHand] == task.Done, d.percepts(heard))
		r.idleSince = now
	case r.stuck && d.percepts(heard) != r.agent.Mind.Beliefs.Among(r.agent.Sensed):
		r.agent.Mind = r.agent.Sense(r.agent.Mind, d.percepts(heard))
	default:
		return false
	}

	d.save(m)
	d.tellMove(m, msgs.Move{Kind: msgs.MoveSense})
	return true
}

func (d *Node) save(m *mission) {
	mind := m.reasoner.agent.Save()
	mind.Heard = m.Progress.Mind.Heard
	m.Progress.Mind = mind
}

// replan gives a mission the task that its agent now expects.
func (d *Node) replan(m *mission, now time.Duration) {
	d.disturb()
	root, p := m.root(), &m.Progress
	m.tree, _ = d.forecast(m.reasoner, m.name) // the rules have been checked against the site
	d.nodes += len(m.tree.Nodes) - len(m.state)

	m.startRound()
	m.objectives[0], root.subPlans, root.unreachable = root, nil, ""
	p.Done, p.Failed, p.Qualities = []int32{lastGoto}, nil, nil
	if m.mark(lastGoto, task.Done); d.floor == m {
		d.floorStep = lastGoto
	}

	m.reasoner.replanned, m.reasoner.outdated = true, false
	d.refresh(now)
	d.ledger.note(m)
	d.feedBack(m)
	if !m.ponders() {
		d.notice(m, "the rules of "+m.name+" call for "+step{m, inHand}.String())
	}
}

// stall ends the round of an agent that has nothing more to do, or has waited or reasoned for too long.
func (d *Node) stall(m *mission, now time.Duration) {
	r, mind := m.reasoner, &m.reasoner.agent.Mind
	charges := d.power.charging() && d.power.level < topUp || d.intention != nil && d.intention.mission.chore
	if r.stuck && (charges && r.agent.Reads(apl.Battery) || r.agent.Reads(apl.Told) && d.tellerAtWork()) {
		r.idleSince = now
	}

	overdue := now-r.idleSince >= *d.GiveUpAfter
	switch {
	case !overdue && (!r.stuck || r.agent.Waits(mind)):
	case mind.Goals == 0:
		d.endRound(m, msgs.MissionAchieved, "")
	case mind.Broken:
		d.endRound(m, msgs.MissionFailed, r.setback)
	case !r.stuck:
		d.endRound(m, msgs.MissionFailed, "its rules ran for "+text.Span(*d.GiveUpAfter)+" without an action")
	default:
		d.endRound(m, msgs.MissionFailed, "its rules are stuck: "+r.agent.Obstacle(mind))
	}
}

// pondering says what a mission that ponders is waiting for, as a clause.
func (r *reasoner) pondering() string {
	if r.agent == nil {
		return "before its rules began"
	}
	if r.stuck {
		return "while " + r.agent.Obstacle(&r.agent.Mind)
	}
	return "while its rules ran"
}

// restartRules gives the next round of a mission a new agent.
func (m *mission) restartRules() {
	m.reasoner.agent, m.reasoner.stuck = nil, false
	m.Progress.Mind, m.Progress.Done = msgs.Mind{}, []int32{lastGoto}
	m.mark(lastGoto, task.Done)
}
