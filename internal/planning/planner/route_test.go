package planner

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/planning/staticmap"
	"github.com/milou-robot/milou/msgs"
)

func TestAnAimedSearchFindsNearlyTheBestWayWithFarLessWork(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	anywhere := func() geom.Point { return geom.Point{X: 1 + 23*random.Float64(), Y: 1 + 23*random.Float64()} }

	s := &site.Site{Bounds: geom.Box{Max: geom.Point{X: 25, Y: 25}}}
	for range 30 {
		from := anywhere()
		s.Walls = append(s.Walls,
			geom.Segment{From: from, To: from.Add(geom.Direction(7 * random.Float64()).Scale(5))})
	}
	l := NewLattice(staticmap.New(s, &robot.Model{
		Body: robot.Body{Radius: 0.2}, Lidar: &robot.Lidar{Span: 6, MaxRange: 10},
		Speed: robot.Motion{Linear: 0.5, Angular: 1}, Acceleration: robot.Motion{Linear: 1, Angular: 1},
	}))

	var efforts, steps [2]float64
	for range 40 {
		from, to := anywhere(), anywhere()
		var effort [2]float64
		for i, aStar := range []bool{false, true} {
			search, budget := search{lattice: l}, Budget(math.MaxInt32)
			search.begin(from, aStar, &Closures{})
			if r, _ := search.reach(l.Goal(msgs.Place{X: to.X, Y: to.Y, Radius: 0.3}), &budget); r != nil {
				effort[i] = float64(search.visits[search.end].cost)
			}
			efforts[i], steps[i] = efforts[i]+effort[i], steps[i]+float64(math.MaxInt32-budget)
		}
		if effort[1] > heuristicWeight*effort[0] || effort[1] < 0.999*effort[0] {
			t.Errorf("from %v to %v the efforts are %v", from, to, effort)
		}
	}
	if efforts[1] > 1.02*efforts[0] || steps[1] > steps[0]/5 || efforts[0] == 0 {
		t.Errorf("in all the efforts are %v, and the steps %v", efforts, steps)
	}
}
