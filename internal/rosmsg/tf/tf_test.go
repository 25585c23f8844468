package tf_test

import (
	"math"
	"testing"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/rosmsg/tf"
	"github.com/milou-robot/milou/msgs"
)

func link(parent, child string, x, y, yaw float64) msgs.TransformStamped {
	return tf.Transform(msgs.Header{FrameID: parent}, child, geom.NewPose(x, y, yaw))
}

func TestAFrameIsFoundInAnyThatItIsConnectedTo(t *testing.T) {
	b := local.New(zap.NewNop())
	tree := tf.Listen(b.Port("listener"))

	hung := link("/base", "hung", 0.5, 0, 0)
	hung.Transform.Rotation = msgs.Quaternion{X: 2} // rolled over, and not normalised
	void := link("base", "void", 0, 0, 0)
	void.Transform.Rotation = msgs.Quaternion{}
	msgs.StaticFramesTopic.Publisher(b.Port("robot"))(msgs.TFMessage{Transforms: []msgs.TransformStamped{
		link("map", "base", 1, 2, math.Pi/2), hung, link("hung", "eye", 0, 1, 0.5), void,
		link("map", "dock", 1, 0, 0), link("hen", "egg", 1, 0, 0), link("egg", "hen", 1, 0, 0),
	}})
	b.RunUntil(0)

	for _, c := range []struct {
		frame, in string
		want      tf.Placement
	}{
		{"map", "map", tf.Placement{}},
		{"eye", "base", tf.Placement{Pose: geom.NewPose(0.5, -1, -0.5), UpsideDown: true}},
		{"dock", "/base", tf.Placement{Pose: geom.NewPose(-2, 0, -math.Pi/2)}},
	} {
		got, ok := tree.Find(c.frame, c.in)
		if off := got.MoveTo(c.want.Pose); !ok || off.Length()+math.Abs(off.Yaw) > 1e-9 ||
			got.UpsideDown != c.want.UpsideDown {
			t.Errorf("%s in %s: got %v, %v", c.frame, c.in, got, ok)
		}
	}
	for _, frame := range []string{"void", "hen", "moon"} {
		if _, ok := tree.Find(frame, "map"); ok {
			t.Errorf("%s is connected", frame)
		}
	}
}

func TestAClaimYieldsToAnotherNodeButNotToItself(t *testing.T) {
	b := local.New(zap.NewNop())
	claim := tf.Listen(b.Port("a")).Claim(b.Port("a"))
	claim.Watch("odom")
	rival := msgs.FramesTopic.Publisher(b.Port("b"))

	for range 3 {
		claim.Publish(msgs.Header{FrameID: "map"}, geom.Pose{})
	}
	rival(msgs.TFMessage{Transforms: []msgs.TransformStamped{link("odom", "base", 0, 0, 0)}})
	b.RunUntil(0)
	if claim.Yielded {
		t.Fatal("it yielded to no one")
	}

	rival(msgs.TFMessage{Transforms: []msgs.TransformStamped{link("map", "odom", 0, 0, 0)}})
	b.RunUntil(0)
	if !claim.Yielded {
		t.Error("it did not yield")
	}
}
