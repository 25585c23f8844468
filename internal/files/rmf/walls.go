package rmf

import (
	"math"

	"github.com/milou-robot/milou/internal/geom"
)

// hair is the length under which a piece of wall or a gap counts as none, in metres.
const hair = 0.005

// patch is a rectangle at any angle: a box in a frame.
type patch struct {
	frame geom.Pose
	box   geom.Box
}

// patchAlong returns the rectangle that reaches some metres to either side of a segment.
func patchAlong(s geom.Segment, reach float64) patch {
	return patch{
		frame: geom.Pose{Point: s.From, Yaw: s.To.Sub(s.From).Angle()},
		box:   geom.Box{Min: geom.Point{Y: -reach}, Max: geom.Point{X: s.Length(), Y: reach}},
	}
}

func (p patch) grow(margin float64) patch { return patch{p.frame, p.box.Grow(margin)} }

func (p patch) holds(at geom.Point) bool { return p.box.Contains(p.frame.ToLocal(at)) }

func (p patch) outline() geom.Polygon {
	corners := p.box.Outline()
	for i, corner := range corners {
		corners[i] = p.frame.FromLocal(corner)
	}
	return corners
}

// clip returns the part of a segment that lies in the patch, if any does.
func (p patch) clip(s geom.Segment) (_ geom.Segment, some bool) {
	in, some := p.box.Clip(geom.Segment{From: p.frame.ToLocal(s.From), To: p.frame.ToLocal(s.To)})
	return geom.Segment{From: p.frame.FromLocal(in.From), To: p.frame.FromLocal(in.To)},
		some && in.Length() > hair
}

func (p patch) meets(s geom.Segment) bool {
	_, some := p.clip(s)
	return some
}

// erase returns the parts of some segments that lie outside the patch.
func (p patch) erase(segments []geom.Segment) (rest []geom.Segment) {
	for _, s := range segments {
		in, some := p.clip(s)
		if !some {
			rest = append(rest, s)
			continue
		}
		for _, part := range []geom.Segment{{From: s.From, To: in.From}, {From: in.To, To: s.To}} {
			if part.Length() > hair {
				rest = append(rest, part)
			}
		}
	}
	return rest
}

// openDoorway cuts a gap in any wall that runs along a door, and joins the cut ends to the door's posts. It
// changes the list of walls that it is given.
func openDoorway(walls []geom.Segment, door geom.Segment) (_ []geom.Segment, opened bool) {
	const (
		reach   = 0.2  // m between a door and a wall that is meant to be in line with it
		maxSkew = 0.35 // the sine of the angle between them, which is about 20 degrees
	)

	doorway, near := patchAlong(door, reach), geom.BoxAround(door.From, door.To).Grow(2*reach)
	kept, added := walls[:0], []geom.Segment(nil)
	for _, wall := range walls {
		if !near.Meets(geom.BoxAround(wall.From, wall.To)) || !doorway.meets(wall) ||
			math.Abs(wall.Along().Cross(door.Along())) > maxSkew {
			kept = append(kept, wall)
			continue
		}
		opened, added = true, append(added, doorway.erase([]geom.Segment{wall})...)
		cut, _ := doorway.clip(wall)
		for _, end := range []geom.Point{cut.From, cut.To} {
			for _, post := range []geom.Point{door.From, door.To} {
				if math.Abs(end.Sub(post).Dot(door.Along())) < hair {
					added = append(added, geom.Segment{From: end, To: post})
				}
			}
		}
	}
	return append(kept, added...), opened
}

// tidy rounds walls as they will be written, and drops those that have no length or repeat another.
func tidy(walls []geom.Segment) (kept []geom.Segment) {
	seen := map[geom.Segment]bool{}
	for _, wall := range walls {
		wall = geom.Segment{From: rounded(wall.From), To: rounded(wall.To)}
		if wall.Length() > hair && !seen[wall] {
			kept = append(kept, wall)
			seen[wall], seen[geom.Segment{From: wall.To, To: wall.From}] = true, true
		}
	}
	return kept
}
