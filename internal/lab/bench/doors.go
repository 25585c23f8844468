package bench

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/scenario"
)

// How much wider than the robot a door is, in metres.
const lidarDoorGap, sonarDoorGap = 0.15, 0.25

// The conditions of the doors benchmark.
const (
	mappedDoor   = "mapped"
	unmappedDoor = "unmapped" // the map lacks the door and its wall
)

// Doors drives through narrow doors from all angles.
func (b Driving) Doors() (*Report, error) {
	note := fmt.Sprintf("A door is %g m wider than a robot with a lidar, and %g m wider than one without.",
		lidarDoorGap, sonarDoorGap)
	report := newReport(note, arrivals, collisions, times)
	return b.runGenerated(report, []string{mappedDoor, unmappedDoor}, doorJourney)
}

// room returns a rectangular site with four walls, which is centred on a pose and has the given half sides.
func room(middle geom.Pose, half geom.Point) *site.Site {
	outline := rectangle(middle, half)
	return &site.Site{Bounds: geom.BoxAround(outline...), Walls: outline.Edges()}
}

// randomFrame returns a pose that puts a site at a random angle and offset to the navigator's grid.
func randomFrame(random *rand.Rand) geom.Pose {
	return geom.NewPose(random.Float64(), random.Float64(), uniform(random, -math.Pi, math.Pi))
}

// wallsBesideDoor returns the wall on each side of a door. The door reaches halfDoor each way along
// its y axis, and the walls reach on to breadth. All lengths are in metres.
func wallsBesideDoor(door geom.Pose, halfDoor, breadth, thickness float64) (walls []geom.Polygon) {
	for _, side := range []float64{-1, 1} {
		middle := door.Then(geom.NewPose(0, side*(breadth+halfDoor)/2, 0))
		walls = append(walls, rectangle(middle, geom.Point{X: thickness / 2, Y: (breadth - halfDoor) / 2}))
	}
	return walls
}

func doorJourney(condition string, model *robot.Model, random *rand.Rand) *journey {
	const (
		depth, breadth    = 3.5, 3.5 // m from the door to the outer walls
		thickest          = 0.3      // m; the most for the door's wall
		nearest, farthest = 0.8, 2.8 // m from the door to the start and to the goal
	)

	door := randomFrame(random)
	half := model.Body.HalfWidth() + sonarDoorGap/2
	if model.Lidar != nil {
		half = model.Body.HalfWidth() + lidarDoorGap/2
	}
	s := room(door, geom.Point{X: depth, Y: breadth})
	thickness := uniform(random, 0.02, thickest)

	var unmapped []scenario.Obstacle
	for _, wall := range wallsBesideDoor(door, half, breadth, thickness) {
		if condition == mappedDoor {
			s.Walls = append(s.Walls, wall.Edges()...)
		} else {
			unmapped = append(unmapped, scenario.Obstacle{Polygon: wall, Vanishes: scenario.Never})
		}
	}

	// A spot lies at any angle to the door. If it is by the wall, it is moved out until the robot can turn.
	spot := func(side float64) geom.Point {
		p := geom.Direction(uniform(random, -math.Pi/2, math.Pi/2)).Scale(uniform(random, nearest, farthest))
		return door.FromLocal(geom.Point{X: side * max(p.X, thickness/2+model.Body.Reach()+sideRoom), Y: p.Y})
	}
	start, goal := geom.Pose{Point: spot(-1), Yaw: uniform(random, -math.Pi, math.Pi)}, spot(1)

	j := newJourney(s, model, start, goal, door.Distance(start.Point)+door.Distance(goal), random)
	j.World.Obstacles = unmapped
	return j
}
