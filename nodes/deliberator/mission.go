package deliberator

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/task"
	"github.com/milou-robot/milou/internal/words"
	"github.com/milou-robot/milou/msgs"
)

// mostMissions may be pending at once.
const mostMissions = 10_000

// noDeadline is when a mission without a deadline is due.
const noDeadline = time.Duration(math.MaxInt64)

// mission is a desire.
type mission struct {
	name     string
	worth    float64 // if it is on time
	deadline time.Duration
	due      time.Duration
	plan     plan
	records  map[int]*record // by step, once it has been tried

	report func(msgs.MissionFeedback)
	finish func(msgs.MissionResult)
}

func (m *mission) lateness() string {
	return fmt.Sprintf("its deadline of %s passed", words.Span(m.deadline))
}

// desire takes on a mission, or rejects it with a reason.
func (d *deliberator) desire(
	goal msgs.MissionGoal, report func(msgs.MissionFeedback), finish func(msgs.MissionResult),
) (cancel func()) {
	tree, err := d.check(goal)
	if err != nil {
		finish(msgs.MissionResult{Status: msgs.MissionRejected, Reason: err.Error()})
		return func() {}
	}

	m := &mission{
		name:     goal.Name,
		worth:    goal.Importance + 1,
		deadline: goal.Deadline,
		due:      noDeadline,
		plan:     newPlan(tree),
		records:  map[int]*record{},
		report:   report,
		finish:   finish,
	}
	if now := d.clock.now(); goal.Deadline > 0 && goal.Deadline < noDeadline-now {
		m.due = now + goal.Deadline
	}

	d.desires = append(d.desires, m)
	d.reconsider("new mission " + m.name)
	return func() { d.end(m, msgs.MissionCancelled, d.whereabouts(m)) }
}

func (d *deliberator) check(goal msgs.MissionGoal) (*task.Tree, error) {
	switch {
	case len(d.desires) >= mostMissions:
		return nil, fmt.Errorf("%d missions are pending, which is the limit", mostMissions)
	case !geom.Finite(goal.Importance) || goal.Importance < 0:
		return nil, errors.New("importance must be a number, 0 or more")
	case goal.Deadline < 0:
		return nil, errors.New("a deadline cannot be negative")
	default:
		return task.New(goal.Task, d.Site)
	}
}

// end gives a mission its result, and forgets it.
func (d *deliberator) end(m *mission, status, reason string) {
	i := slices.Index(d.desires, m)
	if i < 0 {
		return
	}
	d.desires = slices.Delete(d.desires, i, i+1)
	m.finish(msgs.MissionResult{Status: status, Reason: reason})

	intended := d.intention != nil && d.intention.mission == m
	if intended {
		d.drop()
	}
	if intended || d.weighing != nil && slices.Contains(d.weighing.missions, m) {
		d.restart(fmt.Sprintf("mission %s has ended (%s)", m.name, status))
	}
}

// whereabouts says how far an unfinished mission has come, as a clause.
func (d *deliberator) whereabouts(m *mission) string {
	i := d.intention
	switch {
	case i == nil:
		return fmt.Sprintf("before %s began", step{m, m.plan.next[0]})
	case i.mission != m:
		return "while the robot was busy with mission " + i.mission.name
	case i.isWait():
		return fmt.Sprintf("during %s", i.step)
	case d.status.Reason != "":
		return fmt.Sprintf("during %s, when %s", i.step, d.status.Reason)
	case geom.Finite(d.status.DistanceToGo):
		return fmt.Sprintf("during %s, with %.1f m to go", i.step, d.status.DistanceToGo)
	default:
		return fmt.Sprintf("during %s", i.step)
	}
}
