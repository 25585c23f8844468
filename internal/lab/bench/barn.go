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

// The rules of the BARN challenge.
var (
	barnStart = geom.NewPose(-2.25, 3, math.Pi/2)
	barnGoal  = geom.Point{X: -2.25, Y: 13}
)

const (
	barnRadius = 1.0 // m from the goal
	barnOff    = 0.1 // m from the start, where the clock starts
	barnSpeed  = 2.0 // m/s along the reference path, which gives the optimal time

	// A robot without a lidar is allowed longer than the challenge's own.
	barnLimit, barnSonarLimit = 100 * time.Second, 300 * time.Second

	// barnSurroundings is how far from start and goal the robot may go, in metres.
	barnSurroundings = 5.0
)

// Barn holds the choices for BARN's worlds.
type Barn struct {
	Path   string
	Worlds int // so many, spread evenly over those there are; 0 for all

	// Gazebo runs them there, one at a time, until it is done. It may be nil.
	Gazebo context.Context
}

// barnRun is a journey by the challenge's rules.
type barnRun struct {
	*journey
	optimal float64 // s
	took    float64 // s
}

// Barn drives through cluttered worlds with no map, Count times through each.
func (b Driving) Barn(choice Barn) (*Report, error) {
	worlds, err := readBarn(choice.Path)
	if err != nil {
		return nil, err
	}
	worlds = spread(worlds, choice.Worlds)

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
				runs[run.journey], journeys = run, append(journeys, run.journey)
			}
		}

		condition, progress := "sim", b.Progress.Part(m, len(b.Models))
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
		report.add(condition, model.Name, journeys)
		report.noteFailures(condition, model.Name, journeys)
	}
	return report, nil
}

// spread returns so many of a list, evenly spaced, or all for 0.
func spread[T any](all []T, count int) (some []T) {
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
	r.World.Obstacles, r.strict = w.cylinders, true

	limit := barnLimit
	if model.Lidar == nil {
		limit = barnSonarLimit
	}
	r.Limit = spareTime + limit

	touched := false
	r.options.Onlookers = append(r.options.Onlookers, func(message local.Message) {
		event, _ := message.Body.(msgs.WorldEvent)
		touched = touched || event.Collision
	})

	var began time.Duration
	moved := false
	r.watch = func(s trace.Sample) bool {
		if moved = moved || s.Pose.Distance(barnStart.Point) >= barnOff; !moved {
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

func (r *barnRun) score() float64 {
	return oneIf(r.arrived) * r.optimal / geom.Clamp(r.took, 2*r.optimal, 8*r.optimal)
}
