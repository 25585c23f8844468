package deliberator

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"go.uber.org/zap"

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
	done     []int32         // the steps, in order
	records  map[int]*record // by step, once it has been tried

	report func(msgs.MissionFeedback)
	finish func(msgs.MissionResult)
}

func (m *mission) lateness() string {
	return fmt.Sprintf("its deadline of %s passed", words.Span(m.deadline))
}

// desire takes on a mission, or rejects it with a reason.
func (d *Node) desire(
	goal msgs.MissionGoal, report func(msgs.MissionFeedback), finish func(msgs.MissionResult),
) (cancel func()) {
	goal.Name = cmp.Or(goal.Name, "unnamed")
	plan, err := d.check(goal)
	if err != nil {
		d.port.Log().Warn("rejected", zap.String("mission", goal.Name), zap.Error(err))
		finish(msgs.MissionResult{Status: msgs.MissionRejected, Reason: err.Error()})
		return func() {}
	}

	m := &mission{
		name:     goal.Name,
		worth:    goal.Importance + 1,
		deadline: goal.Deadline,
		due:      noDeadline,
		plan:     plan,
		done:     slices.Clone(goal.Progress.Done),
		records:  map[int]*record{},
		report:   report,
		finish:   finish,
	}
	if now := d.clock.now(); goal.Deadline > 0 && goal.Deadline < noDeadline-now {
		m.due = now + goal.Deadline
	}

	if goal.Replace {
		d.displace(m.name)
	}
	d.desires, d.showAt = append(d.desires, m), 0
	d.reconsider("new mission " + m.name)
	d.feedBack(m)
	d.conclude(m)
	return func() { d.end(m, msgs.MissionCancelled, d.whereabouts(m)) }
}

// displace cancels the missions of a name.
func (d *Node) displace(name string) {
	for _, m := range slices.Clone(d.desires) {
		if m.name == name {
			d.end(m, msgs.MissionCancelled, "a newer mission of that name came "+d.whereabouts(m))
		}
	}
}

func (d *Node) check(goal msgs.MissionGoal) (plan, error) {
	switch {
	case len(d.desires) >= mostMissions:
		return plan{}, fmt.Errorf("%d missions are pending, which is the limit", mostMissions)
	case !geom.Finite(goal.Importance) || goal.Importance < 0:
		return plan{}, errors.New("importance must be a number, 0 or more")
	case goal.Deadline < 0:
		return plan{}, errors.New("a deadline cannot be negative")
	}

	tree, err := task.New(goal.Task, d.Site)
	if err != nil {
		return plan{}, err
	}

	p := newPlan(tree)
	for _, node := range goal.Progress.Done {
		if !tree.Allows(p.progress, int(node)) {
			return plan{}, fmt.Errorf("node %d is given as done, but is not a step that could come then", node)
		}
		p.finish(int(node), task.Done)
	}
	return p, nil
}

// end gives a mission its result, and forgets it.
func (d *Node) end(m *mission, status, reason string) {
	i := slices.Index(d.desires, m)
	if i < 0 {
		return
	}
	d.desires, d.showAt = slices.Delete(d.desires, i, i+1), 0
	m.finish(msgs.MissionResult{Status: status, Reason: reason})

	fields := []zap.Field{zap.String("mission", m.name)}
	if reason != "" {
		fields = append(fields, zap.String("reason", reason))
	}
	d.port.Log().Info(status, fields...)

	intended := d.intention != nil && d.intention.mission == m
	if intended {
		d.drop()
	}
	if intended || d.weighing != nil && slices.Contains(d.weighing.missions, m) {
		d.restart(fmt.Sprintf("mission %s has ended (%s)", m.name, status))
	}
}

// whereabouts says how far an unfinished mission has come, as a clause.
func (d *Node) whereabouts(m *mission) string {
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
