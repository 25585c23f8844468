package replay

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/internal/view/telemetry"
)

// Question selects what to explain. The zero value selects every decision, setback and missed mission.
type Question struct {
	Mission string         // only what concerns this mission
	Missed  bool           // only missions that were not achieved
	At      *time.Duration // only the last decision or missed mission up to this time
}

// wants reports whether the question asks for entries of a kind. A question about one mission, at no
// particular time, wants every kind.
func (q Question) wants(kind string) bool {
	return kind == telemetry.Missed || !q.Missed &&
		(kind == telemetry.Decision || q.At == nil && (kind == telemetry.Setback || q.Mission != ""))
}

// Explanation is the answer to a Question.
type Explanation struct {
	Robots  []string          `json:"robots"`
	Entries []telemetry.Entry `json:"entries"`
	Related []telemetry.Entry `json:"related"`        // the entries that Entries refer to
	Flaw    string            `json:"flaw,omitempty"` // why the recording stops short, if it does

	// Began is the time of day from which the entries' times count. Only a rolling recording has one.
	Began time.Time `json:"began,omitzero"`

	run *Run
}

// Explain answers a question about the run.
func (r *Run) Explain(q Question) (*Explanation, error) {
	const rounding = 0.05 // s; times are printed to a tenth

	x := &Explanation{
		Robots: r.Scene.Names(), Entries: []telemetry.Entry{}, Related: []telemetry.Entry{}, Flaw: r.Flaw,
		Began: r.TimeOfDay(0), run: r,
	}
	var missions []string
	for _, e := range r.History.Entries {
		concerns := q.Mission == "" || e.Mission == q.Mission ||
			slices.ContainsFunc(e.Options, func(o telemetry.Option) bool { return o.Mission == q.Mission })
		if e.Mission != "" {
			missions = append(missions, e.Mission)
		}
		if !concerns || !q.wants(e.Kind) {
			continue
		}

		if q.At == nil {
			x.Entries = append(x.Entries, e)
		} else if float64(e.Time) <= q.At.Seconds()+rounding {
			earlier := func(other telemetry.Entry) bool { return other.Time < e.Time }
			x.Entries = append(slices.DeleteFunc(x.Entries, earlier), e)
		}
	}
	slices.Sort(missions)
	if q.Mission != "" && !slices.Contains(missions, q.Mission) {
		return nil, errors.New(text.Unknown("mission", q.Mission, slices.Compact(missions)))
	}

	related := map[int]bool{}
	for _, e := range x.Entries {
		for _, id := range e.Related {
			related[id] = true
		}
	}
	for _, e := range r.History.Entries {
		if related[e.ID] {
			x.Related = append(x.Related, e)
		}
	}
	return x, nil
}

// Print writes the explanation for people.
func (x *Explanation) Print(out io.Writer) error {
	const margin = "           "

	var page strings.Builder
	say := func(label, what string) {
		if what != "" {
			fmt.Fprintf(&page, "%s%-10s %s\n", margin, label, what)
		}
	}

	for _, e := range x.Entries {
		fmt.Fprintf(&page, "%9s  %s\n", x.when(&e, time.DateTime), x.title(&e))
		say("floor", e.Floor)
		say("trigger", e.Trigger)
		if e.Trouble != "" {
			say("adequacy", text.Degree(float64(e.Adequacy))+": "+e.Trouble)
		}
		if e.Kind == telemetry.Decision || e.Kind == telemetry.Missed {
			say("because", e.Reason)
		} else {
			say("", e.Reason)
		}

		label := "afterwards" // no option was chosen, as when the robot goes to charge first
		if slices.ContainsFunc(e.Options, func(o telemetry.Option) bool { return o.Chosen }) {
			label = "options"
		}
		for _, line := range optionLines(e.Options) {
			say(label, line)
			label = ""
		}

		label = "before it"
		for _, other := range x.Related {
			if slices.Contains(e.Related, other.ID) {
				line := fmt.Sprintf("%s: %s; %s", x.when(&other, time.TimeOnly), x.title(&other), other.Reason)
				say(label, strings.TrimSuffix(line, "; "))
				label = ""
			}
		}
		page.WriteString("\n")
	}

	if len(x.Entries) == 0 {
		page.WriteString("The recording has no such decision or missed mission.\n")
	}
	if x.Flaw != "" {
		page.WriteString("This is not the whole run: " + x.Flaw + ".\n")
	}
	_, err := io.WriteString(out, page.String())
	return err
}

// when gives an entry's time of day in a layout, or else its time from the start.
func (x *Explanation) when(e *telemetry.Entry, layout string) string {
	if x.Began.IsZero() {
		return fmt.Sprintf("%.1f s", e.Time)
	}
	return x.run.TimeOfDay(duration(e.Time)).Format(layout)
}

func (x *Explanation) title(e *telemetry.Entry) string {
	if len(x.Robots) > 1 && e.Robot >= 0 && e.Robot < len(x.Robots) {
		return x.Robots[e.Robot] + ": " + e.Title
	}
	return e.Title
}

func optionLines(options []telemetry.Option) []string {
	if len(options) == 0 {
		return nil
	}

	var page strings.Builder
	table := tabwriter.NewWriter(&page, 0, 0, 2, ' ', 0)
	fmt.Fprint(table, "  first step\tworth\tweighted time\tthen")
	for _, o := range options {
		mark, cost := " ", "-"
		if o.Chosen {
			mark = ">"
		}
		if !math.IsInf(float64(o.Cost), 0) {
			cost = text.Seconds(float64(o.Cost))
		}
		fmt.Fprintf(table, "\n%s %s for %s\t%.2f\t%s\t%s", mark, o.Step, o.Mission, o.Value, cost,
			strings.Join(o.Order[min(1, len(o.Order)):], ", "))
	}
	_ = table.Flush() // a strings.Builder cannot fail
	return strings.Split(page.String(), "\n")
}
