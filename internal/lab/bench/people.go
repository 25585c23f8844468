package bench

import (
	"math"
	"math/rand/v2"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/scenario"
)

// People walk at between these speeds, in m/s. Half of them walk at fastestWalk.
const slowestWalk, fastestWalk = 0.5, 1.2

// peopleLimit is the time limit of a journey among people, in which the robot often has to wait.
const peopleLimit = 5 * time.Minute

// People drives along corridors and across halls in which people walk.
func (b Driving) People() (*Report, error) {
	bumps := metric{"bumps", "bumps", asTotal, func(j *journey) float64 { return float64(j.result.Bumps) }}
	report := newReport("In a bump, someone walks into a robot that is not moving towards them.",
		arrivals, collisions, bumps, times)
	return b.runGenerated(report, []string{"corridor", "hall"}, peopleJourney)
}

// randomPerson returns a person who walks a path at a random speed. One in three is distracted.
func randomPerson(path []geom.Point, random *rand.Rand) scenario.Person {
	return scenario.Person{
		Path: path, Radius: scenario.PersonRadius, Vanishes: scenario.Never,
		Speed:      min(uniform(random, slowestWalk, 2*fastestWalk-slowestWalk), fastestWalk),
		Distracted: random.IntN(3) == 0,
	}
}

// peopleJourney has the robot drive from end to end. In a corridor the people also walk from end to
// end. In a hall they walk between random points.
func peopleJourney(condition string, model *robot.Model, random *rand.Rand) *journey {
	const (
		offWalls   = 0.35 // m from the walls to any person's path
		fromTheEnd = 1.5  // m from the ends to the start and the goal
		elbowRoom  = 1.0  // m from the robot to anyone, at the start
	)

	middle := randomFrame(random)
	half, count := geom.Point{X: 7, Y: 5}, 8
	if condition == "corridor" {
		half, count = geom.Point{X: 10, Y: uniform(random, 0.9, 1.3)}, 4
	}
	within := func(x float64) geom.Point {
		return middle.FromLocal(geom.Point{X: x, Y: uniform(random, offWalls-half.Y, half.Y-offWalls)})
	}
	anywhere := func() geom.Point { return within(uniform(random, offWalls-half.X, half.X-offWalls)) }

	start := middle.Then(geom.NewPose(fromTheEnd-half.X, 0, uniform(random, -math.Pi, math.Pi)))
	goal := middle.FromLocal(geom.Point{X: half.X - fromTheEnd})
	j := newJourney(room(middle, half), model, start, goal, start.Distance(goal), random)
	j.Limit = peopleLimit

	for len(j.World.People) < count {
		path := []geom.Point{anywhere(), anywhere(), anywhere(), anywhere()}
		end := (half.X - offWalls) * float64(1-2*random.IntN(2))
		if condition == "corridor" {
			path = []geom.Point{path[0], within(end), within(-end)}
		}
		if path[0].Distance(start.Point) > elbowRoom {
			j.World.People = append(j.World.People, randomPerson(path, random))
		}
	}
	return j
}
