package team

import (
	"slices"
	"time"

	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/clock"
)

// View is a user's mission as the table has it. Its times are on the host's clock.
type View struct {
	Goal     msgs.MissionGoal // with its present importance; only the id and the name, once that is forgotten
	Feedback msgs.MissionFeedback
	Result   msgs.MissionResult // its status is empty while the mission is pending

	Release, Due, Ended time.Duration
	Cancelling          bool
	DueAmended          bool // Due is an amendment's, which for a mission that repeats holds for one round
}

// View returns a mission, unless it is unknown or is one robot's part in another.
func (t *Member) View(id string) (_ View, known bool) {
	e := t.byID[id]
	if e == nil || e.Help || e.order.Help != nil {
		return View{}, false
	}

	v := View{Goal: t.orderFor(e).Goal, Feedback: t.feedback(e), Cancelling: e.Amendment.Cancel}
	v.Goal.ID, v.Goal.Name, v.Goal.Needs = e.ID, e.Name, e.order.Goal.Needs
	v.Release, v.Due = t.times(e)
	if e.Amendment.SetDue && e.dueRound == e.Report.Progress.Rounds {
		v.Due, v.DueAmended = clock.Deadline(e.released, e.Amendment.Due), true
	}
	if e.over() {
		v.Result, v.Ended = e.outcome().MissionResult, e.endedAt
	}
	return v, true
}

// IDs lists the missions that have ended, in the order of ending, and then those that are pending.
func (t *Member) IDs() (ids []string) {
	for _, e := range slices.Concat(t.ended, t.pending) {
		ids = append(ids, e.ID)
	}
	return ids
}
