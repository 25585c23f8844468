package bench

import (
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/planning/schedule"
)

// Orienteering is the scheduler's result on one instance of the orienteering problem with time
// windows (OPTW).
type Orienteering struct {
	Instance  string   `json:"instance"`
	Score     float64  `json:"score"`
	Route     []int    `json:"route"`
	Seconds   float64  `json:"seconds"`
	BestKnown *float64 `json:"best_known,omitempty"`
	Gap       *float64 `json:"gap,omitempty"` // the shortfall, in per cent of the best known score
}

// OrienteeringReport holds the results for a file or a folder. For one file it also embeds that
// file's result.
type OrienteeringReport struct {
	*Orienteering
	Instances []Orienteering `json:"instances"`
	MeanGap   *float64       `json:"mean_gap,omitempty"`
}

// Orienteer runs the scheduler on an instance, or on each .txt file of a folder.
func Orienteer(path string, seed uint64, progress func(done, total int)) (*OrienteeringReport, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, fmt.Errorf("%s: cannot open it: %w", path, yamlfile.Cause(err))
	}

	folder, paths := filepath.Dir(path), []string{path}
	if info.IsDir() {
		folder, paths = path, instancesIn(path)
		if len(paths) == 0 {
			return nil, fmt.Errorf("%s: it holds no instance; give a folder of .txt files, or one file", path)
		}
	}
	bests, err := readBestKnown(filepath.Join(folder, "best_known.csv"))
	if err != nil {
		return nil, err
	}

	report, gaps, compared := &OrienteeringReport{}, 0.0, 0.0
	for i, path := range paths {
		progress(i, len(paths))
		nodes, err := readInstance(path)
		if err != nil {
			return nil, err
		}

		result := solveOPTW(nodes, seed)
		result.Instance = strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
		if best := bests[result.Instance]; best > 0 {
			result.BestKnown, result.Gap = &best, new(100*(best-result.Score)/best)
			gaps += *result.Gap
			compared++
			report.MeanGap = new(gaps / compared)
		}
		report.Instances = append(report.Instances, result)
	}

	if !info.IsDir() {
		report.Orienteering = &report.Instances[0]
	}
	return report, nil
}

func instancesIn(folder string) (paths []string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if strings.EqualFold(filepath.Ext(entry.Name()), ".txt") {
			paths = append(paths, filepath.Join(folder, entry.Name()))
		}
	}
	return paths
}

// solveOPTW makes a job of each node, and schedules the jobs as a robot does: it admits them one by
// one, and then searches.
func solveOPTW(nodes []optwNode, seed uint64) Orienteering {
	began := time.Now()
	times := make([]float64, 0, len(nodes)*len(nodes))
	for _, from := range nodes {
		for _, to := range nodes {
			times = append(times, math.Floor(10*from.at.Distance(to.at)+1e-9)/10)
		}
	}

	world := &schedule.World{Now: nodes[0].opens, Travel: func(from, to int, _ float64) schedule.Leg {
		return schedule.Leg{Time: times[from*len(nodes)+to]}
	}}
	tour := schedule.New(world)
	tour.EndAt(0, nodes[0].closes)

	var jobs []*schedule.Job
	for place, n := range nodes {
		if place > 0 && n.score > 0 {
			job := &schedule.Job{Worth: n.score, Due: schedule.Never}
			job.SetPlan(&schedule.Plan{Visit: &schedule.Visit{
				Place: place, Exit: place, Opens: n.opens, Closes: n.closes, Service: n.service, Quality: 1,
			}})
			jobs = append(jobs, job)
			world.Count(job)
			tour.Admit(job)
		}
	}

	search := tour.Search(tour.Outsiders(jobs), schedule.Effort(len(jobs)), seed)
	search.Work(math.MaxInt32)

	result := Orienteering{Route: []int{}}
	for _, stop := range search.Best().Stops() {
		if stop.Place != 0 {
			result.Score += nodes[stop.Place].score
			result.Route = append(result.Route, nodes[stop.Place].id)
		}
	}
	result.Seconds = time.Since(began).Round(time.Millisecond).Seconds()
	return result
}

// Print writes the report as a table.
func (r *OrienteeringReport) Print(out io.Writer) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "instance\tscore\tbest known\tgap\tvisits\ttime")
	for _, o := range r.Instances {
		against := "\t"
		if o.Gap != nil {
			against = fmt.Sprintf("%g\t%.2f%%", *o.BestKnown, *o.Gap)
		}
		fmt.Fprintf(table, "%s\t%g\t%s\t%d\t%.2f s\n", o.Instance, o.Score, against, len(o.Route), o.Seconds)
	}

	if r.Orienteering != nil {
		fmt.Fprintln(table, "\nRoute:", strings.Trim(fmt.Sprint(r.Route), "[]"))
	} else if r.MeanGap != nil {
		fmt.Fprintf(table, "\nThe mean gap is %.2f%%.\n", *r.MeanGap)
	}
	return table.Flush()
}
