package navigator

import (
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/msgs"
)

// Checkpoint is what a navigator needs to carry on after a restart. It is sent as CBOR,
// keyed by the names of its fields.
type Checkpoint struct {
	// If Placed is set, the robot was at Pose on the map when its wheels had counted Odometry.
	Placed   bool
	Floor    string
	Pose     geom.Pose
	Odometry odometryReading

	// Sigma and YawSigma are the pose's standard deviations. Doubted is set if the robot may have been
	// elsewhere.
	Sigma, YawSigma float64
	Doubted         bool

	// Speed is the robot's, in m/s, if it was Moving.
	Moving bool
	Speed  float64

	// Unchecked is set if the pose is from an earlier run, and had yet to be borne out.
	Unchecked *LastPose

	// Intention is the active intention, if it has no lease and so will not be sent again.
	Intention *msgs.Intention
}

// Save returns a checkpoint.
func (n *Node) Save() Checkpoint {
	s := n.sensors
	saved := Checkpoint{
		Placed: s.placed, Floor: n.costmap.Site.Floor, Pose: s.belief.Pose(), Odometry: s.odometry,
	}
	saved.Sigma, saved.YawSigma = s.belief.Sigma(), s.belief.Leader().YawSigma()
	saved.Doubted = s.belief.Ambiguous() || s.belief.Checking() || s.belief.Lost()
	saved.Moving, saved.Speed = s.motion()
	if s.recall != nil {
		saved.Unchecked = &s.recall.last
	}
	if g := n.active; g != nil && g.intention.Lease == 0 && g.state != msgs.StateArrived {
		saved.Intention = &g.intention
	}
	if rider := n.building.rider; rider != nil {
		if saved.Intention = new(rider.Intention()); saved.Intention.Stay || saved.Intention.Lease != 0 {
			saved.Intention = nil
		}
	}
	return saved
}

// Restore resumes from a checkpoint. Call it straight after Start.
func (n *Node) Restore(saved Checkpoint) {
	s := n.sensors
	if !saved.Placed && s.recall != nil {
		saved.Placed, saved.Unchecked = true, &s.recall.last
	}
	n.building.moveTo(saved.Floor)
	s.placed, s.odometry = saved.Placed, saved.Odometry
	s.belief.Reset(saved.Pose, max(saved.Sigma, exactSigma), max(saved.YawSigma, exactYawSigma))
	if saved.Doubted {
		s.belief.Doubt()
	}
	s.clearReadings(n.port.Now())
	s.recall = nil
	if saved.Unchecked != nil {
		n.beginRecall(*saved.Unchecked)
	} else if saved.Placed && saved.Odometry.Given {
		s.resumed = &LastPose{Floor: saved.Floor, Pose: saved.Pose, Moving: saved.Moving, Speed: saved.Speed}
	}
	if saved.Intention != nil {
		n.building.intend(*saved.Intention)
	}
}
