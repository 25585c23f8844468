package bench

import (
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/msgs"
)

// swapDoor is the width of the door, in metres.
const swapDoor = 1.0

// mixedModels is the strategy in which each robot's model is picked at random.
const mixedModels = "mixed"

// Swap has two robots swap rooms through one door, over a radio with faults. The robots are both of
// each model in turn, and then of any two models.
func (b Driving) Swap(radio scenario.Radio) (*Report, error) {
	swapped := arrivals
	swapped.name, swapped.heading = "swapped", "swapped"
	note := fmt.Sprintf("The door is %g m wide. The time is that until both robots have arrived.", swapDoor)
	report := newReport(note, swapped, collisions, times)
	condition := radioCondition(radio)

	var fleets [][]*robot.Model
	for _, model := range b.Models {
		fleets = append(fleets, []*robot.Model{model})
	}
	if len(b.Models) > 1 {
		fleets = append(fleets, b.Models)
	}

	for f, fleet := range fleets {
		random, journeys := b.stream("swap"), make([]*journey, b.Count)
		for i := range journeys {
			journeys[i] = swapJourney(fleet, random)
			journeys[i].World.Radio = radio
		}

		strategy := fleet[0].Name
		if len(fleet) > 1 {
			strategy = mixedModels
		}
		if err := b.drive(strategy+" swap", journeys, b.Progress.Part(f, len(fleets))); err != nil {
			return nil, err
		}
		judgeTeams(journeys)
		report.addJourneys(condition, strategy, journeys)
		report.noteFailures(condition, strategy, journeys)
	}
	return report, nil
}

func radioCondition(radio scenario.Radio) string {
	condition := fmt.Sprintf("%.3g%% lost", 100*radio.Loss)
	if radio.Delay > 0 {
		condition += fmt.Sprintf(", up to %v late", radio.Delay)
	}
	return condition
}

// judgeTeams counts a journey as arrived only if all its missions were achieved, without contact.
func judgeTeams(journeys []*journey) {
	for _, j := range journeys {
		j.arrived = j.result.Succeeded()
		for _, mission := range j.result.Missions {
			if mission.Status != msgs.MissionAchieved && j.failure == "" {
				j.failure = mission.Name + ": " + mission.Reason
			}
		}
	}
}

// swapJourney sends each robot to where the other starts. Half of the time they are released together.
func swapJourney(fleet []*robot.Model, random *rand.Rand) *journey {
	const (
		depth, breadth = 4.0, 2.5 // m from the door to the outer walls
		thickest       = 0.3      // m; the most for the door's wall
		offWalls       = 0.7      // m from the walls to the starts
		latest         = 4.0      // s; the latest release
	)

	door := randomFrame(random)
	s := room(door, geom.Point{X: depth, Y: breadth})
	thickness := uniform(random, 0.02, thickest)
	for _, wall := range wallsBesideDoor(door, swapDoor/2, breadth, thickness) {
		s.Walls = append(s.Walls, wall.Edges()...)
	}
	post := geom.Point{Y: swapDoor / 2}
	s.Doors = []site.Door{{Name: "door",
		Segment: geom.Segment{From: door.FromLocal(post), To: door.FromLocal(post.Scale(-1))}}}

	var robots [2]scenario.Robot
	for i, name := range []string{"fred", "barney"} {
		start := geom.NewPose(float64(2*i-1)*uniform(random, offWalls, depth-offWalls),
			uniform(random, offWalls-breadth, breadth-offWalls), uniform(random, -math.Pi, math.Pi))
		robots[i] = scenario.Robot{Name: name, Model: fleet[random.IntN(len(fleet))], Start: door.Then(start)}
	}

	fred, barney := robots[0], robots[1]
	j := newJourney(s, fred.Model, fred.Start, barney.Start.Point, 0, random)
	j.Robot, j.Mates = fred, robots[1:]
	j.Missions, j.Limit = nil, 0
	stagger := latest * float64(random.IntN(2))
	for i, r := range robots {
		goal := robots[1-i].Start.Point
		j.Limit += timeLimit(r.Model, door.Distance(r.Start.Point)+door.Distance(goal))
		j.Missions = append(j.Missions, scenario.Mission{
			MissionGoal: msgs.MissionGoal{Name: r.Name, Robot: r.Name, Task: []msgs.TaskNode{goTo(goal)}},
			Release:     time.Duration(uniform(random, 0, stagger) * float64(time.Second)),
		})
	}
	return j
}
