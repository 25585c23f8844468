package tf

import (
	"slices"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/msgs"
)

// maxUnheard is how many of a node's own transforms can be on their way back to it. It is above
// the depth of the subscription.
const maxUnheard = 256

// Claim is a tf broadcaster for one frame, which stops once another node publishes that frame. A
// frame can have only one publisher.
type Claim struct {
	// Yielded is set once another node has published the frame, last at RivalAt.
	// Fixed is set if that was on tf_static, where it never grows stale.
	Yielded, Fixed bool
	RivalAt        time.Duration

	frame   string
	publish func(msgs.TFMessage)
	unheard []msgs.TransformStamped // transforms that were published here, and have yet to come back on tf
}

// Claim returns a claim that has no frame until Watch gives it one.
func (t *Tree) Claim(port bus.Port) *Claim {
	c := &Claim{publish: msgs.FramesTopic.Publisher(port)}
	t.observers = append(t.observers, func(heard msgs.TransformStamped, static bool) {
		if Name(heard.ChildFrameID) != c.frame {
			return
		}
		if own := slices.Index(c.unheard, heard); own >= 0 {
			c.unheard = slices.Delete(c.unheard, 0, own+1)
		} else {
			c.Yielded, c.Fixed, c.RivalAt = true, static, port.Now()
		}
	})
	return c
}

// Watch sets the frame that the claim publishes, and watches for from other nodes.
func (c *Claim) Watch(frame string) { c.frame = Name(frame) }

// Publish gives the frame's pose in the header's frame, unless the claim has yielded.
func (c *Claim) Publish(header msgs.Header, pose geom.Pose) {
	if c.Yielded {
		return
	}
	transform := Transform(header, c.frame, pose)
	c.unheard = append(slices.Delete(c.unheard, 0, max(0, len(c.unheard)+1-maxUnheard)), transform)
	c.publish(msgs.TFMessage{Transforms: []msgs.TransformStamped{transform}})
}

// Transform returns the message that puts a frame at a pose in the header's frame.
func Transform(header msgs.Header, frame string, pose geom.Pose) msgs.TransformStamped {
	at := msgs.PlanarPose(pose.X, pose.Y, pose.Yaw)
	return msgs.TransformStamped{
		Header: header, ChildFrameID: frame,
		Transform: msgs.Transform{Translation: at.Position, Rotation: at.Orientation},
	}
}
