// Package load reads the files that users write: scenarios, missions, sites,
// robots, rules, policies and ROS maps. Whatever it returns has been checked. It runs nothing.
package load

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"

	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/model/apl"
	"github.com/milou-robot/milou/internal/model/policy"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/planning/meta"
	"github.com/milou-robot/milou/internal/scenario"
)

// File is what a file held. Exactly one of its first eight fields is set.
type File struct {
	Scenario *scenario.Scenario
	Site     *site.Site
	Robot    *robot.Model
	Map      *Map
	Missions []scenario.Mission // of a file that has nothing else
	Policy   meta.Policy
	Agent    *policy.Policy // a synthesised one
	Rules    *apl.Program

	// Shut holds the events that shut the doors which a site marks as closed.
	Shut []scenario.Event

	Top      yamlfile.Value // of a YAML file
	Warnings []*yamlfile.Problem
	Sources  []string // the file, and those that it refers to
}

// Model returns the robot of a robot file or a scenario, or else nil.
func (f File) Model() *robot.Model {
	if f.Scenario != nil {
		return f.Scenario.Robot.Model
	}
	return f.Robot
}

// Map is a ROS map.
type Map struct {
	grid.Mask
	Mode string // trinary, scale or raw
}

// reader reads one file and those that it refers to.
type reader struct {
	report  yamlfile.Report
	sources []string
	drafts  map[string]string
}

// Read reads a file of any of those kinds, which it tells by the keys.
// An error is a *yamlfile.Problem.
func Read(path string) (File, error) { return ReadDrafts(path, nil) }

// ReadDrafts is Read, with some YAML files' texts given by path, in place of what is saved.
func ReadDrafts(path string, drafts map[string]string) (File, error) {
	r := &reader{drafts: drafts}
	if filepath.Ext(path) == RulesSuffix {
		program, err := r.program(path)
		if err != nil {
			return File{}, cannotOpen(path, err)
		}
		return r.complete(File{Rules: program})
	}

	top, err := r.open(path)
	if err != nil {
		return File{}, cannotOpen(path, err)
	}
	return r.file(top)
}

func cannotOpen(path string, err error) error {
	return &yamlfile.Problem{File: path, Message: "cannot open it: " + err.Error()}
}

// Parse is Read for a file that is already in memory.
func Parse(path string, text []byte) (File, error) {
	r := &reader{}
	return r.file(r.report.Read(path, bytes.NewReader(text)))
}

func (r *reader) file(top yamlfile.Value) (File, error) {
	file := File{Top: top}
	switch kind := likeliestKind(top); {
	case kind == &mapKeys:
		file.Map = r.rosMap(top)
	case kind == &policyKeys:
		file.Policy = readPolicy(top)
	case kind == &agentKeys:
		file.Agent = readAgent(top, nil)
	case kind == &siteKeys:
		file.Site, file.Shut = r.site(top, top.Key("site"))
	case kind == &robotKeys:
		file.Robot = readModel(top)
	case top.Has("missions") && !top.Has("site") && !top.Has("robots") && !top.Has("world"):
		file.Missions = readMissionsAlone(top)
	default:
		file.Scenario = r.scenario(top)
	}
	return r.complete(file)
}

func (r *reader) complete(file File) (File, error) {
	if r.report.Err != nil {
		return File{}, r.report.Err
	}
	file.Warnings, file.Sources = r.report.Warnings, r.sources
	return file, nil
}

// likeliestKind returns the list of keys that the file has most of, so that a
// misspelt key does not change what the file is taken for.
func likeliestKind(top yamlfile.Value) *[]string {
	likeliest, most := &scenarioKeys, 0
	for _, keys := range []*[]string{&scenarioKeys, &siteKeys, &robotKeys, &mapKeys, &policyKeys, &agentKeys} {
		count := 0
		for _, key := range *keys {
			if top.Has(key) {
				count++
			}
		}
		if count > most {
			likeliest, most = keys, count
		}
	}
	return likeliest
}

func (r *reader) open(path string) (yamlfile.Value, error) {
	if text, drafted := r.drafts[path]; drafted {
		return r.report.Read(path, strings.NewReader(text)), nil
	}

	file, err := os.Open(path)
	if err != nil {
		return yamlfile.Value{}, yamlfile.Cause(err)
	}
	defer file.Close()

	r.sources = append(r.sources, path)
	return r.report.Read(path, file), nil
}

// follow opens the YAML file that a value names. On failure it returns the
// value itself, which by then reads as empty.
func (r *reader) follow(name yamlfile.Value, kind string) yamlfile.Value {
	path := name.Locate("the path of a " + kind + " file")
	if name.Failed() {
		return name
	}

	top, err := r.open(path)
	if err != nil {
		name.Failf("cannot open the %s file %s: %v; paths are relative to this file", kind, path, err)
		return name
	}
	return top
}
