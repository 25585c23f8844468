package bench

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/lab/experiment"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/internal/view/trace"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/sim/gazebo"
)

// The start and goal of the BARN challenge (Benchmark for Autonomous Robot Navigation).
var (
	barnStart = geom.NewPose(-2.25, 3, math.Pi/2)
	barnGoal  = geom.Point{X: -2.25, Y: 13}
)

const (
	barnRadius      = 1.0 // m; the robot has arrived within this of the goal
	barnStartRadius = 0.1 // m; the clock starts once the robot is this far from the start
	barnSpeed       = 2.0 // m/s along the reference path, which gives the optimal time

	// barnLimit is the challenge's time limit. A robot without a lidar is allowed barnSonarLimit.
	barnLimit, barnSonarLimit = 100 * time.Second, 300 * time.Second

	// barnSurroundings is how far from start and goal the robot may go, in metres.
	barnSurroundings = 5.0
)

// Barn holds the settings of the BARN benchmark.
type Barn struct {
	Path   string
	Worlds int // how many worlds to run, spread evenly over the folder; 0 for all

	// Gazebo, unless it is nil, has the worlds run in Gazebo, one at a time, until the context ends.
	Gazebo context.Context
}

// barnRun is a journey that is timed and scored by the challenge's rules.
type barnRun struct {
	*journey
	optimal float64 // s; the challenge's optimal time for the world
	took    float64 // s
}

// Barn drives through cluttered worlds with no map, Count times through each.
func (b Driving) Barn(choice Barn) (*Report, error) {
	worlds, err := readBarn(choice.Path)
	if err != nil {
		return nil, err
	}
	worlds = evenlySpaced(worlds, choice.Worlds)

	runs := map[*journey]*barnRun{}
	report := newReport("The best score is 0.5. Time runs until arrival, a touch or the end.",
		metric{"score", "score", asMean("%.4f"), func(j *journey) float64 { return runs[j].score() }},
		arrivals, collisions,
		metric{"time", "time", asMean("%.1f s"), func(j *journey) float64 { return runs[j].took }})

	for m, model := range b.Models {
		var journeys []*journey
		for _, w := range worlds {
			random := b.stream(fmt.Sprint("world ", w.number))
			for range b.Count {
				run := newBarnRun(w, model, random)
				runs[run.journey] = run
				journeys = append(journeys, run.journey)
			}
		}

		condition := "sim"
		progress := b.Progress.Part(m, len(b.Models))
		if choice.Gazebo != nil {
			condition = "gazebo"
			err = experiment.InParallel(len(journeys), 1, progress, func(i int) error {
				j := journeys[i]
				world := gazebo.NewLockStep(choice.Gazebo, j.Scenario, gazebo.Options{Seed: j.options.Seed})
				defer world.Close()
				j.options.World = world
				return b.run(condition, i, j)
			})
		} else {
			shareAtlas(journeys)
			err = b.drive(condition, journeys, progress)
		}
		if err != nil {
			return nil, err
		}
		report.addJourneys(condition, model.Name, journeys)
		report.noteFailures(condition, model.Name, journeys)
	}
	return report, nil
}

// evenlySpaced returns count items that are spread evenly over a list, or all of them for 0.
func evenlySpaced[T any](all []T, count int) (some []T) {
	if count == 0 || count >= len(all) {
		return all
	}
	for i := range count {
		some = append(some, all[(2*i+1)*len(all)/(2*count)])
	}
	return some
}

func newBarnRun(w barnWorld, model *robot.Model, random *rand.Rand) *barnRun {
	blank := &site.Site{Bounds: geom.BoxAround(barnStart.Point, barnGoal).Grow(barnSurroundings)}
	r := &barnRun{
		journey: newJourney(blank, model, barnStart, barnGoal, 0, random), optimal: w.reference / barnSpeed,
	}
	r.label = fmt.Sprintf("world %d with seed %d", w.number, r.options.Seed)
	r.World.Obstacles = w.cylinders
	r.strict = true

	limit := barnLimit
	if model.Lidar == nil {
		limit = barnSonarLimit
	}
	r.Limit = spareTime + limit

	touched := false
	r.options.Observers = append(r.options.Observers, func(message local.Message) {
		event, _ := message.Body.(msgs.WorldEvent)
		touched = touched || event.Collision
	})

	var began time.Duration
	moved := false
	r.watch = func(s trace.Sample) bool {
		moved = moved || s.Pose.Distance(barnStart.Point) >= barnStartRadius
		if !moved {
			began = s.Time
		}

		r.took = (s.Time - began).Seconds()
		if s.Time-began > limit {
			r.failure = fmt.Sprintf("after %s it is %s at %s", text.Span(limit), s.Status.State,
				text.Position(s.Pose.X, s.Pose.Y))
		}
		r.arrived = !touched && r.failure == "" && s.Pose.Distance(barnGoal) <= barnRadius
		return r.arrived || r.failure != ""
	}
	return r
}

// score returns the challenge's metric, from 0 for a failure to 0.5 at best.
func (r *barnRun) score() float64 {
	return oneIf(r.arrived) * r.optimal / geom.Clamp(r.took, 2*r.optimal, 8*r.optimal)
}
