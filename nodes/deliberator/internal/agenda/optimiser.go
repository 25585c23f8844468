package agenda

import (
	"github.com/milou-robot/milou/internal/planning/schedule"
	"github.com/milou-robot/milou/nodes/deliberator/internal/missions"
)

// optimiser runs the searches for a better timetable: a short one in a review, and a long
// one in spare cycles.
type optimiser struct {
	a        *Agenda
	search   *schedule.Search // nil unless one is under way
	searches uint64           // how many searches there have been; it seeds the next
	credit   int              // the steps of search that new missions have earned

	unsurveyed bool             // a search may need travel times that the navigator has not been asked for
	survey     *estimateRequest // the latest request for lacking travel times, or nil
}

// Optimise uses a cycle in which no review is under way, and reports whether it has changed the timetable.
func (a *Agenda) Optimise() (changed bool) { return a.strategy.optimise() }

// work asks for the travel times that are lacking, and then searches for as long as the problem deserves.
func (o *optimiser) work() (changed bool) {
	a := o.a
	switch {
	case o.search != nil:
		return o.search.Work(a.budget()) && o.adoptBest()
	case o.survey != nil && a.Estimates.awaited(o.survey):
	case o.unsurveyed:
		o.surveyNext()
	case a.Executive.Intention() != nil && o.credit > 2*thorough.effort && a.Meta.MayOptimise():
		a.Refresh()
		a.tour.Hold()
		o.search = o.newSearch(a.tour, o.credit)
	}
	return false
}

func (o *optimiser) adoptBest() (changed bool) {
	before := o.a.tour
	o.a.Invalidate()
	changed = o.a.tour != before
	if changed {
		o.a.Refresh()
	}
	return changed
}

// surveyNext asks for some more travel times, and calls for a review once none is lacking.
func (o *optimiser) surveyNext() {
	if legs := o.a.Estimates.lackingLegs(); len(legs) > 0 {
		o.survey = &estimateRequest{legs: legs}
		o.a.Estimates.ask(o.survey)
		return
	}

	if o.survey != nil {
		o.a.Events.Remind("the navigator has told of more ways")
	}
	o.unsurveyed, o.survey = false, nil
}

// stop ends any search, whose best becomes the timetable, and returns the steps that it took.
func (o *optimiser) stop() (spent int) {
	if o.search == nil {
		return 0
	}
	spent = o.search.Spent()
	o.a.tour, o.search = o.search.Best(), nil
	o.credit = max(0, o.credit-spent)
	return spent
}

// earn gives credit for a new mission. When a quarter of the problem is new, that earns a thorough search.
func (o *optimiser) earn(m *missions.Mission) {
	const renewal = 4

	whole := o.fullEffort()
	o.credit = min(whole, o.credit+whole*renewal*len(m.Job.Openers())/o.size())
}

// size returns about how many visits there are to choose from.
func (o *optimiser) size() int { return max(len(o.a.tour.Stops()), len(o.a.jobs)) }

// fullEffort returns the steps that a thorough search of the whole problem takes.
func (o *optimiser) fullEffort() int { return schedule.Effort(o.size()) }

func (o *optimiser) newSearch(t *schedule.Tour, effort int) *schedule.Search {
	o.searches++
	return t.Search(o.a.contenders(t), effort, o.searches)
}
