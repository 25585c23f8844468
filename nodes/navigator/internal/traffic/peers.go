// Package traffic has the robots of a team take turns, with no server. Each tells the others
// the way that it claims and its rank. It keeps off the claims of those that rank higher,
// and short of the bodies of all. The package knows the chart and what it is told. It knows
// no sensor and no goal, and moves nothing.
package traffic

import (
	"math"
	"slices"
	"strings"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator/internal/staticmap"
)

const (
	// peerLife is how long a message is believed, in cycles. A dozen in a row must be
	// lost before a peer is just something that the sensors find.
	peerLife = 25

	// A peer is taken to keep its velocity for at most reckoning seconds.
	reckoning = 0.8

	// standing is the speed below which a peer is not going anywhere, in m/s.
	standing = 0.05

	// What is beyond these is no robot's message. They bound the work of a cycle.
	maxPeers      = 256
	largestRadius = 5.0 // m
	fastestPeer   = 20  // m/s
	latestClock   = 1 << 62
)

// Peer is another robot, as last heard.
type Peer struct {
	Rank
	Stance string
	Awaits string
	Way    Way

	At, Velocity     geom.Point // as reckoned for now
	Radius, TopSpeed float64

	told  geom.Point // where it said that it was
	clock uint64
	age   float64 // s
}

// Body returns the disc that holds the peer.
func (p *Peer) Body() geom.Circle { return geom.Circle{Centre: p.At, Radius: p.Radius} }

// Doubt returns how far the peer may be from where it is reckoned, in metres: two robots'
// errors of pose, and what it may have done since it spoke.
func (p *Peer) Doubt() float64 {
	const poses, starting = 0.15, 0.15 // m; m/s

	return poses + min(p.age, 2*reckoning)*(starting+p.Velocity.Length()/2)
}

// Settled reports whether the peer stands and means to, so that the way must lead round it.
func (p *Peer) Settled() bool {
	return p.Velocity.Length() < standing && (p.Stance == msgs.StanceFixed || p.Stance == msgs.StanceWaiting)
}

// Traffic is one robot's part in the team's traffic.
type Traffic struct {
	Chart *staticmap.Chart
	Peers []*Peer // by name

	// Way is the robot's own. Its first point is the robot.
	Way Way

	rank         Rank
	clock, heard uint64
}

// New returns the traffic of a robot that has heard nobody.
func New(name string, c *staticmap.Chart) *Traffic { return &Traffic{Chart: c, rank: Rank{Name: name}} }

// Hear takes in a message, unless it is the robot's own, malformed, or older than one that it has.
func (t *Traffic) Hear(m msgs.Traffic) {
	if m.Robot == t.rank.Name || !sound(m) {
		return
	}
	t.heard = max(t.heard, m.Clock)

	i, known := slices.BinarySearchFunc(t.Peers, m.Robot, func(p *Peer, name string) int {
		return strings.Compare(p.Name, name)
	})
	switch {
	case known && m.Clock <= t.Peers[i].clock, !known && len(t.Peers) == maxPeers:
		return
	case !known:
		t.Peers = slices.Insert(t.Peers, i, &Peer{})
	}

	points := t.Peers[i].Way.Points[:0]
	for pair := range slices.Chunk(m.Way, 2) {
		points = append(points, geom.Point{X: float64(pair[0]), Y: float64(pair[1])})
	}
	at := geom.Point{X: m.X, Y: m.Y}
	*t.Peers[i] = Peer{
		Rank: Rank{m.Urgency, m.Ticket, m.Robot}, Stance: m.Stance, Awaits: m.Awaits,
		Way: Way{Points: points, Claimed: int(m.Claimed)},
		At:  at, Velocity: geom.Point{X: m.Vx, Y: m.Vy}, Radius: m.Radius, TopSpeed: m.TopSpeed,
		told: at, clock: m.Clock,
	}
}

func sound(m msgs.Traffic) bool {
	return m.Robot != "" && m.Clock < latestClock &&
		geom.Finite(m.X, m.Y) && math.Hypot(m.Vx, m.Vy) < fastestPeer &&
		m.Radius > 0 && m.Radius < largestRadius && m.TopSpeed > 0 && m.TopSpeed < fastestPeer &&
		len(m.Way)%2 == 0 && len(m.Way) <= 2*maxPoints && int64(m.Claimed) <= int64(len(m.Way)/2) &&
		!slices.ContainsFunc(m.Way, func(x float32) bool { return !geom.Finite(float64(x)) })
}

// Tick starts a cycle. It forgets the peers that have gone quiet, and reckons where the rest are.
func (t *Traffic) Tick() {
	t.clock = max(t.clock+1, t.heard)
	t.Peers = slices.DeleteFunc(t.Peers, func(p *Peer) bool { return t.clock-p.clock > peerLife })

	for _, p := range t.Peers {
		p.age = float64(t.clock-p.clock) * msgs.Cycle.Seconds()
		p.At = p.told.Add(p.Velocity.Scale(min(p.age, reckoning)))
	}
}

// Peer returns the one with a name, or nil.
func (t *Traffic) Peer(name string) *Peer {
	for _, p := range t.Peers {
		if p.Name == name {
			return p
		}
	}
	return nil
}

// Near returns a peer whose body is within a distance of a point, or nil.
func (t *Traffic) Near(point geom.Point, within float64) *Peer {
	for _, p := range t.Peers {
		if p.At.Distance(point) < p.Radius+within {
			return p
		}
	}
	return nil
}

// Message returns what to tell the others.
func (t *Traffic) Message(at, velocity geom.Point, stance, awaits string) msgs.Traffic {
	way := make([]float32, 0, 2*len(t.Way.Points))
	for _, p := range t.Way.Points {
		way = append(way, float32(p.X), float32(p.Y))
	}
	return msgs.Traffic{
		Robot: t.rank.Name, Clock: t.clock,
		X: at.X, Y: at.Y, Vx: velocity.X, Vy: velocity.Y,
		Radius: t.Chart.Room.Reach, TopSpeed: t.Chart.Model.Speed.Linear,
		Stance: stance, Awaits: awaits, Way: way, Claimed: uint32(t.Way.Claimed),
		Urgency: t.rank.Urgency, Ticket: t.rank.Ticket,
	}
}
