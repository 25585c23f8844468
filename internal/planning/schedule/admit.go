package schedule

import (
	"cmp"
	"slices"
)

// maxReinserted is how many of the jobs that one admission displaces are tried again at once.
const maxReinserted = 24

// addWith adds a job with some options for insertion, and reports whether the job fits.
func (t *Tour) addWith(j *Job, m insertOptions) bool {
	if m.workLimit == 0 {
		m.workLimit = t.world.Work + maxPlacing
	}
	t.options = m
	return t.add(j)
}

// Add puts a job where it causes the least delay (cheapest insertion), if that leaves every stop its
// margin.
func (t *Tour) Add(j *Job) bool { return t.addWith(j, insertOptions{keepMargins: true}) }

// Append puts a job at the end, if it is on time there. It takes the least work of all ways to add a job.
func (t *Tour) Append(j *Job) bool { return t.addWith(j, insertOptions{workLimit: -1}) }

// Alone returns a tour of a job and the jobs that it needs, or nil if even that tour is infeasible. All other
// loads count as delivered.
func (w *World) Alone(j *Job) *Tour {
	if t := w.unladen(); t.addWith(j, insertOptions{}) {
		return t
	}
	return nil
}

// unladen returns an empty tour in which only its own jobs' loads take up room.
func (w *World) unladen() *Tour { return &Tour{world: w, cargo: cargo{ownOnly: true}} }

// Unbounded is like Alone, but takes the quickest methods, and ignores the job's deadline and the closing
// of its windows, and its limits on time aboard. It is for saying why a job does not fit.
func (w *World) Unbounded(j *Job) *Tour {
	defer func(due float64, overdue bool) { j.Due, j.overdue = due, overdue }(j.Due, j.overdue)
	j.Due, j.overdue = Never, true

	if t := w.unladen(); t.addWith(j, insertOptions{anyQuality: true}) {
		return t
	}
	return nil
}

// Admit puts a job in if that raises the score. If there is no room, it uses up other stops' margins, or
// displaces jobs of less worth. The displaced jobs are then tried again, by cheaper methods if need be.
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

	if tight := t.Clone(); tight.addWith(j, insertOptions{}) {
		if s := tight.Appraise().Score; s > score {
			best, score = tight, s
		}
	}
	if swapped := t.exchanged(j); swapped != nil {
		if s := swapped.Appraise().Score; s > score {
			best, score = swapped, s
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

// displace takes out jobs of less worth, twice as many each time, until job j fits.
func (t *Tour) displace(j *Job) bool {
	displaceable := t.displaceable(j)
	var gone []*Job

	for count := 1; len(displaceable) > 0; count *= 2 {
		count = min(count, len(displaceable))
		gone = append(gone, t.remove(displaceable[:count])...)
		gone = append(gone, t.dropUntilFeasible()...)
		displaceable = displaceable[count:]

		if t.Add(j) || len(displaceable) == 0 && t.addWith(j, insertOptions{}) {
			slices.SortStableFunc(gone, ByWorth)
			for _, other := range gone[:min(len(gone), maxReinserted)] {
				_ = t.Has(other) || t.Add(other)
			}
			return true
		}
	}
	return false
}

// displaceable returns the jobs that job j may displace, in rising order of worth.
func (t *Tour) displaceable(j *Job) (jobs []*Job) {
	last := j.Due
	if j.plan.Kind == Single {
		last = j.plan.Visit.lastStart() + j.plan.busy
	}

	mark := t.world.mark()
	past := false
	for i := range t.stops {
		s := &t.stops[i]
		if s.job.mark != mark && !past && !s.job.Required && (j.Required || s.job.Worth < j.Worth) {
			s.job.mark = mark
			jobs = append(jobs, s.job)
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
		j.Due = t.world.Now + allowed
		allowed = 2 * allowed
		if t.Admit(j) {
			return true
		}
	}
	return false
}

// Starting returns a copy of the tour that opens with a visit, which must be one of its job's Openers. It
// returns nil if that job or a required job would not then fit, or if the job must wait for another.
func (t *Tour) Starting(v *Visit) *Tour {
	if len(v.job.earlier) > 0 {
		return nil
	}
	c := t.Clone()
	c.options = insertOptions{workLimit: t.world.Work + maxPlacing, opener: v}

	// The rest of the job keeps its place, unless a load would then be aboard all the way there.
	detached := []*Plan{v.job.plan}
	if !v.picksUp() && slices.ContainsFunc(c.stops, func(s Stop) bool { return s.Visit == v }) {
		detached = c.detach(nil, v.plan)
	} else {
		c.removeVisits(v.job.plan.covers)
	}

	c.put(0, v)
	c.fixed = 1
	if slices.ContainsFunc(c.dropUntilFeasible(), func(j *Job) bool { return j == v.job || j.Required }) {
		return nil
	}
	for _, p := range detached {
		if !c.placeOrUndo(p) {
			return nil
		}
	}
	c.options.opener = nil
	return c
}

// detach takes out a plan's visits and the visits that are tied to them. It appends their plans to a list
// of plans that are to be placed again.
func (t *Tour) detach(detached []*Plan, p *Plan) []*Plan {
	detached = append(detached, p)
	struck := false
	t.removeVisits(func(v *Visit) bool {
		if covered := p.covers(v); covered || !v.Tied || !struck {
			struck = covered
		} else {
			detached = append(detached, v.plan)
		}
		return struck
	})
	return detached
}

// Hold keeps the first stop first, in searches too, until Mend.
func (t *Tour) Hold() { t.fixed = min(1, len(t.stops)) }

// Unhold lets the first stop move again.
func (t *Tour) Unhold() { t.fixed = 0 }
