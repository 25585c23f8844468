package bench

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/milou-robot/milou/internal/lab/experiment"
	"github.com/milou-robot/milou/sim"
)

// allMaps is the condition of the rows that sum up all the other conditions.
const allMaps = "all"

// Report is the result of a benchmark.
type Report struct {
	Rows       []Row     `json:"rows"`
	Collisions int       `json:"collisions"`
	Failures   []Failure `json:"failures"`
	Skipped    []Skipped `json:"skipped"`

	Tests []experiment.TTest `json:"tests,omitempty"`

	metrics []metric
	note    string // printed beneath the table
}

// Failure is a journey that did not arrive, or had a collision.
type Failure struct {
	Condition string `json:"condition"`
	Strategy  string `json:"strategy"`
	Errand    string `json:"errand"`
	Reason    string `json:"reason"`
}

// Skipped is a map, a model or a condition for which there is no result.
type Skipped struct {
	Condition string `json:"condition"`
	Reason    string `json:"reason"`
}

func newReport(note string, metrics ...metric) *Report {
	return &Report{Rows: []Row{}, Failures: []Failure{}, Skipped: []Skipped{}, metrics: metrics, note: note}
}

// metric is a column of a report.
type metric struct {
	name, heading string // name is for JSON, and heading for the table
	print         func(Row) string

	// of measures a journey. It is nil if the benchmark gives the values itself.
	of func(*journey) float64
}

func asShare(r Row) string {
	return fmt.Sprintf("%.0f/%d (%.1f%%)", r.Mean*float64(r.N), r.N, 100*r.Mean)
}

func asTotal(r Row) string { return fmt.Sprintf("%.0f", r.Mean*float64(r.N)) }

func asMean(format string) func(Row) string {
	return func(r Row) string { return fmt.Sprintf(format, r.Mean) }
}

func asPercent(r Row) string { return fmt.Sprintf("%.1f%%", 100*r.Mean) }

func withSpread(r Row) string { return fmt.Sprintf("%.1f ± %.1f", r.Mean, r.SD) }

func oneIf(fact bool) float64 {
	if fact {
		return 1
	}
	return 0
}

// The metrics that several benchmarks have.
var (
	arrivals   = metric{"arrived", "arrived", asShare, func(j *journey) float64 { return oneIf(j.arrived) }}
	collisions = metric{"collisions", "collisions", asTotal,
		func(j *journey) float64 { return float64(j.result.Collisions) }}
	distances = metric{"distance", "distance", asMean("%.1f m"),
		func(j *journey) float64 { return j.result.Distance }}
	times       = metric{"time", "time", asMean("%.1f s"), func(j *journey) float64 { return j.result.Time }}
	worstErrors = metric{"position_error", "worst error", asMean("%.3f m"),
		func(j *journey) float64 { return j.worstError }}
	falseArrivals = metric{"false_arrivals", "false arrivals", asTotal,
		func(j *journey) float64 { return oneIf(j.result.Missions[0].Status == sim.MissionMissed) }}
	asksForHelp = metric{"asks", "ask for help", asTotal,
		func(j *journey) float64 { return oneIf(j.asks) }}
	withinThreeSigma = metric{"within_3_sigma", "within 3σ", asPercent,
		func(j *journey) float64 { return float64(j.boundCycles) / float64(max(j.cycles, 1)) }}
)

func (r *Report) skip(condition, reason string) {
	r.Skipped = append(r.Skipped, Skipped{condition, reason})
}

// addJourneys adds a line to the table by measuring some journeys, if there are any.
func (r *Report) addJourneys(condition, strategy string, journeys []*journey) {
	if len(journeys) == 0 {
		return
	}

	for _, metric := range r.metrics {
		values := make([]float64, len(journeys))
		for i, j := range journeys {
			values[i] = metric.of(j)
		}
		r.Rows = append(r.Rows, newRow(condition, strings.ToLower(strategy), metric.name, values))
	}
}

// addErrands is like addJourneys, but its share within three sigma is of all the journeys' cycles. A mean
// over journeys would give little weight to a long one on which the robot was lost.
func (r *Report) addErrands(condition, strategy string, journeys []*journey) {
	first := len(r.Rows)
	r.addJourneys(condition, strategy, journeys)

	cycles, bound := 0, 0
	for _, j := range journeys {
		cycles, bound = cycles+j.cycles, bound+j.boundCycles
	}
	for i := first; i < len(r.Rows); i++ {
		if row := &r.Rows[i]; row.Metric == withinThreeSigma.name {
			share := float64(bound) / float64(max(cycles, 1))
			row.Mean, row.SD, row.N = share, math.Sqrt(share*(1-share)), cycles
		}
	}
}

// addFigures adds a line to the table from one figure for each metric, and the number of cases behind them.
func (r *Report) addFigures(condition, strategy string, cases int, figures ...float64) {
	for i, metric := range r.metrics {
		r.Rows = append(r.Rows, Row{condition, strings.ToLower(strategy), metric.name, figures[i], 0, cases})
	}
}

// addRuns adds a line to the table from some runs, each with a figure for each metric.
func (r *Report) addRuns(condition, strategy string, runs [][]float64) {
	for i, metric := range r.metrics {
		r.Rows = append(r.Rows, newRow(condition, strategy, metric.name, column(runs, i)))
	}
}

// addTTest adds a t-test of two strategies' runs, on the first metric.
func (r *Report) addTTest(condition, strategy, against string, own, others [][]float64) {
	test := experiment.Compare(column(own, 0), column(others, 0))
	test.Condition, test.Metric, test.Strategy, test.Against = condition, r.metrics[0].name, strategy, against
	r.Tests = append(r.Tests, test)
}

func column(runs [][]float64, index int) (values []float64) {
	for _, figures := range runs {
		values = append(values, figures[index])
	}
	return values
}

func (r *Report) noteFailures(condition, strategy string, journeys []*journey) {
	for i, j := range journeys {
		r.Collisions += j.result.Collisions
		if j.failure != "" {
			label := fmt.Sprintf("number %d, %s", cmp.Or(j.number, i+1), j.label)
			r.Failures = append(r.Failures, Failure{condition, strings.ToLower(strategy), label, j.failure})
		}
	}
}

// Print writes the report as a table, with its failures beneath.
func (r *Report) Print(out io.Writer) error {
	var text strings.Builder
	text.WriteString("\t")
	for _, metric := range r.metrics {
		text.WriteString("\t" + metric.heading)
	}

	for line := range slices.Chunk(r.Rows, len(r.metrics)) {
		text.WriteString("\n" + line[0].Strategy + "\t" + line[0].Condition)
		for i, row := range line {
			text.WriteString("\t" + r.metrics[i].print(row))
		}
	}
	text.WriteString("\n\n" + r.note + "\n")

	for i, t := range r.Tests {
		if i == 0 {
			text.WriteString("\n\t\t" + t.Metric + " gained\tp\tpaired p\n")
		}
		fmt.Fprintf(&text, "%s\t%s over %s\t%+.1f\t%.3f\t%.3f\n",
			t.Condition, t.Strategy, t.Against, t.Difference, t.P, t.PairedP)
	}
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
