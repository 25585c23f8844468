package bench

import (
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"time"

	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/lab/experiment"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator"
)

// An overload has so many missions, each a service of up to maxService in a room
// of its own. Their deadlines leave time for about half.
const (
	overloadSize = 7
	maxService   = 30 * time.Second
	soonestDue   = 40 * time.Second
	latestDue    = 300 * time.Second
)

// Overload is the benchmark of the whole stack against the best order there is.
type Overload struct {
	Count int
	Seed  uint64

	// Progress is told of each run that is done. It is called from several goroutines.
	Progress func(done, total int)
}

// OverloadReport is its result.
type OverloadReport struct {
	Rows       []Row   `json:"rows"`
	Share      float64 `json:"share"` // of the best orders' worth that was earned, in per cent
	Least      float64 `json:"least"` // the same, in the worst case
	Matched    int     `json:"matched"`
	Collisions int     `json:"collisions"`
}

// Run first drives every leg of the building, for brute force to have true times.
func (b Overload) Run() (*OverloadReport, error) {
	model, err := load.Model("nomad200")
	if err != nil {
		return nil, err
	}
	base := workload(building(), model, time.Hour, 0, 0)
	base.Limit = time.Hour
	rooms, atlas := len(base.Site.Places), navigator.NewAtlas(base.Site, model)

	var runs []*scenario.Scenario
	for from := range rooms + 1 {
		for to := range rooms {
			runs = append(runs, leg(*base, from, to))
		}
	}
	legs := len(runs)
	for i := range b.Count {
		runs = append(runs, overload(*base, rand.New(rand.NewPCG(b.Seed, uint64(i)))))
	}

	results := make([]*run.Result, len(runs))
	if err := experiment.InParallel(len(runs), 0, b.Progress, func(i int) (err error) {
		results[i], err = run.Run(runs[i], run.Options{Seed: b.Seed + uint64(i), Atlas: atlas})
		return err
	}); err != nil {
		return nil, err
	}

	takes := map[[2]string]float64{}
	for i, result := range results[:legs] {
		takes[[2]string{runs[i].Robot.Name, result.Intentions[0].Goal}] =
			result.Missions[0].Finished - result.Intentions[0].Time
	}
	return compareOrders(runs[legs:], results[legs:], takes), nil
}

// leg is a journey to a room, from the start or from a room as the robot enters it.
// The robot is named after where it sets off.
func leg(s scenario.Scenario, from, to int) *scenario.Scenario {
	if places := s.Site.Places; from < len(places) {
		inwards := math.Copysign(math.Pi/2, places[from].At.Y-s.Robot.Start.Y)
		s.Robot.Name, s.Robot.Start = places[from].Name, geom.Pose{Point: places[from].At, Yaw: inwards}
	}
	s.Missions = []scenario.Mission{{MissionGoal: msgs.MissionGoal{
		Name: "leg", Task: []msgs.TaskNode{{Kind: msgs.TaskGoto,
			Place: msgs.Place{Name: s.Site.Places[to].Name}}},
	}}}
	return &s
}

func overload(s scenario.Scenario, random *rand.Rand) *scenario.Scenario {
	upTo := func(most time.Duration) time.Duration { return time.Duration(random.Int64N(int64(most))) }

	for _, room := range random.Perm(len(s.Site.Places))[:overloadSize] {
		name := s.Site.Places[room].Name
		s.Missions = append(s.Missions, scenario.Mission{MissionGoal: msgs.MissionGoal{
			Name: name, Importance: float64(random.IntN(topImportance + 1)),
			Deadline: soonestDue + upTo(latestDue-soonestDue),
			Task: []msgs.TaskNode{{Kind: msgs.TaskGoto, Place: msgs.Place{Name: name},
				Service: upTo(maxService)}},
		}})
	}
	return &s
}

// bestOrder tries every order of every set of the missions that are not yet done.
func bestOrder(
	missions []scenario.Mission, takes map[[2]string]float64, at string, now float64, done int,
) float64 {
	best := 0.0
	for i, m := range missions {
		finish := now + takes[[2]string{at, m.Name}] + m.Task[0].Service.Seconds()
		if done&(1<<i) == 0 && finish <= m.Deadline.Seconds() {
			best = max(best, m.Importance+1+bestOrder(missions, takes, m.Name, finish, done|1<<i))
		}
	}
	return best
}

func compareOrders(
	runs []*scenario.Scenario, results []*run.Result, takes map[[2]string]float64,
) *OverloadReport {
	report := &OverloadReport{Least: math.Inf(1)}
	earned, best, offered := make([]float64, len(runs)), make([]float64, len(runs)), make([]float64, len(runs))

	for i, s := range runs {
		best[i] = bestOrder(s.Missions, takes, s.Robot.Name, 0, 0)
		for j, m := range s.Missions {
			if offered[i] += m.Importance + 1; results[i].Missions[j].Status == msgs.MissionAchieved {
				earned[i] += m.Importance + 1
			}
		}

		if earned[i] >= best[i] {
			report.Matched++
		}
		report.Least = min(report.Least, 100*earned[i]/best[i])
		report.Collisions += results[i].Collisions
	}

	report.Rows = []Row{
		newRow("overload", ours, "worth", earned), newRow("overload", "brute force", "worth", best),
		newRow("overload", "all missions", "worth", offered),
	}
	report.Share = 100 * report.Rows[0].Mean / report.Rows[1].Mean
	return report
}

// Print writes the report in a few sentences.
func (r *OverloadReport) Print(out io.Writer) error {
	_, err := fmt.Fprintf(out, "Of a mean worth of %.1f, the best order earns %.1f"+
		" and the robot earned %.1f: %.1f%% of it.\n"+
		"It matched the best in %d of %d overloads, and earned %.0f%% of it at worst. Collisions: %d.\n",
		r.Rows[2].Mean, r.Rows[1].Mean, r.Rows[0].Mean, r.Share, r.Matched, r.Rows[0].N, r.Least, r.Collisions)
	return err
}
