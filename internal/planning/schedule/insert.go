package schedule

import (
	"math"
	"math/rand/v2"
	"slices"
)

const (
	// maxPlacing is the work, in steps, after which the rest of a job goes where it is quickest to put: as
	// late as its links allow.
	maxPlacing = 200_000

	// maxTried is how many positions are timed in full for a visit. Only charging, legs that vary, and
	// loads that bear on each other make the first position fail.
	maxTried = 3

	// maxNeedsAdded is how many jobs may be put in because the job that is being added needs them.
	maxNeedsAdded = 32
)

// insertOptions says how visits are placed, and keeps count during one insertion.
type insertOptions struct {
	keepMargins bool       // leave each stop its margin
	minTime     bool       // minimise the added time, and not the weighted delay
	anyQuality  bool       // choose alternatives by cost, whatever their quality
	firstFit    bool       // take the first feasible position
	opener      *Visit     // a visit that is in the tour already, and stays first; may be nil
	random      *rand.Rand // the source of random variation; may be nil

	needsAdded int     // the number of jobs that have been tried because others need them
	workLimit  int     // the value of World.Work beyond which placing takes the quickest way
	cost       float64 // the summed cost of the insertions so far
}

// add puts a job in, with any jobs that it needs, or else leaves the tour as it was.
func (t *Tour) add(j *Job) bool {
	var brought []*Job
	ok := j.Pays() || j.Required || t.options.anyQuality
	for _, need := range j.needs {
		if ok && !t.Has(need) {
			t.options.needsAdded++
			ok = t.options.needsAdded <= maxNeedsAdded && t.add(need)
			brought = append(brought, need)
		}
	}

	ok = ok && t.placeOrUndo(j.plan)
	if !ok && len(brought) > 0 {
		t.Remove(func(other *Job) bool { return slices.Contains(brought, other) })
	}
	return ok
}

// placeOrUndo places a plan whole or not at all. The best position for one visit may leave no room for
// the next, so it also tries every visit as early as it goes.
func (t *Tour) placeOrUndo(p *Plan) bool {
	m := &t.options
	defer func(firstFit bool) { m.firstFit = firstFit }(m.firstFit)

	for !t.place(p) {
		if p.Kind == Single {
			return false
		}
		t.removePlan(p)
		if m.firstFit || m.random != nil {
			return false
		}
		m.firstFit = true
	}
	return true
}

// place inserts the visits of a plan. If it fails, some of them may be left in the tour.
func (t *Tour) place(p *Plan) bool {
	switch p.Kind {
	case Single:
		return p.Visit == t.options.opener || t.insert(p.Visit)
	case Any:
		return t.placeAlternative(p)
	}

	for i := 0; i < len(p.Parts); i++ {
		switch pickUp, delivery, paired := t.pairAt(p, i); {
		case !paired:
			if !t.place(p.Parts[i]) {
				return false
			}
		case t.insertPair(pickUp, delivery):
			i++
		default:
			return false
		}
	}
	return true
}

// placeAlternative places one part of an Any: the cheapest among the parts that fit and have the best
// gain.
func (t *Tour) placeAlternative(p *Plan) bool {
	m := &t.options
	parts := p.Parts
	if m.opener != nil && p.covers(m.opener) {
		return t.place(parts[slices.IndexFunc(parts, func(part *Plan) bool { return part.covers(m.opener) })])
	}
	if m.random != nil && m.random.IntN(2) == 0 {
		parts = parts[m.random.IntN(len(parts)):]
	}

	var best *Plan
	var positions []int
	var visits []*Visit
	before := m.cost
	least := math.Inf(1)

	for _, part := range parts {
		if best != nil && (part.gain() < best.gain() && !m.anyQuality || t.world.Work > m.workLimit) {
			break
		}
		m.cost = before
		if t.place(part) && m.cost < least {
			best, least = part, m.cost
			positions, visits = positions[:0], visits[:0]
			for i := range t.stops {
				if part.covers(t.stops[i].Visit) {
					positions, visits = append(positions, i), append(visits, t.stops[i].Visit)
				}
			}
		}
		t.removePlan(part)
	}
	if best == nil {
		return false
	}

	for i, position := range positions {
		t.put(position, visits[i])
	}
	m.cost = least
	return t.retime(positions[0]) == feasible
}

// removePlan takes out the visits of a plan, except the opener.
func (t *Tour) removePlan(p *Plan) {
	t.removeVisits(func(v *Visit) bool { return p.covers(v) && v != t.options.opener })
}

// removeVisits takes out visits. It returns the position of the first stop that is then infeasible, or
// feasible.
func (t *Tour) removeVisits(unwanted func(*Visit) bool) (broken int) {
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
		return feasible
	}
	t.stops = t.stops[:kept]
	return t.retime(first)
}

// insert puts a visit at the best position that proves feasible.
func (t *Tour) insert(v *Visit) bool {
	var barred [maxTried]int
	for tried := range maxTried {
		o, ok := t.bestInsertion(v, barred[:tried])
		if !ok {
			return false
		}
		if t.putAt(o.position, v) {
			t.options.cost += o.cost
			return true
		}
		barred[tried] = o.position
	}
	return false
}

// putAt puts a visit at a position, and takes it out again if the tour is then infeasible.
func (t *Tour) putAt(position int, v *Visit) bool {
	t.put(position, v)
	if t.retime(position) == feasible {
		return true
	}
	t.stops = slices.Delete(t.stops, position, position+1)
	t.retime(position)
	return false
}
