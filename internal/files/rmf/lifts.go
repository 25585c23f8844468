package rmf

import (
	"math"
	"slices"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/site"
)

// maxShaftGap is the widest gap between a cabin and the building's walls that is taken for loose drawing, and
// is closed. It is in metres.
const maxShaftGap = 0.6

// shaft is a lift as one floor has it.
type shaft struct {
	cabin patch

	// doorway is the floor before the door, as far as the building's own wall may stand. Its frame runs along
	// the door from one post. It is nil where the lift does not stop.
	doorway *patch
}

// placeLift gives a shaft to each floor that a lift passes, and returns the lift with its stops.
func placeLift(l *lift, floors []*floor, said *remarks) (_ site.Lift, usable bool) {
	placed, shafts := site.Lift{Name: l.name}, map[*floor]shaft{}
	for _, f := range floors {
		doors := l.doors[f.level]
		if len(doors) == 0 && (f.level.elevation < l.lowest || f.level.elevation > l.highest) {
			continue
		}
		middle, known := l.middleOn(f.level)
		if !known {
			said.leavef("lift %s on %s: without fiducials, it is not known where it stands", l.name, f.level.name)
			continue
		}

		half := geom.Point{X: l.width / 2, Y: l.depth / 2}
		s := shaft{cabin: patch{middle, geom.Box{Min: half.Scale(-1), Max: half}}}
		if len(doors) > 0 {
			door := chooseDoor(l, s.cabin, f, said)
			doorway := patchAlong(door, maxShaftGap)
			doorway.box.Max.Y = hair // the cabin is on the left
			s.doorway = &doorway
			placed.Stops = append(placed.Stops, site.Stop{Floor: f.level.name, Cabin: middle, Door: door})
		}
		shafts[f] = s
	}

	if usable = len(placed.Stops) >= 2; !usable {
		said.leavef("lift %s: it has a door on fewer than two levels, so only its shaft is drawn", l.name)
	}
	for f, s := range shafts {
		if !usable {
			s.doorway = nil
		}
		f.shafts = append(f.shafts, s)
	}
	return placed, usable
}

// middleOn returns the pose of the cabin on a level. Where the levels' frames differ, it goes by the vertex
// that marks the cabin, and takes the drawings to be the same way up.
func (l *lift) middleOn(on *level) (_ geom.Pose, known bool) {
	if on == l.drawnOn || !on.adrift && !l.drawnOn.adrift {
		return l.middle, true
	}
	i := slices.IndexFunc(on.vertices, func(v vertex) bool { return v.cabinOf == l.name })
	if i < 0 {
		return geom.Pose{}, false
	}
	return geom.Pose{Point: on.vertices[i].Point, Yaw: l.middle.Yaw}, true
}

// chooseDoor returns the one door that a lift is to have on a floor. It prefers one that a lane leads
// through.
func chooseDoor(l *lift, cabin patch, f *floor, said *remarks) geom.Segment {
	doors := l.doors[f.level]
	chosen := max(0, slices.IndexFunc(doors, func(d liftDoor) bool {
		return slices.ContainsFunc(f.lanes, d.in(cabin).Cuts)
	}))
	for i, other := range doors {
		if i != chosen {
			said.leavef("door %s of lift %s on %s: a stop has one door, which is %s",
				other.name, l.name, f.level.name, doors[chosen].name)
		}
	}
	return doors[chosen].in(cabin)
}

// in returns the door's gap in the side of the cabin that it is nearest to. The cabin is on the gap's left.
func (d liftDoor) in(cabin patch) geom.Segment {
	half := cabin.box.Max
	out, toSide, toCorner := geom.Point{X: 1}, half.X, half.Y
	if math.Abs(math.Abs(d.at.X)-half.X) > math.Abs(math.Abs(d.at.Y)-half.Y) {
		out, toSide, toCorner = geom.Point{Y: 1}, half.Y, half.X
	}
	if out.Dot(d.at) <= 0 {
		out = out.Scale(-1)
	}

	toPost := min(d.width/2, toCorner)
	middle := geom.Clamp(d.at.Dot(out.Left()), toPost-toCorner, toCorner-toPost)
	post := func(along float64) geom.Point {
		return cabin.frame.FromLocal(out.Scale(toSide).Add(out.Left().Scale(along)))
	}
	return geom.Segment{From: post(middle - toPost), To: post(middle + toPost)}
}

func (f *floor) inShaft(p geom.Point) bool {
	return slices.ContainsFunc(f.shafts, func(s shaft) bool { return s.cabin.holds(p) })
}

// buildShafts clears the cabins and their doorways of the building's walls, draws the cabins' own walls, and
// closes the gaps between the two.
func (f *floor) buildShafts() {
	for _, s := range f.shafts {
		f.walls = s.cabin.grow(-hair).erase(f.walls)
		if s.doorway != nil {
			f.walls = s.doorway.erase(f.walls)
		}
	}

	var joins []geom.Segment
	for i, s := range f.shafts {
		others := slices.Clone(f.walls)
		for j, other := range f.shafts {
			if j != i {
				others = append(others, other.walls()...)
			}
		}
		joins = append(joins, s.joins(others, f.lanes)...)
	}
	for _, s := range f.shafts {
		f.walls = append(f.walls, s.walls()...)
	}
	f.walls = append(f.walls, joins...)
}

// walls returns the sides of the cabin, with a gap for the door.
func (s shaft) walls() []geom.Segment {
	sides := s.cabin.outline().Edges()
	if s.doorway == nil {
		return sides
	}
	return s.doorway.erase(sides)
}

// joins returns a short wall from each corner of the cabin, and each post of its door, to the nearest of some
// other walls. None crosses the cabin, its doorway or a lane.
func (s shaft) joins(others, lanes []geom.Segment) (joins []geom.Segment) {
	starts, passages := s.cabin.outline(), []patch{s.cabin.grow(-2 * hair)}
	if d := s.doorway; d != nil {
		starts = append(starts, d.frame.Point, d.frame.FromLocal(geom.Point{X: d.box.Max.X}))
		passages = append(passages, d.grow(-2*hair))
	}

	for _, start := range starts {
		var best geom.Segment
		shortest := maxShaftGap + hair
		for _, wall := range others {
			join := geom.Segment{From: start, To: wall.Nearest(start)}
			if join.Length() < shortest && !slices.ContainsFunc(lanes, join.Cuts) &&
				!slices.ContainsFunc(passages, func(p patch) bool { return p.meets(join) }) {
				best, shortest = join, join.Length()
			}
		}
		if best.Length() > hair {
			joins = append(joins, best)
		}
	}
	return joins
}
