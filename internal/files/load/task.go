package load

import (
	"errors"
	"maps"
	"slices"

	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
)

// emergencyQuality is the default quality of an emergency task.
const emergencyQuality = 0.2

// viaKey is the task that lists points to drive through. A position among them has a radius of viaRadius
// metres by default, which lets the robot round a corner without a stop.
const viaKey, viaRadius = "via", 0.5

// taskKeys lists, by kind of step, the other keys that the step may have. Any task may have the
// keys under "".
var taskKeys = map[string][]string{
	"": {"window", "quality", "emergency", "on_failure", "without", "label", "enables", "robot", "optional"},

	msgs.TaskGoto: append([]string{"service"}, cargoKeys...),
	msgs.TaskWait: cargoKeys,
	msgs.TaskDo:   append([]string{"with", "takes", "cost", "timeout", "retries"}, cargoKeys...),
	msgs.TaskAsk: append([]string{"choices", "declines", "default", "takes", "timeout", "retries",
		"retry_after"},
		cargoKeys...),
	msgs.TaskJob: {"with"},
}

var cargoKeys = []string{"loads", "unloads", "item", "max_aboard"}

// stepKeys is every key that goes with some kind of step.
var stepKeys = func() (keys []string) {
	for _, kind := range task.Kinds {
		for _, key := range taskKeys[kind] {
			if !slices.Contains(keys, key) {
				keys = append(keys, key)
			}
		}
	}
	return keys
}()

// taskReader builds the task tree of one mission.
type taskReader struct {
	site    *site.Site
	robots  []string // the robots' names; nil if they are not known
	nodes   []msgs.TaskNode
	values  []yamlfile.Value // where each node was written
	written []int            // the nodes that the user wrote, without those that the reader adds
}

func (r *taskReader) add(node msgs.TaskNode, v yamlfile.Value) int {
	if len(r.nodes) >= task.MaxNodes {
		v.Failf("the task has more than %d nodes, which is the limit; split the mission", task.MaxNodes)
	}
	r.nodes = append(r.nodes, node)
	r.values = append(r.values, v)
	return len(r.nodes) - 1
}

// read adds a task and its subtasks. A task with an emergency task or a recovery becomes an "any" of them.
func (r *taskReader) read(v yamlfile.Value, parent int) {
	if v.IsList() {
		v.Failf(`a task is not a list; put the list under "sequence:", "all:" or "any:"`)
	}
	if !v.Has("emergency") && !v.Has("on_failure") {
		r.readPlain(v, parent)
		return
	}

	choice := r.add(msgs.TaskNode{Kind: msgs.TaskAny, Parent: int32(parent)}, v)
	r.readPlain(v, choice)

	if first := len(r.nodes); v.Has("emergency") {
		r.read(v.Key("emergency"), choice)
		r.nodes[first].Emergency = true
		if r.nodes[first].Quality == 0 && !v.Key("emergency").Has("quality") {
			r.nodes[first].Quality = emergencyQuality
		}
	}
	if first := len(r.nodes); v.Has("on_failure") {
		r.read(v.Key("on_failure"), choice)
		r.nodes[first].Recovery = true
		r.nodes[choice].Optional, r.nodes[choice+1].Optional = r.nodes[choice+1].Optional, false
	}
}

func (r *taskReader) readPlain(v yamlfile.Value, parent int) {
	refuseMisplaced(v, taskHints)
	kinds := append(slices.Clip(task.Kinds), viaKey)
	if v.Has(viaKey) && v.Has(msgs.TaskGoto) {
		v.Key(viaKey).Failf(`via is a task of its own; write {sequence: [{via: [A, B]}, {goto: C}]}`)
	}
	kind, value := v.Only(slices.Concat(kinds, taskKeys[""], stepKeys)...).OneOf(kinds...)
	for _, key := range stepKeys {
		if v.Has(key) && !slices.Contains(taskKeys[kind], key) {
			kinds := slices.DeleteFunc(slices.Clone(task.Kinds), func(k string) bool {
				return !slices.Contains(taskKeys[k], key)
			})
			v.Key(key).Failf("%q goes with %s, and not with %s; move it", key, text.List(kinds, "or"), kind)
		}
	}

	node := msgs.TaskNode{
		Kind: kind, Parent: int32(parent), Without: readWithout(v.Key("without")),
		Robot: robotName(v.Key("robot"), r.robots), Service: v.Key("service").DurationOr(0),
		Optional: v.Key("optional").BoolOr(false),
	}
	if quality := v.Key("quality"); isDistribution(quality) && kind != msgs.TaskDo {
		quality.Failf("only a do has a distribution of quality; give one number here")
	} else if quality.IsScalar() {
		if node.Quality = quality.ShareOr(0); node.Quality == 0 {
			quality.Failf("a task of quality 0 is worth nothing; give more, or remove the task")
		}
	}
	readWindow(&node, v.Key("window"))
	readCargo(&node, v)

	var children []yamlfile.Value
	switch kind {
	case msgs.TaskGoto:
		node.Place = readDestination(value, r.site)
	case viaKey:
		r.readVia(node, v, value)
		return
	case msgs.TaskWait:
		node.Wait = value.Duration()
	case msgs.TaskDo:
		readCall(&node, v, r.site)
	case msgs.TaskAsk:
		readAsk(&node, v)
	case msgs.TaskJob:
		readOrder(&node, v, r.site)
	default:
		if children = value.List(task.MaxNodes); len(children) == 0 {
			value.Failf("%q is empty; list at least one task under it", kind)
		}
	}

	self := r.add(node, v)
	r.written = append(r.written, self)
	for _, child := range children {
		r.read(child, self)
	}
}

// readVia adds a sequence of gotos that are driven through. An optional via is one of points that are each
// optional.
func (r *taskReader) readVia(sequence msgs.TaskNode, v, points yamlfile.Value) {
	items := []yamlfile.Value{points}
	if points.IsList() {
		items = points.List(task.MaxNodes)
	}
	if len(items) == 0 {
		points.Failf(`"via" is empty; list at least one place, as in [Hall, {at: [3, 4]}]`)
	}

	optional := sequence.Optional
	sequence.Kind, sequence.Optional = msgs.TaskSequence, false
	self := r.add(sequence, v)
	r.written = append(r.written, self)
	for _, item := range items {
		if item.IsList() {
			item.Failf("write a position as in {at: [3, 4]}")
		}
		place := readDestination(item, r.site)
		if !item.IsScalar() && !item.Has("radius") {
			place.Radius = viaRadius
		}
		r.add(msgs.TaskNode{Kind: msgs.TaskGoto, Parent: int32(self), Place: place, Via: true,
			Optional: optional}, item)
	}
}

// readWindow reads [opens, closes], or either of the two by name. Each is a duration or a time of day.
func readWindow(node *msgs.TaskNode, v yamlfile.Value) {
	from, to := v, v
	switch {
	case !v.Given():
		return
	case v.IsList() && len(v.List(task.MaxNodes)) == 2:
		from, to = v.List(2)[0], v.List(2)[1]
	case v.IsList() || v.IsScalar():
		v.Failf("a window is [opens, closes] as in [10m, 15m], or else {opens: 10m} or {closes: 15m}")
	default:
		from, to = v.Only("opens", "closes").Key("opens"), v.Key("closes")
	}

	if isMoment(from) {
		_, node.OpensAt = readMoment(from)
	} else {
		node.Opens = from.DurationOr(0)
	}
	if isMoment(to) {
		_, node.ClosesAt = readMoment(to)
	} else {
		node.Closes = positiveDuration(to, 0)
	}
	if node.Closes > 0 && node.Closes < node.Opens {
		v.Failf("the window closes before it opens; it is [opens, closes], each counted from the release")
	}
}

func readCall(node *msgs.TaskNode, v yamlfile.Value, s *site.Site) {
	name := v.Key(msgs.TaskDo)
	if name.Given() && !name.IsScalar() {
		name.Failf(`"do" takes a skill's name, with any settings beside it, as in {do: scan, timeout: 1m}`)
	}
	node.Skill, node.Arguments = name.Name(), readArguments(v.Key("with"))
	node.Timeout = positiveDuration(v.Key("timeout"), 0)
	readOutcomes(node, v)

	if v.Key("retries").Given() {
		if node.Retries = int32(v.Key("retries").Int(0, task.MaxRetries)); node.Retries == 0 {
			node.Retries = -1
		}
	}
	if s != remoteSite {
		checkSkill(name, s)
	}
}

// check reports any flaw of the tree as a whole, at the node that has it.
func (r *taskReader) check(robot string) {
	if r.site == remoteSite || r.values[0].Failed() {
		return
	}
	if len(r.robots) == 1 {
		robot = r.robots[0]
	}
	own := task.Own(r.nodes, robot)
	if robot == "" && r.robots == nil { // any robot that the task names may turn out to lead it
		own = slices.Clone(own)
		for i := range own {
			own[i].Robot = ""
		}
	}
	tree, err := task.New(own, r.site)
	if flaw, ok := errors.AsType[*task.NodeError](err); ok {
		r.values[flaw.Node].Failf("%v", err)
	}

	free := func(name string) bool {
		return !slices.ContainsFunc(r.nodes, func(node msgs.TaskNode) bool { return node.Robot == name })
	}
	if robot == "" && r.robots != nil && !slices.ContainsFunc(r.robots, free) {
		r.values[0].Failf(`every robot has a part in this task, so none is left to lead it;` +
			` give the mission a "robot"`)
	}

	for step := 0; err == nil && step < len(r.nodes); step++ {
		loaded := !r.nodes[step].Unloads
		for other := 0; other < step && !loaded; other++ {
			loaded = r.nodes[other].Loads && !r.divergeAtAll(tree, other, step)
		}
		if !loaded {
			r.values[step].Warnf("this step unloads, and none that loads must come first; put both in a sequence")
		}
	}
}

// divergeAtAll reports whether the lowest common ancestor of two steps is an "all", which leaves
// their order open.
func (r *taskReader) divergeAtAll(tree *task.Tree, first, second int) bool {
	for !tree.Within(second, first) {
		first = int(r.nodes[first].Parent)
	}
	return r.nodes[first].Kind == msgs.TaskAll
}

// readWithout reads the built-in skills that a task does without.
func readWithout(v yamlfile.Value) (skills []string) {
	for _, item := range oneOrMore(v, len(msgs.Skills())) {
		skills = append(skills, item.Name())
		if !slices.Contains(msgs.Skills(), item.Name()) {
			item.Failf("%s", text.Unknown("skill", item.Name(), msgs.Skills()))
		}
	}
	return skills
}

// oneOrMore returns the items of a list, or a scalar as a list of one.
func oneOrMore(v yamlfile.Value, limit int) []yamlfile.Value {
	if v.IsScalar() {
		return []yamlfile.Value{v}
	}
	return v.List(limit)
}

func readDestination(v yamlfile.Value, s *site.Site) msgs.Place {
	if v.IsList() {
		v.Failf(`a goto has one place; write a position as in {at: [3, 4]}, and several gotos under "sequence"`)
	}
	if v.Given() && !v.IsScalar() {
		return task.Goal(readPlace(v, readFloor(v, s, "this position"), "floor"))
	}

	name := v.Name()
	if _, ok := s.Place(name); !ok && !v.Failed() && s != remoteSite {
		v.Failf("%s", text.Unknown("place", name, s.PlaceNames()))
	}
	return msgs.Place{Name: name}
}

// resolveEnables turns the labels under each task's "enables" into the indices of nodes.
func (r *taskReader) resolveEnables() {
	labelled := map[string]int{}
	for _, node := range r.written {
		if label := r.values[node].Key("label"); label.Given() {
			if _, taken := labelled[label.Name()]; taken {
				label.Failf("two tasks of this mission have the label %q; change one", label.Name())
			}
			labelled[label.Name()] = node
		}
	}

	for _, node := range r.written {
		for _, item := range oneOrMore(r.values[node].Key("enables"), task.MaxLinks) {
			target, known := labelled[item.Name()]
			if !known {
				item.Failf(`%s (a task gets one with "label: NAME")`,
					text.Unknown("label", item.Name(), slices.Sorted(maps.Keys(labelled))))
			}
			r.nodes[node].Enables = append(r.nodes[node].Enables, int32(target))
		}
	}
}
