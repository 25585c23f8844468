package site_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/model/site"
)

func TestARadiusDoesNotReachThroughADrawnWall(t *testing.T) {
	s := &site.Site{
		Walls: []geom.Segment{{To: geom.Point{Y: 1}}, {From: geom.Point{Y: 1}, To: geom.Point{Y: 2}}},
		Places: []site.Place{
			{Name: "store", At: geom.Point{X: 0.5, Y: 1}, Radius: 2},
			{Name: "hatch", At: geom.Point{Y: 0.2}, Radius: 0.5},
		},
	}

	for p, want := range map[geom.Point]string{
		{X: 2, Y: 1}:      "store",
		{X: 3, Y: 1}:      "",
		{X: -0.5, Y: 1.5}: "",
		{X: -0.5, Y: 1}:   "",      // the line passes through the joint of the two walls
		{X: -0.1, Y: 2.8}: "store", // the line passes the wall's end
		{X: -0.3, Y: 0.2}: "hatch",
	} {
		if got, _ := s.PlaceAt("", p); got.Name != want {
			t.Errorf("%v is at %q, want %q", p, got.Name, want)
		}
	}
}

// drawnMap reads a map of half-metre cells, with R for the robot. The place is P on free floor, X on an
// occupied cell, or U on an unknown one.
func drawnMap(drawing string) (s *site.Site, robot, place geom.Point) {
	rows := strings.Fields(drawing)
	slices.Reverse(rows)
	m := &grid.Occupancy{Width: len(rows[0]), Height: len(rows), Resolution: 0.5}
	states := map[rune]grid.State{
		'.': grid.Free, 'R': grid.Free, 'P': grid.Free, '#': grid.Occupied, 'X': grid.Occupied,
	}

	for y, row := range rows {
		for x, letter := range row {
			m.Cells = append(m.Cells, states[letter])
			switch centre := m.Corner(x, y).Towards(m.Corner(x+1, y+1), 0.5); letter {
			case 'R':
				robot = centre
			case 'P', 'X', 'U':
				place = centre
			}
		}
	}
	return new(site.Site).WithMap(m), robot, place
}

func TestOnAMapAWallPartsARobotFromAPlaceAndFurnitureOnThePlaceDoesNot(t *testing.T) {
	for name, c := range map[string]struct {
		drawing string
		at      bool
	}{
		"open floor":                  {"...... R...P. ......", true},
		"a wall":                      {".#.... R#..P. .#....", false},
		"a diagonal wall":             {"#..... .#.... ..#P.. ..R#.. ....#. .....#", false},
		"a solid desk":                {"...... R.##X# ......", true},
		"an outline round unknown":    {"..#### R.#?U# ..####", true},
		"an outline round free":       {"..#### R.#.P# ..####", true},
		"a desk in the next room":     {".#..... R#..#X. .#.....", false},
		"unexplored floor in between": {"..?... R.?.P. ..?...", true},
	} {
		s, robot, place := drawnMap(c.drawing)
		if got := s.AtPlace(robot, place, 5); got != c.at {
			t.Errorf("with %s, AtPlace is %t", name, got)
		}
	}
}
