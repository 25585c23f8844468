package bench

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/milou-robot/milou/internal/words"
)

// allMaps is the condition of the rows that sum a model up.
const allMaps = "all"

// Report is the result of a benchmark.
type Report struct {
	Rows       []Row     `json:"rows"`
	Collisions int       `json:"collisions"`
	Failures   []Failure `json:"failures"`
	Skipped    []Skipped `json:"skipped"`
}

// Failure is an errand that did not arrive, or had a collision.
type Failure struct {
	Condition string `json:"condition"`
	Strategy  string `json:"strategy"`
	Errand    string `json:"errand"`
	Reason    string `json:"reason"`
}

// Skipped is a file on which no errand was run.
type Skipped struct {
	Condition string `json:"condition"`
	Reason    string `json:"reason"`
}

func newReport() *Report { return &Report{Failures: []Failure{}, Skipped: []Skipped{}} }

// metrics are measured on each errand.
var metrics = []struct {
	name, heading string
	of            func(outcome) float64
	print         func(Row) string
}{
	{"arrived", "arrived",
		func(o outcome) float64 { return float64(o.result.Achieved()) },
		func(r Row) string { return fmt.Sprintf("%.0f/%d (%.1f%%)", r.Mean*float64(r.N), r.N, 100*r.Mean) }},
	{"collisions", "collisions",
		func(o outcome) float64 { return float64(o.result.Collisions) },
		func(r Row) string { return fmt.Sprintf("%.0f", r.Mean*float64(r.N)) }},
	{"distance", "distance",
		func(o outcome) float64 { return o.result.Distance },
		func(r Row) string { return fmt.Sprintf("%.1f m", r.Mean) }},
	{"time", "time",
		func(o outcome) float64 { return o.result.Time },
		func(r Row) string { return fmt.Sprintf("%.0f s", r.Mean) }},
	{"position_error", "worst error",
		func(o outcome) float64 { return o.worstError },
		func(r Row) string { return fmt.Sprintf("%.3f m", r.Mean) }},
	{"speedup", "speed-up",
		func(o outcome) float64 { return o.result.Time / o.elapsed.Seconds() },
		func(r Row) string { return fmt.Sprintf("%.0fx", r.Mean) }},
}

func (r *Report) skip(condition, reason string) {
	r.Skipped = append(r.Skipped, Skipped{condition, reason})
}

func (r *Report) add(condition, strategy string, outcomes []outcome) {
	if len(outcomes) == 0 {
		return
	}

	for _, metric := range metrics {
		values := make([]float64, len(outcomes))
		for i, o := range outcomes {
			values[i] = metric.of(o)
		}

		r.Rows = append(r.Rows, newRow(condition, strings.ToLower(strategy), metric.name, values))
	}
}

func (r *Report) noteFailures(condition, strategy string, outcomes []outcome) {
	for _, o := range outcomes {
		if o.result.Succeeded() {
			continue
		}

		reason := o.result.Missions[0].Reason
		if o.result.Collisions > 0 {
			reason = strings.TrimSuffix(words.Count(o.result.Collisions, "collision")+"; "+reason, "; ")
		}
		r.Collisions += o.result.Collisions
		r.Failures = append(r.Failures, Failure{condition, strings.ToLower(strategy), o.String(), reason})
	}
}

// Print writes the report as a table of means, with its failures beneath.
func (r *Report) Print(out io.Writer) error {
	var text strings.Builder
	text.WriteString("robot\tmap")
	for _, metric := range metrics {
		text.WriteString("\t" + metric.heading)
	}

	for line := range slices.Chunk(r.Rows, len(metrics)) {
		text.WriteString("\n" + line[0].Strategy + "\t" + line[0].Condition)
		for i, row := range line {
			text.WriteString("\t" + metrics[i].print(row))
		}
	}
	text.WriteString("\n\nFrom distance on, the columns are means over errands.\n")

	for _, f := range r.Failures {
		fmt.Fprintf(&text, "failed: %s on %s, %s: %s\n", f.Strategy, f.Condition, f.Errand, f.Reason)
	}
	for _, s := range r.Skipped {
		fmt.Fprintf(&text, "skipped: %s: %s\n", s.Condition, s.Reason)
	}

	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	if _, err := io.WriteString(table, text.String()); err != nil {
		return err
	}
	return table.Flush()
}
