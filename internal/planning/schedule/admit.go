package schedule

import (
	"cmp"
	"slices"
)

// maxReturned of the jobs that one admission displaces are at once tried again.
const maxReturned = 24

// try adds a job in some manner.
func (t *Tour) try(j *Job, m manner) bool {
	if m.hurryAt == 0 {
		m.hurryAt = t.world.Work + maxPlacing
	}
	t.manner = m
	return t.add(j)
}

// Add puts a job where it delays least, if that leaves every stop its margin.
func (t *Tour) Add(j *Job) bool { return t.try(j, manner{careful: true}) }

// Append puts a job at the end, if it is on time there. It is the quickest way in.
func (t *Tour) Append(j *Job) bool { return t.try(j, manner{hurryAt: -1}) }

// Alone returns the tour of a job with only those that it needs, or nil if there is none.
func (w *World) Alone(j *Job) *Tour {
	if t := New(w); t.try(j, manner{}) {
		return t
	}
	return nil
}

// Unbounded is Alone, by the quickest methods and as if the job had no deadline
// and its windows never closed. It is for saying why a job does not fit.
func (w *World) Unbounded(j *Job) *Tour {
	defer func(due float64, overdue bool) { j.Due, j.overdue = due, overdue }(j.Due, j.overdue)
	j.Due, j.overdue = Never, true

	if t := New(w); t.try(j, manner{careless: true}) {
		return t
	}
	return nil
}

// Admit puts a job in if that adds to the score. If there is no room, it uses up
// others' margins, or displaces jobs of less worth. Those are then tried again,
// by cheaper methods if need be.
func (t *Tour) Admit(j *Job) bool {
	if t.Add(j) {
		return true
	}
	if t.world.Alone(j) == nil {
		return false
	}

	var best *Tour
	score := t.Appraise().Score
	if j.Required {
		score = -Never
	}

	if tight := t.Clone(); tight.try(j, manner{}) {
		if s := tight.Appraise().Score; s > score {
			best, score = tight, s
		}
	}
	if cleared := t.Clone(); cleared.displace(j) && cleared.Appraise().Score > score {
		best = cleared
	}

	if best != nil {
		*t = *best
	}
	return best != nil
}

// displace takes out ever more of the lesser jobs until one fits.
func (t *Tour) displace(j *Job) bool {
	lesser := t.lesser(j)
	var gone []*Job

	for count := 1; len(lesser) > 0; count *= 2 {
		count = min(count, len(lesser))
		gone = append(gone, t.remove(lesser[:count])...)
		gone = append(gone, t.settle()...)
		lesser = lesser[count:]

		if t.Add(j) || len(lesser) == 0 && t.try(j, manner{}) {
			slices.SortStableFunc(gone, ByWorth)
			for _, other := range gone[:min(len(gone), maxReturned)] {
				_ = t.Has(other) || t.Add(other)
			}
			return true
		}
	}
	return false
}

// lesser returns the jobs that another may displace, the least first.
func (t *Tour) lesser(j *Job) (jobs []*Job) {
	last := j.Due
	if j.plan.Kind == Single {
		last = j.plan.Visit.lastStart() + j.plan.busy
	}

	mark, past := t.world.mark(), false
	for i := range t.stops {
		s := &t.stops[i]
		if s.job.mark != mark && !past && !s.job.Required && (j.Required || s.job.Worth < j.Worth) {
			s.job.mark, jobs = mark, append(jobs, s.job)
		}
		past = s.Start > last
	}

	t.world.Work += len(t.stops) + 8*len(jobs)
	slices.Reverse(jobs)
	slices.SortStableFunc(jobs, func(a, b *Job) int { return cmp.Compare(a.Worth, b.Worth) })
	return jobs
}

// Insist puts in a required job. If it can no longer be on time, it is given
// just enough time to be done at once. It fails only if the job cannot be done at all.
func (t *Tour) Insist(j *Job) bool {
	const maxDoublings = 12

	if t.Admit(j) {
		return true
	}

	j.overdue, j.Due = true, Never
	alone := t.world.Alone(j)
	if alone == nil {
		return false
	}

	last := &alone.stops[len(alone.stops)-1]
	allowed := last.End() - t.world.Now + 2*last.Margin() + 1
	for range maxDoublings {
		j.Due, allowed = t.world.Now+allowed, 2*allowed
		if t.Admit(j) {
			return true
		}
	}
	return false
}

// Starting returns a tour like this one that opens with a given visit, which is
// one of its job's openers. It is nil if that job or a required one would not then fit,
// or must wait for another.
func (t *Tour) Starting(v *Visit) *Tour {
	if len(v.job.earlier) > 0 {
		return nil
	}
	c := t.Clone()
	c.manner = manner{hurryAt: t.world.Work + maxPlacing, opener: v}

	loose := []*Plan{v.job.plan}
	if i := slices.IndexFunc(c.stops, func(s Stop) bool { return s.Visit == v }); i >= 0 {
		loose = c.loosen(nil, v.plan)
	} else {
		c.strike(v.job.plan.covers)
	}

	c.put(0, v)
	c.fixed = 1
	if slices.ContainsFunc(c.settle(), func(j *Job) bool { return j == v.job || j.Required }) {
		return nil
	}
	for _, p := range loose {
		if !c.placeOrLift(p) {
			return nil
		}
	}
	c.manner.opener = nil
	return c
}

// loosen takes out a plan's visits and those that are tied to them, and adds
// them to a list of plans that are to be placed again.
func (t *Tour) loosen(loose []*Plan, p *Plan) []*Plan {
	loose = append(loose, p)
	struck := false
	t.strike(func(v *Visit) bool {
		if covered := p.covers(v); covered || !v.Tied || !struck {
			struck = covered
		} else {
			loose = append(loose, v.plan)
		}
		return struck
	})
	return loose
}

// Hold keeps the first stop first, in searches too, until Mend.
func (t *Tour) Hold() { t.fixed = min(1, len(t.stops)) }

// Unhold ends that sooner.
func (t *Tour) Unhold() { t.fixed = 0 }
