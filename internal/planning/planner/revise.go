package planner

import (
	"math/bits"
	"slices"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/planning/staticmap"
)

// Fork returns a lattice that can be revised, on a fork of its costmap. It shares the original's memory
// until it is.
func (l *Lattice) Fork(c *staticmap.Costmap) *Lattice {
	fork := *l
	fork.costmap = c
	return &fork
}

// revise brings a fork up to date with its costmap, within a box.
func (l *Lattice) revise(box geom.Box) {
	if !l.revised {
		l.revised, l.nodes = true, slices.Clone(l.nodes)
	}

	for i := range l.blocks(box) {
		for links := l.nodes[i].links; links != 0; links &= links - 1 {
			direction := bits.TrailingZeros8(links)
			l.nodes[i+l.offsets[direction]].links &^= 1 << ((direction + len(neighbours)/2) % len(neighbours))
		}
		l.nodes[i].links, l.nodes[i].effort = 0, 0
		l.place(i)
	}
	box = box.Grow(pitch)
	for i := range l.within(box) {
		l.link(i)
	}

	// Regions that are now joined become one. The largest, which has the landmarks, keeps its label.
	for i := range l.within(box) {
		if l.nodes[i].region == l.mainRegion {
			l.spreadRegion(i)
		}
	}
	for i := range l.within(box) {
		if l.nodes[i].region == 0 {
			l.nodes[i].region = int32(i + 1)
		}
		l.spreadRegion(i)
	}

	for i := range l.within(box) {
		for links := l.nodes[i].links; links != 0; links &= links - 1 {
			next := &l.nodes[i+l.offsets[bits.TrailingZeros8(links)]]
			before := l.unit * float32(l.nodes[i].landmarkCosts.lowerBound(next.landmarkCosts))
			l.shortcut = max(l.shortcut, before-longestLink*next.effort)
		}
	}
}

// spreadRegion gives a node's label and landmark costs to the nodes that it leads to and that have another
// label.
func (l *Lattice) spreadRegion(first int) {
	var buffer [64]int
	for stack := append(buffer[:0], first); len(stack) > 0; {
		i := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		for links := l.nodes[i].links; links != 0; links &= links - 1 {
			j := i + l.offsets[bits.TrailingZeros8(links)]
			if next := &l.nodes[j]; next.region != l.nodes[i].region {
				next.region, next.landmarkCosts = l.nodes[i].region, l.nodes[i].landmarkCosts
				stack = append(stack, j)
			}
		}
	}
}

// Revise brings the lattice, which must be a fork, up to date with its costmap within a box. What was found
// blocked there may have been so only by the map, and is forgotten.
func (m *Memory) Revise(box geom.Box) {
	m.lattice.revise(box)
	for i := range m.lattice.blocks(box) {
		if _, filled := m.filled[i]; !filled {
			delete(m.nodes, i)
		}
	}
	m.delayRevision++
}

// addedDelay is the seconds that a metre through something that has come to stay is expected to cost. Such a
// thing is not barred, so a mistake about it cannot make a goal unreachable.
const addedDelay = 15

// SetAdded records that something has come to stay at a point, or has left it.
func (m *Memory) SetAdded(at geom.Point, present bool) {
	l, reach := m.lattice, m.lattice.costmap.Margins.HalfWidth
	if m.delays == nil {
		m.delays = make([]float32, len(l.nodes))
	}
	for i := range l.blocks(geom.BoxAround(at).Grow(reach)) {
		switch {
		case l.middle(i).Distance(at) > reach:
		case present:
			m.added[i]++
			if m.added[i] == 1 {
				m.delays[i] += addedDelay
			}
		default:
			m.added[i]--
			if m.added[i] == 0 {
				m.delays[i] -= addedDelay
				delete(m.added, i)
			}
		}
	}
	m.delayRevision++
}
