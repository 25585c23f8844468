// Package run runs the three nodes of each robot on the in-process bus, against the simulator or
// another World. It plays the user: it sends each mission at its release time, and collects the results
// as the simulator's judge sees them. It decides nothing for the robot.
package run

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/behaviour"
	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator"
	"github.com/milou-robot/milou/nodes/navigator"
	"github.com/milou-robot/milou/sim"
	"github.com/milou-robot/milou/skill"
)

// Options are the choices for a run that are not in its scenario.
type Options struct {
	Seed uint64

	// World is where the robot is. Nil means the built-in simulator.
	World World

	// Roads, if not nil, replaces the world, the skills node and the navigator with sim.Coarse.
	Roads *sim.Roads

	// Skills are the user's Go skills. A simulated run calls them only if CallSkills is set.
	Skills     []skill.Skill
	CallSkills bool

	// Behaviours are the user's behaviours, which the navigator adds to its own.
	Behaviours []behaviour.Behaviour

	// Wrap, if not nil, wraps the navigator's port, so that its messages can be intercepted.
	Wrap func(bus.Port) bus.Port

	// State is the folder of the journal and of what the navigator learns. Each robot of a team has a folder
	// within it. If it is empty, nothing is kept.
	State string

	// SiteName, if not empty, keeps the missions that were stored under another such name from being resumed.
	SiteName string

	// StaysPut has a simulated robot keep and check its pose as a real one does, which stays where the last run
	// left it.
	StaysPut bool

	// Experiment is what a benchmark plugs into each deliberator.
	Experiment deliberator.Experiment

	// Until is the earliest time at which the run may end.
	Until time.Duration

	// Interrupt ends the run early once it is closed. It may be nil.
	Interrupt <-chan struct{}

	// Atlas is the first robot's static costmap, to save computing it again. It may be nil.
	Atlas *navigator.Atlas

	// Log takes the nodes' logs. It may be nil.
	Log *zap.Logger

	// Observers are called with every message on the bus.
	Observers []func(local.Message)

	// Ended is called with each mission as it ends. It may be nil.
	Ended func(Mission)

	// Watched makes the navigators publish the topics that only displays need.
	Watched bool

	// Operator takes part in the run, which then lasts until it is interrupted. It may be nil.
	Operator Operator

	// Endless keeps the result of a run with an operator from growing: it has only the latest of each list.
	Endless bool

	// Reload lets the site be reloaded. It may be nil, and does not go with Roads.
	Reload *Reload

	// Reloaded is called on the bus's goroutine after a reload, with a scenario that has the new site. It may
	// be nil.
	Reloaded func(*scenario.Scenario)
}

// runner is a run in progress.
type runner struct {
	Options
	scenario     *scenario.Scenario
	bus          *local.Bus
	user         user
	members      []*member
	first        *simulated              // the first robot's simulator, whose world the other robots join
	teamMissions map[string]*teamMission // a team's missions, by id
	linked       map[string]bool         // the names of the missions at either end of a dependency

	brakes []func() error // stop the wheels at the end of the run, before any file is closed
	stops  []func() error // called at the end of the run, in reverse order
	result *Result

	orders    orders     // the missions that an operator has ordered over the bus
	reloading *reloading // nil unless the site can be reloaded
	list      *keptList  // nil unless there is a state folder
}

// Run plays a scenario until every mission has ended and the robot is at rest,
// or until its limit.
func Run(s *scenario.Scenario, options Options) (_ *Result, err error) {
	r := &runner{Options: options, scenario: s, result: newResult(s, options.Seed)}
	r.bus = local.New(cmp.Or(options.Log, zap.NewNop()))

	results := &collector{result: r.result, robot: s.Robot.Name, robots: map[string]*robotState{}}
	r.bus.Tap(results.see)
	for _, observer := range options.Observers {
		r.bus.Tap(observer)
	}

	defer func() {
		for _, stop := range slices.Backward(slices.Concat(r.stops, r.brakes)) {
			err = cmp.Or(err, stop())
		}
	}()
	if err := r.start(); err != nil {
		return nil, err
	}

	cutBy, err := r.play()
	if err != nil {
		return nil, err
	}
	r.finish(cutBy)
	return r.result, nil
}

// play runs cycle by cycle until the run is over. If the run is cut short, cutBy says by what.
func (r *runner) play() (cutBy string, err error) {
	for now := time.Duration(0); now <= r.scenario.Limit || r.Operator != nil; now = r.bus.Now() + msgs.Cycle {
		r.runUntil(now)
		if err := r.playDue(now); err != nil {
			return "", err
		}
		r.runUntil(now)

		var ahead time.Duration
		if r.World != nil {
			ahead, err = r.World.Lead()
		}
		r.waitForOperator(now)
		if r.interrupted() {
			return "an interruption", nil
		}
		if err != nil || r.Operator == nil && r.over() {
			return "", err
		}
		r.bus.Skip(ahead.Truncate(msgs.Cycle))
	}
	return "the run's limit of " + text.Span(r.scenario.Limit), nil
}

func (r *runner) interrupted() bool {
	select {
	case <-r.Interrupt:
		return true
	default:
		return false
	}
}

func (r *runner) start() error {
	if r.inTeam() && r.World != nil {
		return errors.New("a team runs in the built-in simulator, or on ROS 2;" +
			" see docs/teams.md, or keep one robot")
	}

	journals, saved, err := r.openState()
	if err != nil {
		return err
	}
	r.user = newUser(r.bus.Port("scenario"), r.scenario, saved)
	if r.inTeam() {
		r.teamMissions = map[string]*teamMission{}
		r.linked = scenario.Linked(r.scenario.Missions)
		r.bus.Tap(r.onGossip)
	}

	for index, kept := range journals {
		if err := r.startMember(index, kept); err != nil {
			return err
		}
	}
	r.serveReloads()
	r.joinOperator()
	return nil
}

// over reports whether every mission has ended and every robot is at rest.
func (r *runner) over() bool {
	moving := func(m *member) bool { return !m.dead && !m.atRest() }
	return r.user.open == 0 && !slices.ContainsFunc(r.members, moving) && r.bus.Now() >= r.Until
}
