package schedule

import (
	"math"
	"math/rand/v2"
	"slices"
)

const (
	// maxPlacing is the work after which the rest of a job goes in where it is
	// quickest to put: as late as its links allow.
	maxPlacing = 200_000

	// maxTried positions are timed in full for a visit. Only charging and legs
	// that vary make the first fail.
	maxTried = 3

	// maxBrought jobs are put in along with one that needs them.
	maxBrought = 32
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

// add puts a job in, with any that it needs, or else leaves the tour as it was.
func (t *Tour) add(j *Job) bool {
	var brought []*Job
	ok := j.Pays() || j.Required || t.manner.careless
	for _, need := range j.needs {
		if ok && !t.Has(need) {
			t.manner.brought++
			ok, brought = t.manner.brought <= maxBrought && t.add(need), append(brought, need)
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

// choose places the cheapest of the parts that have the best gain that fits.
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
		if best != nil && (part.gain() < best.gain() && !m.careless || t.world.Work > m.hurryAt) {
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
	var barred [maxTried]int
	for tried := range maxTried {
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
