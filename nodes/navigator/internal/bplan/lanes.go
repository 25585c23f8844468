package bplan

import (
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/planning/planner"
	"github.com/milou-robot/milou/internal/planning/staticmap"
)

// Lane returns the lines along which the robot keeps to the left (+1) or the right (-1) of a route's
// corridors. A lane runs on past a door in the corridor's wall.
func Lane(c *staticmap.Costmap, r *planner.Route, hand float64) (lane []geom.Segment) {
	const (
		wallGap, leastShift = 0.28, 0.1 // m
		widestOpening       = 2.0       // m
		stride              = 4         // points
	)

	sides := measureSides(c, r)
	var last geom.Point
	begun := false
	for i := 0; i+stride < len(sides) && r.Points[i].Distance > shortestStretch/2; i += stride {
		shift := corridorGap
		for _, s := range sides[i : i+stride] {
			toWall := s.right
			if hand > 0 {
				toWall = s.left
			}
			if shift = min(shift, toWall-c.Margins.HalfWidth-wallGap); s.kind(c.Margins.HalfWidth) != corridor {
				shift = 0
			}
		}
		if shift < leastShift {
			continue
		}

		next := r.Points[i+stride/2].Add(r.Heading(i + stride/2).Left().Scale(hand * shift))
		if begun && last.Distance(next) < widestOpening+stride*0.2 && c.Clearance.Sees(last, next) {
			lane = append(lane, geom.Segment{From: last, To: next})
		}
		last, begun = next, true
	}
	return lane
}

// Doorway is where a route passes between two posts.
type Doorway struct {
	ToGo               float64 // m of route after it
	Through, Direction geom.Point
	RoomBeyond         bool // someone can pass the robot on the far side
}

// Doorways returns the doorways on a route.
func Doorways(c *staticmap.Costmap, r *planner.Route) []Doorway {
	const beyond, passing = 0.9, 0.75 // m past the posts, and m that someone needs to get by with ease

	found := []Doorway{}
	for _, d := range doorways(c, r) {
		found = append(found, Doorway{d.toGo, d.through, d.direction,
			c.Clearance.At(d.through.Add(d.direction.Scale(beyond))) > min(beyond, c.Margins.HalfWidth+passing)})
	}
	return found
}

// Approach returns a line on which a robot can draw up, some metres short of the doorway, and leave it free
// for others. It is to the left (+1) or the right (-1), unless the other side has more room.
func (d Doorway) Approach(c *staticmap.Costmap, hand, short float64) geom.Segment {
	const personRoom, wallGap, length, much = 0.5, 0.12, 0.9, 0.15 // m

	stop := d.Through.Sub(d.Direction.Scale(short))
	room := func(hand float64) float64 {
		return c.Clearance.Run(stop, d.Direction.Left().Scale(hand), c.Margins.HalfWidth+wallGap,
			c.Margins.HalfWidth+personRoom)
	}
	if room(-hand) > room(hand)+much {
		hand = -hand
	}
	stop = stop.Add(d.Direction.Left().Scale(hand * room(hand)))
	return geom.Segment{From: stop.Sub(d.Direction.Scale(length)), To: stop.Add(d.Direction.Scale(length / 3))}
}
