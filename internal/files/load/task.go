package load

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
)

// emergencyQuality is that of an emergency task that states none.
const emergencyQuality = 0.2

// taskKeys go beside the key that names a task's kind: any task's, and each step's.
var taskKeys = map[string][]string{
	"":            {"window", "quality", "emergency", "without", "label", "enables", "robot"},
	msgs.TaskGoto: {"service", "loads", "unloads"},
	msgs.TaskWait: {"loads", "unloads"},
	msgs.TaskDo:   {"with", "takes", "cost", "timeout", "retries", "loads", "unloads"},
}

// taskReader builds the tree of one mission.
type taskReader struct {
	site   *site.Site
	robots []string // nil if they are not known
	nodes  []msgs.TaskNode
	values []yamlfile.Value // by node
	own    []int            // the nodes that the user has written, and not those that the reader adds
}

func (r *taskReader) add(node msgs.TaskNode, v yamlfile.Value) int {
	if len(r.nodes) >= task.MaxNodes {
		v.Failf("the task has more than %d nodes, which is the limit; split the mission", task.MaxNodes)
	}
	r.nodes, r.values = append(r.nodes, node), append(r.values, v)
	return len(r.nodes) - 1
}

// read adds a task and all beneath it. One with an emergency task becomes an any of the two.
func (r *taskReader) read(v yamlfile.Value, parent int) {
	if v.IsList() {
		v.Failf(`a task is not a list; put the list under "sequence:", "all:" or "any:"`)
	}
	if !v.Has("emergency") {
		r.readPlain(v, parent)
		return
	}

	choice := r.add(msgs.TaskNode{Kind: msgs.TaskAny, Parent: int32(parent)}, v)
	r.readPlain(v, choice)

	first := len(r.nodes)
	r.read(v.Key("emergency"), choice)
	if r.nodes[first].Emergency = true; r.nodes[first].Quality == 0 && !v.Key("emergency").Has("quality") {
		r.nodes[first].Quality = emergencyQuality
	}
}

func (r *taskReader) readPlain(v yamlfile.Value, parent int) {
	stepKeys := slices.Concat(taskKeys[msgs.TaskGoto][:1], taskKeys[msgs.TaskDo])
	misplaced(v, taskHints)
	kind, value := v.Only(slices.Concat(task.Kinds, taskKeys[""], stepKeys)...).OneOf(task.Kinds...)
	for _, key := range stepKeys {
		if v.Has(key) && !slices.Contains(taskKeys[kind], key) {
			kinds := slices.DeleteFunc(slices.Clone(task.Kinds), func(k string) bool {
				return !slices.Contains(taskKeys[k], key)
			})
			v.Key(key).Failf("%q goes with %s, and not with %s; move it", key, text.List(kinds, "or"), kind)
		}
	}

	node := msgs.TaskNode{
		Kind: kind, Parent: int32(parent), Without: readSkills(v.Key("without")),
		Robot: robotName(v.Key("robot"), r.robots), Service: v.Key("service").DurationOr(0),
		Loads: v.Key("loads").BoolOr(false), Unloads: v.Key("unloads").BoolOr(false),
	}
	if quality := v.Key("quality"); isDistribution(quality) && kind != msgs.TaskDo {
		quality.Failf("only a do has a distribution of quality; give one number here")
	} else if quality.IsScalar() {
		if node.Quality = quality.ShareOr(0); node.Quality == 0 {
			quality.Failf("a task of quality 0 is worth nothing; give more, or remove the task")
		}
	}
	node.Opens, node.Closes = readWindow(v.Key("window"))

	var children []yamlfile.Value
	switch kind {
	case msgs.TaskGoto:
		node.Place = readDestination(value, r.site)
	case msgs.TaskWait:
		node.Wait = value.Duration()
	case msgs.TaskDo:
		readCall(&node, v, r.site)
	default:
		if children = value.List(task.MaxNodes); len(children) == 0 {
			value.Failf("%q is empty; list at least one task under it", kind)
		}
	}

	self := r.add(node, v)
	r.own = append(r.own, self)
	for _, child := range children {
		r.read(child, self)
	}
}

// readWindow reads [opens, closes], or either of the two by name.
func readWindow(v yamlfile.Value) (opens, closes time.Duration) {
	from, to := v, v
	switch {
	case !v.Given():
		return 0, 0
	case v.IsList() && len(v.List(task.MaxNodes)) == 2:
		from, to = v.List(2)[0], v.List(2)[1]
	case v.IsList() || v.IsScalar():
		v.Failf("a window is [opens, closes] as in [10m, 15m], or else {opens: 10m} or {closes: 15m}")
	default:
		from, to = v.Only("opens", "closes").Key("opens"), v.Key("closes")
	}

	if opens, closes = from.DurationOr(0), positive(to, 0); closes > 0 && closes < opens {
		v.Failf("the window closes before it opens; it is [opens, closes], each counted from the release")
	}
	return opens, closes
}

func readCall(node *msgs.TaskNode, v yamlfile.Value, s *site.Site) {
	name := v.Key(msgs.TaskDo)
	if name.Given() && !name.IsScalar() {
		name.Failf(`"do" takes a skill's name, with any settings beside it, as in {do: scan, timeout: 1m}`)
	}
	node.Skill, node.Arguments = name.Name(), readArguments(v.Key("with"))
	node.Timeout = positive(v.Key("timeout"), 0)
	readOutcomes(node, v)

	if v.Key("retries").Given() {
		if node.Retries = int32(v.Key("retries").Whole(0, task.MaxRetries)); node.Retries == 0 {
			node.Retries = -1
		}
	}
	if s != elsewhere {
		checkSkill(name, s)
	}
}

func checkSkill(v yamlfile.Value, s *site.Site) {
	if _, ok := s.Skill(v.Name()); !ok {
		v.Failf(`%s; skills are listed under "skills", as in {%s: {takes: 10s}}`,
			strings.TrimSuffix(text.Unknown("skill", v.Name(), s.SkillNames()), "?"), v.Name())
	}
}

// readArguments returns a JSON object, or nothing.
func readArguments(v yamlfile.Value) string {
	if !v.Given() {
		return ""
	}
	if v.IsScalar() || v.IsList() {
		v.Failf("arguments have names, as in {floor: 2}")
	}

	text, _ := json.Marshal(v.Data(task.MaxArguments)) // it holds only what JSON can
	if len(text) > task.MaxArguments {
		v.Failf("the arguments are over %d KiB, which is the limit", task.MaxArguments>>10)
	}
	return string(text)
}

// check reports what is wrong with the tree as a whole, at the node that it is about.
func (r *taskReader) check(robot string) {
	if r.site == elsewhere || r.values[0].Failed() {
		return
	}
	if len(r.robots) == 1 {
		robot = r.robots[0]
	}
	tree, err := task.New(task.Own(r.nodes, robot), r.site)
	if flaw, ok := errors.AsType[*task.Flaw](err); ok {
		r.values[flaw.Node].Failf("%v", err)
	}

	free := func(name string) bool {
		return !slices.ContainsFunc(r.nodes, func(node msgs.TaskNode) bool { return node.Robot == name })
	}
	if robot == "" && !slices.ContainsFunc(r.robots, free) {
		r.values[0].Failf(`every robot has a part in this task, so none is left to lead it;` +
			` give the mission a "robot"`)
	}

	for step := 0; err == nil && step < len(r.nodes); step++ {
		loaded := !r.nodes[step].Unloads
		for other := 0; other < step && !loaded; other++ {
			loaded = r.nodes[other].Loads && !r.underAll(tree, other, step)
		}
		if !loaded {
			r.values[step].Warnf("this step unloads, and none that loads must come first; put both in a sequence")
		}
	}
}

// underAll reports whether it is an all that two steps part at.
func (r *taskReader) underAll(tree *task.Tree, first, second int) bool {
	for !tree.Within(second, first) {
		first = int(r.nodes[first].Parent)
	}
	return r.nodes[first].Kind == msgs.TaskAll
}

func readSkills(v yamlfile.Value) (skills []string) {
	for _, item := range oneOrMore(v, len(msgs.Skills())) {
		if skills = append(skills, item.Name()); !slices.Contains(msgs.Skills(), item.Name()) {
			item.Failf("%s", text.Unknown("skill", item.Name(), msgs.Skills()))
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
	if v.IsList() {
		v.Failf(`a goto has one place; write a position as in {at: [3, 4]}, and several gotos under "sequence"`)
	}
	if v.Given() && !v.IsScalar() {
		return task.Goal(readPlace(v, s))
	}

	name := v.Name()
	if _, ok := s.Place(name); !ok && !v.Failed() && s != elsewhere {
		v.Failf("%s", text.Unknown("place", name, s.PlaceNames()))
	}
	return msgs.Place{Name: name}
}
