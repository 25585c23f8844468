package bench

import (
	"fmt"
	"math"
	"math/rand/v2"
	"sync"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/lab/building"
	"github.com/milou-robot/milou/internal/lab/experiment"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/nodes/navigator"
)

// errandsPerWorld is how many errands share one true building, which is costly to make on a large map.
const errandsPerWorld = 4

// changedShares are the shares of the furniture that change in successive worlds.
var changedShares = []float64{1, 0.5, 1, 0.25, 0, 1}

// mappedBuilding is a building with what one model's errands need of its map. Goroutines may share it.
type mappedBuilding struct {
	*building.Building
	model *robot.Model
	atlas *navigator.Atlas

	searching sync.Mutex // guards the search of space
	space     *freeSpace
}

func newMappedBuilding(b *building.Building, model *robot.Model) *mappedBuilding {
	return &mappedBuilding{
		Building: b, model: model,
		atlas: navigator.NewAtlas(b.Site, model), space: newFreeSpace(b.Site, model.Body),
	}
}

// wayBetween returns the shortest route on the map, or nil if there is none or an end has no room to turn.
func (m *mappedBuilding) wayBetween(start, goal geom.Point) polyline {
	if !m.space.canTurnAt(start) || !m.space.canTurnAt(goal) {
		return nil
	}
	m.searching.Lock()
	defer m.searching.Unlock()
	return m.space.shortestPath(start, goal, math.Inf(1), nil)
}

// changedWorld is a true building that differs from its map.
type changedWorld struct {
	mapped *mappedBuilding
	truth  *site.Site
	space  *freeSpace // of the truth
	label  string
}

// change returns a world in which a share of the furniture has changed.
func (m *mappedBuilding) change(share float64, random *rand.Rand) *changedWorld {
	truth := m.Change(share, random)
	return &changedWorld{
		mapped: m, truth: truth, space: newFreeSpace(truth, m.model.Body),
		label: fmt.Sprintf("%.0f%% changed", 100*share),
	}
}

// randomWays returns the true route and the map's route between a random start and goal. Both are nil if the
// world has no room for an errand.
func (w *changedWorld) randomWays(random *rand.Rand) (way, mapWay polyline) {
	way = w.space.randomRouteIf(random, func(start, goal geom.Point) bool {
		mapWay = w.mapped.wayBetween(start, goal)
		return mapWay != nil
	})
	return way, mapWay
}

// fairLength returns the metres that an errand is given time for. If the true route is a detour, the robot
// may first follow the map's route to its end, find it shut, and come back.
func fairLength(way, mapWay polyline) float64 {
	const minDetour = 2.0 // m; less than this is a swerve round furniture

	if way.length() < mapWay.length()+minDetour {
		return way.length()
	}
	return way.length() + 2*mapWay.length()
}

// journeyAlong returns the errand from one end of a true route to the other.
func (w *changedWorld) journeyAlong(way, mapWay polyline, random *rand.Rand) *journey {
	start := geom.Pose{Point: way[0], Yaw: geom.Wrap(uniform(random, -math.Pi, math.Pi))}
	j := newJourney(w.mapped.Site, w.mapped.model, start, way[len(way)-1], fairLength(way, mapWay), random)
	j.World.Building, j.options.Atlas = w.truth, w.mapped.atlas
	j.label = w.label + ", " + j.label
	return j
}

// series is the errands of one condition and model, in changed worlds.
type series struct {
	name string

	// world returns the world of an index, which counts from 0.
	world func(index int, random *rand.Rand) *changedWorld

	// errand returns a random errand, or nil if the world has no room for one.
	errand func(*changedWorld, *rand.Rand) (*journey, error)
}

// worldsOn returns the worlds of a series on a real map. They share one atlas.
func worldsOn(f floor, model *robot.Model) func(int, *rand.Rand) *changedWorld {
	mapped := sync.OnceValue(func() *mappedBuilding { return newMappedBuilding(f.survey(), model) })
	return func(index int, random *rand.Rand) *changedWorld {
		return mapped().change(changedShares[index%len(changedShares)], random)
	}
}

// runSeries runs Count errands, or only the one that Number names, and notes their failures in a report.
// Each world and each errand has its own random numbers, so neither depends on which others are run.
func (b Driving) runSeries(
	s series, model *robot.Model, report *Report, progress Progress,
) (journeys []*journey, err error) {
	first, end := 0, b.Count
	if b.Number > 0 {
		first, end = b.Number-1, b.Number
	}

	firstWorld := first / errandsPerWorld
	byWorld := make([][]*journey, (end-1)/errandsPerWorld+1-firstWorld)
	err = experiment.InParallel(len(byWorld), 0, progress, func(job int) error {
		index := firstWorld + job
		w := s.world(index, b.stream(fmt.Sprint(s.name, " world ", index)))

		for i := max(first, index*errandsPerWorld); i < min(end, (index+1)*errandsPerWorld); i++ {
			j, err := s.errand(w, b.stream(fmt.Sprint(s.name, " errand ", i)))
			if err != nil || j == nil {
				return err
			}
			if err := b.run(s.name, i, j); err != nil {
				return err
			}
			j.Site, j.World.Building = nil, nil // the report needs neither, and they are large
			byWorld[job] = append(byWorld[job], j)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}

	for _, some := range byWorld {
		journeys = append(journeys, some...)
	}
	if len(journeys) == 0 {
		report.skip(s.name, "it has no room for an errand of "+model.Name)
	}
	report.noteFailures(s.name, model.Name, journeys)
	return journeys, nil
}
