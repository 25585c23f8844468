package run

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/device/realtime"
	"github.com/milou-robot/milou/internal/run/reload"
	"github.com/milou-robot/milou/internal/run/skillserver"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/store/missions"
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
	space string // the robot's namespace on the bus: its name in a team, and otherwise empty
	seed  uint64
	dead  bool // the scenario has killed the robot's nodes

	journal *journal // nil if the robot has none

	atlas       *navigator.Atlas
	roads       *sim.Roads // nil unless the run is in the coarse world
	deliberator *reload.Deliberator
	navigator   *reload.Navigator                 // nil in the coarse world
	binder      *skillserver.Binder               // nil unless the robot is real
	takeSkills  func(map[string]skillserver.Call) // changes to the skills of the scenario's new site
	building    *reload.Building                  // nil unless skills may work doors and lifts for a real robot
	atRest      func() bool
	brake       func()

	// The connections by which the user judges the robot, commands it and reports events.
	referee      *sim.Referee
	send         bus.Pursuit[msgs.MissionGoal, msgs.MissionFeedback, msgs.MissionResult]
	amend        func(msgs.AmendRequest, func(msgs.AmendResponse))
	publishEvent func(msgs.WorldEvent)
}

func (r *runner) inTeam() bool { return len(r.scenario.Mates) > 0 }

func (r *runner) port(m *member, node string) bus.Port { return r.bus.PortIn(m.space, node) }

// radioPort returns the port of a node that hears other robots. In a team, the port is behind a
// simulated radio.
func (r *runner) radioPort(m *member, node string) bus.Port {
	if !r.inTeam() {
		return r.port(m, node)
	}
	return sim.Radio(r.port(m, node), m.World.Radio, m.space, m.seed+uint64(len(node)))
}

// startMember starts a robot's nodes, in the order in which each cycle's data flows.
func (r *runner) startMember(index int, kept *journal) error {
	const seedStride = 1 << 40

	m := &member{
		Scenario: r.scenario.ForRobot(index), seed: r.Seed + uint64(index)*seedStride, brake: func() {},
		journal: kept,
	}
	config := deliberator.Config{Experiment: r.Experiment}
	var store *missions.Store
	if kept != nil {
		store, config.SiteName = kept.store, kept.siteName
	}
	if r.inTeam() {
		m.space = m.Robot.Name
		config.Team = &deliberator.Team{Life: r.list.life(), Mates: m.Names()[1:]}
	}
	r.assignMaps(m)
	r.members = append(r.members, m)

	user := r.port(m, "scenario")
	m.referee = sim.NewReferee(user, m.Scenario)
	m.publishEvent = sim.EventTopic.Publisher(user)
	m.send = msgs.MissionAction.Client(user)
	m.amend = msgs.AmendService.Client(user)

	if err := r.startSkills(m); err != nil {
		return err
	}
	if m.roads != nil {
		m.atRest = sim.StartCoarse(r.port(m, "coarse"), m.Scenario, m.roads, m.seed).AtRest
	} else if err := r.startRobot(m); err != nil {
		return err
	}

	config.Site = m.Site
	config.Speed, config.Capacity = m.Robot.Model.Speed.Linear, m.Robot.Model.Capacity
	config.Reach = m.Robot.Model.Body.Reach()
	config.GiveUpAfter = &m.GiveUpAfter
	config.Name = m.Robot.Name
	config.Control = m.Control
	config.Seed = m.seed
	m.deliberator = reload.StartDeliberator(r.radioPort(m, "deliberator"), config, store)
	m.deliberator.Model = m.Robot.Model
	r.startSurroundings(user, m)
	return nil
}

// startSurroundings tells a robot the time of day, and in simulation plays the people round it.
func (r *runner) startSurroundings(port bus.Port, m *member) {
	if r.onHardware() {
		realtime.TellTime(port)
		return
	}
	sim.TimeOfDay(port, m.Scenario)
	sim.Operate(port, m.Scenario)
	if r.Operator == nil {
		sim.Staff(port, m.World)
	}
}

// assignMaps gives a robot its atlas and, in the coarse world, its roads. The first robot gets
// Options.Atlas and Options.Roads. Robots of the same model share theirs.
func (r *runner) assignMaps(m *member) {
	sameModel := func(other *member) bool { return reflect.DeepEqual(other.Robot.Model, m.Robot.Model) }
	if i := slices.IndexFunc(r.members, sameModel); i >= 0 {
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

// startRobot starts a robot's world, its skills node and its navigator.
func (r *runner) startRobot(m *member) error {
	world := r.World
	if world == nil {
		own := &simulated{scenario: m.Scenario, seed: m.seed, first: r.first}
		world = own
		m.brake = func() { own.Brake() }
		if r.first == nil {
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

	inLift := false
	msgs.StatusTopic.Subscribe(r.port(m, "scenario"), func(s msgs.NavigatorStatus) {
		inLift = s.Lift != "" && s.State != msgs.StateHalted
	})
	m.atRest = func() bool { return world.AtRest() && !inLift && (m.building == nil || !m.building.Busy()) }
	r.brakes = append(r.brakes, func() error {
		if err := node.Stop(); err != nil {
			return fmt.Errorf("the robot may not have heard the last stop: %w", err)
		}
		return nil
	})
	if err := r.keepStop(m, node); err != nil {
		return err
	}
	return r.startNavigator(m)
}

func (r *runner) startNavigator(m *member) (err error) {
	port := r.radioPort(m, "navigator")
	config := navigator.Config{
		Atlas: m.atlas, Start: &m.Robot.Start, Floor: m.Robot.Floor, Robot: m.Robot.Name,
		Behaviours: r.Behaviours, Name: m.space, Watched: r.Watched,
	}
	if r.Wrap != nil {
		port = r.Wrap(port)
	}
	if m.navigator, err = reload.OpenNavigator(r.folderOf(m.Robot.Name), m.Site, config); err != nil {
		return err
	}
	if err := r.keepPose(m); err != nil {
		return err
	}
	m.navigator.Start(port)
	r.stops = append(r.stops, m.navigator.Close)
	return nil
}

// startSkills serves the site's skills. Real hardware gets the user's Go skills. Any other world gets
// simulated skills and a simulated battery.
func (r *runner) startSkills(m *member) error {
	port := r.port(m, "skills")
	if r.onHardware() {
		m.binder = skillserver.NewBinder(port, r.Skills, nil)
		calls, err := m.binder.Calls(m.Site)
		if err != nil {
			return err
		}
		replace := skillserver.Serve(port, calls)
		r.workBuilding(m, calls)
		m.takeSkills = func(calls map[string]skillserver.Call) {
			replace(calls)
			r.workBuilding(m, calls)
		}
		r.stops = append(r.stops, func() error { m.binder.Stop(); return nil })
		return nil
	}

	setSite := sim.Upkeep(port, m.Scenario)
	m.takeSkills = func(map[string]skillserver.Call) { setSite(m.Site) }
	if len(m.Site.Skills) > 0 || r.Reload != nil {
		sim.Skills(port, m.World, m.seed, func(goal msgs.SkillGoal) error {
			port.Log().Info("the skill is called", zap.String("skill", goal.Skill),
				zap.String("mission", goal.Mission))
			return r.trySkill(goal)
		})
	}
	return nil
}

func (r *runner) onHardware() bool {
	_, is := r.World.(*Hardware)
	return is
}

// trySkill calls the user's Go skill in a simulated run, if Options.CallSkills is set. The simulated
// clock stands still during the call.
func (r *runner) trySkill(goal msgs.SkillGoal) error {
	i := slices.IndexFunc(r.Skills, func(s skill.Skill) bool { return s.Name == goal.Skill })
	if i < 0 || !r.CallSkills {
		return nil
	}

	ctx, cancel := context.WithTimeout(context.Background(), goal.Timeout)
	defer cancel()
	return skillserver.Run(ctx, r.Skills[i], goal.Arguments)
}
