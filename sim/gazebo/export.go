// Package gazebo puts a scenario into Gazebo Harmonic. It writes the world, runs
// the server, moves the doors, and reports the truth. No node may import it.
package gazebo

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"text/template"
	"time"

	driver "github.com/milou-robot/milou/hardware/gazebo"
	"github.com/milou-robot/milou/internal/device/gz"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/sim"
)

// The files of an export.
const (
	worldFile  = "world.sdf"
	bridgeFile = "bridge.yaml"
	mapFile    = "map.stl"
)

const (
	worldName   = "milou"
	physicsStep = 10 * time.Millisecond

	wallHeight    = 1.0  // m
	wallThickness = 0.02 // m

	// hiddenHeight is the height of an open door or an absent obstacle, in metres: under the floor.
	hiddenHeight = -10.0
)

// The templates are given only numbers and names of Milou's own, because Gazebo
// runs a world file through ERB.
//
//go:embed templates
var templateFiles embed.FS

var templates = template.Must(template.New("").Funcs(template.FuncMap{
	"topic": func(part string) string { return gz.Topic(driver.Model, part) },
	"n":     func(number float64) string { return fmt.Sprintf("%.12g", math.Round(number*1e9)/1e9+0) },
}).ParseFS(templateFiles, "templates/*"))

// world is the data for the templates.
type world struct {
	Name          string
	Step, Speedup float64
	Map           string // the file of the map's mesh, if there is one
	Floor         box
	Models        []staticModel
	Robot         robotModel
}

// staticModel is a door, an obstacle, the walls or the robot's body. Its shapes are in the world's
// frame, except for the body's.
type staticModel struct {
	Name, Colour string
	Height       float64
	Boxes        []box
	Cylinders    []cylinder
}

type box struct {
	geom.Pose
	Z, Length, Width, Height float64
}

type cylinder struct {
	geom.Point
	Z, Radius, Height float64
}

// Check returns an error if a scenario has anything that cannot be simulated in Gazebo.
func Check(s *scenario.Scenario) error {
	if needs := s.NeedsBuilding(); needs != "" {
		return fmt.Errorf("only the built-in simulator has %s; for Gazebo, use a site of one floor with"+
			" ordinary doors", needs)
	}
	if len(s.World.People)+len(s.World.Carries)+len(s.World.Spins) > 0 {
		return errors.New("only the built-in simulator has people, and the events carry and spin;" +
			" for Gazebo, take those out of the scenario's world")
	}
	return nil
}

// Export writes a scenario's world and the bridge's configuration to a folder, and
// returns the files' names. The world runs at up to speedup times real time.
func Export(s *scenario.Scenario, folder string, speedup float64) (names []string, err error) {
	if err := Check(s); err != nil {
		return nil, err
	}

	s = s.On("")
	building := s.Building()
	floor := geom.BoxAround(s.Site.Bounds.Min, s.Site.Bounds.Max, building.Bounds.Min, building.Bounds.Max)
	size, centre := floor.Grow(1).Size(), floor.Min.Towards(floor.Max, 0.5)
	w := world{
		Name: worldName, Step: physicsStep.Seconds(), Speedup: speedup,
		Floor:  box{Pose: geom.Pose{Point: centre}, Length: size.X, Width: size.Y},
		Models: movableModels(s), Robot: describeRobot(s.Robot),
	}

	timeline := sim.NewTimeline(s)
	timeline.Advance(0, s.Robot.Start)
	for i, solid := range timeline.Solid() {
		w.Models[i].Height = heightOf(solid)
	}
	if len(building.Walls) > 0 {
		walls := staticModel{Name: "walls", Colour: "0.75 0.75 0.72", Boxes: wallBoxes(building.Walls...)}
		w.Models = append(w.Models, walls)
	}

	contents := map[string][]byte{}
	if building.Map != nil {
		if mesh := extrude(building.Map); mesh != nil {
			w.Map = mapFile
			contents[mapFile] = mesh
			names = []string{mapFile}
		}
	}
	for _, name := range []string{worldFile, bridgeFile} {
		var text bytes.Buffer
		if err := templates.ExecuteTemplate(&text, name, w); err != nil {
			return nil, err
		}
		contents[name] = text.Bytes()
		names = append(names, name)
	}

	err = os.MkdirAll(folder, 0o777)
	for _, name := range names {
		if err == nil {
			err = os.WriteFile(filepath.Join(folder, name), contents[name], 0o666)
		}
	}
	return names, err
}

func heightOf(solid bool) float64 {
	if solid {
		return 0
	}
	return hiddenHeight
}

// movableModels returns the doors and obstacles, in the order of sim.Timeline.Solid.
func movableModels(s *scenario.Scenario) (models []staticModel) {
	for i, door := range s.Site.Doors {
		models = append(models, staticModel{
			Name: fmt.Sprint("door_", i+1), Colour: "0.75 0.2 0.15", Boxes: wallBoxes(door.Segment),
		})
	}

	for i, obstacle := range s.World.Obstacles {
		model := staticModel{
			Name: fmt.Sprint("obstacle_", i+1), Colour: "0.8 0.55 0.2",
			Boxes: wallBoxes(obstacle.Polygon.Edges()...),
		}
		if obstacle.Polygon == nil {
			circle := obstacle.Circle
			model.Cylinders = []cylinder{{circle.Centre, wallHeight / 2, circle.Radius, wallHeight}}
		}
		models = append(models, model)
	}
	return models
}

// wallBoxes returns a thin upright box along each segment.
func wallBoxes(segments ...geom.Segment) (boxes []box) {
	for _, s := range segments {
		boxes = append(boxes, box{
			Pose: geom.Pose{Point: s.From.Towards(s.To, 0.5), Yaw: s.To.Sub(s.From).Angle()},
			Z:    wallHeight / 2, Length: max(s.Length(), wallThickness), Width: wallThickness, Height: wallHeight,
		})
	}
	return boxes
}
