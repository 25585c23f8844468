package navigator

import (
	"math"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/planning/monitor"
	"github.com/milou-robot/milou/internal/planning/planner"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator/internal/navfield"
	"github.com/milou-robot/milou/nodes/navigator/internal/perception"
	"github.com/milou-robot/milou/nodes/navigator/internal/traffic"
)

// broadcastCycles is the number of cycles between two messages to the team, while the stance is unchanged.
const broadcastCycles = 2

// team is a navigator's state for sharing the floor with other robots. It is nil for a robot that is alone.
type team struct {
	*traffic.Traffic
	planner *planner.TrafficPlanner
	publish func(msgs.Traffic)

	stance      string // one of the stances of msgs.Traffic
	lastStance  string // the stance in the last message
	quietCycles int    // cycles since the last message

	stay   msgs.Intention // the latest intention to stay, which may allow the robot to yield
	stayAt time.Duration  // when that intention came

	heldBy    string        // the peer that the robot has stopped for, or is about to
	stopped   bool          // the robot has stopped for a peer
	waited    time.Duration // how long the robot has been stopped
	awaited   time.Duration // how long a peer of higher rank has stood waiting for this robot
	detouring bool          // a search for a way round standing peers is under way

	yielding       *yielding // nil unless the robot is making way
	inPassingPlace bool      // the robot is still in its last passing place
	passingPlace   geom.Point

	// Scratch space.
	expected []perception.Peer
	unmapped []geom.Point
	sensed   grid.Clearance
}

// joinTeam makes the navigator take part in a team's traffic.
func (n *Node) joinTeam(name string) {
	n.team = &team{
		Traffic: traffic.New(name, n.costmap),
		planner: planner.NewTrafficPlanner(n.lattice),
		publish: msgs.TrafficTopic.Publisher(n.port),
	}
	msgs.TrafficTopic.Subscribe(n.port, n.team.Receive)
}

// holdPosition drops all claims, for a robot that may not move for others.
func (t *team) holdPosition() {
	t.stance, t.yielding, t.inPassingPlace = msgs.StanceFixed, nil, false
	t.heldBy, t.stopped, t.waited = "", false, 0
	t.Way.Clear()
	t.UpdateRank(false)
}

// heldUp reports whether the robot is stopping for another.
func (t *team) heldUp() bool { return t != nil && t.heldBy != "" }

// silentPeerNear reports whether a robot that cannot be heard may be near enough to a point to matter.
func (t *team) silentPeerNear(at geom.Point) bool {
	const near = 8.0 // m; at the speeds of the fastest, both have to slow from this far
	return t != nil && t.SilentWithin(at, near)
}

// isYielding reports whether the robot has left its own route to let another by.
func (t *team) isYielding() bool { return t != nil && t.yielding != nil }

// beginCycle starts a cycle of traffic, and tells perception where the other robots are.
func (t *team) beginCycle(sensed *perception.Perception) {
	t.Tick()

	t.expected = t.expected[:0]
	for _, peer := range t.Peers {
		body := peer.Body()
		body.Centre = body.Centre.Add(peer.Velocity.Scale(msgs.Cycle.Seconds())) // by the next readings
		t.expected = append(t.expected, perception.Peer{Body: body, Slack: peer.Slack()})
	}
	sensed.SetPeers(t.expected)
}

// broadcast ends a cycle of traffic. A robot that does not know where it is sends nothing,
// so that the others go by their sensors.
func (t *team) broadcast(s *sensors) {
	t.quietCycles++
	if t.quietCycles < broadcastCycles && t.stance == t.lastStance || !s.placed || s.belief.Lost() {
		return
	}

	awaits := ""
	if t.stopped {
		awaits = t.heldBy
	}
	t.quietCycles, t.lastStance = 0, t.stance
	pose := s.pose()
	t.publish(t.Message(pose.Point, pose.Heading().Scale(s.velocity.Linear), t.stance, awaits))
}

// appendPeers adds the outlines of the peers that a field must lead round. Peers that are
// about to move are left out, or the robot would swerve to the side that they are making for.
func (t *team) appendPeers(points []geom.Point, box geom.Box) []geom.Point {
	if t == nil {
		return points
	}

	for _, peer := range t.Peers {
		if !peer.Settled() || !box.Grow(peer.Radius).Contains(peer.At) {
			continue
		}
		// The centre is snapped to the grid, so that a standing peer's jitter does not outdate the field.
		points = appendDisc(points, grid.CellAt(peer.At).Centre(), peer.Radius)
	}
	return points
}

// appendUnseen adds the outlines of the peers in a box that lie where a robot's sensors do not look.
func (t *team) appendUnseen(points []geom.Point, box geom.Box, pose geom.Pose) []geom.Point {
	if t == nil {
		return points
	}
	for _, peer := range t.Peers {
		if box.Grow(peer.Radius).Contains(peer.At) && !t.Costmap.Model.Sees(pose.ToLocal(peer.At).Angle()) {
			points = appendDisc(points, peer.At, peer.Radius)
		}
	}
	return points
}

func appendDisc(points []geom.Point, centre geom.Point, radius float64) []geom.Point {
	for _, radius := range [...]float64{radius, radius / 2} {
		for angle := 0.0; angle < 2*math.Pi; angle += grid.Pitch / radius {
			points = append(points, centre.Add(geom.Direction(angle).Scale(radius)))
		}
	}
	return points
}

// peerAt returns the peer that leaves the robot no room at a point, or nil.
func (t *team) peerAt(point geom.Point) *traffic.Peer {
	if t == nil {
		return nil
	}
	return t.Near(point, t.Costmap.Margins.MinClearance()+3*grid.Pitch)
}

// peerAtPinch returns the peer that makes a descent too tight, or nil.
func (t *team) peerAtPinch(descent navfield.Descent) *traffic.Peer {
	if !descent.Pinched {
		return nil
	}
	return t.peerAt(descent.Points[descent.Pinch])
}

// waitDegree is the truth that the other robots let this one make progress.
func (t *team) waitDegree() monitor.Degree {
	switch {
	case t == nil:
		return monitor.Full
	case t.yielding != nil:
		return monitor.MakingWay(t.yielding.peer, t.waited)
	case t.stopped:
		return monitor.WaitingFor(t.heldBy, t.waited)
	default:
		return monitor.Full
	}
}
