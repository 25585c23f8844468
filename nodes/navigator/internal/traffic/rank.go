package traffic

import (
	"cmp"
	"math"
	"slices"
)

// underWay is the urgency of a robot that has entered a narrow stretch in its turn. It goes before
// the robots outside, which have less far to go back. Only a cornered robot has a higher urgency.
const underWay = 1

// Rank is a robot's priority. It orders all the robots of a team, so none wait for each other in a circle.
type Rank struct {
	Urgency uint32 // the higher goes first
	Ticket  uint64 // the clock when the robot began to need a turn; the lower goes first
	Name    string // breaks ties
}

// Before reports whether a rank goes before another.
func (r Rank) Before(other Rank) bool {
	return cmp.Or(
		cmp.Compare(other.Urgency, r.Urgency), cmp.Compare(r.Ticket, other.Ticket),
		cmp.Compare(r.Name, other.Name),
	) < 0
}

// OutrankedBy reports whether the robot must keep off a peer's claim. A robot that claims
// nothing comes after all that do.
func (t *Traffic) OutrankedBy(p *Peer) bool {
	return p.Way.Claimed > 0 && (t.Way.Claimed == 0 || p.Before(t.rank))
}

// UpdateRank updates the robot's rank for a cycle. Its ticket grows older only while it needs
// a turn, so the robots that have waited longest go first. While its claim meets another's,
// the order between them stands, unless the robot is free to drive into a narrow stretch.
func (t *Traffic) UpdateRank(free bool) {
	const entering = 3 // points

	w := &t.Way
	if w.Claimed == 0 {
		t.rank.Urgency, t.rank.Ticket = 0, t.clock
		return
	}

	if !slices.ContainsFunc(t.Peers, t.contests) {
		t.rank.Urgency = 0
		if !slices.Contains(w.narrow, true) {
			t.rank.Ticket = t.clock
		}
	}
	if free && slices.Contains(w.narrow[:min(entering, len(w.narrow))], true) {
		t.rank.Urgency = max(t.rank.Urgency, underWay)
	}
}

// contests reports whether the robot's claim comes near a peer or its way.
func (t *Traffic) contests(p *Peer) bool {
	near := t.Costmap.Margins.Reach + p.Radius + 2*ampleGap
	for _, point := range t.Way.claim() {
		if _, off := nearest(p.Way.Points, point); min(off, point.Distance(p.At)) < near {
			return true
		}
	}
	return false
}

// DropUrgency gives up any urgency, for a robot that yields.
func (t *Traffic) DropUrgency() { t.rank.Urgency = 0 }

// RaiseUrgency ranks a cornered robot above all its peers.
func (t *Traffic) RaiseUrgency() {
	most := uint32(underWay)
	for _, p := range t.Peers {
		most = max(most, p.Urgency)
	}
	t.rank.Urgency = min(most, math.MaxUint32-1) + 1
}
