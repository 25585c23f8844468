package bench

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/robot"
)

// Errands drives random errands on the ROS maps at a path. It puts one unmapped obstacle on every
// spacing metres of route, or none if spacing is 0.
func (b Driving) Errands(path string, spacing float64) (*Report, error) {
	speedups := metric{"speedup", "speed-up", asMean("%.0fx"),
		func(j *journey) float64 { return j.result.Time / j.elapsed.Seconds() }}
	pieces := metric{"clutter", "clutter", asMean("%.1f"),
		func(j *journey) float64 { return float64(len(j.World.Obstacles)) }}
	report := newReport("From distance on, the columns are means over errands. Clutter is in pieces.",
		arrivals, collisions, distances, pieces, times, worstErrors, speedups)

	return report, b.onEachMap(path, report, func(model *robot.Model, floors []floor, progress Progress) error {
		var all []*journey
		for i, f := range floors {
			journeys := b.errandsOn(f, model, spacing)
			if len(journeys) == 0 {
				report.skip(f.name, "it has no room for an errand of "+model.Name)
			}

			if err := b.drive(f.name, journeys, progress.Part(i, len(floors))); err != nil {
				return err
			}
			report.addJourneys(f.name, model.Name, journeys)
			report.noteFailures(f.name, model.Name, journeys)
			all = append(all, journeys...)
		}
		report.addJourneys(allMaps, model.Name, all)
		return nil
	})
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

// errandsOn returns Count random errands with clutter, or none if the map has no room for an errand.
func (b Driving) errandsOn(f floor, model *robot.Model, spacing float64) (journeys []*journey) {
	space, random := newFreeSpace(f.site, model.Body), b.stream(f.name)
	for range b.Count {
		way := space.randomRoute(random)
		if way == nil {
			break
		}

		pieces := 0
		if spacing > 0 {
			pieces = int(math.Ceil(way.length() / spacing))
		}
		way, clutter := space.addClutter(way, pieces, random)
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
