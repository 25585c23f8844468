package siteedit

import (
	"slices"
	"strings"

	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/model/site"
)

// reference is a scalar of a YAML file that names marks.
type reference struct {
	value yamlfile.Value
	key   string   // the key that it stands under
	kinds []string // the kinds of mark that it may name; nil for a condition

	job    string // the job that it is part of, in which a dollar sign is written twice
	listed bool   // it is an item of a roster
}

// finder collects the references of a site and its scenarios.
type finder struct {
	references []reference

	// unplaced holds a key of each mapping that has a position, and does not say on which floor.
	unplaced []yamlfile.Value

	job        string
	takesPlace map[[2]string]bool // by job and parameter
}

// findReferences searches the top values of sites and scenarios.
func findReferences(tops []yamlfile.Value) *finder {
	f := &finder{takesPlace: map[[2]string]bool{}}
	for _, job := range new(site.Site).AllJobs() {
		for _, p := range job.Parameters {
			if p.Type == site.PlaceType {
				f.takesPlace[[2]string{job.Name, p.Name}] = true
			}
		}
	}

	// A parameter may turn out to be a place only from its use, in a job that comes later.
	for known := -1; known < len(f.takesPlace); {
		known, f.references, f.unplaced = len(f.takesPlace), nil, nil
		for _, top := range tops {
			f.site(top)
			f.site(top.Key("site"))
			f.scenario(top)
		}
	}
	return f
}

// names notes the scalar, or the list of them, under a key.
func (f *finder) names(v yamlfile.Value, key string, kinds ...string) {
	for _, item := range oneOrMore(v.Key(key)) {
		parameter, isParameter := strings.CutPrefix(written(item), "$")
		if f.job != "" && isParameter && slices.Contains(kinds, places) && !strings.HasPrefix(parameter, "$") {
			f.takesPlace[[2]string{f.job, parameter}] = true
		} else if item.IsScalar() {
			f.references = append(f.references, reference{value: item, key: key, kinds: kinds, job: f.job})
		}
	}
}

// keys notes the keys of the mapping under a key.
func (f *finder) keys(v yamlfile.Value, key string, kinds ...string) {
	for _, entry := range entries(v.Key(key)) {
		f.references = append(f.references, reference{value: entry.Key, key: key, kinds: kinds})
	}
}

// conditions notes the conditions under some keys.
func (f *finder) conditions(v yamlfile.Value, keys ...string) {
	for _, key := range keys {
		f.names(v, key)
	}
}

// position notes the floor of a mapping that has a position.
func (f *finder) position(v yamlfile.Value) {
	if all := entries(v); len(all) > 0 && !v.Has("floor") {
		f.unplaced = append(f.unplaced, all[0].Key)
	}
	f.names(v, "floor", floors)
}

// site searches the keys of a site, some of which may also stand in a scenario.
func (f *finder) site(v yamlfile.Value) {
	first := len(f.references)
	f.names(v, "parking", places)
	f.names(v, "evacuate_to", places)
	f.names(v.Key("maintain").Key(battery), "dock", places)
	f.names(v.Key("maintain"), "keep_out", zones)
	for i := first; i < len(f.references); i++ {
		f.references[i].listed = true
	}

	f.names(v, "return_to", places)
	for _, lift := range entries(v.Key(lifts)) {
		f.keys(lift.Value.Key("skills"), "call", floors)
	}
	for _, job := range entries(v.Key("jobs")) {
		f.template(written(job.Key), job.Value)
	}
}

// template searches a job.
func (f *finder) template(name string, job yamlfile.Value) {
	for _, p := range entries(job.Key("parameters")) {
		id := [2]string{name, written(p.Key)}
		if written(p.Value) == site.PlaceType || written(p.Value.Key("type")) == site.PlaceType {
			f.takesPlace[id] = true
		}
		if !f.takesPlace[id] {
			continue
		}
		f.names(p.Value, "default", places)
		if p.Value.IsList() {
			f.names(job.Key("parameters"), id[1], places)
		} else if p.Value.Key("type").IsList() {
			f.names(p.Value, "type", places)
		}
	}

	f.job = name
	f.tasks(job.Key("task"))
	f.tasks(job.Key("methods"))
	f.job = ""
}

// tasks searches missions, methods and tasks, to any depth.
func (f *finder) tasks(v yamlfile.Value) {
	if v.IsList() {
		for _, item := range oneOrMore(v) {
			f.tasks(item)
		}
	}
	for _, entry := range entries(v) {
		switch key := written(entry.Key); key {
		case "goto", "via":
			f.names(v, key, places)
			for _, point := range append(oneOrMore(entry.Value), entry.Value) {
				f.position(point)
			}
		case "with":
			for _, argument := range entries(entry.Value) {
				if f.takesPlace[[2]string{written(v.Key("job")), written(argument.Key)}] {
					f.names(entry.Value, written(argument.Key), places)
				}
			}
		case "when", "goal":
			f.conditions(v, key)
		default:
			f.tasks(entry.Value)
		}
	}
}

func (f *finder) scenario(top yamlfile.Value) {
	f.tasks(top.Key("missions"))
	for _, robot := range oneOrMore(top.Key("robots")) {
		f.names(robot, "dock", places)
		f.position(robot)
	}
	for _, property := range oneOrMore(top.Key("properties")) {
		for _, entry := range entries(property) {
			f.conditions(property, written(entry.Key))
		}
	}

	assume := top.Key("assume")
	f.names(assume, "may_close", lifts, doors)
	f.names(assume, "may_close_briefly", lifts, doors)
	f.names(assume, "may_refuse", places)
	f.keys(assume, "chances", lifts, doors)
	f.world(top.Key("world"))
}

func (f *finder) world(v yamlfile.Value) {
	f.keys(v, "prompts", places)
	f.keys(v, floors, floors)
	f.keys(v, lifts, lifts)
	for _, lift := range entries(v.Key(lifts)) {
		f.names(lift.Value, "at", floors)
	}
	for _, thing := range slices.Concat(oneOrMore(v.Key("obstacles")), oneOrMore(v.Key("people"))) {
		f.position(thing)
	}

	for _, event := range oneOrMore(v.Key("events")) {
		f.names(event, "close", doors)
		f.names(event, "open", doors)
		f.names(event, "closure", zones, doors, lifts)
		f.names(event, "reopen", zones, doors, lifts)
		f.names(event, "lift", lifts)
		if event.Has("carry") {
			f.position(event)
		}
	}
}
