package bplan

import (
	"fmt"
	"math"
	"slices"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/grid"
	"github.com/milou-robot/milou/nodes/navigator/internal/chart"
	"github.com/milou-robot/milou/nodes/navigator/internal/route"
)

// What the parts of a building measure, in metres. Gaps are beyond the robot's
// own width.
const (
	corridorGap     = 2.2 // between the walls, at most
	wallGap         = 1.0 // to the wall, at most
	shortestStretch = 1.5

	doorwayGap    = 0.9 // between the posts, at most
	doorwayFlare  = 0.5 // how much wider it is on both sides
	doorwayPoints = 5   // points of the route, each way, within which it is
)

// side holds how far the map is open to each side of a point of the route.
type side struct{ left, right float64 }

func (s side) width() float64 { return s.left + s.right }

func measureSides(c *chart.Chart, r *route.Route) []side {
	limit := corridorGap + 2*c.Room.HalfWidth
	sides := make([]side, len(r.Points))
	for i, w := range r.Points {
		left := r.Heading(i).Left()
		sides[i] = side{
			c.Clearance.Run(w.Point, left, grid.Pitch, limit),
			c.Clearance.Run(w.Point, left.Scale(-1), grid.Pitch, limit),
		}
	}
	return sides
}

type kind uint8

const (
	openSpace kind = iota
	corridor
	wallOnLeft
	wallOnRight
)

func (s side) kind(halfWidth float64) kind {
	switch {
	case s.width() < corridorGap+2*halfWidth:
		return corridor
	case s.left < wallGap+halfWidth:
		return wallOnLeft
	case s.right < wallGap+halfWidth:
		return wallOnRight
	default:
		return openSpace
	}
}

// stretch is a run of the route's points that are alike.
type stretch struct {
	kind        kind
	first, last int
}

// stretches returns the long runs of the route that are not open space.
func stretches(c *chart.Chart, r *route.Route, sides []side) (found []stretch) {
	for first, next := 0, 0; first < len(sides); first = next {
		k := sides[first].kind(c.Room.HalfWidth)
		for next < len(sides) && sides[next].kind(c.Room.HalfWidth) == k {
			next++
		}

		if k != openSpace && r.Points[first].Distance-r.Points[next-1].Distance >= shortestStretch {
			found = append(found, stretch{k, first, next - 1})
		}
	}
	return found
}

// doorway is where the route passes between two posts.
type doorway struct {
	name               string
	toGo               float64 // m of route after it
	through, direction geom.Point
}

// doorways returns the named doors on the route, and the other places where it
// narrows as a door does.
func doorways(c *chart.Chart, r *route.Route, sides []side) (found []doorway) {
	for _, crossing := range r.Doors {
		door, w := c.Site.Doors[crossing.Door], r.Points[crossing.Index]
		direction := door.Along().Left()
		if direction.Dot(r.Heading(crossing.Index)) < 0 {
			direction = direction.Scale(-1)
		}
		found = append(found, doorway{"door " + door.Name, w.Distance, door.Nearest(w.Point), direction})
	}

	for i := doorwayPoints; i < len(sides)-doorwayPoints; i++ {
		w, around := r.Points[i], sides[i-doorwayPoints:i+doorwayPoints+1]
		width := sides[i].width()

		narrower := func(other side) bool { return other.width() < width }
		known := func(d doorway) bool { return math.Abs(d.toGo-w.Distance) < shortestStretch/2 }
		flare := min(around[0].width(), around[len(around)-1].width()) - width

		if width < doorwayGap+2*c.Room.HalfWidth && flare > doorwayFlare &&
			!slices.ContainsFunc(around, narrower) && !slices.ContainsFunc(found, known) {
			name := fmt.Sprintf("the doorway at (%.1f, %.1f)", w.X, w.Y)
			found = append(found, doorway{name, w.Distance, w.Point, r.Heading(i)})
		}
	}
	return found
}
