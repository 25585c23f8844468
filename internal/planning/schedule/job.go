// Package schedule keeps one robot's timetable feasible, and makes it as valuable as it can. The problem
// is orienteering with time windows, with precedence, alternatives, loads and recharging. A [Job] is a
// tree of visits to places, with alternatives. A [Tour] is an order of the visits of the jobs that fit.
//
// [Tour.Admit] adds a job by cheapest insertion, [Tour.Mend] restores feasibility after a change, and a
// [Search] improves a tour by ruin and recreate with simulated annealing.
//
// The package knows no mission, map or clock. Times are in seconds, and places are numbers. All work is
// counted in steps of a few nanoseconds each, so that a result does not depend on the speed of the
// machine.
package schedule

import (
	"cmp"
	"slices"
)

// Never is a time later than any other. It stands for no deadline.
const Never = 1e18

// Here is the place of a visit that can be made anywhere.
const Here = -1

// Visit is a piece of work that is never interrupted: going to a place, and a service there.
type Visit struct {
	Place, Exit   int     // where the service starts, and where it ends
	Opens, Closes float64 // s, the time window for the start of the service
	Service       float64 // s, the duration of the service
	Driven        float64 // s, the part of the service that is spent driving
	Variance      float64 // s², the variance of the service
	Quality       float64 // the highest share of its worth that the job can earn with this visit
	Cost          float64 // the worth that the visit uses up

	// Shut holds the spans in which the service may not start. They are sorted and disjoint.
	Shut []Span

	// Load is the net change of the room in use over the visit. It is negative for a visit that unloads. A job
	// unloads no more than it has aboard.
	Load float64

	// Peak is the most room that the visit needs at any moment, above the level on arrival.
	Peak float64

	// MaxAboard limits the seconds from the end of this visit to the start of the job's next visit that
	// Unloads, or else of the job's last visit. Zero is no limit.
	MaxAboard float64
	Unloads   bool

	// Takes and Frees tell apart the loads of one job, with a bit for each. Zero stands for any of them.
	Takes, Frees uint64

	// Tied makes the visit come directly after the last visit that must precede it. If no visit must
	// precede it, it comes first in the tour.
	Tied bool

	// Steps are the caller's names for what the visit does. They are unique within a job, except between
	// alternatives.
	Steps []int

	plan *Plan
	job  *Job

	// A visit must precede another visit of its job if both its rank and its mirrorRank are lower. Both
	// number the visits depth first, but mirrorRank takes the parts of an All or an Any in reverse.
	rank, mirrorRank int
}

// Job returns the job that the visit is part of.
func (v *Visit) Job() *Job { return v.job }

func (v *Visit) precedes(other *Visit) bool {
	return v.rank < other.rank && v.mirrorRank < other.mirrorRank
}

// lastStart returns the latest start that the visit's window and hours, and its job's deadline, allow.
func (v *Visit) lastStart() float64 {
	if v.job.overdue {
		return v.lastOpen(v.job.Due - v.Service)
	}
	return v.lastOpen(min(v.Closes, v.job.Due-v.Service))
}

// Kind is how a plan's parts combine.
type Kind uint8

// The kinds of plan.
const (
	Single   Kind = iota // one visit
	Sequence             // every part, in order
	All                  // every part
	Any                  // every part, in any order
)

// Plan is a way to do a job, or a part of one.
type Plan struct {
	Kind  Kind
	Visit *Visit
	Parts []*Plan

	parent      *Plan
	job         *Job
	first, last int     // the lowest and highest rank among the plan's visits
	quality     float64 // the quality of the best way to do the plan
	cost        float64 // the worth that the best way uses up
	busy        float64 // s, the service time of the best way
}

// gain returns the worth that the best way to do the plan earns, less its cost.
func (p *Plan) gain() float64 { return p.job.Worth*p.quality - p.cost }

// Pays reports whether the job would earn more than it uses up.
func (j *Job) Pays() bool { return j.plan.cost == 0 || j.plan.gain() > 0 }

// Busy returns the seconds of service that the best way to do the job needs.
func (j *Job) Busy() float64 { return j.plan.busy }

func (p *Plan) covers(v *Visit) bool { return v.job == p.job && p.first <= v.rank && v.rank <= p.last }

// Job is something worth doing, whole and on time.
type Job struct {
	Worth float64
	Due   float64 // s, the deadline, or Never

	// Required keeps the job in the tour, whatever else is lost.
	Required bool

	// Provisional marks a coming round of a repeating mission. It takes its time, room and charge, and adds
	// its value, but the time at which it is done counts in no delay.
	Provisional bool

	// Aboard is the part of World.Aboard that is this job's. Whatever a job still has aboard comes off after
	// its last stop.
	Aboard float64

	// Ease is how readily another robot could take the job if it is left out, from 0 to 1. Of jobs of equal
	// worth, a tour leaves out the one with the most ease.
	Ease float64

	// Thrifty makes the driving to the job's stops count as delay, in place of the time at which it is done.
	// It is for a job that gains nothing by being early: less driving leaves room for more jobs.
	Thrifty bool

	// Owner is any value of the caller's. The scheduler does not read it.
	Owner any

	plan    *Plan
	overdue bool // the job is required, and too late for its windows

	needs          []*Job // the jobs without which this job is not done
	earlier, later []*Job // the jobs that must come before this job, and after it

	// Scratch space. The figures are valid while mark is the latest that World.mark has returned.
	mark                    uint64
	quality, chance, finish float64
	anchoredBy              *Search // the search in which some of the job's stops may not move

	// Scratch space for one pass over the loads.
	lastStop int     // the position of the job's last stop
	carried  float64 // the room that the job has in use
}

// weight returns how much the time at which the job is done counts in a delay.
func (j *Job) weight() float64 {
	if j.Provisional || j.Thrifty {
		return 0
	}
	return j.Worth
}

// SetDue changes the deadline. It cancels any extension that Insist has given.
func (j *Job) SetDue(due float64) { j.Due, j.overdue = due, false }

// SetPlan gives a plan to a job that is in no tour. For a job in a tour, use Tour.Revise.
func (j *Job) SetPlan(p *Plan) {
	j.plan = p
	count := j.number(p, nil, 0)
	numberMirror(p, count)
}

// number ranks the visits of a plan from rank upwards, and works out the best way to do each part.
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
		p.quality = min(p.quality, part.quality)
		p.cost += part.cost
		p.busy += part.busy
	}
	if p.Kind == Any {
		slices.SortStableFunc(p.Parts, func(a, b *Plan) int { return cmp.Compare(b.gain(), a.gain()) })
		p.quality, p.cost, p.busy = p.Parts[0].quality, p.Parts[0].cost, p.Parts[0].busy
	}
	p.last = rank - 1
	return rank
}

// numberMirror sets the mirrorRank of a plan's visits, downwards from count-1. It returns the lowest that
// it has set.
func numberMirror(p *Plan, count int) int {
	if p.Kind == Single {
		p.Visit.mirrorRank = count - 1
		return count - 1
	}

	for i := range p.Parts {
		if p.Kind == Sequence {
			i = len(p.Parts) - 1 - i
		}
		count = numberMirror(p.Parts[i], count)
	}
	return count
}

// Openers returns the visits that could be the job's next.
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

// Follow makes the job come after an earlier job, which must not itself follow the job. If need is set,
// the job is not done without the earlier job.
func (j *Job) Follow(earlier *Job, need bool) {
	j.earlier = append(j.earlier, earlier)
	earlier.later = append(earlier.later, j)
	if need {
		j.needs = append(j.needs, earlier)
	}
}

// Unlink removes the links between a job that is over and all other jobs.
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

// ByWorth orders jobs by priority: required jobs first, then the most valuable, then the soonest due.
func ByWorth(a, b *Job) int {
	claim := func(j *Job) float64 {
		if j.Required {
			return Never
		}
		return j.Worth
	}
	return cmp.Or(cmp.Compare(claim(b), claim(a)), cmp.Compare(a.Due, b.Due))
}
