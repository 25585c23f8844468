package planner

import (
	"fmt"
	"math"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
)

const (
	// snapReach is how far from a node the robot may stand, in metres.
	snapReach = 0.6

	// maxTargetSearch is how far from a place's centre a target is sought, in metres.
	maxTargetSearch = 3.0

	// outOfSight is a penalty, in metres, that makes a target that has no clear view of the centre the last
	// resort.
	outOfSight = 100
)

// Goal is a place, with the spot in it that the robot makes for.
type Goal struct {
	msgs.Place

	// Target is the place's centre if the robot fits there, and else the nearest spot within its
	// radius where it does.
	Target geom.Point

	// Fits is false if there is no such spot.
	Fits bool

	// traps is set if there is one, but the robot could not leave it again.
	traps bool
}

// Centre returns the middle of the place.
func (g Goal) Centre() geom.Point { return geom.Point{X: g.X, Y: g.Y} }

// Leeway returns how far from the target the robot is still within the radius, in metres.
func (g Goal) Leeway() float64 { return g.Radius - g.Target.Distance(g.Centre()) }

// reach returns how far from the target the last node of a route may be, in metres.
func (g Goal) reach() float64 { return geom.Clamp(g.Leeway(), longestLink, 2*snapReach) }

// Goal returns a place with its target. A robot is sent only to where it can leave again.
func (l *Lattice) Goal(place msgs.Place) Goal {
	const leastLeeway = 0.05 // m

	goal := l.goalWith(place, l.need())
	if !goal.Fits || l.canLeave(goal.Target) {
		return goal
	}
	if roomy := l.goalWith(place, l.roomToTurn()); roomy.Fits && roomy.Leeway() >= leastLeeway {
		return roomy
	}
	return Goal{Place: place, traps: true}
}

// goalWith returns a place with a target that has some metres of clearance.
func (l *Lattice) goalWith(place msgs.Place, need float64) Goal {
	goal := Goal{Place: place}
	centre, c := goal.Centre(), l.costmap
	if !geom.Finite(place.X, place.Y, place.Radius) || place.Radius <= 0 ||
		!c.Site.Bounds.Grow(place.Radius).Contains(centre) {
		return goal
	}

	if c.Clearance.At(centre) >= need && c.Traversability(grid.CellAt(centre)) > 0 {
		goal.Target, goal.Fits = centre, true
		return goal
	}

	least := math.Inf(1)
	for _, cell := range grid.Around(centre, min(place.Radius, maxTargetSearch)).Cells {
		spot := cell.Centre()
		cost := spot.Distance(centre)
		if cost >= min(least, place.Radius) || c.Clearance.Of(cell) < need || c.Traversability(cell) == 0 {
			continue
		}

		if !c.Clearance.Sees(spot, centre) {
			cost += outOfSight
		}
		if cost < least && !c.Site.BehindWall(spot, centre) {
			least, goal.Target, goal.Fits = cost, spot, true
		}
	}
	return goal
}

// Connects reports whether the map has a way to a goal, with every door open.
func (l *Lattice) Connects(from geom.Point, goal Goal) bool {
	start, end := l.ends(from, goal, &Closures{})
	return start != nowhere && end != nowhere && l.leadsTo(start, end)
}

// RuledOut says why the map has no way to a goal, with every door open. It names a zone only if that is the
// cause. It is empty if there is a way, or if the robot has no room where it is and so cannot tell.
func (l *Lattice) RuledOut(from geom.Point, goal Goal) string {
	switch {
	case goal.traps:
		return fmt.Sprintf("the robot could not leave %s again: it has no room to turn there, no sensor behind,"+
			" and blind_reverse does not let it back out so far", goal)
	case !goal.Fits:
		return l.whyNoRoom(goal)
	case l.NoRoomAt(from) || l.Connects(from, goal):
		return ""
	}

	if bans := l.bansBetween(l.start(from, &Closures{}), goal); len(bans) > 0 {
		return fmt.Sprintf("the way to %s is barred by %s", goal, text.List(bans, "and"))
	}
	return fmt.Sprintf("the map has no way to %s that is wide enough for the robot", goal)
}

// whyNoRoom says why the robot fits nowhere at a place.
func (l *Lattice) whyNoRoom(goal Goal) string {
	if zone := l.costmap.Zone(grid.CellAt(goal.Centre())); zone != nil && zone.Traversability == 0 {
		return fmt.Sprintf("%s lies in zone %s, which the robot keeps out of", goal, zone.Name)
	}
	if bans := l.bansAround(goal); len(bans) > 0 {
		return fmt.Sprintf("%s is too near %s for the robot to fit there", goal, text.List(bans, "and"))
	}
	return fmt.Sprintf("the map leaves no room for the robot within %g m of %s", goal.Radius, goal)
}

// NoRoomAt reports whether the robot has no room to be at a point, or near it.
func (l *Lattice) NoRoomAt(p geom.Point) bool { return l.start(p, &Closures{}) == nowhere }

func (l *Lattice) start(from geom.Point, closures *Closures) int {
	return l.nearest(from, snapReach, func(i int) bool { return l.joins(from, i, closures) })
}

// ends returns the nodes at which a way begins and ends, or nowhere.
func (l *Lattice) ends(from geom.Point, goal Goal, closures *Closures) (start, end int) {
	start = l.start(from, closures)
	if start == nowhere || !goal.Fits {
		return start, nowhere
	}

	return start, l.nearest(goal.Target, goal.reach(), func(i int) bool {
		return l.nodes[i].region == l.nodes[start].region && l.joins(goal.Target, i, closures)
	})
}

// joins reports whether nothing shut is on a node, or between it and a point.
func (l *Lattice) joins(p geom.Point, i int, closures *Closures) bool {
	for door, penalty := range closures.doors {
		if penalty == barred && l.costmap.Site.Doors[door].Crosses(geom.Segment{From: p, To: l.point(i)}) {
			return false
		}
	}
	return closures.nodes[i] != barred
}

// Round snaps a point to a grid whose pitch is in metres. It returns the point unchanged if the robot could
// not drive straight to the snapped point.
func (l *Lattice) Round(point geom.Point, pitch float64) geom.Point {
	rounded := geom.Point{X: pitch * math.Round(point.X/pitch), Y: pitch * math.Round(point.Y/pitch)}
	c := l.costmap
	if c.Clearance.Sees(point, rounded) && c.Clearance.At(rounded) >= c.Margins.MinClearance() &&
		!l.NoRoomAt(rounded) {
		return rounded
	}
	return point
}
