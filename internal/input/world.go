package input

import (
	"cmp"
	"slices"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/site"
	"github.com/milou-robot/milou/internal/words"
	"github.com/milou-robot/milou/internal/yamlfile"
)

const (
	maxObstacles = 10_000
	maxEvents    = 100_000
)

func readWorld(v yamlfile.Value, s *scenario.Scenario) {
	readTrueWork(v.Only("obstacles", "events", "noise", "battery", "skills"), s)
	world := &s.World
	world.Noiseless = !v.Key("noise").BoolOr(true)

	for _, item := range v.Key("obstacles").List(maxObstacles) {
		obstacle := readObstacle(item)
		world.Obstacles = append(world.Obstacles, obstacle)

		box := geom.BoxAround(obstacle.Circle.Centre).Grow(obstacle.Circle.Radius)
		if obstacle.Polygon != nil {
			box = geom.BoxAround(obstacle.Polygon...)
		}
		if b := s.Site.Bounds; box.Max.X < b.Min.X || box.Max.Y < b.Min.Y ||
			box.Min.X > b.Max.X || box.Min.Y > b.Max.Y {
			item.Warnf("this obstacle lies outside the site")
		}
	}

	for _, item := range v.Key("events").List(maxEvents) {
		action, door := item.Only("at", "close", "open").OneOf("close", "open")
		world.Events = append(world.Events, scenario.Event{
			At:   item.Key("at").Duration(),
			Door: doorIndex(door, s.Site),
			Shut: action == "close",
		})
	}
	slices.SortStableFunc(world.Events, func(a, b scenario.Event) int {
		return cmp.Compare(a.At, b.At)
	})
}

func readObstacle(v yamlfile.Value) scenario.Obstacle {
	v.Only("circle", "polygon", "appears", "vanishes")
	obstacle := scenario.Obstacle{
		Appears:  v.Key("appears").DurationOr(0),
		Vanishes: v.Key("vanishes").DurationOr(scenario.Never),
	}
	if obstacle.Vanishes <= obstacle.Appears {
		v.Key("vanishes").Failf("an obstacle must vanish later than it appears")
	}

	if kind, shape := v.OneOf("circle", "polygon"); kind == "polygon" {
		obstacle.Polygon = polygon(shape)
	} else {
		items := shape.Tuple("x", "y", "radius")
		obstacle.Circle = geom.Circle{
			Centre: pointOf(items[0], items[1]),
			Radius: items[2].Number(0.001, maxRadius),
		}
	}
	return obstacle
}

func doorIndex(v yamlfile.Value, s *site.Site) int {
	name := v.Name()
	index := slices.IndexFunc(s.Doors, func(door site.Door) bool { return door.Name == name })
	if index < 0 && !v.Failed() {
		var names []string
		for _, door := range s.Doors {
			names = append(names, door.Name)
		}
		v.Failf("%s", words.Unknown("door", name, names))
	}
	return index
}
