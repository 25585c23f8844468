package traffic

import (
	"math"
	"slices"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/msgs"
)

// What a refuge and the way to it cost, in metres of open floor.
const (
	// A refuge that others must swerve round costs swerving, and swerveCost for each metre of that.
	swerving, swerveCost = 2.0, 4.0

	// Each metre of the way that a peer has to leave first costs so much.
	displacing = 5.0

	// Each metre further from where the robot was going costs so much.
	setback = 0.4
)

// Need is how badly a robot needs a refuge.
type Need uint8

const (
	// Passable is anywhere that the others can get past.
	Passable Need = iota

	// Clear is wholly off their ways, for a robot that one has failed to get past.
	Clear

	// Pushing is for a cornered robot with no way of its own. The others must back out before
	// it, to where there is room for two.
	Pushing

	// Fleeing is Pushing where there is nowhere with room for two. The robot drives a long way, past
	// any turning that the others can take.
	Fleeing
)

// flight is how far that is, at most, in metres.
const flight = 15

// Refuges judges spots to wait at, as things stood when it was made.
type Refuges struct {
	traffic *Traffic
	need    Need
	from    geom.Point
	onwards geom.Point
	sensed  *grid.Clearance
	shunned []geom.Point

	lanes            []*Peer // to keep off
	barriers, others []geom.Circle
}

// Refuges returns a judge for a robot at a point. The clearance has what it senses, and the
// shunned spots are those that it has failed to reach.
func (t *Traffic) Refuges(from geom.Point, need Need, sensed *grid.Clearance, shunned []geom.Point) *Refuges {
	const lead = 2.0 // m

	r := &Refuges{traffic: t, need: need, from: from, onwards: from, sensed: sensed, shunned: shunned}
	if len(t.Way.Points) > 0 {
		r.onwards = t.Way.Ahead(lead)
	}

	for _, p := range t.Peers {
		if t.Outranks(p) || need >= Pushing {
			frozen := *p
			frozen.Way.Points = slices.Clone(p.Way.Points)
			r.lanes = append(r.lanes, &frozen)
		}
		if p.Stance == msgs.StanceFixed || need < Pushing && t.Bars(p) {
			r.barriers = append(r.barriers, p.Body())
		} else {
			r.others = append(r.others, p.Body())
		}
	}
	return r
}

// Bars reports whether a peer will not get out of the robot's way.
func (t *Traffic) Bars(p *Peer) bool {
	cornered := p.Urgency > underWay
	return p.Stance == msgs.StanceFixed || t.Outranks(p) && (p.Stance != msgs.StanceAside || cornered)
}

// clearance is to the map and to what is sensed, as far as that is known.
func (r *Refuges) clearance(at geom.Point) float64 {
	if _, _, _, known := r.sensed.Straddle(at); known {
		return r.sensed.At(at)
	}
	return r.traffic.Chart.Clearance.At(at)
}

// Toll returns what a metre through a point costs beyond the floor's own effort. It is
// infinite where the robot cannot go.
func (r *Refuges) Toll(at geom.Point) float64 {
	const footing = 0.25 // m round the robot, in which it surely can

	room := r.traffic.Chart.Room
	nears := func(body geom.Circle) bool {
		distance := at.Distance(body.Centre)
		return distance < body.Radius+room.Reach+minGap && distance < r.from.Distance(body.Centre)
	}

	switch {
	case at.Distance(r.from) < footing:
		return 0
	case r.clearance(at) < room.Need() || slices.ContainsFunc(r.barriers, nears):
		return math.Inf(1)
	case slices.ContainsFunc(r.others, nears):
		return displacing
	default:
		return 0
	}
}

// Cost returns what it costs to wait at a point, beyond getting there. It is infinite
// if that is no refuge.
func (r *Refuges) Cost(at geom.Point) float64 {
	const turning = 0.03 // m beyond its margin, for the robot to turn in

	t := r.traffic
	room := t.Chart.Room
	least := room.Reach + room.Margin + turning
	if r.need == Pushing {
		least = t.abreast() + passingRoom/2
	}

	crowds := func(body geom.Circle) bool { return at.Distance(body.Centre) < body.Radius+room.Reach+ampleGap }
	failed := func(spot geom.Point) bool { return at.Distance(spot) < room.Reach }
	if r.clearance(at) < least || slices.ContainsFunc(r.barriers, crowds) ||
		slices.ContainsFunc(r.others, crowds) || slices.ContainsFunc(r.shunned, failed) {
		return math.Inf(1)
	}

	cost := setback * at.Distance(r.onwards)
	if r.need == Fleeing {
		cost = swerveCost * max(0, flight-at.Distance(r.from))
	}
	for _, p := range r.lanes {
		_, off := nearest(p.Way.Points, at)
		switch swerve := t.lane(p, ampleGap) - off; {
		case swerve <= 0:
		case r.need == Passable && t.leavesRoom(p, at, passingRoom/3, r.clearance):
			cost += swerving + swerveCost*swerve
		default:
			return math.Inf(1)
		}
	}
	return cost
}

// leavesRoom reports whether a peer can swerve round the robot at a point, with a gap on both sides.
func (t *Traffic) leavesRoom(p *Peer, at geom.Point, gap float64, clearance func(geom.Point) float64) bool {
	apart := t.lane(p, gap)
	for k, point := range p.Way.Points {
		if point.Distance(at) >= apart {
			continue
		}
		if k == len(p.Way.Points)-1 { // it is going to this very spot
			return false
		}

		heading := p.Way.heading(k)
		robot := at.Sub(point).Unturn(heading)
		shift := robot.Y - math.Copysign(math.Sqrt(apart*apart-robot.X*robot.X), robot.Y)
		swerved := point.Add(heading.Left().Scale(shift))
		if clearance(swerved) < p.Radius+gap/2 || !t.Chart.Clearance.Sees(point, swerved) {
			return false
		}
	}
	return true
}

// passable reports whether a peer can still get past a refuge. It asks less than was asked of a
// new one, so that the robot does not fidget.
func (t *Traffic) passable(p *Peer, at geom.Point) bool {
	return t.leavesRoom(p, at, 0, t.Chart.Clearance.At)
}

// Shelters reports whether all who outrank the robot can still get past a refuge.
func (t *Traffic) Shelters(refuge geom.Point) bool {
	return !slices.ContainsFunc(t.Peers, func(p *Peer) bool { return t.Outranks(p) && !t.passable(p, refuge) })
}

// Threatened reports whether the way of any peer that outranks the robot comes near a point.
func (t *Traffic) Threatened(at geom.Point) bool {
	return slices.ContainsFunc(t.Peers, func(p *Peer) bool {
		_, off := nearest(p.Way.Points, at)
		return t.Outranks(p) && off < t.lane(p, ampleGap)
	})
}

// Obstacles returns the toll of a way round the peers that stand, for a robot at a point.
func (t *Traffic) Obstacles(from geom.Point) func(geom.Point) float64 {
	r := &Refuges{traffic: t, from: from, sensed: &grid.Clearance{}}
	for _, p := range t.Peers {
		if p.Settled() {
			r.barriers = append(r.barriers, p.Body())
		}
	}
	return r.Toll
}
