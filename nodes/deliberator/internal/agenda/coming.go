package agenda

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/milou-robot/milou/internal/planning/schedule"
	"github.com/milou-robot/milou/nodes/deliberator/internal/clock"
	"github.com/milou-robot/milou/nodes/deliberator/internal/missions"
)

// The timetable keeps room for up to maxRounds coming rounds of a mission, and maxStandIns in all.
const maxRounds, maxStandIns = 24, 96

// coming keeps room in the timetable for the rounds that have yet to become the present ones of their
// missions. Each has a stand-in, which is scheduled like a mission and never begun. Only the rounds that
// could compete with pending work have one.
type coming struct {
	a         *Agenda
	repeating []*missions.Mission // the missions that may have stand-ins
	count     int                 // how many stand-ins there are
}

// latestUse returns until when a mission's own times could bring it up against a coming round.
func latestUse(m *missions.Mission) float64 {
	if m.Due == clock.Never {
		return m.Release().Seconds()
	}
	return m.Due.Seconds()
}

// horizon returns until when coming rounds bear on the pending missions.
func (c *coming) horizon() (until float64) {
	if len(c.repeating) == 0 {
		return 0
	}
	for _, job := range c.a.jobs {
		if !job.Provisional {
			until = max(until, latestUse(missions.Of(job)))
		}
	}
	return max(until, c.a.View().end())
}

// refresh lists the stand-ins among the agenda's jobs, which must be up to date.
func (c *coming) refresh() {
	a := c.a
	c.repeating, c.count = c.repeating[:0], 0
	if a.Baseline != nil {
		return
	}
	for _, m := range a.Missions.All() {
		if !m.Admitted || !m.Goal.Repeats() {
			continue
		}
		if m.Dormant || m.Withdrawn || len(m.Parts)+len(m.Goal.Goals) > 0 {
			m.VoidStandIns()
			continue
		}
		c.repeating = append(c.repeating, m)
		for _, standIn := range m.StandIns {
			c.list(standIn)
		}
	}
	if len(a.tour.Stops()) > 0 {
		a.tour.Remove(func(j *schedule.Job) bool { return missions.Of(j).Ended() })
	}
}

func (c *coming) list(standIn *missions.Mission) {
	c.a.pricing.price(standIn)
	c.a.revise(standIn)
	c.a.jobs = append(c.a.jobs, &standIn.Job)
	c.count++
}

// bookAhead finds room for the rounds up to the horizon, which moves on as they put other work off.
func (c *coming) bookAhead() {
	for booked := -1; booked < c.count; {
		booked = c.count
		c.book(c.horizon())
	}
}

// book finds room for the rounds that are released before a time, the earliest first.
func (c *coming) book(until float64) {
	a := c.a
	for c.count < maxStandIns {
		var first *missions.Mission
		for _, m := range c.repeating {
			if release, some := m.NextComing(); some && len(m.StandIns) < maxRounds && release.Seconds() < until {
				if earliest, _ := cmp.Or(first, m).NextComing(); first == nil || release < earliest {
					first = m
				}
			}
		}
		if first == nil {
			return
		}

		standIn := first.AddStandIn()
		standIn.Expand(standIn.Remaining(), expandedSteps)
		a.Conditions.bar(standIn)
		c.list(standIn)
		a.world.Count(&standIn.Job)
		a.tour.Admit(&standIn.Job)
	}
}

// explainStarvation withdraws the forecast of a mission that fits only after the last round with a stand-in,
// though it could begin before the first. It would be put off in the same way for as long as the rounds last.
func (c *coming) explainStarvation() {
	for _, m := range c.repeating {
		if len(m.StandIns) < maxRounds || m.Goal.Times > 0 {
			continue
		}
		stops := c.a.tour.Stops()
		at := slices.IndexFunc(stops, func(s schedule.Stop) bool { return !missions.Of(s.Job()).Goal.Repeats() })
		if at >= 0 && stops[at].Start > m.StandIns[maxRounds-1].Release().Seconds() &&
			stops[at].Opening() < m.StandIns[0].Release().Seconds() {
			missions.Of(stops[at].Job()).Forecast = missions.Forecast{Crowded: true, Unscheduled: fmt.Sprintf(
				"no gap between the rounds of %s is long enough for it; give it a deadline, and more importance",
				m.Name)}
		}
	}
}
