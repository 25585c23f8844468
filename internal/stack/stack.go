// Package stack runs the three nodes on the in-process bus, against the simulator
// or another world. It plays the user: it hands over each mission at its release, and
// collects the judged results. It decides nothing for the robot.
package stack

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/words"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator"
	"github.com/milou-robot/milou/nodes/navigator"
	"github.com/milou-robot/milou/nodes/skills"
	"github.com/milou-robot/milou/sim"
)

// Options are the choices for a run that are not in its scenario.
type Options struct {
	Seed uint64

	// World is where the robot is. If it is nil, that is the built-in simulator.
	World World

	// Interrupt ends the run early once it is closed. It may be nil.
	Interrupt <-chan struct{}

	// Atlas saves preparing the site again. It may be nil.
	Atlas *navigator.Atlas

	// Log takes the nodes' logs. It may be nil.
	Log *zap.Logger

	// Onlookers see every message.
	Onlookers []func(local.Message)

	// Ended is told of each mission as it ends. It may be nil.
	Ended func(Mission)
}

// run is a run in progress.
type run struct {
	Options
	scenario *scenario.Scenario
	bus      *local.Bus
	referee  *sim.Referee
	send     func(msgs.MissionGoal, func(msgs.MissionFeedback), func(msgs.MissionResult)) func()

	result  *Result
	cancels []func()
	cut     string // what cut the run short
	open    int    // missions that have not ended
}

// Run plays a scenario until every mission has ended and the robot is at rest,
// or until its limit.
func Run(s *scenario.Scenario, options Options) (_ *Result, err error) {
	r := &run{Options: options, scenario: s, open: len(s.Missions)}
	r.bus = local.New(cmp.Or(options.Log, zap.NewNop()))
	r.result = newResult(s, options.Seed)

	witness := &witness{result: r.result, robot: s.Robot.Name}
	r.bus.Tap(witness.see)
	for _, onlooker := range options.Onlookers {
		r.bus.Tap(onlooker)
	}

	if r.Atlas == nil {
		r.Atlas = navigator.NewAtlas(s.Site, s.Robot.Model)
	}
	if r.World == nil {
		r.World = &simulated{scenario: s, seed: r.Seed}
	}
	wheels, err := r.start()
	if err != nil {
		return nil, err
	}
	defer func() {
		if unheard := wheels.Stop(); unheard != nil && err == nil {
			err = fmt.Errorf("the robot may not have heard the last stop: %w", unheard)
		}
	}()

	queue, err := r.play(releaseOrder(s.Missions))
	if err != nil {
		return nil, err
	}
	r.close(queue)
	return r.result, nil
}

// play runs cycle by cycle, and returns the missions that it has not released.
func (r *run) play(queue []int) (unreleased []int, _ error) {
	s := r.scenario
	r.cut = "the run's limit of " + words.Span(s.Limit)

	for now := time.Duration(0); now <= s.Limit; now = r.bus.Now() + msgs.Cycle {
		r.bus.RunUntil(now)
		for ; len(queue) > 0 && s.Missions[queue[0]].Release <= now; queue = queue[1:] {
			if err := r.release(queue[0]); err != nil {
				return nil, err
			}
		}
		r.bus.RunUntil(now)

		ahead, err := r.World.Lead()
		select {
		case <-r.Interrupt:
			r.cut = "an interruption"
			return queue, nil
		default:
		}
		if err != nil || r.open == 0 && r.World.AtRest() {
			return queue, err
		}
		r.bus.Skip(ahead.Truncate(msgs.Cycle))
	}
	return queue, nil
}

// start starts the nodes in the order in which each cycle's data flows.
func (r *run) start() (*skills.Node, error) {
	s := r.scenario
	r.referee = sim.NewReferee(r.bus.Port("scenario"), s.Site)
	devices, err := r.World.Start(r.bus.Port("sim"))
	if err != nil {
		return nil, err
	}

	node, err := skills.Start(r.bus.Port("skills"), s.Robot.Model, devices)
	if err != nil {
		return nil, errors.Join(err, devices.Close())
	}

	navigator.Start(r.bus.Port("navigator"), navigator.Config{Atlas: r.Atlas, Start: &s.Robot.Start})
	deliberator.Start(r.bus.Port("deliberator"), deliberator.Config{Site: s.Site, GiveUpAfter: &s.GiveUpAfter})

	r.send = msgs.MissionAction.Client(r.bus.Port("scenario"))
	return node, nil
}

func releaseOrder(missions []scenario.Mission) []int {
	order := make([]int, len(missions))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Compare(missions[a].Release, missions[b].Release)
	})
	return order
}

func (r *run) release(index int) error {
	mission := r.scenario.Missions[index]
	goal := mission.MissionGoal
	if goal.Deadline > 0 { // it counts from the release, which may lie between cycles
		goal.Deadline = max(goal.Deadline-(r.bus.Now()-mission.Release), time.Nanosecond)
	}

	judge, err := r.referee.Judge(goal)
	if err != nil {
		return err
	}
	cancel := r.send(goal, judge.Claim, func(claimed msgs.MissionResult) {
		r.end(index, judge.Verdict(claimed))
	})
	r.cancels = append(r.cancels, cancel)
	return nil
}

func (r *run) end(index int, verdict msgs.MissionResult) {
	mission := &r.result.Missions[index]
	mission.Status, mission.Reason, mission.Finished = verdict.Status, verdict.Reason, seconds(r.bus.Now())
	if verdict.Status == msgs.MissionCancelled {
		mission.Status = Unfinished
		mission.Reason = r.cut + " came " + verdict.Reason
	}

	r.open--
	if r.Ended != nil {
		r.Ended(*mission)
	}
}

// close withdraws the missions that the limit has cut short. The last goes
// first, so that each can still say what held it up.
func (r *run) close(unreleased []int) {
	for _, cancel := range slices.Backward(r.cancels) {
		cancel()
	}
	r.bus.RunUntil(r.bus.Now())

	for _, index := range unreleased {
		r.end(index, msgs.MissionResult{Status: msgs.MissionCancelled, Reason: "before its release"})
	}
	r.result.Time = seconds(r.bus.Now())
}
