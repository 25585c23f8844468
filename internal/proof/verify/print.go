package verify

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/milou-robot/milou/internal/text"
)

// Print writes the report for people.
func (r *Report) Print(out io.Writer) error {
	var page strings.Builder
	for _, f := range r.Properties {
		f.write(&page, f.Verdict == Fails)
	}

	if r.Architecture != nil {
		fmt.Fprintf(&page, "\nOf the rules, under %s execution and %s resolution:\n", r.Strategy, r.Resolution)
		for _, f := range r.Architecture {
			f.write(&page, !r.shows(&f))
		}
	}
	if u := r.Resources; u != nil && r.Architecture != nil {
		fmt.Fprintf(&page, "\nAt worst: reasoning cycles %s; beliefs held %d, of which %d not sensed; messages"+
			" %s.\n",
			count(u.Cycles), u.Beliefs, u.Own, count(u.Messages))
	} else if u != nil {
		fmt.Fprintf(&page, "\nAt worst: steps %s.\n", count(u.Cycles))
	}
	r.writeStrategies(&page)
	r.writeMemory(&page)

	text.Bullets(&page, "Assumed", r.Assumed)
	text.Bullets(&page, "Fairness", r.Fairness)
	text.Bullets(&page, "Not checked", r.Unchecked)
	page.WriteString("\n" + r.summary() + "\n")
	if c := r.Counterexample; c != nil {
		page.WriteString("Play the counterexample with: milou sim " + c.File + "\n" + c.Remark + "\n")
	}

	_, err := io.WriteString(out, page.String())
	return err
}

// shows reports whether a failed property has the same run as a finding, so that the run is printed
// already.
func (r *Report) shows(f *Finding) bool {
	for _, p := range r.Properties {
		if p.Verdict == Fails && strings.Join(p.Run, "\n") == strings.Join(f.Run, "\n") {
			return true
		}
	}
	return false
}

func (f *Finding) write(page *strings.Builder, withRun bool) {
	fmt.Fprintf(page, "%-8s %s", f.Verdict, f.Property)
	if f.Steps != nil {
		fmt.Fprintf(page, " (after at most %s)", text.Count(*f.Steps, "step"))
	}
	page.WriteString("\n")
	if f.Remark != "" {
		fmt.Fprintf(page, "%8s %s\n", "", f.Remark)
	}
	if !withRun {
		return
	}

	for i, line := range f.Run {
		fmt.Fprintf(page, "%11d. %s\n", i+1, line)
	}
	if len(f.loop) > 0 {
		page.WriteString("         Then this goes on for ever:\n")
	}
	for i, line := range f.Loop {
		fmt.Fprintf(page, "%11d. %s\n", len(f.Run)+i+1, line)
	}
}

func count(n *int) string {
	if n == nil {
		return "unbounded"
	}
	return strconv.Itoa(*n)
}

func (r *Report) summary() string {
	states := text.Count(r.States, "state")
	switch r.Verdict {
	case Holds:
		return "Proved, over " + states + "."
	case Fails:
		return "Refuted, after " + states + "."
	default:
		if r.Resources != nil {
			return "Unknown, though all " + states + " have been seen."
		}
		return "Unknown: the search stopped at " + states + ". Raise --states, or check fewer missions at once."
	}
}

func (r *Report) writeStrategies(page *strings.Builder) {
	if r.Strategies == nil {
		return
	}
	table := tabwriter.NewWriter(page, 0, 0, 2, ' ', 0)
	row := func(heading string, cell func(*Outcome) string) {
		for i := range r.Strategies {
			heading += "\t" + cell(&r.Strategies[i])
		}
		_, _ = fmt.Fprintln(table, heading) // writing to a strings.Builder cannot fail
	}
	resource := func(heading string, cell func(*Resources) string) {
		row(heading, func(o *Outcome) string {
			if o.Resources == nil {
				return string(Unknown)
			}
			return cell(o.Resources)
		})
	}

	page.WriteString("\n")
	row("strategy", func(o *Outcome) string { return string(o.Strategy) })
	row("resolution", func(o *Outcome) string { return string(o.Resolution) })
	for i, f := range r.Properties {
		row(f.Property, func(o *Outcome) string {
			if steps := o.Properties[i].Steps; steps != nil {
				return "by step " + count(steps)
			}
			return string(o.Properties[i].Verdict)
		})
	}
	for i, f := range r.Architecture {
		row(f.Property, func(o *Outcome) string { return string(o.Architecture[i].Verdict) })
	}
	resource("reasoning cycles", func(u *Resources) string { return count(u.Cycles) })
	resource("beliefs held", func(u *Resources) string { return strconv.Itoa(u.Beliefs) })
	resource("messages", func(u *Resources) string { return count(u.Messages) })
	_ = table.Flush()
}

func (r *Report) writeMemory(page *strings.Builder) {
	if r.Memory != nil {
		page.WriteString("\nown beliefs  fewest cycles to achieve every mission\n")
	}
	for _, t := range r.Memory {
		cycles := map[Verdict]string{
			Holds: strconv.Itoa(t.Cycles), Fails: "it cannot be done", Unknown: "unknown",
		}
		fmt.Fprintf(page, "%11d  %s\n", t.Beliefs, cycles[t.Verdict])
	}
}
