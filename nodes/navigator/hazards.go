package navigator

import (
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/msgs"
)

const (
	// What a bumper has hit is taken to reach bumpWidth metres to each side, and to stay for bumpLife.
	bumpWidth, bumpLife = 0.1, 2 * time.Minute

	// An edge of the floor is taken to run cliffWidth metres to each side. The robot keeps cliffMargin metres
	// short of where it found it.
	cliffWidth, cliffMargin = 0.45, 0.12
)

// hazards holds what only the bumpers and the cliff sensors can find. The cliffs are part of the experience.
type hazards struct {
	bumps  []bump
	points []geom.Point
}

type bump struct {
	at   geom.Pose // facing into the thing
	when time.Duration
}

// onContact remembers a bump or a cliff.
func (n *Node) onContact(contact msgs.Contact) {
	const leastRecent = time.Second // a latched contact may be from long ago

	now, body := n.port.Now(), n.costmap.Model.Body
	if !contact.Front && !contact.Cliff || !n.sensors.placed || n.sensors.belief.Lost() ||
		(now-contact.Header.Stamp).Abs() > leastRecent || !geom.Finite(contact.Bearing) {
		return
	}

	outside := geom.Direction(contact.Bearing).Scale(body.Reach())
	rim := geom.Pose{Point: outside.Scale(1 - body.Gap(outside)/body.Reach()), Yaw: contact.Bearing}
	at := n.sensors.poseAt(contact.Header.Stamp).Then(rim)
	if contact.Cliff {
		n.experience.RecordCliff(at)
	} else {
		n.hazards.bumps = append(n.hazards.bumps, bump{at, now})
	}
}

// hazardPoints returns the obstacle points that stand for the hazards. None is within the body, so that the
// robot can leave.
func (n *Node) hazardPoints(now time.Duration) []geom.Point {
	h, pose := &n.hazards, n.sensors.pose()
	h.bumps = slices.DeleteFunc(h.bumps, func(b bump) bool { return (now - b.when).Abs() > bumpLife })
	h.points = h.points[:0]

	near := n.sensors.perception.Extent()
	addLine := func(at geom.Pose, ahead, halfWidth float64) {
		for aside := -halfWidth; aside <= halfWidth && near.Contains(at.Point); aside += grid.Pitch {
			if p := at.FromLocal(geom.Point{X: ahead, Y: aside}); n.costmap.Model.Body.Gap(pose.ToLocal(p)) > 0 {
				h.points = append(h.points, p)
			}
		}
	}
	for _, b := range h.bumps {
		addLine(b.at, grid.Pitch/2, bumpWidth)
	}
	for _, cliff := range n.experience.Cliffs {
		for _, ahead := range [...]float64{-cliffMargin, grid.Pitch / 2, cliffWidth / 2} {
			addLine(geom.NewPose(cliff.X, cliff.Y, cliff.Yaw), ahead, cliffWidth)
		}
	}
	return h.points
}
