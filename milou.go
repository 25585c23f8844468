// Package milou lets a Go program run Milou, a stack for indoor robots that run errands. It loads a
// scenario, and names the types that the Start functions of the nodes and the simulator take.
// docs/library.md has an example.
//
// The milou command is in cmd/milou. This package's tests hold the rules of the architecture.
package milou

import (
	"fmt"

	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/planning/meta"
	"github.com/milou-robot/milou/internal/scenario"
)

// The types that the nodes take.
type (
	// Site is a building: its map, walls, places, doors, zones and skills.
	Site = site.Site

	// RobotModel is a kind of robot: its body, its limits and its sensors.
	RobotModel = robot.Model

	// Control holds the settings of the deliberator's meta-level control. The zero value is the default.
	Control = meta.Settings

	// Point is a position on the map: X and Y, in metres.
	Point = geom.Point

	// Pose is a Point with a Yaw, in radians anticlockwise from the x axis.
	Pose = geom.Pose
)

// The types that the simulator takes.
type (
	// Scenario is a site with its robots, their missions and the truth about the world.
	Scenario = scenario.Scenario

	// Robot is one robot of a scenario: its name, its model and its starting pose.
	Robot = scenario.Robot

	// Mission is one mission of a scenario: its goal, and the time of its release.
	Mission = scenario.Mission

	// World is the truth that a robot learns only through its sensors, such as people and shut doors.
	World = scenario.World

	// Radio is the simulated loss, delay and partition of the messages between robots.
	Radio = scenario.Radio
)

// LoadScenario reads and checks a scenario file, with the site and robot files that it names. An error
// starts with the name of the file at fault. Warnings are dropped; "milou check" prints them.
func LoadScenario(path string) (*Scenario, error) {
	file, err := load.Read(path)
	if err != nil {
		return nil, err
	}
	if file.Scenario == nil {
		return nil, fmt.Errorf(`%s: this is not a scenario, which has a "site" and "robots"`, path)
	}
	return file.Scenario, nil
}
