package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/internal/planning/schedule"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/agenda"
	"github.com/milou-robot/milou/nodes/deliberator/internal/beliefs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/missions"
)

// Reasons puts the outcome of a review into words.
type Reasons struct {
	Beliefs   *beliefs.Beliefs
	Timetable agenda.View
}

// Options summarises a review's candidates for a decision.
func Options(candidates []agenda.Candidate) []msgs.Option {
	options := make([]msgs.Option, len(candidates))
	for i, c := range candidates {
		options[i] = msgs.Option{
			Mission: c.FirstStep().Mission.Name, Step: c.FirstStep().String(),
			Order: describe(firstSteps(c.Stops())), Value: c.Value, Cost: c.Delay,
		}
	}
	return options
}

// Choice says why a candidate was chosen when there was no intention.
func (r Reasons) Choice(candidates []agenda.Candidate, best agenda.Candidate) string {
	if len(candidates) == 1 {
		return r.Next(best.FirstStep()) + r.describeWay(best)
	}

	c := r.compare(best, rivalOf(best, candidates))
	won, lost := &c.won, &c.lost
	nearer := shorter(r.Timetable.CostTo(best.FirstStop().Visit), r.Timetable.CostTo(lost.FirstStop().Visit))
	switch advantage := c.advantage(); {
	case advantage != "":
		return advantage
	case nearer && won.Delay <= lost.Delay+agenda.SameSeconds:
		return fmt.Sprintf("%s is nearer than %s, and the orders are much alike", won.first, lost.first)
	case won.Value > lost.Value+rounding:
		return fmt.Sprintf("%s %s than %s%s", won.order, c.merit(), lost.order, c.price())
	case won.Delay < lost.Delay+noticeable:
		return c.tie()
	default:
		return lost.first + " first would gain too little to matter"
	}
}

// rivalOf returns the best of several candidates, but for the one that was chosen.
func rivalOf(chosen agenda.Candidate, candidates []agenda.Candidate) agenda.Candidate {
	if candidates[0].Tour == chosen.Tour {
		return candidates[1]
	}
	return candidates[0]
}

// describeWay describes the way to a candidate's first step, as the end of a reason.
func (r Reasons) describeWay(c agenda.Candidate) string {
	switch o := r.obstructionOf(c.FirstStep()); {
	case !o.Direct.Possible:
		return ""
	case !o.exists():
		return ", about " + text.Seconds(c.FirstStop().Leg.Time) + " away"
	case o.age == "":
		return ", though " + o.fact()
	default:
		return "; " + o.fact() + ", which may have changed"
	}
}

// Next says why a step that has no rival is taken.
func (Reasons) Next(s missions.Step) string {
	m, quality := s.Mission, s.Task().Quality
	if m.Internal() {
		return "the robot is at its dock"
	}
	if s.IsClosing() {
		return fmt.Sprintf("the %s has quality %s, and no more of it would pay", s.Task().Kind,
			text.Degree(m.Secured(s.Node)))
	}

	reason := "it is the next step of " + m.Name
	if m.Help != nil {
		reason += ", for " + m.Help.Lead
	}
	better := func(node int) bool {
		return m.Tree.Nodes[node].Quality > quality && !m.Tree.Precedes(s.Node, node)
	}
	_, ofJob := m.Tree.MethodOf(s.Node)
	if m.Tree.Plain && !ofJob && quality < m.Quality && slices.ContainsFunc(m.Next(), better) {
		reason += fmt.Sprintf(", by a method of quality %s, since %s", text.Degree(quality),
			passedOver(m, "a better one"))
	}
	return reason
}

// passedOver says why a method of higher quality is not taken.
func passedOver(m *missions.Mission, method string) string {
	if slices.ContainsFunc(m.Goal.Task, func(node msgs.TaskNode) bool { return len(node.Costs) > 0 }) {
		return method + " would not pay, or has no room in the timetable"
	}
	return "the timetable has no room for " + method
}

// Method says why a step's method is taken, as the end of a reason. It is empty unless the step begins one of
// several methods of a job.
func (Reasons) Method(s missions.Step) string {
	m := s.Mission
	method, found := m.Tree.MethodOf(s.Node)
	nodes := m.Tree.Nodes
	siblings := m.Tree.Children(int(nodes[method].Parent))
	if !found || m.State[method] != task.Pending || len(siblings) < 2 {
		return ""
	}

	clause := fmt.Sprintf("; job %s is done by the method %q", nodes[nodes[method].Parent].Job,
		nodes[method].Method)
	for _, other := range siblings {
		switch node := &nodes[other]; {
		case m.State[other] == task.Failed:
			clause += fmt.Sprintf(", as %q has failed", node.Method)
		case slices.Contains(m.Barred, other):
			clause += fmt.Sprintf(", as %q needs %s", node.Method, node.When)
		case node.Quality > nodes[method].Quality:
			clause += ", as " + passedOver(m, strconv.Quote(node.Method))
		}
	}
	return clause
}

// Keep says why the intention, with which held starts, stands.
func (r Reasons) Keep(review *agenda.Review, held agenda.Candidate) string {
	o, link := r.obstructionOf(held.FirstStep()), "even so, "
	if len(review.Candidates) == 1 {
		link = "but "
	}
	return o.before(link, r.loyalty(review, held))
}

func (r Reasons) loyalty(review *agenda.Review, held agenda.Candidate) string {
	switch {
	case !review.Detailed():
		return "the timetable is not worth another look"
	case len(review.Candidates) == 1 && r.Timetable.Missions() > 1:
		return "no other first step was found to fit"
	case len(review.Candidates) == 1:
		return "there is no other option"
	}

	c := r.compare(held, rivalOf(held, review.Candidates))
	switch advantage, lost := c.advantage(), &c.lost; {
	case advantage != "":
		return advantage
	case held.Delay < lost.Delay+noticeable:
		return c.tie()
	case review.JustLeft(lost.FirstStep()):
		return "the robot has only just turned away from " + lost.first + ", and does not go to and fro"
	case review.Waiting():
		return lost.first + " first would gain too little to break off for"
	default:
		return lost.first + " first would gain too little to turn round for"
	}
}

// Switch says why the intention, with which held starts, was left for a better candidate.
func (r Reasons) Switch(best, held agenda.Candidate) string {
	o, c, hope := r.obstructionOf(held.FirstStep()), r.compare(best, held), ""
	if !c.earnsMore() && best.FirstStep().Mission.Importance <= held.FirstStep().Mission.Importance {
		hope = "it may well " + o.mend + " meanwhile; "
	}
	return o.before(hope, cmp.Or(c.advantage(), c.won.order+" loses less time than "+c.lost.order))
}

// Infeasible says why an intention was left that no candidate starts with.
func (r Reasons) Infeasible(review *agenda.Review, best agenda.Candidate, left missions.Step) string {
	m, o := left.Mission, r.obstructionOf(left)
	laden := func(job *schedule.Job) bool { return job.Required && job != &m.Job }
	switch {
	case m.Internal():
		return r.Choice(review.Candidates, best)
	case m.Held != "":
		return fmt.Sprintf("%s is on hold: %s", m.Name, m.Held)
	case !best.Has(&m.Job):
		return o.before("", m.Name+" no longer fits")
	case !review.IntentionMisfits:
		return o.before("", "the timetable now starts with "+best.FirstStep().Name())
	case slices.ContainsFunc(best.Jobs(), laden):
		return o.before("", fmt.Sprintf("with %s first, %s or the delivery of a load would not fit the timetable",
			left.Name(), m.Name))
	default:
		return o.before("", fmt.Sprintf("with %s first, %s would not fit the timetable", left.Name(), m.Name))
	}
}
