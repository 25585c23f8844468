package structure_test

import (
	"math"
	"testing"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/planning/structure"
	"github.com/milou-robot/milou/test/sensortest"
)

// ward has two rooms with a door between them, a bed against a wall, and a table in the open.
func ward(t *testing.T) *structure.Map {
	t.Helper()
	s, err := sensortest.ParseSite(`0,0 10,0 10,6 0,6 0,0
		5,0 5,3.6
		5,4.5 5,6
		1,6 1,4 1.9,4 1.9,6
		7,2 8.2,2 8.2,2.8 7,2.8 7,2`)
	if err != nil {
		t.Fatal(err)
	}
	return structure.New(s)
}

func TestWallsAreToldFromFurniture(t *testing.T) {
	m := ward(t)
	for name, c := range map[string]struct {
		x, y float64
		want structure.Kind
	}{
		"an outer wall":                {3.05, 0.01, structure.Fixed},
		"an inner wall":                {5.01, 2.05, structure.Fixed},
		"the short wall beyond a door": {5.01, 5.25, structure.Fixed},
		"the side of the bed":          {1.01, 5.05, structure.Movable},
		"the edge of the table":        {7.55, 2.01, structure.Movable},
		"the floor":                    {3, 3, structure.Floor},
		"far outside":                  {30, 3, structure.Unexplored},
	} {
		if kind := m.Kind(structure.CellAt(geom.Point{X: c.x, Y: c.y})); kind != c.want {
			t.Errorf("%s is of kind %d", name, kind)
		}
	}
}

func TestTheNearestSurfaceHasItsDistanceAndNormal(t *testing.T) {
	m := ward(t)
	near := m.Nearest(geom.Point{X: 4.75, Y: 2.05})
	if math.Abs(near.Distance()-0.25) > 0.02 || math.Abs(near.Normal().X) < 0.99 || !near.MidWall {
		t.Errorf("the wall is %g m away, with the normal %v", near.Distance(), near.Normal())
	}
	if far := m.Nearest(geom.Point{X: 3, Y: 2}); far != structure.NoSurface {
		t.Errorf("the open floor has %+v", far)
	}
}

func TestARayPassesFurnitureAndDoorsAndEndsAtAWall(t *testing.T) {
	m, east := ward(t), geom.Point{X: 1}

	wall, furniture := m.Follow(geom.Point{X: 6, Y: 2.4}, east, 9)
	if math.Abs(wall.Range-4) > 0.11 || math.Abs(furniture.Range-1) > 0.11 {
		t.Errorf("the table is at %g m, and the wall at %g m", furniture.Range, wall.Range)
	}
	wall, furniture = m.Follow(geom.Point{X: 3, Y: 4.05}, east, 5)
	if geom.Finite(wall.Range) || geom.Finite(furniture.Range) {
		t.Errorf("the doorway has furniture at %g m, and a wall at %g m", furniture.Range, wall.Range)
	}
}

func TestTheEndOfACorridorIsAWall(t *testing.T) {
	s, err := sensortest.ParseSite("0,0 20,0 20,2 0,2 0,0")
	if err != nil {
		t.Fatal(err)
	}
	if end := structure.New(s).Nearest(geom.Point{X: 19.9, Y: 1}); !end.IsWall() {
		t.Errorf("it is %+v", end)
	}
}

func TestARowOfCupboardsBetweenTwoWallsIsFurniture(t *testing.T) {
	s, err := sensortest.ParseSite(`0,0 8,0 8,6 0,6 0,0
		0,2.4 4,2.4
		0.5,0 0.5,2.4`)
	if err != nil {
		t.Fatal(err)
	}
	m := structure.New(s)
	if front := m.Nearest(geom.Point{X: 0.6, Y: 1.2}); front.IsWall() {
		t.Errorf("the front is %+v", front)
	}
	if behind := m.Nearest(geom.Point{X: 0.05, Y: 1.2}); !behind.IsWall() {
		t.Errorf("the wall behind is %+v", behind)
	}
}
