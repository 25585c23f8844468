package planner

import (
	"math"
	"slices"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/site"
)

// turningBack is how far from its start a route may run against a one-way zone, in metres. A robot that has
// overshot its goal then need not go all the way round.
const turningBack = 0.8

// Closable returns the numbers of some doors and zones of a floor. A door has its index, and the zones
// follow.
func Closable(s *site.Site, names []string) (numbers []int) {
	if len(names) == 0 {
		return nil
	}
	for i, name := range slices.Concat(s.DoorNames(), s.ZoneNames()) {
		if slices.Contains(names, name) {
			numbers = append(numbers, i)
		}
	}
	return numbers
}

// bar adds some doors and zones to closures, by the numbers that Closable gives.
func (l *Lattice) bar(c *Closures, numbers []int) *Closures {
	s := l.costmap.Site
	for _, number := range numbers {
		if number < len(s.Doors) {
			c.Bar(number)
		} else {
			c.zones = append(c.zones, s.Zones[number-len(s.Doors)].Polygon)
		}
	}
	return c
}

// BothWays lets a route run against one-way zones, as it may to get out of another robot's way.
func (c *Closures) BothWays() *Closures {
	c.bothWays = true
	return c
}

// markOneWays notes the direction of each node that lies in a one-way zone.
func (l *Lattice) markOneWays() {
	for _, zone := range l.costmap.Site.Zones {
		if zone.OneWay == (geom.Point{}) {
			continue
		}
		if l.oneWay == nil {
			l.oneWay = map[int]geom.Point{}
		}
		for i := range l.blocks(geom.BoxAround(zone.Polygon...)) {
			if zone.Polygon.Contains(l.middle(i)) {
				l.oneWay[i] = zone.OneWay
			}
		}
	}
}

// breaksRule reports whether a link runs against a one-way zone, or takes the robot further into a closed
// one.
func (s *search) breaksRule(i, j int) bool {
	l := s.lattice
	if l.oneWay != nil && !s.closures.bothWays && l.againstOneWay(i, j, s.root) {
		return true
	}
	return slices.ContainsFunc(s.closures.zones, func(zone geom.Polygon) bool {
		if zone.Contains(l.point(j)) {
			return !zone.Contains(l.point(i))
		}
		gap := zoneGap(zone, l.point(j))
		return gap < l.need() && gap < zoneGap(zone, l.point(i)) && !zone.Contains(l.point(i))
	})
}

// againstOneWay reports whether a link runs against a one-way zone, on a route that starts at the node root.
func (l *Lattice) againstOneWay(i, j, root int) bool {
	const square = 1e-6

	way, ruled := l.oneWay[j]
	return ruled && way.Dot(l.middle(j).Sub(l.middle(i))) < -square &&
		l.point(j).Distance(l.point(root)) > turningBack
}

// zoneGap returns the distance from a point to the border of a zone.
func zoneGap(zone geom.Polygon, p geom.Point) float64 {
	gap := math.Inf(1)
	for i := range zone {
		gap = min(gap, zone.Edge(i).Distance(p))
	}
	return gap
}

// leadsTo reports whether the one-way zones leave a way between two nodes.
func (l *Lattice) leadsTo(start, end int) bool {
	if l.oneWay == nil {
		return true
	}
	s, budget := search{lattice: l}, Budget(math.MaxInt)
	s.beginAt(start, false, &Closures{})
	found, _ := s.settle(end, &budget)
	return found
}

// Enters reports whether a stretch of the route has a point in a zone.
func (r *Route) Enters(zone geom.Polygon, from, to int) bool {
	box := geom.BoxAround(zone...)
	return slices.ContainsFunc(r.Points[from:min(to, len(r.Points))], func(w Waypoint) bool {
		return box.Contains(w.Point) && zone.Contains(w.Point)
	})
}

// Passes reports whether a stretch of the route comes within some metres of a point.
func (r *Route) Passes(p geom.Point, within float64, from, to int) bool {
	return slices.ContainsFunc(r.Points[from:min(to, len(r.Points))], func(w Waypoint) bool {
		return w.Point.Distance(p) < within
	})
}
