package run

import (
	"errors"
	"slices"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/device/realtime"
	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/msgs"
)

// operatorNode is the name of the operator's ports.
const operatorNode = "console"

// Operator gives orders during a run, as the console does. Its methods, and the functions that it is
// given, are called only on the run's goroutine.
type Operator interface {
	// Join gives the operator a port to each robot, and functions that send and change missions. The run
	// judges those missions like the scenario's, and so it does those that go through the ports' submit
	// service.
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
		ports = append(ports, r.port(m, operatorNode))
	}
	send := func(goal msgs.MissionGoal, answer func(error)) {
		_, err := r.addMission(goal, r.bus.Now())
		answer(err)
	}
	r.followOrders()
	r.Operator.Join(ports, send, r.amend)
	if r.onHardware() { // a cycle is too long for an order to wait
		ports[0].Every(realtime.Step, func() { r.Operator.Attend(r.bus.Now()) })
	}
}

// waitForOperator holds the clock, and delivers messages, for as long as the operator pauses the run.
func (r *runner) waitForOperator(now time.Duration) {
	for r.Operator != nil && !r.Operator.Attend(now) && !r.interrupted() {
		r.runUntil(now)
	}
}

// addMission releases a mission that the scenario did not have, and that was ordered at a time. It returns
// the mission's index.
func (r *runner) addMission(goal msgs.MissionGoal, ordered time.Duration) (index int, err error) {
	if !slices.ContainsFunc(r.members, func(m *member) bool { return !m.dead }) {
		return 0, errors.New("no robot is alive")
	}
	if task.HasJobs(goal.Task) { // the judge needs the methods too
		if goal.Task, _, err = task.Expand(goal.Task, r.scenario.Site); err != nil {
			return 0, err
		}
	}

	index = len(r.scenario.Missions)
	if free := r.orders.free; len(free) > 0 {
		index = free[0]
	} else {
		r.scenario.Missions = append(r.scenario.Missions, scenario.Mission{})
	}
	r.scenario.Missions[index] = scenario.Mission{MissionGoal: goal, Release: ordered}
	if err := r.release(index); err != nil {
		r.scenario.Missions = r.scenario.Missions[:len(r.result.Missions)]
		return 0, err
	}

	if index < len(r.result.Missions) {
		r.orders.free = r.orders.free[1:]
		r.result.omit(index)
	} else {
		r.result.Missions = append(r.result.Missions, Mission{})
	}
	r.result.Missions[index] = Mission{Name: goal.Name}
	r.user.open++
	return index, nil
}
