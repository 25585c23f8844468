package schedule

import (
	"math"
	"slices"
)

const (
	// A move takes out at most maxRuined stops, or ruinedShare of the tour if that is more.
	maxRuined   = 10
	ruinedShare = 0.25

	// Besides the jobs that it took out, a move tries triedShare of the other jobs, or minTried of them if
	// that is more. At most maxComplex of those may have several visits or links.
	triedShare = 0.35
	minTried   = 8
	maxComplex = 4

	// A job of more than maxWhole visits is seldom taken out whole.
	maxWhole = 8
)

// candidate is a job that a move may put in.
type candidate struct {
	job       *Job
	priority  float64 // a power of the job's worth, with random noise
	merit     float64 // the priority for each second that the job adds
	insertion insertion
	fresh     bool // the insertion is still valid
}

// ruin takes one or two runs of stops out of the trial, or some stops at random. It reports whether what
// is left is feasible.
func (s *Search) ruin() bool {
	t := &s.trial
	s.detached = s.detached[:0]
	count := t.open() - t.fixed
	if count == 0 {
		return true
	}

	most := min(count, max(maxRuined, int(ruinedShare*float64(count))))
	left := 1 + s.random.IntN(1+s.random.IntN(most))
	runs := [...]int{1, 1, 2, left}[s.random.IntN(4)]

	mark := t.world.mark()
	var parts []*Plan
	for ; runs > 0 && left > 0; runs-- {
		length := (left + runs - 1) / runs
		first := t.fixed + s.random.IntN(count+length-1) - length + 1
		for i := max(first, t.fixed); i < min(first+length, t.open()); i++ {
			if v := t.stops[i].Visit; s.removesWhole(v.job) {
				v.job.mark = mark
			} else {
				parts = append(parts, s.partAround(v))
			}
		}
		left -= length
	}

	if t.removeVisits(func(v *Visit) bool { return v.job.mark == mark }) != feasible {
		return false
	}
	for _, p := range parts {
		if slices.ContainsFunc(t.stops, func(stop Stop) bool { return p.covers(stop.Visit) }) {
			s.detached = slices.DeleteFunc(s.detached, func(q *Plan) bool { return q.job == p.job && p.holds(q) })
			s.detached = t.detach(s.detached, p)
		}
	}
	return len(parts) == 0 || t.retime(0) == feasible
}

func (p *Plan) holds(part *Plan) bool { return p.first <= part.first && part.last <= p.last }

// removesWhole decides whether a move takes out all of a job, or just a part.
func (s *Search) removesWhole(j *Job) bool {
	switch visits := j.plan.last + 1; {
	case j.anchoredBy == s || j.linked() && !s.movable(j):
		return false
	case visits == 1:
		return true
	default:
		return s.random.IntN(2*max(visits, maxWhole)) < maxWhole
	}
}

// partAround returns the plan of a visit, or at random an Any that contains the visit.
func (s *Search) partAround(v *Visit) *Plan {
	for p := v.plan.parent; p != nil; p = p.parent {
		if p.Kind != Any || s.random.IntN(2) == 0 {
			continue
		}
		within := func(stop Stop) bool { return p.covers(stop.Visit) }
		if v.job.anchoredBy != s ||
			!slices.ContainsFunc(s.trial.stops[:s.trial.fixed], within) && !slices.ContainsFunc(s.tail, within) {
			return p
		}
	}
	return v.plan
}

// recreate puts back the detached parts, and then whole jobs for as long as any fits. It reports whether
// the trial is then a valid tour.
func (s *Search) recreate() bool {
	t := &s.trial
	t.options.firstFit = len(s.detached) > 0 && s.random.IntN(8) == 0
	s.random.Shuffle(len(s.detached), func(a, b int) {
		s.detached[a], s.detached[b] = s.detached[b], s.detached[a]
	})
	if slices.ContainsFunc(s.detached, func(p *Plan) bool { return p.tied() }) {
		slices.SortStableFunc(s.detached, func(a, b *Plan) int { return a.first - b.first })
	}
	if slices.ContainsFunc(s.detached, func(p *Plan) bool { return !t.place(p) }) {
		return false
	}

	t.options.firstFit = false
	s.listCandidates()
	for len(s.candidates) > 0 {
		if !s.insertBest() {
			return false
		}
	}
	return s.enforceNeeds()
}

func (p *Plan) tied() bool {
	return p.Kind == Single && p.Visit.Tied || slices.ContainsFunc(p.Parts, (*Plan).tied)
}

// listCandidates lists the jobs that are not in the trial and may fit.
func (s *Search) listCandidates() {
	t := &s.trial
	mark := t.world.mark()
	for i := range s.current.stops {
		s.current.stops[i].job.mark = mark
	}
	present := t.world.mark()
	for i := range t.stops {
		t.stops[i].job.mark = present
	}

	s.candidates = s.candidates[:0]
	share := max(triedShare, minTried/float64(max(1, len(s.jobs)-len(s.current.stops))))
	others := maxComplex
	first := s.random.IntN(len(s.jobs) + 1)
	for _, part := range [][]*Job{s.jobs[first:], s.jobs[:first]} {
		for _, j := range part {
			switch {
			case j.mark == present, !j.Pays() && !j.Required:
				continue
			case j.mark == mark:
			case s.random.Float64() > share || !j.simple() && others == 0:
				continue
			case !j.simple():
				others--
			}
			s.candidates = append(s.candidates, candidate{job: j})
		}
	}
	t.world.Work += len(s.jobs) + len(t.stops)

	greed, noise := 1+2*s.random.Float64(), s.random.Float64()
	kept := s.candidates[:0]
	for _, c := range s.candidates {
		if !s.assess(&c) && !c.job.Required {
			continue
		}
		c.priority = math.Pow(c.job.Worth, greed) * (1 - noise*s.random.Float64())
		if c.job.Required {
			c.priority *= Never
		}
		c.merit = c.priority / c.takes()
		kept = append(kept, c)
		t.world.Work += 10
	}
	s.candidates = kept
}

func (c *candidate) takes() float64 { return max(c.insertion.shift, rounding) }

// assess finds where a candidate would go, and reports whether it may fit.
func (s *Search) assess(c *candidate) bool {
	p := c.job.plan
	if c.job.simple() {
		c.insertion, c.fresh = s.trial.bestInsertion(p.Visit, nil)
		return c.fresh
	}

	const defaultLeg = 30 // s; a guess that affects only the order in which jobs are tried
	c.insertion.shift = p.busy + defaultLeg*float64(p.last+1)
	c.fresh = true
	return true
}

// insertBest tries to insert the candidate of the highest merit. It is lazy greedy: an insertion seldom
// gets better, so only the best candidate need be assessed again after a change. It reports false if a
// required job does not fit.
func (s *Search) insertBest() bool {
	t := &s.trial
	best := 0
	for i := range s.candidates {
		if s.candidates[i].merit > s.candidates[best].merit {
			best = i
		}
	}
	t.world.Work += len(s.candidates) / 2

	c := &s.candidates[best]
	if !c.fresh && s.assess(c) {
		c.merit = c.priority / c.takes()
		return true
	}

	j, fits := c.job, c.fresh
	switch {
	case !fits:
	case j.simple():
		fits = t.putAt(c.insertion.position, j.plan.Visit) || t.insert(j.plan.Visit)
	default:
		t.options.firstFit = s.random.IntN(8) == 0
		fits = j.linked() && t.Has(j) || t.add(j)
		t.options.firstFit = false
	}

	s.candidates[best] = s.candidates[len(s.candidates)-1]
	s.candidates = s.candidates[:len(s.candidates)-1]
	for i := 0; (fits || j.linked()) && i < len(s.candidates); i++ {
		s.candidates[i].fresh = false
	}
	return fits || !j.Required
}

// enforceNeeds takes out of the trial any job that needs a job which is not there. It reports whether the
// trial is still valid.
func (s *Search) enforceNeeds() bool {
	t := &s.trial
	if !slices.ContainsFunc(t.stops, func(stop Stop) bool { return len(stop.job.needs) > 0 }) {
		return true
	}

	gone := t.Remove(func(j *Job) bool {
		return slices.ContainsFunc(j.needs, func(need *Job) bool {
			return !slices.ContainsFunc(t.stops, func(stop Stop) bool { return stop.job == need })
		})
	})
	return !slices.ContainsFunc(gone, func(j *Job) bool { return j.Required || !s.movable(j) }) &&
		t.retime(0) == feasible
}
