package load

import (
	"cmp"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
)

func (r *reader) robots(list yamlfile.Value, s *scenario.Scenario) {
	items := list.List(msgs.MaxRobots)
	if len(items) == 0 {
		list.Failf(`"robots" is missing; list one, with its model and start`)
	}

	var robots []scenario.Robot
	for _, v := range items {
		v.Only("name", "model", "start", "dock", "capacity", "floor")
		robot := scenario.Robot{Name: msgs.DefaultRobot, Model: r.model(v.Key("model")),
			Start: pose(v.Key("start"))}
		if v.Has("name") {
			robot.Name = v.Key("name").Name()
		} else if len(items) > 1 {
			v.Failf(`each robot of a team needs a "name"`)
		}
		robot.Floor = readFloor(v, s.Site, "").Floor
		if !v.Has("floor") && len(s.Site.Floors) > 1 {
			v.Warnf(`this robot starts on floor %s, which is listed first; add "floor" to say so`, robot.Floor)
		}
		robot.Docks = readOwnDocks(v.Key("dock"), s)
		if v.Failed() {
			return
		}

		if v.Has("capacity") {
			robot.Model.Capacity = readCapacity(v.Key("capacity"))
		}
		s.Robot = robot
		checkStart(v.Key("start"), s.On(robot.Floor))
		for _, other := range robots {
			checkRobotPair(v, robot, other)
		}
		robots = append(robots, robot)
	}
	if len(robots) > 0 {
		s.Robot, s.Mates = robots[0], robots[1:]
	}
}

func readOwnDocks(v yamlfile.Value, s *scenario.Scenario) []string {
	if !v.Given() {
		return nil
	}
	if s.Site.Reserve == nil {
		v.Failf(`the robot has no battery to look after; describe it under "maintain" first`)
	}
	return readDocks(v, s.Site)
}

// checkRobotPair refuses two robots that share a name, or that start too near each other.
func checkRobotPair(v yamlfile.Value, a, b scenario.Robot) {
	switch apart := a.Model.Body.Reach() + b.Model.Body.Reach(); {
	case a.Name == b.Name:
		v.Key("name").Failf("two robots are named %q; rename one", a.Name)
	case a.Floor == b.Floor && a.Start.Distance(b.Start.Point) <= apart:
		v.Key("start").Failf("%s starts too near %s; keep their centres over %.2f m apart", a.Name, b.Name, apart)
	}
}

// robotName reads a robot's name, and checks it against the known names if there are any.
func robotName(v yamlfile.Value, known []string) string {
	if !v.Given() {
		return ""
	}
	if len(known) > 0 && !slices.Contains(known, v.Name()) {
		v.Failf("%s", text.Unknown("robot", v.Name(), known))
	}
	return v.Name()
}

// readTeamFaults reads the faults that the world injects into a team: the radio, kills and partitions.
func readTeamFaults(v yamlfile.Value, s *scenario.Scenario) {
	const maxDelay = time.Minute

	w, radio := &s.World, v.Key("radio").Only("loss", "repeat", "delay")
	w.Radio = scenario.Radio{
		Loss: radio.Key("loss").ShareOr(0), Repeat: radio.Key("repeat").ShareOr(0),
		Delay: radio.Key("delay").DurationOr(0),
	}
	if w.Radio.Delay > maxDelay {
		radio.Key("delay").Failf("the delay is at most %s; for longer, use a partition", text.Span(maxDelay))
	}
	if radio.Given() && len(s.Mates) == 0 {
		radio.Warnf("the radio is between robots, and there is only one")
	}

	for _, item := range v.Key("events").List(maxEvents) {
		switch action, value := item.OneOf(eventKinds...); action {
		case "kill":
			if len(s.Mates) == 0 {
				value.Failf("only a robot of a team can be killed; list another, or remove this event")
			}
			value.Name() // refuses an empty name, which robotName allows
			w.Kills = append(w.Kills, scenario.Kill{
				At: readAt(item.Key("at"), s), Robot: robotName(value, s.Names()),
			})
		case "partition", "heal":
			w.Radio.Partitions = append(w.Radio.Partitions, readPartition(item, s))
		}
	}
	slices.SortStableFunc(w.Kills, func(a, b scenario.Kill) int { return cmp.Compare(a.At, b.At) })
	slices.SortStableFunc(w.Radio.Partitions, func(a, b scenario.Partition) int {
		return cmp.Compare(a.At, b.At)
	})
}

func readPartition(v yamlfile.Value, s *scenario.Scenario) scenario.Partition {
	p := scenario.Partition{At: readAt(v.Key("at"), s)}
	if v.Has("heal") {
		if !v.Key("heal").BoolOr(false) {
			v.Key("heal").Failf(`a partition ends with "heal: true"`)
		}
		return p
	}

	for _, item := range oneOrMore(v.Key("partition"), msgs.MaxRobots) {
		p.CutOff = append(p.CutOff, robotName(item, s.Names()))
	}
	if len(p.CutOff) == 0 || len(p.CutOff) > len(s.Mates) {
		v.Key("partition").Failf("list the robots that are cut off from the rest: at least one, and not all")
	}
	return p
}
