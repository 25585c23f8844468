package bplan

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/planning/planner"
	"github.com/milou-robot/milou/internal/planning/staticmap"
)

// These sizes tell the parts of a building apart, in metres. A gap is beyond the robot's own width.
const (
	corridorGap     = 2.2 // the widest gap between the walls of a corridor
	wallGap         = 1.0 // the widest gap to a wall that is followed
	shortestStretch = 1.5 // the shortest corridor or wall that gets a rule

	doorwayDepth = 0.6 // the distance from a doorway's posts to where there is more room
)

// side holds how far the map is open to each side of a point of the route, in metres.
type side struct{ left, right float64 }

func (s side) width() float64 { return s.left + s.right }

func measureSides(c *staticmap.Costmap, r *planner.Route) []side {
	limit := corridorGap + 2*c.Margins.HalfWidth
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
func stretches(c *staticmap.Costmap, r *planner.Route) (found []stretch) {
	sides := measureSides(c, r)
	for first, next := 0, 0; first < len(sides); first = next {
		k := sides[first].kind(c.Margins.HalfWidth)
		for next < len(sides) && sides[next].kind(c.Margins.HalfWidth) == k {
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
func doorways(c *staticmap.Costmap, r *planner.Route) (found []doorway) {
	for _, crossing := range r.Doors {
		door := c.Site.Doors[crossing.Door]
		found = append(found, through(r, crossing.Index, "door "+door.Name, door.Segment))
	}

	var edges []geom.Point
	for i, w := range r.Points {
		known := func(d doorway) bool { return math.Abs(d.toGo-w.Distance) < shortestStretch/2 }
		clearance := c.Clearance.At(w.Point)
		if 2*clearance > widestDoorway(c) || !narrows(c, r, i, clearance) || slices.ContainsFunc(found, known) {
			continue
		}

		near := geom.BoxAround(w.Point).Grow(widestDoorway(c))
		edges = c.AppendFences(c.AppendEdges(edges[:0], near), near)
		posts, ok := postsAround(w.Point, edges)
		if ok && posts.Length() < widestDoorway(c) && opensOut(c, posts) {
			name := fmt.Sprintf("the doorway at (%.1f, %.1f)", posts.Middle().X, posts.Middle().Y)
			found = append(found, through(r, i, name, posts))
		}
	}
	return found
}

// opensOut reports whether there is more room before and behind two posts than
// between them, as there is not in a corridor.
func opensOut(c *staticmap.Costmap, posts geom.Segment) bool {
	step := posts.Along().Left().Scale(doorwayDepth)
	room := min(c.Clearance.At(posts.Middle().Add(step)), c.Clearance.At(posts.Middle().Sub(step)))
	return room > posts.Length()/2+staticmap.DoorwayFlare
}

// through returns the doorway between two posts at a point of the route.
func through(r *planner.Route, index int, name string, posts geom.Segment) doorway {
	direction := posts.Along().Left()
	if direction.Dot(r.Heading(index)) < 0 {
		direction = direction.Scale(-1)
	}
	w := r.Points[index]
	return doorway{name, w.Distance, posts.Nearest(w.Point), direction}
}

func widestDoorway(c *staticmap.Costmap) float64 { return staticmap.DoorwayGap + 2*c.Margins.HalfWidth }

// narrows reports whether a point of a route has hardly more clearance than those beside it.
func narrows(c *staticmap.Costmap, r *planner.Route, i int, clearance float64) bool {
	const level = 0.02 // m

	before, after := r.Points[max(i-1, 0)], r.Points[min(i+1, len(r.Points)-1)]
	return clearance <= min(c.Clearance.At(before.Point), c.Clearance.At(after.Point))+level
}

// postsAround returns the nearest edge to a point and the nearest on its other side.
func postsAround(p geom.Point, edges []geom.Point) (posts geom.Segment, ok bool) {
	const opposite = -0.9 // the cosine of 154°

	if len(edges) == 0 {
		return posts, false
	}
	posts.From = slices.MinFunc(edges, func(a, b geom.Point) int {
		return cmp.Compare(a.Distance2(p), b.Distance2(p))
	})

	towards, least := posts.From.Sub(p).Unit(), math.Inf(1)
	for _, edge := range edges {
		if d := edge.Distance2(p); d < least && edge.Sub(p).Dot(towards) <= opposite*math.Sqrt(d) {
			posts.To, least, ok = edge, d, true
		}
	}
	return posts, ok
}
