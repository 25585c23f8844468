package localise

import (
	"cmp"
	"math"
	"slices"

	"github.com/milou-robot/milou/internal/geom"
)

const (
	// patchSide is the side of a patch of floor, in metres. The trail has one beam for each patch in which a
	// reading has ended. So evidence counts by the length of wall that was seen, however long it was watched.
	patchSide = 0.3

	// A beam is dropped after trailKeyframes keyframes, or once there are maxTrail later beams.
	trailKeyframes, maxTrail = 100, 400
)

// beam is one reading, placed on the map.
type beam struct {
	from, ray geom.Point
	length    float64 // m
	halfCone  float64 // rad; 0 for a lidar
	lean      float64 // rad from the ray to where an echo most likely came from
	silent    bool    // nothing was sensed within the length

	keyframe    int
	stranger    bool // it was found to be unmapped while the pose was too sure for a mistake
	unexplained bool // the leading hypothesis could not explain it
}

// at returns the direction at a small angle from the ray.
func (b *beam) at(angle float64) geom.Point {
	return b.ray.Turn(geom.Point{X: 1 - angle*angle/2, Y: angle})
}

func (b *beam) end() geom.Point { return b.from.Add(b.at(b.lean).Scale(b.length)) }

// patch returns the patch that a beam stands for. Silence says little, so it has larger patches of its own.
func (b *beam) patch() patch {
	const silentSides = 4

	if !b.silent {
		return patchAt(b.end())
	}
	p := patchAt(b.end().Scale(1.0 / silentSides))
	p.silent = true
	return p
}

// motion is a rigid motion of the plane, prepared for many points.
type motion struct{ shift, turn geom.Point }

// motionBetween returns the motion that takes one pose to another.
func motionBetween(from, to geom.Pose) motion {
	turn := geom.Direction(to.Yaw - from.Yaw)
	return motion{to.Sub(from.Turn(turn)), turn}
}

func (m motion) point(p geom.Point) geom.Point { return m.shift.Add(p.Turn(m.turn)) }

func (m motion) beam(b beam) beam {
	b.from, b.ray = m.point(b.from), b.ray.Turn(m.turn)
	return b
}

// patch names a square of floor.
type patch struct {
	x, y   int32
	silent bool
}

func patchAt(p geom.Point) patch {
	return patch{x: int32(math.Floor(p.X * (1 / patchSide))), y: int32(math.Floor(p.Y * (1 / patchSide)))}
}

// trail is what the robot has sensed over its last few metres, as the leading hypothesis places it. Readings
// are taken in at keyframes, which come as the robot moves or time passes.
type trail struct {
	beams    []beam
	byPatch  map[patch]int // an index into beams
	keyframe int           // the number of the present keyframe
}

func newTrail() trail {
	return trail{beams: make([]beam, 0, 2*maxTrail), byPatch: make(map[patch]int, 2*maxTrail)}
}

// add puts a beam on the trail, and returns it. It reports whether the beam is the first in its patch.
func (t *trail) add(b beam) (_ *beam, novel bool) {
	b.keyframe = t.keyframe
	key := b.patch()
	if i, known := t.byPatch[key]; known {
		old := &t.beams[i]
		b.unexplained, b.stranger = old.unexplained, old.stranger
		t.beams[i] = b
		return &t.beams[i], false
	}

	if len(t.beams) == cap(t.beams) {
		t.keepSince(0)
	}
	t.byPatch[key], t.beams = len(t.beams), append(t.beams, b)
	return &t.beams[len(t.beams)-1], true
}

// nearStranger reports whether a point is within a patch of something that is known to be unmapped. Such a
// thing must not be taken for the wall behind it later, when the pose is less sure.
func (t *trail) nearStranger(p geom.Point) bool {
	if t == nil {
		return false
	}
	for _, way := range [...]geom.Point{{}, {X: 1}, {X: -1}, {Y: 1}, {Y: -1}} {
		if i, known := t.byPatch[patchAt(p.Add(way.Scale(patchSide)))]; known && t.beams[i].stranger {
			return true
		}
	}
	return false
}

// keepSince drops the beams that are old or from before a keyframe, and sorts the rest with the latest first.
func (t *trail) keepSince(keyframe int) {
	keyframe = max(keyframe, t.keyframe-trailKeyframes)
	t.beams = slices.DeleteFunc(t.beams, func(b beam) bool { return b.keyframe < keyframe })
	slices.SortStableFunc(t.beams, func(a, b beam) int { return cmp.Compare(b.keyframe, a.keyframe) })
	t.beams = t.beams[:min(len(t.beams), maxTrail)]

	clear(t.byPatch)
	for i := range t.beams {
		t.byPatch[t.beams[i].patch()] = i
	}
}

// move moves the beams since a keyframe to where another hypothesis places them, and drops the others.
func (t *trail) move(by motion, since int) {
	for i, b := range t.beams {
		b.stranger = false
		t.beams[i] = by.beam(b)
	}
	t.keepSince(since)
}

// appendLatest adds up to count of the latest beams to a list, the latest first.
func (t *trail) appendLatest(beams []beam, count int) []beam {
	t.keepSince(0)
	return append(beams, t.beams[:min(len(t.beams), count)]...)
}
