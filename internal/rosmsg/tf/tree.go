// Package tf is the little that Milou needs of tf. A Tree is a listener: it says where one frame
// is in another on the floor, by the latest transforms. A Claim is a broadcaster that gives way to
// other nodes. The package knows no particular frame.
package tf

import (
	"iter"
	"math"
	"strings"
	"time"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/msgs"
)

// Frames beyond these limits are ignored.
const (
	maxFrames = 10_000
	maxDepth  = 100
)

// Tree holds the latest transform of each frame.
type Tree struct {
	links     map[string]link // by child
	fixed     map[string]bool // the frames that a static transform names
	observers []func(_ msgs.TransformStamped, static bool)
}

type link struct {
	parent string
	stamp  time.Duration
	static bool
	transform3D
}

// Listen returns a tree that follows tf and tf_static.
func Listen(port bus.Port) *Tree {
	t := &Tree{links: map[string]link{}, fixed: map[string]bool{}}
	msgs.FramesTopic.Subscribe(port, func(message msgs.TFMessage) { t.onTransforms(message, false) })
	msgs.StaticFramesTopic.Subscribe(port, func(message msgs.TFMessage) { t.onTransforms(message, true) })
	return t
}

// Name returns a frame's name without the leading slash of ROS 1.
func Name(frame string) string { return strings.TrimPrefix(frame, "/") }

func (t *Tree) onTransforms(message msgs.TFMessage, static bool) {
	for _, transform := range message.Transforms {
		parent, child := Name(transform.Header.FrameID), Name(transform.ChildFrameID)
		motion, valid := newTransform3D(transform.Transform)
		if _, known := t.links[child]; !valid || !known && len(t.links) >= maxFrames {
			continue
		}

		t.links[child] = link{parent, transform.Header.Stamp, static, motion}
		if static {
			t.fixed[parent], t.fixed[child] = true, true
		}
		for _, observe := range t.observers {
			observe(transform, static)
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
	return outer.inverse().then(inner).planar(), root == otherRoot
}

// Stamp returns the stamp of the last transform that moves, on the way from a frame up to another. It is 0 if
// there is none.
func (t *Tree) Stamp(frame, upTo string) (last time.Duration) {
	for _, stamp := range t.moving(frame, upTo) {
		last = stamp
	}
	return last
}

// StaleBetween returns a frame, on the way from one up to another, whose transform moves and was stamped
// before a time. It is empty if there is none.
func (t *Tree) StaleBetween(frame, upTo string, before time.Duration) string {
	for child, stamp := range t.moving(frame, upTo) {
		if stamp < before {
			return child
		}
	}
	return ""
}

// moving yields each frame whose transform is not static, with its stamp, on the way from one up to another.
func (t *Tree) moving(frame, upTo string) iter.Seq2[string, time.Duration] {
	return func(yield func(string, time.Duration) bool) {
		child := Name(frame)
		for range maxDepth {
			l, ok := t.links[child]
			if !ok || child == Name(upTo) || !l.static && !yield(child, l.stamp) {
				return
			}
			child = l.parent
		}
	}
}

func (t *Tree) fromRoot(frame string) (root string, place transform3D) {
	root, place = Name(frame), transform3D{rotation: r3.Rotation{Real: 1}}
	for range maxDepth {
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

// transform3D is a rigid transform in three dimensions: a rotation, and then a translation.
type transform3D struct {
	rotation    r3.Rotation
	translation r3.Vec
}

func newTransform3D(t msgs.Transform) (transform3D, bool) {
	q := quat.Number{Real: t.Rotation.W, Imag: t.Rotation.X, Jmag: t.Rotation.Y, Kmag: t.Rotation.Z}
	r := transform3D{r3.Rotation(quat.Scale(1/quat.Abs(q), q)), r3.Vec(t.Translation)}
	return r, geom.Finite(r.rotation.Real, r.rotation.Imag, r.rotation.Jmag, r.rotation.Kmag,
		r.translation.X, r.translation.Y, r.translation.Z)
}

func (r transform3D) then(inner transform3D) transform3D {
	rotation := quat.Mul(quat.Number(r.rotation), quat.Number(inner.rotation))
	return transform3D{r3.Rotation(rotation), r3.Add(r.translation, r.rotation.Rotate(inner.translation))}
}

func (r transform3D) inverse() transform3D {
	back := r3.Rotation(quat.Conj(quat.Number(r.rotation)))
	return transform3D{back, r3.Scale(-1, back.Rotate(r.translation))}
}

func (r transform3D) planar() Placement {
	ahead, up := r.rotation.Rotate(r3.Vec{X: 1}), r.rotation.Rotate(r3.Vec{Z: 1})
	return Placement{geom.NewPose(r.translation.X, r.translation.Y, math.Atan2(ahead.Y, ahead.X)), up.Z < 0}
}
