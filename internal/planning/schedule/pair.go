package schedule

import "slices"

// maxPairsTried is how many placements are timed in full for a pick-up and its delivery. It is above maxTried
// because two detours may each suit another load's limit on time aboard, and together break it.
const maxPairsTried = 8

// pairing is a placement of a pick-up and its delivery. Each goes before the stop that is now at its
// position.
type pairing struct {
	pickUp, delivery int
	cost, shift      float64 // as in an insertion
}

// pairAt reports whether the parts i and i+1 of a plan are a pick-up and its delivery that can be placed
// together. The cheapest place for a pick-up alone is often one from which its delivery is dear, or has no
// room.
func (t *Tour) pairAt(p *Plan, i int) (pickUp, delivery *Visit, paired bool) {
	if p.Kind != Sequence || i+1 >= len(p.Parts) || p.Parts[i].Kind != Single || p.Parts[i+1].Kind != Single {
		return nil, nil, false
	}
	pickUp, delivery = p.Parts[i].Visit, p.Parts[i+1].Visit
	if !pickUp.picksUp() || pickUp == t.options.opener || delivery.Tied {
		return nil, nil, false
	}
	return pickUp, delivery, true
}

// insertPair puts a pick-up and its delivery at the best positions that prove feasible.
func (t *Tour) insertPair(pickUp, delivery *Visit) bool {
	var barred []pairing
	for range maxPairsTried {
		o, ok := t.bestPairing(pickUp, delivery, barred)
		if !ok {
			return false
		}
		if t.putPair(o, pickUp, delivery) {
			t.options.cost += o.cost
			return true
		}
		barred = append(barred, o)
	}
	return false
}

// putPair puts a pick-up and its delivery in, and takes them out again if the tour is then infeasible.
func (t *Tour) putPair(o pairing, pickUp, delivery *Visit) bool {
	t.put(o.delivery, delivery)
	t.put(o.pickUp, pickUp)
	if t.retime(o.pickUp) == feasible {
		return true
	}
	t.removeVisits(func(v *Visit) bool { return v == pickUp || v == delivery })
	return false
}

// pairSearch is the search for the best pairing in a tour.
type pairSearch struct {
	*Tour
	pickUp, delivery *Visit
	barred           []pairing

	low, high int     // the positions that the links leave the delivery
	past      int     // the position after the job's last stop so far
	kept      float64 // the load that the job has left after that stop
	finished  float64 // s, when that stop ends, with the penalties up to it
	closes    float64 // s, the latest start of the delivery

	best  pairing
	found bool
}

// carrying is the state of the robot on its way from a pick-up that is being tried.
type carrying struct {
	pairing           // so far
	at        int     // the place
	now       float64 // s
	penalty   float64 // s, the sum of the legs' penalties
	variance  float64 // s², the variance of now
	busy      float64 // s, the driving and service since the pick-up
	leaveBy   float64 // s, the latest end to which the pick-up could be put off
	addedWork float64 // s, the driving and service that have been added before the next stop
}

// bestPairing finds the best placement that is not barred. For each position of the pick-up it follows the
// tour for as long as the load has room and time, and judges each position of the delivery in constant time.
func (t *Tour) bestPairing(pickUp, delivery *Visit, barred []pairing) (_ pairing, ok bool) {
	w, m := t.world, &t.options
	s := pairSearch{Tour: t, pickUp: pickUp, delivery: delivery, barred: barred, closes: delivery.lastStart()}
	low, high, past := t.bounds(pickUp)
	s.low, s.high, s.past = t.bounds(delivery)
	if low < len(t.stops) {
		t.backwardPass(m.keepMargins)
	}
	low, high, s.kept = t.boundsByRoom(pickUp, low, high, past)

	s.finished = w.Now
	if past > 0 {
		s.finished = t.stops[past-1].free + t.stops[past-1].penalty
	}
	closes := pickUp.lastStart()
	w.Work += 4 + (high-low)/4

	for p := low; p <= high; p++ {
		if s.found && (m.firstFit || w.Work > m.workLimit) {
			break
		}
		if !t.mayPrecede(pickUp, p) {
			continue
		}
		now, at, penalty, variance := t.leaving(p)
		if now > closes+rounding {
			break
		}
		if !w.hasRoom(t.levelAt(p, past, s.kept), pickUp) {
			continue
		}

		c := carrying{pairing: pairing{pickUp: p}, at: at, now: now, penalty: penalty, variance: variance}
		if s.visit(&c, pickUp, closes, p) {
			c.busy, c.leaveBy = 0, closes+pickUp.Service
			s.carry(&c)
		}
	}
	return s.best, s.found
}

// mayPrecede is a quick test of whether there could be time for a visit before the stop at a position.
func (t *Tour) mayPrecede(v *Visit, position int) bool {
	if position == len(t.stops) {
		return true
	}
	next := &t.stops[position]
	return next.room >= v.Service-v.Driven-maxShortcut && next.latest >= v.Opens+v.Service-rounding
}

// visit goes on to the pick-up or the delivery, before the stop at a position. It reports whether that visit
// is on time.
func (s *pairSearch) visit(c *carrying, v *Visit, closes float64, position int) bool {
	w := s.world
	w.Work += 3
	leg := w.reach(c.at, v, c.now)
	start := v.nextOpen(max(c.now+leg.Time, v.Opens))
	c.variance += w.VarianceRate*(leg.Time+leg.Penalty) + v.Variance
	if start > closes+rounding ||
		s.options.keepMargins && !s.keepsMargin(v, position, c.now+leg.Time, start, c.variance) {
		return false
	}

	c.shift += leg.Time + leg.Penalty + v.Service
	c.busy += leg.moving() + v.Service
	c.addedWork += leg.moving() + v.Service
	c.at, c.now, c.penalty = v.exit(c.at), start+v.Service, c.penalty+leg.Penalty
	return true
}

// rejoin goes on to the start of a stop that is in the tour. It returns the delay to that stop, and reports
// whether that and all later stops can bear it.
func (s *pairSearch) rejoin(c *carrying, next *Stop) (delay float64, ok bool) {
	w := s.world
	w.Work += 3
	leg := next.Leg
	if c.at != next.from || leg.Varies {
		leg = w.reach(c.at, next.Visit, c.now)
	}
	if c.now+leg.Time > next.latest+rounding ||
		s.uses.timeAboard && c.addedWork+leg.moving()-next.Leg.moving() > next.detour {
		return 0, false
	}

	c.shift += leg.Time + leg.Penalty - next.Leg.Time - next.Leg.Penalty
	c.busy += leg.moving()
	c.variance += w.VarianceRate * (leg.Time + leg.Penalty)
	c.now, c.penalty, c.addedWork = next.startAfter(c.now+leg.Time), c.penalty+leg.Penalty, 0
	return c.now - (next.free - next.Service) + c.penalty - next.penalty, true
}

// carry tries the delivery at each position from that of the pick-up on.
func (s *pairSearch) carry(c *carrying) {
	for p := c.pickUp; c.now <= s.closes+rounding; p++ {
		if p >= s.low && s.mayPrecede(s.delivery, p) {
			s.deliver(*c, p)
		}
		if p >= s.high || s.found && s.options.firstFit || !s.pass(c, p) {
			return
		}
	}
}

// pass makes the stop at a position with the load aboard. It reports whether that is feasible, and may still
// lead to the best pairing.
func (s *pairSearch) pass(c *carrying, position int) bool {
	next := &s.stops[position]
	if !s.world.hasRoom(s.levelWithLoad(position), next.Visit) {
		return false
	}
	delay, ok := s.rejoin(c, next)
	if !ok {
		return false
	}

	ending := next.weight // the weight of a job that ends at this stop
	if position+1 < len(s.stops) {
		ending -= s.stops[position+1].weight
	}
	c.cost += ending * delay
	c.leaveBy = min(c.leaveBy, next.latest-c.busy)
	c.busy += next.Service
	c.at, c.now = next.exit(c.at), c.now+next.Service
	c.variance += next.Variance
	if next.Opening() >= c.now-next.Service { // the robot still waits there, which absorbs what was added
		c.variance = next.endVariance
	}

	return (!s.pickUp.limitsRide() || c.busy <= s.pickUp.MaxAboard+rounding) &&
		(!s.found || s.total(c, position) < s.best.cost)
}

func (s *pairSearch) levelWithLoad(position int) float64 {
	return s.levelAt(position, s.past, s.kept) + s.pickUp.Load
}

// total returns what is minimised, if the job ends now, before the stop at a position.
func (s *pairSearch) total(c *carrying, position int) float64 {
	if s.options.minTime {
		return c.shift
	}
	total := c.cost + tieBreak*c.shift
	if position >= s.past {
		total += s.pickUp.job.weight() * (c.now + c.penalty - s.finished)
	}
	return total
}

// deliver tries the delivery before the stop at a position, and keeps the pairing if it is the best so far.
func (s *pairSearch) deliver(c carrying, position int) {
	v := s.delivery
	if !s.world.hasRoom(s.levelWithLoad(position), v) || !s.visit(&c, v, s.closes, position) {
		return
	}
	if limit := s.pickUp.MaxAboard + v.Service + rounding; s.pickUp.limitsRide() &&
		(c.busy > limit || c.now-c.leaveBy > limit) {
		return
	}

	if position < len(s.stops) {
		onward, next := c, &s.stops[position]
		delay, ok := s.rejoin(&onward, next)
		if !ok {
			return
		}
		c.shift, c.cost = onward.shift, c.cost+next.weight*delay
	}

	o := pairing{pickUp: c.pickUp, delivery: position, cost: s.total(&c, position), shift: c.shift}
	same := func(other pairing) bool { return other.pickUp == o.pickUp && other.delivery == o.delivery }
	if s.found && o.cost >= s.best.cost || slices.ContainsFunc(s.barred, same) ||
		s.options.random != nil && s.options.random.Uint32()%blink == 0 {
		return
	}
	s.best, s.found = o, true
}
