package localise

import (
	"math"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/msgs"
)

// A keyframe comes when the robot has moved keyframeDistance metres, counting turns, or after keyframePause.
// A lidar sees so much more that its keyframes are lidarKeyframes times as far apart.
const keyframeDistance, keyframePause, lidarKeyframes = 0.1, 500 * time.Millisecond, 2.5

// recorder puts beams on the trail, keyframe by keyframe, and has every hypothesis judged by them.
type recorder struct {
	*estimate

	// These are the way to the next keyframe.
	moved  float64 // m, counting turns
	waited time.Duration

	resting time.Duration // since the wheels last counted anything
}

func (r *recorder) predict(counted geom.Pose) {
	r.moved += counted.Length() + math.Abs(counted.Yaw)
	r.resting = -msgs.Cycle
}

// addBeam puts a beam on the trail. If it shows something new, every hypothesis is judged by it. Stirred is
// set if its scan differs much from the last.
func (r *recorder) addBeam(placed beam, stirred bool) {
	kept, novel := r.trail.add(placed)
	if !novel && !placed.silent {
		return
	}

	e := r.hypotheses[0].observe(&r.m, kept, novel)
	kept.unexplained = e.agree < e.total/2 || e.crossings > 0
	calm := r.hasLidar && !stirred && !r.suspectsSlip()
	if calm && kept.unexplained && e.crossings == 0 && !placed.silent {
		kept.stranger = r.Leader().placesSurely(kept) || r.trail.nearStranger(kept.end())
	}
	if kept.unexplained && (e.crossings > 0 || !r.m.Changes.Added(kept.end())) {
		r.unexplained += 1 + e.crossings
	}
	for _, h := range r.hypotheses[1:] {
		moved := motionBetween(r.Pose(), h.Pose()).beam(placed)
		h.observe(&r.m, &moved, novel)
	}
}

// advanceKeyframe starts a keyframe if one is due.
func (r *recorder) advanceKeyframe() {
	distance := keyframeDistance
	if r.hasLidar {
		distance *= lidarKeyframes
	}
	r.waited, r.resting = r.waited+msgs.Cycle, r.resting+msgs.Cycle
	if r.moved >= distance || r.waited >= keyframePause {
		r.nextKeyframe()
	}
}

func (r *recorder) nextKeyframe() {
	r.moved, r.waited = 0, 0
	r.trail.keyframe++
	if r.trail.keyframe%(trailKeyframes/4) == 0 {
		r.trail.keepSince(0)
	}
}
