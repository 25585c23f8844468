package bench

import (
	"math"
	"math/rand/v2"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/scenario"
)

// People walk at between these speeds, in m/s. Half of them go at the higher, and one
// in three is distracted.
const slowestWalk, fastestWalk = 0.5, 1.2

// amongPeople is the time allowed for a journey, in which the robot often has to wait.
const amongPeople = 5 * time.Minute

// People drives along corridors and across halls in which people walk.
func (b Driving) People() (*Report, error) {
	bumps := metric{"bumps", "bumps", asTotal, func(j *journey) float64 { return float64(j.result.Bumps) }}
	report := newReport("In a bump, someone walks into a robot that is not moving towards them.",
		arrivals, collisions, bumps, times)
	return b.staged(report, []string{"corridor", "hall"}, stagePeople)
}

func drawPerson(path []geom.Point, random *rand.Rand) scenario.Person {
	return scenario.Person{
		Path: path, Radius: scenario.PersonRadius, Vanishes: scenario.Never,
		Speed:      min(between(random, slowestWalk, 2*fastestWalk-slowestWalk), fastestWalk),
		Distracted: random.IntN(3) == 0,
	}
}

// stagePeople has the robot go from end to end. In a corridor the people do too; in a
// hall they walk between points anywhere.
func stagePeople(condition string, model *robot.Model, random *rand.Rand) *journey {
	const (
		offWalls   = 0.35 // m
		fromTheEnd = 1.5  // m, of the start and the goal
		elbowRoom  = 1.0  // m from the robot to anyone, at the start
	)

	middle, half, count := anyhow(random), geom.Point{X: 7, Y: 5}, 8
	if condition == "corridor" {
		half, count = geom.Point{X: 10, Y: between(random, 0.9, 1.3)}, 4
	}
	within := func(x float64) geom.Point {
		return middle.Outer(geom.Point{X: x, Y: between(random, offWalls-half.Y, half.Y-offWalls)})
	}
	anywhere := func() geom.Point { return within(between(random, offWalls-half.X, half.X-offWalls)) }

	start := middle.Then(geom.NewPose(fromTheEnd-half.X, 0, between(random, -math.Pi, math.Pi)))
	goal := middle.Outer(geom.Point{X: half.X - fromTheEnd})
	j := newJourney(room(middle, half), model, start, goal, start.Distance(goal), random)
	j.Limit = amongPeople

	for len(j.World.People) < count {
		path := []geom.Point{anywhere(), anywhere(), anywhere(), anywhere()}
		if end := (half.X - offWalls) * float64(1-2*random.IntN(2)); condition == "corridor" {
			path = []geom.Point{path[0], within(end), within(-end)}
		}
		if path[0].Distance(start.Point) > elbowRoom {
			j.World.People = append(j.World.People, drawPerson(path, random))
		}
	}
	return j
}
