package planner

import (
	"math"
	"slices"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/regions"
)

// gate is a group of doorways that adjoin.
type gate struct {
	doors  []int // indices into the site's doors
	border []int // the nodes outside the doorways that have a link into them
}

// swerves finds the Swerves of a plan, given the area of each node and the doors that divide the plan.
func (l *Lattice) swerves(plan *regions.Plan, areas []int32, doors []int) map[int][]int {
	swerves, s := map[int][]int{}, &search{lattice: l}
	for _, doorways := range plan.Gates() {
		g := gate{border: l.border(doorways, areas)}
		for _, doorway := range doorways {
			for door := range plan.Areas[doorway].Doors.All {
				g.doors = append(g.doors, doors[door])
			}
		}

		for _, start := range s.swervesAt(g) {
			from := int(areas[start])
			for _, node := range g.border {
				if room := int(areas[node]); room != from && !slices.Contains(swerves[from], room) {
					swerves[from] = append(swerves[from], room)
				}
			}
		}
	}
	return swerves
}

// border returns the nodes outside some doorways that have a link into them.
func (l *Lattice) border(doorways []int, areas []int32) (nodes []int) {
	inside := func(node int) bool { return slices.Contains(doorways, int(areas[node])) }
	for i := range l.doorsNear {
		if !inside(i) {
			continue
		}
		for direction, offset := range l.offsets {
			if l.nodes[i].links&(1<<direction) != 0 && !inside(i+offset) {
				nodes = append(nodes, i+offset)
			}
		}
	}
	slices.Sort(nodes)
	return slices.Compact(nodes)
}

// swervesAt returns the nodes of a gate's border from which the best way to another goes through the gate and
// back. It tries that with the site's other doors open, and with them shut.
func (s *search) swervesAt(g gate) (starts []int) {
	othersShut := &Closures{doors: map[int]float32{}}
	for door := range s.lattice.costmap.Site.Doors {
		if !slices.Contains(g.doors, door) {
			othersShut.Bar(door)
		}
	}

	swervesTo := func(end int) bool {
		found, _ := s.settle(end, new(Budget(math.MaxInt)))
		return found && s.lattice.crossings(s.trail(end), g.doors) > 1
	}
	for _, closures := range []*Closures{{}, othersShut} {
		for _, start := range g.border {
			s.beginAt(start, false, closures)
			if slices.ContainsFunc(g.border, swervesTo) {
				starts = append(starts, start)
			}
		}
	}
	return starts
}

// crossings counts the times that a trail goes through any of some doors. Links in a row count once, since a
// trail with only one node beyond a door's line has merely grazed it.
func (l *Lattice) crossings(trail, doors []int) (count int) {
	crossed := false
	for i := 1; i < len(trail); i++ {
		link := geom.Segment{From: l.point(trail[i-1]), To: l.point(trail[i])}
		crosses := slices.ContainsFunc(doors, func(door int) bool {
			return l.costmap.Site.Doors[door].Crosses(link)
		})
		if crosses && !crossed {
			count++
		}
		crossed = crosses
	}
	return count
}
