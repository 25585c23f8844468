package grid_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
)

func TestClearanceAgreesWithBruteForce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var base, clearance grid.Clearance

	for range 50 {
		points := make([]geom.Point, 1+random.IntN(60))
		for i := range points {
			points[i] = geom.Point{X: 4*random.Float64() - 2, Y: 4*random.Float64() - 2}
		}
		split := random.IntN(len(points))
		base.Measure(grid.Around(geom.Point{X: 0.3}, 3), points[:split])
		clearance.Overlay(&base, grid.Around(geom.Point{}, 2.2), points[split:])

		for _, cell := range clearance.Cells {
			want := math.Inf(1)
			for _, p := range points {
				want = min(want, p.Distance(cell.Centre()))
			}
			if got := clearance.Of(cell); got < want-1e-4 || got > want+0.025 {
				t.Fatalf("clearance of %v is %.4f, want %.4f", cell, got, want)
			}
		}
	}
}

func TestAThinWallBlocksSightAtAnyAngle(t *testing.T) {
	for angle := 0.0; angle < math.Pi; angle += 0.07 {
		along := geom.Direction(angle)
		wall := geom.Segment{From: along.Scale(-1), To: along}

		var clearance grid.Clearance
		clearance.Measure(grid.Around(geom.Point{}, 2), slices.Collect(wall.Points(grid.Pitch)))

		for shift := -0.5; shift < 0.5; shift += 0.013 {
			front := along.Scale(shift).Add(along.Left().Scale(0.4))
			if clearance.Sees(front, front.Sub(along.Left())) {
				t.Fatalf("sees through a wall at angle %.2f, shift %.3f", angle, shift)
			}
			if !clearance.Sees(front, front.Add(along)) {
				t.Fatalf("does not see along a wall at angle %.2f", angle)
			}
		}
	}
}

func TestQueueGivesTheLeastFirst(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var queue grid.Queue
	var held []float32

	for range 5000 {
		if len(held) == 0 || random.IntN(5) < 3 {
			held = append(held, float32(math.Pow(1e5, random.Float64())-1))
			queue.Push(0, held[len(held)-1])
			continue
		}

		slices.Sort(held)
		_, got := queue.Pop()
		if got > held[0]+0.004+held[0]/4000 {
			t.Fatalf("popped %g, want %g", got, held[0])
		}
		held = slices.Delete(held, slices.Index(held, got), slices.Index(held, got)+1)
	}
}

func TestARotatedMapTurnsAboutItsOrigin(t *testing.T) {
	m := grid.Occupancy{
		Width: 2, Height: 1, Resolution: 1, Origin: geom.NewPose(10, 20, math.Pi/2),
		Cells: []grid.State{grid.Free, grid.Occupied},
	}
	for p, want := range map[geom.Point]grid.State{
		{X: 9.5, Y: 20.5}: grid.Free, {X: 9.5, Y: 21.5}: grid.Occupied, {X: 10.5, Y: 20.5}: grid.Unknown,
	} {
		if got := m.StateAt(p); got != want {
			t.Errorf("state at %v is %d, want %d", p, got, want)
		}
	}
	if shore := m.Boundary(grid.Free, 0.25); len(shore) != 16 {
		t.Errorf("the shore of one free cell has %d points, want 16", len(shore))
	}
}
