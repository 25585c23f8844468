package deliberator

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/schedule"
	"github.com/milou-robot/milou/internal/words"
	"github.com/milou-robot/milou/msgs"
)

const (
	// A sender is told of an expected finish that has moved by newsSeconds, and by
	// newsShare of the time until it.
	newsSeconds = 5
	newsShare   = 0.1

	// mostTold senders are told of a change in a cycle.
	mostTold = 50
)

// report gives each mission its outlook from the timetable.
func (d *Node) report(now time.Duration) {
	outsiders := d.tour.Outsiders(d.jobs)
	for i, job := range outsiders {
		m := missionOf(job)
		rough := !d.travel.Known(job.Openers()[0].Place)
		switch o := &m.outlook; {
		case o.misfit == "" || o.rough != rough:
			*o = d.misfit(m, rough)
		case d.inTurn(i, len(outsiders)):
			// Once time has run too short for it, the first reason is still why.
			if latest := d.misfit(m, rough); latest.crowded || latest.forEver {
				*o = latest
			} else {
				o.crowded = false
			}
		}
	}

	stops := d.tour.Stops()
	for i := range stops {
		m := missionOf(stops[i].Job())
		m.outlook, m.recheck = outlook{}, false
	}
	for i := range stops {
		o := &missionOf(stops[i].Job()).outlook
		o.finish, o.rough = stops[i].End(), o.rough || !d.travel.Known(stops[i].Place)
	}

	d.untold = d.untold[:0]
	for _, job := range d.jobs {
		if m := missionOf(job); m.hasNews(now) {
			d.untold = append(d.untold, m)
		}
	}
	d.showTimetable(now)
	d.tell()
}

func (m *mission) hasNews(now time.Duration) bool {
	o, told := m.outlook, m.told
	moved := math.Abs(o.finish-told.finish) > max(newsSeconds, newsShare*(o.finish-inSeconds(now)))
	return (o.misfit == "") != (told.misfit == "") || o.rough != told.rough || o.misfit == "" && moved
}

// tell gives some senders their news.
func (d *Node) tell() {
	count := min(len(d.untold), mostTold)
	for _, m := range d.untold[:count] {
		d.feedBack(m)
	}
	d.untold = d.untold[count:]
}

// misfit returns the outlook of a mission that has no place in the timetable.
func (d *Node) misfit(m *mission, rough bool) outlook {
	for _, need := range m.root().need {
		if !d.tour.Has(&need.mission.job) {
			return outlook{misfit: fmt.Sprintf("it needs mission %s, which does not fit", need.mission.name),
				rough: rough}
		}
	}
	if alone := d.world.Alone(&m.job); alone != nil {
		return outlook{misfit: d.explainCrowding(alone), crowded: true, rough: rough}
	}
	if d.beyondBattery(m) {
		return outlook{forEver: true, rough: rough,
			misfit: "it needs more charge at one go than the battery holds above its reserve"}
	}
	return outlook{misfit: d.explainHopeless(m), rough: rough}
}

// beyondBattery reports whether a mission would fit with no battery to mind, and
// does not with a full one and no deadline.
func (d *Node) beyondBattery(m *mission) bool {
	battery, due := d.world.Battery, m.job.Due
	if battery == nil {
		return false
	}
	defer func() { d.world.Battery, m.job.Due = battery, due }()

	full := *battery
	full.Level = 1 - full.Worn
	if d.world.Battery, m.job.Due = &full, schedule.Never; d.world.Quickest(&m.job) != nil {
		return false
	}
	d.world.Battery = nil
	return d.world.Quickest(&m.job) != nil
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
	due := m.job.Due
	defer func() { m.job.Due = due }()

	m.job.Due = schedule.Never
	if alone := d.world.Quickest(&m.job); alone != nil {
		finish, _ := alone.Finish(&m.job)
		now := inSeconds(d.clock.now())
		reason := fmt.Sprintf("it needs %s, and has %s", words.Seconds(finish-now),
			words.Seconds(max(0, due-now)))
		if slices.ContainsFunc(alone.Stops(), func(s schedule.Stop) bool { return s.Charging != nil }) {
			reason += "; that counts the time to charge"
		}
		return reason
	}

	return "the robot cannot get to one of its steps before the window closes"
}

// explainCrowding names the missions that take the time which one would need.
func (d *Node) explainCrowding(alone *schedule.Tour) string {
	const mostNamed = 3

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
	for _, job := range rivals[:min(len(rivals), mostNamed)] {
		names = append(names, missionOf(job).name)
	}
	if len(rivals) > mostNamed {
		names = append(names, fmt.Sprintf("%d more", len(rivals)-mostNamed))
	}
	return fmt.Sprintf("the time goes to %s, for more worth", words.List(names, "and"))
}
