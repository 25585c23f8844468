package bench

import (
	"slices"
	"testing"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/model/site"
)

func TestErrandsPassOnlyThroughGapsWithRoomOnEachSide(t *testing.T) {
	body := robot.Body{Radius: 0.25}
	room := geom.Box{Max: geom.Point{X: 8, Y: 4}}

	for gap, crossed := range map[float64]bool{0.75: false, 0.9: true} {
		s := &site.Site{
			Bounds: room,
			Walls:  []geom.Segment{{From: geom.Point{X: 4, Y: gap}, To: geom.Point{X: 4, Y: 4}}},
		}
		for side := range 4 {
			s.Walls = append(s.Walls, room.Outline().Edge(side))
		}

		draw := func() (ends [][2]geom.Point) {
			space, random := newFreeSpace(s, body), Driving{Seed: 1}.stream("room")
			for range 30 {
				way := space.randomRoute(random)
				ends = append(ends, [2]geom.Point{way[0], way[len(way)-1]})
			}
			return ends
		}
		crosses := func(e [2]geom.Point) bool { return (e[0].X < 4) != (e[1].X < 4) && room.Contains(e[1]) }
		if errands := draw(); slices.ContainsFunc(errands, crosses) != crossed || !slices.Equal(errands, draw()) {
			t.Errorf("with a gap of %g m the errands are %v", gap, errands)
		}
	}
}
