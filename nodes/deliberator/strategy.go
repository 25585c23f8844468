package deliberator

import (
	"cmp"
	"slices"

	"github.com/milou-robot/milou/internal/planning/schedule"
)

// Strategy is how missions are ordered. All but the first are for comparison.
type Strategy int

// The strategies. Each of the others finishes the mission in hand if it can, and
// then takes the first by its rule that can still be on time.
const (
	AMSIA      Strategy = iota // the most valuable timetable
	Importance                 // the most important, and of those the soonest due
	Deadline                   // the soonest due
	Arrival                    // the first to come
)

// orderByRule makes the timetable of a strategy for comparison.
func (d *Node) orderByRule() {
	begun := func(j *schedule.Job) int {
		if m := missionOf(j); d.floor == m || d.intention != nil && d.intention.mission == m {
			return 0
		}
		return 1
	}

	jobs := slices.Clone(d.jobs)
	slices.SortStableFunc(jobs, func(a, b *schedule.Job) int {
		order := 0
		switch d.Strategy {
		case Importance:
			order = schedule.ByWorth(a, b)
		case Deadline:
			order = cmp.Compare(a.Due, b.Due)
		}
		return cmp.Or(cmp.Compare(begun(a), begun(b)), order)
	})

	d.tour = schedule.New(&d.world)
	for _, job := range jobs {
		d.tour.Append(job)
	}
}
