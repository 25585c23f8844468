package schedule

import (
	"cmp"
	"slices"
)

// maxDiscount is how much less it costs to leave out a job that is as easy as can be to pass on. It is a
// share of one unit of worth, or of the lowest worth of any job if that is less. So a job never makes way for
// one that is worth a whole unit less.
const maxDiscount = 0.3

// discount returns how much less than its worth is lost if a job is left out, since another robot may do it.
func (w *World) discount(j *Job) float64 { return maxDiscount * min(1, w.minWorth) * j.Ease }

// exchanged returns a copy of the tour with job j in place of one job that is easier to pass on, and of no
// more worth. It returns nil if there is no such exchange.
func (t *Tour) exchanged(j *Job) *Tour {
	w := t.world
	var rivals []*Job
	for i := range min(Head, len(t.stops)) {
		other := t.stops[i].job
		if other.Ease > j.Ease && other.Worth <= j.Worth && !other.Required && !other.linked() &&
			(t.fixed == 0 || other != t.stops[0].job) && !slices.Contains(rivals, other) {
			rivals = append(rivals, other)
		}
	}
	slices.SortStableFunc(rivals, func(a, b *Job) int {
		return cmp.Compare(a.Worth-w.discount(a), b.Worth-w.discount(b))
	})

	limit := w.Work + maxPlacing
	trial := &Tour{}
	for _, rival := range rivals {
		if w.Work > limit {
			break
		}
		trial.copy(t)
		if trial.removeVisits(rival.plan.covers) == feasible && trial.Add(j) {
			trial.Add(rival)
			return trial
		}
	}
	return nil
}
