package agenda

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/milou-robot/milou/internal/model/calendar"
	"github.com/milou-robot/milou/internal/planning/schedule"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/nodes/deliberator/internal/clock"
	"github.com/milou-robot/milou/nodes/deliberator/internal/missions"
	"github.com/milou-robot/milou/nodes/deliberator/internal/travel"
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
		return missions.Forecast{Unscheduled: cmp.Or(f.explainLoads(m), f.explainCrowding(alone)), Crowded: true}
	case f.wouldBeShutIn(m):
		const reason = "a door's hours would shut the robot in for longer than its charge lasts"
		return missions.Forecast{Unscheduled: reason}
	case f.beyondCapacity(m):
		reason := fmt.Sprintf("its load needs more room than the robot's capacity of %g", f.a.world.Capacity)
		return missions.Forecast{Unscheduled: reason, Impossible: true}
	case f.beyondBattery(m):
		const reason = "it needs more charge at one go than the battery holds above its reserve"
		return missions.Forecast{Unscheduled: reason, Impossible: true}
	default:
		return missions.Forecast{Unscheduled: f.explainLate(m)}
	}
}

// explainLoads says how the loads that are aboard keep out a mission which would fit by itself, if they do.
func (f *Forecaster) explainLoads(m *missions.Mission) string {
	a, laden := f.a, f.a.Missions.Laden()
	if len(laden) == 0 && a.world.Aboard == 0 {
		return ""
	}
	bare := a.tour.Clone()
	bare.Remove(func(j *schedule.Job) bool { return !j.Required })
	if bare.Admit(&m.Job) {
		return ""
	}

	var carried, idle []string
	for _, job := range bare.Jobs() {
		carried = append(carried, missions.Of(job).Name)
	}
	for _, load := range a.Missions.Books.Stranded() {
		idle = append(idle, load.Mission)
	}
	for _, other := range laden {
		if other != m && !bare.Has(&other.Job) {
			idle = append(idle, other.Name)
		}
	}

	bare.Remove(func(*schedule.Job) bool { return true })
	switch {
	case len(idle) > 0 && !bare.Admit(&m.Job):
		return fmt.Sprintf("the load of %s takes up the room that it needs; take that off, and clear it",
			text.List(idle, "and"))
	case len(carried) > 0:
		return fmt.Sprintf("the robot has the load of %s aboard, and must deliver that on time",
			text.List(carried, "and"))
	default:
		return ""
	}
}

// wouldBeShutIn reports whether a mission would fit by itself, if the robot did not have to get back to a
// dock.
func (f *Forecaster) wouldBeShutIn(m *missions.Mission) bool {
	world := &f.a.world
	if world.Battery == nil || len(f.a.Beliefs.Hours.Spells(world.Now)) == 0 {
		return false
	}
	world.Battery.IgnoreHours = true
	defer func() { world.Battery.IgnoreHours = false }()
	return world.Alone(&m.Job) != nil
}

// beyondCapacity reports whether a mission would not fit even an empty robot, with no deadline.
func (f *Forecaster) beyondCapacity(m *missions.Mission) bool {
	world := &f.a.world
	if world.Capacity == 0 || !m.Loads() {
		return false
	}
	defer func(actual *schedule.Battery) { world.Battery = actual }(world.Battery)
	world.Battery = nil
	return world.Unbounded(&m.Job) == nil
}

// beyondBattery reports whether a mission would not fit even with a full battery, no deadline and every way
// open.
func (f *Forecaster) beyondBattery(m *missions.Mission) bool {
	world := &f.a.world
	actual := world.Battery
	if actual == nil {
		return false
	}
	defer func() { world.Battery = actual }()
	f.a.Beliefs.Travel.Unobstructed = true // an obstructed leg is never cached
	defer func() { f.a.Beliefs.Travel.Unobstructed = false; world.ClearLegCache() }()

	full := *actual
	full.Level, full.IgnoreHours = 1-full.Worn, true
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
	case finish <= m.Job.Due &&
		slices.ContainsFunc(stops, func(s schedule.Stop) bool { return s.MaxAboard > 0 }):
		reason = "its load would be aboard for longer than it may"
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
	if r := a.refuge; r.barsUntil(m) > now {
		reason += fmt.Sprintf("; the robot waits for %s, which is more important, for the first %s",
			r.mission.Name, text.Seconds(r.barsUntil(m)-now))
	}
	reason += f.explainHours(stops)
	charges := func(s schedule.Stop) bool { return s.Charging != nil && s.Charging.Enough > s.Charging.Arrive }
	if slices.ContainsFunc(stops, charges) {
		reason += "; that counts the time to charge"
	}
	return reason
}

// explainHours names the first opening hours that some stops wait for, as a clause that may be empty.
func (f *Forecaster) explainHours(stops []schedule.Stop) string {
	b, from, free := f.a.Beliefs, travel.Robot, f.a.world.Now
	closed := func(what string, already bool, until float64) string {
		verb := "will by then be"
		if already {
			verb = "is"
		}
		end := calendar.Describe(b.Day.Time(clock.Duration(until)), b.Day.Now())
		return fmt.Sprintf("; %s %s closed until %s", what, verb, end)
	}
	for _, s := range stops {
		if wait, door := b.Travel.DoorWait(from, s.Place, free); wait > 0 {
			if end, byOrder := b.Hours.Closure(door); end == clock.Never {
				return "; " + door + " is closed until it is opened"
			} else if byOrder {
				return fmt.Sprintf("; %s is closed for another %s", door, text.Seconds((end - b.Now()).Seconds()))
			}
			return closed("door "+door, slices.Contains(b.Hours.ShutDoors(b.Now()), door), free+wait)
		}
		awaited := func(span schedule.Span) bool { return math.Abs(span.To-s.Start) < 1 }
		if i := slices.IndexFunc(s.Shut, awaited); i >= 0 {
			return closed(b.Travel.Place(s.Place).String(), s.Shut[i].From <= b.Now().Seconds(), s.Start)
		}
		if free = s.End(); s.Exit != schedule.Here {
			from = s.Exit
		}
	}
	return ""
}

// explainWindow names the step for which a stop starts too late.
func explainWindow(stop *schedule.Stop) string {
	closing := slices.MinFunc(missions.Of(stop.Job()).Steps(stop.Steps), func(x, y missions.Step) int {
		_, first := x.Window()
		_, second := y.Window()
		return cmp.Or(cmp.Compare(first, second), y.Node-x.Node)
	})
	return fmt.Sprintf("%s would start %s after its window closes at %s",
		closing, text.Seconds(stop.Start-stop.Closes), closing.Closing())
}

// explainCrowding names the missions that take the time which a mission would need by itself.
func (f *Forecaster) explainCrowding(alone *schedule.Tour) string {
	const maxNamed = 3

	own := alone.Stops()
	from, until := own[0].Start-own[0].Leg.Time, own[len(own)-1].End()+alone.Slack()

	var rivals []*schedule.Job
	for _, s := range firstN(f.a.tour.Stops(), schedule.Head) {
		listed := func(j *schedule.Job) bool { return missions.Of(j).ID == missions.Of(s.Job()).ID }
		if s.End() > from && s.Start-s.Leg.Time < until && !slices.ContainsFunc(rivals, listed) {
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
		name := missions.Of(job).Name
		if job.Provisional {
			name = "a coming round of " + name
		}
		names = append(names, name)
	}
	if len(rivals) > maxNamed {
		names = append(names, fmt.Sprintf("%d more", len(rivals)-maxNamed))
	}
	return fmt.Sprintf("the time goes to %s; room for it would cost more worth than it adds",
		text.List(names, "and"))
}
