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

// randomClutter returns a chair's leg, a bin or a box, near a point of a route.
func randomClutter(way polyline, at int, random *rand.Rand) scenario.Obstacle {
	centre := way[at].Add(way.heading(at).Left().Scale(uniform(random, -scatter, scatter)))
	piece := scenario.Obstacle{Vanishes: scenario.Never}

	switch kind := random.IntN(5); kind {
	case 0:
		piece.Circle = geom.Circle{Centre: centre, Radius: uniform(random, 0.02, 0.05)}
	case 1, 2:
		piece.Circle = geom.Circle{Centre: centre, Radius: uniform(random, 0.1, 0.3)}
	default:
		half := geom.Point{X: uniform(random, 0.15, 0.4), Y: uniform(random, 0.15, 0.3)}
		piece.Polygon = rectangle(geom.Pose{Point: centre, Yaw: uniform(random, 0, math.Pi)}, half)
	}
	return piece
}

// rectangle returns the rectangle that is centred on a pose and has the given half sides.
func rectangle(middle geom.Pose, half geom.Point) geom.Polygon {
	corners := geom.Box{Min: half.Scale(-1), Max: half}.Outline()
	for i, corner := range corners {
		corners[i] = middle.FromLocal(corner)
	}
	return corners
}

func gapTo(piece scenario.Obstacle, p geom.Point) float64 {
	if piece.Polygon == nil {
		return piece.Circle.Centre.Distance(p) - piece.Circle.Radius
	}
	return robot.Body{Outline: piece.Polygon}.Gap(p)
}

// leavesRoomAtEnds reports whether an obstacle leaves the robot room to turn at both ends of a route.
func (f *freeSpace) leavesRoomAtEnds(way polyline, piece scenario.Obstacle) bool {
	return min(gapTo(piece, way[0]), gapTo(piece, way[len(way)-1])) >= f.body.Reach()+sideRoom
}

// addClutter puts up to count obstacles along a route, and returns them with the route that goes
// round them. It leaves out any obstacle that no short detour passes with sideRoom to spare.
func (f *freeSpace) addClutter(
	way polyline, count int, random *rand.Rand,
) (_ polyline, pieces []scenario.Obstacle) {
	const (
		nearby = int(2.5 / grid.Pitch) // points of the route, before and after an obstacle, that may move
		detour = 3                     // m that one obstacle may add to the route
		tries  = 3                     // for each obstacle
	)

	for try := 0; try < tries*count && len(pieces) < count; try++ {
		piece := randomClutter(way, random.IntN(len(way)), random)
		if !f.leavesRoomAtEnds(way, piece) {
			continue
		}

		tooNear := func(p geom.Point) func(scenario.Obstacle) bool {
			return func(o scenario.Obstacle) bool { return gapTo(o, p) < f.body.HalfWidth()+sideRoom }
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
			longest := way[first:last+1].length() + detour
			round := f.shortestPath(way[first], way[last], longest, func(p geom.Point) bool {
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
