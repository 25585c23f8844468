package agenda

import (
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/planning/schedule"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/missions"
)

const (
	// Overload is averaged over about overloadMemory arrivals, and counts as lasting from a share of
	// lastingOverload.
	overloadMemory  = 20
	lastingOverload = 0.5

	// overloadWeight multiplies the worth of the most important missions while overload lasts.
	overloadWeight = 5

	// commitmentWeight multiplies the worth of help that has been promised, so that it is not
	// lightly withdrawn.
	commitmentWeight = 2
)

// pricing sets what missions are worth to the scheduler.
//
// When overload lasts, many of the lesser missions in a timetable will make way for some that have
// yet to come. To give up one of the most important for several of those is then a poor trade, though
// it adds up on paper.
type pricing struct {
	overload float64       // the share of recent arrivals that found a mission crowded out
	at       time.Duration // the time of the last arrival that was counted
	top      float64       // the greatest importance of any pending mission
}

// noteArrival counts whether a new mission finds the robot overloaded. Missions that come
// together count as one.
func (p *pricing) noteArrival(now time.Duration, jobs []*schedule.Job) {
	if now-p.at < 10*msgs.Cycle {
		return
	}

	overloaded := 0.0
	if slices.ContainsFunc(jobs, func(j *schedule.Job) bool { return missions.Of(j).Forecast.Crowded }) {
		overloaded = 1
	}
	p.overload += (overloaded - p.overload) / overloadMemory
	p.at = now
}

func (p *pricing) noteTop(pending []*missions.Mission) {
	p.top = 0
	for _, m := range pending {
		p.top = max(p.top, m.Importance)
	}
}

func (p *pricing) price(m *missions.Mission) {
	m.Job.Worth = m.Importance + 1
	if p.overload >= lastingOverload && m.Importance >= p.top {
		m.Job.Worth *= overloadWeight
	}
	if m.Help != nil && m.Help.Committed {
		m.Job.Worth *= commitmentWeight
	}
}
