package input

import (
	"fmt"
	"slices"

	"github.com/milou-robot/milou/internal/robot"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/site"
	"github.com/milou-robot/milou/internal/task"
	"github.com/milou-robot/milou/internal/words"
	"github.com/milou-robot/milou/internal/yamlfile"
	"github.com/milou-robot/milou/msgs"
)

const (
	maxMissions   = 10_000
	maxImportance = 1e6
)

// readMissionsAlone reads missions for a running robot. Their places are for its
// deliberator to check.
func readMissionsAlone(top yamlfile.Value) []scenario.Mission {
	list := top.Only("missions").Key("missions")
	missions := readMissions(list, &scenario.Scenario{Site: &site.Site{AwaitsMap: true}})
	if len(missions) == 0 {
		list.Failf("there are no missions; list at least one")
	}
	return missions
}

func readMissions(list yamlfile.Value, s *scenario.Scenario) []scenario.Mission {
	var missions []scenario.Mission
	taken := map[string]bool{}

	for i, v := range list.List(maxMissions) {
		v.Only("name", "importance", "robot", "release", "deadline", "task")
		mission := scenario.Mission{
			Release: v.Key("release").DurationOr(0),
			MissionGoal: msgs.MissionGoal{
				Name:       fmt.Sprintf("errand-%d", i+1),
				Importance: v.Key("importance").NumberOr(0, 0, maxImportance),
				Deadline:   positive(v.Key("deadline"), 0),
				Task:       appendTask(nil, v.Key("task"), 0, s.Site),
			},
		}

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

		if v.Has("name") {
			mission.Name = v.Key("name").Name()
		}
		if taken[mission.Name] {
			v.Key("name").Failf("two missions are named %q; rename one", mission.Name)
		}
		taken[mission.Name] = true

		if robot := v.Key("robot"); robot.Given() && s.Robot.Name != "" && robot.Name() != s.Robot.Name {
			robot.Failf("%s", words.Unknown("robot", robot.Name(), []string{s.Robot.Name}))
		}
		missions = append(missions, mission)
	}
	return missions
}

func drivesBlind(nodes []msgs.TaskNode, model *robot.Model, s *site.Site) bool {
	tree, err := task.New(nodes, s)
	return err == nil && slices.ContainsFunc(tree.Nodes, func(node msgs.TaskNode) bool {
		return node.Kind == msgs.TaskGoto && len(node.Without) > 0 && !model.Without(
			slices.Contains(node.Without, msgs.SonarSkill), slices.Contains(node.Without, msgs.LidarSkill)).Sees(0)
	})
}

// appendTask adds a task and all beneath it to a tree.
func appendTask(tree []msgs.TaskNode, v yamlfile.Value, parent int, s *site.Site) []msgs.TaskNode {
	if len(tree) >= task.MaxNodes {
		v.Failf("the task has more than %d nodes, which is the limit; split the mission", task.MaxNodes)
	}

	if v.IsList() {
		v.Failf(`a task is not a list; put the list under "sequence:", "all:" or "any:"`)
	}
	kind, value := v.Only(append([]string{"without"}, task.Kinds...)...).OneOf(task.Kinds...)
	node := msgs.TaskNode{Kind: kind, Parent: int32(parent), Without: readSkills(v.Key("without"))}

	switch kind {
	case msgs.TaskGoto:
		node.Place = readDestination(value, s)
		return append(tree, node)
	case msgs.TaskWait:
		node.Wait = value.Duration()
		return append(tree, node)
	}

	children := value.List(task.MaxNodes)
	if len(children) == 0 {
		value.Failf("%q is empty; list at least one task under it", kind)
	}

	self := len(tree)
	tree = append(tree, node)
	for _, child := range children {
		tree = appendTask(tree, child, self, s)
	}
	return tree
}

func readSkills(v yamlfile.Value) (skills []string) {
	for _, item := range oneOrMore(v, len(msgs.Skills())) {
		if skills = append(skills, item.Name()); !slices.Contains(msgs.Skills(), item.Name()) {
			item.Failf("%s", words.Unknown("skill", item.Name(), msgs.Skills()))
		}
	}
	return skills
}

// oneOrMore takes a scalar for a list of one.
func oneOrMore(v yamlfile.Value, most int) []yamlfile.Value {
	if v.IsScalar() {
		return []yamlfile.Value{v}
	}
	return v.List(most)
}

func readDestination(v yamlfile.Value, s *site.Site) msgs.Place {
	if v.Given() && !v.IsScalar() {
		place := readPlace(v, s)
		return msgs.Place{X: place.At.X, Y: place.At.Y, Radius: place.Radius}
	}

	name := v.Name()
	if _, ok := s.Place(name); !ok && !v.Failed() && !s.AwaitsMap {
		v.Failf("%s", words.Unknown("place", name, s.PlaceNames()))
	}
	return msgs.Place{Name: name}
}
