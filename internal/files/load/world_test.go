package load_test

import (
	"slices"
	"testing"
	"time"

	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/scenario"
)

const (
	walledRoom = "site: {bounds: [0, 0, 9, 9], walls: [[5, 0, 5, 9]]}\n"
	oneRobot   = "robots: [{model: turtlebot4, start: [1, 1, 0]}]\n"
	twoRobots  = "robots: [{name: a, model: p3dx, start: [1, 1, 0]}," +
		" {name: b, model: p3dx, start: [3, 3, 0]}]\n"
)

func TestTheWorldsMapAndWallsEachReplaceTheirOwnPartOfTheSite(t *testing.T) {
	for world, want := range map[string]struct{ width, walls, sources int }{
		"{}":                           {2, 1, 3},
		"{walls: []}":                  {2, 0, 3},
		"{map: now/m.yaml}":            {3, 1, 5},
		"{map: now/m.yaml, walls: []}": {3, 0, 5},
	} {
		file, err := load.Read(write(t,
			"run.yaml", "site: {map: m.yaml, walls: [[1, 0, 1, 1]]}\nworld: "+world+
				"\nrobots: [{model: turtlebot4, start: [0.5, 0.5, 0]}]",
			"m.yaml", mapYAML, "m.pgm", "P2 2 1 255 254 254",
			"now/m.yaml", mapYAML, "now/m.pgm", "P2 3 1 255 254 254 0"))
		if err != nil {
			t.Fatal(err)
		}

		s, truth := file.Scenario, file.Scenario.Building()
		if truth.Map.Width != want.width || len(truth.Walls) != want.walls || len(file.Sources) != want.sources {
			t.Errorf("%s gives %+v from %v", world, truth, file.Sources)
		}
		if s.Site.Map.Width != 2 || len(s.Site.Walls) != 1 {
			t.Errorf("%s changes the site to %+v", world, s.Site)
		}
	}
}

func TestCarriesAndPeopleMayBeWhereAMappedWallIsGone(t *testing.T) {
	parse(t, walledRoom+oneRobot+
		"world: {walls: [], people: [{path: [[5, 2], [5, 8]]}], events: [{at: 1s, carry: [5, 5, 0]}]}")
}

func TestSpinsAreReadInOrderOfTime(t *testing.T) {
	s := parse(t, walledRoom+twoRobots+
		"world: {events: [{at: 9s, spin: 1s, robot: a}, {at: 3s, spin: 2s, robot: b}]}")
	want := []scenario.Spin{
		{At: 3 * time.Second, Lasts: 2 * time.Second, Robot: "b"},
		{At: 9 * time.Second, Lasts: time.Second, Robot: "a"},
	}
	if !slices.Equal(s.World.Spins, want) {
		t.Errorf("the spins are %v", s.World.Spins)
	}
}

func TestMistakesInTheTrueBuildingAreRefused(t *testing.T) {
	const wall = "world: {walls: [[7, 0, 7, 9]], "

	for cause, text := range map[string]string{
		"starts in a wall of the world":   oneRobot + "world: {walls: [[1, 0, 1, 9]]}",
		"starts in a wall of the site":    "robots: [{model: p3dx, start: [5, 1, 0]}]\nworld: {walls: []}",
		"set down in a wall of the world": oneRobot + wall + "events: [{at: 1s, carry: [7, 1, 0]}]}",
		"would be in a wall":              oneRobot + wall + "people: [{path: [[7, 1], [8, 1]]}]}",
		"cannot come from a topic":        oneRobot + "world: {map: topic}",
		"cannot open the map file":        oneRobot + "world: {map: missing.yaml}",
		"how long the wheels spin":        oneRobot + "world: {events: [{at: 1s, spin: 0s}]}",
		"which robot spins its wheels":    twoRobots + "world: {events: [{at: 1s, spin: 1s}]}",
	} {
		_, err := load.Parse("s.yaml", []byte(walledRoom+text))
		expectError(t, err, cause)
	}
}
