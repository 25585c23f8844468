package load

import (
	"encoding/json"
	"regexp"
	"strings"

	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/internal/text"
)

var (
	rosName = regexp.MustCompile(`^(~?/)?[A-Za-z_]\w*(/[A-Za-z_]\w*)*$`)
	rosType = regexp.MustCompile(`^[a-z][a-z0-9_]*/((srv|action)/)?[A-Z][A-Za-z0-9]*$`)
)

func readSkill(entry yamlfile.Entry, s *site.Site) site.Skill {
	v := entry.Value.Only("action", "service", "type", "with", "takes", "timeout", "retries", "repeatable",
		"drives")
	skill := site.Skill{
		Name: entry.Key.Name(), Arguments: readArguments(v.Key("with")),
		Takes: positiveDuration(v.Key("takes"), 0), Timeout: positiveDuration(v.Key("timeout"), 0),
		Repeatable: v.Key("repeatable").BoolOr(false), Drives: v.Key("drives").BoolOr(false),
	}
	if v.Key("retries").Given() {
		skill.Retries = v.Key("retries").Int(0, task.MaxRetries)
	}
	if skill.Timeout > 0 && skill.Timeout < skill.Takes {
		v.Key("timeout").Failf("the time-out is less than the skill takes; give a longer one")
	}
	if _, taken := s.Skill(skill.Name); taken {
		entry.Key.Failf("two skills are named %q; rename one", skill.Name)
	}

	if v.Has("action") || v.Has("service") || v.Has("type") {
		kind, name := v.OneOf("action", "service")
		if !rosName.MatchString(name.Text("a ROS 2 name")) {
			name.Failf("a ROS 2 name has letters, digits, _ and /, as in dock or /arm/grip")
		}
		skill.Type = v.Key("type").Text("a type such as std_srvs/srv/Trigger")
		if !rosType.MatchString(skill.Type) {
			v.Key("type").Failf("a type is written as in std_srvs/srv/Trigger or nav2_msgs/action/DockRobot")
		}

		if kind == "action" {
			skill.Action = name.Name()
		} else {
			skill.Service = name.Name()
		}
	}
	return skill
}

func checkSkill(v yamlfile.Value, s *site.Site) {
	if _, ok := s.Skill(v.Name()); !ok {
		v.Failf(`%s; skills are listed under "skills", as in {%s: {takes: 10s}}`,
			strings.TrimSuffix(text.Unknown("skill", v.Name(), s.SkillNames()), "?"), v.Name())
	}
}

// readArguments returns a skill's arguments as a JSON object, or "" if there are none.
func readArguments(v yamlfile.Value) string {
	if !v.Given() {
		return ""
	}
	if v.IsScalar() || v.IsList() {
		v.Failf("arguments have names, as in {floor: 2}")
	}

	text, _ := json.Marshal(v.Data(task.MaxArguments)) // Data returns only what JSON can hold
	if len(text) > task.MaxArguments {
		v.Failf("the arguments are over %d KiB, which is the limit", task.MaxArguments>>10)
	}
	return string(text)
}
