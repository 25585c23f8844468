package load

import (
	"slices"
	"strings"

	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
)

// readAsk reads a prompt, with the settings beside it.
func readAsk(node *msgs.TaskNode, v yamlfile.Value) {
	prompt := v.Key(msgs.TaskAsk)
	if prompt.Given() && !prompt.IsScalar() {
		prompt.Failf(
			`"ask" takes the text to show, in quotes if it has a colon, as in {ask: "Ready?", timeout: 2m}`)
	}
	node.Prompt = prompt.Text("the text to show")
	if strings.ContainsRune(node.Prompt, 0) {
		prompt.Failf("the text has a NUL character, which a ROS message cannot carry; remove it")
	}
	answers := func(key string) (all []string) {
		for _, item := range oneOrMore(v.Key(key), task.MaxChoices) {
			all = append(all, item.Name())
		}
		return all
	}
	node.Choices, node.Declines = answers("choices"), answers("declines")
	if v.Key("default").Given() {
		node.DefaultAnswer = v.Key("default").Name()
	}
	node.Takes, node.Timeout = positiveDuration(v.Key("takes"), 0), positiveDuration(v.Key("timeout"), 0)
	node.RetryAfter = positiveDuration(v.Key("retry_after"), 0)
	if v.Key("retries").Given() {
		node.Retries = int32(v.Key("retries").Int(0, task.MaxRetries))
	}
}

// readCargo reads what a step loads and unloads.
func readCargo(node *msgs.TaskNode, v yamlfile.Value) {
	node.Loads, node.LoadSize = readSize(v.Key("loads"))
	node.Unloads, node.UnloadSize = readSize(v.Key("unloads"))
	node.MaxAboard = positiveDuration(v.Key("max_aboard"), 0)
	if v.Key("item").Given() {
		node.Item = v.Key("item").Name()
	}
}

// readSize reads true, false, or the room that a load takes.
func readSize(v yamlfile.Value) (some bool, size float64) {
	if !v.Given() {
		return false, 0
	}
	if flag, is := text.ParseFlag(v.Text("true, false or a size")); is {
		return flag, 0
	}
	size = v.Number(0, task.MaxSize)
	return size > 0, size
}

// readCapacity reads a robot's room for loads.
func readCapacity(v yamlfile.Value) float64 {
	capacity := v.Number(0, task.MaxSize)
	if capacity == 0 {
		v.Failf("a capacity is above 0; for no limit, remove the key")
	}
	return capacity
}

// readStaff reads how the people at each place answer prompts.
func readStaff(v yamlfile.Value, s *scenario.Scenario) {
	for _, entry := range v.Entries(maxNamed) {
		conduct := entry.Value.Only("takes", "ignores", "answers")
		staff := scenario.Staff{Takes: conduct.Key("takes").DurationOr(0),
			Ignores: readNumbered(conduct.Key("ignores"))}
		if conduct.Has("answers") {
			staff.Answers = conduct.Key("answers").Name()
		}
		if s.World.Staff == nil {
			s.World.Staff = map[string]scenario.Staff{}
		}
		s.World.Staff[readDestination(entry.Key, s.Site).Name] = staff
	}
}

// checkStaffAnswers refuses an answer that no prompt of the scenario's missions has.
func checkStaffAnswers(v yamlfile.Value, s *scenario.Scenario) {
	var known []string
	for _, m := range s.Missions {
		for _, node := range m.Task {
			if node.Kind == msgs.TaskAsk {
				known = append(known, task.Answers(new(task.WithDefaults(node)))...)
			}
		}
	}
	slices.Sort(known)
	for _, entry := range v.Entries(maxNamed) {
		if given := entry.Value.Key("answers"); given.Given() && len(known) > 0 {
			if _, err := task.Choose(slices.Compact(slices.Clone(known)), given.Name()); err != nil {
				given.Failf("%v", err)
			}
		}
	}
}
