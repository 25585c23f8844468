package schedule

// maxRidePasses is how often a tour is timed again for the limits on time aboard. Each pass settles one more
// of a chain of rides that overlap, so only a very long chain needs more.
const maxRidePasses = 32

// ride is the carrying of a load that has a limit on its time aboard.
type ride struct {
	from, to int     // the positions of the pick-up and of the delivery
	spare    float64 // s, the limit less the driving and service on the way
}

// limitsRide reports whether the visit has a limit on time aboard that must be kept.
func (v *Visit) limitsRide() bool { return v.MaxAboard > 0 && !v.job.overdue }

// Delivers reports whether the visit takes off the load that a visit of the same job takes on.
func (v *Visit) Delivers(pickUp *Visit) bool {
	return v.Unloads && (v.Frees == 0 || pickUp.Takes == 0 || v.Frees&pickUp.Takes != 0)
}

// rides returns the tour's rides, in the order of their pick-ups.
func (t *Tour) rides() (rides []ride) {
	t.world.Work += len(t.stops)
	t.findLastStops()

	for from := range t.stops {
		pickUp := &t.stops[from]
		if !pickUp.limitsRide() {
			continue
		}

		spare := pickUp.MaxAboard
		for to := from + 1; to <= min(pickUp.job.lastStop, len(t.stops)-1); to++ {
			s := &t.stops[to]
			t.world.Work++
			spare -= s.Leg.moving()
			if s.job == pickUp.job && (s.Delivers(pickUp.Visit) || to == s.job.lastStop) {
				rides = append(rides, ride{from, to, spare})
				break
			}
			spare -= s.Service
		}
	}
	return rides
}

// timeWithLimits times the whole tour, and puts off each pick-up whose load would be aboard too long by as
// little as it can. It returns the position of a stop that is infeasible, or feasible.
func (t *Tour) timeWithLimits() (broken int) {
	for i := range t.stops {
		t.stops[i].putOff = 0
	}

	for pass := 1; ; pass++ {
		if broken = t.forwardPass(0); broken != feasible {
			return broken
		}
		for _, r := range t.rides() {
			pickUp, delivery := &t.stops[r.from], &t.stops[r.to]
			excess := delivery.Start - pickUp.End() - pickUp.MaxAboard
			if excess <= rounding {
				continue
			}
			if r.spare < -rounding || pass == maxRidePasses {
				return r.to
			}
			pickUp.putOff, broken = pickUp.Start+excess, r.to
		}
		if broken == feasible {
			return feasible
		}
	}
}

// limitBackward brings the limits on time aboard into the backward figures. A delivery can be no later than
// the latest pick-up allows, and a ride has only so much time for detours.
func (t *Tour) limitBackward() {
	limits := make([]float64, len(t.stops))
	for i := range t.stops {
		limits[i], t.stops[i].detour = Never, Never
	}

	rides := t.rides()
	for _, r := range rides {
		for i := r.from + 1; i <= r.to; i++ {
			t.stops[i].detour = min(t.stops[i].detour, r.spare+rounding)
		}
	}

	for range maxRidePasses {
		settled := true
		for _, r := range rides {
			pickUp := &t.stops[r.from]
			if last := pickUp.latest + pickUp.Service + pickUp.MaxAboard; last < t.stops[r.to].latest-rounding {
				limits[r.to], settled = last, false
			}
		}
		if settled {
			return
		}
		t.sweepBack(limits)
	}
}
