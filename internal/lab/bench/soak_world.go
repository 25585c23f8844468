package bench

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/lab/building"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator"
)

const (
	soakPeople, soakZones = 3, 2

	// A bin is put down, and a door shuts, about once in this many metres of the routes.
	binSpacing, doorSpacing = 40.0, 150.0

	// Nothing is put down or shut within soakBerth metres of the robot.
	soakBerth = 1.5

	soakPatience = 2 * time.Minute
)

// soakWorld is the building of one shift, while its errands are made up.
type soakWorld struct {
	*changedWorld
	random *rand.Rand
	cells  []int32 // where the robot has room to turn
	zones  []site.Zone
}

// newShiftJourney returns errands in a row, of about some metres, or nil if the building has no room for one.
func newShiftJourney(
	b *building.Building, index int, model *robot.Model, metres float64, random *rand.Rand,
) *journey {
	const spare = 1.3 // the robot cuts the corners of the grid's shortest paths, and gives some errands up

	mapped := &mappedBuilding{Building: b, model: model, space: newFreeSpace(b.Site, model.Body)}
	w := &soakWorld{changedWorld: mapped.change(changedShares[index%len(changedShares)], random),
		random: random}
	way, mapWay := w.randomWays(random)
	if way == nil {
		return nil
	}
	w.cells = w.space.regionOf(way[0])
	w.addZones(way[0])

	j := w.journeyAlong(way, mapWay, random)
	j.Site = j.Site.Copy()
	j.Site.Zones, j.Missions = w.zones, nil
	j.options.Atlas, j.label = navigator.NewAtlas(j.Site, model), w.label
	j.GiveUpAfter, j.Limit = soakPatience, 2*timeLimit(model, spare*metres)

	var ways []polyline
	for at, length, misses := way[0], 0.0, 0; length < spare*metres && misses < 1000; misses++ {
		if goal, way := w.randomLeg(at); way != nil {
			j.Missions = append(j.Missions, scenario.Mission{MissionGoal: msgs.MissionGoal{
				Name: fmt.Sprint("errand-", len(ways)+1), Task: []msgs.TaskNode{goTo(goal)},
			}})
			at, length, misses, ways = way[len(way)-1], length+way.length(), 0, append(ways, way)
		}
	}
	if len(ways) == 0 {
		return nil
	}
	w.addLife(j, ways)
	return j
}

// addZones puts square keep-out zones on open floor, with room to drive round them.
func (w *soakWorld) addZones(start geom.Point) {
	const half, tries = 0.5, 200 // m

	room := math.Sqrt2*half + 2*w.space.need + sideRoom
	for try := 0; try < tries && len(w.zones) < soakZones; try++ {
		at := w.space.randomPoint(w.cells, w.random)
		near := func(z site.Zone) bool { return z.Polygon[0].Distance(at) < 2*room }
		if min(w.space.At(at), w.mapped.space.At(at), at.Distance(start)) > room &&
			!slices.ContainsFunc(w.zones, near) {
			w.zones = append(w.zones, site.Zone{
				Name: fmt.Sprint("stairs-", len(w.zones)+1), Polygon: rectangle(geom.Pose{Point: at},
					geom.Point{X: half, Y: half}),
			})
		}
	}
}

// nearZone reports whether a point is too near a keep-out zone for a route.
func (w *soakWorld) nearZone(p geom.Point) bool {
	return slices.ContainsFunc(w.zones, func(z site.Zone) bool {
		return geom.BoxAround(z.Polygon...).Grow(w.space.need).Contains(p)
	})
}

// randomLeg returns a goal and the true route towards it from a point, or a nil route if the draw is no good.
// A third of the goals are in the open, a third against a wall, and a third where the robot can hardly turn.
func (w *soakWorld) randomLeg(from geom.Point) (goal geom.Point, way polyline) {
	const againstWall, furthest = 0.1, 3.0 // m from the body, and m from the point that was drawn

	end := w.space.randomPoint(w.cells, w.random)
	goal, along := end, geom.Direction(uniform(w.random, -math.Pi, math.Pi))
	if kind := w.random.IntN(3); kind > 0 {
		run := w.space.Run(end, along, w.space.need+grid.Pitch, furthest)
		end = grid.CellAt(end.Add(along.Scale(max(0, run-grid.Pitch)))).Centre()
		if goal = end; kind == 1 {
			goal = end.Add(along.Scale(min(w.space.Run(end, along, w.space.body.HalfWidth()+againstWall, 1),
				sideRoom)))
		}
		if run >= furthest {
			return goal, nil
		}
	}

	fits := func(s *freeSpace) bool { return s.Of(grid.CellAt(end)) >= s.need }
	if end.Distance(from) < shortestErrand || w.nearZone(end) || w.nearZone(goal) || !fits(w.space) ||
		!fits(w.mapped.space) || w.mapped.space.shortestPath(from, end, math.Inf(1), w.nearZone) == nil {
		return goal, nil
	}
	return goal, w.space.shortestPath(from, end, math.Inf(1), w.nearZone)
}

// corners returns the points of a route between which a person can walk straight.
func (w *soakWorld) corners(way polyline) []geom.Point {
	const shoulders = scenario.PersonRadius + grid.Pitch/2 // m

	path := []geom.Point{way[0]}
	for i := 2; i < len(way); i++ {
		last := path[len(path)-1]
		length := last.Distance(way[i])
		if w.space.Run(last, way[i].Sub(last).Unit(), min(shoulders, w.space.need-grid.Pitch), length) < length {
			path = append(path, way[i-1])
		}
	}
	return append(path, way[len(way)-1])
}

// addLife adds people, each of whom walks a route to and fro for a minute or two, and is then relieved by
// another. It also adds bins and shut doors that come and go on all the routes. Each of those is there at
// about the time when the robot is expected.
func (w *soakWorld) addLife(j *journey, ways []polyline) {
	const stride, pace, doorway = 6, 0.6, 0.65 // points, a share of top speed, and m of clearance

	for range soakPeople {
		for from := time.Duration(0); from < j.Limit; {
			person := randomPerson(w.corners(ways[w.random.IntN(len(ways))]), w.random)
			stay := time.Duration(uniform(w.random, 60, 120) * float64(time.Second))
			person.Appears, person.Vanishes, person.Berth = from, from+stay, soakBerth
			j.World.People, from = append(j.World.People, person), from+stay
		}
	}

	gone, speed := 0.0, pace*min(j.Robot.Model.Speed.Linear, 1)
	for _, way := range ways {
		for i := stride; i < len(way)-stride; i += stride {
			step, across := way[i].Distance(way[i-stride]), way.heading(i).Left()
			gone += step
			appears := time.Duration(max(0, gone/speed+uniform(w.random, -60, 30)) * float64(time.Second))
			o := scenario.Obstacle{Appears: appears, Berth: soakBerth}

			switch room := w.space.At(way[i]); {
			case w.random.Float64() < step/binSpacing:
				o.Circle = geom.Circle{Centre: way[i].Add(across.Scale(uniform(w.random, -0.4, 0.4))), Radius: 0.17}
			case room < doorway && w.random.Float64() < 4*step/doorSpacing:
				o.Polygon = rectangle(geom.Pose{Point: way[i], Yaw: across.Angle()}, geom.Point{X: 2 * room, Y: 0.02})
			default:
				continue
			}
			o.Vanishes = appears + time.Duration(uniform(w.random, 30, 90)*float64(time.Second))
			j.World.Obstacles = append(j.World.Obstacles, o)
		}
	}
}
