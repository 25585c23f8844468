package schedule

import "slices"

const (
	// maxShortcut is the most that going by way of a visit is assumed to save, in seconds.
	maxShortcut = 1.0

	// A search skips one position in blink, at random, as in the heuristic "greedy insertion with blinks".
	blink = 64

	// tieBreak is the cost of each second that an insertion adds. It decides among equal delays.
	tieBreak = 1e-3
)

// insertion is a position for a visit, with what the visit would add there.
type insertion struct {
	position int
	cost     float64 // what is minimised: the added delay weighted by worth, or else the shift
	shift    float64 // s, the added travel, waiting and service
}

// bounds returns the positions that the links leave a visit, and the position
// after the last stop of its job.
func (t *Tour) bounds(v *Visit) (low, high, past int) {
	low, high = t.fixed, len(t.stops)
	if t.ended {
		high--
	}

	if j := v.job; j.plan.Kind != Single || j.linked() {
		t.world.Work += len(t.stops) / 2
		for i := range t.stops {
			switch other := t.stops[i].Visit; {
			case other.job == j && other.precedes(v), slices.Contains(j.earlier, other.job):
				low = max(low, i+1)
			case other.job == j && v.precedes(other), slices.Contains(j.later, other.job):
				high = min(high, i)
			}
			if t.stops[i].job == j {
				past = i + 1
			}
		}
	}

	switch {
	case v.Tied:
		for low < high && t.stops[low].Tied && t.stops[low].job == v.job {
			low++
		}
		high = min(high, low)
	case t.world.Work > t.options.workLimit:
		low = max(low, high)
	}
	return low, high, past
}

// bestInsertion finds the best position for a visit that is not barred. It judges each position in
// constant time, from the figures of the neighbouring stops.
func (t *Tour) bestInsertion(v *Visit, barred []int) (best insertion, ok bool) {
	w, m := t.world, &t.options
	low, high, past := t.bounds(v)
	if low < len(t.stops) {
		t.backwardPass(m.keepMargins)
	}
	low, high, kept := t.boundsByRoom(v, low, high, past)
	needsRoom := w.Capacity > 0 && v.needsRoom() > 0

	closes := v.lastStart()
	finished := w.Now
	if past > 0 {
		finished = t.stops[past-1].free + t.stops[past-1].penalty
	}
	soonest := v.Opens + v.Service - rounding

	needed := v.Service - v.Driven - maxShortcut
	w.Work += 2 + (high-low)/4

	for p := low; p <= high; p++ {
		if p < len(t.stops) && (t.stops[p].room < needed || t.stops[p].latest < soonest) {
			continue
		}
		now, at, penalty, variance := t.leaving(p)
		if now > closes+rounding {
			break
		}

		if needsRoom && !w.hasRoom(t.levelAt(p, past, kept), v) {
			continue
		}

		w.Work += 3
		leg := w.reach(at, v, now)
		start := v.nextOpen(max(now+leg.Time, v.Opens))
		variance += w.VarianceRate*(leg.Time+leg.Penalty) + v.Variance
		if start > closes+rounding || m.keepMargins && !t.keepsMargin(v, p, now+leg.Time, start, variance) {
			continue
		}

		end := start + v.Service
		o := insertion{position: p, shift: end - now + leg.Penalty}
		if p >= past && !m.minTime {
			o.cost = v.job.weight() * (end + penalty + leg.Penalty - finished)
		}
		if p < len(t.stops) && !t.addDelay(&o, v, at, end, leg.Penalty) {
			continue
		}
		if t.uses.timeAboard && p < len(t.stops) && t.addedWork(v, p, at, leg, end) > t.stops[p].detour {
			continue
		}

		o.cost += tieBreak * o.shift
		if m.minTime {
			o.cost = o.shift
		}
		if ok && o.cost >= best.cost || slices.Contains(barred, p) ||
			m.random != nil && m.random.Uint32()%blink == 0 {
			continue
		}
		best, ok = o, true
		if m.firstFit {
			break
		}
	}
	return best, ok
}

// keepsMargin reports whether a visit that is put in at a position is as good as certain to be on time. The
// variance is that of its end.
func (t *Tour) keepsMargin(v *Visit, position int, arrival, start, variance float64) bool {
	last := v.lastStart()
	if span, ok := v.shutAfter(start); ok && position < len(t.stops) {
		next := &t.stops[position]
		if end := span.To + v.Service; end+t.world.reach(v.exit(next.from), next.Visit, end).Time > next.latest {
			last = min(last, span.From) // to wait the span out would make later stops late
		}
	}
	if chance(max(0, last-start), variance) < 1 {
		last -= max(margin(variance)-(start-arrival), margin(v.Variance))
	}
	return start <= last+rounding
}

// exit returns where the robot is after a visit, if it was at some place before.
func (v *Visit) exit(before int) int {
	if v.Exit == Here {
		return before
	}
	return v.Exit
}

// addedWork returns the seconds of driving and service that a visit adds before the stop at a position.
func (t *Tour) addedWork(v *Visit, position, at int, leg Leg, end float64) float64 {
	next := &t.stops[position]
	return leg.moving() + v.Service + t.world.reach(v.exit(at), next.Visit, end).moving() - next.Leg.moving()
}

// addDelay adds to an insertion its effect on the stop after it, and reports whether that stop stays on
// time.
func (t *Tour) addDelay(o *insertion, v *Visit, at int, end, penalty float64) bool {
	next := &t.stops[o.position]
	if end > next.latest+rounding {
		return false
	}

	onward := t.world.reach(v.exit(at), next.Visit, end)
	penalty += onward.Penalty - next.Leg.Penalty
	o.shift += onward.Time + onward.Penalty - next.Leg.Time - next.Leg.Penalty
	if !t.options.minTime {
		o.cost += next.weight * (next.startAfter(end+onward.Time) - (next.free - next.Service) + penalty)
	}
	return end+onward.Time <= next.latest+rounding
}
