package agenda

import (
	"time"

	"github.com/milou-robot/milou/internal/planning/schedule"
	"github.com/milou-robot/milou/nodes/deliberator/internal/missions"
)

// Features implements metalevel.Timetable. Its work is not counted against the cycle's budget, since
// meta-level control pays for features as a whole.
type Features struct{ View }

// Features returns the agenda as meta-level control sees it.
func (a *Agenda) Features() Features { return Features{a.View()} }

// refund takes back all work since the count had a given value.
func (f Features) refund(work int) { f.a.world.Work = work }

// Slack implements metalevel.Timetable.
func (f Features) Slack() float64 {
	defer f.refund(f.a.world.Work)
	return f.View.Slack()
}

// Alone implements metalevel.Timetable.
func (f Features) Alone(m *missions.Mission) (value, seconds float64, onTime bool) {
	defer f.refund(f.a.world.Work)
	alone := f.a.world.Alone(&m.Job)
	if alone == nil {
		return 0, m.Job.Busy(), false
	}
	for _, stop := range alone.Stops() {
		seconds += stop.Leg.Time + stop.Service
	}
	return alone.Appraise().Value, seconds, true
}

// HasRoomFor implements metalevel.Timetable.
func (f Features) HasRoomFor(m *missions.Mission) bool {
	defer f.refund(f.a.world.Work)
	return f.a.tour.Clone().Add(&m.Job)
}

// WaitingWorth implements metalevel.Timetable.
func (f Features) WaitingWorth() (worth float64) {
	defer f.refund(f.a.world.Work)
	for _, job := range firstN(f.a.tour.Outsiders(f.a.jobs), schedule.Head) {
		if f.a.world.Alone(job) != nil {
			worth += job.Worth
		}
	}
	return worth
}

// PendingSteps implements metalevel.Timetable.
func (f Features) PendingSteps(enough int) (steps int) {
	for i := 0; i < len(f.a.jobs) && steps < enough; i++ {
		m := missions.Of(f.a.jobs[i])
		for _, node := range m.Remaining() {
			if m.Tree.IsStep(node) && m.Part(node) == nil {
				steps++
			}
		}
	}
	return steps
}

// Empty implements metalevel.Timetable.
func (f Features) Empty() bool { return len(f.a.jobs) == 0 }

// Postpone implements metalevel.Timetable.
func (f Features) Postpone(by time.Duration) {
	f.a.world.Now += by.Seconds()
	f.a.stale = true
}
