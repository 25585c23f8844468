package navigator

import (
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator/internal/localise"
)

// Checkpoint is what a navigator needs to carry on after a restart.
type Checkpoint struct {
	// The robot was at Pose when its wheels had counted Odometry.
	Placed   bool
	Pose     geom.Pose
	Odometry count

	// Intention is the one in hand, if it has no lease and so will not come again.
	Intention *msgs.Intention
}

// Save returns a checkpoint.
func (n *Node) Save() Checkpoint {
	s := n.senses
	saved := Checkpoint{Placed: s.placed, Pose: s.filter.Pose(), Odometry: s.odometry}
	if p := n.pursuit; p != nil && p.intention.Lease == 0 && p.state != msgs.StateArrived {
		saved.Intention = &p.intention
	}
	return saved
}

// Restore takes up a checkpoint, straight after Start.
func (n *Node) Restore(saved Checkpoint) {
	s := n.senses
	s.placed, s.odometry = saved.Placed, saved.Odometry
	s.trust(localise.New(&n.chart.Solids, saved.Pose))
	s.forget(n.port.Now())
	if saved.Intention != nil {
		n.pursue(*saved.Intention)
	}
}
