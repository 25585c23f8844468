package bench

import (
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/msgs"
)

const (
	// A course has courseLegs legs, each of shortestLeg to longestLeg metres. Each goal has goalRoom metres
	// between the robot's body and anything else.
	courseLegs              = 4
	shortestLeg, longestLeg = 3.0, 7.0
	goalRoom                = 0.25

	// In its condition, a course has a piece of clutter in each courseClutterSpacing metres, a share
	// changedShare of its furniture changed, or coursePeople people.
	courseClutterSpacing = 4.0
	changedShare         = 0.5
	coursePeople         = 2
)

var courseConditions = []string{"plain", "clutter", "changed", "people"}

// Courses writes scenarios into a folder, for other stacks than Milou to drive: Count for each map and
// condition. Each is a sequence of goals with headings. The report gives their lengths.
func (b Driving) Courses(maps, folder string) (*Report, error) {
	report := newReport("The scenarios are in "+folder+".", metric{"distance", "metres", asMean("%.1f"), nil})
	floors, err := findMaps(maps, report)
	if err != nil {
		return nil, err
	}

	for _, f := range floors {
		if len(b.selected([]series{{name: f.name}})) == 0 {
			continue
		}
		for _, model := range b.Models {
			if err := b.writeCourses(f, model, folder, report); err != nil {
				return nil, err
			}
		}
	}
	return report, nil
}

func (b Driving) writeCourses(f floor, model *robot.Model, folder string, report *Report) error {
	mapped := newMappedBuilding(f.survey(), model)
	for _, condition := range courseConditions {
		for number := 1; number <= b.Count; number++ {
			name := fmt.Sprintf("%s-%s-%d", strings.ReplaceAll(f.name, "/", "_"), condition, number)
			j, metres := newCourse(mapped, condition, b.stream(name))
			if j == nil {
				report.skip(name, "it has no room for a course")
				continue
			}
			if err := b.export(j, filepath.Join(folder, model.Name+"-"+name)); err != nil {
				return err
			}
			report.addFigures(name, model.Name, 1, metres)
		}
	}
	return nil
}

// newCourse returns a course and its length in metres, or nil if the building has no room for one.
func newCourse(mapped *mappedBuilding, condition string, random *rand.Rand) (_ *journey, metres float64) {
	const tries = 2000

	w := &soakWorld{changedWorld: &changedWorld{mapped: mapped, truth: mapped.Site, space: mapped.space},
		random: random}
	if condition == "changed" {
		w.changedWorld = mapped.change(changedShare, random)
	}
	first, mapWay := w.randomWays(random)
	if first == nil {
		return nil, 0
	}
	w.cells = w.space.regionOf(first[0])

	var ways []polyline
	at := first[0]
	for try := 0; len(ways) <= courseLegs; try++ {
		if try == tries {
			return nil, 0
		}
		if way := w.roomyLeg(at); way != nil {
			at, ways = way[len(way)-1], append(ways, way)
		}
	}
	ways = ways[1:] // the first leg only finds a roomy start

	j := w.journeyAlong(ways[0], mapWay, random)
	j.Missions[0].Task = []msgs.TaskNode{{Kind: msgs.TaskSequence}}
	for _, way := range ways {
		step := goTo(way[len(way)-1])
		step.Place.Yaw, step.Place.YawTolerance = way.heading(len(way)-1).Angle(), site.DefaultYawTolerance
		j.Missions[0].Task, metres = append(j.Missions[0].Task, step), metres+way.length()
	}
	j.Limit = timeLimit(mapped.model, 2*metres)

	switch condition {
	case "clutter":
		j.World.Obstacles = w.clutterAlong(ways)
	case "people":
		for _, i := range random.Perm(len(ways))[:coursePeople] {
			path := w.corners(ways[i][len(ways[i])/4:])
			slices.Reverse(path)
			j.World.People = append(j.World.People, randomPerson(path, random))
		}
	}
	return j, metres
}

// roomyLeg returns the true route from a point to a random goal, or nil if the draw is no good.
func (w *soakWorld) roomyLeg(from geom.Point) polyline {
	goal := w.space.randomPoint(w.cells, w.random)
	if goal.Distance(from) > longestLeg || min(w.space.At(goal),
		w.mapped.space.At(goal)) < w.space.body.Reach()+goalRoom ||
		w.mapped.space.shortestPath(from, goal, 2*longestLeg, nil) == nil {
		return nil
	}
	way := w.space.shortestPath(from, goal, longestLeg, nil)
	if way == nil || way.length() < shortestLeg {
		return nil
	}
	return way
}

// clutterAlong returns clutter for each route, less any piece that is at a goal or leaves another route no
// way.
func (w *soakWorld) clutterAlong(ways []polyline) (kept []scenario.Obstacle) {
	for _, way := range ways {
		_, pieces := w.space.addClutter(way, int(math.Ceil(way.length()/courseClutterSpacing)), w.random)
		for _, piece := range pieces {
			with := append(slices.Clip(kept), piece)
			blocked := func(p geom.Point) bool {
				return slices.ContainsFunc(with, func(o scenario.Obstacle) bool {
					return gapTo(o, p) < w.space.body.HalfWidth()+sideRoom
				})
			}
			if !slices.ContainsFunc(ways, func(other polyline) bool {
				from, to := other[0], other[len(other)-1]
				return min(gapTo(piece, from), gapTo(piece, to)) < w.space.body.Reach()+goalRoom ||
					w.space.shortestPath(from, to, 2*longestLeg, blocked) == nil
			}) {
				kept = with
			}
		}
	}
	return kept
}
