package bench

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/robot"
)

// Errands drives random errands in changed buildings, which it makes from the ROS maps at a path. It puts
// one unmapped obstacle on every spacing metres of route, or none if spacing is 0.
func (b Driving) Errands(path string, spacing float64) (*Report, error) {
	speedups := metric{"speedup", "speed-up", asMean("%.0fx"),
		func(j *journey) float64 { return j.result.Time / j.elapsed.Seconds() }}
	pieces := metric{"clutter", "clutter", asMean("%.1f"),
		func(j *journey) float64 { return float64(len(j.World.Obstacles)) }}
	report := newReport("From distance on, the columns are means over errands. Clutter is in pieces.",
		arrivals, falseArrivals, collisions, withinThreeSigma, distances, pieces, times, worstErrors, speedups)

	return report, b.onEachMap(path, report, func(model *robot.Model, floors []floor, progress Progress) error {
		var all []series
		for _, f := range floors {
			all = append(all, series{f.name, worldsOn(f, model), clutteredErrand(spacing)})
		}
		return b.reportSeries(report, model, progress, all)
	})
}

// clutteredErrand returns a maker of random errands with clutter on their true routes.
func clutteredErrand(spacing float64) func(*changedWorld, *rand.Rand) (*journey, error) {
	return func(w *changedWorld, random *rand.Rand) (*journey, error) {
		way, mapWay := w.randomWays(random)
		if way == nil {
			return nil, nil
		}

		round, clutter := w.space.addClutter(way, clutterCount(way, spacing), random)
		j := w.journeyAlong(way, mapWay, random)
		j.Limit = timeLimit(w.mapped.model, fairLength(way, mapWay)+round.length()-way.length())
		j.World.Obstacles = clutter
		return j, nil
	}
}

// clutterCount returns how many obstacles a route gets: one for every spacing metres, or none if that is 0.
func clutterCount(way polyline, spacing float64) int {
	if spacing == 0 {
		return 0
	}
	return int(math.Ceil(way.length() / spacing))
}

// onEachMap reads the maps at a path, and calls try with them for each model.
func (b Driving) onEachMap(
	path string, report *Report, try func(*robot.Model, []floor, Progress) error,
) error {
	floors, err := findMaps(path, report)
	for i := 0; i < len(b.Models) && err == nil && len(floors) > 0; i++ {
		err = try(b.Models[i], floors, b.Progress.Part(i, len(b.Models)))
	}

	if err == nil && len(report.Rows) == 0 {
		why := "give a folder with map_server YAML files in it"
		if len(report.Skipped) > 0 {
			why = report.Skipped[0].Reason
		}
		return fmt.Errorf("%s: no map to run errands on: %s", path, why)
	}
	return err
}

// errandsOn returns Count random errands with clutter in a building that is as its map says. It returns none
// if the map has no room for an errand.
func (b Driving) errandsOn(f floor, model *robot.Model, spacing float64) (journeys []*journey) {
	space, random := newFreeSpace(f.site, model.Body), b.stream(f.name)
	for range b.Count {
		way := space.randomRoute(random)
		if way == nil {
			break
		}

		way, clutter := space.addClutter(way, clutterCount(way, spacing), random)
		j := f.journeyAlong(way, model, random)
		j.World.Obstacles = clutter
		journeys = append(journeys, j)
	}
	shareAtlas(journeys)
	return journeys
}

func (f floor) journeyAlong(way polyline, model *robot.Model, random *rand.Rand) *journey {
	start := geom.Pose{Point: way[0], Yaw: uniform(random, -math.Pi, math.Pi)}
	return newJourney(f.site, model, start, way[len(way)-1], way.length(), random)
}
