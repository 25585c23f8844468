package schedule

import (
	"math"
	"slices"
)

const (
	// maxRuined stops are taken out in a move, or a share of a long tour.
	maxRuined   = 10
	ruinedShare = 0.25

	// Besides the jobs that it took out, a move tries triedShare of the others, or
	// minTried if that is more. Of those, maxComplex may have several visits.
	triedShare = 0.35
	minTried   = 8
	maxComplex = 4

	// A job of more than maxWhole visits is seldom taken out whole.
	maxWhole = 8
)

// candidate is a job that a move may put in.
type candidate struct {
	job     *Job
	appeal  float64 // by its worth, and by chance
	merit   float64 // its appeal for the time that it takes
	opening opening
	fresh   bool // the opening holds
}

// ruin takes a run or two of stops out of the trial, or some at random. It
// reports whether what is left is feasible.
func (s *Search) ruin() bool {
	t := &s.trial
	s.loose = s.loose[:0]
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
			if v := t.stops[i].Visit; s.leavesWhole(v.job) {
				v.job.mark = mark
			} else {
				parts = append(parts, s.partAround(v))
			}
		}
		left -= length
	}

	if t.strike(func(v *Visit) bool { return v.job.mark == mark }) != whole {
		return false
	}
	for _, p := range parts {
		if slices.ContainsFunc(t.stops, func(stop Stop) bool { return p.covers(stop.Visit) }) {
			s.loose = slices.DeleteFunc(s.loose, func(q *Plan) bool { return q.job == p.job && p.holds(q) })
			s.loose = t.loosen(s.loose, p)
		}
	}
	return len(parts) == 0 || t.retime(0) == whole
}

func (p *Plan) holds(part *Plan) bool { return p.first <= part.first && part.last <= p.last }

// leavesWhole decides whether a move takes out all of a job, or just a part.
func (s *Search) leavesWhole(j *Job) bool {
	switch visits := j.plan.last + 1; {
	case j.anchoredBy == s || j.linked() && !s.movable(j):
		return false
	case visits == 1:
		return true
	default:
		return s.random.IntN(2*max(visits, maxWhole)) < maxWhole
	}
}

// partAround returns a visit, or at times a choice that it is within.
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

// recreate puts back the loose parts, and then whole jobs for as long as any
// fits. It reports whether the trial is then whole.
func (s *Search) recreate() bool {
	t := &s.trial
	t.manner.early = len(s.loose) > 0 && s.random.IntN(8) == 0
	s.random.Shuffle(len(s.loose), func(a, b int) { s.loose[a], s.loose[b] = s.loose[b], s.loose[a] })
	if slices.ContainsFunc(s.loose, func(p *Plan) bool { return p.tied() }) {
		slices.SortStableFunc(s.loose, func(a, b *Plan) int { return a.first - b.first })
	}
	if slices.ContainsFunc(s.loose, func(p *Plan) bool { return !t.place(p) }) {
		return false
	}

	t.manner.early = false
	s.gather()
	for len(s.wanting) > 0 {
		if !s.takeBest() {
			return false
		}
	}
	return s.needsAreMet()
}

func (p *Plan) tied() bool {
	return p.Kind == Single && p.Visit.Tied || slices.ContainsFunc(p.Parts, (*Plan).tied)
}

// gather lists the jobs that are not in the trial and may fit.
func (s *Search) gather() {
	t := &s.trial
	mark := t.world.mark()
	for i := range s.current.stops {
		s.current.stops[i].job.mark = mark
	}
	present := t.world.mark()
	for i := range t.stops {
		t.stops[i].job.mark = present
	}

	s.wanting = s.wanting[:0]
	share := max(triedShare, minTried/float64(max(1, len(s.jobs)-len(s.current.stops))))
	others, first := maxComplex, s.random.IntN(len(s.jobs)+1)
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
			s.wanting = append(s.wanting, candidate{job: j})
		}
	}
	t.world.Work += len(s.jobs) + len(t.stops)

	greed, noise, kept := 1+2*s.random.Float64(), s.random.Float64(), s.wanting[:0]
	for _, c := range s.wanting {
		if !s.assess(&c) && !c.job.Required {
			continue
		}
		c.appeal = math.Pow(c.job.Worth, greed) * (1 - noise*s.random.Float64())
		if c.job.Required {
			c.appeal *= Never
		}
		c.merit = c.appeal / c.takes()
		kept = append(kept, c)
		t.world.Work += 10
	}
	s.wanting = kept
}

func (c *candidate) takes() float64 { return max(c.opening.shift, rounding) }

// assess finds where a candidate would go, and reports whether it may fit.
func (s *Search) assess(c *candidate) bool {
	p := c.job.plan
	if c.job.simple() {
		c.opening, c.fresh = s.trial.probe(p.Visit, nil)
		return c.fresh
	}

	const defaultLeg = 30 // s; only the order of trying rests on it
	c.opening.shift, c.fresh = p.busy+defaultLeg*float64(p.last+1), true
	return true
}

// takeBest tries the candidate of most merit. An opening seldom gets better, so
// only the best need be assessed again after a change. It reports false if a
// required job does not fit.
func (s *Search) takeBest() bool {
	t, best := &s.trial, 0
	for i := range s.wanting {
		if s.wanting[i].merit > s.wanting[best].merit {
			best = i
		}
	}
	t.world.Work += len(s.wanting) / 2

	c := &s.wanting[best]
	if !c.fresh && s.assess(c) {
		c.merit = c.appeal / c.takes()
		return true
	}

	j, fits := c.job, c.fresh
	switch {
	case !fits:
	case j.simple():
		fits = t.putAt(c.opening.position, j.plan.Visit) || t.insert(j.plan.Visit)
	default:
		t.manner.early = s.random.IntN(8) == 0
		fits = j.linked() && t.Has(j) || t.add(j)
		t.manner.early = false
	}

	s.wanting[best] = s.wanting[len(s.wanting)-1]
	s.wanting = s.wanting[:len(s.wanting)-1]
	for i := 0; (fits || j.linked()) && i < len(s.wanting); i++ {
		s.wanting[i].fresh = false
	}
	return fits || !j.Required
}

// needsAreMet takes out of the trial any job that needs one which has gone. It
// reports whether the trial is still fit to keep.
func (s *Search) needsAreMet() bool {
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
		t.retime(0) == whole
}
