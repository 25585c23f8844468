package deliberator

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/milou-robot/milou/internal/planning/schedule"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
)

// misfit returns the outlook of a mission that has no place in the timetable.
func (d *Node) misfit(m *mission, rough bool) outlook {
	for _, need := range m.root().need {
		if !d.tour.Has(&need.mission.job) {
			return outlook{misfit: fmt.Sprintf("it needs mission %s, which does not fit", need.mission.name),
				rough: rough}
		}
	}
	if !m.job.Pays() {
		return outlook{misfit: "its calls would use up more worth than it has", forEver: true, rough: rough}
	}
	if alone := d.world.Alone(&m.job); alone != nil && m.aside {
		return outlook{crowded: true, rough: rough,
			misfit: "meta-level control has put it aside, until the robot is idle or next schedules in detail"}
	} else if alone != nil {
		return outlook{misfit: d.explainCrowding(alone), crowded: true, rough: rough}
	}
	if d.beyondBattery(m) {
		return outlook{forEver: true, rough: rough,
			misfit: "it needs more charge at one go than the battery holds above its reserve"}
	}
	return outlook{misfit: d.explainHopeless(m), rough: rough}
}

// beyondBattery reports whether a mission would not fit even with a full battery and no deadline.
func (d *Node) beyondBattery(m *mission) bool {
	battery := d.world.Battery
	if battery == nil {
		return false
	}
	defer func() { d.world.Battery = battery }()

	full := *battery
	full.Level = 1 - full.Worn
	d.world.Battery = &full
	return d.world.Unbounded(&m.job) == nil
}

// abandon ends the missions that have no place, and would otherwise wait for one for ever.
func (d *Node) abandon() {
	for _, job := range d.tour.Outsiders(d.jobs) {
		m := missionOf(job)
		stuck := job.Required && !m.outlook.crowded || m.outlook.forEver && m.Due == never
		if stuck && !m.ended && !m.outlook.rough && !d.intention.engrosses(m) {
			d.end(m, msgs.MissionFailed, m.outlook.misfit)
		}
	}
}

// explainHopeless is for a mission that would not fit even alone.
func (d *Node) explainHopeless(m *mission) string {
	alone := d.world.Unbounded(&m.job)
	if alone == nil {
		return "the robot has no way to do it"
	}

	now, stops := inSeconds(d.clock.now()), alone.Stops()
	finish, _ := alone.Finish(&m.job)
	reason := fmt.Sprintf("it needs %s, and has %s",
		text.Seconds(finish-now), text.Seconds(max(0, m.job.Due-now)))

	late := slices.IndexFunc(stops, func(s schedule.Stop) bool { return s.Start > s.Closes })
	switch {
	case late >= 0:
		reason = explainWindow(&stops[late])
	case finish <= m.job.Due:
		reason = "its steps cannot all be started within their windows"
	case d.intention.engrosses(m) && d.clock.now() > d.intention.until:
		reason = d.intention.String() + " is taking longer than its deadline allows"
	case finish-m.job.Due < 1:
		reason = "it would finish just after its deadline"
	}

	if i := d.intention; i.engrossed() && i.mission != m {
		reason += fmt.Sprintf("; the robot is busy with %s for the first %s",
			i.mission.name, text.Seconds(d.world.Now-now))
	}
	if slices.ContainsFunc(stops, func(s schedule.Stop) bool {
		return s.Charging != nil && s.Charging.Enough > s.Charging.Arrive
	}) {
		reason += "; that counts the time to charge"
	}
	return reason
}

// explainWindow is for a stop that starts too late for one of its steps.
func explainWindow(stop *schedule.Stop) string {
	steps := stepsOf(missionOf(stop.Job()), stop.Steps)
	closing := slices.MinFunc(steps, func(a, b step) int {
		_, first := a.window()
		_, second := b.window()
		return cmp.Or(cmp.Compare(first, second), b.node-a.node)
	})
	return fmt.Sprintf("%s would start %s after its window closes at %s",
		closing, text.Seconds(stop.Start-stop.Closes), text.Span(closing.task().Closes))
}

// explainCrowding names the missions that take the time which one would need.
func (d *Node) explainCrowding(alone *schedule.Tour) string {
	const maxNamed = 3

	own := alone.Stops()
	from, until := own[0].Start-own[0].Leg.Time, own[len(own)-1].End()+alone.Slack()

	var rivals []*schedule.Job
	stops := d.tour.Stops()
	for i := range stops[:min(len(stops), schedule.Head)] {
		s := &stops[i]
		if s.End() > from && s.Start-s.Leg.Time < until && !slices.Contains(rivals, s.Job()) {
			rivals = append(rivals, s.Job())
		}
	}
	d.world.Work += len(rivals) * len(rivals)
	if len(rivals) == 0 {
		return "there is no room for it without giving up more worth than it has"
	}

	slices.SortStableFunc(rivals, schedule.ByWorth)
	var names []string
	for _, job := range rivals[:min(len(rivals), maxNamed)] {
		names = append(names, missionOf(job).name)
	}
	if len(rivals) > maxNamed {
		names = append(names, fmt.Sprintf("%d more", len(rivals)-maxNamed))
	}
	return fmt.Sprintf("the time goes to %s; room for it would cost more worth than it adds",
		text.List(names, "and"))
}
