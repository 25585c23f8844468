package bench

import (
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/msgs"
)

// The parameters of the experiment of Soto, Garijo, Iglesias and Ramos. Every mean is that of an
// exponential distribution.
const (
	topImportance    = 5
	minDeadline      = 300 * time.Second
	meanExtension    = 1000 * time.Second // of a deadline beyond minDeadline
	meanObstacleGap  = 100 * time.Second  // between one obstacle and the next
	meanObstacleLife = 10 * time.Second   // for which an obstacle lasts
	minRepair        = 20 * time.Second
	maxRepair        = 40 * time.Second
	obstacleRadius   = 0.25 // m
)

// arrivalRates are the rates at which missions arrive, as the mean time between them.
var arrivalRates = []struct {
	name string
	gap  time.Duration
}{{"low", 92500 * time.Millisecond}, {"medium", 60 * time.Second}, {"high", 27500 * time.Millisecond}}

// workplace returns a site of twelve equal rooms, each with an open doorway onto a central corridor.
func workplace() *site.Site {
	s := workplaceWithDoors()
	s.Doors = nil
	return s
}

// workplaceWithDoors returns the site of workplace, with a door in each doorway.
func workplaceWithDoors() *site.Site {
	const length, width, corridor, door, roomsASide = 30.0, 20.0, 2.0, 1.2, 6
	const room = length / roomsASide

	s := &site.Site{
		Bounds: geom.Box{Max: geom.Point{X: length, Y: width}},
		Skills: []site.Skill{{Name: "repair", Takes: (minRepair + maxRepair) / 2}},
	}
	wall := func(x1, y1, x2, y2 float64) {
		s.Walls = append(s.Walls, geom.Segment{From: geom.Point{X: x1, Y: y1}, To: geom.Point{X: x2, Y: y2}})
	}
	wall(0, 0, 0, width)
	wall(length, 0, length, width)

	for _, side := range [][2]float64{{0, (width - corridor) / 2}, {width, (width + corridor) / 2}} {
		back, front := side[0], side[1]
		wall(0, back, length, back)

		for i := range roomsASide {
			left, middle := room*float64(i), room*(float64(i)+0.5)
			wall(left, front, middle-door/2, front)
			wall(middle+door/2, front, left+room, front)
			if i > 0 {
				wall(left, back, left, front)
			}
			s.Doors = append(s.Doors, site.Door{Name: fmt.Sprint("door-", len(s.Doors)+1), Segment: geom.Segment{
				From: geom.Point{X: middle - door/2, Y: front}, To: geom.Point{X: middle + door/2, Y: front},
			}})
			s.Places = append(s.Places, site.Place{
				Name: fmt.Sprint("room-", len(s.Places)+1), At: geom.Point{X: middle, Y: (back + front) / 2},
				Radius: site.DefaultRadius,
			})
		}
	}
	return s
}

// workload returns a scenario of random repairs and obstacles, which arrive as Poisson processes.
// gap is the mean time between repairs. The robot knows how long a repair takes only on average.
func workload(s *site.Site, model *robot.Model, gap, length time.Duration, seed uint64) *scenario.Scenario {
	random := rand.New(rand.NewPCG(seed, uint64(gap)))
	draw := func(mean time.Duration) time.Duration { return exponential(random, mean) }
	size := s.Bounds.Size()

	w := &scenario.Scenario{
		Site: s, Limit: length, GiveUpAfter: task.DefaultGiveUpAfter,
		Robot: scenario.Robot{Name: "milou", Model: model, Start: geom.Pose{Point: size.Scale(0.5)}},
		World: scenario.World{Skills: map[string]scenario.SimulatedSkill{"repair": {MinTakes: minRepair,
			MaxTakes: maxRepair}}},
	}

	for at := draw(gap); at < length; at += draw(gap) {
		w.Missions = append(w.Missions, repairMission(s, len(w.Missions)+1, at, random))
	}

	for at := draw(meanObstacleGap); at < length; at += draw(meanObstacleGap) {
		centre := geom.Point{X: size.X * random.Float64(), Y: size.Y * random.Float64()}
		w.World.Obstacles = append(w.World.Obstacles, scenario.Obstacle{
			Circle: geom.Circle{Centre: centre, Radius: obstacleRadius}, Appears: at,
			Vanishes: at + draw(meanObstacleLife),
		})
	}
	return w
}

func exponential(random *rand.Rand, mean time.Duration) time.Duration {
	return time.Duration(random.ExpFloat64() * float64(mean))
}

// repairMission returns a random mission to go to a room and repair something there.
func repairMission(s *site.Site, number int, release time.Duration, random *rand.Rand) scenario.Mission {
	return scenario.Mission{Release: release, MissionGoal: msgs.MissionGoal{
		Name:       fmt.Sprint("repair-", number),
		Importance: float64(random.IntN(topImportance + 1)),
		Deadline:   minDeadline + exponential(random, meanExtension),
		Task: []msgs.TaskNode{
			{Kind: msgs.TaskSequence},
			{Kind: msgs.TaskGoto, Place: msgs.Place{Name: s.Places[random.IntN(len(s.Places))].Name}},
			{Kind: msgs.TaskDo, Skill: "repair"},
		},
	}}
}

// teamScenario returns a scenario with count robots along the building's corridor, and no mission.
func teamScenario(s *site.Site, model *robot.Model, count int) *scenario.Scenario {
	size, robots := s.Bounds.Size(), make([]scenario.Robot, count)
	for i := range robots {
		at := geom.Point{X: 1 + (size.X-2)*(float64(i)+0.5)/float64(count), Y: size.Y / 2}
		robots[i] = scenario.Robot{Name: fmt.Sprintf("r%02d", i+1), Model: model, Start: geom.Pose{Point: at}}
	}
	return &scenario.Scenario{
		Site: s, Robot: robots[0], Mates: robots[1:], GiveUpAfter: task.DefaultGiveUpAfter,
	}
}
