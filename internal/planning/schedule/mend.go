package schedule

import "slices"

// maxDroppedSingly is how many jobs are dropped one at a time, by worth. After that, every late job is
// dropped at once.
const maxDroppedSingly = 8

// Mend times the tour afresh, and drops jobs until it is feasible: any job that cannot be on time at all,
// and otherwise the jobs of least worth. It returns the dropped jobs.
func (t *Tour) Mend() (dropped []*Job) {
	t.fixed = 0
	for i := range t.stops {
		t.stops[i].from = unknown
		t.stops[i].closes = t.stops[i].lastStart()
		t.uses.note(t.stops[i].Visit)
	}
	t.world.Work += 4 * len(t.stops)
	return t.dropUntilFeasible()
}

func (t *Tour) dropUntilFeasible() (dropped []*Job) {
	for round := 0; ; round++ {
		broken := t.retime(0)
		if broken == feasible {
			return dropped
		}

		victims := []*Job{t.jobToDrop(broken)}
		if round >= maxDroppedSingly {
			victims = append(victims, t.lateJobs()...)
		}
		dropped = append(dropped, t.remove(victims)...)
	}
}

// jobToDrop chooses the job to drop so that the stop at position broken may be on time, and have room.
func (t *Tour) jobToDrop(broken int) *Job {
	late := t.stops[broken].job
	if late.plan.Visit != nil && late.plan.Visit.Quality > 0 && t.world.Alone(late) == nil ||
		t.stops[broken].Start > Never {
		return late
	}

	var opener *Job
	if t.fixed > 0 {
		opener = t.stops[0].job
	}
	spared := func(j *Job) bool { return j.Required || j == opener }

	helps := func(int) bool { return true }
	if t.overloaded(broken) {
		helps = func(i int) bool { return t.stops[i].Load > 0 && t.stops[i].job.lastStop >= broken }
		t.findLastStops()
	}

	victim := late
	for i := broken - 1; i >= 0; i-- {
		if j := t.stops[i].job; helps(i) && !spared(j) && (spared(victim) || j.Worth < victim.Worth) {
			victim = j
		}
	}
	return victim
}

// lateJobs returns the jobs that are late even if every late job before them is skipped.
func (t *Tour) lateJobs() (late []*Job) {
	w := t.world
	w.Work += 4 * len(t.stops)

	now, at := w.Now, w.Start
	for i := range t.stops {
		s := &t.stops[i]
		start := s.nextOpen(max(now+w.reach(at, s.Visit, now).Time, s.Opens))
		if start > s.closes+rounding && !s.job.Required {
			late = append(late, s.job)
			continue
		}
		now = start + s.Service
		if s.Exit != Here {
			at = s.Exit
		}
	}
	return late
}

// Remove takes out the unwanted jobs and the jobs that need them, and returns them all.
func (t *Tour) Remove(unwanted func(*Job) bool) (removed []*Job) {
	mark := t.world.mark()
	gone := func(j *Job) bool { return j.mark == mark }

	t.removeVisits(func(v *Visit) bool {
		if j := v.job; !gone(j) && (unwanted(j) || slices.ContainsFunc(j.needs, gone)) {
			j.mark = mark
			removed = append(removed, j)
		}
		return gone(v.job)
	})
	return removed
}

func (t *Tour) remove(jobs []*Job) []*Job {
	const few = 16
	if len(jobs) <= few {
		return t.Remove(func(j *Job) bool { return slices.Contains(jobs, j) })
	}

	set := make(map[*Job]bool, len(jobs))
	for _, j := range jobs {
		set[j] = true
	}
	return t.Remove(func(j *Job) bool { return set[j] })
}

// Revise gives a job a new plan, as when a step is done or an outline is expanded. Each new visit takes
// the position of the old visit that had its steps. If the old steps do not make up the whole plan, the
// job is taken out. The tour then needs Mend.
func (t *Tour) Revise(j *Job, p *Plan) {
	positions := map[int]int{} // the position in the tour of each of the job's steps
	for i := range t.stops {
		if t.stops[i].job == j {
			for _, step := range t.stops[i].Steps {
				positions[step] = i
			}
		}
	}
	t.world.Work += len(t.stops) + 10*len(positions)

	j.SetPlan(p)
	revised, complete := p.visitsUsing(nil, positions)
	if !complete {
		t.remove([]*Job{j})
		return
	}

	// A tied visit goes after the last visit that must precede it, or else first.
	after := make(map[*Visit]int, len(revised))
	for i, v := range revised {
		after[v] = positions[v.Steps[0]]
		if v.Tied {
			after[v] = -1
			for _, other := range revised[:i] {
				if other.precedes(v) {
					after[v] = max(after[v], after[other])
				}
			}
		}
	}
	slices.SortStableFunc(revised, func(a, b *Visit) int { return after[a] - after[b] })

	stops := make([]Stop, 0, len(t.stops)+len(revised))
	for i := -1; i < len(t.stops); i++ {
		if i >= 0 && t.stops[i].job != j {
			stops = append(stops, t.stops[i])
		}
		for ; len(revised) > 0 && after[revised[0]] == i; revised = revised[1:] {
			stops = append(stops, Stop{Visit: revised[0], from: unknown})
			t.uses.note(revised[0])
		}
	}
	t.stops = stops
	t.backwardValid = false
}

// visitsUsing appends the visits that do a plan with only the given steps, and reports whether there is
// such a way.
func (p *Plan) visitsUsing(visits []*Visit, steps map[int]int) (_ []*Visit, complete bool) {
	if p.Kind == Single {
		lacking := func(step int) bool { _, has := steps[step]; return !has }
		return append(visits, p.Visit), !slices.ContainsFunc(p.Visit.Steps, lacking)
	}

	for _, part := range p.Parts {
		more, complete := part.visitsUsing(visits, steps)
		switch {
		case p.Kind == Any && complete:
			return more, true
		case p.Kind == Any:
		case !complete:
			return nil, false
		default:
			visits = more
		}
	}
	return visits, p.Kind != Any
}
