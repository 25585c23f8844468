package synthesis

import (
	"fmt"
	"io"
	"strings"

	"github.com/milou-robot/milou/internal/model/policy"
	"github.com/milou-robot/milou/internal/proof/agents"
	"github.com/milou-robot/milou/internal/proof/transition"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/text"
)

// describe returns a line for each state of a policy.
func describe(p *policy.Policy) (lines []string) {
	for i, s := range p.States {
		line := s.String()
		if s.Then != policy.None && s.Then != i+1 {
			line += fmt.Sprint(", then ", s.Then+1)
		}
		switch {
		case s.Else == policy.None:
		case s.Kind == policy.Pass:
			line += fmt.Sprint("; if it is shut, ", s.Else+1)
		case s.Kind == policy.Ride:
			line += fmt.Sprint("; if it is out of service, ", s.Else+1)
		default:
			line += fmt.Sprint("; if it fails, ", s.Else+1)
		}
		lines = append(lines, line)
	}
	return lines
}

// describeRun puts a run that fails into words.
func (w *world) describeRun(e agents.Evaluation) (lines []string) {
	last := 0
	for _, turn := range e.Failure {
		a := &w.actions[turn.Action]
		failed := w.See(turn.State) == percept(turn.Action, false)
		last = turn.State
		switch {
		case a.Kind == policy.Pass && failed:
			lines = append(lines, "The robot comes to door "+a.Name+", and the world has shut it.")
		case a.Kind == policy.Pass:
			lines = append(lines, "The robot passes door "+a.Name+".")
		case a.Kind == policy.Ride && failed:
			lines = append(lines, "The robot tries to "+a.String()+", and the world takes it out of service,"+
				" with the robot on "+w.spots[w.states[last].spot].Floor+".")
		case a.Kind == policy.Ride:
			lines = append(lines, "The robot rides lift "+a.Name+" to "+a.Floor+".")
		case failed:
			lines = append(lines, "The robot tries to "+a.String()+", and the world has that fail.")
		case a.Kind != policy.Stop:
			lines = append(lines, "The robot is to "+a.String()+", and does.")
		}
	}
	return append(lines, w.shortfall(last, e.Endless))
}

// shortfall says how a run that ends in a state has failed.
func (w *world) shortfall(number int, endless bool) string {
	s := &w.states[number]
	for i, p := range w.Properties {
		due := p.Kind == scenario.Always || s.stopped && (p.Kind == scenario.AfterEvery || s.owed&(1<<i) != 0)
		if due && !w.meets(p.Condition, s) {
			return "That breaks the property " + p.String() + "."
		}
	}

	var left []string
	for i, e := range w.Errands {
		if w.status(s, i) != transition.Achieved {
			left = append(left, e.Name)
		}
	}
	switch {
	case endless:
		return "From there it can go round for ever."
	case w.breaks(number):
		return "It stops where " + w.barrier() + " may cut it off from its dock."
	case !s.stopped:
		return "The policy has no action for that."
	default:
		return "It stops, with " + text.List(left, "and") + " not achieved."
	}
}

// Print writes the report for people.
func (r *Report) Print(out io.Writer) error {
	const maxShown = 40

	var page strings.Builder
	list := func(lines []string) {
		for i, line := range lines[:min(len(lines), maxShown)] {
			fmt.Fprintf(&page, "%5d. %s\n", i+1, line)
		}
		if len(lines) > maxShown {
			fmt.Fprintf(&page, "       and %d more\n", len(lines)-maxShown)
		}
	}

	page.WriteString(r.headline() + "\n")
	list(r.States)
	if r.Verdict == MayFail {
		page.WriteString("\nIt fails on this run:\n")
	}
	list(r.Run)

	if r.Chance != nil && r.Utility != nil {
		fmt.Fprintf(&page, "\nIts chance of success is %.4g%%, and its expected utility %.3f.\n", 100**r.Chance,
			*r.Utility)
	} else if r.Chance != nil {
		fmt.Fprintf(&page, "\nIts chance of success is %.4g%%, and it may never end.\n", 100**r.Chance)
	}
	text.Bullets(&page, "Assumed", r.Assumed)
	text.Bullets(&page, "Not checked", r.Unchecked)

	_, err := io.WriteString(out, page.String())
	return err
}

func (r *Report) headline() string {
	kind := "policy"
	if r.options.Reactive {
		kind = "reactive policy"
	} else if r.options.Memory > 0 {
		kind = "policy of at most " + text.Count(r.options.Memory, "state")
	}

	switch {
	case r.Reason != "":
		return "Unknown: " + r.Reason + "."
	case r.Verdict == Unknown:
		return "Unknown: the search has reached its limit. Raise --states, or ask for less."
	case r.Verdict == Succeeds:
		return "This " + kind + " succeeds whatever the world does:"
	case r.Verdict == MayFail && r.options.Best:
		return "This is the " + kind + " of the highest expected utility:"
	case r.Verdict == MayFail:
		return "This policy may fail:"
	case r.Run == nil:
		return "No " + kind + " is sure to succeed, though one with more memory may be."
	case r.Mishaps == nil:
		return "No policy succeeds, even if nothing goes wrong:"
	default:
		return "No policy is sure to succeed. The world wins by means of " + text.List(r.Mishaps, "and") +
			".\nAgainst the likeliest, it does so like this:"
	}
}

// barrier says what may come between the robot and a place.
func (g *domain) barrier() string {
	if len(g.Assume.LiftsMayStop) > 0 {
		return "a door or a lift"
	}
	return "a door"
}
