package run

import (
	"errors"
	"slices"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/msgs"
)

// Operator is someone who gives orders during a run. All calls, both ways, are on the run's goroutine.
type Operator interface {
	// Join gives it a port to each robot, and ways to send and change missions, which are then judged.
	Join(
		ports []bus.Port, send func(msgs.MissionGoal, func(error)),
		amend func(msgs.AmendRequest, func(msgs.AmendResponse)),
	)

	// Attend is called between cycles, again and again until it lets the clock go on. It returns soon.
	Attend(now time.Duration) (goOn bool)
}

// seat has any operator join the run.
func (r *runner) seat() {
	if r.Operator == nil {
		return
	}

	own := *r.scenario
	own.Missions, r.scenario = slices.Clip(own.Missions), &own

	var ports []bus.Port
	for _, m := range r.members {
		ports = append(ports, r.port(m, "console"))
	}
	r.Operator.Join(ports, func(goal msgs.MissionGoal, answer func(error)) { answer(r.add(goal)) }, r.amend)
}

func (r *runner) attend(now time.Duration) {
	for r.Operator != nil && !r.Operator.Attend(now) && !r.interrupted() {
		r.runUntil(now)
	}
}

// add releases a mission that the scenario did not have.
func (r *runner) add(goal msgs.MissionGoal) error {
	if !slices.ContainsFunc(r.members, func(m *member) bool { return !m.dead }) {
		return errors.New("no robot is alive")
	}

	index := len(r.scenario.Missions)
	r.scenario.Missions = append(r.scenario.Missions, scenario.Mission{MissionGoal: goal, Release: r.bus.Now()})
	if err := r.release(index); err != nil {
		r.scenario.Missions = r.scenario.Missions[:index]
		return err
	}
	r.result.Missions, r.user.open = append(r.result.Missions, Mission{Name: goal.Name}), r.user.open+1
	return nil
}
