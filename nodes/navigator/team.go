package navigator

import (
	"math"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator/internal/monitor"
	"github.com/milou-robot/milou/nodes/navigator/internal/navfield"
	"github.com/milou-robot/milou/nodes/navigator/internal/perception"
	"github.com/milou-robot/milou/nodes/navigator/internal/planner"
	"github.com/milou-robot/milou/nodes/navigator/internal/traffic"
)

// tellEvery is how many cycles pass between two messages to the team, if the stance is the same.
const tellEvery = 2

// team is what a navigator keeps in order to share the floor. A robot that is alone has none.
type team struct {
	*traffic.Traffic
	scout *planner.Scout
	tell  func(msgs.Traffic)

	stance, told string
	quiet        int // cycles since it spoke

	leave   msgs.Intention // the latest one to stay, which may let it make way
	leaveAt time.Duration

	heldBy    string        // the peer that it is about to stop for, or has
	stopped   bool          // for that one
	waited    time.Duration // since it did
	awaited   time.Duration // for which one that outranks it has stood waiting for it
	detouring bool          // the scout is seeking a way round

	siding    *siding // nil unless it is making way
	sheltered bool    // it is still in its last refuge
	refuge    geom.Point

	// Scratch space.
	expected []perception.Peer
	sensed   grid.Clearance
}

// join has the navigator take part in a team's traffic.
func (n *Node) join(name string) {
	n.team = &team{
		Traffic: traffic.New(name, n.chart),
		scout:   planner.NewScout(n.lattice),
		tell:    msgs.TrafficTopic.Publisher(n.port),
	}
	msgs.TrafficTopic.Subscribe(n.port, n.team.Hear)
}

// standFast drops all claims, for a robot that may not move for others.
func (t *team) standFast() {
	t.stance, t.siding, t.sheltered = msgs.StanceFixed, nil, false
	t.heldBy, t.stopped, t.waited = "", false, 0
	t.Way.Clear()
	t.Queue(false)
}

// holds reports whether other robots are why this one is not getting on.
func (t *team) holds() bool { return t != nil && t.heldBy != "" }

// makesWay reports whether the robot has left its own way for another's sake.
func (t *team) makesWay() bool { return t != nil && t.siding != nil }

// listen starts a cycle of traffic, and tells perception where the others are.
func (n *Node) listen() {
	t := n.team
	t.Tick()

	t.expected = t.expected[:0]
	for _, peer := range t.Peers {
		body := peer.Body()
		body.Centre = body.Centre.Add(peer.Velocity.Scale(msgs.Cycle.Seconds())) // by the next readings
		t.expected = append(t.expected, perception.Peer{Body: body, Doubt: peer.Doubt()})
	}
	n.senses.perception.Expect(t.expected)
}

// speak ends a cycle of traffic. A robot that does not know where it is says nothing, so
// that the others go by their sensors.
func (n *Node) speak() {
	t, pose := n.team, n.senses.pose()
	if t.quiet++; t.quiet < tellEvery && t.stance == t.told || !n.senses.placed || n.senses.lost {
		return
	}

	awaits := ""
	if t.stopped {
		awaits = t.heldBy
	}
	t.quiet, t.told = 0, t.stance
	t.tell(t.Message(pose.Point, pose.Heading().Scale(n.senses.velocity.Linear), t.stance, awaits))
}

// appendPeers adds the outlines of the peers that a field is to lead round. Those that are about
// to move are left out, or the robot would swerve to the side that they are making for.
func (t *team) appendPeers(points []geom.Point, box geom.Box) []geom.Point {
	if t == nil {
		return points
	}

	for _, peer := range t.Peers {
		if !peer.Settled() || !box.Grow(peer.Radius).Contains(peer.At) {
			continue
		}
		// On the grid, so that a standing peer's jitter does not outdate the field.
		centre := grid.CellAt(peer.At).Centre()
		for _, radius := range [...]float64{peer.Radius, peer.Radius / 2} {
			for angle := 0.0; angle < 2*math.Pi; angle += grid.Pitch / radius {
				points = append(points, centre.Add(geom.Direction(angle).Scale(radius)))
			}
		}
	}
	return points
}

// peerAt returns the peer that leaves the robot no room at a point, or nil.
func (n *Node) peerAt(point geom.Point) *traffic.Peer {
	if n.team == nil {
		return nil
	}
	return n.team.Near(point, n.chart.Room.Need()+3*grid.Pitch)
}

// pincher returns the peer at which a descent gets too tight, or nil.
func (n *Node) pincher(descent navfield.Descent) *traffic.Peer {
	if !descent.Pinched {
		return nil
	}
	return n.peerAt(descent.Points[descent.Pinch])
}

// turn is the truth that the other robots let this one get on.
func (t *team) turn() monitor.Degree {
	switch {
	case t == nil:
		return monitor.Full
	case t.siding != nil:
		return monitor.MakingWay(t.siding.peer, t.waited)
	case t.stopped:
		return monitor.WaitingFor(t.heldBy, t.waited)
	default:
		return monitor.Full
	}
}
