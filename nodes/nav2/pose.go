package nav2

import (
	"fmt"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/rosmsg/nav2msgs"
	"github.com/milou-robot/milou/internal/rosmsg/tf"
	"github.com/milou-robot/milou/msgs"
)

// poseLife is how long after its stamp a transform is believed. A localiser post-dates its own.
const poseLife = time.Second

// poseListener follows the robot's pose on the map, as Nav2's localiser gives it.
type poseListener struct {
	geom.Pose
	known bool   // there has been a pose
	fault string // why there is none to drive by now

	// These are the standard deviations that amcl_pose last gave, in metres and radians. They are 0 under a
	// localiser that gives none.
	sigma, yawSigma float64

	tree *tf.Tree
	base string
}

func listenForPose(port bus.Port, base string) *poseListener {
	p := &poseListener{tree: tf.Listen(port), base: base}
	nav2msgs.PoseTopic.Subscribe(port, func(pose nav2msgs.LocalisedPose) {
		p.sigma,
			p.yawSigma = pose.Sigmas()
	})
	return p
}

func (p *poseListener) update(now time.Duration) {
	at, connected := p.tree.Find(p.base, msgs.MapFrame)
	if !connected {
		p.fault = fmt.Sprintf("tf does not connect frame %s to map; start Nav2's localiser and give it"+
			" an initial pose, or set parameter base_frame", p.base)
		return
	}

	p.Pose, p.known, p.fault = at.Pose, true, ""
	if frame := p.tree.StaleBetween(p.base, msgs.MapFrame, now-poseLife); frame != "" {
		p.fault = "the transform to frame " + frame + " is stale; check its publisher, and use_sim_time"
	}
}
