package traffic

import (
	"math"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/msgs"
)

const (
	// A robot stops with ampleGap metres between its body and another's lane, and may
	// stay as long as it has minGap.
	ampleGap, minGap = 0.3, 0.1

	// standOff is how much short of touching another's body a robot stops, in metres. It
	// leaves the other room to turn.
	standOff = 0.4

	// A robot yields if it must stop within yieldWithin metres, at a spot where it cannot stay.
	yieldWithin = 0.6
)

// Verdict is how far the robot may drive along its way.
type Verdict struct {
	Free float64 // m; infinite if nothing holds the robot
	For  *Peer   // the peer that holds the robot, or nil

	// Aside is set if the robot is in that peer's way, and must yield.
	Aside bool
}

// Unhindered is the verdict on a robot that nobody holds.
var Unhindered = Verdict{Free: math.Inf(1)}

// And returns the stricter of two verdicts.
func (v Verdict) And(other Verdict) Verdict {
	if other.Aside && !v.Aside || other.Aside == v.Aside && other.Free < v.Free {
		return other
	}
	return v
}

// ShortOf returns the verdict that stops a robot short of a peer at a distance along its way.
func ShortOf(p *Peer, metres float64) Verdict { return Verdict{Free: max(0, metres-standOff), For: p} }

// CheckBodies holds the robot short of any peer that is on its way, whatever their ranks.
func (t *Traffic) CheckBodies() Verdict {
	verdict := Unhindered
	for _, p := range t.Peers {
		if i, meets := t.meets(p); meets {
			verdict = verdict.And(ShortOf(p, float64(i-1)*Spacing))
		}
	}
	return verdict
}

// meets returns the first point of the robot's claim that takes it too near a peer, or to
// where the peer will be before it can stop. To draw away is always allowed.
func (t *Traffic) meets(p *Peer) (index int, meets bool) {
	const coasting, nearer = 1.0, 0.02 // s; m

	if t.Way.Claimed == 0 {
		return 0, false
	}
	margins, sweep := t.Costmap.Margins, geom.Segment{From: p.At, To: p.At.Add(p.Velocity.Scale(coasting))}
	keep := margins.Reach + p.Radius + minGap
	if p.Settled() {
		keep = margins.HalfWidth + p.Radius // the way leads round it if there is room
	}

	keep = min(keep, sweep.Distance(t.Way.Points[0])-nearer)
	for i, point := range t.Way.claim() {
		if sweep.Distance(point) < keep {
			return i, true
		}
	}
	return 0, false
}

// CheckClaims holds the robot off the claims of the peers that outrank it. A robot in a
// passing place stays there until they have passed.
func (t *Traffic) CheckClaims(at geom.Point, inPassingPlace bool) Verdict {
	verdict := Unhindered
	for _, p := range t.Peers {
		if !t.OutrankedBy(p) {
			continue
		}

		_, off := nearest(p.Way.claim(), at)
		one := Unhindered
		switch {
		case t.Way.Claimed > 0:
			one = t.against(p)
		case off < t.lane(p, minGap):
			one = Verdict{For: p, Aside: true}
		}

		if inPassingPlace && (one.Aside || t.alongside(p, at)) && t.passable(p, at) {
			one = Verdict{For: p}
		}
		verdict = verdict.And(one)
	}
	return verdict
}

// lane returns the distance from a peer's way at which the robot's centre leaves a gap
// between their bodies.
func (t *Traffic) lane(p *Peer, gap float64) float64 { return t.Costmap.Margins.Reach + p.Radius + gap }

// alongside reports whether a peer has yet to squeeze past a point.
func (t *Traffic) alongside(p *Peer, at geom.Point) bool {
	k, off := nearest(p.Way.claim(), at)
	return k > 0 && off < t.lane(p, minGap)
}

// overlap is a run of points of the robot's way that lie in a peer's lane.
type overlap struct {
	first, last int
	claimed     int  // the first point that both robots claim, or -1
	soonest     int  // the first point of the peer's way that is beside the run
	opposed     bool // the peer drives the run in the opposite direction
}

// against judges the robot's way by the way of a peer that outranks it.
func (t *Traffic) against(p *Peer) Verdict {
	for from := 0; from < t.Way.Claimed; {
		o, found := t.overlap(p, from)
		if !found {
			break
		}
		from = o.last + 1
		if o.claimed < 0 || t.clearsInTime(p, o) {
			continue
		}

		i, meets := t.meets(p)
		switch {
		case o.opposed:
			return t.waitOutside(p, o)
		case o.first > 0:
			return Verdict{Free: float64(o.claimed-1) * Spacing, For: p}
		case !t.alongside(p, t.Way.Points[0]) && o.soonest == 0 && o.last > 0 && t.behind(p):
			return Verdict{For: p}
		case meets && i <= o.last:
			return Verdict{For: p, Aside: true}
		}
		// The robot is in the lane, ahead of the peer or on its way out, and had best drive on.
	}
	return Unhindered
}

// behind reports whether the robot's way leads nearer to a peer.
func (t *Traffic) behind(p *Peer) bool { return t.Way.heading(0).Dot(p.At.Sub(t.Way.Points[0])) > 0 }

// overlap finds the next overlap with a peer's lane, from a point of the robot's way onwards.
func (t *Traffic) overlap(p *Peer, from int) (o overlap, found bool) {
	const (
		backwards = 3    // points of the peer's way; a crossing at a slant goes back less
		nearer    = 0.03 // m
	)

	// A robot that is near the lane already may keep its distance.
	_, now := nearest(p.Way.Points, t.Way.Points[0])
	width := geom.Clamp(now-nearer, t.lane(p, minGap), t.lane(p, ampleGap))

	furthest := 0
	for i := from; i < len(t.Way.Points); i++ {
		k, off := nearest(p.Way.Points, t.Way.Points[i])
		if off >= width && found {
			break
		} else if off >= width {
			continue
		}

		if !found {
			o, found = overlap{first: i, claimed: -1, soonest: k}, true
		}
		furthest = max(furthest, k)
		o.last, o.soonest = i, min(o.soonest, k)
		o.opposed = o.opposed || k < furthest-backwards
		if o.claimed < 0 && i < t.Way.Claimed {
			if _, off := nearest(p.Way.claim(), t.Way.Points[i]); off < width {
				o.claimed = i
			}
		}
	}
	return o, found
}

// clearsInTime reports whether the robot will be out of an overlap well before the peer can be in it.
func (t *Traffic) clearsInTime(p *Peer, o overlap) bool {
	const (
		pace  = 0.6 // the share of its top speed that the robot can count on
		spare = 3.0 // s, to set off and for the news to spread
	)

	out := float64(o.last+1)*Spacing/(pace*t.Costmap.Model.Speed.Linear) + spare
	in := (float64(o.soonest)*Spacing - t.lane(p, ampleGap)) / p.TopSpeed
	return o.last < len(t.Way.Points)-1 && out < in-p.age
}

// waitOutside stops the robot before an overlap with an oncoming peer, where there is room
// for two. If that spot is on the peer's way, the robot yields when it gets there.
func (t *Traffic) waitOutside(p *Peer, o overlap) Verdict {
	const worthStaying = 8 // points; a robot stops up to this much sooner to save yielding

	stop := o.claimed - 1
	if stop-o.first < worthStaying && o.first > 0 {
		stop = o.first - 1
	}
	for stop > 0 && t.Way.narrow[stop] {
		stop--
	}

	free := float64(max(stop, 0)) * Spacing
	return Verdict{Free: free, For: p, Aside: o.first == 0 && free < yieldWithin}
}

// WaitingPeer returns a peer that outranks the robot and has stopped for it, or nil.
func (t *Traffic) WaitingPeer() *Peer {
	for _, p := range t.Peers {
		if p.Awaits == t.rank.Name && p.Stance != msgs.StanceFixed && t.OutrankedBy(p) {
			return p
		}
	}
	return nil
}

// SpeedBeside returns how fast the robot may go at a point, in m/s, given the peers that are moving close by.
// Two robots that drive abreast can close in sideways, which neither one's claim nor its brakes allow for.
func (t *Traffic) SpeedBeside(at geom.Point) float64 {
	const touching, perMetre = 0.3, 1.5 // m/s with no gap; m/s for each metre of gap

	speed := math.Inf(1)
	for _, p := range t.Peers {
		if !p.Settled() {
			speed = min(speed, touching+perMetre*max(0, p.At.Distance(at)-t.lane(p, minGap)))
		}
	}
	return speed
}
