package agenda

import (
	"slices"

	"github.com/milou-robot/milou/internal/planning/schedule"
	"github.com/milou-robot/milou/nodes/deliberator/internal/missions"
)

// maxLongShots is how many missions with no place are looked at as long shots.
const maxLongShots = 8

// LongShot returns the next step of a mission that has no place in the timetable, but would be on time if all
// went well. The timetable must have the slack for the way there and back, and start with nothing of more
// worth. With no such mission, it returns the zero step.
func (a *Agenda) LongShot() missions.Step {
	minWorth := 0.0
	if first := a.View().First(); first != nil {
		if first.Tied || first.Charging != nil {
			return missions.Step{}
		}
		minWorth = first.Job().Worth
	}

	outsiders := slices.DeleteFunc(a.tour.Outsiders(a.jobs), func(job *schedule.Job) bool {
		m := missions.Of(job)
		return job.Provisional || m.Forecast.Crowded || m.Help != nil || len(m.Parts) > 0 || m.Linked() ||
			job.Worth < minWorth && job != a.world.Held
	})
	if i := slices.Index(outsiders, a.world.Held); i > 0 {
		outsiders[0], outsiders[i] = outsiders[i], outsiders[0]
	}
	if len(outsiders) == 0 || a.Battery.DockFailed() {
		return missions.Step{}
	}

	slack := a.tour.Slack()
	a.setOptimistic(true)
	defer a.setOptimistic(false)

	for _, job := range firstN(outsiders, maxLongShots) {
		alone := a.world.Alone(job)
		if alone == nil {
			continue
		}
		first := &alone.Stops()[0]
		finish, _ := alone.Finish(job)
		due := a.View().Departure(first) <= a.Beliefs.Now().Seconds()
		if first.Charging == nil && due && 3*(finish-a.world.Now) < slack {
			return missions.FirstOf(first.Visit)
		}
	}
	return missions.Step{}
}

// setOptimistic has the scheduler go by the best that could happen, or again by what is expected.
func (a *Agenda) setOptimistic(optimistic bool) {
	a.Beliefs.Travel.Optimistic, a.world.Pause = optimistic, a.pause()
	if optimistic {
		a.world.Pause = 0
	}
	a.world.ClearLegCache()
}
