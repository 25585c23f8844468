// Package traffic settles right of way among the robots of a team, with no server. Each
// robot tells the others its rank and the way that it claims. It keeps off the claims of
// robots that rank higher, and short of the bodies of all. The package knows the costmap and
// what it is told. It knows no sensor and no goal, and moves nothing.
package traffic

import (
	"math"
	"slices"
	"strings"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/planning/staticmap"
	"github.com/milou-robot/milou/msgs"
)

const (
	// peerLife is how long a message is believed, in cycles. A dozen in a row must be
	// lost before a peer is just something that the sensors find.
	peerLife = 25

	// maxExtrapolation is the longest that a peer is taken to keep its velocity, in seconds.
	maxExtrapolation = 0.8

	// standingSpeed is the speed below which a peer is not going anywhere, in m/s.
	standingSpeed = 0.05

	// A message beyond these limits is no robot's, and is dropped. The limits bound the work of a cycle.
	maxPeers      = 256
	largestRadius = 5.0 // m
	fastestPeer   = 20  // m/s
	latestClock   = 1 << 62
)

// Peer is another robot, as last heard.
type Peer struct {
	Rank
	Stance string // one of the stances of msgs.Traffic
	Awaits string // the robot that the peer has stopped for, if any
	Way    Way

	At, Velocity     geom.Point // extrapolated to now
	Radius, TopSpeed float64

	reportedAt geom.Point // where the peer said that it was
	clock      uint64     // the logical clock of its last message
	age        float64    // s since its last message
}

// Body returns the disc that holds the peer.
func (p *Peer) Body() geom.Circle { return geom.Circle{Centre: p.At, Radius: p.Radius} }

// Slack returns how far the peer may be from At, in metres. It covers both robots' errors of
// pose, and what the peer may have done since its last message.
func (p *Peer) Slack() float64 {
	const poses, starting = 0.15, 0.15 // m; m/s

	return poses + min(p.age, 2*maxExtrapolation)*(starting+p.Velocity.Length()/2)
}

// Settled reports whether the peer stands and means to, so that the way must lead round it.
func (p *Peer) Settled() bool {
	return p.Velocity.Length() < standingSpeed &&
		(p.Stance == msgs.StanceFixed || p.Stance == msgs.StanceWaiting)
}

// Traffic is one robot's part in the team's traffic.
type Traffic struct {
	Costmap *staticmap.Costmap
	Peers   []*Peer // by name

	// Way is this robot's way. Its first point is the robot.
	Way Way

	silent []*Peer // the peers that have gone quiet, as they were last heard

	rank  Rank
	clock uint64 // a Lamport clock, in cycles
	heard uint64 // the highest clock of any peer
}

// New returns the traffic state of a robot that knows no peers yet.
func New(name string, c *staticmap.Costmap) *Traffic {
	return &Traffic{Costmap: c, rank: Rank{Name: name}}
}

// SetCostmap changes to a newer map, or to that of another floor.
func (t *Traffic) SetCostmap(c *staticmap.Costmap) {
	if c.Site.Floor != t.Costmap.Site.Floor {
		t.Peers, t.silent = nil, nil
	}
	t.Costmap = c
}

// Receive stores a peer's message. It drops the robot's own messages, and any that are
// malformed or out of order.
func (t *Traffic) Receive(m msgs.Traffic) {
	if m.Robot == t.rank.Name || !valid(m) {
		return
	}
	t.heard = max(t.heard, m.Clock)
	if m.Floor != t.Costmap.Site.Floor {
		gone := func(p *Peer) bool { return p.Name == m.Robot && p.clock < m.Clock }
		t.Peers, t.silent = slices.DeleteFunc(t.Peers, gone), slices.DeleteFunc(t.silent, gone)
		return
	}

	i, known := slices.BinarySearchFunc(t.Peers, m.Robot, func(p *Peer, name string) int {
		return strings.Compare(p.Name, name)
	})
	switch {
	case known && m.Clock <= t.Peers[i].clock, !known && len(t.Peers) == maxPeers:
		return
	case !known:
		t.Peers = slices.Insert(t.Peers, i, &Peer{})
	}

	t.silent = slices.DeleteFunc(t.silent, func(p *Peer) bool { return p.Name == m.Robot })
	points := t.Peers[i].Way.Points[:0]
	for pair := range slices.Chunk(m.Way, 2) {
		points = append(points, geom.Point{X: float64(pair[0]), Y: float64(pair[1])})
	}
	at := geom.Point{X: m.X, Y: m.Y}
	*t.Peers[i] = Peer{
		Rank: Rank{m.Urgency, m.Ticket, m.Robot}, Stance: m.Stance, Awaits: m.Awaits,
		Way: Way{Points: points, Claimed: int(m.Claimed)},
		At:  at, Velocity: geom.Point{X: m.Vx, Y: m.Vy}, Radius: m.Radius, TopSpeed: m.TopSpeed,
		reportedAt: at, clock: m.Clock,
	}
}

func valid(m msgs.Traffic) bool {
	return m.Robot != "" && m.Clock < latestClock &&
		geom.Finite(m.X, m.Y) && math.Hypot(m.Vx, m.Vy) < fastestPeer &&
		m.Radius > 0 && m.Radius < largestRadius && m.TopSpeed > 0 && m.TopSpeed < fastestPeer &&
		len(m.Way)%2 == 0 && len(m.Way) <= 2*maxPoints && int64(m.Claimed) <= int64(len(m.Way)/2) &&
		!slices.ContainsFunc(m.Way, func(x float32) bool { return !geom.Finite(float64(x)) })
}

// Tick starts a cycle. It sets aside the peers that have gone quiet, and extrapolates the
// positions of the rest.
func (t *Traffic) Tick() {
	t.clock = max(t.clock+1, t.heard)
	t.Peers = slices.DeleteFunc(t.Peers, func(p *Peer) bool {
		quiet := t.clock-p.clock > peerLife
		if quiet && len(t.silent) < maxPeers {
			t.silent = append(t.silent, p)
		}
		return quiet
	})

	for _, p := range t.Peers {
		p.age = float64(t.clock-p.clock) * msgs.Cycle.Seconds()
		p.At = p.reportedAt.Add(p.Velocity.Scale(min(p.age, maxExtrapolation)))
	}
}

// SilentWithin reports whether a peer that has not been heard lately may have come within some metres of a
// point. It may be anywhere that it could have reached at its top speed.
func (t *Traffic) SilentWithin(point geom.Point, metres float64) bool {
	mayBe := func(p *Peer) bool {
		age := float64(t.clock-p.clock) * msgs.Cycle.Seconds()
		return age > maxExtrapolation && p.reportedAt.Distance(point) < metres+p.TopSpeed*age
	}
	return slices.ContainsFunc(t.Peers, mayBe) || slices.ContainsFunc(t.silent, mayBe)
}

// Peer returns the peer with a name, or nil.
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

// Message returns the message to send to the other robots.
func (t *Traffic) Message(at, velocity geom.Point, stance, awaits string) msgs.Traffic {
	way := make([]float32, 0, 2*len(t.Way.Points))
	for _, p := range t.Way.Points {
		way = append(way, float32(p.X), float32(p.Y))
	}
	return msgs.Traffic{
		Robot: t.rank.Name, Clock: t.clock, Floor: t.Costmap.Site.Floor,
		X: at.X, Y: at.Y, Vx: velocity.X, Vy: velocity.Y,
		Radius: t.Costmap.Margins.Reach, TopSpeed: t.Costmap.Model.Speed.Linear,
		Stance: stance, Awaits: awaits, Way: way, Claimed: uint32(t.Way.Claimed),
		Urgency: t.rank.Urgency, Ticket: t.rank.Ticket,
	}
}
