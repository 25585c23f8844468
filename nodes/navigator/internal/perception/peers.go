package perception

import (
	"slices"

	"github.com/milou-robot/milou/internal/geom"
)

// Peer is another robot that has said where it is. The robot keeps clear of what it senses
// of a peer, but such readings leave no mark, shut no door, and are not taken for a person.
type Peer struct {
	Body  geom.Circle
	Slack float64 // m by which the peer's position may be wrong
}

// SetPeers says where the peers are for the next readings. It erases the marks where they stand, and
// the tracks that they made before they were heard.
func (p *Perception) SetPeers(peers []Peer) {
	p.peers = peers
	for i := 0; i < len(p.lidars) && len(peers) > 0; i++ {
		k := &p.lidars[i].tracker
		k.targets = slices.DeleteFunc(k.targets, func(t target) bool {
			return slices.ContainsFunc(peers, func(peer Peer) bool {
				return t.centre.Distance(peer.Body.Centre) < peer.Body.Radius
			})
		})
	}
	for _, peer := range peers {
		for m := range p.obstacles.within(geom.BoxAround(peer.Body.Centre).Grow(peer.Body.Radius), anyEvidence) {
			if m.at.Distance(peer.Body.Centre) < peer.Body.Radius {
				p.obstacles.erase(m)
			}
		}
	}
}

func (p *Perception) onPeer(point geom.Point) bool {
	return slices.ContainsFunc(p.peers, func(peer Peer) bool {
		return point.Distance(peer.Body.Centre) < peer.Body.Radius+peer.Slack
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
