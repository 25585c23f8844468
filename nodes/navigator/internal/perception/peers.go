package perception

import (
	"slices"

	"github.com/milou-robot/milou/internal/geom"
)

// Peer is another robot that has said where it is. What is sensed of it is kept clear of,
// but leaves no mark, shuts no door, and is not taken for a person.
type Peer struct {
	Body  geom.Circle
	Doubt float64 // m that it may be from there
}

// Expect says which peers the next readings may be of. It takes back the marks where they stand.
func (p *Perception) Expect(peers []Peer) {
	p.peers = peers
	for _, peer := range peers {
		for m := range p.evidence.within(geom.BoxAround(peer.Body.Centre).Grow(peer.Body.Radius), trace) {
			if m.at.Distance(peer.Body.Centre) < peer.Body.Radius {
				p.evidence.erase(m)
			}
		}
	}
}

func (p *Perception) onPeer(point geom.Point) bool {
	return slices.ContainsFunc(p.peers, func(peer Peer) bool {
		return point.Distance(peer.Body.Centre) < peer.Body.Radius+peer.Doubt
	})
}

// fromPeer reports whether an echo may have come from a peer.
func (p *Perception) fromPeer(echo arc) bool {
	if len(p.peers) == 0 {
		return false
	}
	for _, ray := range echo.rays {
		if p.onPeer(echo.along(ray, 0)) {
			return true
		}
	}
	return false
}
