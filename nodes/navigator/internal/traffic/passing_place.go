package traffic

import (
	"math"
	"slices"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/msgs"
)

// These are the costs of a passing place and of the way to it, in metres of open floor.
const (
	// A place that another robot must swerve round costs swerveBaseCost, and swerveCost for each
	// metre of the swerve.
	swerveBaseCost, swerveCost = 2.0, 4.0

	// displaceCost is the cost of each metre of the way that a peer has to leave first.
	displaceCost = 5.0

	// backtrackCost is the cost of each metre from where the robot was going.
	backtrackCost = 0.4

	// noStoppingCost makes a spot where the site allows no stopping the last resort.
	noStoppingCost = 30.0
)

// Need is the kind of passing place that a robot needs. Each is a last resort after the one before.
type Need uint8

const (
	// Passable is anywhere that the others can get past.
	Passable Need = iota

	// Clear is wholly off the others' ways, for a robot that a peer has failed to get past.
	Clear

	// Pushing is for a cornered robot with no way of its own. The others must back out before
	// it, to where there is room for two.
	Pushing

	// Fleeing is Pushing where there is nowhere with room for two. The robot drives a long way, past
	// any turning that the others can take.
	Fleeing
)

// fleeDistance is the furthest that a Fleeing robot drives, in metres.
const fleeDistance = 15

// PassingPlaces scores spots at which to let other robots by, as things stood when it was made.
type PassingPlaces struct {
	traffic   *Traffic
	need      Need
	from      geom.Point
	onwards   geom.Point // a point a little way along the robot's own way
	sensed    *grid.Clearance
	unreached []geom.Point

	lanes    []*Peer       // the peers whose ways to keep off
	barriers []geom.Circle // the bodies of peers that will not move for the robot
	others   []geom.Circle // the bodies of peers that will move
}

// PassingPlaces returns the scorer for a robot at a point. The clearance includes what the
// robot senses, and the unreached spots are those that it has failed to reach.
func (t *Traffic) PassingPlaces(
	from geom.Point, need Need, sensed *grid.Clearance, unreached []geom.Point,
) *PassingPlaces {
	const lead = 2.0 // m

	r := &PassingPlaces{traffic: t, need: need, from: from, onwards: from, sensed: sensed, unreached: unreached}
	if len(t.Way.Points) > 0 {
		r.onwards = t.Way.Ahead(lead)
	}

	for _, p := range t.Peers {
		if t.OutrankedBy(p) || need >= Pushing {
			frozen := *p
			frozen.Way.Points = slices.Clone(p.Way.Points)
			r.lanes = append(r.lanes, &frozen)
		}
		if p.Stance == msgs.StanceFixed || need < Pushing && t.WillNotYield(p) {
			r.barriers = append(r.barriers, p.Body())
		} else {
			r.others = append(r.others, p.Body())
		}
	}
	return r
}

// WillNotYield reports whether a peer will stay in the robot's way.
func (t *Traffic) WillNotYield(p *Peer) bool {
	cornered := p.Urgency > underWay
	return p.Stance == msgs.StanceFixed || t.OutrankedBy(p) && (p.Stance != msgs.StanceAside || cornered)
}

// clearance returns the distance to the nearest obstacle: mapped, or sensed where that is known.
func (r *PassingPlaces) clearance(at geom.Point) float64 {
	if _, _, _, known := r.sensed.Straddle(at); known {
		return r.sensed.At(at)
	}
	return r.traffic.Costmap.Clearance.At(at)
}

// Toll returns what a metre through a point costs beyond the floor's own effort. It is
// infinite where the robot cannot go.
func (r *PassingPlaces) Toll(at geom.Point) float64 {
	const footing = 0.25 // m round the robot, in which it surely can drive

	margins := r.traffic.Costmap.Margins
	nears := func(body geom.Circle) bool {
		distance := at.Distance(body.Centre)
		return distance < body.Radius+margins.Reach+minGap && distance < r.from.Distance(body.Centre)
	}

	switch {
	case at.Distance(r.from) < footing:
		return 0
	case r.clearance(at) < margins.MinClearance() || slices.ContainsFunc(r.barriers, nears):
		return math.Inf(1)
	case slices.ContainsFunc(r.others, nears):
		return displaceCost
	default:
		return 0
	}
}

// Cost returns what it costs to wait at a point, beyond getting there. It is infinite if the
// point will not do as a passing place.
func (r *PassingPlaces) Cost(at geom.Point) float64 {
	const turning = 0.03 // m beyond its margin, for the robot to turn in

	t := r.traffic
	margins := t.Costmap.Margins
	least := margins.Reach + margins.Margin + turning
	if r.need == Pushing {
		least = t.pairRadius() + passingRoom/2
	}

	crowds := func(body geom.Circle) bool {
		return at.Distance(body.Centre) < body.Radius+margins.Reach+ampleGap
	}
	failed := func(spot geom.Point) bool { return at.Distance(spot) < margins.Reach }
	if r.clearance(at) < least || slices.ContainsFunc(r.barriers, crowds) ||
		slices.ContainsFunc(r.others, crowds) || slices.ContainsFunc(r.unreached, failed) {
		return math.Inf(1)
	}

	cost := backtrackCost * at.Distance(r.onwards)
	if r.need == Fleeing {
		cost = swerveCost * max(0, fleeDistance-at.Distance(r.from))
	}
	if t.Costmap.Site.NoStoppingAt(at, margins.Reach) {
		cost += noStoppingCost
	}
	for _, p := range r.lanes {
		_, off := nearest(p.Way.Points, at)
		switch swerve := t.lane(p, ampleGap) - off; {
		case swerve <= 0:
		case r.need == Passable && t.leavesRoom(p, at, passingRoom/3, r.clearance):
			cost += swerveBaseCost + swerveCost*swerve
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
		if clearance(swerved) < p.Radius+gap/2 || !t.Costmap.Clearance.Sees(point, swerved) {
			return false
		}
	}
	return true
}

// passable reports whether a peer can still get past a passing place. It asks less than was
// asked of a new place, so that the robot does not fidget.
func (t *Traffic) passable(p *Peer, at geom.Point) bool {
	return t.leavesRoom(p, at, 0, t.Costmap.Clearance.At)
}

// LetsPass reports whether all peers that outrank the robot can still get past a passing place.
func (t *Traffic) LetsPass(place geom.Point) bool {
	blocked := func(p *Peer) bool { return t.OutrankedBy(p) && !t.passable(p, place) }
	return !slices.ContainsFunc(t.Peers, blocked)
}

// InPeersWay reports whether the way of any peer that outranks the robot comes near a point.
func (t *Traffic) InPeersWay(at geom.Point) bool {
	return slices.ContainsFunc(t.Peers, func(p *Peer) bool {
		_, off := nearest(p.Way.Points, at)
		return t.OutrankedBy(p) && off < t.lane(p, ampleGap)
	})
}

// DetourToll returns the toll that leads a robot at a point round the peers that stand.
func (t *Traffic) DetourToll(from geom.Point) func(geom.Point) float64 {
	r := &PassingPlaces{traffic: t, from: from, sensed: &grid.Clearance{}}
	for _, p := range t.Peers {
		if p.Settled() {
			r.barriers = append(r.barriers, p.Body())
		}
	}
	return r.Toll
}
