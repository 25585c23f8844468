package verify

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/milou-robot/milou/internal/model/apl"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/planning/meta"
	"github.com/milou-robot/milou/internal/proof/transition"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
)

func doors(l *transition.Layout, indices []int) string {
	var names []string
	for _, door := range slices.Compact(slices.Sorted(slices.Values(indices))) {
		names = append(names, l.Site.Doors[door].Name)
	}
	return plural("door", names)
}

func lifts(names []string) string {
	return plural("lift", slices.Compact(slices.Sorted(slices.Values(names))))
}

// plural gives a list after its noun, as in "doors a and b".
func plural(noun string, names []string) string {
	if len(names) > 1 {
		noun += "s"
	}
	return noun + " " + text.List(names, "and")
}

// Assumed says in words what the world may do.
func Assumed(l *transition.Layout) []string {
	a, lines := &l.Assume, []string{}
	if len(a.Closed) > 0 {
		lines = append(lines, doors(l, a.Closed)+" will stay shut")
	}
	if len(a.MayClose) > 0 {
		lines = append(lines, doors(l, a.MayClose)+" may shut at any time, for good")
	}
	if len(a.MayCloseBriefly) > 0 {
		lines = append(lines, fmt.Sprintf("%s may shut, and so hold one journey up"+
			" for less than give_up_after (%s) in all",
			doors(l, a.MayCloseBriefly), text.Span(l.GiveUpAfter)))
	}
	if len(a.LiftsMayStop) > 0 {
		lines = append(lines, lifts(a.LiftsMayStop)+" may go out of service at any time, for good")
	}
	if len(a.LiftsMayPause) > 0 {
		lines = append(lines, fmt.Sprintf("%s may go out of service, and so hold one journey up"+
			" for less than give_up_after (%s) in all", lifts(a.LiftsMayPause), text.Span(l.GiveUpAfter)))
	}
	for _, skill := range slices.Sorted(maps.Keys(a.MayFail)) {
		lines = append(lines, "skill "+skill+" may fail")
		if a.MayFail[skill] != scenario.AnyNumber {
			lines[len(lines)-1] += ", up to " + text.Count(a.MayFail[skill], "time") + " in a row"
		}
	}
	if len(a.MayRefuse) > 0 {
		lines = append(lines, "a prompt at "+text.List(a.MayRefuse, "or")+" may be declined, or get no answer")
	}
	if anyStep(l, func(node msgs.TaskNode) bool { return node.Kind == msgs.TaskAsk }) {
		lines = append(lines, `a prompt is answered with one of its choices, unless "may_refuse" names its place`)
	}
	if l.Floors[0].Dock != transition.None {
		lines = append(lines, "the battery may run low at any time")
	}

	rest := []string{"any other door is open"}
	if slices.ContainsFunc(l.Site.Doors, func(d site.Door) bool { return d.Automatic }) {
		rest[0] += " or opens when asked"
	}
	if len(l.Site.Lifts) > 0 {
		rest = append(rest, "any other lift comes when called")
	}
	return append(lines, "nothing else goes wrong, so "+strings.Join(rest, ", and "))
}

func anyStep(l *transition.Layout, test func(msgs.TaskNode) bool) bool {
	return slices.ContainsFunc(l.Missions, func(m scenario.Mission) bool {
		return slices.ContainsFunc(m.Task, test)
	})
}

func fairness(l *transition.Layout) []string {
	lines := []string{
		"the world may do those things any number of times, but does not go on for ever",
		"a mission that can go on gets its turn in the end, and a journey with an open way arrives",
	}
	if l.HasGoals() && l.Site.Rules.Strategy == apl.Interleaved {
		lines = append(lines, "none among an agent's plans: any may be put off for ever")
	}
	if l.HasGoals() && l.Site.Rules.Patient() {
		lines = append(lines, "what an agent waits for comes before it gives up, if it is sure to come")
	}
	return lines
}

// Deadlines names everything that must be done by a time, which the abstraction cannot check.
func Deadlines(l *transition.Layout) (lines []string) {
	for _, m := range l.Missions {
		var limits []string
		switch {
		case m.Deadline > 0:
			limits = append(limits, "the deadline of "+text.Span(m.Deadline))
		case m.DueAt != "":
			limits = append(limits, "the deadline of "+m.DueAt)
		case m.Every > 0:
			limits = append(limits, "the deadline of each round, "+text.Span(m.Every)+",")
		case m.Repeats():
			limits = append(limits, "the deadline of each round")
		}
		if slices.ContainsFunc(m.Task, func(node msgs.TaskNode) bool { return node.MaxAboard > 0 }) {
			limits = append(limits, "the time aboard")
		}
		if slices.ContainsFunc(m.Task,
			func(node msgs.TaskNode) bool { return node.Closes > 0 || node.ClosesAt != "" }) {
			limits = append(limits, "the windows")
		}
		if len(m.Changes) > 0 {
			limits = append(limits, "the changes")
		}
		if len(limits) > 0 {
			lines = append(lines, text.List(limits, "and")+" of mission "+m.Name)
		}
	}
	return lines
}

func unchecked(l *transition.Layout) []string {
	lines := append(Deadlines(l), "geometry: obstacles, people, and getting lost")
	if l.Limit < time.Hour {
		lines = append(lines, "the run's limit of "+text.Span(l.Limit))
	}
	if l.Site.Reserve != nil {
		lines = append(lines, "whether a charge lasts through detours, and waits at doors")
		if len(l.Site.Lifts) > 0 {
			lines[len(lines)-1] += " and for lifts"
		}
	}
	if len(l.Site.Parking)+len(l.Site.Refuges) > 0 {
		lines = append(lines, "journeys to a parking place or a refuge, and what may cut a robot off there")
	}
	if len(l.Site.AllHours()) > 0 {
		lines = append(lines, "how long the robot waits for opening hours")
	}
	if l.Floors[0].Capacity > 0 && anyStep(l, func(node msgs.TaskNode) bool { return node.Loads }) {
		lines = append(lines, "the room that is taken by a load whose mission has failed")
	}
	if len(l.Mates) > 0 {
		lines = append(lines, "the team's radio, robots that die, and robots in each other's way")
	}
	if s := l.Control.Strategy; s == meta.Random || s == meta.RL || l.Control.Unit > 0 {
		lines = append(lines, "that meta-level control may drop a mission, as not worth the thought")
	}
	if l.Site.Policy != nil {
		lines = append(lines, `the policy under "follow"; "milou synthesize --evaluate" checks that`)
	}

	for _, kind := range []string{scenario.Missions, scenario.Maintenance} {
		if !l.Checks(kind) && (kind == scenario.Missions || l.Site.Reserve != nil) {
			lines = append(lines, fmt.Sprintf(`that %s; add "- %s" to the properties`,
				scenario.Property{Kind: kind}, kind))
		}
	}

	var unassumed []int
	for _, e := range l.World.Events {
		if e.Shut && !slices.Contains(slices.Concat(l.Assume.Closed, l.Assume.MayClose, l.Assume.MayCloseBriefly),
			e.Door) {
			unassumed = append(unassumed, e.Door)
		}
	}
	if len(unassumed) > 0 {
		lines = append(lines, `that "world" shuts `+doors(l, unassumed)+`; only "assume" counts here`)
	}
	if faulty := unassumedLifts(l); len(faulty) > 0 {
		lines = append(lines, `that "world" has `+lifts(faulty)+` go wrong; only "assume" counts here`)
	}
	if slices.ContainsFunc(l.World.Operations, func(o scenario.Operation) bool {
		return o.Kind == scenario.Closure || o.Kind == scenario.Mode
	}) {
		lines = append(lines, `the closures and modes that "world" orders; a proof assumes that there are none`)
	}
	return lines
}

// unassumedLifts names the lifts that have faults in the scenario's world, and are assumed to have none.
func unassumedLifts(l *transition.Layout) []string {
	assumed := slices.Concat(l.Assume.LiftsMayStop, l.Assume.LiftsMayPause)
	return slices.DeleteFunc(l.Site.LiftNames(), func(name string) bool {
		return len(l.World.Lifts[name].Faults) == 0 || slices.Contains(assumed, name)
	})
}
