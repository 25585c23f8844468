package bench

import (
	"cmp"
	"math"
	"slices"

	"github.com/milou-robot/milou/internal/planning/schedule"
	"github.com/milou-robot/milou/nodes/deliberator"
)

// baselines holds the strategies that Milou's scheduler is compared with, by name.
var baselines = map[string]deliberator.Baseline{
	// The most important first, and of those the soonest due.
	"imp": dispatchRule(schedule.ByWorth),

	// Earliest deadline first.
	"edf": dispatchRule(func(a, b *schedule.Job) int { return cmp.Compare(a.Due, b.Due) }),

	// First in, first out.
	"fifo": dispatchRule(func(_, _ *schedule.Job) int { return 0 }),

	nearest: nearestFirst{},
}

const nearest = "nearest"

// dispatchRule is a baseline that finishes the present mission if it can. It then takes the missions in the
// rule's order, and leaves out any that would be late. Ties go by the order of arrival.
type dispatchRule func(a, b *schedule.Job) int

// Place implements deliberator.Baseline.
func (dispatchRule) Place(tour *schedule.Tour, job *schedule.Job) { tour.Append(job) }

// Order implements deliberator.Baseline.
func (rule dispatchRule) Order(
	world *schedule.World, jobs []*schedule.Job, begun func(*schedule.Job) bool,
) *schedule.Tour {
	rank := func(j *schedule.Job) int {
		if begun(j) {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(jobs, func(a, b *schedule.Job) int { return cmp.Or(rank(a)-rank(b), rule(a, b)) })

	tour := schedule.New(world)
	for _, job := range jobs {
		tour.Append(job)
	}
	return tour
}

// nearestFirst is a baseline that finishes the present mission if it can, and then always takes the one that
// starts nearest. It leaves out any that would be late.
type nearestFirst struct{ dispatchRule }

// Order implements deliberator.Baseline.
func (nearestFirst) Order(
	world *schedule.World, jobs []*schedule.Job, begun func(*schedule.Job) bool,
) *schedule.Tour {
	tour := schedule.New(world)
	for len(jobs) > 0 {
		from, at := world.Start, world.Now
		for _, stop := range tour.Stops() {
			if at = stop.End(); stop.Exit != schedule.Here {
				from = stop.Exit
			}
		}
		away := func(j *schedule.Job) float64 {
			if begun(j) || j.Aboard > 0 {
				return -1
			}
			least := math.Inf(1)
			for _, visit := range j.Openers() {
				if visit.Place == from || visit.Place == schedule.Here {
					return 0
				}
				least = min(least, world.Travel(from, visit.Place, at).Time)
			}
			return least
		}

		next := slices.MinFunc(jobs, func(a, b *schedule.Job) int { return cmp.Compare(away(a), away(b)) })
		tour.Append(next)
		jobs = slices.DeleteFunc(jobs, func(j *schedule.Job) bool { return j == next })
	}
	return tour
}
