package bench

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/scenario"
)

// scatter is how far to each side of a route clutter is put, in metres.
const scatter = 0.6

// drawPiece returns a box, a bin or a chair's leg, near a point of a route.
func drawPiece(way trail, at int, random *rand.Rand) scenario.Obstacle {
	centre := way[at].Add(way.heading(at).Left().Scale(between(random, -scatter, scatter)))
	piece := scenario.Obstacle{Vanishes: scenario.Never}

	switch kind := random.IntN(5); kind {
	case 0:
		piece.Circle = geom.Circle{Centre: centre, Radius: between(random, 0.02, 0.05)}
	case 1, 2:
		piece.Circle = geom.Circle{Centre: centre, Radius: between(random, 0.1, 0.3)}
	default:
		half := geom.Point{X: between(random, 0.15, 0.4), Y: between(random, 0.15, 0.3)}
		piece.Polygon = oblong(geom.Pose{Point: centre, Yaw: between(random, 0, math.Pi)}, half)
	}
	return piece
}

// oblong returns the rectangle that reaches so far each way from a pose.
func oblong(middle geom.Pose, half geom.Point) geom.Polygon {
	corners := geom.Box{Min: half.Scale(-1), Max: half}.Outline()
	for i, corner := range corners {
		corners[i] = middle.Outer(corner)
	}
	return corners
}

func gapTo(piece scenario.Obstacle, p geom.Point) float64 {
	if piece.Polygon == nil {
		return piece.Circle.Centre.Distance(p) - piece.Circle.Radius
	}
	return robot.Body{Outline: piece.Polygon}.Gap(p)
}

// roomAtEnds reports whether a piece leaves the robot room to turn at both ends of a route.
func (v *survey) roomAtEnds(way trail, piece scenario.Obstacle) bool {
	return min(gapTo(piece, way[0]), gapTo(piece, way[len(way)-1])) >= v.body.Reach()+sideRoom
}

// clutter puts up to so many pieces along a route, and returns the route round them.
// It leaves out any piece that has no way round it nearby with sideRoom.
func (v *survey) clutter(way trail, count int, random *rand.Rand) (_ trail, pieces []scenario.Obstacle) {
	const (
		nearby = int(2.5 / grid.Pitch) // points before and after a piece
		detour = 3                     // m that it may add
		tries  = 3                     // for each piece
	)

	for try := 0; try < tries*count && len(pieces) < count; try++ {
		piece := drawPiece(way, random.IntN(len(way)), random)
		if !v.roomAtEnds(way, piece) {
			continue
		}

		tooNear := func(p geom.Point) func(scenario.Obstacle) bool {
			return func(o scenario.Obstacle) bool { return gapTo(o, p) < v.body.HalfWidth()+sideRoom }
		}
		first, last := len(way), -1
		for i, p := range way {
			if tooNear(p)(piece) {
				first, last = min(first, i), i
			}
		}

		with := append(slices.Clip(pieces), piece)
		if last >= 0 {
			first, last = max(first-nearby, 0), min(last+nearby, len(way)-1)
			round := v.route(way[first], way[last], way[first:last+1].length()+detour, func(p geom.Point) bool {
				return slices.ContainsFunc(with, tooNear(p))
			})
			if round == nil {
				continue
			}
			way = slices.Concat(way[:first], round, way[last+1:])
		}
		pieces = with
	}
	return way, pieces
}
