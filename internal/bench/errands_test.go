package bench

import (
	"slices"
	"testing"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/robot"
	"github.com/milou-robot/milou/internal/site"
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

		errands := drawErrands("room", s, body, 30, 1)
		crosses := func(e errand) bool { return (e.start.X < 4) != (e.goal.X < 4) && room.Contains(e.goal) }
		if len(errands) != 30 || slices.ContainsFunc(errands, crosses) != crossed {
			t.Errorf("with a gap of %g m the errands are %v", gap, errands)
		}
		if !slices.Equal(errands, drawErrands("room", s, body, 30, 1)) {
			t.Error("one seed gives two sets of errands")
		}
	}
}
