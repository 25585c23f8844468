package planner

import (
	"math"
	"math/bits"

	"github.com/milou-robot/milou/internal/geom"
)

// maxAisle is how far a way out of a narrow spot is sought, in metres.
const maxAisle = 60.0

// roomToTurn returns the clearance at which the robot can turn all round, in metres.
func (l *Lattice) roomToTurn() float64 {
	return l.costmap.Margins.Reach + l.costmap.Margins.Margin + allowance
}

// canLeave reports whether the robot could leave a point after driving up to it. One with no sensor behind
// needs room to turn there, or within the distance that it may back out, or else a way on.
func (l *Lattice) canLeave(at geom.Point) bool {
	model := l.costmap.Model
	if model.Sees(math.Pi) || l.costmap.Clearance.At(at) >= l.roomToTurn() {
		return true
	}
	start := l.start(at, &Closures{})
	if start == nowhere {
		return true // there is no way in either
	}

	// A breadth-first search finds the mouths of the aisle. Each node keeps the direction in which its way
	// first left the neighbourhood of the start.
	type reached struct {
		node     int
		distance float64
		setOff   geom.Point
	}
	var firstMouth geom.Point
	seen := map[int]bool{start: true}
	queue := []reached{{node: start, distance: at.Distance(l.point(start))}}
	for ; len(queue) > 0; queue = queue[1:] {
		r, here := queue[0], l.point(queue[0].node)
		if r.setOff == (geom.Point{}) && r.distance > 2*l.costmap.Margins.Reach {
			r.setOff = here.Sub(at).Unit()
		}
		if l.costmap.Clearance.At(here) >= l.roomToTurn() {
			if r.distance <= model.BlindReverse.Distance || firstMouth.Dot(r.setOff) < 0 {
				return true
			}
			if firstMouth == (geom.Point{}) {
				firstMouth = r.setOff
			}
			continue
		}
		for links := l.nodes[r.node].links; links != 0 && r.distance < maxAisle; links &= links - 1 {
			if j := r.node + l.offsets[bits.TrailingZeros8(links)]; !seen[j] {
				seen[j] = true
				queue = append(queue, reached{j, r.distance + here.Distance(l.point(j)), r.setOff})
			}
		}
	}
	return false
}
