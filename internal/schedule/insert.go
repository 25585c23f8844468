package schedule

import (
	"math"
	"math/rand/v2"
	"slices"
)

const (
	// mostPlacing is the work after which the rest of a job goes in where it is
	// quickest to put: as late as its links allow.
	mostPlacing = 200_000

	// mostTried positions are timed in full for a visit. Only charging and legs
	// that vary make the first fail.
	mostTried = 3

	// mostBrought jobs are put in along with one that needs them.
	mostBrought = 32

	// shortcut is the most that going by way of a visit is taken to save, in seconds.
	shortcut = 1.0

	// One position in blink is overlooked by a search.
	blink = 64
)

// manner is how visits are placed.
type manner struct {
	careful  bool       // leave each stop its margin
	thrifty  bool       // save time, and not delay
	careless bool       // choose by cost, whatever the quality
	early    bool       // take the first position that will do
	opener   *Visit     // is in the tour already; may be nil
	random   *rand.Rand // varies the choices; may be nil

	brought int     // the jobs that have been tried because others need them
	hurryAt int     // in the world's work
	spent   float64 // the cost of the placings so far
}

// opening is a position for a visit.
type opening struct {
	position    int
	cost, shift float64
}

// add puts a job in, with any that it needs, or else leaves the tour as it was.
func (t *Tour) add(j *Job) bool {
	var brought []*Job
	ok := true
	for _, need := range j.needs {
		if ok && !t.Has(need) {
			t.manner.brought++
			ok, brought = t.manner.brought <= mostBrought && t.add(need), append(brought, need)
		}
	}

	if ok = ok && t.placeOrLift(j.plan); !ok && len(brought) > 0 {
		t.Remove(func(other *Job) bool { return slices.Contains(brought, other) })
	}
	return ok
}

// placeOrLift places a plan whole or not at all. The best position for one visit
// may leave no room for the next, so it also tries them all as early as they go.
func (t *Tour) placeOrLift(p *Plan) bool {
	m := &t.manner
	defer func(early bool) { m.early = early }(m.early)

	for !t.place(p) {
		if p.Kind == Single {
			return false
		}
		if t.lift(p); m.early || m.random != nil {
			return false
		}
		m.early = true
	}
	return true
}

func (t *Tour) place(p *Plan) bool {
	switch p.Kind {
	case Single:
		return p.Visit == t.manner.opener || t.insert(p.Visit)
	case Any:
		return t.choose(p)
	default:
		return !slices.ContainsFunc(p.Parts, func(part *Plan) bool { return !t.place(part) })
	}
}

// choose places the cheapest of the parts that have the best quality that fits.
func (t *Tour) choose(p *Plan) bool {
	m, parts := &t.manner, p.Parts
	if m.opener != nil && p.covers(m.opener) {
		return t.place(parts[slices.IndexFunc(parts, func(part *Plan) bool { return part.covers(m.opener) })])
	}
	if m.random != nil && m.random.IntN(2) == 0 {
		parts = parts[m.random.IntN(len(parts)):]
	}

	var best *Plan
	var positions []int
	var visits []*Visit
	before, least := m.spent, math.Inf(1)

	for _, part := range parts {
		if best != nil && (part.quality < best.quality && !m.careless || t.world.Work > m.hurryAt) {
			break
		}
		if m.spent = before; t.place(part) && m.spent < least {
			best, least, positions, visits = part, m.spent, positions[:0], visits[:0]
			for i := range t.stops {
				if part.covers(t.stops[i].Visit) {
					positions, visits = append(positions, i), append(visits, t.stops[i].Visit)
				}
			}
		}
		t.lift(part)
	}
	if best == nil {
		return false
	}

	for i, position := range positions {
		t.put(position, visits[i])
	}
	m.spent = least
	return t.retime(positions[0]) == whole
}

// lift takes out the visits of a plan, but for the opener.
func (t *Tour) lift(p *Plan) {
	t.strike(func(v *Visit) bool { return p.covers(v) && v != t.manner.opener })
}

// strike takes out visits, and returns the first stop that is then infeasible.
func (t *Tour) strike(unwanted func(*Visit) bool) (broken int) {
	t.world.Work += len(t.stops)
	first, kept := len(t.stops), 0
	for i := range t.stops {
		if unwanted(t.stops[i].Visit) {
			first = min(first, i)
			continue
		}
		if kept != i {
			t.stops[kept] = t.stops[i]
		}
		kept++
	}

	if kept == len(t.stops) {
		return whole
	}
	t.stops = t.stops[:kept]
	return t.retime(first)
}

func (t *Tour) insert(v *Visit) bool {
	var barred [mostTried]int
	for tried := range mostTried {
		o, ok := t.probe(v, barred[:tried])
		if !ok {
			return false
		}
		if t.putAt(o.position, v) {
			t.manner.spent += o.cost
			return true
		}
		barred[tried] = o.position
	}
	return false
}

func (t *Tour) putAt(position int, v *Visit) bool {
	if t.put(position, v); t.retime(position) == whole {
		return true
	}
	t.stops = slices.Delete(t.stops, position, position+1)
	t.retime(position)
	return false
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
		if variance += w.Doubt*(leg.Time+leg.Worse) + v.Doubt; m.careful && chance(max(0, last-start), variance) < 1 {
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
