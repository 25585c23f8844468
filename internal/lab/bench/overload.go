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

// An overload has overloadSize missions, each a service of up to maxService in a room of its own.
// Their deadlines leave time for about half of them.
const (
	overloadSize = 7
	maxService   = 30 * time.Second
	soonestDue   = 40 * time.Second
	latestDue    = 300 * time.Second
)

// Overload is the benchmark of the whole stack against the optimal order of missions, found by brute force.
type Overload struct {
	Count int
	Seed  uint64

	// Progress is told of each run that is done. It is called from several goroutines.
	Progress func(done, total int)
}

// OverloadReport is the result of Overload.
type OverloadReport struct {
	Rows       []Row   `json:"rows"`
	Share      float64 `json:"share"`   // the worth earned, in per cent of the optimum
	Least      float64 `json:"least"`   // the per cent of the optimum in the worst overload
	Matched    int     `json:"matched"` // the overloads in which the robot earned the optimum
	Collisions int     `json:"collisions"`
}

// Run runs the benchmark. It also drives every leg of the building, so that brute force has true
// travel times.
func (b Overload) Run() (*OverloadReport, error) {
	model, err := load.Model("nomad200")
	if err != nil {
		return nil, err
	}
	base := workload(workplace(), model, time.Hour, 0, 0)
	base.Limit = time.Hour
	rooms := len(base.Site.Places)
	atlas := navigator.NewAtlas(base.Site, model)

	var runs []*scenario.Scenario
	for from := range rooms + 1 {
		for to := range rooms {
			runs = append(runs, legScenario(*base, from, to))
		}
	}
	legs := len(runs)
	for i := range b.Count {
		runs = append(runs, overloadScenario(*base, rand.New(rand.NewPCG(b.Seed, uint64(i)))))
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

// legScenario returns a drive to a room: from another room, facing as the robot enters it, or from
// the start if from is past the last room. The robot is named after the room that it sets off from.
func legScenario(s scenario.Scenario, from, to int) *scenario.Scenario {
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

func overloadScenario(s scenario.Scenario, random *rand.Rand) *scenario.Scenario {
	upTo := func(limit time.Duration) time.Duration { return time.Duration(random.Int64N(int64(limit))) }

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

// bestWorth returns the most worth that the remaining missions can earn, by trying every order of
// every subset. done is the bit set of the missions that are done.
func bestWorth(
	missions []scenario.Mission, takes map[[2]string]float64, at string, now float64, done int,
) float64 {
	best := 0.0
	for i, m := range missions {
		finish := now + takes[[2]string{at, m.Name}] + m.Task[0].Service.Seconds()
		if done&(1<<i) == 0 && finish <= m.Deadline.Seconds() {
			best = max(best, m.Importance+1+bestWorth(missions, takes, m.Name, finish, done|1<<i))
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
		best[i] = bestWorth(s.Missions, takes, s.Robot.Name, 0, 0)
		for j, m := range s.Missions {
			offered[i] += m.Importance + 1
			if results[i].Missions[j].Status == msgs.MissionAchieved {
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
