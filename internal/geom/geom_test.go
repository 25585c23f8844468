package geom_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/milou-robot/milou/internal/geom"
)

func segment(x1, y1, x2, y2 float64) geom.Segment {
	return geom.Segment{From: geom.Point{X: x1, Y: y1}, To: geom.Point{X: x2, Y: y2}}
}

func TestMoveToUndoesThen(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	anyPose := func() geom.Pose {
		return geom.NewPose(10*random.NormFloat64(), 10*random.NormFloat64(), 6*random.Float64()-3)
	}

	for range 1000 {
		from, move := anyPose(), anyPose()
		got := from.MoveTo(from.Then(move))
		if got.Distance(move.Point) > 1e-9 || math.Abs(got.Yaw-move.Yaw) > 1e-9 {
			t.Fatalf("from %v, the move %v came back as %v", from, move, got)
		}
	}
}

func TestRollingTracesACircle(t *testing.T) {
	var pose geom.Pose
	for range 100 {
		pose = pose.Roll(math.Pi/100, math.Pi/200)
	}
	if pose.Distance(geom.Point{X: 2, Y: 2}) > 1e-3 || math.Abs(pose.Yaw-math.Pi/2) > 1e-9 {
		t.Errorf("a quarter turn of radius 2 ends at %v", pose)
	}
}

func TestAChainThroughADoorCrossesItOnce(t *testing.T) {
	door := segment(0, -1, 0, 1)
	if before, after := door.Crosses(segment(-1, 0, 0, 0)), door.Crosses(segment(0, 0, 1, 0)); before == after {
		t.Errorf("with a corner on the door, crossings are %v and %v", before, after)
	}
	if door.Crosses(segment(-1, 2, 1, 2)) {
		t.Error("a link past the door's end crosses it")
	}
}

func TestGapBetweenSegments(t *testing.T) {
	wall := segment(0, 0, 4, 0)
	for other, want := range map[geom.Segment]float64{
		segment(2, -1, 2, 1): 0, segment(2, 0.5, 2, 3): 0.5, segment(7, 4, 9, 4): 5,
	} {
		if got := wall.Gap(other); got != want {
			t.Errorf("gap to %v is %g, want %g", other, got, want)
		}
	}
}

func TestAnLShapeDoesNotContainItsNotch(t *testing.T) {
	shape := geom.Polygon{{X: 0, Y: 0}, {X: 2, Y: 0}, {X: 2, Y: 1}, {X: 1, Y: 1}, {X: 1, Y: 2}, {X: 0, Y: 2}}
	for p, want := range map[geom.Point]bool{
		{X: 0.5, Y: 1.5}: true, {X: 0.5, Y: 1}: true, {X: 1.5, Y: 1.5}: false, {X: -1, Y: 1}: false,
	} {
		if shape.Contains(p) != want {
			t.Errorf("contains %v: want %v", p, want)
		}
	}
	if shape.Area() != 3 {
		t.Errorf("area is %g, want 3", shape.Area())
	}
}
