package localise_test

import (
	"math"
	"testing"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/model/raycast"
	"github.com/milou-robot/milou/nodes/navigator/internal/localise"
	"github.com/milou-robot/milou/nodes/navigator/internal/sensortest"
)

func TestScatteredPostsAreEnough(t *testing.T) {
	m := &grid.Occupancy{Width: 500, Height: 80, Resolution: 0.05, Cells: make([]grid.State, 500*80)}
	for x := 7; x < m.Width; x += 53 {
		m.Cells[(50+x%25)*m.Width+x] = grid.Occupied
	}

	// The robot drives 20 m, on wheels that count 3% too much and veer.
	world := sensortest.World{Solids: raycast.New(m, nil), Robot: geom.NewPose(1, 1, 0)}
	filter := localise.New(&world.Solids, world.Robot)
	for range 400 {
		world.Robot = world.Robot.Roll(0.05, 0)
		filter.Predict(geom.Pose{}.Roll(0.0515, 0.0002))
		filter.Scan(filter.Pose(), world.Scan(), true)
	}
	if off := filter.Pose().Distance(world.Robot.Point); off > 0.05 {
		t.Errorf("it is %.2f m out", off)
	}
}

func TestWithNoMapEarlierScansMakeUpForWheelsThatSkid(t *testing.T) {
	world := raycast.New(nil,
		geom.Box{Min: geom.Point{X: -2, Y: -2}, Max: geom.Point{X: 12, Y: 3}}.Outline().Edges())
	for x := range 10 {
		world.Circles = append(world.Circles,
			geom.Circle{Centre: geom.Point{X: float64(x), Y: -1.2}, Radius: 0.1})
	}

	var truth, counted geom.Pose
	filter := localise.New(&raycast.Scene{}, truth)
	for step := range 100 {
		turn := 0.1 * math.Cos(float64(step)/4)
		move := geom.Pose{}.Roll(0.105, turn+0.3*math.Abs(turn))
		truth, counted = truth.Roll(0.1, turn), counted.Then(move)
		filter.Predict(move)
		filter.MatchLocalMap(geom.Pose{}, geom.Pose{}, (&sensortest.World{Solids: world, Robot: truth}).Scan())
	}
	if off := filter.Pose().Distance(truth.Point); off > 0.4 || counted.Distance(truth.Point) < 3 {
		t.Errorf("it is %.2f m out, and its wheels %.2f m", off, counted.Distance(truth.Point))
	}
}
