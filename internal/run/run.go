// Package run runs the three nodes of each robot on the in-process bus, against the simulator
// or another world. It plays the user: it hands over each mission at its release, and
// collects the judged results. It decides nothing for the robot.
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
	"github.com/milou-robot/milou/internal/store/missions"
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

	// World is where the robot is. If it is nil, that is the built-in simulator.
	World World

	// Roads puts the coarse world in the place of that, the skills and the navigator.
	// It may be nil.
	Roads *sim.Roads

	// Skills are the user's own. A simulated run calls none unless CallSkills is set.
	Skills     []skill.Skill
	CallSkills bool

	// Behaviours are the user's own.
	Behaviours []behaviour.Behaviour

	// Wrap may put something between the navigator and its port. It may be nil.
	Wrap func(bus.Port) bus.Port

	// State is the folder of the journal and of the navigator's experience. If it is empty, nothing is kept.
	State string

	Strategy deliberator.Strategy

	// Audit has the deliberators count the changes of mind that they miss.
	Audit bool

	// Until keeps the run going at least so long.
	Until time.Duration

	// Interrupt ends the run early once it is closed. It may be nil.
	Interrupt <-chan struct{}

	// Atlas saves preparing the site again, for the first robot. It may be nil.
	Atlas *navigator.Atlas

	// Log takes the nodes' logs. It may be nil.
	Log *zap.Logger

	// Onlookers see every message.
	Onlookers []func(local.Message)

	// Ended is told of each mission as it ends. It may be nil.
	Ended func(Mission)

	// Watched has the navigators publish what only onlookers need.
	Watched bool

	// Operator takes part in the run, which then lasts until it is interrupted. It may be nil.
	Operator Operator
}

// runner is a run in progress.
type runner struct {
	Options
	scenario *scenario.Scenario
	bus      *local.Bus
	user     user
	members  []*member
	first    *simulated           // the robot that the others of the built-in simulator join
	followed map[string]*followed // by id, in a team
	linked   map[string]bool

	stops  []func() error // to be called at the end, the last first
	result *Result

	store   *missions.Store // nil with no journal
	written chan func()
}

// Run plays a scenario until every mission has ended and the robot is at rest,
// or until its limit.
func Run(s *scenario.Scenario, options Options) (_ *Result, err error) {
	r := &runner{Options: options, scenario: s, result: newResult(s, options.Seed)}
	r.bus = local.New(cmp.Or(options.Log, zap.NewNop()))

	witness := &witness{result: r.result, robot: s.Robot.Name, robots: map[string]*witnessed{}}
	r.bus.Tap(witness.see)
	for _, onlooker := range options.Onlookers {
		r.bus.Tap(onlooker)
	}

	defer func() {
		for _, stop := range slices.Backward(r.stops) {
			err = cmp.Or(err, stop())
		}
	}()
	if err := r.start(); err != nil {
		return nil, err
	}

	cut, err := r.play()
	if err != nil {
		return nil, err
	}
	r.close(cut)
	return r.result, nil
}

// play runs cycle by cycle, and returns what would have cut the run short.
func (r *runner) play() (cut string, err error) {
	for now := time.Duration(0); now <= r.scenario.Limit || r.Operator != nil; now = r.bus.Now() + msgs.Cycle {
		r.runUntil(now)
		if err := r.cue(now); err != nil {
			return "", err
		}
		r.runUntil(now)

		var ahead time.Duration
		if r.World != nil {
			ahead, err = r.World.Lead()
		}
		if r.attend(now); r.interrupted() {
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
	if r.inTeam() && (r.World != nil || r.State != "") {
		return errors.New("a team runs in the built-in simulator with nothing kept, or on ROS 2;" +
			" see docs/teams.md, or keep one robot")
	}

	config := deliberator.Config{Strategy: r.Strategy, Audit: r.Audit}
	if r.State != "" {
		if err := r.openJournal(&config); err != nil {
			return err
		}
	}
	r.user = newUser(r.bus.Port("scenario"), r.scenario, config.Saved)
	if r.inTeam() {
		r.followed, r.linked = map[string]*followed{}, scenario.Linked(r.scenario.Missions)
		r.bus.Tap(r.overhear)
	}

	for index := range len(r.scenario.Mates) + 1 {
		if err := r.enlist(index, config); err != nil {
			return err
		}
	}
	r.seat()
	r.holdResumed()
	return nil
}

// over reports whether every mission has ended and every robot is at rest.
func (r *runner) over() bool {
	moving := func(m *member) bool { return !m.dead && !m.atRest() }
	return r.user.open == 0 && !slices.ContainsFunc(r.members, moving) && r.bus.Now() >= r.Until
}
