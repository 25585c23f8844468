// Command embed runs Milou inside a program of its own. It starts the simulator and the three nodes, sends
// the robot to a place, and prints the result. docs/library.md explains it.
//
//	go run ./examples/embed examples/office/open.yaml Lab
package main

import (
	"errors"
	"fmt"
	"log"
	"os"

	"go.uber.org/zap"

	"github.com/milou-robot/milou"
	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator"
	"github.com/milou-robot/milou/nodes/navigator"
	"github.com/milou-robot/milou/nodes/skills"
	"github.com/milou-robot/milou/sim"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 {
		log.Fatal("usage: embed SCENARIO PLACE")
	}
	result, err := visit(os.Args[1], os.Args[2])
	if err != nil {
		log.Fatal(err)
	}
	if !result.Succeeded() {
		log.Fatalf("%s: %s", result.Status, result.Reason)
	}
	fmt.Println(result.Status)
}

// visit sends a scenario's robot to a place, and returns the mission's result.
func visit(path, place string) (*msgs.MissionResult, error) {
	s, err := milou.LoadScenario(path)
	if err != nil {
		return nil, err
	}

	// Start the simulated world, and then the nodes in the order in which each cycle's data flows.
	const seed = 1
	bus := local.New(zap.NewNop())
	world := sim.Start(bus.Port("sim"), s, seed)
	sim.Upkeep(bus.Port("battery"), s)
	sim.Skills(bus.Port("calls"), s.World, seed, func(msgs.SkillGoal) error { return nil })
	skillsNode, err := skills.Start(bus.Port("skills"), s.Robot.Model, world.Devices())
	if err != nil {
		return nil, err
	}
	navigator.Start(bus.Port("navigator"), navigator.Config{
		Atlas: navigator.NewAtlas(s.Site, s.Robot.Model), Start: &s.Robot.Start,
	})
	deliberator.Start(bus.Port("deliberator"), deliberator.Config{
		Site: s.Site, Speed: s.Robot.Model.Speed.Linear, GiveUpAfter: &s.GiveUpAfter,
	})

	var result *msgs.MissionResult
	goal := msgs.MissionGoal{
		Name: "visit", Task: []msgs.TaskNode{{Kind: msgs.TaskGoto, Place: msgs.Place{Name: place}}},
	}
	send := msgs.MissionAction.Client(bus.Port("user"))
	send(goal, func(msgs.MissionFeedback) {}, func(r msgs.MissionResult) { result = &r })

	// Time is virtual, and passes only within RunUntil.
	for result == nil && bus.Now() < s.Limit {
		bus.RunUntil(bus.Now() + msgs.Cycle)
	}
	if result == nil {
		err = errors.New("the scenario's time limit came first")
	}
	return result, errors.Join(err, skillsNode.Stop())
}
