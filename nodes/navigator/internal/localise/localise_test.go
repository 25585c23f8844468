package localise_test

import (
	"math"
	"testing"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/model/raycast"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator/internal/localise"
)

func scanOf(solids *raycast.Scene, from geom.Pose) msgs.LaserScan {
	hits := make([]raycast.Hit, 360)
	solids.Cast(raycast.Fan{From: from.Point, First: from.Yaw - math.Pi, Step: math.Pi / 180, Range: 6}, hits)

	scan := msgs.LaserScan{AngleMin: -math.Pi, AngleIncrement: math.Pi / 180, RangeMax: 6}
	for _, hit := range hits {
		scan.Ranges = append(scan.Ranges, float32(hit.Range))
	}
	return scan
}

// drive takes a robot so far along x, on wheels that count 3% too much and veer.
func drive(solids *raycast.Scene, metres float64) (*localise.Filter, float64) {
	truth := geom.NewPose(1, 1, 0)
	filter := localise.New(solids, truth)

	for range int(metres / 0.05) {
		truth = truth.Roll(0.05, 0)
		filter.Predict(geom.Pose{}.Roll(0.0515, 0.0002))
		filter.Scan(filter.Pose(), scanOf(solids, truth), true)
	}
	return filter, filter.Pose().Distance(truth.Point)
}

func TestItLearnsItsWheelsAndSoCrossesABareCorridor(t *testing.T) {
	corridor := geom.Box{Max: geom.Point{X: 100, Y: 2}}.Outline()
	solids := raycast.New(nil, []geom.Segment{corridor.Edge(0), corridor.Edge(2), corridor.Edge(3)})

	// Uncorrected, the 25 m beyond sight of the end wall would put it 0.75 m out.
	if filter, off := drive(&solids, 30); off > 0.25 || off > 3*filter.Uncertainty() {
		t.Errorf("it is %.2f m out, with an uncertainty of %.2f m", off, filter.Uncertainty())
	}
}

func TestScatteredPostsAreEnough(t *testing.T) {
	m := &grid.Occupancy{Width: 500, Height: 80, Resolution: 0.05, Cells: make([]grid.State, 500*80)}
	for x := 7; x < m.Width; x += 53 {
		m.Cells[(50+x%25)*m.Width+x] = grid.Occupied
	}

	solids := raycast.New(m, nil)
	if _, off := drive(&solids, 20); off > 0.05 {
		t.Errorf("it is %.2f m out", off)
	}
}

func TestAnEchoFromSomethingUnmappedIsIgnored(t *testing.T) {
	solids := raycast.New(nil, []geom.Segment{{From: geom.Point{X: 2, Y: -3}, To: geom.Point{X: 2, Y: 3}}})
	for reading, moves := range map[float32]bool{1.95: true, 1.2: false} {
		filter := localise.New(&solids, geom.Pose{})
		filter.Echo(0, geom.Pose{}, msgs.Range{FieldOfView: 0.4, MinRange: 0.1, MaxRange: 5, Range: reading},
			true)

		if x := filter.Pose().X; (x > 0) != moves || x > 0.05 {
			t.Errorf("an echo at %g m moves it to %g", reading, x)
		}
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
		filter.MatchLocalMap(geom.Pose{}, geom.Pose{}, scanOf(&world, truth))
	}
	if off := filter.Pose().Distance(truth.Point); off > 0.4 || counted.Distance(truth.Point) < 3 {
		t.Errorf("it is %.2f m out, and its wheels %.2f m", off, counted.Distance(truth.Point))
	}
}
