package agenda

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/milou-robot/milou/internal/planning/schedule"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/nodes/deliberator/internal/missions"
)

// Unscheduled returns the forecast of a mission that has no place in the timetable.
func (f *Forecaster) Unscheduled(m *missions.Mission, rough bool) missions.Forecast {
	forecast := f.unscheduledReason(m)
	forecast.Rough = rough
	return forecast
}

func (f *Forecaster) unscheduledReason(m *missions.Mission) missions.Forecast {
	for _, need := range m.Prerequisites() {
		if !f.a.tour.Has(&need.Job) {
			return missions.Forecast{Unscheduled: fmt.Sprintf("it needs mission %s, which does not fit", need.Name)}
		}
	}
	if !m.Job.Pays() {
		return missions.Forecast{Unscheduled: "its calls would use up more worth than it has", Impossible: true}
	}

	switch alone := f.a.world.Alone(&m.Job); {
	case alone != nil && m.Delayed:
		const reason = "meta-level control has put it aside, until the robot is idle or next schedules in detail"
		return missions.Forecast{Unscheduled: reason, Crowded: true}
	case alone != nil:
		return missions.Forecast{Unscheduled: f.explainCrowding(alone), Crowded: true}
	case f.beyondBattery(m):
		const reason = "it needs more charge at one go than the battery holds above its reserve"
		return missions.Forecast{Unscheduled: reason, Impossible: true}
	default:
		return missions.Forecast{Unscheduled: f.explainLate(m)}
	}
}

// beyondBattery reports whether a mission would not fit even with a full battery and no deadline.
func (f *Forecaster) beyondBattery(m *missions.Mission) bool {
	world := &f.a.world
	actual := world.Battery
	if actual == nil {
		return false
	}
	defer func() { world.Battery = actual }()

	full := *actual
	full.Level = 1 - full.Worn
	world.Battery = &full
	return world.Unbounded(&m.Job) == nil
}

// explainLate says why a mission would not fit even by itself.
func (f *Forecaster) explainLate(m *missions.Mission) string {
	a := f.a
	alone := a.world.Unbounded(&m.Job)
	if alone == nil {
		return "the robot has no way to do it"
	}

	now, stops, i := a.Beliefs.Now().Seconds(), alone.Stops(), a.Executive.Intention()
	finish, _ := alone.Finish(&m.Job)
	var reason string
	switch late := slices.IndexFunc(stops, func(s schedule.Stop) bool { return s.Start > s.Closes }); {
	case late >= 0:
		reason = explainWindow(&stops[late])
	case finish <= m.Job.Due:
		reason = "its steps cannot all be started within their windows"
	case i.Binds(m) && a.Beliefs.Now() > i.Until():
		reason = i.String() + " is taking longer than its deadline allows"
	case finish-m.Job.Due < 1:
		reason = "it would finish just after its deadline"
	default:
		reason = fmt.Sprintf("it needs %s, and has %s",
			text.Seconds(finish-now), text.Seconds(max(0, m.Job.Due-now)))
	}

	if i.Uninterruptible() && i.Mission != m {
		reason += fmt.Sprintf("; the robot is busy with %s for the first %s",
			i.Mission.Name, text.Seconds(a.world.Now-now))
	}
	charges := func(s schedule.Stop) bool { return s.Charging != nil && s.Charging.Enough > s.Charging.Arrive }
	if slices.ContainsFunc(stops, charges) {
		reason += "; that counts the time to charge"
	}
	return reason
}

// explainWindow names the step for which a stop starts too late.
func explainWindow(stop *schedule.Stop) string {
	closing := slices.MinFunc(missions.Of(stop.Job()).Steps(stop.Steps), func(x, y missions.Step) int {
		_, first := x.Window()
		_, second := y.Window()
		return cmp.Or(cmp.Compare(first, second), y.Node-x.Node)
	})
	return fmt.Sprintf("%s would start %s after its window closes at %s",
		closing, text.Seconds(stop.Start-stop.Closes), text.Span(closing.Task().Closes))
}

// explainCrowding names the missions that take the time which a mission would need by itself.
func (f *Forecaster) explainCrowding(alone *schedule.Tour) string {
	const maxNamed = 3

	own := alone.Stops()
	from, until := own[0].Start-own[0].Leg.Time, own[len(own)-1].End()+alone.Slack()

	var rivals []*schedule.Job
	for _, s := range firstN(f.a.tour.Stops(), schedule.Head) {
		if s.End() > from && s.Start-s.Leg.Time < until && !slices.Contains(rivals, s.Job()) {
			rivals = append(rivals, s.Job())
		}
	}
	f.a.world.Work += len(rivals) * len(rivals)
	if len(rivals) == 0 {
		return "there is no room for it without giving up more worth than it has"
	}

	slices.SortStableFunc(rivals, schedule.ByWorth)
	var names []string
	for _, job := range firstN(rivals, maxNamed) {
		names = append(names, missions.Of(job).Name)
	}
	if len(rivals) > maxNamed {
		names = append(names, fmt.Sprintf("%d more", len(rivals)-maxNamed))
	}
	return fmt.Sprintf("the time goes to %s; room for it would cost more worth than it adds",
		text.List(names, "and"))
}
