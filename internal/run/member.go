package run

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/run/skillserver"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/store/experience"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator"
	"github.com/milou-robot/milou/nodes/navigator"
	"github.com/milou-robot/milou/nodes/skills"
	"github.com/milou-robot/milou/sim"
	"github.com/milou-robot/milou/skill"
)

// member is one robot of a run, with its view of the scenario.
type member struct {
	*scenario.Scenario
	space string // its name, in a team
	seed  uint64
	dead  bool

	atlas       *navigator.Atlas
	roads       *sim.Roads
	deliberator *deliberator.Node
	atRest      func() bool
	brake       func()

	// The user's ends of its connections.
	referee *sim.Referee
	send    bus.Pursuit[msgs.MissionGoal, msgs.MissionFeedback, msgs.MissionResult]
	amend   func(msgs.AmendRequest, func(msgs.AmendResponse))
	tell    func(msgs.WorldEvent)
}

func (r *runner) inTeam() bool { return len(r.scenario.Mates) > 0 }

func (r *runner) port(m *member, node string) bus.Port { return r.bus.PortIn(m.space, node) }

// radio returns the port of a node that hears other robots.
func (r *runner) radio(m *member, node string) bus.Port {
	if !r.inTeam() {
		return r.port(m, node)
	}
	return sim.Radio(r.port(m, node), m.World.Radio, m.space, m.seed+uint64(len(node)))
}

// enlist starts a robot's nodes, in the order in which each cycle's data flows.
func (r *runner) enlist(index int, config deliberator.Config) error {
	const seedStride = 1 << 40

	m := &member{Scenario: r.scenario.View(index), seed: r.Seed + uint64(index)*seedStride, brake: func() {}}
	if r.inTeam() {
		m.space, config.Team = m.Robot.Name, &deliberator.Team{Life: 1, Mates: m.Names()[1:]}
	}
	r.equip(m)
	r.members = append(r.members, m)

	user := r.port(m, "scenario")
	m.referee, m.tell = sim.NewReferee(user, m.Site), sim.EventTopic.Publisher(user)
	m.send, m.amend = msgs.MissionAction.Client(user), msgs.AmendService.Client(user)

	if err := r.startSkills(m); err != nil {
		return err
	}
	if m.roads != nil {
		m.atRest = sim.StartCoarse(r.port(m, "coarse"), m.Scenario, m.roads, m.seed).AtRest
	} else if err := r.startRobot(m); err != nil {
		return err
	}

	config.Site, config.Speed, config.GiveUpAfter = m.Site, m.Robot.Model.Speed.Linear, &m.GiveUpAfter
	config.Name, config.Control, config.Seed = m.Robot.Name, m.Control, m.seed
	m.deliberator = deliberator.Start(r.radio(m, "deliberator"), config)
	return nil
}

// equip gives a robot its atlas or its roads. Those of the options are for the first, and
// robots of one model share them.
func (r *runner) equip(m *member) {
	twin := func(other *member) bool { return reflect.DeepEqual(other.Robot.Model, m.Robot.Model) }
	if i := slices.IndexFunc(r.members, twin); i >= 0 {
		m.atlas, m.roads = r.members[i].atlas, r.members[i].roads
		return
	}

	if len(r.members) == 0 {
		m.atlas, m.roads = r.Atlas, r.Roads
	}
	if m.atlas == nil && m.roads == nil {
		m.atlas = navigator.NewAtlas(m.Site, m.Robot.Model)
	}
	if m.roads == nil && r.Roads != nil {
		m.roads = sim.NewRoads(m.atlas, m.Site)
	}
}

func (r *runner) startRobot(m *member) error {
	world := r.World
	if world == nil {
		own := &simulated{scenario: m.Scenario, seed: m.seed, first: r.first}
		if world, m.brake = own, func() { own.Brake() }; r.first == nil {
			r.first = own
		}
	}

	devices, err := world.Start(r.port(m, "sim"))
	if err != nil {
		return err
	}
	node, err := skills.Start(r.port(m, "skills"), m.Robot.Model, devices)
	if err != nil {
		return errors.Join(err, devices.Close())
	}

	m.atRest, r.stops = world.AtRest, append(r.stops, func() error {
		if unheard := node.Stop(); unheard != nil {
			return fmt.Errorf("the robot may not have heard the last stop: %w", unheard)
		}
		return nil
	})
	return r.startNavigator(m)
}

func (r *runner) startNavigator(m *member) (err error) {
	port := r.radio(m, "navigator")
	config := navigator.Config{
		Atlas: m.atlas, Start: &m.Robot.Start, Behaviours: r.Behaviours, Name: m.space, Watched: r.Watched,
	}
	if r.Wrap != nil {
		port = r.Wrap(port)
	}
	if r.State == "" {
		navigator.Start(port, config)
		return nil
	}

	kept, err := experience.Open(r.State, m.Site)
	if err != nil {
		return err
	}
	config.Experience = kept.Before
	node := navigator.Start(port, config)
	kept.Follow(port)
	r.stops = append(r.stops, func() error { return kept.Close(node.Experience()) })
	return nil
}

// startSkills serves the site's skills: the real ones on the floor, and elsewhere
// simulated ones, with a simulated battery.
func (r *runner) startSkills(m *member) error {
	port := r.port(m, "skills")
	if r.onHardware() {
		calls, stop, err := skillserver.Bind(port, m.Site, r.Skills, nil)
		if err == nil {
			skillserver.Serve(port, calls)
			r.stops = append(r.stops, func() error { stop(); return nil })
		}
		return err
	}

	sim.Upkeep(port, m.Scenario)
	if len(m.Site.Skills) > 0 {
		sim.Skills(port, m.World, m.seed, r.trySkill)
	}
	return nil
}

func (r *runner) onHardware() bool {
	_, is := r.World.(*Hardware)
	return is
}

// trySkill calls a Go skill in a simulated run, whose clock stands meanwhile.
func (r *runner) trySkill(goal msgs.SkillGoal) error {
	i := slices.IndexFunc(r.Skills, func(s skill.Skill) bool { return s.Name == goal.Skill })
	if i < 0 || !r.CallSkills {
		return nil
	}

	ctx, cancel := context.WithTimeout(context.Background(), goal.Timeout)
	defer cancel()
	return skillserver.Run(ctx, r.Skills[i], goal.Arguments)
}
