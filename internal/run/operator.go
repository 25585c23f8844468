package run

import (
	"errors"
	"slices"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/msgs"
)

// Operator gives orders during a run, as the console does. Its methods, and the functions that it is
// given, are called only on the run's goroutine.
type Operator interface {
	// Join gives the operator a port to each robot, and functions that send and change missions. The run
	// judges those missions like the scenario's.
	Join(
		ports []bus.Port, send func(msgs.MissionGoal, func(error)),
		amend func(msgs.AmendRequest, func(msgs.AmendResponse)),
	)

	// Attend is called between cycles, repeatedly until it returns true to let the clock go on. It must
	// not block for long.
	Attend(now time.Duration) (goOn bool)
}

// joinOperator connects Options.Operator, if there is one. The scenario is copied, because the
// operator's missions are appended to it.
func (r *runner) joinOperator() {
	if r.Operator == nil {
		return
	}

	own := *r.scenario
	own.Missions = slices.Clip(own.Missions)
	r.scenario = &own

	var ports []bus.Port
	for _, m := range r.members {
		ports = append(ports, r.port(m, "console"))
	}
	send := func(goal msgs.MissionGoal, answer func(error)) { answer(r.addMission(goal)) }
	r.Operator.Join(ports, send, r.amend)
}

// waitForOperator holds the clock, and delivers messages, for as long as the operator pauses the run.
func (r *runner) waitForOperator(now time.Duration) {
	for r.Operator != nil && !r.Operator.Attend(now) && !r.interrupted() {
		r.runUntil(now)
	}
}

// addMission releases a mission that the scenario did not have.
func (r *runner) addMission(goal msgs.MissionGoal) error {
	if !slices.ContainsFunc(r.members, func(m *member) bool { return !m.dead }) {
		return errors.New("no robot is alive")
	}

	if task.HasJobs(goal.Task) { // the judge needs the methods too
		var err error
		if goal.Task, _, err = task.Expand(goal.Task, r.scenario.Site); err != nil {
			return err
		}
	}

	index := len(r.scenario.Missions)
	r.scenario.Missions = append(r.scenario.Missions, scenario.Mission{MissionGoal: goal, Release: r.bus.Now()})
	if err := r.release(index); err != nil {
		r.scenario.Missions = r.scenario.Missions[:index]
		return err
	}
	r.result.Missions = append(r.result.Missions, Mission{Name: goal.Name})
	r.user.open++
	return nil
}
