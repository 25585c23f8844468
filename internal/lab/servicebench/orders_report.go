package servicebench

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"
)

// orderTarget is the time within which 99 in 100 orders are to be answered.
const orderTarget = 100 * time.Millisecond

// OrdersReport is the result of Orders.
type OrdersReport struct {
	Clients int         `json:"clients"`
	Pending int         `json:"pending"`
	Pause   float64     `json:"pause"`
	Rows    []OrdersRow `json:"rows"`
	Misses  []string    `json:"misses"`
}

// OrdersRow has the times of one kind of request under one load, in seconds.
type OrdersRow struct {
	Condition string  `json:"condition"`
	Load      string  `json:"load"`
	Request   string  `json:"request"`
	N         int     `json:"n"`
	Median    float64 `json:"median"`
	P99       float64 `json:"p99"`
	Max       float64 `json:"max"`

	// These are of the load as a whole.
	Seconds float64 `json:"seconds"`
	Pending int     `json:"pending"` // missions, at its end
	Cycles  int     `json:"cycles"`
	Late    *int    `json:"late_cycles"` // nil in a simulation, whose clock waits for the robot
	CPU     float64 `json:"cpu"`         // the cores that the service has used
}

func newOrdersRow(load, request string, times []time.Duration, length time.Duration) OrdersRow {
	slices.Sort(times)
	within := func(share float64) float64 {
		return times[int(math.Ceil(share*float64(len(times))))-1].Seconds()
	}
	return OrdersRow{
		Load: load, Request: request, N: len(times), Median: within(0.5), P99: within(0.99), Max: within(1),
		Seconds: length.Seconds(),
	}
}

// add adds the rows of a condition, and notes the targets that they miss. A team has none, since its answer
// waits for a second robot. Nor has the load with no pause, which takes all the CPU that there is.
func (r *OrdersReport) add(condition string, rows []OrdersRow) {
	for i, row := range rows {
		row.Condition = condition
		if condition != Drive {
			row.Late = nil
		}
		r.Rows = append(r.Rows, row)

		if condition != Team && row.Load == loadSteady && row.Request == "order" &&
			row.P99 >= orderTarget.Seconds() {
			r.Misses = append(r.Misses, fmt.Sprintf("%s: the p99 of an order is %.0f ms, and not under %v",
				condition, 1000*row.P99, orderTarget))
		}
		first := i == 0 || rows[i-1].Load != row.Load
		if first && row.Load != loadFlat && row.Late != nil && *row.Late > 0 {
			r.Misses = append(r.Misses, fmt.Sprintf("%s: %d of %d cycles came late under the load %q",
				condition, *row.Late, row.Cycles, row.Load))
		}
	}
}

// Print writes the report as a table, with its misses beneath.
func (r *OrdersReport) Print(out io.Writer) error {
	var text strings.Builder
	text.WriteString("\tload\trequest\tcount\ta second\tmedian\tp99\tworst\tpending\tcycles\tlate\tcores\n")
	for i, row := range r.Rows {
		fmt.Fprintf(&text, "%s\t%s\t%s\t%d\t%.0f\t%.0f ms\t%.0f ms\t%.0f ms\t", row.Condition, row.Load,
			row.Request, row.N, float64(row.N)/row.Seconds, 1000*row.Median, 1000*row.P99, 1000*row.Max)
		late := "-"
		if row.Late != nil {
			late = strconv.Itoa(*row.Late)
		}
		if i > 0 && r.Rows[i-1].Load == row.Load {
			text.WriteString("\t\t\t\n")
		} else {
			fmt.Fprintf(&text, "%d\t%d/%.0f\t%s\t%.2f\n", row.Pending, row.Cycles, 10*row.Seconds, late, row.CPU)
		}
	}
	fmt.Fprintf(&text, "\nEach of %d clients follows the events. Under the steady load it orders, gets and"+
		" cancels every %g s.\nThe cycles are those that were run, of those that were due.\n", r.Clients, r.Pause)
	for _, miss := range r.Misses {
		text.WriteString("missed: " + miss + "\n")
	}

	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	if _, err := io.WriteString(table, text.String()); err != nil {
		return err
	}
	return table.Flush()
}
