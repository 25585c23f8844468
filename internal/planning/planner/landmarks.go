package planner

import "math"

// landmarkCosts holds the efforts from a few far-flung landmark nodes to one node, in units
// of Lattice.unit. By the triangle inequality, the effort between two nodes is at least the
// difference of their costs. In a building that is a far better heuristic for A* than the
// straight line (Goldberg and Harrelson's ALT).
type landmarkCosts [4]uint16

// lowerBound returns the most that two nodes' landmark costs differ.
func (b landmarkCosts) lowerBound(other landmarkCosts) (most int32) {
	for k := range b {
		d := int32(b[k]) - int32(other[k])
		most = max(most, d, -d)
	}
	return most
}

// placeLandmarks puts each landmark of a region as far as it can be from the others.
func (l *Lattice) placeLandmarks(seed int) {
	s := search{lattice: l}
	s.spreadFrom(seed)
	landmark := l.remotest(seed, func(i int) float32 { return s.visits[i].cost })
	l.unit = max(2*s.visits[landmark].cost, 1) / math.MaxUint16

	for k := range len(landmarkCosts{}) {
		s.spreadFrom(landmark)
		for i, v := range s.visits {
			if v.round == s.round {
				l.nodes[i].landmarkCosts[k] = uint16(min(v.cost/l.unit, math.MaxUint16))
			}
		}

		landmark = l.remotest(seed, func(i int) float32 {
			nearest := l.nodes[i].landmarkCosts[0]
			for _, b := range l.nodes[i].landmarkCosts[:k+1] {
				nearest = min(nearest, b)
			}
			return float32(nearest)
		})
	}
}

// remotest returns the node of a seed's region that is highest by some measure.
func (l *Lattice) remotest(seed int, measure func(int) float32) int {
	best, most := seed, float32(0)
	for i := range l.nodes {
		if l.nodes[i].region == l.nodes[seed].region && measure(i) > most {
			best, most = i, measure(i)
		}
	}
	return best
}

// spreadFrom finds the least effort from a node to all others, by Dijkstra's algorithm.
func (s *search) spreadFrom(first int) {
	s.beginAt(first, false, &Closures{})
	for s.queue.Len() > 0 {
		if i, _ := s.queue.Pop(); !s.visits[i].settled {
			s.expand(i)
		}
	}
}
