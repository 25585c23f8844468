package raycast_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/model/raycast"
	"github.com/milou-robot/milou/internal/model/robot"
)

func speckledMap(random *rand.Rand) *grid.Occupancy {
	m := &grid.Occupancy{
		Width:      60,
		Height:     50,
		Resolution: 0.1,
		Origin:     geom.NewPose(1, -2, 6*random.Float64()),
	}
	for range m.Width * m.Height {
		m.Cells = append(m.Cells, grid.Free)
		if random.IntN(60) == 0 {
			m.Cells[len(m.Cells)-1] = grid.Occupied
		}
	}
	return m
}

// asWalls draws each occupied cell as four walls.
func asWalls(m *grid.Occupancy) (walls []geom.Segment) {
	for i, state := range m.Cells {
		x, y := i%m.Width, i/m.Width
		if state == grid.Occupied {
			cell := geom.Polygon{m.Corner(x, y), m.Corner(x+1, y), m.Corner(x+1, y+1), m.Corner(x, y+1)}
			for side := range cell {
				walls = append(walls, cell.Edge(side))
			}
		}
	}
	return walls
}

func TestCellsAndWallsOfTheSameShapeAreAlike(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	bodies := []robot.Body{
		{Radius: 0.2},
		{Outline: geom.Box{Min: geom.Point{X: -0.3, Y: -0.2}, Max: geom.Point{X: 0.2, Y: 0.2}}.Outline()},
	}

	for range 200 {
		m := speckledMap(random)
		cells, walls := raycast.New(m, nil), raycast.New(nil, asWalls(m))
		pose := m.Origin.Then(geom.NewPose(8*random.Float64()-1, 7*random.Float64()-1, 6*random.Float64()))

		for _, body := range bodies {
			if cells.Touches(body, pose) != walls.Touches(body, pose) {
				t.Fatalf("they differ on contact at %v", pose)
			}
		}
		if m.StateAt(pose.Point) == grid.Occupied {
			continue
		}

		fan := raycast.Fan{From: pose.Point, First: pose.Yaw, Step: 2 * math.Pi / 90, Range: 4}
		var byCells, byWalls [90]raycast.Hit
		cells.Cast(fan, byCells[:])
		walls.Cast(fan, byWalls[:])
		for i := range byCells {
			if a, b := byCells[i].Range, byWalls[i].Range; a != b && !(math.Abs(a-b) < 1e-4) {
				t.Fatalf("ray %d from %v: %g by cells, %g by walls", i, pose, a, b)
			}
		}
	}
}

func TestAStaircaseOfCellsFacesAsItsWallDoes(t *testing.T) {
	normal := geom.Direction(0.5)
	m := &grid.Occupancy{Width: 100, Height: 100, Resolution: 0.05}
	for i := range m.Width * m.Height {
		m.Cells = append(m.Cells, grid.Free)
		if m.Corner(i%m.Width, i/m.Width).Dot(normal) > 3 {
			m.Cells[i] = grid.Occupied
		}
	}

	solids := raycast.New(m, nil)
	var hits [20]raycast.Hit
	solids.Cast(raycast.Fan{From: geom.Point{X: 1, Y: 1.5}, First: 0.2, Step: 0.03, Range: 9}, hits[:])
	for _, hit := range hits {
		if math.Abs(hit.Normal.Dot(normal)) < math.Cos(0.2) {
			t.Errorf("the surface faces %v, want %v", hit.Normal, normal)
		}
	}
}

func TestAConeHearsWhatFallsBetweenItsRays(t *testing.T) {
	for name, solids := range map[string]raycast.Scene{
		"a wall, end on": {
			Segments: []geom.Segment{{From: geom.Point{X: 2, Y: 0.04}, To: geom.Point{X: 4, Y: 0.08}}}},
		"a thin pole": {Circles: []geom.Circle{{Centre: geom.Point{X: 2.005, Y: 0.04}, Radius: 0.005}}},
	} {
		var hits [raycast.ConeRays]raycast.Hit
		solids.Cast(raycast.Cone(geom.Pose{}, 0.44, 6), hits[:])
		if got := hits[raycast.ConeRays/2].Range; math.Abs(got-2) > 0.01 {
			t.Errorf("%s is heard at %g, want 2", name, got)
		}
	}
}
