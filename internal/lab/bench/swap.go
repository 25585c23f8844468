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

// mixedModels is the strategy in which each robot's model is drawn from all.
const mixedModels = "mixed"

// Swap has two robots swap rooms through one door, over a radio. Both are of each model
// in turn, and then of any two.
func (b Driving) Swap(radio scenario.Radio) (*Report, error) {
	swapped := arrivals
	swapped.name, swapped.heading = "swapped", "swapped"
	note := fmt.Sprintf("The door is %g m wide. The time is that until both robots have arrived.", swapDoor)
	report, condition := newReport(note, swapped, collisions, times), radioCondition(radio)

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
			journeys[i] = stageSwap(fleet, random)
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
		report.add(condition, strategy, journeys)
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

// stageSwap sends each robot to where the other starts. Half of the time they are released together.
func stageSwap(fleet []*robot.Model, random *rand.Rand) *journey {
	const (
		depth, breadth = 4.0, 2.5 // m from the door to the outer walls
		thickest       = 0.3      // m, of its wall
		offWalls       = 0.7      // m, of the starts
		latest         = 4.0      // s, of a release
	)

	door := anyhow(random)
	s, thickness := room(door, geom.Point{X: depth, Y: breadth}), between(random, 0.02, thickest)
	for _, side := range []float64{-1, 1} {
		middle := door.Then(geom.NewPose(0, side*(breadth+swapDoor/2)/2, 0))
		wall := oblong(middle, geom.Point{X: thickness / 2, Y: (breadth - swapDoor/2) / 2})
		s.Walls = append(s.Walls, wall.Edges()...)
	}
	post := geom.Point{Y: swapDoor / 2}
	s.Doors = []site.Door{{Name: "door",
		Segment: geom.Segment{From: door.Outer(post), To: door.Outer(post.Scale(-1))}}}

	var robots [2]scenario.Robot
	for i, name := range []string{"fred", "barney"} {
		start := geom.NewPose(float64(2*i-1)*between(random, offWalls, depth-offWalls),
			between(random, offWalls-breadth, breadth-offWalls), between(random, -math.Pi, math.Pi))
		robots[i] = scenario.Robot{Name: name, Model: fleet[random.IntN(len(fleet))], Start: door.Then(start)}
	}

	fred, barney := robots[0], robots[1]
	j := newJourney(s, fred.Model, fred.Start, barney.Start.Point, 0, random)
	j.Robot, j.Mates, j.Missions, j.Limit = fred, robots[1:], nil, 0
	stagger := latest * float64(random.IntN(2))
	for i, r := range robots {
		goal := robots[1-i].Start.Point
		j.Limit += allowedFor(r.Model, door.Distance(r.Start.Point)+door.Distance(goal))
		j.Missions = append(j.Missions, scenario.Mission{
			MissionGoal: msgs.MissionGoal{Name: r.Name, Robot: r.Name, Task: []msgs.TaskNode{goTo(goal)}},
			Release:     time.Duration(between(random, 0, stagger) * float64(time.Second)),
		})
	}
	return j
}
