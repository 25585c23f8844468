package load

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
)

const (
	maxMissions   = 10_000
	maxImportance = task.MaxImportance
	maxLinks      = 50

	// maxWrittenBytes limits the JSON of all the missions of a file, which aliases can make far larger than it.
	maxWrittenBytes = 64 << 20
)

var missionKeys = []string{
	"name", "id", "importance", "robot", "release", "deadline", "due", "window", "every", "calendar", "times",
	"needs", "after", "changes", "task", "goal", "job", "with",
}

// remoteSite stands in for the site of a robot that is already running. Places and skills are not
// checked against it: that robot's deliberator checks them.
var remoteSite = &site.Site{AwaitsMap: true}

// readMissionList reads a file that holds only missions, for a robot that is already running.
func readMissionList(top yamlfile.Value) []scenario.Mission {
	list := top.Only("missions").Key("missions")
	missions := readMissions(list, &scenario.Scenario{Site: remoteSite})
	if len(missions) == 0 {
		list.Failf("there are no missions; list at least one")
	}
	return missions
}

func readMissions(list yamlfile.Value, s *scenario.Scenario) []scenario.Mission {
	var missions []scenario.Mission
	earlier, ids := map[string]scenario.Mission{}, map[string]bool{}
	var robots []string
	if s.Site != remoteSite {
		robots = s.Names()
	}

	written := 0
	for i, v := range list.List(maxMissions) {
		mission := readMission(v, fmt.Sprintf("errand-%d", i+1), s.Site, robots)
		placeRelease(v, &mission, s)
		readChanges(v.Key("changes"), &mission)
		mission.Needs = readLinks(v.Key("needs"), &mission, earlier, s.Site == remoteSite)
		mission.ComesAfter = readLinks(v.Key("after"), &mission, earlier, s.Site == remoteSite)

		if model := s.Robot.Model; model != nil && !v.Failed() && drivesBlind(mission.Task, model, s.Site) {
			v.Key("task").Warnf("a goto of mission %d is without every sensor that looks ahead, so it will fail",
				i+1)
		}
		if v.Has("deadline") && !v.Key("deadline").Given() {
			v.Key("deadline").Warnf("the deadline is empty, so mission %d has none", i+1)
		}
		if s.Limit > 0 && mission.Release > s.Limit {
			v.Key("release").Warnf("the release is after the run's limit, so mission %d never starts", i+1)
		}

		if _, taken := earlier[mission.Name]; taken {
			v.Key("name").Failf("two missions are named %q; rename one", mission.Name)
		}
		id := cmp.Or(mission.ID, mission.Name)
		if ids[id] {
			v.Failf("two missions have the id %q, which is by default the name; change one", id)
		}
		earlier[mission.Name], ids[id] = mission, true

		mission.Written = writeMission(v, &mission)
		written += len(mission.Written)
		if written > maxWrittenBytes {
			v.Failf("aliases make the missions over %d MiB, which is the limit; split the file",
				maxWrittenBytes>>20)
		}
		missions = append(missions, mission)
	}
	return missions
}

// readMission reads all of a mission but its links and its changes. The name is the default one, and robots
// is nil if their names are not known.
func readMission(v yamlfile.Value, name string, s *site.Site, robots []string) scenario.Mission {
	refuseMisplaced(v, missionHints).Only(missionKeys...)
	m := scenario.Mission{MissionGoal: msgs.MissionGoal{
		Name: name, Importance: v.Key("importance").NumberOr(0, 0, maxImportance),
	}}
	if v.Has("name") {
		m.Name = v.Key("name").Name()
	}
	if v.Has("id") {
		m.ID = v.Key("id").Name()
	}
	readTiming(v, &m)

	tree := &taskReader{site: s, robots: robots}
	m.Robot = robotName(v.Key("robot"), tree.robots)
	if v.Has("goal") {
		m.Goals = readGoals(v, s)
		return m
	}

	if window := v.Key("window"); window.Given() {
		whole := msgs.TaskNode{Kind: msgs.TaskSequence}
		readWindow(&whole, window)
		tree.add(whole, window)
	}
	switch {
	case v.Has("job"):
		v.OneOf("job", "task")
		order := msgs.TaskNode{Kind: msgs.TaskJob}
		readOrder(&order, v, s)
		tree.add(order, v)
	case v.Has("with"):
		v.Key("with").Failf(`"with" goes beside a "job", or within the "task" beside a "do"`)
		fallthrough
	default:
		tree.read(v.Key("task"), 0)
	}
	tree.resolveEnables()
	tree.expandJobs()
	tree.check(m.Robot)

	m.Task = tree.nodes
	for i, node := range m.Task {
		if allowed := cmp.Or(m.Deadline, m.Every); allowed > 0 && node.Opens > allowed {
			tree.values[i].Failf("this window opens after the mission or its round is due, at %s;"+
				" both count from the release",
				text.Span(allowed))
		}
	}
	return m
}

// drivesBlind reports whether any goto of a task switches off every sensor that looks ahead.
func drivesBlind(nodes []msgs.TaskNode, model *robot.Model, s *site.Site) bool {
	tree, err := task.New(nodes, s)
	return err == nil && slices.ContainsFunc(tree.Nodes, func(node msgs.TaskNode) bool {
		return node.Kind == msgs.TaskGoto && len(node.Without) > 0 && !model.Without(
			slices.Contains(node.Without, msgs.SonarSkill), slices.Contains(node.Without, msgs.LidarSkill)).Sees(0)
	})
}

// readLinks reads the names under a mission's "needs" or "after". Each must be an earlier mission
// of the file, unless the robot is remote and so may have it already.
func readLinks(
	v yamlfile.Value, m *scenario.Mission, earlier map[string]scenario.Mission, remote bool,
) []string {
	var names []string
	for _, item := range oneOrMore(v, maxLinks) {
		names = append(names, item.Name())
		switch other, listed := earlier[item.Name()]; {
		case !listed && !remote:
			item.Failf("no mission named %q comes before this one in the file; list that first", item.Name())
		case other.Release > m.Release:
			item.Failf("mission %s is released after this one; release it no later", other.Name)
		case other.Repeats() || m.Repeats():
			item.Failf("a mission that repeats cannot be linked to another; put both tasks in one sequence")
		}
	}
	return names
}

func readChanges(list yamlfile.Value, m *scenario.Mission) {
	for _, v := range list.List(maxLinks) {
		v.Only("at", "cancel", "importance", "deadline", "pause")
		change := scenario.Change{At: v.Key("at").Duration(), AmendRequest: msgs.AmendRequest{
			Mission: cmp.Or(m.ID, m.Name), Cancel: v.Key("cancel").BoolOr(false),
			SetPaused: v.Key("pause").Given(), Paused: v.Key("pause").BoolOr(false),
			SetImportance: v.Key("importance").Given(),
			Importance:    v.Key("importance").NumberOr(0, 0, maxImportance),
			SetDeadline:   v.Key("deadline").Given(), Deadline: positiveDuration(v.Key("deadline"), 0),
		}}

		if change.At < m.Release {
			v.Key("at").Failf("this is before the mission's release; both count from the start of the run")
		}
		if change.Cancel == (change.SetImportance || change.SetDeadline || change.SetPaused) {
			v.Failf(`a change has "cancel: true", or else any of "importance", "deadline" and "pause"`)
		}
		m.Changes = append(m.Changes, change)
	}
}
