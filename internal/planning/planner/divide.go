package planner

import (
	"slices"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/regions"
	"github.com/milou-robot/milou/msgs"
)

// Divide cuts the floor that can be reached from a point into areas, by some of the site's doors. The
// plan's swerves are those of the routes on directed, which is this lattice with any one-way zones.
func (l *Lattice) Divide(from geom.Point, doors []int, directed *Lattice) *regions.Plan {
	plan := &regions.Plan{Sees: l.costmap.Clearance.Sees}
	areas := slices.Repeat([]int32{regions.Nowhere}, len(l.nodes))
	areaOf := func(node int) int {
		if node == nowhere {
			return regions.Nowhere
		}
		return int(areas[node])
	}
	plan.AreaAt = func(p geom.Point) int { return areaOf(l.start(p, &Closures{})) }
	plan.Berth = func(place msgs.Place) (geom.Point, int) {
		goal := l.Goal(place)
		_, end := l.ends(from, goal, &Closures{})
		return goal.Target, areaOf(end)
	}

	start := l.start(from, &Closures{})
	if start == nowhere {
		plan.Areas = []regions.Area{{}}
		return plan
	}

	for seeds := []int{start}; len(seeds) > 0; seeds = seeds[1:] {
		if areas[seeds[0]] == regions.Nowhere {
			seeds = append(seeds, l.flood(plan, areas, seeds[0], doors)...)
		}
	}
	plan.Swerves = directed.swerves(plan, areas, doors)
	return plan
}

// flood adds a node's area to a plan by flood fill. It returns the nodes beyond the border
// that have no area yet.
func (l *Lattice) flood(plan *regions.Plan, areas []int32, seed int, doors []int) (beyond []int) {
	self, area := len(plan.Areas), regions.Area{Doors: l.blockers(seed, doors)}
	areas[seed] = int32(self)

	for stack := []int{seed}; len(stack) > 0; {
		i := stack[len(stack)-1]
		stack = stack[:len(stack)-1]

		for direction, offset := range l.offsets {
			if l.nodes[i].links&(1<<direction) == 0 {
				continue
			}
			switch j, other := i+offset, int(areas[i+offset]); {
			case other == regions.Nowhere && l.blockers(j, doors) == area.Doors:
				areas[j] = int32(self)
				stack = append(stack, j)
			case other == regions.Nowhere:
				beyond = append(beyond, j)
			case other != self && !slices.Contains(area.Next, other):
				area.Next, plan.Areas[other].Next = append(area.Next, other), append(plan.Areas[other].Next, self)
			}
		}
	}
	plan.Areas = append(plan.Areas, area)
	return beyond
}

// blockers returns which of the given doors, if shut, would leave the robot no room at a
// node. A door blocks a band too wide for any link to step over.
func (l *Lattice) blockers(node int, doors []int) (blockers regions.Doors) {
	if !l.nodes[node].nearDoor {
		return 0
	}
	for _, door := range l.doorsNear[node] {
		i := slices.Index(doors, door)
		if i >= 0 && l.costmap.Site.Doors[door].Distance(l.point(node)) <= max(l.need(), longestLink/2) {
			blockers |= 1 << i
		}
	}
	return blockers
}
