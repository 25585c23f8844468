// Package schedule keeps one robot's timetable feasible, and makes it as
// valuable as it can. A job is a tree of visits to places, with alternatives; a
// tour is an order of the visits of the jobs that fit.
//
// It knows no mission, map or clock. Times are in seconds, places are numbers,
// and all work is counted in steps of a few nanoseconds each.
package schedule

import (
	"cmp"
	"slices"
)

// Never is the time of what has no deadline.
const Never = 1e18

// Here is the place of a visit that can be made anywhere.
const Here = -1

// Visit is work that nothing comes between: going to a place, and a service there.
type Visit struct {
	Place, Exit   int     // where the service starts and ends
	Opens, Closes float64 // the window for its start
	Service       float64
	Driven        float64 // so much of the service is driving
	Doubt         float64 // s², the variance of the service
	Quality       float64 // the most of its job's worth that it leaves
	Cost          float64 // the worth that it uses up

	// Tied has it follow at once the last visit that must precede it, or with
	// none, come first of all.
	Tied bool

	// Steps name what it does, for the owner. They are unique within a job, but
	// for alternatives.
	Steps []int

	plan *Plan
	job  *Job

	// A visit must precede another of its job if both of these are lower. The
	// second counts the parts of an All backwards.
	rank, mirror int
}

// Job returns the job that the visit is part of.
func (v *Visit) Job() *Job { return v.job }

func (v *Visit) precedes(other *Visit) bool { return v.rank < other.rank && v.mirror < other.mirror }

// lastStart is the window's close, with the job's deadline.
func (v *Visit) lastStart() float64 {
	if v.job.overdue {
		return v.job.Due - v.Service
	}
	return min(v.Closes, v.job.Due-v.Service)
}

// Kind is how a plan's parts combine.
type Kind uint8

// The kinds of plan.
const (
	Single   Kind = iota // one visit
	Sequence             // every part, in order
	All                  // every part
	Any                  // one part
)

// Plan is a way to do a job, or a part of one.
type Plan struct {
	Kind  Kind
	Visit *Visit
	Parts []*Plan

	parent      *Plan
	job         *Job
	first, last int     // the ranks of its visits
	quality     float64 // that of the best way to do it
	cost        float64 // and the worth that this uses up
	busy        float64 // the service that it needs at that quality
}

// gain is the worth that is left by the best way to do the plan.
func (p *Plan) gain() float64 { return p.job.Worth*p.quality - p.cost }

// Pays reports whether the job would earn more than it uses up.
func (j *Job) Pays() bool { return j.plan.cost == 0 || j.plan.gain() > 0 }

// Busy returns the service that the best way to do the job needs.
func (j *Job) Busy() float64 { return j.plan.busy }

func (p *Plan) covers(v *Visit) bool { return v.job == p.job && p.first <= v.rank && v.rank <= p.last }

// Job is something worth doing, whole and on time.
type Job struct {
	Worth float64
	Due   float64

	// Required keeps it in the tour, whatever else is at stake.
	Required bool

	// Owner is for the caller.
	Owner any

	plan                  *Plan
	overdue               bool // it is required, and too late for its windows
	needs, earlier, later []*Job

	// Scratch space, which holds while the mark is the world's latest.
	mark                    uint64
	quality, chance, finish float64
	anchoredBy              *Search
}

// SetDue changes the deadline. It ends any reprieve that Insist has given.
func (j *Job) SetDue(due float64) { j.Due, j.overdue = due, false }

// SetPlan gives a plan to a job that is in no tour. Otherwise see Tour.Revise.
func (j *Job) SetPlan(p *Plan) {
	j.plan = p
	count := j.number(p, nil, 0)
	mirror(p, count)
}

func (j *Job) number(p, parent *Plan, rank int) (next int) {
	p.parent, p.job, p.first = parent, j, rank
	if p.Kind == Single {
		p.last, p.quality, p.cost, p.busy = rank, p.Visit.Quality, p.Visit.Cost, p.Visit.Service
		p.Visit.plan, p.Visit.job, p.Visit.rank = p, j, rank
		return rank + 1
	}

	p.quality, p.cost, p.busy = 1, 0, 0
	for _, part := range p.Parts {
		rank = j.number(part, p, rank)
		p.quality, p.cost, p.busy = min(p.quality, part.quality), p.cost+part.cost, p.busy+part.busy
	}
	if p.Kind == Any {
		slices.SortStableFunc(p.Parts, func(a, b *Plan) int { return cmp.Compare(b.gain(), a.gain()) })
		p.quality, p.cost, p.busy = p.Parts[0].quality, p.Parts[0].cost, p.Parts[0].busy
	}
	p.last = rank - 1
	return rank
}

// mirror numbers a plan's visits downwards, from below a count.
func mirror(p *Plan, count int) int {
	if p.Kind == Single {
		p.Visit.mirror = count - 1
		return count - 1
	}

	for i := range p.Parts {
		if p.Kind == Sequence {
			i = len(p.Parts) - 1 - i
		}
		count = mirror(p.Parts[i], count)
	}
	return count
}

// Openers returns the visits with which the job could go on.
func (j *Job) Openers() []*Visit { return j.plan.openers(nil) }

func (p *Plan) openers(visits []*Visit) []*Visit {
	switch p.Kind {
	case Single:
		return append(visits, p.Visit)
	case Sequence:
		return p.Parts[0].openers(visits)
	default:
		for _, part := range p.Parts {
			visits = part.openers(visits)
		}
		return visits
	}
}

// Follow has the job come after another, which must not follow it. With need,
// it is not done without the other.
func (j *Job) Follow(earlier *Job, need bool) {
	j.earlier, earlier.later = append(j.earlier, earlier), append(earlier.later, j)
	if need {
		j.needs = append(j.needs, earlier)
	}
}

// Unlink frees others from a job that is over.
func (j *Job) Unlink() {
	isJob := func(other *Job) bool { return other == j }
	for _, other := range j.later {
		other.earlier = slices.DeleteFunc(other.earlier, isJob)
		other.needs = slices.DeleteFunc(other.needs, isJob)
	}
	for _, other := range j.earlier {
		other.later = slices.DeleteFunc(other.later, isJob)
	}
	j.needs, j.earlier, j.later = nil, nil, nil
}

func (j *Job) linked() bool { return len(j.earlier)+len(j.later) > 0 }

// simple reports whether the job is one visit, which may go anywhere in a tour.
func (j *Job) simple() bool { return j.plan.Kind == Single && !j.linked() && !j.plan.Visit.Tied }

// ByWorth orders jobs by how strong their claim is: the required ones, then the
// most valuable, then the soonest due.
func ByWorth(a, b *Job) int {
	claim := func(j *Job) float64 {
		if j.Required {
			return Never
		}
		return j.Worth
	}
	return cmp.Or(cmp.Compare(claim(b), claim(a)), cmp.Compare(a.Due, b.Due))
}
