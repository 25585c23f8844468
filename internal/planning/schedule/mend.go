package schedule

import "slices"

// maxWeighed jobs are dropped with care. After that, each that is late goes.
const maxWeighed = 8

// Mend times the tour afresh, and drops jobs until it is feasible: any that
// cannot be on time at all, and otherwise those of least worth. It returns them.
func (t *Tour) Mend() (dropped []*Job) {
	t.fixed = 0
	for i := range t.stops {
		t.stops[i].from, t.stops[i].closes = unknown, t.stops[i].lastStart()
	}
	t.world.Work += 4 * len(t.stops)
	return t.settle()
}

func (t *Tour) settle() (dropped []*Job) {
	for round := 0; ; round++ {
		broken := t.retime(0)
		if broken == whole {
			return dropped
		}

		victims := []*Job{t.victim(broken)}
		if round >= maxWeighed {
			victims = append(victims, t.stragglers()...)
		}
		dropped = append(dropped, t.remove(victims)...)
	}
}

// victim chooses the job to drop, so that a stop may be on time.
func (t *Tour) victim(broken int) *Job {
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

	victim := late
	for i := broken - 1; i >= 0; i-- {
		if j := t.stops[i].job; !spared(j) && (spared(victim) || j.Worth < victim.Worth) {
			victim = j
		}
	}
	return victim
}

// stragglers returns the jobs that are late even if all such before them are skipped.
func (t *Tour) stragglers() (late []*Job) {
	w := t.world
	w.Work += 4 * len(t.stops)

	now, at := w.Now, w.Start
	for i := range t.stops {
		s := &t.stops[i]
		start := max(now+w.reach(at, s.Visit, now).Time, s.Opens)
		if start > s.closes+rounding && !s.job.Required {
			late = append(late, s.job)
		} else if now = start + s.Service; s.Exit != Here {
			at = s.Exit
		}
	}
	return late
}

// Remove takes out jobs, and those that need them, and returns them all.
func (t *Tour) Remove(unwanted func(*Job) bool) (removed []*Job) {
	mark := t.world.mark()
	gone := func(j *Job) bool { return j.mark == mark }

	t.strike(func(v *Visit) bool {
		if j := v.job; !gone(j) && (unwanted(j) || slices.ContainsFunc(j.needs, gone)) {
			j.mark, removed = mark, append(removed, j)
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

// Revise gives a job a new plan, as after a step is done or an outline is
// expanded. Each new visit takes the place of the old one that had its steps. If
// those do not make up the whole plan, the job is taken out. The tour then needs Mend.
func (t *Tour) Revise(j *Job, p *Plan) {
	positions := map[int]int{} // by step
	for i := range t.stops {
		if t.stops[i].job == j {
			for _, step := range t.stops[i].Steps {
				positions[step] = i
			}
		}
	}
	t.world.Work += len(t.stops) + 10*len(positions)

	j.SetPlan(p)
	heirs, complete := p.within(nil, positions)
	if !complete {
		t.remove([]*Job{j})
		return
	}

	// A visit that is tied goes after the last that must precede it, or else first.
	after := make(map[*Visit]int, len(heirs))
	for i, v := range heirs {
		if after[v] = positions[v.Steps[0]]; v.Tied {
			after[v] = -1
			for _, other := range heirs[:i] {
				if other.precedes(v) {
					after[v] = max(after[v], after[other])
				}
			}
		}
	}
	slices.SortStableFunc(heirs, func(a, b *Visit) int { return after[a] - after[b] })

	stops := make([]Stop, 0, len(t.stops)+len(heirs))
	for i := -1; i < len(t.stops); i++ {
		if i >= 0 && t.stops[i].job != j {
			stops = append(stops, t.stops[i])
		}
		for ; len(heirs) > 0 && after[heirs[0]] == i; heirs = heirs[1:] {
			stops = append(stops, Stop{Visit: heirs[0], from: unknown})
		}
	}
	t.stops, t.reckoned = stops, false
}

// within adds to a list the visits that do a plan by none but the given steps.
func (p *Plan) within(visits []*Visit, steps map[int]int) (_ []*Visit, complete bool) {
	if p.Kind == Single {
		lacking := func(step int) bool { _, has := steps[step]; return !has }
		return append(visits, p.Visit), !slices.ContainsFunc(p.Visit.Steps, lacking)
	}

	for _, part := range p.Parts {
		more, complete := part.within(visits, steps)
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
