package deliberator

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/milou-robot/milou/internal/planning/schedule"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
)

func (d *Node) prospect(s step) msgs.LegEstimate {
	if !s.isGoto() {
		return msgs.LegEstimate{}
	}
	return d.travel.Prospect(s.task().Place)
}

// explainChoice says why a step was taken up when there was no intention.
func (d *Node) explainChoice(now time.Duration, futures []future, best future) string {
	if len(futures) > 1 {
		rival := futures[0]
		if rival.first() == best.first() {
			rival = futures[1]
		}

		reason := d.contrast(best, rival)
		if best.Value <= rival.Value+d.sameValue() && rival.Delay < best.Delay+sameSeconds &&
			d.nearness(best.stop().Visit) < d.nearness(rival.stop().Visit) {
			return fmt.Sprintf("%s is nearer than %s, and the orders are much alike: %s",
				best.first().name(), rival.first().name(), reason)
		}
		return reason
	}

	reason := d.explainNext(best.first())
	switch way := d.prospect(best.first()); {
	case !way.Direct.Possible:
	case way.Obstruction != "" && now-way.SeenAt < grace:
		reason += fmt.Sprintf(", though %s is closed", way.Obstruction)
	case way.Obstruction != "":
		reason += fmt.Sprintf("; %s was closed %s ago, and may be open now",
			way.Obstruction, text.Span(now-way.SeenAt))
	default:
		reason += ", about " + text.Seconds(best.stop().Leg.Time) + " away"
	}
	return reason
}

// explainNext is for a step that has no rival.
func (d *Node) explainNext(s step) string {
	m, quality := s.mission, s.task().Quality
	if m.chore {
		return "the robot is at its dock"
	}

	reason := "it is the next step of " + m.name
	better := func(node int) bool {
		return m.tree.Nodes[node].Quality > quality && !m.tree.Precedes(s.node, node)
	}
	if s.closes() {
		return fmt.Sprintf("the %s has quality %s, and no more of it would pay", s.task().Kind,
			text.Degree(m.secured(s.node)))
	}
	if m.help != nil {
		reason += ", for " + m.help.Lead
	}
	if m.tree.Plain && quality < m.Quality && slices.ContainsFunc(m.tree.Next(m.state), better) {
		reason += fmt.Sprintf(", by a method of quality %s, since the timetable has no room for a better one",
			text.Degree(quality))
	}
	return reason
}

// explainKeep says why an intention stands.
func (d *Node) explainKeep(futures []future, held future) string {
	trouble := d.trouble(held.first())
	switch {
	case len(futures) == 1:
		return trouble + "there is no other option"
	case futures[0].first() == held.first():
		return trouble + d.contrast(held, futures[1])
	default:
		return trouble + futures[0].first().name() + " first would gain too little to turn round for"
	}
}

// explainSwitch says why an intention was left for another.
func (d *Node) explainSwitch(best, held future) string {
	trouble := d.trouble(held.first())
	if trouble != "" && best.Value <= held.Value+d.sameValue() &&
		best.first().mission.Importance <= held.first().mission.Importance {
		trouble += "it may well reopen meanwhile; "
	}
	return trouble + d.contrast(best, held)
}

// explainDesertion says why an intention was left that no timetable starts with.
func (d *Node) explainDesertion(best future) string {
	held := d.intention.step
	reason := fmt.Sprintf("with %s first, %s would not be on time", held.name(), held.mission.name)
	if !best.Has(&held.mission.job) {
		reason = fmt.Sprintf("%s no longer fits", held.mission.name)
	}
	return d.trouble(held) + reason
}

// trouble describes what obstructs a step, as the start of a reason.
func (d *Node) trouble(s step) string {
	switch way := d.prospect(s); {
	case way.Obstruction == "":
		return ""
	case way.Detour.Possible:
		return fmt.Sprintf("%s is closed, and the other way to %s has goodness %s; ",
			way.Obstruction, s.name(), text.Degree(way.Detour.Goodness))
	default:
		return fmt.Sprintf("%s is closed, and %s has no other way open; ", way.Obstruction, s.name())
	}
}

// contrast says why one future beats another.
func (d *Node) contrast(winner, loser future) string {
	alike := winner.first().name() == loser.first().name()
	if winner.Value > loser.Value+d.sameValue() {
		var saved []string
		for _, job := range loser.Outsiders(winner.Jobs()) {
			saved = append(saved, missionOf(job).name)
		}
		if len(saved) > 0 {
			return fmt.Sprintf("with %s first, %s would be late", loser.first().name(), text.List(saved, "and"))
		}
		return fmt.Sprintf("%s is expected to earn %.1f, against %.1f for %s, which has less slack or quality",
			winner.itinerary(alike), winner.Value, loser.Value, loser.itinerary(alike))
	}

	reason := fmt.Sprintf("%s costs %s, against %s for %s",
		winner.itinerary(alike), text.Seconds(winner.Delay), text.Seconds(loser.Delay), loser.itinerary(alike))
	if winner.Delay > loser.Delay+sameSeconds {
		reason += ", but leaves more slack"
	}
	if mine, theirs := winner.first().mission, loser.first().mission; mine.Importance > theirs.Importance {
		reason = fmt.Sprintf("%s is more important than %s; %s", mine.name, theirs.name, reason)
	}
	return reason
}

// itinerary names the first few visits of a future, with their missions if asked.
func (f future) itinerary(withMissions bool) string {
	const shown = 4

	var names []string
	stops := f.Stops()
	for i := range stops[:min(len(stops), shown)] {
		s := opening(stops[i].Visit)
		if names = append(names, s.name()); withMissions {
			names[i] += " (" + s.mission.name + ")"
		}
	}
	if len(stops) > shown {
		names = append(names, "…")
	}
	return strings.Join(names, " → ")
}

// firstSteps returns the first few steps of a timetable.
func firstSteps(t *schedule.Tour) (steps []step) {
	const most = 24

	stops := t.Stops()
	for i := 0; i < len(stops) && len(steps) < most; i++ {
		nodes := stops[i].Steps
		steps = append(steps, stepsOf(missionOf(stops[i].Job()), nodes[:min(len(nodes), most-len(steps))])...)
	}
	return steps
}

func summary(futures []future) []msgs.Option {
	options := make([]msgs.Option, len(futures))
	for i, f := range futures {
		options[i] = msgs.Option{
			Mission: f.first().mission.name, Step: f.first().String(), Order: describe(firstSteps(f.Tour)),
			Value: f.Value, Cost: f.Delay,
		}
	}
	return options
}
