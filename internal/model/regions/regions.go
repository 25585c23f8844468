// Package regions is a site's topological map: the graph of the areas into which some doors divide its
// floor. It knows no distance and no time.
package regions

import (
	"math/bits"
	"slices"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/msgs"
)

// MaxDoors is the most doors that can divide a plan.
const MaxDoors = 64

// Doors is a bit set of the doors that divide a plan.
type Doors uint64

// Has reports whether a door is in the set.
func (d Doors) Has(door int) bool { return d&(1<<door) != 0 }

// All yields the doors in order.
func (d Doors) All(yield func(int) bool) {
	for d != 0 && yield(bits.TrailingZeros64(uint64(d))) {
		d &= d - 1
	}
}

// Nowhere is the area of a place that the robot cannot get to, even with every door open.
const Nowhere = -1

// Area is a connected piece of floor, all of which one robot can reach. A doorway is an area of its own.
type Area struct {
	Doors Doors // the doors that must be open to enter the area; none for a room
	Next  []int // the adjacent areas
}

// Plan is a floor plan: the areas that one robot can reach from its start, which is in area 0.
type Plan struct {
	Areas []Area

	// Swerves holds, for a room, the rooms that a route from it may enter and leave by one wide door, to get
	// round something that stands before the door.
	Swerves map[int][]int

	// Berth returns the point at which the robot stops for a place, and the area of that point.
	Berth func(msgs.Place) (_ geom.Point, area int)

	// AreaAt returns the area that a robot stands in.
	AreaAt func(geom.Point) int

	// Sees reports whether no wall is between two points.
	Sees func(from, to geom.Point) bool
}

// Way returns a path through the fewest areas, or nil if the shut doors leave no path.
func (p *Plan) Way(from, to int, shut Doors) []int {
	if to == Nowhere {
		return nil
	}
	towards := p.search(from, shut, Nowhere)
	if towards[to] == Nowhere {
		return nil
	}

	way := []int{to}
	for at := to; at != from; at = towards[at] {
		way = append(way, towards[at])
	}
	slices.Reverse(way)
	return way
}

// search is a breadth-first search that never enters the area without. It returns the area from which
// each area is first reached, or Nowhere.
func (p *Plan) search(from int, shut Doors, without int) []int {
	towards := slices.Repeat([]int{Nowhere}, len(p.Areas))
	towards[from] = from
	for queue := []int{from}; len(queue) > 0; queue = queue[1:] {
		for _, next := range p.Areas[queue[0]].Next {
			if towards[next] == Nowhere && next != without && p.Areas[next].Doors&shut == 0 {
				towards[next] = queue[0]
				queue = append(queue, next)
			}
		}
	}
	return towards
}

// Between returns the areas that are on some path which visits no area twice. The area from comes first. A
// journey may also pass the Loops of each.
func (p *Plan) Between(from, to int) []int {
	aside := make([]bool, len(p.Areas))
	for cut := range p.Areas {
		near, far := p.search(from, 0, cut), p.search(to, 0, cut)
		for area := range p.Areas {
			reached := cut != from && near[area] != Nowhere || cut != to && far[area] != Nowhere
			aside[area] = aside[area] || area != cut && !reached
		}
	}

	between := []int{from}
	for area := range p.Areas {
		if !aside[area] && area != from {
			between = append(between, area)
		}
	}
	return between
}
