package perception

import (
	"math/rand/v2"
	"testing"

	"github.com/milou-robot/milou/internal/geom"
)

func TestTheGridKeepsWhatItStillCoversWhereverItMoves(t *testing.T) {
	random, robot := rand.New(rand.NewPCG(1, 1)), geom.Point{}
	o := newObstacleGrid(0, robot)

	for range 60 {
		before := o.Window
		for i, cell := range o.Cells {
			o.cells[i].weight = float32(1000*cell.X+cell.Y) + 0.5
		}
		robot = robot.Add(geom.Point{X: float64(random.IntN(3) - 1), Y: float64(random.IntN(3) - 1)}.
			Scale(float64(1 + 4*random.IntN(5))))
		o.recentre(robot)

		for i, cell := range o.Cells {
			want := float32(0)
			if _, kept := before.Index(cell); kept {
				want = float32(1000*cell.X+cell.Y) + 0.5
			}
			if o.cells[i].weight != want {
				t.Fatalf("from %v to %v, %v has %g", before, o.Window, cell, o.cells[i].weight)
			}
		}
	}
}
