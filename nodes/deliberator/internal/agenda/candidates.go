package agenda

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/planning/schedule"
	"github.com/milou-robot/milou/nodes/deliberator/internal/missions"
)

const (
	// An intention is left for a candidate of like value only if that is cheaper by the scheduler's loyalty,
	// and by switchShare of the intention's own cost.
	switchShare = 0.1

	// noReturn is how long a step that was left is not gone back to, unless that saves a deadline or
	// nothing else is left.
	noReturn = time.Minute
)

// Candidate is a timetable that is not empty, and how it is expected to turn out.
type Candidate struct {
	*schedule.Tour
	schedule.Appraisal
}

// FirstStop returns the candidate's first stop.
func (c Candidate) FirstStop() *schedule.Stop { return &c.Stops()[0] }

// FirstStep returns the candidate's first step.
func (c Candidate) FirstStep() missions.Step { return missions.FirstOf(c.FirstStop().Visit) }

// startCandidates makes the timetable as it stands the only candidate, unless it is empty.
func (r *Review) startCandidates() {
	if t := r.a.tour; len(t.Stops()) > 0 {
		r.Candidates = []Candidate{{t, t.Appraise()}}
	}
}

// alternatives returns the visits to compare with the timetable's first: the visit that is intended, the
// nearest others of the same mission, and the next of other missions.
func (r *Review) alternatives() (openers []*schedule.Visit) {
	a, stops := r.a, r.a.tour.Stops()
	if len(stops) == 0 || stops[0].Tied || a.Executive.Intention().Uninterruptible() {
		return nil
	}

	taken := []missions.Step{missions.FirstOf(stops[0].Visit)}
	add := func(v *schedule.Visit, limit int) {
		if s := missions.FirstOf(v); len(openers) < limit && !v.Job().Provisional && !slices.Contains(taken, s) {
			openers, taken = append(openers, v), append(taken, s)
		}
	}

	if held := a.world.Held; held != nil {
		if i := slices.IndexFunc(stops, func(s schedule.Stop) bool { return a.world.Holds(s.Visit) }); i > 0 {
			add(stops[i].Visit, 1)
		} else if i := slices.IndexFunc(held.Openers(), a.world.Holds); i >= 0 {
			add(held.Openers()[i], 1)
		}
	}

	own := stops[0].Job().Openers()
	slices.SortStableFunc(own, func(x, y *schedule.Visit) int {
		return cmp.Compare(a.View().CostTo(x), a.View().CostTo(y))
	})
	for _, v := range own {
		add(v, max(1, r.reviewer.alternatives-1))
	}

	seen := []*schedule.Job{stops[0].Job()}
	for _, stop := range firstN(stops, expandedSteps) {
		if !slices.Contains(seen, stop.Job()) {
			seen = append(seen, stop.Job())
			add(stop.Visit, r.reviewer.alternatives)
		}
	}
	if outsiders := a.contenders(a.tour); len(outsiders) > 0 {
		add(outsiders[0].Openers()[0], r.reviewer.alternatives)
	}
	return openers
}

// compare finds a candidate for each alternative first visit, and puts all candidates in order.
func (r *Review) compare() (done bool) {
	const effort = cycleBudget / 16

	a := r.a
	for ; len(r.openers) > 0; r.openers = r.openers[1:] {
		if a.budget() <= 0 {
			return false
		}
		if t := a.tour.Starting(r.openers[0]); t != nil {
			search := a.optimiser.newSearch(t, min(effort, a.optimiser.fullEffort()))
			search.Work(effort)
			t = search.Best()
			r.Candidates = append(r.Candidates, Candidate{t, t.Appraise()})
		} else if a.world.Held != nil && a.world.Holds(r.openers[0]) {
			r.IntentionMisfits = true
		}
	}

	slices.SortStableFunc(r.Candidates, func(x, y Candidate) int { return cmp.Compare(y.Score, x.Score) })
	return true
}

// Committed reports whether the candidates were made for a robot with an intention that it could leave.
func (r *Review) Committed() bool { return r.a.world.Held != nil }

// NearestOfBest chooses for a robot with no intention. It returns the candidate with the nearest first step
// among those that are as good as the best, as far as estimates can tell. What is done early stays done,
// whatever happens next.
func (r *Review) NearestOfBest() Candidate {
	view, best := r.a.View(), r.Candidates[0]
	equals := slices.DeleteFunc(slices.Clone(r.Candidates), func(c Candidate) bool {
		return c.Value < best.Value-view.SameValue()/10 || c.Delay > best.Delay+SameSeconds ||
			c.FirstStep().Mission != best.FirstStep().Mission
	})
	return slices.MinFunc(equals, func(x, y Candidate) int {
		return cmp.Compare(view.CostTo(x.FirstStop().Visit), view.CostTo(y.FirstStop().Visit))
	})
}

// Verdict chooses for a robot with an intention. It returns the candidate that keeps to the intention, if
// there is one, and the candidate to follow. Both are nil if there is no candidate.
func (r *Review) Verdict() (held, best *Candidate) {
	keeps := func(c Candidate) bool { return r.a.Executive.Intention().Is(c.FirstStep()) }
	if at := slices.IndexFunc(r.Candidates, keeps); at >= 0 {
		held = &r.Candidates[at]
	}
	for i, c := range r.Candidates {
		if held == nil || r.displaces(c, *held) {
			return held, &r.Candidates[i]
		}
	}
	return held, held
}

// displaces reports whether a candidate is enough better to leave the intention for.
func (r *Review) displaces(c, held Candidate) bool {
	view := r.a.View()
	if gain := c.Value - held.Value; math.Abs(gain) > view.SameValue() {
		return gain > 0
	}

	if r.JustLeft(c.FirstStep()) {
		return false
	}
	ownCost := min(held.Delay, view.CostTo(held.FirstStop().Visit))
	return held.Delay-c.Delay > max(r.a.world.SwitchPenalty, switchShare*ownCost)
}

// JustLeft reports whether the robot has left a step too lately to go back to it for a saving of time.
func (r *Review) JustLeft(s missions.Step) bool {
	a := s.Mission.Attempts()[s.Node]
	return a != nil && a.Left && r.a.Beliefs.Now()-a.LeftAt < noReturn
}

// Waiting reports whether the intention is a wait that has begun, which is left only for a great saving.
func (r *Review) Waiting() bool { return r.a.world.SwitchPenalty == waitLoyalty }

// Follow makes a candidate the timetable.
func (r *Review) Follow(c Candidate) { r.a.tour = c.Tour }
