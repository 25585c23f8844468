package planner

import (
	"math"
	"slices"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/model/site"
)

// bansBetween names bans that bar every way from a node to a goal. A ban is a keep-out zone, the keep-out
// mask or a one-way zone. There would be a way without those that are named, and as a rule none if any one of
// them stayed; a zone that only borders that way may be named too. It names none if there would be no way
// even with every ban lifted.
func (l *Lattice) bansBetween(start int, goal Goal) []string {
	if !l.hasBans() {
		return nil
	}
	t := trespass{Lattice: l, start: start, goal: goal}
	bans := t.search(nil)
	for _, ban := range bans {
		at := slices.Index(bans, ban)
		if at < 0 || len(bans) == 1 {
			continue
		}
		if fewer := t.search(slices.Concat(bans[:at], bans[at+1:])); fewer != nil {
			bans = fewer
		}
	}
	return bans
}

func (l *Lattice) hasBans() bool { return l.costmap.FenceClearance != nil || l.oneWay != nil }

// bansAround names the bans that take up the room which the map leaves for the robot at a place.
func (l *Lattice) bansAround(goal Goal) (bans []string) {
	c, centre, least := l.costmap, goal.Centre(), goal.Radius
	if c.FenceClearance == nil || !geom.Finite(goal.X, goal.Y, goal.Radius) || !c.Site.Bounds.Contains(centre) {
		return nil
	}
	for _, cell := range grid.Around(centre, min(goal.Radius, maxTargetSearch)).Cells {
		spot := cell.Centre()
		if spot.Distance(centre) < least && c.SolidClearance.Of(cell) >= l.need() &&
			c.Site.Bounds.Contains(spot) && !c.Site.BehindWall(spot, centre) {
			least, bans = spot.Distance(centre), l.keepOutsNear(geom.Segment{From: spot, To: spot})
		}
	}
	return bans
}

// keepOutsNear names the keep-out zones, and the mask, that the robot's body would touch in a short move.
func (l *Lattice) keepOutsNear(move geom.Segment) (bans []string) {
	const slack = grid.Pitch // a clearance is measured from the middle of a cell

	c := l.costmap
	points := [...]geom.Point{move.From, move.From.Towards(move.To, 0.5), move.To}
	toZone, toFence, inMask := math.Inf(1), math.Inf(1), false
	for _, zone := range c.Site.Zones {
		if zone.Traversability > 0 {
			continue
		}
		gap, within := math.Inf(1), false
		for _, p := range points {
			gap, within = min(gap, zoneGap(zone.Polygon, p)), within || zone.Polygon.Contains(p)
		}
		toZone = min(toZone, gap)
		if within || gap < l.need()+slack {
			bans = append(bans, "keep-out zone "+zone.Name)
		}
	}

	if c.Site.KeepOut == nil {
		return bans
	}
	for _, p := range points {
		toFence, inMask = min(toFence, c.FenceClearance.At(p)), inMask || c.Site.KeepsOut(p)
	}
	if inMask || toFence < min(l.need()+slack, toZone-slack) {
		bans = append(bans, "the keep-out mask")
	}
	return bans
}

// trespass searches for a way that may break bans. It works back from the goal, whose side is mostly the
// smaller, and builds no second lattice.
type trespass struct {
	*Lattice
	start int
	goal  Goal
}

// search names the bans on the way with the fewest banned links, by a 0-1 breadth-first search. The way
// breaks only the lifted bans, or any if that is nil. It returns nil if there is no such way.
func (t trespass) search(lifted []string) []string {
	type link struct{ from, to int }
	const unseen = nowhere - 1

	onward := slices.Repeat([]int32{unseen}, len(t.nodes)) // by node, the next on the way to the goal
	var (
		level []int  // the nodes with the fewest banned links, whose neighbours have yet to be considered
		later []link // banned links, which lead to the next level
	)
	holds := func(ban string) bool { return lifted != nil && !slices.Contains(lifted, ban) }
	consider := func(from, to int) {
		if onward[from] != unseen {
			return
		}
		switch bans, passable := t.bansOn(from, to); {
		case !passable:
		case len(bans) == 0:
			onward[from], level = int32(to), append(level, from)
		case !slices.ContainsFunc(bans, holds):
			later = append(later, link{from, to})
		}
	}

	for i := range t.blocks(geom.BoxAround(t.goal.Target).Grow(t.goal.reach())) {
		consider(i, nowhere)
	}
	for len(level)+len(later) > 0 {
		if len(level) == 0 {
			for _, next := range later {
				if onward[next.from] == unseen {
					onward[next.from], level = int32(next.to), append(level, next.from)
				}
			}
			later = later[:0]
			continue
		}

		i := level[0]
		level = level[1:]
		if t.isHome(i) {
			return t.bansAlong(i, onward)
		}
		for _, offset := range t.offsets {
			consider(i+offset, i)
		}
	}
	return nil
}

// isHome reports whether the way from the start to a node is known to break no ban.
func (t trespass) isHome(i int) bool {
	n := &t.nodes[i]
	return i == t.start || t.oneWay == nil && n.effort > 0 && n.region == t.nodes[t.start].region
}

// bansAlong names the bans on the way from a node to the goal, in order.
func (t trespass) bansAlong(i int, onward []int32) (all []string) {
	for ; i != nowhere; i = int(onward[i]) {
		bans, _ := t.bansOn(i, int(onward[i]))
		for _, ban := range bans {
			if !slices.Contains(all, ban) {
				all = append(all, ban)
			}
		}
	}
	return all
}

// bansOn names the bans on a move from a node to its neighbour, or with nowhere, to the goal's target. It
// also reports whether the move would be possible without them.
func (t trespass) bansOn(from, to int) (bans []string, passable bool) {
	if !t.linked(from, to) {
		bans = t.keepOutsOn(from, to)
		if len(bans) == 0 {
			return nil, false
		}
	}
	if to != nowhere && t.againstOneWay(from, to, t.start) {
		rules := func(z site.Zone) bool { return z.OneWay == t.oneWay[to] && z.Polygon.Contains(t.middle(to)) }
		zones := t.costmap.Site.Zones
		bans = append(bans, "one-way zone "+zones[slices.IndexFunc(zones, rules)].Name)
	}
	return bans, true
}

// linked reports whether the lattice itself has a move.
func (t trespass) linked(from, to int) bool {
	if to == nowhere {
		at := t.point(from)
		return t.nodes[from].links != 0 && at.Distance(t.goal.Target) < t.goal.reach() &&
			t.costmap.Clearance.Sees(t.goal.Target, at)
	}
	return t.nodes[from].links&(1<<slices.Index(t.offsets[:], to-from)) != 0
}

// keepOutsOn names what keeps the robot out of a move that the lattice lacks. It names nothing if the map has
// no room for the move either.
func (t trespass) keepOutsOn(from, to int) []string {
	c := t.costmap
	if c.FenceClearance == nil {
		return nil
	}
	start, fits := t.spot(from)
	end := t.goal.Target
	switch {
	case !fits:
	case to == nowhere:
		fits = start.Distance(end) < t.goal.reach() && c.SolidClearance.Sees(end, start)
	default:
		end, _ = t.spot(to) // the search has come from there
		fits = t.passable(c.SolidClearance, start, end)
	}
	if !fits {
		return nil
	}
	return t.keepOutsNear(geom.Segment{From: start, To: end})
}

// spot returns where a node would sit if nothing were kept out of, and whether the robot would fit there.
func (t trespass) spot(i int) (_ geom.Point, fits bool) {
	c, block := t.costmap, t.block(i)
	cell, clearance := t.bestCell(block, c.SolidClearance)
	return cell.Centre(), clearance >= t.need() && c.Site.Bounds.Contains(block.First.Centre()) &&
		c.Site.Bounds.Contains(block.First.Shift(stride-1, stride-1).Centre())
}
