package bench

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/milou-robot/milou/internal/files/yamlfile"
)

// Deliveries has a team share out the requests of the pick-up and delivery problem with time windows (PDPTW).
type Deliveries struct {
	Robots   int           // 0 is as many as the best known solution has, or else as the instance allows
	Notice   time.Duration // how long before the depot opens the team is told of the requests
	Seed     uint64
	Progress func(done, total int)
}

// DeliveryResult is a team's result on one instance.
type DeliveryResult struct {
	Instance string  `json:"instance"`
	Robots   int     `json:"robots"`
	Requests int     `json:"requests"`
	Served   int     `json:"served"`
	Distance float64 `json:"distance"`
	Routes   [][]int `json:"routes"` // for each robot, the ids of its nodes in order, without the depot
	Seconds  float64 `json:"seconds"`

	// BestKnown is the distance of the best known solution. Gap is the excess over it, in per cent, and is
	// given only if every request is served.
	BestKnown *float64 `json:"best_known,omitempty"`
	Gap       *float64 `json:"gap,omitempty"`
}

// DeliveryReport holds the results for a file or a folder. For one file it also embeds that file's result.
type DeliveryReport struct {
	*DeliveryResult
	Instances  []DeliveryResult `json:"instances"`
	MeanServed float64          `json:"mean_served"` // in per cent of each instance's requests
	MeanGap    *float64         `json:"mean_gap,omitempty"`
}

// Run runs the team on an instance, or on each .txt file of a folder.
func (d Deliveries) Run(path string) (*DeliveryReport, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, fmt.Errorf("%s: cannot open it: %w", path, yamlfile.Cause(err))
	}
	paths := []string{path}
	if info.IsDir() {
		if paths = instancesIn(path); len(paths) == 0 {
			return nil, fmt.Errorf("%s: it holds no instance; give a folder of .txt files, or one file", path)
		}
	}

	report, gaps, compared := &DeliveryReport{}, 0.0, 0.0
	served := 0.0
	for i, path := range paths {
		d.Progress(i, len(paths))
		result, err := d.runInstance(path)
		if err != nil {
			return nil, err
		}

		report.Instances = append(report.Instances, result)
		served += float64(result.Served) / float64(result.Requests)
		if result.Gap != nil {
			gaps += *result.Gap
			compared++
			report.MeanGap = new(gaps / compared)
		}
	}

	report.MeanServed = 100 * served / float64(len(paths))
	if !info.IsDir() {
		report.DeliveryResult = &report.Instances[0]
	}
	return report, nil
}

func (d Deliveries) runInstance(path string) (DeliveryResult, error) {
	instance, err := readPDPTW(path)
	if err != nil {
		return DeliveryResult{}, err
	}
	stem := strings.TrimSuffix(path, filepath.Ext(path))
	best, err := instance.readRoutes(stem + ".sol")
	if err != nil {
		return DeliveryResult{}, err
	}

	began := time.Now()
	team := newDeliveryTeam(instance, cmp.Or(d.Robots, len(best), instance.vehicles), d.Seed)
	team.shareOut(d.Notice)

	result := DeliveryResult{
		Instance: filepath.Base(stem), Robots: len(team.robots), Requests: len(team.requests),
		Routes: team.routes(), Seconds: time.Since(began).Round(time.Millisecond).Seconds(),
	}
	for _, route := range result.Routes {
		result.Served += len(route) / 2
	}
	result.Distance = instance.distance(result.Routes)
	if known := instance.distance(best); known > 0 {
		result.BestKnown = &known
		if result.Served == result.Requests {
			result.Gap = new(100 * (result.Distance - known) / known)
			if math.Abs(*result.Gap) < 1e-9 { // the same routes, summed in another order
				*result.Gap = 0
			}
		}
	}
	return result, nil
}

// Print writes the report as a table.
func (r *DeliveryReport) Print(out io.Writer) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "instance\trobots\tserved\tdistance\tbest known\tgap\ttime")
	for _, d := range r.Instances {
		var known, gap string
		if d.BestKnown != nil {
			known = fmt.Sprintf("%.2f", *d.BestKnown)
		}
		if d.Gap != nil {
			gap = fmt.Sprintf("%.1f%%", *d.Gap)
		}
		fmt.Fprintf(table, "%s\t%d\t%d/%d\t%.2f\t%s\t%s\t%.2f s\n",
			d.Instance, d.Robots, d.Served, d.Requests, d.Distance, known, gap, d.Seconds)
	}

	fmt.Fprintln(table)
	if r.DeliveryResult != nil {
		for i, route := range r.Routes {
			fmt.Fprintf(table, "Robot %d: %s\n", i+1, cmp.Or(strings.Trim(fmt.Sprint(route), "[]"), "none"))
		}
		return table.Flush()
	}

	fmt.Fprintf(table, "On average %.1f%% of the requests are served.\n", r.MeanServed)
	if r.MeanGap != nil {
		fmt.Fprintf(table, "Where all are served, the mean gap in distance is %.1f%%.\n", *r.MeanGap)
	}
	return table.Flush()
}
