package planner

import (
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/msgs"
)

// blockageRadius is the radius that is barred round a pinch point, in metres: too wide for a
// link to step over.
const blockageRadius = 0.25

// RecordBlockage remembers that there is no way through at a pinch point, nor wherever a clearance shows
// no room for the robot. It reports whether any of that was not already known since the given time.
func (m *Memory) RecordBlockage(now, since time.Duration, at geom.Point, around *grid.Clearance) (news bool) {
	l := m.lattice
	m.pinches = slices.DeleteFunc(m.pinches, func(p pinch) bool { return p.Distance(at) < 2*blockageRadius })
	m.pinches = append(m.pinches[max(0, len(m.pinches)+1-maxPinches):], pinch{at, now})

	bar := func(i int) {
		seen, known := m.nodes[i]
		news = news || !known || seen < since
		m.nodes[i] = now
	}
	for i := range l.tooTight(around) {
		bar(i)
	}
	for i := range l.within(geom.BoxAround(at).Grow(blockageRadius)) {
		if l.point(i).Distance(at) < blockageRadius {
			bar(i)
		}
	}
	return news
}

// Suspect remembers that there seems to be no room wherever a clearance shows none. Routes avoid that if
// they can.
func (m *Memory) Suspect(now time.Duration, around *grid.Clearance) {
	for i := range m.lattice.tooTight(around) {
		m.suspected[i] = now
	}
}

// tooTight yields the usable nodes in whose blocks a clearance shows no room for the robot.
func (l *Lattice) tooTight(around *grid.Clearance) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := range l.within(around.Box().Grow(-pitch)) {
			widest := 0.0
			for _, cell := range l.block(i).Cells {
				widest = max(widest, around.Of(cell))
			}
			if widest < l.costmap.Margins.MinClearance() && !yield(i) {
				return
			}
		}
	}
}

// RecordFilled remembers the blocks in which sensed obstacles leave no room, even if the map is wrong.
func (m *Memory) RecordFilled(now time.Duration, obstacles []geom.Point) {
	l, reach := m.lattice, m.lattice.costmap.Margins.MinClearance()-pitch/2
	for _, p := range obstacles {
		for i := range l.blocks(geom.BoxAround(p).Grow(reach)) {
			if l.middle(i).Distance2(p) < reach*reach {
				m.filled[i] = now
			}
		}
	}
}

// Filled returns closures that bar the same doors as others do, and only the blocks that have been found
// filled since the given time.
func (m *Memory) Filled(others *Closures, since time.Duration) *Closures {
	filled := *others
	filled.nodes = map[int]float32{}
	for i, seen := range m.filled {
		if seen >= since {
			filled.nodes[i] = barred
		}
	}
	return &filled
}

// Free reports whether no blockage is remembered at a point.
func (m *Memory) Free(at geom.Point) bool {
	_, blocked := m.nodes[m.lattice.at(at)]
	return !blocked
}

// Forget drops the blockages that are stale and from before the given time.
func (m *Memory) Forget(now, before time.Duration) {
	stale := func(seen time.Duration) bool { return seen < before && now-seen > forgetAfter }
	m.pinches = slices.DeleteFunc(m.pinches, func(p pinch) bool { return stale(p.seen) })
	if now%time.Second < msgs.Cycle {
		for _, sightings := range [...]map[int]time.Duration{m.nodes, m.suspected, m.filled} {
			maps.DeleteFunc(sightings, func(_ int, seen time.Duration) bool { return stale(seen) })
		}
	}
}

// Reopen drops the blockages at the pinch points that are seen to be clear, and returns those points.
func (m *Memory) Reopen(now time.Duration, seenClear func(geom.Point) bool) (cleared []geom.Point) {
	const (
		settled = 3 * time.Second // how long after a sighting it is not doubted
		around  = 1.0             // m
	)

	m.pinches = slices.DeleteFunc(m.pinches, func(p pinch) bool {
		if now-p.seen < settled || !seenClear(p.Point) {
			return false
		}
		for i := range m.lattice.blocks(geom.BoxAround(p.Point).Grow(around)) {
			delete(m.nodes, i)
			delete(m.suspected, i)
			delete(m.filled, i)
		}
		cleared = append(cleared, p.Point)
		return true
	})
	return cleared
}
