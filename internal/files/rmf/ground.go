package rmf

import (
	"math"
	"slices"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/text"
)

const (
	// elbowRoom is how far the bounds reach beyond the outermost place, lane or lift door, in metres.
	elbowRoom = 2.0

	// seam is the widest gap between two floor polygons, or between a floor's edge and its wall, that is taken
	// for loose drawing. It is in metres.
	seam = 0.3

	// laneReach is how far an edge stays open to either side of a lane that crosses it, in metres.
	laneReach = 1.0

	// fenceWidth is the width of the zone along an open edge, in metres.
	fenceWidth = 0.2
)

// bound sets the bounds round all that is drawn. If that is too large to hold, it sets them round what robots
// use.
func (f *floor) bound(said *remarks) {
	var used, built []geom.Point
	for _, p := range f.places {
		used = append(used, p.At)
	}
	for _, d := range f.doors {
		used = append(used, d.From, d.To)
	}
	for _, s := range f.shafts {
		used = append(used, s.cabin.outline()...)
	}
	for _, wall := range f.walls {
		built = append(built, wall.From, wall.To)
	}
	for _, indices := range f.level.floors {
		built = append(built, f.level.polygon(indices)...)
	}
	var driven []geom.Point
	for _, lane := range f.lanes {
		driven = append(driven, lane.From, lane.To)
	}
	if len(used)+len(driven)+len(built) == 0 {
		used = []geom.Point{f.level.vertices[0].Point}
	}

	whole := enclose(built, slices.Concat(used, driven))
	f.bounds = whole
	for _, needed := range [][]geom.Point{slices.Concat(used, driven), used} {
		if grid.CheckExtent(f.bounds) != nil && len(needed) > 0 {
			f.bounds = enclose(nil, needed)
		}
	}
	if err := grid.CheckExtent(f.bounds); err != nil {
		f.level.source.Failf("level %s: %v; check its measurements, or split it", f.level.name, err)
	} else if f.bounds != whole {
		said.leavef("the outskirts of %s: it is too large to hold, so its bounds are only round its places",
			f.level.name)
	}
}

// enclose returns the box round what is built. It is widened where robots use a point that is not within it.
func enclose(built, used []geom.Point) geom.Box {
	corners := slices.Clone(built)
	var inner geom.Box
	if len(built) > 0 {
		inner = geom.BoxAround(built...)
	}
	if size := inner.Size(); min(size.X, size.Y) < elbowRoom {
		used, inner = slices.Concat(used, built), geom.Box{Min: geom.Point{X: 1}} // a box that holds nothing
	}
	for _, p := range used {
		if !inner.Grow(hair).Contains(p) {
			corners = append(corners, geom.BoxAround(p).Grow(elbowRoom).Outline()...)
		}
	}
	box := geom.BoxAround(corners...).Grow(2 * hair)
	return geom.Box{Min: rounded(box.Min), Max: rounded(box.Max)}
}

// fence keeps robots out of the holes in a floor, and from any edge of it that has no wall. It draws zones,
// because a wall that is not there would mislead the localiser.
func (f *floor) fence(names *register, said *remarks) {
	on := f.level.name
	for _, indices := range f.level.holes {
		switch hole := f.level.polygon(indices); {
		case !simple(hole):
			said.leavef("a hole in the floor of %s: its outline crosses itself or has no area", on)
		case slices.ContainsFunc(f.shafts, func(s shaft) bool { return hole.Contains(s.cabin.frame.Point) }):
		case f.uses(hole):
			said.leavef("the hole in the floor of %s at %s: it has a place or a lane in it", on, position(hole[0]))
		default:
			f.zones = append(f.zones, site.Zone{Name: names.coin("hole", on), Polygon: hole})
		}
	}

	var ground []geom.Polygon
	for _, indices := range f.level.floors {
		if polygon := f.level.polygon(indices); len(polygon) >= 3 && polygon.Area() > 0 {
			ground = append(ground, polygon)
		}
	}
	for _, p := range f.places {
		if len(ground) > 0 && !covers(ground, p.At) && !f.inShaft(p.At) {
			said.leavef("the edges of the floor of %s: place %s lies beyond them", on, p.Name)
			return
		}
	}

	edges := f.openEdges(ground)
	for _, edge := range edges {
		strip := patchAlong(edge, fenceWidth)
		strip.box.Max.Y = 0 // the floor is on the left
		f.zones = append(f.zones, site.Zone{Name: names.coin("edge", on), Polygon: strip.outline()})
	}
	if len(edges) > 0 {
		said.notef("the floor of %s has %s with no wall, so robots are kept in by a zone along each",
			on, text.Count(len(edges), "edge"))
	}
}

// uses reports whether a place or a lane lies in an area.
func (f *floor) uses(area geom.Polygon) bool {
	sides := area.Edges()
	return slices.ContainsFunc(f.places, func(p site.Place) bool { return area.Contains(p.At) }) ||
		slices.ContainsFunc(f.lanes, func(lane geom.Segment) bool {
			return area.Contains(lane.From) || slices.ContainsFunc(sides, lane.Cuts)
		})
}

// openEdges returns the stretches at which the ground ends with no wall, no lift and no lane that leads on.
// Each has the ground on its left.
func (f *floor) openEdges(ground []geom.Polygon) (open []geom.Segment) {
	for _, edge := range outerEdges(ground) {
		parts, near := []geom.Segment{edge}, geom.BoxAround(edge.From, edge.To).Grow(2*seam)
		for _, wall := range f.walls {
			if near.Meets(geom.BoxAround(wall.From, wall.To)) && math.Abs(wall.Along().Dot(edge.Along())) > 0.5 {
				parts = patchAlong(wall, seam).erase(parts)
			}
		}
		for _, s := range f.shafts {
			parts = s.cabin.grow(maxShaftGap).erase(parts)
		}
		for _, lane := range f.lanes {
			if lane.Cuts(edge) {
				parts = patchAlong(lane, laneReach).erase(parts)
			}
		}
		for _, part := range parts {
			if part.Length() > seam {
				open = append(open, part)
			}
		}
	}
	return open
}

// outerEdges returns the parts of some polygons' sides that have no polygon beyond them. Each has its own
// polygon on its left.
func outerEdges(ground []geom.Polygon) (outer []geom.Segment) {
	var sides []geom.Segment
	for _, polygon := range ground {
		sides = append(sides, anticlockwise(polygon).Edges()...)
	}

	for _, side := range sides {
		out := side.Along().Left().Scale(-seam)
		beyond := geom.Segment{From: side.From.Add(out), To: side.To.Add(out)}
		shares := []float64{0, 1}
		for _, other := range sides {
			if beyond.Crosses(other) {
				along := other.To.Sub(other.From)
				shares = append(shares, other.From.Sub(beyond.From).Cross(along)/side.To.Sub(side.From).Cross(along))
			}
		}
		slices.Sort(shares)
		for i, to := range shares[1:] {
			if from := shares[i]; to > from && !covers(ground, beyond.From.Towards(beyond.To, (from+to)/2)) {
				outer = append(outer,
					geom.Segment{From: side.From.Towards(side.To, from), To: side.From.Towards(side.To, to)})
			}
		}
	}
	return outer
}

func covers(ground []geom.Polygon, p geom.Point) bool {
	return slices.ContainsFunc(ground, func(polygon geom.Polygon) bool { return polygon.Contains(p) })
}

func anticlockwise(polygon geom.Polygon) geom.Polygon {
	twiceArea := 0.0
	for _, side := range polygon.Edges() {
		twiceArea += side.From.Sub(polygon[0]).Cross(side.To.Sub(polygon[0]))
	}
	polygon = slices.Clone(polygon)
	if twiceArea < 0 {
		slices.Reverse(polygon)
	}
	return polygon
}

// simple reports whether a polygon has an area, and does not cross itself.
func simple(polygon geom.Polygon) bool {
	if len(polygon) < 3 {
		return false
	}
	sides := polygon.Edges()
	for i, side := range sides {
		if slices.ContainsFunc(sides[:i], side.Cuts) {
			return false
		}
	}
	return polygon.Area() > 0
}
