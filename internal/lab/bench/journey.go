package bench

import (
	"cmp"
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/lab/experiment"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/internal/view/plot"
	"github.com/milou-robot/milou/internal/view/trace"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator"
)

// A journey is allowed spareTime, plus slowness times what its shortest route would take at the
// robot's top speed, or at fairSpeed if that is less.
const (
	spareTime = time.Minute
	slowness  = 3
	fairSpeed = 0.5 // m/s
)

// Driving holds the settings that the navigator's benchmarks share. Its exported methods are those
// benchmarks. Only their timings vary between runs with one seed.
type Driving struct {
	Models   []*robot.Model
	Count    int // journeys for each condition and model
	Seed     uint64
	Plots    string // the folder to draw each failure in, if any
	Progress Progress

	// RobotFiles holds the path of each model that is not built in, for the scenarios of failures.
	RobotFiles map[*robot.Model]string

	// Only and Number narrow Changed, Errands and Lost to some conditions, and to one errand of each. A
	// condition is run if its name contains a text in Only. Number counts from 1. Their zero values narrow
	// nothing.
	Only   []string
	Number int
}

// stream returns the random numbers for one named part of a benchmark.
func (b Driving) stream(name string) *rand.Rand {
	hash := fnv.New64a()
	hash.Write([]byte(name))
	return rand.New(rand.NewPCG(b.Seed, hash.Sum64()))
}

func uniform(random *rand.Rand, low, high float64) float64 { return low + (high-low)*random.Float64() }

// journey is one run of the whole stack: first its scenario, and after the run its outcome.
type journey struct {
	*scenario.Scenario
	label   string // tells the journey from others of the same condition
	options run.Options

	// watch sees each cycle, and ends the run by returning true. It may be nil.
	watch  func(trace.Sample) (over bool)
	strict bool // only watch judges arrival, and not the mission's result

	number     int // counts from 1 within its condition
	result     *run.Result
	arrived    bool
	excused    bool          // failing to arrive does not count as a failure
	failure    string        // why the robot did not arrive, or what it touched
	worstError float64       // m; the largest localisation error
	elapsed    time.Duration // on the wall clock

	cycles      int
	boundCycles int           // cycles in which the error was at most three times the stated uncertainty
	asking      time.Duration // how long the robot has been asking for help
	asks        bool          // the robot ends lost, and says so
}

// newJourney returns a journey to a goal. Its time limit follows from the length of the shortest route.
func newJourney(
	s *site.Site, model *robot.Model, start geom.Pose, goal geom.Point, length float64, random *rand.Rand,
) *journey {
	j := &journey{options: run.Options{Seed: uint64(random.Uint32())}, Scenario: &scenario.Scenario{
		Site:  s,
		Robot: scenario.Robot{Name: model.Name, Model: model, Start: start},
		Missions: []scenario.Mission{{MissionGoal: msgs.MissionGoal{
			Name: "errand", Task: []msgs.TaskNode{goTo(goal)},
		}}},
		Limit:       timeLimit(model, length),
		GiveUpAfter: task.DefaultGiveUpAfter,
	}}
	j.label = fmt.Sprintf("from [%.3f, %.3f, %.3f] to [%.3f, %.3f] with seed %d",
		start.X, start.Y, start.Yaw, goal.X, goal.Y, j.options.Seed)
	return j
}

func goTo(p geom.Point) msgs.TaskNode {
	return msgs.TaskNode{Kind: msgs.TaskGoto, Place: msgs.Place{X: p.X, Y: p.Y, Radius: site.DefaultRadius}}
}

func timeLimit(model *robot.Model, length float64) time.Duration {
	return spareTime + time.Duration(slowness*length/min(model.Speed.Linear, fairSpeed))*time.Second
}

// shareAtlas builds the navigator's static map once, for journeys that have the same site and model.
func shareAtlas(journeys []*journey) {
	var atlas *navigator.Atlas
	for _, j := range journeys {
		if atlas == nil {
			atlas = navigator.NewAtlas(j.Site, j.Robot.Model)
		}
		j.options.Atlas = atlas
	}
}

// drive runs the journeys of one condition, in parallel.
func (b Driving) drive(condition string, journeys []*journey, progress Progress) error {
	return experiment.InParallel(len(journeys), 0, progress, func(i int) error {
		return b.run(condition, i, journeys[i])
	})
}

// run runs one journey and records its outcome. If Plots is set it plots a failure, and writes one in a
// changed world as a scenario too.
func (b Driving) run(condition string, index int, j *journey) (err error) {
	over, ended := make(chan struct{}), false
	j.number = index + 1
	options := j.options
	options.Interrupt = over
	options.Observers = append(options.Observers, trace.Sampler(func(s trace.Sample) {
		j.worstError = max(j.worstError, s.Error())
		j.cycles++
		if s.Error() <= 3*s.Status.Uncertainty {
			j.boundCycles++
		}
		if !ended && j.watch != nil && j.watch(s) {
			ended = true
			close(over)
		}
	}), func(message local.Message) {
		if event, is := message.Body.(msgs.WorldEvent); is && event.Collision && j.failure == "" {
			j.failure = "after " + text.Span(message.Time) + ", " + event.Text
		}
	})

	var picture *plot.Figure
	name := fmt.Sprintf("%s-%s-%d", j.Robot.Model.Name, condition, j.number)
	stem := filepath.Join(b.Plots, unsafeInName.ReplaceAllString(name, "_"))
	if b.Plots != "" {
		picture, _ = plot.New(j.Scenario, stem+".png") // it fails only for an unknown extension
		options.Observers = append(options.Observers, picture.See)
	}

	began := time.Now()
	if j.result, err = run.Run(j.Scenario, options); err != nil {
		return err
	}
	j.elapsed = cmp.Or(time.Since(began), time.Nanosecond)
	j.options.Atlas = nil

	j.arrived = j.arrived || j.result.Achieved() > 0 && !j.strict
	if j.asks && !j.excused {
		j.failure = cmp.Or(j.failure, "it is lost, and asks for help")
	}
	if !j.arrived && !j.excused {
		j.failure = cmp.Or(j.failure, j.result.Missions[0].Reason, "it stopped short")
	}
	if j.failure == "" || picture == nil {
		return nil
	}
	if j.World.Building != nil || len(j.World.Carries) > 0 {
		err = b.export(j, stem)
	}
	return errors.Join(err, save(stem+".png", picture.Write))
}

// watchForHelp ends a journey once the robot has said for helpTimeout that it is lost and can do no more.
func (j *journey) watchForHelp(s trace.Sample) (over bool) {
	j.asking += msgs.Cycle
	if s.Status.Cause != msgs.CauseLost || s.Status.Adequacy > 0 {
		j.asking = 0
	}
	checking := s.Status.State == msgs.StateHalted && !math.IsInf(s.Status.Uncertainty, 1)
	j.asks = j.asking > helpTimeout && !checking
	return j.asks
}

// unsafeInName matches the characters that are kept out of a file's name.
var unsafeInName = regexp.MustCompile(`[^\pL\pN_-]+`)

func save(path string, write func(io.Writer) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(write(file), file.Close())
}

// runGenerated runs a benchmark that generates its own sites, for each model and condition.
func (b Driving) runGenerated(
	report *Report, conditions []string, generate func(condition string, _ *robot.Model, _ *rand.Rand) *journey,
) (*Report, error) {
	for m, model := range b.Models {
		for c, condition := range conditions {
			random, journeys := b.stream(condition), make([]*journey, b.Count)
			for i := range journeys {
				journeys[i] = generate(condition, model, random)
			}

			progress := b.Progress.Part(m, len(b.Models))
			if err := b.drive(condition, journeys, progress.Part(c, len(conditions))); err != nil {
				return nil, err
			}
			report.addJourneys(condition, model.Name, journeys)
			report.noteFailures(condition, model.Name, journeys)
		}
	}
	return report, nil
}
