package schedule

import "slices"

const (
	// shortcut is the most that going by way of a visit is taken to save, in seconds.
	shortcut = 1.0

	// One position in blink is overlooked by a search.
	blink = 64
)

// opening is a position for a visit.
type opening struct {
	position    int
	cost, shift float64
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
	case t.world.Work > t.manner.hurryAt:
		low = max(low, high)
	}
	return low, high, past
}

// probe finds the best position for a visit, by the figures of its neighbours.
func (t *Tour) probe(v *Visit, barred []int) (best opening, ok bool) {
	w, m := t.world, &t.manner
	low, high, past := t.bounds(v)
	if low < len(t.stops) {
		t.reckon(m.careful)
	}

	closes, finished := v.lastStart(), w.Now
	if past > 0 {
		finished = t.stops[past-1].free + t.stops[past-1].worse
	}
	soonest := v.Opens + v.Service - rounding

	needed := v.Service - v.Driven - shortcut
	w.Work += 2 + (high-low)/4

	for p := low; p <= high; p++ {
		if p < len(t.stops) && (t.stops[p].room < needed || t.stops[p].latest < soonest) {
			continue
		}
		now, at, worse, variance := t.leaving(p)
		if now > closes+rounding {
			break
		}

		w.Work += 3
		leg := w.reach(at, v, now)
		start, last := max(now+leg.Time, v.Opens), closes
		variance += w.Doubt*(leg.Time+leg.Worse) + v.Doubt
		if m.careful && chance(max(0, last-start), variance) < 1 {
			doubt := margin(variance)
			last -= max(doubt-(start-now-leg.Time), margin(v.Doubt))
		}
		if start > last+rounding {
			continue
		}

		end := start + v.Service
		o := opening{position: p, shift: end - now + leg.Worse}
		if p >= past && !m.thrifty {
			o.cost = v.job.Worth * (end + worse + leg.Worse - finished)
		}
		if p < len(t.stops) && !t.delay(&o, v, at, end, leg.Worse) {
			continue
		}

		const tieBreak = 1e-3
		if o.cost += tieBreak * o.shift; m.thrifty {
			o.cost = o.shift
		}
		if ok && o.cost >= best.cost || slices.Contains(barred, p) ||
			m.random != nil && m.random.Uint32()%blink == 0 {
			continue
		}
		if best, ok = o, true; m.early {
			break
		}
	}
	return best, ok
}

// delay adds to an opening what it does to the stop after it, if that allows it.
func (t *Tour) delay(o *opening, v *Visit, at int, end, worse float64) bool {
	next := &t.stops[o.position]
	if end > next.latest+rounding {
		return false
	}
	if v.Exit != Here {
		at = v.Exit
	}

	onward := t.world.reach(at, next.Visit, end)
	worse += onward.Worse - next.Leg.Worse
	o.shift += onward.Time + onward.Worse - next.Leg.Time - next.Leg.Worse
	if !t.manner.thrifty {
		o.cost += next.weight * (max(end+onward.Time, next.Opens) - (next.free - next.Service) + worse)
	}
	return end+onward.Time <= next.latest+rounding
}
