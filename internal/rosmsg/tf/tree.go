// Package tf is the little that Milou needs of tf: where one frame is in
// another on the floor, by the latest transforms, and publishing a transform
// that no other node does. It knows no particular frame.
package tf

import (
	"math"
	"strings"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/msgs"
)

// Frames beyond these limits are ignored.
const (
	maxFrames = 10_000
	deepest   = 100
)

// Tree holds the latest transform of each frame.
type Tree struct {
	links   map[string]link // by child
	fixed   map[string]bool // the frames that a static transform names
	onlooks []func(_ msgs.TransformStamped, static bool)
}

type link struct {
	parent string
	rigid
}

// Listen returns a tree that follows tf and tf_static.
func Listen(port bus.Port) *Tree {
	t := &Tree{links: map[string]link{}, fixed: map[string]bool{}}
	msgs.FramesTopic.Subscribe(port, func(message msgs.TFMessage) { t.take(message, false) })
	msgs.StaticFramesTopic.Subscribe(port, func(message msgs.TFMessage) { t.take(message, true) })
	return t
}

// Name returns a frame's name without the leading slash of ROS 1.
func Name(frame string) string { return strings.TrimPrefix(frame, "/") }

func (t *Tree) take(message msgs.TFMessage, static bool) {
	for _, transform := range message.Transforms {
		parent, child := Name(transform.Header.FrameID), Name(transform.ChildFrameID)
		motion, valid := rigidOf(transform.Transform)
		if _, known := t.links[child]; !valid || !known && len(t.links) >= maxFrames {
			continue
		}

		t.links[child] = link{parent, motion}
		if static {
			t.fixed[parent], t.fixed[child] = true, true
		}
		for _, see := range t.onlooks {
			see(transform, static)
		}
	}
}

// Describes reports whether a static transform names a frame.
func (t *Tree) Describes(frame string) bool { return t.fixed[Name(frame)] }

// Placement is where a frame is, seen from above.
type Placement struct {
	geom.Pose
	UpsideDown bool
}

// Find returns where a frame is in another, if the two are connected.
func (t *Tree) Find(frame, in string) (Placement, bool) {
	root, inner := t.fromRoot(frame)
	otherRoot, outer := t.fromRoot(in)
	return outer.inverse().then(inner).flat(), root == otherRoot
}

func (t *Tree) fromRoot(frame string) (root string, place rigid) {
	root, place = Name(frame), rigid{turn: r3.Rotation{Real: 1}}
	for range deepest {
		l, ok := t.links[root]
		if !ok {
			break
		}
		root, place = l.parent, l.then(place)
	}
	return root, place
}

// Place returns where a pose that is given in one frame is in another.
func (t *Tree) Place(pose msgs.Pose, frame, in string) (geom.Pose, bool) {
	placement, ok := t.Find(frame, in)
	flat := geom.NewPose(pose.Planar())
	if placement.UpsideDown {
		flat.Y, flat.Yaw = -flat.Y, -flat.Yaw
	}
	return placement.Then(flat), ok
}

// rigid is a turn and then a shift, in three dimensions.
type rigid struct {
	turn  r3.Rotation
	shift r3.Vec
}

func rigidOf(t msgs.Transform) (rigid, bool) {
	q := quat.Number{Real: t.Rotation.W, Imag: t.Rotation.X, Jmag: t.Rotation.Y, Kmag: t.Rotation.Z}
	r := rigid{r3.Rotation(quat.Scale(1/quat.Abs(q), q)), r3.Vec(t.Translation)}
	return r, geom.Finite(r.turn.Real, r.turn.Imag, r.turn.Jmag, r.turn.Kmag, r.shift.X, r.shift.Y, r.shift.Z)
}

func (r rigid) then(inner rigid) rigid {
	turn := quat.Mul(quat.Number(r.turn), quat.Number(inner.turn))
	return rigid{r3.Rotation(turn), r3.Add(r.shift, r.turn.Rotate(inner.shift))}
}

func (r rigid) inverse() rigid {
	back := r3.Rotation(quat.Conj(quat.Number(r.turn)))
	return rigid{back, r3.Scale(-1, back.Rotate(r.shift))}
}

func (r rigid) flat() Placement {
	ahead, up := r.turn.Rotate(r3.Vec{X: 1}), r.turn.Rotate(r3.Vec{Z: 1})
	return Placement{geom.NewPose(r.shift.X, r.shift.Y, math.Atan2(ahead.Y, ahead.X)), up.Z < 0}
}
