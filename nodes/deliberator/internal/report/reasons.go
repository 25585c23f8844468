package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/agenda"
	"github.com/milou-robot/milou/nodes/deliberator/internal/beliefs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/executive"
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

	rival := candidates[0]
	if rival.FirstStep() == best.FirstStep() {
		rival = candidates[1]
	}
	reason := r.contrast(best, rival)
	if r.noBetter(best, rival) && rival.Delay < best.Delay+agenda.SameSeconds &&
		r.Timetable.CostTo(best.FirstStop().Visit) < r.Timetable.CostTo(rival.FirstStop().Visit) {
		return fmt.Sprintf("%s is nearer than %s, and the orders are much alike: %s",
			best.FirstStep().Name(), rival.FirstStep().Name(), reason)
	}
	return reason
}

// describeWay describes the way to a candidate's first step, as the end of a reason.
func (r Reasons) describeWay(c agenda.Candidate) string {
	way := r.wayTo(c.FirstStep())
	switch age := r.Beliefs.Now() - way.SeenAt; {
	case !way.Direct.Possible:
		return ""
	case way.Obstruction == "":
		return ", about " + text.Seconds(c.FirstStop().Leg.Time) + " away"
	case age < executive.Grace:
		return fmt.Sprintf(", though %s is closed", way.Obstruction)
	default:
		return fmt.Sprintf("; %s was closed %s ago, and may be open now", way.Obstruction, text.Span(age))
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
		reason += fmt.Sprintf(", by a method of quality %s, since the timetable has no room for a better one",
			text.Degree(quality))
	}
	return reason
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
			clause += fmt.Sprintf(", as the timetable has no room for %q", node.Method)
		}
	}
	return clause
}

// Keep says why the intention, with which held starts, stands.
func (r Reasons) Keep(review *agenda.Review, held agenda.Candidate) string {
	trouble := r.trouble(held.FirstStep())
	switch candidates := review.Candidates; {
	case !review.Detailed():
		return trouble + "the timetable is not worth another look"
	case len(candidates) == 1:
		return trouble + "there is no other option"
	case candidates[0].FirstStep() == held.FirstStep():
		return trouble + r.contrast(held, candidates[1])
	default:
		return trouble + candidates[0].FirstStep().Name() + " first would gain too little to turn round for"
	}
}

// Switch says why the intention, with which held starts, was left for a better candidate.
func (r Reasons) Switch(best, held agenda.Candidate) string {
	trouble := r.trouble(held.FirstStep())
	if trouble != "" && r.noBetter(best, held) &&
		best.FirstStep().Mission.Importance <= held.FirstStep().Mission.Importance {
		trouble += "it may well reopen meanwhile; "
	}
	return trouble + r.contrast(best, held)
}

// Infeasible says why an intention was left that no candidate starts with.
func (r Reasons) Infeasible(best agenda.Candidate, left missions.Step) string {
	reason := fmt.Sprintf("with %s first, %s would not be on time", left.Name(), left.Mission.Name)
	if !best.Has(&left.Mission.Job) {
		reason = left.Mission.Name + " no longer fits"
	}
	return r.trouble(left) + reason
}

// noBetter reports whether a candidate's value is at most about another's.
func (r Reasons) noBetter(c, other agenda.Candidate) bool {
	return c.Value <= other.Value+r.Timetable.SameValue()
}

func (r Reasons) wayTo(s missions.Step) msgs.LegEstimate {
	if !s.IsGoto() {
		return msgs.LegEstimate{}
	}
	return r.Beliefs.Travel.EstimateTo(s.Task().Place)
}

// trouble describes what obstructs a step, as the start of a reason.
func (r Reasons) trouble(s missions.Step) string {
	switch way := r.wayTo(s); {
	case way.Obstruction == "":
		return ""
	case way.Detour.Possible:
		return fmt.Sprintf("%s is closed, and the other way to %s has goodness %s; ",
			way.Obstruction, s.Name(), text.Degree(way.Detour.Goodness))
	default:
		return fmt.Sprintf("%s is closed, and %s has no other way open; ", way.Obstruction, s.Name())
	}
}

// contrast says why one candidate beats another.
func (r Reasons) contrast(winner, loser agenda.Candidate) string {
	alike := winner.FirstStep().Name() == loser.FirstStep().Name()
	won, lost := itinerary(winner, alike), itinerary(loser, alike)

	if !r.noBetter(winner, loser) {
		var saved []string
		for _, job := range loser.Outsiders(winner.Jobs()) {
			if name := missions.Of(job).Name; !slices.Contains(saved, name) {
				saved = append(saved, name)
			}
		}
		if len(saved) > 0 {
			return fmt.Sprintf("with %s first, %s would be late", loser.FirstStep().Name(), text.List(saved, "and"))
		}
		return fmt.Sprintf("%s is expected to earn %.1f, against %.1f for %s, which has less slack or quality",
			won, winner.Value, loser.Value, lost)
	}

	reason := fmt.Sprintf("%s costs %s, against %s for %s",
		won, text.Seconds(winner.Delay), text.Seconds(loser.Delay), lost)
	if winner.Delay > loser.Delay+agenda.SameSeconds {
		reason += ", but leaves more slack"
	}
	mine, theirs := winner.FirstStep().Mission, loser.FirstStep().Mission
	if mine.Importance > theirs.Importance {
		reason = fmt.Sprintf("%s is more important than %s; %s", mine.Name, theirs.Name, reason)
	}
	return reason
}

// itinerary names the first few visits of a candidate, with their missions if asked.
func itinerary(c agenda.Candidate, withMissions bool) string {
	const shown = 4

	var names []string
	stops := c.Stops()
	for i := range min(len(stops), shown) {
		s := missions.FirstOf(stops[i].Visit)
		names = append(names, s.Name())
		if withMissions {
			names[i] += " (" + s.Mission.Name + ")"
		}
	}
	if len(stops) > shown {
		names = append(names, "…")
	}
	return strings.Join(names, " → ")
}
