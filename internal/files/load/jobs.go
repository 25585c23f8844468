package load

import (
	"errors"
	"regexp"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/job"
	"github.com/milou-robot/milou/msgs"
)

const maxJobs, maxParameters, maxMethods, maxOptions = 200, 32, 32, 200

var parameterName = regexp.MustCompile(`^` + namePattern + `$`)

// readJobs reads "jobs", which stand in a site or beside it. The site must have its places, doors and skills.
func readJobs(s *site.Site, inSite, beside yamlfile.Value) {
	if place := inSite.Key("return_to"); place.Given() {
		s.ReturnTo = readDestination(place, s).Name
		place.Name() // refuses a position
	}

	entries := slices.Concat(inSite.Key("jobs").Entries(maxJobs), beside.Key("jobs").Entries(maxJobs))
	var methods [][]method
	for _, entry := range entries {
		class, own := readJob(entry, s)
		if slices.ContainsFunc(s.Jobs, func(other site.Job) bool { return other.Name == class.Name }) {
			entry.Key.Failf("two jobs are named %q; rename one", class.Name)
		}
		s.Jobs, methods = append(s.Jobs, class), append(methods, own)
	}

	// A method may use any job, so it is tried out only now.
	for i, own := range methods {
		for _, m := range own {
			_, _, err := m.instantiate(sampleOrder(s.Jobs[i], s), true)
			if problem, is := errors.AsType[*yamlfile.Problem](err); is {
				inSite.Adopt(problem)
			}
		}
	}
}

// readJob reads a job, with a planner that offers its methods.
func readJob(entry yamlfile.Entry, s *site.Site) (class site.Job, methods []method) {
	v := entry.Value.Only("about", "parameters", "methods", "task")
	class.Name = entry.Key.Name()
	if v.Has("about") {
		class.About = v.Key("about").Text("a line of text")
	}
	for _, p := range v.Key("parameters").Entries(maxParameters) {
		class.Parameters = append(class.Parameters, readParameter(p, s))
	}

	items := v.Key("methods").List(maxMethods)
	if v.Has("task") {
		v.OneOf("methods", "task")
		items = []yamlfile.Value{v}
	}
	for _, item := range items {
		m := method{written: item, parameters: class.Parameters, site: s, name: class.Name}
		if !v.Has("task") {
			m.name, m.quality = "", item.Only("name", "when", "quality", "task").Key("quality").ShareOr(1)
			if m.quality == 0 {
				item.Key("quality").Failf("a method of quality 0 is worth nothing; give more, or remove it")
			}
		}
		if item.Has("name") {
			m.name = item.Key("name").Name()
		}
		methods = append(methods, m)
	}
	if len(methods) > 0 {
		class.Planners = append(class.Planners, func(o job.Order) ([]job.Method, error) {
			return offer(methods, o)
		})
	}
	return class, methods
}

func offer(methods []method, o job.Order) (offered []job.Method, _ error) {
	for _, m := range methods {
		instance, applies, err := m.instantiate(o, false)
		if err != nil {
			return nil, err
		}
		if applies {
			offered = append(offered, instance)
		}
	}
	return offered, nil
}

// readParameter reads a type, a list of options, or a mapping with either and a default.
func readParameter(entry yamlfile.Entry, s *site.Site) site.Parameter {
	p, v, kind := site.Parameter{Name: entry.Key.Name()}, entry.Value, entry.Value
	if !parameterName.MatchString(p.Name) {
		entry.Key.Failf("a parameter's name has only letters, digits and _, and starts with a letter")
	}
	if v.Given() && !v.IsScalar() && !v.IsList() {
		kind = v.Only("type", "default", "optional").Key("type")
	}

	if kind.IsList() {
		p.Type = site.ChoiceType
		for _, option := range kind.List(maxOptions) {
			p.Options = append(p.Options, option.Name())
		}
		if len(p.Options) == 0 {
			kind.Failf("the list of options is empty; give some, as in [red, green]")
		}
	} else if p.Type = kind.Text("a type, such as place"); !slices.Contains(site.ParameterTypes, p.Type) {
		kind.Failf("%s", text.Unknown("type", p.Type, site.ParameterTypes))
	}

	p.Optional = v.Key("optional").BoolOr(false)
	if given := v.Key("default"); given.Given() {
		var err error
		if p.Default, err = p.Parse(given.Text("a value"), s); err != nil {
			given.Failf("the default of %q: %v", p.Name, err)
		}
	}
	return p
}

// sampleOrder returns an order with a value for every parameter, by which a job's methods can be checked.
func sampleOrder(class site.Job, s *site.Site) job.Order {
	first := func(names []string) string { return append(slices.Clip(names), "none")[0] }
	order := job.Order{}
	for _, p := range class.Parameters {
		order[p.Name] = map[string]any{
			site.PlaceType: first(s.PlaceNames()), site.SkillType: first(s.SkillNames()),
			site.ChoiceType: first(p.Options), site.TextType: "$" + p.Name, site.NumberType: 1.0,
			site.DurationType: time.Minute, site.FlagType: true,
		}[p.Type]
		if p.Default != nil {
			order[p.Name] = p.Default
		}
	}
	return order
}

// readOrder reads the job that a task or a mission names, with its arguments.
func readOrder(node *msgs.TaskNode, v yamlfile.Value, s *site.Site) {
	name := v.Key(msgs.TaskJob)
	if name.Given() && !name.IsScalar() {
		name.Failf(`"job" takes a job's name, as in {job: deliver, with: {from: ward, to: lab}}`)
	}
	node.Job, node.Arguments = name.Name(), readArguments(v.Key("with"))
	if _, known := s.Job(node.Job); !known && s != remoteSite {
		name.Failf("%s", text.Unknown("job", node.Job, s.JobNames()))
	}
}

// expandJobs replaces the jobs of a mission's task by their methods.
func (r *taskReader) expandJobs() {
	if r.site == remoteSite || r.values[0].Failed() || !task.HasJobs(r.nodes) {
		return
	}
	nodes, origins, err := task.Expand(r.nodes, r.site)
	if flaw, is := errors.AsType[*task.NodeError](err); is {
		at := r.values[flaw.Node]
		if argument, is := errors.AsType[*site.ArgumentError](err); is {
			// The argument may be one that the job gives to another job, and then the order does not have it.
			class, _ := r.site.Job(r.nodes[flaw.Node].Job)
			isOwn := func(p site.Parameter) bool { return p.Name == argument.Parameter }
			if at.Key("with").Has(argument.Parameter) || slices.ContainsFunc(class.Parameters, isOwn) {
				at = at.Key("with").Key(argument.Parameter)
			}
		}
		at.Failf("%v", err)
		return
	}

	values := make([]yamlfile.Value, len(nodes))
	for i, origin := range origins {
		values[i] = r.values[origin]
	}
	r.nodes, r.values = nodes, values
}
