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

// The conditions of the doors' benchmark.
const (
	mappedDoor   = "mapped"
	unmappedDoor = "unmapped" // nor is the wall that it is in on the map
)

// Doors drives through narrow doors from all angles.
func (b Driving) Doors() (*Report, error) {
	note := fmt.Sprintf("A door is %g m wider than a robot with a lidar, and %g m wider than one without.",
		lidarDoorGap, sonarDoorGap)
	return b.staged(newReport(note, arrivals, collisions, times), []string{mappedDoor, unmappedDoor}, stageDoor)
}

// room returns a site with four walls, which reach so far each way from a pose.
func room(middle geom.Pose, half geom.Point) *site.Site {
	outline := oblong(middle, half)
	return &site.Site{Bounds: geom.BoxAround(outline...), Walls: outline.Edges()}
}

// anyhow returns a pose that puts a site at any angle and offset to the navigator's grid.
func anyhow(random *rand.Rand) geom.Pose {
	return geom.NewPose(random.Float64(), random.Float64(), between(random, -math.Pi, math.Pi))
}

func stageDoor(condition string, model *robot.Model, random *rand.Rand) *journey {
	const (
		depth, breadth  = 3.5, 3.5 // m from the door to the outer walls
		thickest        = 0.3      // m, of its wall
		nearest, widest = 0.8, 2.8 // m from it to the start and the goal
	)

	door, half := anyhow(random), model.Body.HalfWidth()+sonarDoorGap/2
	if model.Lidar != nil {
		half = model.Body.HalfWidth() + lidarDoorGap/2
	}
	s, thickness := room(door, geom.Point{X: depth, Y: breadth}), between(random, 0.02, thickest)

	var unmapped []scenario.Obstacle
	for _, side := range []float64{-1, 1} {
		middle := door.Then(geom.NewPose(0, side*(breadth+half)/2, 0))
		wall := oblong(middle, geom.Point{X: thickness / 2, Y: (breadth - half) / 2})
		if condition == mappedDoor {
			s.Walls = append(s.Walls, wall.Edges()...)
		} else {
			unmapped = append(unmapped, scenario.Obstacle{Polygon: wall, Vanishes: scenario.Never})
		}
	}

	// From any angle: one that is along the wall is moved out until the robot can turn.
	spot := func(side float64) geom.Point {
		p := geom.Direction(between(random, -math.Pi/2, math.Pi/2)).Scale(between(random, nearest, widest))
		return door.Outer(geom.Point{X: side * max(p.X, thickness/2+model.Body.Reach()+sideRoom), Y: p.Y})
	}
	start, goal := geom.Pose{Point: spot(-1), Yaw: between(random, -math.Pi, math.Pi)}, spot(1)

	j := newJourney(s, model, start, goal, door.Distance(start.Point)+door.Distance(goal), random)
	j.World.Obstacles = unmapped
	return j
}
