package planner

import (
	"fmt"
	"math"
	"slices"

	"github.com/milou-robot/milou/behaviour/fuzzy"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/planning/staticmap"
	"github.com/milou-robot/milou/msgs"
)

const (
	// smoothings is how many passes take the lattice's corners out of a route.
	smoothings = 8

	// stepsPerPoint is what each point of a new route costs, in steps of the budget.
	stepsPerPoint = 4

	// A passage is narrow with less than roomyGap metres on a side, and wholly so at narrowGap.
	// A route with halvingLength metres of wholly narrow passage has a goodness of a half.
	narrowGap, roomyGap = 0.05, 0.25
	halvingLength       = 4.0
)

// Route is one way to a goal.
type Route struct {
	Goal   Goal
	Points []Waypoint // about a lattice's pitch apart
	Doors  []Crossing // in order

	costmap  *staticmap.Costmap
	corners  []int   // nil until BlindCorners has been called
	starting float64 // s that are lost in getting up to speed
}

// Waypoint is a point of a route, with what the map says of the rest.
type Waypoint struct {
	geom.Point
	Distance  float64    // m to go
	Time      float64    // s to go
	ClearTime float64    // s to go, without the delays that experience expects
	Poorest   *site.Zone // the least traversable zone to come, or nil

	narrowness float64 // m of narrow passage to come
	node       int
}

// Crossing is a named door on a route.
type Crossing struct {
	Door  int
	Index int // the first point beyond it
}

// Goodness is what the map expects of the rest of the route: the lesser of its
// poorest zone's traversability, and how free it is of long narrow passages.
func (w Waypoint) Goodness() float64 {
	goodness := 1 / (1 + w.narrowness/halvingLength)
	if w.Poorest != nil {
		return fuzzy.And(goodness, w.Poorest.Traversability)
	}
	return goodness
}

// LimitingZone returns the zone that limits Goodness, or nil if narrowness does.
func (w Waypoint) LimitingZone() *site.Zone {
	if w.Poorest != nil && w.Poorest.Traversability <= w.Goodness() {
		return w.Poorest
	}
	return nil
}

// Passage names the way at a point.
func Passage(p geom.Point) string { return fmt.Sprintf("the way at (%.1f, %.1f)", p.X, p.Y) }

func (l *Lattice) newRoute(from geom.Point, trail []int, goal Goal, closures *Closures) *Route {
	r := &Route{Goal: goal, Points: make([]Waypoint, 0, len(trail)+2), costmap: l.costmap}
	r.Points = append(r.Points, Waypoint{Point: from, node: trail[0]})
	for _, i := range trail {
		r.Points = append(r.Points, Waypoint{Point: l.point(i), node: i})
	}
	r.Points = append(r.Points, Waypoint{Point: goal.Target, node: trail[len(trail)-1]})

	for range smoothings {
		l.smooth(r, closures)
	}
	return l.complete(r, closures)
}

// Trace returns the route along some points that another planner has found. There must be at least one.
func (l *Lattice) Trace(points []geom.Point, goal Goal) *Route {
	r := &Route{Goal: goal, costmap: l.costmap}
	last := points[0]
	r.Points = append(r.Points, Waypoint{Point: last, node: l.at(last)})
	for _, p := range append(slices.Clip(points), goal.Target) {
		for last.Distance(p) >= pitch {
			last = last.Add(p.Sub(last).Unit().Scale(pitch))
			r.Points = append(r.Points, Waypoint{Point: last, node: l.at(last)})
		}
	}
	r.Points = append(r.Points, Waypoint{Point: goal.Target, node: l.at(goal.Target)})
	return l.complete(r, &Closures{})
}

// complete fills in what the map says of a route's points.
func (l *Lattice) complete(r *Route, closures *Closures) *Route {
	r.measure()
	r.setTimes(closures)

	for i := 1; i < len(r.Points); i++ {
		link := geom.Segment{From: r.Points[i-1].Point, To: r.Points[i].Point}
		for _, door := range l.doorsNear[l.at(link.From)] {
			if l.costmap.Site.Doors[door].Crosses(link) {
				r.Doors = append(r.Doors, Crossing{door, i})
			}
		}
	}
	return r
}

// smooth moves each point to between its neighbours, unless that is a worse spot.
func (l *Lattice) smooth(r *Route, closures *Closures) {
	for i := 1; i < len(r.Points)-1; i++ {
		at, between := r.Points[i].Point, r.Points[i-1].Towards(r.Points[i+1].Point, 0.5)
		if between != at && l.keepsClear(at, between) && l.staysTraversable(at, between) &&
			!l.grazesDoor(geom.Segment{From: at, To: between}, closures) &&
			(len(closures.nodes) == 0 || closures.nodes[l.at(between)] != barred) {
			r.Points[i].Point = between
		}
	}
}

// keepsClear reports whether a point that is moved has ample clearance, or else about as much as before.
func (l *Lattice) keepsClear(from, to geom.Point) bool {
	const tolerance = 0.005 // m

	c := l.costmap
	clearance, ample := c.Clearance.At(to), c.Margins.Reach+staticmap.ComfortableGap/2
	return clearance >= c.Margins.MinClearance() &&
		(clearance >= ample || clearance >= c.Clearance.At(from)-tolerance)
}

// staysTraversable reports whether a point that is moved is on floor that is no poorer than before.
func (l *Lattice) staysTraversable(from, to geom.Point) bool {
	before, after := grid.CellAt(from), grid.CellAt(to)
	return before == after || l.costmap.Traversability(after) >= l.costmap.Traversability(before)
}

// measure fills in each point's distance, narrowness and poorest zone, working back from the goal.
func (r *Route) measure() {
	var rest Waypoint
	rest.Point = r.Goal.Target

	for i := len(r.Points) - 1; i >= 0; i-- {
		w := &r.Points[i]
		length, clearance := w.Point.Distance(rest.Point), r.costmap.Clearance.At(w.Point)
		narrow := fuzzy.Falling(clearance-r.costmap.Margins.HalfWidth, narrowGap, roomyGap)

		w.Distance = rest.Distance + length
		w.narrowness = rest.narrowness + length*narrow

		w.Poorest = rest.Poorest
		zone := r.costmap.Zone(grid.CellAt(w.Point))
		if zone != nil && (w.Poorest == nil || zone.Traversability < w.Poorest.Traversability) {
			w.Poorest = zone
		}
		rest = *w
	}
}

// Summary describes the whole route. A nil route is impossible.
func (r *Route) Summary() msgs.WaySummary {
	if r == nil {
		return msgs.WaySummary{}
	}

	var via []string
	doors := r.Doors
	for i, w := range r.Points {
		for ; len(doors) > 0 && doors[0].Index == i; doors = doors[1:] {
			via = append(via, r.costmap.Site.Doors[doors[0].Door].Name)
		}
		if zone := r.costmap.Zone(grid.CellAt(w.Point)); zone != nil && !slices.Contains(via, zone.Name) {
			via = append(via, zone.Name)
		}
	}

	for _, zone := range r.costmap.Site.Zones {
		if !slices.Contains(via, zone.Name) && r.Enters(zone.Polygon, 0, len(r.Points)) {
			via = append(via, zone.Name)
		}
	}

	first := r.Points[0]
	return msgs.WaySummary{
		Possible: true,
		Distance: first.Distance,
		Time:     r.TimeFrom(math.Pi / 2), // a quarter turn is the mean
		Goodness: first.Goodness(),
		Via:      via,
	}
}

// Nearest returns the index of the nearest point that is in sight. It needs no
// memory of where the robot was, so a robot that is pushed aside carries on
// from where it is.
func (r *Route) Nearest(p geom.Point) (index int, inSight bool) {
	const furthest = 4.0 // m

	for i, w := range r.Points {
		if w.Distance2(p) <= r.Points[index].Distance2(p) {
			index = i
		}
	}
	if distance := r.Points[index].Point.Distance(p); distance < r.costmap.Margins.HalfWidth {
		return index, true
	}

	least := furthest * furthest
	for i, w := range r.Points {
		if d := w.Distance2(p); d < least && r.costmap.Clearance.Sees(w.Point, p) {
			index, least, inSight = i, d, true
		}
	}
	return index, inSight
}

// Crosses reports whether the route leads through a door. A nil route does not.
func (r *Route) Crosses(door int) bool {
	return r != nil && slices.ContainsFunc(r.Doors, func(c Crossing) bool { return c.Door == door })
}

// Heading returns the direction of travel at a point.
func (r *Route) Heading(index int) geom.Point {
	const span = 2 // points either way

	before, after := max(index-span, 0), min(index+span, len(r.Points)-1)
	return r.Points[after].Sub(r.Points[before].Point).Unit()
}

// Positions returns the points of a route. A nil route has none.
func (r *Route) Positions() []geom.Point {
	if r == nil {
		return nil
	}
	positions := make([]geom.Point, len(r.Points))
	for i := range r.Points {
		positions[i] = r.Points[i].Point
	}
	return positions
}

// Path returns the poses of a route, each of which faces along it. A nil route has none.
func (r *Route) Path(header msgs.Header) msgs.Path {
	path := msgs.Path{Header: header}
	for i := 0; r != nil && i < len(r.Points); i++ {
		pose := msgs.PlanarPose(r.Points[i].X, r.Points[i].Y, r.Heading(i).Angle())
		path.Poses = append(path.Poses, msgs.PoseStamped{Header: header, Pose: pose})
	}
	return path
}
