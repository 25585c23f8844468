package siteedit_test

import (
	"fmt"
	"os"
	"testing"

	"github.com/milou-robot/milou/internal/console/siteedit"
	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/internal/scenario"
)

// initRoom runs Init on the map of one room amid unexplored grey, as the map saver of ROS 2 writes it. The
// sizes are in cells of 0.1 m. The room's floor begins at the origin.
func initRoom(t *testing.T, width, height, border int) *scenario.Scenario {
	t.Helper()
	t.Chdir(t.TempDir())

	picture := fmt.Appendf(nil, "P5 %d %d 255\n", width+2*border, height+2*border)
	for y := -border; y < height+border; y++ {
		for x := -border; x < width+border; x++ {
			switch outside := max(-x, -y, x+1-width, y+1-height); {
			case outside > 1:
				picture = append(picture, 205)
			case outside == 1:
				picture = append(picture, 0)
			default:
				picture = append(picture, 254)
			}
		}
	}
	description := fmt.Appendf(nil, "{image: room.pgm, resolution: 0.1, origin: [%g, %[1]g, 0],"+
		" occupied_thresh: 0.65, free_thresh: 0.25}", -float64(border)/10)
	if os.WriteFile("room.pgm", picture, 0o600) != nil || os.WriteFile("room.yaml", description, 0o600) != nil {
		t.Fatal("cannot write the map")
	}

	start := must(siteedit.Init("room.yaml", "turtlebot4", ""))
	if len(start.Warnings) > 0 {
		t.Error(start.Warnings)
	}
	return must(load.Read(start.Scenario)).Scenario
}

func TestInitKeepsOffTheUnexploredGreyRoundABuilding(t *testing.T) {
	s := initRoom(t, 50, 40, 45)
	room := geom.Box{Max: geom.Point{X: 5, Y: 4}}
	for _, place := range s.Site.Places {
		if !room.Contains(place.At) || !room.Contains(s.Robot.Start.Point) {
			t.Errorf("the robot starts at %v, and %s is at %v", s.Robot.Start, place.Name, place.At)
		}
	}
}

func TestInitFindsAnErrandInASmallRoom(t *testing.T) {
	for _, size := range [][2]int{{26, 16}, {18, 14}} {
		s := initRoom(t, size[0], size[1], 1)
		result := must(run.Run(s, run.Options{Seed: 1}))
		if len(s.Site.Places) < 2 || !result.Succeeded() || result.Distance < 0.5 {
			t.Errorf("a room of %v cells gets %+v, and the run gives %+v", size, s.Site.Places, result)
		}
	}
}
